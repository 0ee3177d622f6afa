"""Any table, in any container, as anyone saves it."""

import json
import sys

import pyarrow
import pytest

import envlint
from envlint.readers.containers.copied import columnar_rows
from tests.readers.samples import (
    COMPRESSIONS,
    CONTAINERS,
    decimal_comma,
    delimited,
    jsonl,
    parquet,
    table_rows,
)
from tests.support import TRUNCATED, called, write

ROWS = table_rows()
VERIFIERS_ROWS = [
    {key: value for key, value in json.loads(line).items() if value != {}}  # Parquet has no {}.
    for line in TRUNCATED.read_text().splitlines()
]
SEMICOLONS = delimited(ROWS, ";", decimal_comma)


def result(report):
    """What a report says of a run, without where and how that was saved."""
    (run,) = report["runs"]
    for evidence in (each for finding in run["findings"] for each in finding["evidence"]):
        del evidence["line"], evidence["part"]
    return {key: value for key, value in run.items() if key not in ("path", "columns")}


@pytest.fixture
def lint(cli):
    def run(content, *flags):
        done = cli("check", write("run", content), "--format=json", *flags)
        assert done.err == ""
        return result(done.json)

    return run


def test_the_clean_table_shows_its_faults_and_its_columns(cli):
    run = cli("check", write("run", ROWS), "--format=json").run
    assert run["columns"] == {
        "prompt": "question",
        "completion": "response",
        "reward": "score",
        "gold": "ground_truth",
        "task": "task_id",
        "latency_s": "latency_s",
        "stop_reason": "finish_reason",
        "metrics": "boxed",
        "info": "topic",
    }
    assert (run["format"], run["stats"]["samples"], run["stats"]["truncated"]) == ("table", 20, 20)
    rules = {each["rule"] for each in run["findings"]}
    assert rules >= {"rollout_quality/wrong-paid", "rollout_quality/truncation"}
    assert "reward = score" in cli("check", "run").out


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("rows", [ROWS, VERIFIERS_ROWS], ids=["table", "verifiers"])
def test_one_run_gives_the_same_findings_in_each_container(lint, rows, container):
    assert lint(CONTAINERS[container](rows)) == lint(rows)


@pytest.mark.parametrize("compression", COMPRESSIONS)
@pytest.mark.parametrize("save", [jsonl, parquet, lambda rows: delimited(rows).encode()])
def test_and_under_each_compression(lint, save, compression):
    data, compress = save(ROWS), COMPRESSIONS[compression]
    assert lint(compress(data[:500]) + compress(data[500:])) == lint(ROWS)


@pytest.mark.parametrize(
    "content",
    [
        SEMICOLONS,
        SEMICOLONS.encode("utf-8-sig"),
        SEMICOLONS.encode("cp1252"),
        "sep=;\r\n" + SEMICOLONS,
        "Run 3, second try;;;;;;;;\r\nModel:;small;;;;;;;\r\n;;;;;;;;\r\n"
        + SEMICOLONS
        + ";;;;;;;;\r\n",
        "# Run 3, exported today\n\n" + delimited(ROWS),
        delimited(ROWS, "\t", decimal_comma).encode("utf-16"),
        delimited(ROWS, ",", decimal_comma),
        delimited(ROWS).replace("\r\n", "\r\n\r\n"),
        delimited(ROWS).replace("\r\n", "\n").replace("\n", "\r"),
        delimited(ROWS[:8]) + delimited(ROWS[8:]),
        delimited([{"": number} | row for number, row in enumerate(ROWS)]),
        delimited([{"": None} | row | {" ": None} for row in ROWS]),
    ],
    ids=[
        *("semicolons", "bom", "code page", "sep line", "titles", "comment", "utf-16"),
        *("quoted commas", "empty rows", "cr", "joined", "index", "margins"),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(lint, content):
    assert lint(content) == lint(ROWS)


def test_names_match_in_any_case_and_spacing(facts):
    row = {" Prompt ": "Q", "MODEL-OUTPUT": "A", "Total Reward": "TRUE", "groundTruth": "4"}
    query = "rollouts[0].[text, reward, gold]"
    assert facts(write("run", delimited([row])), query) == ["A", 1, "4"]


def test_a_decimal_comma_stays_text_where_text_is_wanted(facts):
    path = write("run", "prompt;completion;reward\nQ;1,250;1,250\n")
    assert facts(path, "rollouts[0].[text, reward]") == ["1,250", 1.25]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (
            'Q,A,"1,250"',
            "expected a number, found '1,250', in the column reward "
            "(--map reward=COLUMN chooses another)",
        ),
        ("Q,A,0,5", "the row has 4 cells for 3 columns"),
        (",,0.5", "the row has no prompt and no completion"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_is_linted(facts, line, cause):
    path = write("run", f'prompt,completion,reward\nQ,"A\nB",1\n{line}\nQ,A,0\n')
    found = facts(path, "[stats.rollouts, run.unreadable_lines[].[place, cause]]")
    assert found == [2, [["line 4", cause]]]


@pytest.mark.parametrize(
    ("container", "place"),
    [
        ("csv", "run:2 "),
        ("pretty jsonl", "run:1 "),
        ("parquet", "run, row 1 "),
        ("w&b", "run, row 1 "),
    ],
)
def test_evidence_points_to_the_line_or_the_row(cli, container, place):
    assert f"at {place}" in cli("check", write("run", CONTAINERS[container](ROWS))).out


def test_ci_gets_no_line_of_a_file_that_has_none(cli):
    out = cli("check", write("run", parquet(ROWS[1:])), "--format=github").out
    assert {each.partition(",")[0] for each in out.split("line=")[1:]} == {"1"}
    assert "At row " in out


def test_step_and_advantage_are_no_sub_rewards(facts):
    rows = [
        {"prompt": "Q", "completion": "A", "score": n, "step": 3, "advantage": n} for n in (0, 1)
    ]
    assert facts(rows, "[run.metrics, rollouts[].reward, samples[].step]") == [[], [0, 1], [3]]


def test_a_key_that_only_a_late_row_has_is_read(facts):
    rows = [*table_rows(30), ROWS[0] | {"error": "Timeout: no answer", "response": None}]
    assert facts(rows, "[stats.errors, rollouts[-1].error]") == [1, "Timeout"]


def test_a_whole_conversation_is_split_at_the_first_reply(facts):
    chat = [{"role": "user", "content": "Q"}, *called("add", "2"), {"from": "gpt", "value": "2"}]
    query = "[samples[0].prompt, rollouts[0].[text, tool_calls]]"
    assert facts([{"messages": chat, "reward": 1}], query) == ["Q", ["2", 1]]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            "question,response,output,reward",
            "more than one column could be the completion: use --map completion=response or "
            "--map completion=output; the columns are question, response, output, reward",
        ),
        (
            "question,response,my grade",
            "no column is known to be the reward: use --map 'reward=my grade', "
            "or --map reward= if the run has none; the columns are question, response, my grade",
        ),
        ("question,response,reward,reward", "two columns are named 'reward'; rename one"),
    ],
)
def test_an_unclear_table_gets_the_flag_that_settles_it(cli, columns, message):
    done = cli("check", write("run.csv", f"{columns}\n{'1,' * columns.count(',')}1\n"))
    assert (done.code, done.err) == (2, f"envlint: run.csv: {message}\n")


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_a_compressed_file_that_is_cut_off(cli, compression):
    done = cli("check", write("run", COMPRESSIONS[compression](jsonl(ROWS))[:-20]))
    assert done.code == 2
    assert "data is cut off or corrupt" in done.err


def test_parquet_without_its_extra_gives_the_command(cli, monkeypatch):
    write("out/completions/completions_00001.parquet", parquet(ROWS))
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    done = cli("check", "out")
    assert done.code == 2
    assert "pip install 'rl-envlint[parquet]'" in done.err


def test_parquet_fields_of_mixed_type_are_json_text():
    texts = pyarrow.array(['"Hi"', '[{"text": "Hi"}]'], pyarrow.json_())
    chat = pyarrow.ListArray.from_arrays(
        [0, 2], pyarrow.StructArray.from_arrays([texts], ["content"])
    )
    pyarrow.parquet.write_table(pyarrow.table({"prompt": chat}), "run")
    with open("run", "rb") as file:  # noqa: PTH123
        (row,) = columnar_rows(file, "run")
    assert row == {"prompt": [{"content": "Hi"}, {"content": [{"text": "Hi"}]}]}


def test_rows_in_memory_give_the_files_result(lint):
    report = envlint.lint_rows(iter(ROWS))
    assert report.findings[0].evidence[0].part.startswith("row ")
    assert result(report.to_dict()) == lint(ROWS)


def test_rows_in_memory_take_fields_and_tensors():
    class Tensor:
        def tolist(self):
            return [0.25, 0.5]

    rows = [{"q": "Q", "a": "A", "r": Tensor(), "when": object()}]
    report = envlint.lint_rows(rows, fields={"prompt": "q", "completion": "a", "reward": "r"})
    assert report.runs[0].stats["mean_reward"] == 0.75


@pytest.mark.parametrize(
    ("rows", "fields", "cause"),
    [
        ([], None, "there are no rows"),
        (["Q"], None, "a row must be a dictionary, and the first is a str"),
        ({"prompt": ["Q"]}, None, "a row must be a dictionary, and the first is a str"),
        ([{"prompt": "Q", "completion": "A"}], None, "no column is known to be the reward"),
        (ROWS, {"rewrad": "score"}, "did you mean 'reward'"),
    ],
)
def test_rows_in_memory_that_are_no_run(rows, fields, cause):
    with pytest.raises(envlint.EnvlintError, match=cause):
        envlint.lint_rows(rows, fields=fields)


@pytest.mark.parametrize("delimiter", [", ", "; "])
def test_a_space_after_each_delimiter_is_padding(facts, delimiter):
    rows = [("prompt", "completion", "gold", "reward"), ('"Add 1, 2; go"', '"So,\n3"', "3", "1")]
    path = write("run.csv", "".join(f"{delimiter.join(row)}\n" for row in [*rows, rows[1]]))
    query = "[samples[].prompt, rollouts[1].[text, gold, reward], run.unreadable_lines]"
    assert facts(path, query) == [["Add 1, 2; go"], ["So,\n3", "3", 1], []]


def test_a_space_before_a_reply_alone_is_kept(facts):
    path = write("run.csv", "prompt,completion,reward\n1 + 2 =, 3,1\n")
    assert facts(path, "rollouts[0].text") == " 3"


@pytest.mark.parametrize(
    ("row", "reward", "gold"),
    [
        ({"prompt": "Q", "completion": "A"}, None, None),
        ({"prompt": "Q", "completion": "A", "answer": 4, "topic": "sums"}, None, "4"),
        ({"completion": "A", "reward": 1}, 1, None),
        ({"prompt": "Q", "completion": "A", "reward": 1, "answer": "4", "solution": "S"}, 1, "4"),
    ],
)
def test_jsonl_with_the_keys_of_verifiers_needs_no_map(facts, row, reward, gold):
    query = "[run.format, rollouts[0].reward, samples[0].gold, run.notes[0]]"
    *found, note = facts(write("mine.jsonl", [row] * 2), query)
    assert found == ["results", reward, gold]
    assert "use --map" in note


def test_jsonl_with_a_number_that_may_be_the_reward_needs_one(cli):
    done = cli("check", write("mine.jsonl", [{"prompt": "Q", "completion": "A", "grade": 1}]))
    assert (done.code, "use --map reward=grade" in done.err) == (2, True)
