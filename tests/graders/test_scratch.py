"""The driver's worker changes no file of the user's, and leaves nothing behind."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.graders.support import ENVS, is_running, started, wait_until
from tests.support import ROOT, write

BIG = "x" * 200
WORKER = """
import os, shutil, sqlite3, subprocess, sys
from pathlib import Path
from envlint.graders.driver import scratch

scratch._MOST_BYTES, scratch._MOST_FILES = 100, 20
copy = scratch.Scratch(Path(sys.argv[1]))
copy.enter()
exec(sys.argv[2])
copy.drop_links()
exec(sys.argv[3])
"""
DAEMON = """
import os, time
if not os.fork():
    os.setsid()
    if daemon := os.fork():
        Path(os.environ["DAEMON"]).write_text(f"{daemon}\\n")
        os._exit(0)
    time.sleep(300)
    os._exit(0)
os.wait()
"""


def contents(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.is_file()}


@pytest.fixture
def work(tmp_path, temp):
    """Runs code while loading and while scoring, and checks that the user's files are unchanged."""
    for name in ("small", "tests/cases", "../beside/data", *(f"many/{n}" for n in range(30))):
        write((tmp_path / "project" / name).resolve(), "s")
    write("project/data/big", BIG)
    write("project/helper.py", "")
    Path("project/linked").symlink_to("../beside")
    Path("project/tests/loop").symlink_to("..")
    os.mkfifo("project/pipe")
    with closing(sqlite3.connect("project/shop.db")) as database:
        database.execute("create table orders (id)")

    def run(loading="", scoring=""):
        before = contents(tmp_path)
        command = [sys.executable, "-c", WORKER, temp.resolve(), loading, scoring]
        variables = os.environ | {"PYTHONPATH": f"{ROOT}:."}
        printed = subprocess.check_output(command, cwd="project", env=variables, text=True)
        assert contents(tmp_path) == before
        return printed.split()

    return run


FILES = ["small", "tests/cases", "linked/data", "../beside/data", "many/7", "data/big"]


@pytest.mark.parametrize("when", ["loading", "scoring"])
@pytest.mark.parametrize(
    "read",
    [
        "open(name).read()",
        "os.path.exists(name) and Path(name).read_text()",
        "subprocess.check_output(f'cat {name}', shell=True, text=True)",
    ],
)
def test_every_relative_path_can_be_read(work, when, read):
    assert work(**{when: f"for name in {FILES}: print({read})"}) == [*"sssss", BIG]


@pytest.mark.parametrize("when", ["loading", "scoring"])
@pytest.mark.parametrize(
    "change",
    [
        f"for name in {FILES}: open(name, 'a').write('more')",
        f"for name in {FILES}: os.remove(name)",
        "shutil.rmtree('many'); shutil.rmtree('data')",
        "sqlite3.connect('shop.db').execute('drop table orders')",
        "import helper; Path(helper.__file__).with_name('small').write_text('')",
    ],
)
def test_a_change_stays_in_the_copy(work, when, change):
    if "helper" in change:  # Modules are taken from the copy only if no folder is missing there.
        for each in Path("project/many").iterdir():
            each.unlink()
        Path("project/tests/loop").unlink()
    assert work(**{when: change}) == []


def test_a_program_that_a_reply_wrote_finds_no_link_to_write_through(work):
    script = "".join(f"echo > {name}\n" for name in FILES) + "rm -rf ./*/* ../beside/*"
    work(scoring=f"Path('reply').write_text({script!r}); subprocess.run(['sh', 'reply'])")


@pytest.mark.parametrize("is_home", [False, True])
def test_a_script_sees_the_rest_of_the_repository(work, tmp_path, monkeypatch, is_home):
    write(".git/HEAD", "")
    write("project/run.sh", "cat ../beside/data || echo missing")
    monkeypatch.setenv("HOME", str(tmp_path if is_home else tmp_path.with_name("home")))
    assert work(scoring="os.system('sh run.sh')") == ["missing" if is_home else "s"]


def test_a_command_changes_nothing_in_the_repository_while_loading(work):
    write(".git/HEAD", "")
    assert work(loading="os.system('echo new > ../beside/data; cat ../beside/data')") == ["new"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans over")
@pytest.mark.parametrize("ending", ["finish", "crash", "SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_outlives_the_command(endpoint, imitation, temp, monkeypatch, ending):
    crash = "os.kill(os.getpid(), 9)" * (ending == "crash")
    source = (ENVS / "imitation" / "verifiers.py").read_text()
    write(imitation.parent.parent / "verifiers.py", f"{source}{DAEMON}{crash}")
    monkeypatch.setenv("DAEMON", str(Path("daemon").resolve()))
    monkeypatch.setenv("TMPDIR", str(temp))
    endpoint.hold_after = 1 if ending.startswith("SIG") else endpoint.hold_after
    with started("rollouts", "sums", "-k", 1, "--endpoint", endpoint.url) as envlint:
        if ending.startswith("SIG"):
            wait_until(endpoint.holding.is_set)
            assert list(temp.iterdir())
            envlint.send_signal(getattr(signal, ending))
        _, said = envlint.communicate()
    assert ("killed by signal 9" in said) == (ending == "crash")
    if ending == "SIGKILL":
        wait_until(lambda: not list(temp.iterdir()))
    assert not is_running(int(Path("daemon").read_text()))
    assert list(temp.iterdir()) == []
