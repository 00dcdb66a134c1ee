"""Sharing many proofs among the machine's cores. Each needs only the others' statements."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

_FEWEST_WORTH_SHARING = 40
_MOST_WORKERS = 4  # each takes up to 200 MB

Result = TypeVar("Result")
_task: Callable[[int], Any]


def share(
    task: Callable[[int], Result | None], count: int, fewest: int = _FEWEST_WORTH_SHARING
) -> Iterator[tuple[int, Result]]:
    """Those results of `task(0) .. task(count - 1)` that other processes found.

    The caller does the rest itself, so a failure here, or having no `fork`, only costs time.
    """
    if sys.platform != "linux" or count < fewest:
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    workers = min(len(os.sched_getaffinity(0)), _MOST_WORKERS)
    if workers < 2 or multiprocessing.current_process().daemon:
        return
    global _task
    _task = task
    with suppress(BrokenExecutor, OSError):
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _follow_parent)
        try:
            with warnings.catch_warnings():  # about the progress bar's thread, which they never use
                warnings.simplefilter("ignore", DeprecationWarning)
                results = pool.map(_run, range(count), chunksize=2)
            yield from ((k, result) for k, result in enumerate(results) if result is not None)
        finally:
            pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """End this worker when its parent ends, even if that was killed and could not say so."""
    import multiprocessing

    def wait(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, args=[multiprocessing.parent_process()], daemon=True).start()


def _run(index: int) -> Any:
    with suppress(Exception, KeyboardInterrupt):  # the caller will meet it again, and report it
        return _task(index)
    return None
