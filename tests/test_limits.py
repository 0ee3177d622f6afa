"""Past a limit the refusal is quick and clear: each runs under caps on memory and CPU time."""

import resource
import subprocess

import pytest

from tests.readers.samples import COMPRESSIONS, inspect_sample, inspect_zip
from tests.support import ENVLINT, HEALTHY, cache, write

MB = 1 << 20


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1024 * MB, 1024 * MB))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return subprocess.run(
        [*ENVLINT, "check", *arguments], preexec_fn=cap, capture_output=True, text=True
    )


def alias_bomb():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["l0: &l0 [a]", *levels])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: '{"samples": ' + "[" * 200_000, "nested too deeply"),
        (lambda: b'{"completion": "a"}\n{"completion": "' + b"a" * 129 * MB, "limit of 128 MB"),
        (lambda: b'{\n"samples": ["' + b"a" * 129 * MB, "limit of 128 MB"),
        (lambda: b'{"completion": "' + b"a" * 129 * MB, "limit of 128 MB"),
        *(
            (lambda pack=pack: pack(b" " * 8 * MB) * 100, "unpacks to more than the limit")
            for pack in COMPRESSIONS.values()
        ),
        (lambda: b'[{"completion": "' + b"a" * 129 * MB, "limit of 128 MB"),
        (lambda: b'prompt,reply,reward\nQ,A,1\nQ,"' + (b"a" * MB + b"\n") * 129, "limit of 128 MB"),
        (lambda: inspect_zip([inspect_sample(input="a" * 129 * MB)]), "limit of 128 MB"),
    ],
    ids=["nesting", "line", "task", "first line", *COMPRESSIONS, "array", "csv", "zip member"],
)
@pytest.mark.slow
def test_a_run_past_a_limit(content, cause):
    path = write("run", content())
    done = capped(path)
    path.unlink()
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: "a: " + "[" * 100_000, "limit of 64 levels"),
        (alias_bomb, "limit of 100,000 values"),
        (lambda: "# padding\n" * MB, "limit of 4 MB"),
    ],
    ids=["nesting", "aliases", "size"],
)
def test_a_policy_past_a_limit(content, cause):
    done = capped(HEALTHY, "--policy", write("p.yaml", content()))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


def test_text_that_would_stall_a_careless_pattern():
    units = [
        "\\boxed{",
        "{",
        "<a>",
        "<answer>",
        " ",
        "answer ",
        "`",
        "$",
        "1,",
        "a",
        "</",
        "#",
        "\n",
        "{a_",
    ]

    def change(task, _):
        text = units[task] * (MB // 4 // len(units[task])) + "."
        chat = [{"role": role, "content": text} for role in ("assistant", "user", "assistant")]
        return {"messages": chat, "prompt": chat[1:2], "error_message": text}

    done = capped(write("run.json", cache(change, tasks=len(units), each=1)))
    assert (done.returncode in (0, 1), done.stderr) == (True, "")
