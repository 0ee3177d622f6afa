"""A fact that is measured from text must count as not recorded where the file holds no text."""

from collections import defaultdict

import pytest

from envlint.facts.document import document_schema
from envlint.facts.pipeline import build_document
from envlint.facts.recorded import missing_for
from envlint.policy.declarations import default_measure
from envlint.readers.registry import as_found, open_run
from envlint.readers.transcript import InMemoryReader
from envlint.records import plain
from tests.forms import FORMS
from tests.support import write

NO_REPLIES, NO_PROMPTS = {"messages": (), "has_text": False}, {"prompt": ()}
# These may change too, and still mean something.
EXCUSED = (
    *("run.has_replies", "run.has_prompts"),
    # Success and the ranking go by whatever the run holds.
    *("pay.", "rollouts.paid", "samples.paid", "rollouts.graded_correct", "rewards.role"),
    "ranking",
    # A policy can declare the format.
    *("rollouts.meets_format", "rollouts.answer_as_asked"),
    # What a task allows or demands only excuses a rollout.
    *("rollouts.penalised", "rollouts.variant", "rollouts.loop_asked", "rollouts.game_over"),
    "rollouts.commands",
    # Turns only excuse a shared prompt, and a prompt only excuses a template token.
    *("samples.shares_prompt", "rollouts.template_token", "rollouts.writes_next_turn"),
)


@pytest.mark.parametrize("rows", ["rollouts", "samples"])
def test_every_fact_of_a_row_says_what_it_is_read_from(rows):
    facts = document_schema()["properties"][rows]["items"]["properties"]
    assert [name for name, schema in facts.items() if "x-read-from" not in schema] == []


def measured(rows, header):
    """A document, and the values of each of its facts."""
    document = build_document(InMemoryReader(rows, header), "run", default_measure())
    columns = defaultdict(list)
    for section, content in plain(document).items():
        for item in content if isinstance(content, list) else [content]:
            for name, value in item.items() if isinstance(item, dict) else ():
                columns[f"{section}.{name}"].append(value)
    return document, columns


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.name)
def test_a_fact_that_changes_without_the_text_is_not_recorded(form):
    path = str(write("results.jsonl", form.rows()))
    with open_run(path, as_found(path)) as reader:
        rows, header = list(reader), reader.header()
    _, whole = measured(rows, header)
    for changes in (NO_REPLIES, NO_PROMPTS):
        document, left = measured([row._replace(**changes) for row in rows], header)
        changed = [fact for fact in whole if whole[fact] != left[fact]]
        assert changed
        unnoticed = [fact for fact in changed if not missing_for(document, fact)]
        assert [fact for fact in unnoticed if not fact.startswith(EXCUSED)] == []
