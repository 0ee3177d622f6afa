import re

from tests.support import ROOT

ORDER = ["readers", "facts", "language", "policy", "judge", "engine", "reports", "generate", "cli"]


def test_imports_run_one_way():
    backwards = [
        f"{path.relative_to(ROOT)} imports {imported}"
        for place, folder in enumerate(ORDER)
        for path in ROOT.glob(f"envlint/{folder}/**/*.py")
        for imported in re.findall(
            r"(?:from|import) envlint\.(\w+)", path.read_text(encoding="utf-8")
        )
        if imported in ORDER[place + 1 :]
    ]
    assert backwards == []
