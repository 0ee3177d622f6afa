"""A Python that has already imported the libraries that verifiers needs.

Importing them is most of the cost of a short run. So a server imports them once and forks for each
script, which gets its caller's files, folder and variables. verifiers itself, the environment and
envlint's driver are imported afresh each time. The script is no child of its caller, so a test that
looks at the tree of processes needs the real Python.

This file is also the server and the client, and as those it has only the standard library.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import socket
import sys
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

LIBRARIES = """
    aiofiles aiohttp.web anthropic datasets httpcore httpx loguru math_verify mcp numpy
    openai.resources.chat prime_sandboxes renderers requests rich.console tenacity uvicorn zmq
"""
_exit_codes = [1]


@contextmanager
def warm(python, folder):
    """Gives a program to use in place of `python`."""
    import shlex
    import subprocess

    address, program = folder / "socket", folder / "python"
    client = shlex.join(map(str, [python, "-I", "-S", __file__, "call", address]))
    program.write_text(f'#!/bin/sh\nexec {client} "$@"\n')
    program.chmod(0o755)
    with subprocess.Popen(
        [python, "-I", "-u", __file__, "serve", address],
        cwd=folder,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # Threads do not survive a fork.
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as server:
        assert server.stdout.readline() == b"ready\n"
        yield program


def call(address, *arguments):
    """Have the server run a script, pass signals on to it, and end as it does."""
    files = [number for number in map(int, os.listdir("/dev/fd")) if _is_open(number)]  # noqa: PTH208
    job = {"files": files, "arguments": arguments, "cwd": str(Path.cwd()), "env": dict(os.environ)}
    server = socket.socket(socket.AF_UNIX)
    os.chdir(Path(address).parent)  # A socket's path can have only about 100 bytes.
    server.connect(Path(address).name)
    socket.send_fds(server, [b"."], files)
    server.sendall(json.dumps(job).encode() + b"\n")
    replies = map(int, server.makefile())
    script = next(replies)
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda number, _: _signal(script, number))
    if (code := next(replies)) < 0:
        with suppress(OSError):  # SIGKILL has no handler to take away.
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    sys.exit(code)


def serve(address):
    """Until standard input closes."""
    import select

    # This handler runs last. All that would follow it is to free the libraries' objects.
    atexit.register(lambda: os._exit(_exit_codes[-1]))
    gc.disable()
    for name in LIBRARIES.split():
        with suppress(ImportError):
            import_module(name)
    assert "verifiers" not in sys.modules
    gc.freeze()
    gc.enable()
    listener = socket.create_server(Path(address).name, family=socket.AF_UNIX)
    signal.signal(signal.SIGCHLD, _reap)
    print("ready")
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        client, _ = listener.accept()
        if not os.fork():
            listener.close()
            return _attend(client)
        client.close()
    os._exit(0)


def _reap(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _attend(client):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, files, *_ = socket.recv_fds(client, 1, 64)
    with client.makefile() as lines:
        job = json.loads(lines.readline())
    if script := os.fork():
        try:
            client.sendall(b"%d\n" % script)
            client.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(script, 0)[1]))
        finally:
            os._exit(0)
    client.close()
    _become(job, files)
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
        _exit_codes.append(0)
    except SystemExit as stop:
        _exit_codes.append(stop.code if isinstance(stop.code, int) else int(stop.code is not None))
        raise


def _become(job, files):
    import fcntl
    import tempfile

    os.setsid()
    # They are moved out of the way first, since one may have the number that another needs.
    moved = [fcntl.fcntl(each, fcntl.F_DUPFD, max(job["files"]) + 1) for each in files]
    for each in files:
        os.close(each)
    for each, number in zip(moved, job["files"], strict=True):
        os.dup2(each, number)
        os.close(each)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["env"])
    tempfile.tempdir = None
    sys.argv = job["arguments"]
    extra = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    sys.path[:0] = [str(Path(sys.argv[0]).parent), *extra]


def _is_open(number):
    with suppress(OSError):
        return bool(os.fstat(number))
    return False


def _signal(process, number):
    with suppress(ProcessLookupError):
        os.kill(process, number)


if __name__ == "__main__":
    {"call": call, "serve": serve}[sys.argv[1]](*sys.argv[2:])
