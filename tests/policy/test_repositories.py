"""Waivers and overrides that name a repository."""

import pytest

from tests.support import cache, cut, write
from tests.tools import commit_all, git

RULE = "rollout_quality/truncation"
SCOPE = "repository: acme/maths, files: ['environments/math/**']"
EXCEPTIONS = [
    f"waivers: [{{rule: {RULE}, {SCOPE}, reason: R, owner: O, expires: 2099-01-01}}]",
    f"overrides: [{{{SCOPE}, rules: {{{RULE}: {{severity: note}}}}}}]",
    f"overrides: [{{repository: [acme/web, 'acme/m*'], rules: {{{RULE}: {{severity: note}}}}}}]",
]


@pytest.fixture
def check(cli):
    write("environments/math/rollouts.json", cache(cut(4)))
    commit_all(".")

    def invoke(exception, origin=None):
        write("org.yaml", f"rules: {{{RULE}: {{locked: true}}}}\n{exception}")
        if origin:
            git(".", "config", "remote.origin.url", origin)
        return cli("check", "--enforce", "org.yaml")

    return invoke


@pytest.mark.parametrize("exception", EXCEPTIONS)
def test_it_holds_in_that_repository_alone(check, exception):
    assert check(exception, "https://git.example.com/acme/maths.git").code == 0
    other = check(exception, "https://git.example.com/acme/agents.git")
    assert (other.code, "unused" in other.out) == (1, False)


@pytest.mark.parametrize(
    ("named", "origin", "is_same"),
    [
        ("acme/maths", "git@git.example.com:Acme/Maths.git", True),
        ("acme/maths", "ssh://git@git.example.com:2222/acme/maths/", True),
        ("acme/maths", "https://user:secret@git.example.com/acme/maths", True),
        ("https://git.example.com/acme/maths.git", "git@git.example.com:acme/maths", True),
        ("acme/rl/maths", "https://git.example.com/acme/rl/maths.git", True),
        ("https://*.example.com/acme/maths", "https://git.example.com/acme/maths", True),
        ("acme.ai/rl/maths", "https://git.example.com/acme.ai/rl/maths", True),
        ("git.example.com/acme/maths", "https://git.example.com/acme/maths", True),
        ("acme/maths", "git@work-alias:acme/maths.git", True),
        ("acme/maths", "https://git.example.com/team/acme/maths.git", False),
        ("acme/maths", "https://git.example.com/acme/maths-2.git", False),
        ("git.example.com/acme/maths", "https://other.example.com/acme/maths", False),
    ],
)
def test_any_address_of_a_repository_names_it(check, named, origin, is_same):
    assert check(EXCEPTIONS[0].replace("acme/maths", f"'{named}'"), origin).code == int(not is_same)


@pytest.mark.parametrize("variable", ["GITHUB_REPOSITORY", "CI_PROJECT_PATH", "ENVLINT_REPOSITORY"])
def test_the_job_s_word_comes_before_the_remote_s(check, monkeypatch, variable):
    monkeypatch.setenv(variable, "acme/agents")
    assert check(EXCEPTIONS[0], "https://git.example.com/acme/maths").code == 1
    monkeypatch.setenv(variable, "acme/maths")
    assert check(EXCEPTIONS[0], "https://git.example.com/acme/agents").code == 0


def test_where_the_repository_is_not_known_it_does_not_hold_and_says_so(check):
    result = check(EXCEPTIONS[0])
    assert (result.code, "Set ENVLINT_REPOSITORY" in result.out) == (1, True)


@pytest.mark.parametrize(
    ("exception", "cause"),
    [
        (EXCEPTIONS[0].replace("acme/maths", "maths"), "write a repository as OWNER/NAME"),
        (EXCEPTIONS[1].replace("truncation", "truncated"), "unknown rule"),
        ("overrides: [{rules: {}}]", "missing key 'files' or 'repository'"),
    ],
)
def test_a_mistake_is_an_error_in_every_repository(check, exception, cause):
    result = check(exception, "https://git.example.com/acme/agents")
    assert (result.code, f"org.yaml:2: {cause}" in result.err) == (2, True)


def test_the_report_says_which_repository_it_was_taken_for(check, cli):
    check(EXCEPTIONS[0], "https://user:secret@git.example.com/acme/maths.git")
    policy = cli("check", "--enforce", "org.yaml", "--format", "json").json["policy"]
    assert policy["repository"] == "git.example.com/acme/maths"
