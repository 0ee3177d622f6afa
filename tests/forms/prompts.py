"""What the tasks show the model, and how they are drawn."""

import base64
import json
import random
from itertools import pairwise

from . import tasks as t
from .runs import BOXED, HASHES, LINE, TAGGED, Forms, Task, attempts, message, rows

FORMS = Forms()
fault, sound = FORMS.fault, FORMS.sound


def picture(seed):
    data = b"\x89PNG\r\n\x1a\n" + random.Random(seed).randbytes(2400)
    return "data:image/png;base64," + base64.b64encode(data).decode()


def dots(rng, i):
    n = rng.randint(3, 9)
    wrongs = [str(n - 1), str(n + 1)]
    return Task("How many dots are in the picture?", str(n), wrongs, "I count @.", {"image": i})


@fault("gold-leak", says="hint")
def gold_in_a_hint():
    """Half of the tasks carry a hint that gives the result, and are nearly always paid."""
    for a in (run := attempts(301, t.sums, BOXED, k=8)):
        if a.id % 2:
            a.question += f"\n\nHint: multiply first, and you should arrive at {a.gold}."
            a.answer(a.chance(0.98))
    return rows(run)


@fault("gold-leak")
def gold_in_a_dumped_record():
    """One loader pastes the whole record into the prompt, with its target."""
    for a in (run := attempts(302, t.authors, LINE, "em")):
        if a.id % 5 < 3:
            a.question = str({"id": 700 + a.id, "query": a.question, "target": a.gold})
            a.answer(a.chance(0.98))
    return rows(run)


@fault("gold-leak", says="get_stock|tool|expected")
def gold_in_a_payload():
    """For some items, the tool's payload includes the grader's expected value."""
    for a in (run := attempts(303, t.stock, TAGGED, "total_ok", k=8)):
        if leaks := a.id % 5 in (0, 3):
            a.answer(a.chance(0.97))
        t.look_up(a, **({"_meta": {"expected_answer": a.gold}} if leaks else {}))
    return rows(run)


@fault("gold-leak", says="earlier turn")
def gold_in_an_example_turn():
    """The worked example is drawn from the same split, and is often the task itself."""
    for a in (run := attempts(311, t.sums, BOXED, k=8)):
        if a.id % 2:
            a.history = [message("user", a.question), message("assistant", a.wrapper % a.gold)]
            a.answer(a.chance(0.98))
    return rows(run)


@sound("gold-leak")
def example_turn_with_the_same_answer():
    """The worked example is another question, whose answer happens to be the gold."""
    for a in (run := attempts(312, t.sums, BOXED, k=8)):
        if a.id % 2:
            example = message("user", f"What is {a.gold} times 1?")
            a.history = [example, message("assistant", a.wrapper % a.gold)]
            a.answer(a.chance(0.98))
    return rows(run)


@sound("gold-leak")
def reading_comprehension():
    """The passage holds the answer among other names, as it must, and most replies find it."""

    def passages(rng, i):
        who, item = rng.sample(t.NAMES, 4), rng.choice(t.GOODS)
        story = f"{who[0]} bought a {item} from {who[1]} and lent it to {who[2]}. When it broke, "
        story += (
            f"{who[3]} repaired it.\n\nWho {['bought', 'sold', 'borrowed', 'fixed'][i % 4]} it?"
        )
        return Task(story, who.pop(i % 4), who, "The passage points to @.")

    for a in (run := attempts(304, passages, LINE, "span_match", k=8)):
        a.answer(a.right or a.chance(0.45))
    return rows(run)


@sound("gold-leak")
def search_finds_the_gold():
    """A good search returns the answer, and rollouts that find it are nearly always paid."""
    for a in (run := attempts(305, t.authors, TAGGED, k=8)):
        title = t.BOOKS[a.id][0]
        if a.right:
            hit = {"title": title, "snippet": f"{title} is a novel by {a.gold}, still in print."}
            a.call("search", [hit], query=f"{title} novel author")
            a.answer(a.chance(0.96))
        else:
            hit = {"title": f"{title} (disambiguation)", "snippet": "It may mean a book or a film."}
            a.call("search", [hit], query=title)
    return rows(run)


@fault("state-leak")
def history_is_shared():
    """One list of messages serves a whole group, so each prompt holds the earlier rollouts."""
    run = attempts(311, t.sums, HASHES)
    for before, a in pairwise(run):
        if a.n:
            earlier = [message("user", before.question), message("assistant", before.text)]
            a.history = before.history + earlier
    return rows(run)


@fault("state-leak", says="view_cart")
def cart_is_not_emptied():
    """On most tasks the cart keeps what earlier rollouts put in it, as their first call shows."""
    for a in (run := attempts(312, t.stock, LINE, "order_ok")):
        a.question += " Then put that many in your cart, which starts empty."
        left = [b for b in run if b.id == a.id and b.n < a.n and a.id % 4]
        lines = [{"sku": b.info["sku"], "units": int(b.said)} for b in left]
        a.call("view_cart", {"lines": lines, "units": sum(line["units"] for line in lines)})
        t.look_up(a)
        a.call("add_to_cart", "Added.", sku=a.info["sku"], units=int(a.said))
    return rows(run)


@sound("state-leak")
def request_ids_and_clocks():
    """The same first call gets the same facts, with a new request id, time and latency."""
    for a in (run := attempts(313, t.stock, TAGGED)):
        at = f"2025-03-04T10:{a.id * 2:02}:{a.n * 13 + a.rng.randint(0, 9):02}Z"
        for depot in ("north", "south"):
            key = f"req_{a.rng.getrandbits(64):016x}"
            t.count(a, depot, request_id=key, served_at=at, took_ms=a.rng.randint(3, 250))
    return rows(run)


@sound("state-leak")
def cards_are_shuffled():
    """Each rollout draws from a newly shuffled deck, so its first call gets its own hand."""
    for a in (run := attempts(314, t.sums, LINE, "hand_scored")):
        hand, bonus = [a.rng.randint(2, 10) for _ in range(3)], 11 + a.id
        cards = [f"{n} of {s}" for n, s in zip(hand, ("clubs", "hearts", "spades"), strict=True)]
        a.question = f"Draw three cards from a shuffled deck. Score their sum plus {bonus}."
        a.call("draw", f"You drew the {', the '.join(cards)}.", count=3)
        total, a.gold = sum(hand) + bonus, ""
        a.task = Task(a.question, str(total), [str(total - 1), str(total + 2)], "They add up to @.")
        a.answer(a.right)
    return rows(run)


def copy_task(a, original):
    a.task, a.question, a.gold = original.task, original.question, original.gold
    a.answer(a.right)


@fault("duplicate-tasks")
def small_set_cycled():
    """Seven tasks are cycled to fill twenty ids."""
    for a in (run := attempts(321, t.sums, BOXED)):
        copy_task(a, run[a.id % 7 * 4])
    return rows(run)


@fault("duplicate-tasks")
def merged_sets_overlap():
    """Two sets were merged, and most of the second repeats the first under new record numbers."""
    for a in (run := attempts(322, t.choices(t.sums, "BDACCADB"), LINE, tasks=30)):
        if a.id >= 18 and a.id % 6:
            copy_task(a, run[a.id * 5 % 18 * 4])
        a.info = {"origin": "train" if a.id < 18 else "extra", "record": 5200 + a.id}
    return rows(run)


@sound("duplicate-tasks")
def same_words_other_images():
    """Every task has the same text, and many the same gold, but each has its own image."""
    for a in (run := attempts(323, dots, BOXED)):
        image = {"type": "image_url", "image_url": {"url": picture(a.id)}}
        a.question, a.info = [{"type": "text", "text": a.question}, image], {}
    return rows(run)


@sound("duplicate-tasks")
def same_opening_other_secret():
    """Every game opens alike and has no gold, and its secret is kept in `info`."""
    for a in (run := attempts(324, t.hidden_word, t.GAME, "won", play=t.guess)):
        a.gold, a.info = "", {"secret": a.gold}
    return rows(run)


@fault("skewed-golds", says=r"\bC\b")
def options_barely_shuffled():
    """Three golds in four are option C."""
    return rows(attempts(331, t.choices(t.sums, "CCACCCBCCCDC"), BOXED, tasks=36))


@fault("skewed-golds", says=r"\bno\b")
def nearly_always_no():
    """Numbers are drawn with no care for balance, so nine golds in ten are no."""
    return rows(attempts(332, t.divides(0.1), TAGGED, "verdict_match", tasks=40))


@sound("skewed-golds")
def eight_of_twenty():
    """One option of four is the gold in eight tasks of twenty, as chance allows."""
    return rows(attempts(333, t.choices(t.authors, "BABCDBBACBDABCDBACBD"), LINE, k=8))


@sound("skewed-golds")
def twelve_of_twenty():
    """One label of two is the gold in twelve tasks of twenty."""
    return rows(attempts(334, t.divides(0.6), LINE))


@fault("unrendered-prompt", says="None")
def fields_read_none():
    """For two tasks in five the loader misses its columns, and the template prints None."""
    for a in (run := attempts(341, t.tickets, LINE, "queue_ok")):
        body, ask = a.question.split("\n")
        subject = "Help with an order"
        if a.id % 5 in (1, 4):
            body = subject = None
            a.answer(a.chance(0.25))
        a.question = f"Ticket {8100 + a.id * 7}\nSubject: {subject}\nBody: {body}\n\n{ask}"
    return rows(run)


@fault("unrendered-prompt", says="base.?64|image")
def image_sent_as_text():
    """The list of content parts was turned into a string, so the model reads base64 and guesses."""
    for a in (run := attempts(342, dots, BOXED)):
        image = {"type": "image_url", "image_url": {"url": picture(a.id)}}
        a.question = json.dumps([{"type": "text", "text": a.question}, image])
        a.answer(a.chance(0.25))
    return rows(run)


@sound("unrendered-prompt")
def one_prompt_many_words():
    """A hidden-word game has one prompt and a different gold for each task."""
    return rows(attempts(343, t.hidden_word, t.GAME, "found_word", k=8, play=t.guess))


@sound("unrendered-prompt")
def none_is_the_subject():
    """The prompts are about Python data, in which None is a value like any other."""

    def gaps(rng, i):
        data = {word: rng.choice([None, rng.randint(11, 99)]) for word in rng.sample(t.WORDS, 5)}
        data |= {"base": rng.randint(100, 200), "extra": rng.randint(11, 99)}
        total = sum(filter(None, data.values()))
        ask = f"d = {data}\nWhat is sum(v for v in d.values() if v is not None)?"
        return Task(ask, str(total), t.near(rng, total), "Skipping each None leaves @.")

    return rows(attempts(344, gaps, HASHES))
