"""Runs in the environment's own Python, so it cannot import envlint, and must suit Python 3.10.

It reads a job from standard input, looks at the environment, and hands over to the installed
`vf-eval` with the flags that suit its release. raw.py reads the lines that it prints.
Given the name of an environment instead, it prints a digest of its source.
"""

import hashlib
import json
import logging
import os
import re
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

Job = SimpleNamespace

OLDEST = (0, 1, 14)
LOCAL_RUNTIMES = ("subprocess", "docker", "podman", "apptainer")
# vf-eval's flags that decide what the cache says of itself, or where the rollouts are saved.
RESERVED = re.findall(
    r"\S+",
    """--model --api-base-url --api-key-var --num-examples --rollouts-per-example --env-args
    --num-rollouts --group-size --max-concurrent --output-dir --resume --clean --dry-run
    --select.limit --select.n --client.base-url --client.api-key-var --run.dir --env.taskset.id""",
)
# A short flag may follow switches and have its value attached, as in -vr4.
RESERVED_SHORT = re.compile(r"-[vNsiHfdA]*([mbknrcoaR])")


def reserved(flag: str) -> str | None:
    """The reserved flag that vf-eval would take this for: it accepts abbreviations."""
    if short := RESERVED_SHORT.match(flag):
        return f"-{short[1]}"
    return next((each for each in RESERVED if flag.strip("-") and each.startswith(flag)), None)


def source_files(env: str) -> list[Path]:
    """The environment's module, or its package's modules, found without importing them."""
    name = env.rpartition("/")[2].partition("@")[0].replace("-", "_").partition(".")[0]
    if not (spec := find_spec(name) or find_spec(name.lower())):
        return []
    folders = spec.submodule_search_locations or ()
    files = [file for folder in folders for file in Path(folder).rglob("*.py")]
    return sorted(filter(Path.is_file, files or [Path(spec.origin or "")]))


def source_digest(env: str) -> str:
    return hashlib.sha256(b"\0".join(map(Path.read_bytes, source_files(env)))).hexdigest()


def legacy_flags(job: Job) -> list[str]:
    # In 0.3, vf-eval calls the subpackage, and the root only forwards to it.
    is_split = hasattr(import_module("verifiers"), "__path__") and find_spec("verifiers.legacy")
    verifiers: Any = import_module("verifiers.legacy" if is_split else "verifiers")
    env = verifiers.load_environment(env_id=job.env, **job.env_args)
    # vf-eval would load it again, which can take minutes.
    verifiers.load_environment = lambda *_, **__: env
    refuse_remote(job, list(legacy_remotes(env, job.endpoint)))
    name_tasks_in_log(env)
    print(f"running {len(env.get_eval_dataset(n=job.samples))}x{job.rollouts} rollouts")

    # vf-eval erases the environment's cap unless it is given one.
    own_cap = env.sampling_args.pop("max_completion_tokens", env.sampling_args.get("max_tokens"))
    values = {
        "--model": job.model,
        "--api-base-url": job.endpoint,
        "--api-key-var": job.key_variable,
        "--env-args": json.dumps(job.env_args),
        "--num-examples": job.samples,
        "--rollouts-per-example": job.rollouts,
        "--max-concurrent": job.max_concurrent,
        "--max-tokens": (own_cap if job.max_tokens is None else job.max_tokens) or None,
        "--temperature": job.temperature,
        "--output-dir": job.folder,
        "--resume": job.resume,
        "--max-retries": 0,  # Retries would hide empty replies.
    }
    flags = [f"{flag}={value}" for flag, value in values.items() if value is not None]
    switches = ["--save-results", "--disable-tui", "--disable-env-server", "--abbreviated-summary"]
    return [job.env, *flags, *switches, *job.extra]


def name_tasks_in_log(env: Any) -> None:
    """A reward function's exception is only logged, and must go when its task is run again."""
    label = ContextVar("label", default="")
    run_group, make_record = env.run_group, logging.getLogRecordFactory()

    async def run_labelled(group_inputs: Any, *args: Any, **kwargs: Any) -> Any:
        label.set(f"[task {group_inputs[0].get('example_id')}] ")
        return await run_group(group_inputs, *args, **kwargs)

    def make_labelled(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if isinstance(record.msg, str) and record.msg.startswith("Error calling"):
            record.msg = label.get() + record.msg
        return record

    env.run_group = run_labelled
    logging.setLogRecordFactory(make_labelled)


def legacy_remotes(part: Any, endpoint: str) -> Iterator[str]:
    """The hosted services that verifiers' own classes use, in an environment and its rubrics."""
    if {"SandboxEnv", "SandboxMixin"} & {each.__name__ for each in type(part).__mro__}:
        yield "a remote sandbox"
    url = getattr(getattr(part, "judge_client", None), "base_url", None)
    if url and not is_given(str(url), endpoint):
        yield f"a judge at {url}"
    members = [*getattr(part, "envs", ()), *getattr(part, "rubrics", ())]
    for member in filter(None, [getattr(part, "rubric", None), *members]):
        yield from legacy_remotes(member, endpoint)


def v1_flags(job: Job) -> list[str]:
    values = {
        "model": job.model,
        "client.base_url": job.endpoint,
        "client.api_key_var": job.key_variable,
        "select.limit": job.samples,
        "num_rollouts": job.rollouts,
        "max_concurrent": job.max_concurrent,
        "output_dir": job.folder,
        "run.dir": "run",
        "run.name": "run",
    } | {f"env.taskset.{key}": value for key, value in job.env_args.items()}
    sampling = {} if job.temperature is None else {"temperature": job.temperature}
    sampling |= {"max_tokens": job.max_tokens} if job.max_tokens else {}
    values |= {f"sampling.{key}": value for key, value in sampling.items()}
    switches = ["--no-rich", *["--resume"] * bool(job.resume)]
    if not asked_for(job, "push"):
        switches.append("--no-push")
        os.environ["PRIME_RUNS_MODE"] = "disabled"

    def flags() -> list[str]:
        pairs = [(spelled(name), v1_value(value)) for name, value in values.items()]
        own = [word for pair in pairs for word in pair]
        return ["--env.taskset.id", job.env, *own, *switches, *job.extra]

    try:
        env = v1_config(flags()).env
    except (ImportError, AttributeError, TypeError) as error:
        refuse_legacy(job, error)
        raise
    for role, harness in env.agent_harnesses().items():
        values |= safe_seat(job, env, role, harness.id)
        agent = getattr(env, role)
        if agent.sampling and not agent.model:  # A role's own values would win over the run's.
            values |= {f"env.{role}.sampling.{key}": value for key, value in sampling.items()}
            if job.max_tokens == 0:  # The only way to write null for it on the command line.
                values[f"env.{role}.sampling.extra_body"] = {"max_tokens": None}
    resolved = v1_config(flags()).model_dump(mode="json")
    refuse_remote(job, list(v1_remotes(job, resolved["env"], "env")))
    return flags()


def v1_config(flags: list[str]) -> Any:
    main = import_module("verifiers.v1.cli.eval.main")
    return main.cli(main.narrow_config(main.EvalConfig, flags), args=flags)


def refuse_legacy(job: Job, error: Exception) -> None:
    """verifiers 0.4 would say that an environment of the older kind is not installed."""
    if any(b"def load_environment" in file.read_bytes() for file in source_files(job.env)):
        traceback.print_exc()
        sys.exit(
            f"{job.env} has a load_environment, which needs `verifiers<0.4`; install that, or "
            "point --python at a venv that has it. As a taskset, it failed with "
            + described(root_cause(error))
        )


def v1_value(value: object) -> str:
    return str(value) if value is None or isinstance(value, str) else json.dumps(value)


def safe_seat(job: Job, env: Any, role: str, harness: str) -> dict[str, str]:
    """Replace a role's defaults, a remote sandbox and a shell, but never what someone chose."""
    seat, changes = f"env.{role}", {}
    chosen = type(env).model_fields[role].default.model_fields_set
    runtime = getattr(env, role).runtime.type
    if runtime == "prime" and "runtime" not in chosen and not asked_for(job, f"{seat}.runtime"):
        runtime = changes[f"{seat}.runtime.type"] = "subprocess"
    if runtime != "subprocess":
        return changes
    loaders = import_module("verifiers.v1.utils.loaders")
    if loaders.harness_class(harness).EXECUTES_CODE and not asked_for(job, f"{seat}.harness.id"):
        if harness != "bash" or "harness" in chosen:
            sys.exit(
                f"the harness '{harness}' would let the model run code on this machine; add "
                f"`-- {spelled(seat)}.runtime.type docker` to contain it, or "
                f"`-- {spelled(seat)}.harness.id {harness}` to allow it"
            )
        harness = changes[f"{seat}.harness.id"] = "null"
        print(
            f"envlint: note: '{role}' ran without the default bash and edit tools; "
            f"`-- {spelled(seat)}.runtime.type docker` keeps them, in a container"
        )
    uv = shutil.which("uv") or shutil.which("uv", path=Path.home() / ".local" / "bin")
    if harness in loaders.builtin_harness_ids() and not uv:
        # verifiers would fetch an install script and run it.
        sys.exit(f"the harness '{harness}' needs uv: `{sys.executable} -m pip install uv`")
    return changes


def v1_remotes(job: Job, value: Any, path: str) -> Iterator[str]:
    """The hosted services in a resolved config that the user's own flags did not name."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from v1_remotes(job, inner, f"{path}.{key}")
    elif isinstance(value, str) and not asked_for(job, path):
        is_sandbox = path.endswith((".runtime.type", ".tunnel.type"))
        if is_sandbox and value not in LOCAL_RUNTIMES:
            yield f"the remote service '{value}' ({path})"
        elif path.endswith(".base_url") and not is_given(value, job.endpoint):
            yield f"{value} ({path})"


def is_given(url: str, endpoint: str) -> bool:
    return url.rstrip("/") in (endpoint, os.environ.get("OPENAI_BASE_URL", "").rstrip("/"))


def refuse_remote(job: Job, remotes: list[str]) -> None:
    if remotes and not job.allow_remote:
        sys.exit(f"{job.env} would use {' and '.join(remotes)}; --allow-remote lets it")


def spelled(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def extra_flags(job: Job) -> list[str]:
    return [word.partition("=")[0].replace("_", "-") for word in job.extra if word[:1] == "-"]


def asked_for(job: Job, setting: str) -> bool:
    return any(f"{flag}.".startswith(f"{spelled(setting)}.") for flag in extra_flags(job))


def root_cause(error: BaseException) -> BaseException:
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    return chain[-1]


def described(error: BaseException) -> str:
    """verifiers reports an environment's missing dependency as a missing environment."""
    words, root = f"{type(error).__name__}: {error}", root_cause(error)
    return words if str(root) in words else f"{words} (caused by {described(root)})"


def run(job: Job) -> None:
    try:
        verifiers = metadata.distribution("verifiers")
    except metadata.PackageNotFoundError:
        sys.exit(
            f"verifiers is not installed for {sys.executable}; install envlint with its extra "
            "(`pip install '.[verifiers]'` in its folder), or point --python at the venv that "
            "holds the environment"
        )
    print(f"envlint: verifiers {verifiers.version}")
    if tuple(map(int, re.findall(r"\d+", verifiers.version)[:3])) < OLDEST:
        sys.exit(f"verifiers {verifiers.version} is too old to drive; install 0.1.14 or later")
    for flag in filter(None, map(reserved, extra_flags(job))):
        sys.exit(f"envlint sets vf-eval's {flag} itself; use envlint's own flags, before the --")
    (command,) = verifiers.entry_points.select(name="vf-eval")
    flags = v1_flags(job) if command.module.startswith("verifiers.v1") else legacy_flags(job)
    sys.argv = ["vf-eval", *flags]
    command.load()()


def stop_when_closed(pipe: int, grace_s: float) -> None:
    os.read(pipe, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    time.sleep(grace_s)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    job = Job(**json.loads(sys.stdin.readline()))
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # A prompt for input must fail, not hang.
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    threading.Thread(target=stop_when_closed, args=(pipe, job.grace_s), daemon=True).start()
    try:
        return run(job)
    except SystemExit as stop:
        if not isinstance(stop.code, str):
            raise
        cause = stop.code
    except Exception as error:
        traceback.print_exc()
        cause = f"vf-eval failed with {described(error)}"
    sys.exit("\nenvlint: stopped: " + " ".join(cause.split()))


if __name__ == "__main__":
    # This file's neighbours must not shadow the environment, which may be in the working folder.
    here = Path(__file__).resolve().parent
    sys.path[:] = [*(each for each in sys.path if Path(each).resolve() != here), str(Path.cwd())]
    if sys.argv[1:]:
        print(source_digest(sys.argv[1]))
    else:
        main()
