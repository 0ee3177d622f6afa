"""Follow the tutorial: save each file, run each command, and look for what it is said to print."""

import re
import shlex

from tests.support import ROOT, write

STEP = re.compile(r"(?s)as `([\w.-]+)`[^`]*```\w+\n(.*?)```|```console\n\$ envlint (.*?)\n(.*?)```")


def test_the_tutorial_does_what_it_says(cli):
    codes = []
    for file, content, command, shown in STEP.findall(
        (ROOT / "docs/tutorial.md").read_text("utf-8")
    ):
        if file:
            write(file, content)
            continue
        result = cli(*shlex.split(command))
        assert [line for line in shown.splitlines() if line not in result.out] == [], result.out
        codes.append(result.code)
    assert codes == [1, 1, 0, 1, 0, 0]
