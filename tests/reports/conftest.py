import pytest

from tests.graders.conftest import environment, temp  # noqa: F401
from tests.reports.pages import Page


@pytest.fixture
def page(cli):
    """The HTML report of `check`, or of another command."""

    def make(*arguments, command="check"):
        result = cli(command, *arguments, "--format", "html")
        assert result.out.startswith("<!doctype html>"), result.err
        return Page(result.out)

    return make
