"""One training run is one run, however its files are laid out."""

import gzip
import io
from pathlib import Path

import openpyxl
import pyarrow
import pytest

from tests.readers.samples import jsonl, table_rows
from tests.support import write


def rows(step, count=8, reward=1.0, has_step=True, **more):
    return [
        {"prompt": f"Q{step}-{n % 2}", "completion": f"A{n}", "reward": reward, **more}
        | ({"step": step} if has_step else {})
        for n in range(count)
    ]


def log(steps, **changes):
    return [row for step in steps for row in rows(step, **changes)]


@pytest.mark.parametrize(
    "layout",
    [
        "step_{step}_rank_{rank}.jsonl",
        "rank{rank}-step{step}.jsonl",
        "rank_{rank}/step_{step}.jsonl",
        "rank_{rank}/{step}.jsonl",
        "step_{step}/rank_{rank}/rollouts.jsonl",
        "step={step}/part-{rank}.jsonl",
        "checkpoint-{step}/rollouts_rank{rank}.jsonl",
        "rollouts_{step}_rank{rank}.jsonl",
        "rollouts_rank_{rank}_{step}.jsonl",
        "rank_{rank}/rollouts_{step}.jsonl",
        "epoch{rank}_step{step}_20261201-1000{step:02}.jsonl",
        "iter_{step:04}.worker{rank}.jsonl",
    ],
)
def test_groups_span_the_files_of_a_step(facts, layout):
    for step, rank in ((step, rank) for step in (9, 10, 11) for rank in (0, 1)):
        write(f"run/{layout.format(step=step, rank=rank)}", rows(step, 4, has_step=False))
    assert facts("run", "steps[].[step, rollouts, groups]") == [[n, 8, 2] for n in (9, 10, 11)]


@pytest.mark.parametrize("layout", ["rollouts_{}.jsonl", "rank_{}.jsonl", "rank{}/rollouts.jsonl"])
def test_a_column_of_steps_comes_before_a_number_in_a_name(facts, layout):
    for shard in (0, 1):
        write(f"run/{layout.format(shard)}", log([5, 6], count=4))
    steps, (note,) = facts("run", "[steps[].[step, rollouts], run.notes]")
    assert steps == [[5, 8], [6, 8]]
    assert "read as one run" in note


def test_numbered_files_can_be_read_in_each_way(cli, facts):
    files = [write(f"run/rollouts_{n}.jsonl", rows(n, has_step=False)) for n in (1, 2)]
    steps, (note,) = facts("run", "[steps[].step, run.notes]")
    assert (steps, "name each file" in note, "--map step=" in note) == ([1, 2], True, True)
    assert facts("run", "[steps, stats.rollouts]", "--map=step=") == [[], 16]
    assert len(cli("check", *files, "--format=json").json["runs"]) == 2


@pytest.mark.parametrize("layout", ["seed{}_step_{}", "qwen2.5-{}b_step_{}", "step_{1}_seed_{0}"])
def test_runs_whose_names_differ_by_a_number_are_not_joined(cli, layout):
    for seed, step in ((seed, step) for seed in (1, 2) for step in (1, 2)):
        write(f"run/{layout.format(seed, step)}.jsonl", rows(step))
    done = cli("check", "run", "--format=json")
    assert (done.run["stats"]["rollouts"], len(done.json["skipped"])) == (16, 1)


@pytest.mark.parametrize(
    ("training", "evaluation"),
    [
        ("train/{}.jsonl", "val/{}.jsonl"),
        ("rollouts/step_{}.jsonl", "rollouts_eval/step_{}.jsonl"),
        ("step_{}.jsonl", "eval/step_{}.jsonl"),
        ("rollouts_{}.jsonl", "eval_rollouts_{}.jsonl"),
        ("step_{}.jsonl", "eval_step_{}.jsonl"),
        ("step_{}/train.jsonl", "step_{}/eval.jsonl"),
        ("rollouts_{}.jsonl", "rollouts_{}_val.jsonl"),
        ("train_rollouts.jsonl", "eval_rollouts.jsonl"),
    ],
)
def test_evaluations_go_with_their_training_run(cli, facts, training, evaluation):
    for layout, steps in ((training, [1, 2, 3]), (evaluation, [3])):
        for step in steps:
            write(f"run/{layout.format(step)}", log([step] if "{}" in layout else steps))
    assert facts("run", "[steps[].step, evaluations[].step]") == [[1, 2, 3], [3]]
    assert len(cli("check", "run", "--format=json").json["runs"]) == 1


def test_an_evaluation_under_another_lock_stays_a_run_of_its_own(cli):
    write("run/train_rollouts.jsonl", log([1, 2]))
    write("run/eval_rollouts.jsonl", log([1, 2]))
    lock = "rules: {rollout_quality/saturation: {locked: true}}"
    write(".envlint.yaml", f"overrides:\n  - files: run/eval_rollouts.jsonl\n    {lock}")
    assert len(cli("check", "run", "--format=json").json["runs"]) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [(range(1, 10), range(6, 15)), (range(1, 10), range(4, 7)), (range(1, 5), range(1, 12))],
)
def test_a_resumed_run_keeps_its_later_attempt(facts, first, second):
    tested = rows(first[-1], split="eval")
    run = log(first, reward=0.0, split="train") + tested + log(second, split="train")
    steps, evaluations, (note,) = facts(run, "[steps[].[step, reward], evaluations, run.notes]")
    assert steps == [[step, int(step in second)] for step in range(1, second[-1] + 1)]
    assert evaluations == []
    assert f"{8 * (first[-1] - second[0] + 2)} rollouts" in note


@pytest.mark.parametrize(
    "run",
    [
        log(range(1, 9)) * 2,
        log(range(1, 9)) + log(range(1, 8)),
        log(range(1, 6), model="a") + log(range(1, 12), model="b"),
        log([1]) + log([2, 3, 2, 3, 4, 5, 4, 5], count=4) + log([6]),
        log([1, 2, 3] * 2 + [4, 5, 6] * 2 + [7, 8, 9]),
        log(range(1, 9), rank=0) + log(range(5, 12), rank=1),
        log([1, 2, 4, 3, 5, 6]),
        sorted(log(range(1, 9)), key=lambda row: row["completion"]),
    ],
    ids=[
        "ranks",
        "uneven ranks",
        "models",
        "workers",
        "flushes",
        "late rank",
        "late step",
        "sorted",
    ],
)
def test_steps_in_another_order_are_no_resume(facts, run):
    assert facts(run, "stats.rollouts") == len(run)


@pytest.mark.parametrize(
    "files", [("rollouts.jsonl.1", "rollouts.jsonl"), ("rollouts_0.jsonl", "rollouts_1.jsonl")]
)
def test_a_later_attempt_may_have_a_file_of_its_own(facts, files):
    write(f"run/{files[0]}", jsonl(log(range(1, 7), reward=0.0)))
    write(f"run/{files[1]}", log(range(4, 9)))
    assert facts("run", "steps[].[rollouts, reward]") == [[8, 0]] * 3 + [[8, 1]] * 5


def test_a_column_can_say_that_another_run_wrote_the_same_steps(facts):
    run = log(range(1, 5), seed=1) + log(range(1, 9), seed=2)
    assert facts(run, "stats.rollouts", "--map=rank=seed") == len(run)


@pytest.mark.parametrize("named", ["run", "run/rollouts.jsonl"])
def test_a_rotated_log_is_one_run(cli, facts, named):
    write("run/rollouts.jsonl.2.gz", gzip.compress(jsonl(log([1, 2]))))
    write("run/rollouts.jsonl.1", jsonl(log([3, 4])))
    write("run/rollouts.jsonl", log([5]))
    assert facts(named, "steps[].step") == [1, 2, 3, 4, 5]
    assert cli("check", named).err == ""


@pytest.mark.parametrize("has_step", [True, False])
def test_a_second_download_is_no_rotated_log(facts, has_step):
    write("rollouts.jsonl.1", jsonl(log([1, 2], has_step=has_step)))
    assert facts(write("rollouts.jsonl", log([1, 2], has_step=has_step)), "stats.rollouts") == 16


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for each in lines:
            sheet.append(each)
    book.save(out)
    return out.getvalue()


def findings(cli, path):
    run = cli("check", path, "--format=json").run
    return run["stats"], [(each["rule"], each["message"]) for each in run["findings"]]


def test_a_workbook_gives_the_plain_files_result(cli):
    table = table_rows()
    lines = [["Scores of May"], [], list(table[0]), *(list(each.values()) for each in table)]
    lines += [["Total", None, None, None, 75]]
    write("rollouts.xlsx", workbook(Notes=[["Read me", "first"]], Run=lines))
    assert findings(cli, ".") == findings(cli, write("plain.jsonl", table))
    evidence = cli("check", "rollouts.xlsx", "--format=json").run["findings"][0]["evidence"]
    assert lines[int(evidence[0]["part"].removeprefix("row ")) - 1][0] == evidence[0]["sample"]


def test_a_workbook_that_is_ambiguous_or_broken(cli):
    lines = [["prompt", "completion", "reward"], ["Q", "A", 1]]
    assert "(May, June)" in cli("check", write("a.xlsx", workbook(May=lines, June=lines))).err
    assert "cut off" in cli("check", write("b.xlsx", workbook(May=lines)[:-300])).err


def test_a_folder_that_datasets_saved(cli):
    table, names = table_rows(tasks=80), [f"data-0000{n}-of-00002.arrow" for n in (0, 1)]
    write("saved/state.json", {"_data_files": [{"filename": each} for each in names]})
    write("saved/data-00000-of-00001.arrow", "left by an earlier save")
    for shard, part in enumerate((table[:150], table[150:])):
        data = pyarrow.Table.from_pylist(part)
        with pyarrow.ipc.new_stream(f"saved/data-0000{shard}-of-00002.arrow", data.schema) as out:
            out.write_table(data, max_chunksize=10)
    assert findings(cli, "saved") == findings(cli, write("plain.jsonl", table))
    Path("saved", names[1]).unlink()
    assert "rollout_quality/incomplete-run" in dict(findings(cli, "saved")[1])
    first = Path("saved", names[0])
    assert "cut off" in cli("check", write(first, first.read_bytes()[:900])).err
