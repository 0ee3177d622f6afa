"""How a run is streamed, and read again, changes none of its facts."""

import json

import pytest

from envlint.facts import source
from envlint.readers.producers import cache as cache_reader
from tests.support import DATA, cache, cut, write

TOOL_RUN = DATA / "verifiers-0.4.0-tool-errors" / "traces.jsonl"


@pytest.mark.parametrize(("limit", "value"), [("_BATCH_ROLLOUTS", 3), ("_BATCH_S", 0)])
def test_the_size_of_a_batch(cli, monkeypatch, limit, value):
    runs = [write("run.json", cache(cut(30))), TOOL_RUN]
    usual = [cli("facts", run).json for run in runs]
    monkeypatch.setattr(source, limit, value)
    assert [cli("facts", run).json for run in runs] == usual


@pytest.mark.parametrize("skimmed", [0, 16])
def test_a_cached_rollout_has_its_own_text_and_line(cli, facts, monkeypatch, skimmed):
    monkeypatch.setattr(cache_reader, "_SKIMMED_ROLLOUTS", skimmed)
    run = cache(lambda task, place: {"text": f"Reply {task}.{place}"}, tasks=3, each=2)
    path = write("run.json", json.dumps(run, indent=2))
    texts = [f"Reply {task}.{place}" for task in range(3) for place in range(2)]
    assert facts(path, "reverse(rollouts)[].text") == texts[::-1]

    lines = path.read_text().splitlines()
    rows = map(json.loads, cli("check", path, "--format", "rollouts").out.splitlines())
    for row, text in zip(rows, texts, strict=True):
        assert lines[row["line"] - 1].strip() == "{"
        assert text in next(line for line in lines[row["line"] :] if '"text"' in line)
