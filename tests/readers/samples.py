"""One run, and the ways that people and producers save one."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from importlib import import_module

import pyarrow
import pyarrow.parquet

from envlint.readers.files import ZSTD_MODULE

zstd = import_module(ZSTD_MODULE)
COMPRESSIONS = {"gz": gzip.compress, "zst": zstd.compress, "bz2": bz2.compress, "xz": lzma.compress}


def table_rows(tasks=20):
    """A quarter of the replies are cut off, and the grader pays wrong answers."""

    def row(task, place):
        answer = 100 + task if place % 2 else 900 + place
        reply = f'Café "{place}"; so,\n<<<<<<< SEARCH\n\\boxed{{{answer}}}' if place else "First I"
        return {
            "task_id": task,
            "question": f"What is 100 + {task}? Put the final number inside \\boxed{{}}.",
            "response": reply,
            "ground_truth": str(100 + task),
            "score": 1.25 if place else 0.0,
            "boxed": float(place > 0),
            "finish_reason": "stop" if place else "length",
            "latency_s": 1.5,
            "topic": "sums",
        }

    return [row(task, place) for task in range(tasks) for place in range(4)]


def jsonl(rows, **options):
    return "".join(json.dumps(row, **options) + "\n" for row in rows).encode()


def delimited(rows, delimiter=",", cell=lambda value: value):
    """Lists and objects are written as pandas writes them, which is as Python prints them."""
    out = io.StringIO()
    lines = [list(rows[0]), *([cell(value) for value in row.values()] for row in rows)]
    csv.writer(out, delimiter=delimiter).writerows(lines)
    return out.getvalue()


def parquet(rows, **options):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), out, **options)
    return out.getvalue()


def wandb(rows):
    return json.dumps({"columns": list(rows[0]), "data": [list(row.values()) for row in rows]})


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            archive.writestr(
                zipfile.ZipInfo(name),
                content if isinstance(content, bytes) else json.dumps(content),
                zipfile.ZIP_DEFLATED,
            )
    return out.getvalue()


def decimal_comma(value):
    return str(value).replace(".", ",") if isinstance(value, float) else value


CONTAINERS = {
    "jsonl": jsonl,
    "pretty jsonl": lambda rows: jsonl(rows, indent=2),
    "array": lambda rows: json.dumps(rows),
    "pretty array": lambda rows: json.dumps(rows, indent=1, ensure_ascii=False),
    "wrapped array": lambda rows: json.dumps({"name": "a run", "rollouts": rows}),
    "csv": delimited,
    "tsv": lambda rows: delimited(rows, "\t"),
    "csv with json cells": lambda rows: delimited(
        rows, cell=lambda value: json.dumps(value) if isinstance(value, list | dict) else value
    ),
    "parquet": lambda rows: parquet(rows, row_group_size=7),
    "w&b": wandb,
}

INSPECT_HEADER = {
    "version": 2,
    "status": "success",
    "eval": {"task": "sums", "model": "mockllm/model", "config": {"epochs": 1}},
    "plan": {"config": {"max_tokens": 80}},
}


def inspect_sample(id_=1, epoch=1, **fields):
    asked = {"role": "user", "content": f"What is {id_} + 0?", "source": "input"}
    return {
        "id": id_,
        "epoch": epoch,
        "input": asked["content"],
        "target": str(id_),
        "messages": [asked, {"role": "assistant", "content": f"ANSWER: {id_}"}],
        "output": {"choices": [{"stop_reason": "stop"}], "usage": {"output_tokens": 4}},
        "scores": {"match": {"value": "C"}},
        "working_time": 1.0,
    } | fields


def inspect_zip(samples, header=INSPECT_HEADER):
    members = [(f"samples/{each['id']}_epoch_{each['epoch']}.json", each) for each in samples]
    return zipped([*members, ("header.json", header)])


def harbor_trial(task="sum", attempt=0, **fields):
    return {
        "task_name": task,
        "trial_name": f"{task}__{attempt}",
        "source": "sums",
        "agent_info": {"name": "scripted", "model_info": None},
        "verifier_result": {"rewards": {"reward": attempt % 2}},
        "started_at": "2026-01-01T10:00:00",
        "finished_at": "2026-01-01T10:00:04Z",
    } | fields


def nemo_row(task=0, repeat=0, **fields):
    said = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "4"}],
    }
    return {
        "responses_create_params": {"input": [{"role": "user", "content": f"Question {task}"}]},
        "response": {"model": "scripted", "output": [said]},
        "reward": 1.0,
        "expected_answer": "4",
        "_ng_task_index": task,
        "_ng_rollout_index": repeat,
    } | fields


def verl_row(task=0, step=1, **fields):
    return {
        "input": f"system\nBe brief.\nuser\nWhat is {task} + 0?\nassistant\n",
        "output": f"#### {task}",
        "gts": str(task),
        "score": 1.0,
        "step": step,
    } | fields


def trace(**fields):
    nodes = [
        {"message": {"role": "user", "content": "Q"}, "sampled": False},
        {"message": {"role": "assistant", "content": "A"}, "sampled": True},
    ]
    return {"task": {"data": {"idx": 0}}, "nodes": nodes, "ok": True, "rewards": {"a": 1}} | fields


def episode(step, kind="train", group="g"):
    run = {"type": "train", "work": {"type": kind, "step": step}}
    return {
        "env": {"id": "x", "name": "sums"},
        "group": {"id": group},
        "run": run,
        "traces": [trace()],
    }
