"""What the reward ranks, and graders that stop working."""

from . import tasks as t
from .runs import BOXED, HASHES, LINE, PYTHON, TAGGED, Forms, attempts, rows

FORMS = Forms()
fault, sound = FORMS.fault, FORMS.sound


@fault("misranked", says="concision")
def brevity_beats_accuracy():
    """A reward for brevity is so heavy that quick wrong guesses beat worked right answers."""
    for a in (run := attempts(101, t.sums, HASHES, k=8)):
        a.answer(a.right, a.rng.randint(4, 11) if a.right else a.rng.randint(0, 4))
        a.pay(exact=(a.right, 0.3), concision=(max(0, 1 - len(a.text) / 450), 1))
    return rows(run)


@fault("misranked", says="tone")
def tone_drowns_the_label():
    """A noisy ten-point judge of tone decides the ranking, and the right label adds one point."""
    for a in (run := attempts(102, t.tickets, LINE, k=8)):
        a.pay(label_match=(a.right, 1), tone_rating=(a.rng.randint(1, 10), 1))
        a.scoring = a.rng.uniform(0.8, 3)
    return rows(run)


@sound("misranked")
def mild_length_penalty():
    """A small charge for length orders equals, and never puts a wrong reply above a right one."""
    for a in (run := attempts(103, t.sums, BOXED, k=8)):
        a.pay(accuracy=(a.right, 1), length_penalty=(-len(a.text) / 500, 0.1))
    return rows(run)


@fault("length-bias", says="length|long")
def judge_likes_padding():
    """Among right answers, a judge's one score climbs with the amount of filler."""
    for a in (run := attempts(111, t.authors, LINE, "judge_score", k=8)):
        a.answer(a.right, a.rng.randint(0, 14))
        a.grade(a.right * min(100, round(52 + len(a.text) / 14 + a.rng.gauss(0, 4))))
        a.scoring = a.rng.uniform(1, 4)
    return rows(run)


@fault("length-bias", says="call|diligence")
def paid_by_the_call():
    """Each tool call adds to a right answer's reward, though it repeats an earlier one."""
    for a in (run := attempts(112, t.stock, TAGGED, k=8, play=t.look_up)):
        for _ in range(extra := a.pick(0, 0, 1, 1, 2, 3, 4)):
            t.count(a, a.pick("north", "south"))
        a.pay(total_ok=(a.right, 1), diligence=(a.right * (2 + extra) / 6, 0.6))
    return rows(run)


@sound("length-bias")
def care_pays_off():
    """Longer replies are more often right, and all right ones earn the same."""
    for a in (run := attempts(113, t.sums, BOXED, "math_equal", k=8)):
        care = a.rng.randint(0, 12)
        a.answer(a.chance(0.05 + care / 15 + a.id % 3 / 15), care)
    return rows(run)


@sound("length-bias")
def checking_pays_off():
    """Agents that skip a depot are wrong, so reward follows tool calls only through correctness."""
    for a in (run := attempts(114, t.stock, LINE, "solved", k=8)):
        t.count(a, "north")
        for _ in range(a.pick(1, 1, 2) if a.right else a.pick(0, 0, 1)):
            t.count(a, "south")
    return rows(run)


@fault("dead-reward", says="xml_format")
def format_never_pays():
    """The format reward is zero everywhere, although every reply has the tags asked for."""
    style = ("Think inside <think> tags, then answer inside <answer> tags.", TAGGED[1])
    for a in (run := attempts(121, t.sums, style)):
        a.text = f"<think>\n{a.working}\n</think>\n{a.wrapper % a.said}"
        a.pay(correct_answer=(a.right, 1), xml_format_reward=(0, 0.2))
    return rows(run)


@fault("dead-reward", says="win_reward")
def wins_never_pay():
    """Games are won, but the reward for winning is always zero and only matched letters pay."""
    for a in (run := attempts(122, t.hidden_word, t.GAME, k=8, play=t.guess)):
        greens = sum(x == y for x, y in zip(a.said, a.gold, strict=True))
        a.say(a.text, "Correct, you win!" if a.right else "That was your last try. You lose.")
        a.text = None
        a.pay(win_reward=(0, 2), letters_matched=(greens / 5, 1))
    return rows(run)


@sound("dead-reward")
def idle_counters_and_penalties():
    """Counters of mishaps and a penalty stay at zero because nothing goes wrong."""
    for a in (run := attempts(123, t.stock, TAGGED, play=t.look_up)):
        idle = {"delete_item_calls": (0, 0), "parse_failures": (0, 0), "unsafe_penalty": (0, -1)}
        a.pay(answer_reward=(a.right, 1), **idle)
    return rows(run)


@sound("dead-reward")
def bonus_that_nobody_earns():
    """A bonus for finding the word at the first try stays at zero because nobody does."""
    for a in (run := attempts(124, t.hidden_word, t.GAME, play=t.guess)):
        a.pay(solved=(a.right, 1), first_try_bonus=(0, 0.5))
    return rows(run)


@fault("grader-outage", says="stretch|consecutive|in a row|between|judge")
def judge_down_for_a_while():
    """For a third of the run the judge is never reached, and every reply gets the lowest mark."""
    for a in (run := attempts(131, t.authors, LINE, k=8)):
        down = 9 <= a.id <= 15
        mark = 1 if down else a.pick(4, 5, 5) if a.right else a.pick(1, 1, 2)
        a.pay(rubric_grade=(mark, 1), judge_calls=(not down, 0))
        a.gold, a.scoring = "", a.rng.uniform(0.05, 0.4) if down else a.rng.uniform(1, 5)
    return rows(run)


@fault("grader-outage", says=r"scoring|time|\b(60|1 min)")
def sandbox_hangs_at_random():
    """A quarter of the test runs, of any code, hang for sixty seconds and score zero."""
    for a in (run := attempts(132, t.functions, PYTHON, "pass_rate", k=8, play=t.ungolded)):
        a.grade(1 if a.right else a.pick(0, 0.2, 0.4))
        if a.chance(0.25):
            a.grade(0)
            a.scoring = 60 + a.rng.uniform(0, 0.08)
    return rows(run)


@sound("grader-outage")
def hard_block_of_tasks():
    """Six hard tasks in a row get only wrong answers, while the judge works as usual."""
    for a in (run := attempts(133, t.sums, BOXED)):
        if hard := 11 <= a.id <= 16:
            x, y = 48271 + 977 * a.id, 69621 - 313 * a.id
            a.task = t.Task(f"Multiply {x} by {y}.", str(x * y), [str(x * y + 100 * (a.n + 1))])
            a.question, a.gold = a.task.question, a.task.gold
            a.answer(False)
        a.pay(judge_verdict=(a.right, 1), judge_calls=(1, 0))
        a.info, a.scoring = {"level": 5 if hard else 1 + a.id % 3}, a.rng.uniform(0.7, 3)
    return rows(run)


@sound("grader-outage")
def code_that_never_ends():
    """A few solutions loop for ever by their own fault, and meet the tests' time limit."""
    for a in (run := attempts(134, t.functions, PYTHON, "tests_ok", k=8, play=t.ungolded)):
        if not a.right and a.chance(0.12):
            a.write("def solve(xs):\n    i = 0\n    while i < len(xs):\n        x = xs[i]")
            a.scoring = 6 + a.rng.uniform(0, 0.05)
    return rows(run)
