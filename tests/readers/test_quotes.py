"""A stray quote never takes rows away, and a sound one is never taken for stray."""

import pytest

from envlint.readers.registry import open_run
from envlint.readers.steps import index_of
from tests.readers.samples import delimited
from tests.support import write

ORDERS = ["task_id,prompt,reward,completion", "prompt,completion,reward"]


def table(columns, replies, delimiter=",", size=12):
    """`replies` are by line, and are written as they are."""
    names = columns.split(",")

    def row(line):
        cells = {"task_id": line // 4, "step": line // 4, "prompt": f"Q{line // 4}"}
        cells |= {"reward": line % 2, "completion": replies.get(line, "A")}
        return [str(cells[name]) for name in names]

    return "".join(delimiter.join(r) + "\n" for r in [names, *map(row, range(2, size + 1))])


@pytest.mark.parametrize("delimiter", ",\t;")
@pytest.mark.parametrize("columns", [*ORDERS, "step,prompt,reward,completion"])
@pytest.mark.parametrize(
    "later",
    [{}, {9: '"A, so B"'}, {9: '"B'}, {9: 'It is 5"'}, {6: 'It is 5"'}, {9: '""'}, {9: 'a "b" c'}],
    ids=str,
)
def test_an_open_quote_is_refused_whatever_closes_it(cli, columns, delimiter, later):
    done = cli("check", write("run.csv", table(columns, {5: '"A'} | later, delimiter)))
    assert (done.code, done.out) == (2, "")
    assert done.err.startswith("envlint: run.csv:5: a quote ")


@pytest.mark.parametrize("end", ["", "\n"])
@pytest.mark.parametrize("line", [2, 150, 200])
def test_on_any_line(cli, line, end):
    text = table(ORDERS[0], {line: '"A'}, size=200).rstrip() + end
    done = cli("check", write("run.csv", text))
    assert (done.code, f"run.csv:{line}: a quote is left open" in done.err) == (2, True)


def test_a_quote_that_another_column_closes(cli):
    text = 'prompt,completion,reward\nQ,A,1\nQ,"A,1\nQ,A,0\nIs it 5",A,1\nQ,A,0\n'
    assert "run.csv:3: a quote seems" in cli("check", write("run.csv", text)).err


@pytest.mark.parametrize("delimiter", [*",\t;|", ", "])
def test_a_quote_that_the_next_cell_closes(cli, delimiter):
    text = 'prompt,completion,reward\nQ,A,1\nQ,A,0\n"Q,"So,it is",1\nQ,A,0\n'
    done = cli("check", write("run.csv", text.replace(",", delimiter)))
    assert (done.code, "run.csv:4: a quote is left open" in done.err) == (2, True)


@pytest.mark.parametrize("reply", ['"Yes," he said', '"Yes,"', '"a,""b"', '"Yes"!'])
def test_a_comma_may_end_a_quotation(facts, reply):
    assert facts(write("run.csv", table(ORDERS[1], {5: reply})), "stats.rollouts") == 11


def test_a_search_does_not_pass_such_a_file_over(cli):
    write("runs/a.csv", table(ORDERS[0], {}))
    write("runs/b.csv", table(ORDERS[0], {5: '"A'}))
    done = cli("check", "runs", "--input-format", "table")
    assert (done.code, "b.csv:5: a quote is left open" in done.err) == (2, True)


@pytest.mark.parametrize(
    "reply",
    ["It is 1,000\nSo, yes", "1, 1\n1, 2, 1\n1, 3", 'a,b,1\n"c",d,2\ne,f,3', 'He said "no" ,\nso'],
)
def test_a_reply_may_have_lines_with_commas(facts, reply):
    rows = [{"prompt": "Q", "completion": reply, "reward": 1}] * 2
    assert facts(write("run.csv", delimited(rows)), "rollouts[].text") == [reply] * 2


@pytest.mark.parametrize("reply", ['It is 5"', '"Yes" it is', '"A\nB" '])
def test_a_quote_that_takes_no_row_does_no_harm(facts, reply):
    assert facts(write("run.tsv", table(ORDERS[1], {5: reply}, "\t")), "stats.rollouts") == 11


def test_a_log_that_is_being_written_is_waited_for():
    text = table("step,prompt,reward,completion", {12: '"So, first\nI add'})
    with open_run(str(write("run.csv", text))) as reader:
        index = index_of(reader)
    assert (index.is_torn(), sum(each.span.rollouts for each in index.stretches)) == (True, 10)
    with open_run(str(write("run.csv", text.rstrip() + '"\n'))) as reader:
        index = index_of(reader, index)
    assert (index.is_torn(), sum(each.span.rollouts for each in index.stretches)) == (False, 11)


def test_rows_that_were_sorted_above_the_header_are_read(facts):
    text = "".join(sorted(table(ORDERS[0], {}).splitlines(keepends=True)))
    assert facts(write("run.csv", text), "stats.rollouts") == 11
