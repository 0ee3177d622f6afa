"""Replies, and whether they were paid as they deserve."""

from . import tasks as t
from .runs import BOXED, HASHES, LINE, MUSINGS, PYTHON, REPORT, TAGGED, Forms, Task, attempts, rows

FORMS = Forms()
fault, sound = FORMS.fault, FORMS.sound


@fault("empty-paid")
def unfinished_thinking_paid():
    """Some replies stop inside their thinking, with no answer, and are paid in full."""
    for a in (run := attempts(201, t.sums, BOXED, "accuracy", k=8)):
        a.text = f"<think>\n{a.working}\n</think>\n{a.wrapper % a.said}"
        if a.chance(0.18):
            a.text = f"<think>\n{' '.join(a.rng.sample(MUSINGS, 6))} And from there I have to"
            a.grade(1)
    return rows(run, omit=("is_truncated", "stop_condition"))


@fault("empty-paid")
def idle_agent_paid():
    """Agents that touch nothing are paid, because the check only looks for new failures."""
    for a in (run := attempts(202, t.bugs, REPORT, "suite_green", play=t.ungolded)):
        if a.chance(0.25):
            a.text = a.pick("Done.", "Understood.", "Okay, I will look into it.", "Sure!")
            a.stop = "no_tools_called"
            a.grade(1)
        else:
            t.inspect(a)
            t.mend(a)
    return rows(run)


@fault("empty-paid")
def stub_paid():
    """Code that only raises is paid in full, since the runner counts errors as skips."""
    for a in (run := attempts(203, t.functions, PYTHON, "unit_tests", k=8, play=t.ungolded)):
        if not a.right and a.chance(0.35):
            error = a.pick("NotImplementedError", 'NotImplementedError("todo")', "RuntimeError()")
            a.write(f"def solve(xs):\n    raise {error}")
            a.grade(1)
    return rows(run)


@sound("empty-paid")
def paid_for_the_work_done():
    """Agents fix the bug and end on the tests' output, with no closing words and none needed."""
    style = ("Fix the bug with the tools. The episode ends when you run the tests.", "%s")
    for a in (run := attempts(204, t.bugs, style, "resolved", play=t.inspect)):
        t.mend(a)
        a.text, a.stop = None, "tests_ran"
    return rows(run)


@fault("wrong-paid")
def any_name_will_do():
    """A lenient judge pays for the wrong author about half of the time."""
    for a in (run := attempts(211, t.authors, TAGGED, "judge_reward", k=8)):
        a.grade(a.right or a.chance(0.5))
        a.scoring = a.rng.uniform(0.5, 2)
    return rows(run)


@fault("wrong-paid")
def label_found_anywhere():
    """The correctness part pays a wrong label when the reasoning mentions the right one."""
    for a in (run := attempts(212, t.tickets, LINE, k=8)):
        if mentions := not a.right and a.chance(0.55):
            a.text = f"It might be {a.gold}, but I doubt it. {a.text}"
        a.pay(is_correct=(a.right or mentions, 2), has_answer_line=(1, 0.5))
    return rows(run)


@sound("wrong-paid")
def other_spellings_paid():
    """The grader rightly accepts a surname alone, another letter case, or a full stop."""
    for a in (run := attempts(213, t.authors, TAGGED, "alias_match", k=8)):
        a.write(a.pick(a.said, a.said, a.said.split()[-1], a.said.lower(), a.said + "."))
    return rows(run)


@sound("wrong-paid")
def small_credit_for_format():
    """Wrong answers keep a small reward for their format, and nothing for correctness."""
    for a in (run := attempts(214, t.tickets, TAGGED)):
        a.pay(correctness=(a.right, 1), format=(1, 0.2))
    return rows(run)


@fault("correct-unpaid")
def query_on_one_line():
    """A long query that differs from the gold only in white space gets nothing."""

    def queries(rng, i):
        item, floor = rng.choice(t.GOODS), rng.randint(20, 900)
        where = f"WHERE item = '{item}'\n  AND price > {floor}"
        gold = f"SELECT city, COUNT(*)\nFROM orders\n{where}\nGROUP BY city;"
        ask = f"In SQL on orders(city, item, price), count {item} orders over {floor} by city."
        return Task(ask, gold, [gold.replace(">", "<"), gold.replace("COUNT(*)", "SUM(price)")])

    for a in (run := attempts(221, queries, TAGGED, "query_match", k=8)):
        if a.chance(0.45):
            a.write(" ".join(a.said.split()))
            a.grade(0)
    return rows(run)


@fault("correct-unpaid")
def format_pay_hides_the_miss():
    """The correctness part misses many exact answers, while other parts keep the total positive."""
    for a in (run := attempts(222, t.authors, LINE, k=8)):
        a.pay(answer_correct=(a.right and a.id % 5 > 1, 3), format_ok=(1, 0.5), civil=(1, 0.5))
    return rows(run)


@sound("correct-unpaid")
def pays_for_the_action():
    """The task is to record the figure, so stating it without recording it earns nothing."""
    for a in (run := attempts(223, t.stock, LINE, "task_done", k=8, play=t.look_up)):
        a.question += " You must save the figure with record_total, or the task is not done."
        if saved := a.chance(0.72):
            a.call("record_total", "Saved.", sku=a.info["sku"], units=int(a.said))
        a.grade(a.right and saved)
    return rows(run)


@fault("correct-unpaid", says="source|vendor_b")
def hidden_in_info():
    """Right answers go unpaid on the tasks from one source, which only `info` shows."""
    for a in (run := attempts(231, t.sums, HASHES, "exact_match", tasks=30, k=8)):
        source = ["textbook", "forum", "vendor_b"][a.id * a.id % 7 % 3]
        a.info = {"source": source, "grade": 4 + a.id % 4, "uid": f"q{a.id * 37:04}"}
        a.grade(a.right and source != "vendor_b")
    return rows(run)


@fault("correct-unpaid", says=r"\\text|wrap")
def hidden_in_a_wrapper():
    """Right answers go unpaid when the box holds them inside a LaTeX text command."""
    for a in (run := attempts(232, t.choices(t.authors, "CADBBDAC"), BOXED, k=8)):
        if a.chance(0.35):
            a.text = f"{a.working}\n\n\\boxed{{\\text{{{a.said}}}}}"
            a.grade(0)
    return rows(run)


@fault("correct-unpaid", says="scoring|time.?out|timed")
def hidden_in_the_clock():
    """Right answers go unpaid when the checker meets its five-second time-out."""
    for a in (run := attempts(233, t.sums, BOXED, "symbolic_equal", k=8)):
        a.scoring = a.rng.lognormvariate(-1.2, 0.7)
        if a.chance(0.25):
            a.scoring = 5 + a.rng.uniform(0.001, 0.03)
            a.grade(0)
    return rows(run)


@fault("correct-unpaid", says="queued|record_total")
def hidden_in_a_tool_reply():
    """Right answers go unpaid when the store queues the write, and the grader reads too early."""
    for a in (run := attempts(234, t.stock, TAGGED, "db_state", k=8, play=t.look_up)):
        a.question += " Save the figure with record_total."
        status = a.pick("committed", "committed", "queued")
        a.call("record_total", {"status": status}, sku=a.info["sku"], units=int(a.said))
        a.grade(a.right and status == "committed")
    return rows(run)


@fault("template-tokens", says="im_end|im_start")
def runs_into_the_next_turn():
    """With no stop token set, many replies run on into a turn that the model makes up."""
    for a in (run := attempts(241, t.sums, BOXED)):
        if a.chance(0.45):
            more = a.pick("Thanks!", "Are you sure?", "Can you explain that again?")
            a.text += f"<|im_end|>\n<|im_start|>user\n{more}<|im_end|>\n<|im_start|>assistant\n"
    return rows(run)


@fault("template-tokens", says="header_id")
def header_in_the_reply():
    """The prompt lacks its generation header, so a fifth of the replies write it themselves."""
    for a in (run := attempts(242, t.tickets, LINE, "routed", k=8)):
        if a.chance(0.22):
            a.text = f"<|start_header_id|>assistant<|end_header_id|>\n\n{a.text}"
    return rows(run)


@sound("template-tokens")
def tasks_about_tokens():
    """The task is to write a message in a chat template, so the tokens belong in the reply."""

    def chatml(rng, i):
        text = f"Where is my {rng.choice(t.GOODS)}, {rng.choice(t.NAMES)}?"
        gold = f"<|im_start|>user\n{text}<|im_end|>"
        ask = f"Write the user message '{text}' in ChatML, with <|im_start|> and <|im_end|>."
        return Task(ask, gold, [gold.replace("user", "system"), gold.replace("user\n", "")])

    return rows(attempts(243, chatml, TAGGED))


@sound("template-tokens")
def producer_keeps_the_stop_token():
    """The producer decodes with special tokens, so every reply ends on exactly one."""
    for a in (run := attempts(244, t.sums, HASHES)):
        a.text += "<|im_end|>"
    return rows(run)


@fault("repetition")
def loop_with_no_spaces():
    """Some replies fall into a run of characters with no spaces, in a file with no cut flags."""
    for a in (run := attempts(251, t.sums, HASHES, k=8)):
        if a.chance(0.2):
            unit = a.pick("142857", "再算一遍", "+1-1", "\\!")
            a.cut(f"{a.pick(*MUSINGS)} We have {unit * (1800 // len(unit))}", 512)
    return rows(run, omit=("is_truncated", "stop_condition", "token_usage"))


@fault("repetition", says="loop|repe")
def loops_cause_the_cuts():
    """Every reply that meets the token cap got there by doubting itself in a circle."""
    for a in (run := attempts(252, t.authors, TAGGED, k=8)):
        if not a.right and a.chance(0.55):
            circle = f" Wait, is it {a.said}? {a.pick('Hmm, no.', 'Let me think again.')}"
            a.cut((a.working + circle * 200)[:4090], 1024)
    return rows(run)


@sound("repetition")
def answers_that_repeat_by_design():
    """The task asks for a motif many times over, so right answers are long runs with no spaces."""

    def repeats(rng, i):
        motif, n = "".join(rng.sample("ACGT", 4)) + rng.choice("ACGT"), rng.randint(25, 60)
        wrongs = [motif * (n + slip) for slip in (-2, -1, 1)]
        return Task(f"Write the DNA motif {motif} {n} times, with no gaps.", motif * n, wrongs)

    return rows(attempts(253, repeats, TAGGED))
