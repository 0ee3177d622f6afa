"""Totals, rewards and durations as spreadsheets, pandas and PyTorch write them."""

import io
from datetime import timedelta

import pyarrow
import pyarrow.parquet
import pytest

from tests.readers.samples import delimited
from tests.support import write

HEADER = "task_id,prompt,completion,gold,reward\n"
# The rewards of each task sum to 3, and all of them to 9.
TASKS = [
    "".join(f"{task},What is {task}?,It is {n},{task},{min(n, 1)}\n" for n in range(4))
    for task in range(3)
]
READ = "[stats.rollouts, stats.mean_reward, run.unreadable_lines]"


@pytest.mark.parametrize(
    "totals",
    [
        "Total,,,,9",
        ",Grand Total:,,,9",
        ",,Average,,75%",
        ",All,,12,0.75",
        ",Mean reward (n=12),-,-,0.75",
        ",Median,,,1",
        "Total,,,,=SUM(E2:E13)",
        ",,,,9",
        ",,,,0.8",
        ",,,,9\n,,,,0.75\n,,,,0.45",
        "Sum,,,,9\n\nMean,,,,0.75",
        ",Total,12,,9",
        "Total,9",
        "Total,12,12,12,9",
        "Average,12,12,12,0.75",
        "Sum,0,66,12,9",
    ],
)
def test_a_row_of_totals_is_left_out(facts, totals):
    path = write("run.csv", HEADER + "".join(TASKS) + totals)
    assert facts(path, READ) == [12, 0.75, []]
    assert facts(path, "run.notes[0]").startswith("Left out as totals: line 14")


@pytest.mark.parametrize(
    "subtotal",
    ["{0} Total,,,,3", ",What is {0}? Average,,,0.75", "{0},,,,3", "{0},What is {0}?,Subtotal,,3"],
)
def test_and_so_are_subtotals(facts, subtotal):
    body = "".join(f"{rows}{subtotal.format(task)}\n" for task, rows in enumerate(TASKS))
    assert facts(write("run.csv", f"{HEADER}Total,,,,9\n{body},,,,9"), READ) == [12, 0.75, []]


def test_a_sum_under_a_label_of_any_language(facts):
    assert facts(write("run.csv", HEADER + "".join(TASKS) + ",Yhteensä,,,9"), READ)[0] == 12


@pytest.mark.parametrize("id_", ["example_id", "task_id"])
@pytest.mark.parametrize("empty", [None, float("nan")])
def test_totals_in_json(facts, id_, empty):
    rows = [{id_: 0, "prompt": "Q", "completion": "A", "reward": n % 2} for n in range(4)]
    total = {id_: "All", "prompt": empty, "completion": empty, "reward": 0.5}
    assert facts(write("run.jsonl", [*rows, total]), READ) == [4, 0.5, []]


def test_the_sum_of_pandas_joins_the_texts(facts):
    rows = [{"prompt": f"Q{n // 2}", "completion": f"A{n}", "reward": n % 2} for n in range(4)]
    total = {"prompt": "Q0Q0Q1Q1", "completion": "A0A1A2A3", "reward": 2}
    assert facts(write("run.csv", delimited([*rows, total])), READ) == [4, 0.5, []]


def test_a_label_does_not_turn_its_column_into_text(facts):
    text = "neat,prompt,completion,reward\n1,Q,A,1\n0,Q,B,0\nTotal,,,1\n"
    assert facts(write("run.csv", text), "run.columns.metrics") == "neat"


@pytest.mark.parametrize(
    "rows",
    [
        "Total,What is the total?,It is 9,9,9",
        "Total,What is the total?,,9,0",
        "3,Total,It is 9,9,0.75",
        "3,Total,,9,0\n3,Total,It is 9,9,1",
        "3,mean,,moyenne,0",
        "3,Sum 3 and 4,,7,0",
        "3,Which is larger?,Mean,Mean,0.75",
        "2,What is 2?,,2,9",
    ],
)
def test_a_rollout_is_never_taken_for_totals(facts, rows):
    path = write("run.csv", HEADER + "".join(TASKS) + rows)
    assert facts(path, "[stats.rollouts, run.notes]") == [13 + rows.count("\n"), []]


def test_a_row_of_numbers_that_add_up_to_nothing_is_named(facts):
    path = write("run.csv", HEADER + "".join(TASKS) + ",,,,4")
    assert facts(path, "run.unreadable_lines[].place") == ["line 14"]


def one(**cells):
    return [{"prompt": "Q", "completion": "A", "reward": 1} | cells]


@pytest.mark.parametrize(
    ("saved", "reward"),
    [
        ("100%", 1),
        ("85,5 %", 0.855),
        ("-7.1\xa0%", -0.071),
        ("\N{MINUS SIGN}0.5", -0.5),
        ("\uff10\uff0e\uff15", 0.5),
        ("tensor(1.)", 1),
        ("tensor([0.5], device='cuda:0')", 0.5),
        ("tensor([[-2.5000e-01]], dtype=torch.bfloat16,\n    grad_fn=<AddBackward0>)", -0.25),
        ("tensor([0.5, 1.])", 1.5),
        ("tensor(True)", 1),
        ("tensor(nan)", None),
        ("np.float64(1.0)", 1),
        ("np.False_", 0),
        ("[np.float32(0.5), np.int64(1)]", 1.5),
        ("array(1.)", 1),
        ("Array(0.5, dtype=float32, weak_type=True)", 0.5),
        ("tf.Tensor(0.5, shape=(), dtype=float32)", 0.5),
        ("Decimal('0.5')", 0.5),
        ("[0.  0.5]", 0.5),
    ],
)
@pytest.mark.parametrize("save", [delimited, list])
def test_a_reward_as_it_was_printed(facts, save, saved, reward):
    assert facts(write("run", save(one(reward=saved))), "rollouts[0].reward") == reward


@pytest.mark.parametrize("saved", ["1,250%", "tensor([0., ..., 1.])", "sqrt(4)", "[0,5 0,2]"])
def test_an_unclear_reward_is_named(cli, saved):
    done = cli("check", write("run.csv", delimited(one(reward=saved))))
    assert (done.code, "in the column reward" in done.err) == (2, True)


def test_other_fields_may_be_tensors_too(facts):
    row = one(step="tensor(3)", truncated="tensor(True)", neat="50%", output_tokens="np.int64(7)")
    query = "[samples[0].step, rollouts[0].[truncated, output_tokens], run.columns.metrics]"
    assert facts(write("run.csv", delimited(row)), query) == [3, [True, 7], "neat"]


@pytest.mark.parametrize(
    ("saved", "seconds"),
    [
        ("0 days 00:00:01.500000", 1.5),
        ("1 days 01:01:01", 90061),
        ("1 day, 0:00:01", 86401),
        ("0:00:01.500000", 1.5),
        ("P0DT0H0M1.5S", 1.5),
        ("PT2M", 120),
        ("1500 ms", 1.5),
        ("1.5s", 1.5),
        ("-1 days +23:59:58.500000", None),
        ("NaT", None),
    ],
)
def test_a_duration_as_it_was_printed(facts, saved, seconds):
    path = write("run.csv", delimited(one(latency=saved)))
    assert facts(path, "rollouts[0].latency_s") == seconds


def test_a_duration_of_parquet(facts):
    columns = {name: [cell] for name, cell in one()[0].items()} | {
        "latency": pyarrow.array([1_500_000_001], pyarrow.duration("ns")),
        "started": pyarrow.array([1_772_442_000_000_000_001], pyarrow.timestamp("ns", "UTC")),
        "waited": [timedelta(seconds=1)],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), out := io.BytesIO())
    assert facts(write("run", out.getvalue()), "rollouts[0].latency_s") == 1.5


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        ({"latency": 1500, "a": 1772442000000, "b": 1772442001500}, 1.5),
        ({"duration_s": 1500, "a": 1772442000000, "b": 1772442001500}, 1.5),
        ({"latency": 1500, "a": 1772442000000, "b": 1772443500000}, 1500),
        ({"latency": 1500000, "a": 1772442000.0, "b": 1772442001.6}, 1.5),
        ({"latency": 50, "a": "2026-03-02T09:00:00Z", "b": "2026-03-02T09:00:00.050Z"}, 0.05),
        ({"latency": 15 * 10**8, "a": 1772442000 * 10**9, "b": 17724420015 * 10**8}, 1.5),
        ({"latency_s": 1500}, 1500),
        ({"latency": 1500.5}, 1500.5),
        ({"latency": 45}, 45),
    ],
)
def test_the_unit_of_a_whole_number(facts, cells, seconds):
    assert facts(write("run", one(**cells)), "rollouts[0].latency_s") == pytest.approx(seconds)


def test_a_time_that_could_have_either_unit_is_left_to_the_user(cli, facts):
    path = write("run", one(latency=1500))
    assert facts(path, "rollouts[0].latency_s") is None
    assert "--map 'latency_s=0.001*latency'" in facts(path, "run.notes[0]")
    run = cli("check", path, "--format=json", "--map", "latency_s=latency").run
    assert run["stats"]["timing"]["mean_s"] == 1500


def test_a_row_of_dashes_is_no_row(facts):
    assert facts(write("run.csv", f"{HEADER}--,--,--,-,\n{''.join(TASKS)}"), READ) == [12, 0.75, []]


def test_a_flag_does_not_keep_numbers_in_quotes_from_being_sub_rewards(facts):
    row = one(reward="1", neat="0.5", truncated=False)
    assert facts(write("run.jsonl", row), "run.columns.metrics") == "neat"


def test_a_rollout_that_failed_is_no_subtotal(facts):
    rows = one(reward=0, gold="4", error=None) * 3
    failed = one(reward=0, gold=None, error="Timeout", completion=None)
    assert facts(write("run.csv", delimited(rows + failed)), "[stats.rollouts, stats.errors]") == [
        4,
        1,
    ]
