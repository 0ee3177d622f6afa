import re

from envlint.graders.registry import KINDS
from tests.support import ROOT

ORDER = ["readers", "facts", "language", "policy", "judge", "engine", "reports"]
ORDER += ["graders", "probes", "rescore", "audit", "cli"]


def modules_of(name):
    return [*ROOT.glob(f"envlint/{name}/**/*.py"), *ROOT.glob(f"envlint/{name}.py")]


def test_probes_and_rescore_know_no_kind_of_grader():
    text = "".join(each.read_text() for each in (*modules_of("probes"), *modules_of("rescore")))
    assert set(re.findall(r"envlint\.graders\.(\w+)", text)).isdisjoint(
        {*KINDS, "worker", "driver"}
    )


def test_imports_run_one_way():
    backwards = [
        f"{path.relative_to(ROOT)} imports {imported}"
        for place, folder in enumerate(ORDER)
        for path in modules_of(folder)
        for imported in re.findall(
            r"(?:from|import) envlint\.(\w+)", path.read_text(encoding="utf-8")
        )
        if imported in ORDER[place + 1 :]
    ]
    assert backwards == []


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 has, matches that wrongly. Write `(?>(?:...)*)`."""
    files = [*ROOT.glob("envlint/**/*.py"), ROOT / "envlint" / "keys.toml"]
    files += [*ROOT.glob("policies/**/*.yaml"), *ROOT.glob("formats/*.yaml")]
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    assert [each.name for each in files if possessive.search(each.read_text("utf-8"))] == []
