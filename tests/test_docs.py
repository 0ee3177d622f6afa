"""The manual is current, its links lead somewhere, and its examples run."""

import re
import shutil
from pathlib import Path

import pytest

from envlint.cli.commands import NAMES
from tests.reference import DOCS, PAGES
from tests.support import HEALTHY, ROOT, TRUNCATED, write
from tests.tools import commit_all, git

MANUAL = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]
OTHER_TOOLS = (".github/", ".gitlab", ".pre-commit")
each_page = pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)


def fences(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"))


def examples():
    for page in MANUAL:
        for number, text in enumerate(fences(page, "yaml")):
            name = text.split()[1] if text.startswith("# ") else ""
            if not name.startswith(OTHER_TOOLS):
                yield pytest.param(page, name, text, id=f"{page.name}-{number}")


@pytest.fixture
def _shared_policies(tmp_path, monkeypatch):
    """The repository and the package that the examples name, both local."""
    text = (ROOT / "policies" / "organisation.yaml").read_text()
    write("site/acme_policy/org.yaml", text)
    monkeypatch.syspath_prepend(tmp_path / "site")
    write("host/policies.git/org.yaml", text)
    commit_all("host/policies.git")
    git("host/policies.git", "tag", "v1")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{(tmp_path / 'host').as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://git.example.com/platform/")


@pytest.mark.usefixtures("_shared_policies")
@pytest.mark.parametrize(("page", "name", "text"), list(examples()))
def test_a_yaml_example_loads_passes_its_tests_and_lints(cli, page, name, text):
    assert name.endswith(".yaml"), "start the example with a comment that names its file"
    assert set(re.findall(r"git\+(\S+?)@", text)) <= {
        "https://git.example.com/platform/policies.git"
    }
    Path("rules").mkdir()
    for other in fences(page, "yaml"):
        write(other.split()[1], other)
    write(name, text)
    policy = write("p.yaml", "rule_dirs: [rules]") if name.startswith("rules/") else name
    assert cli("validate", "--policy", policy).code == 0
    assert "tests:" not in text or cli("test", "--policy", policy).code == 0
    assert cli("check", TRUNCATED, "--policy", policy).code in (0, 1)


@each_page
def test_python_examples_run(page, capsys):
    shutil.copytree(TRUNCATED.parent, "outputs")
    shutil.copytree(HEALTHY.parent, "before")
    for code in fences(page, "python"):
        exec(code, {})
        assert capsys.readouterr().out


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("file", PAGES)
def test_a_reference_page_is_current(file):
    assert (DOCS / file).read_text(encoding="utf-8") == PAGES[file](), "run `make docs`"


def test_the_rule_reference_closes_each_example():
    page = DOCS / "rules.md"
    assert len(fences(page, "text")) == page.read_text(encoding="utf-8").count("\n## ")


def test_the_readme_lists_every_page():
    readme = MANUAL[0].read_text(encoding="utf-8")
    pages = [page.relative_to(ROOT).as_posix() for page in MANUAL[1:]]
    assert [page for page in pages if f"({page})" not in readme] == []


@pytest.mark.parametrize("command", NAMES)
def test_the_manual_has_every_command_and_flag(cli, command):
    manual = "".join(page.read_text(encoding="utf-8") for page in MANUAL)
    flags = set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", cli(command, "--help").out)) - {"--help"}
    assert [each for each in (f"envlint {command}", *flags) if each not in manual] == []


def test_the_manual_stays_short():
    written = [page for page in ROOT.glob("docs/**/*.md") if page.name not in PAGES]
    texts = [page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *written)]
    assert sum(len(each.split()) for each in texts) <= 12_000
