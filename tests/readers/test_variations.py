"""A file as people save it gives the clean file's report; a broken one, a line that says why."""

import gzip
import json
import os
import re

import pytest

from envlint.readers.containers import json_values
from tests.support import DATA, HEALTHY, TRUNCATED, cache, cut, write

SOURCES = {
    "cache": json.dumps(cache(cut(4, text="Un café ☕ and"), tasks=4), indent=2),
    "results": "".join(TRUNCATED.read_text().splitlines(keepends=True)[:16]),
    "traces": (DATA / "verifiers-0.4.0-reasoning" / "traces.jsonl").read_text(),
}


def each_value(text, change, **options):
    if text.startswith("{\n"):
        return json.dumps(change(json.loads(text)), indent=2, **options)
    return "".join(
        json.dumps(change(json.loads(line)), **options) + "\n" for line in text.splitlines()
    )


def mapped(value, leaf=lambda value: value, order=list):
    if isinstance(value, dict):
        return {key: mapped(value[key], leaf, order) for key in order(value)}
    return [mapped(each, leaf, order) for each in value] if isinstance(value, list) else leaf(value)


def as_string(value):
    return json.dumps(value) if isinstance(value, int | float) else value


VARIATIONS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-le without a mark": lambda text: text.encode("utf-16-le"),
    "utf-16-be without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n"),
    "roles as typed": lambda text: text.replace('"system"', '" System "').replace(
        '"assistant"', '"ASSISTANT"'
    ),
    "no final newline": str.rstrip,
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    "raw utf-8": lambda text: each_value(text, mapped, ensure_ascii=False),
    "keys reversed": lambda text: each_value(text, lambda value: mapped(value, order=reversed)),
    "numbers as strings": lambda text: each_value(text, lambda value: mapped(value, as_string)),
}


def report(cli, path):
    result = cli("check", path, "--format", "json")
    assert result.err == ""
    return re.sub(r'"(line|path)": .*', "", result.out)


@pytest.mark.parametrize("variation", VARIATIONS)
@pytest.mark.parametrize("kind", SOURCES)
def test_variation_gives_the_clean_report(cli, kind, variation):
    clean = write("clean/run", SOURCES[kind])
    varied = write("dé jà/my run", VARIATIONS[variation](SOURCES[kind]))
    assert report(cli, varied) == report(cli, clean)


@pytest.mark.parametrize("chunk", [1, 7, 64])
def test_a_cache_reads_alike_wherever_its_chunks_end(cli, monkeypatch, chunk):
    path = write(
        "run",
        json.dumps(cache(cut(4, text="é😀 \\", reward=float("-inf")), tasks=2), ensure_ascii=False),
    )
    whole = report(cli, path)
    monkeypatch.setattr(json_values, "_CHUNK", chunk)
    assert report(cli, path) == whole


def test_nan_and_a_lone_surrogate_survive_the_fast_parser(cli):
    rows = [json.loads(line) for line in TRUNCATED.read_text().splitlines()] * 12
    odd = {
        "reward": float("nan"),
        "completion": [{"role": "assistant", "content": "a\ud800\u2028b"}],
    }
    path = write("results.jsonl", [rows[0] | odd, *rows])
    assert path.stat().st_size > 2 << 20
    finding = {f["rule"]: f for f in cli("check", path, "--format", "json").run["findings"]}
    assert finding["rollout_quality/invalid-reward"]["evidence"][0]["quote"] == "a\\ud800 b"


@pytest.mark.parametrize(
    ("junk", "cause"),
    [
        ('{"example_id": 3, "completion": [{"ro', "not valid JSON"),
        ("ruff check --fix .", "not valid JSON"),
        ('{"note": "hello"}', "the row has no completion"),
        ('{"completion": [], "reward": "0,5"}', "expected a number, found '0,5'"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["torn", "pasted", "not a row", "ambiguous number", "deep"],
)
@pytest.mark.parametrize("line", [1, 5, 17])
def test_a_bad_line_is_named_and_the_rest_is_linted(cli, junk, cause, line):
    lines = SOURCES["results"].splitlines()
    lines.insert(line - 1, junk)
    run = cli("check", write("results.jsonl", "\n".join(lines)), "--format", "json").run
    (message,) = (f["message"] for f in run["findings"] if f["rule"].endswith("incomplete-run"))
    assert run["stats"]["rollouts"] == 16
    assert f"line {line} (" in message
    assert cause in message


CONFLICT = "<<<<<<< HEAD\n{0}=======\n{0}>>>>>>> theirs\n"
CACHE = SOURCES["cache"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        (" \n\n", "the file is empty"),
        ("\ufeff", "the file is empty"),
        ("[1, 2]", "not a run"),
        ("// saved by hand\n" + CACHE, "starts with a comment"),
        ('{"name": "a package"}', "not a run"),
        ('{"a": 1}\n{"a": 2}\n', "not a run"),
        (b"\x89PNG\r\n\x1a\n\x00\xff", "not a run"),
        ('{"samples": []}', "no rollouts"),
        ('{"samples": [3]}', "expected an object"),
        ('{"samples": [{"rollouts": [{"reward": 1}]}]}', "has no text"),
        ('{"example_id": 0, "completion": 7}\n', "no line can be read"),
        (CACHE[:2000], "cut off"),
        (CACHE[:-3], "cut off"),
        (CACHE + CACHE, "expected the file to end"),
        (CACHE.replace('"reward": 0.0', '"reward": 0.0.0', 1), "not valid JSON"),
        (CACHE.replace('"reward": 0.0', '"reward": ' + "9" * 5000, 1), "digits"),
        (CACHE.replace('"truncated": true', '"truncated": "maybe"', 1), "expected true or false"),
        (
            CACHE.replace('  "model"', CONFLICT.format('  "a": 1,\n') + '  "model"'),
            "merge-conflict",
        ),
        (SOURCES["results"] + CONFLICT.format(SOURCES["results"]), "merge-conflict"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "Git LFS pointer"),
        (gzip.compress(CACHE.encode())[:-20], "gzip data is cut off"),
    ],
    ids=lambda value: value if len(value) < 25 and isinstance(value, str) else "",
)
def test_a_file_that_is_no_run_gets_one_line(cli, content, cause):
    result = cli("check", write("run.json", content))
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert result.err.startswith("envlint: run.json")
    assert cause in result.err


def test_a_broken_sidecar_is_named(cli):
    write("metadata.json", "{")
    result = cli("check", write("results.jsonl", TRUNCATED.read_bytes()))
    assert result.code == 2
    assert "metadata.json: cannot be read" in result.err


def test_runs_are_found_by_name_outside_hidden_and_installed_folders(cli):
    found = ["a/RESULTS.jsonl", "a/b/my_rollouts.json.gz", "c/traces.jsonl"]
    for name in [
        *found,
        ".git/rollouts.json",
        "node_modules/x/rollouts.json",
        "env/share/rollouts.json",
        "a/x.json",
    ]:
        write(name, HEALTHY.read_bytes())
    write("env/pyvenv.cfg", "home = /usr/bin").with_name("c").with_name("loop").symlink_to("..")
    assert [run["path"] for run in cli("check", "--format", "json").json["runs"]] == found


def test_a_search_does_not_wait_on_a_named_pipe(cli):
    write("rollouts.json", HEALTHY.read_bytes())
    os.mkfifo("events.jsonl")
    assert cli("check").code == 0
