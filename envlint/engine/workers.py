"""Share runs, or one run's steps, among local processes or a Dask cluster, keeping their order."""

import gc
import os
import pkgutil
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from multiprocessing import active_children, parent_process
from typing import Any, TypeVar, cast

from envlint.errors import EnvlintError, cause_of
from envlint.facts.statistics import even_spans
from envlint.redaction import redact
from envlint.version import __version__

T = TypeVar("T")

_LARGEST_BATCH = 25  # Each batch carries a copy of the policy.
_BATCHES_PER_WORKER = 4
_MOST_ON_WINDOWS = 61  # It cannot wait on more processes at once.
_CONNECT_TIMEOUT_S = 10
_DEATHS = ("BrokenProcessPool", "KilledWorker", "CancelledError")


def start(jobs: int | None, cluster: str | None) -> AbstractContextManager[tuple[Executor, int]]:
    """A pool, and how many workers it has."""
    return dask_cluster(cluster) if cluster else process_pool(jobs or usable_cores())


@contextmanager
def process_pool(jobs: int) -> Iterator[tuple[Executor, int]]:
    others = set(active_children())
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_ON_WINDOWS)
    pool = ProcessPoolExecutor(jobs, initializer=_follow_parent)
    try:
        yield pool, jobs
    except BaseException:
        for worker in set(active_children()) - others:
            worker.terminate()
        raise
    finally:
        if sys.version_info < (3, 11, 5):  # It would wait forever to hand a dead worker a batch.
            cast(Any, pool)._call_queue._reader.close()  # noqa: SLF001
        pool.shutdown(cancel_futures=True)


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise EnvlintError(
            "--cluster needs Dask: install envlint with its `cluster` extra"
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise _unusable(address, cause_of(error)) from None
    with client:
        _check_installed(address, "its scheduler", lambda *call: [client.run_on_scheduler(*call)])
        try:
            client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT_S)
        except TimeoutError:
            raise _unusable(address, f"no worker joined it in {_CONNECT_TIMEOUT_S} s") from None
        _check_installed(address, "a worker", lambda *call: client.run(*call).values())
        yield client.get_executor(pure=False), sum(client.nthreads().values())


def _check_installed(address: str, part: str, run: Callable[..., Iterable[str]]) -> None:
    """The scheduler unpacks each task before it hands it on, so it needs envlint as workers do."""
    try:
        others = set(run(pkgutil.resolve_name, "envlint.version:__version__")) - {__version__}
        has = f"envlint {min(others)}" if others else None
    except ImportError:
        has = "no envlint"
    if has:
        advice = f"install envlint {__version__} on the scheduler and on every worker"
        raise _unusable(address, f"{part} has {has}; {advice}")


def _unusable(address: str, cause: str) -> EnvlintError:
    return EnvlintError(f"cannot use the cluster at {redact(address)}: {cause}")


def distribute(
    pool: Executor,
    workers: int,
    work: Callable[[Sequence[str]], Iterable[T]],
    paths: Sequence[str],
    lost: Callable[[str, str], T],
) -> Iterator[T]:
    size = min(max(len(paths) // (workers * _BATCHES_PER_WORKER), 1), _LARGEST_BATCH)
    batches = [paths[start : start + size] for start in range(0, len(paths), size)]
    futures = [pool.submit(_listed, work, batch) for batch in batches]
    for batch, future in zip(batches, futures, strict=True):
        try:
            yield from future.result()
        except Exception as error:
            if type(error).__name__ not in _DEATHS:
                raise
            yield from (
                lost(path, "its worker process died before it was linted") for path in batch
            )


def parallel_map(
    pool: Executor, workers: int, work: Callable[[Sequence[Any]], Iterable[T]], items: Sequence[Any]
) -> Iterator[T]:
    """Share the files or steps of one run. Batches are few, since each may unpack a whole file."""
    count = min(len(items), workers * _BATCHES_PER_WORKER)
    if count < 2:
        yield from work(items)
        return
    edges = even_spans(len(items), count)
    futures = deque(pool.submit(_listed, work, items[start:end]) for start, end in edges)
    try:
        while futures:
            yield from futures.popleft().result()
    except Exception as error:
        if type(error).__name__ not in _DEATHS:
            raise
        raise EnvlintError("a worker process died before its steps were measured") from None


def _listed(work: Callable[[Sequence[Any]], Iterable[T]], items: Sequence[Any]) -> list[T]:
    return list(work(items))


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    # Collecting what was inherited would close the parent's remote connections from here.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
