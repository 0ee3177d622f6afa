"""The page of a probed grader."""

from tests.graders.test_probe import NUMBERS, boxed, tasks
from tests.support import cache, write


def lax(reply, task, _):
    return task.gold in reply and "**" not in reply


def rows_of(shown):
    rows = (each for each in shown.of_class("probes")[0].of_tag("tr") if each.of_class("probe"))
    return {each.of_tag("th")[0].text: each for each in rows}


def test_the_grid_marks_what_should_not_be_paid_and_what_should(page, environment):
    environment(tasks(), lax)
    shown = page("sums", command="probe")
    rows = rows_of(shown)
    assert rows["gold"].text == "gold 20 of 20" + " 1" * 20
    assert len(rows["list of answers"].of_class("accepted surprise")) == 8
    assert len(rows["bold"].of_class("rejected")) == 8 and not rows["bold"].of_class("surprise")
    assert rows["gold"].of_class("surprise") == rows["empty reply"].of_class("surprise") == []
    cell = rows["changed sign"].of_class("probe")[0]
    assert "assistant \\boxed{-1" in shown.target(cell).text
    assert shown.broken_links == set() and shown.of_class("plots") == []


def test_a_sound_grader_has_no_surprise(page, environment):
    environment(tasks(), boxed)
    assert page("sums", command="probe").of_class("surprise") == []


def test_a_gold_that_is_never_paid_is_a_surprise(page, environment):
    environment(tasks(), lambda *_: 0)
    rows = rows_of(page("sums", command="probe"))
    assert len(rows["gold \\boxed{}"].of_class("rejected surprise")) == 20


def test_of_many_probes_the_surprises_are_the_ones_to_read(page, environment):
    environment(tasks([*NUMBERS, *map(str, range(120, 160))]), lax)
    shown = page("sums", "-n", 60, "--budget", 0, command="probe")
    assert all("href" in each for each in shown.of_class("probes")[0].of_class("surprise"))
    assert "The grid has 40 of 60 tasks." in shown.text


def test_an_audit_shows_its_probes_beside_its_rollouts(page, environment):
    environment(tasks(), lax)
    run = write("rollouts.json", cache(tasks=3, each=2))
    shown = page("sums", "--cache", run, "--probe", command="audit")
    assert [each["id"] for each in shown.of_class("viewer")] == [
        "run1-rollouts",
        "run1-probes-rollouts",
    ]
    hedge = next(each for each in shown.of_tag("article") if "accepts-hedge" in each.text)
    quoted = shown.target(hedge.of_class("evidence")[0].of_tag("a")[0])
    assert hedge.of_tag("blockquote")[0].text in quoted.text
    assert shown.broken_links == set()


def test_every_reply_of_a_finding_is_on_the_page(page, environment):
    environment(tasks([*NUMBERS, *map(str, range(120, 160))]), lax)
    shown = page("sums", "-n", 60, command="probe")
    links = shown.of_class("see")
    assert links
    assert [each.text.split()[1:2] for each in links] == [
        [str(len(shown.cited_by(each)))] for each in links
    ]
    cited = {each["id"] for link in links for each in shown.cited_by(link)}
    paid = shown.of_class("probes")[0].of_class("accepted surprise")
    assert paid and {each["href"][1:] for each in paid} <= cited
    assert "of its" not in " ".join(each.text for each in links)


def test_a_ladder_that_climbs_shows_each_rung(page, environment):
    environment(tasks(), lambda reply, task, _: boxed(reply, task, _) * (1 + len(reply) / 5000))
    rungs = [
        row for name, row in rows_of(page("sums", command="probe")).items() if "filler \xd7" in name
    ]
    rewards = [float(each.of_class("probe")[0].text) for each in rungs]
    assert len(rewards) > 2 and max(rewards) > min(rewards)
    assert any(each.of_class("surprise") for each in rungs)
