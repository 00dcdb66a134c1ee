"""Doing jobs in other processes: to use every core, and to be able to stop one that hangs.

On Linux a worker is a fork, which has all that this process has worked out. Elsewhere forking is
unsafe or impossible, so it is a new Python. loky starts that without running the user's script
again, as `multiprocessing` would.
"""

import math
import os
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from symbound.support.budget import Budget
from symbound.support.process import exclusive, with_room_to_recurse

_FEWEST_WORTH_SHARING = 40
_MOST_WORKERS = 16  # each takes up to 300 MB
_FORKS = sys.platform == "linux"

is_wanted = True  # the editor's server says no: it has threads, and pipes that a fork would share

Work = TypeVar("Work")
Result = TypeVar("Result")
Task = Callable[[Work], Result | None]


def cores() -> int:
    import loky

    return min(int(loky.cpu_count()), _MOST_WORKERS)


def can_share() -> bool:
    """Whether workers would help. A worker, ours or the host's, starts none of its own."""
    import multiprocessing

    return is_wanted and not multiprocessing.current_process().daemon and cores() > 1


def can_fork() -> bool:
    return _FORKS and can_share()


def share(
    task: Task[int, Result],
    count: int,
    fewest: int = _FEWEST_WORTH_SHARING,
    remake: Callable[[], Task[int, Result]] | None = None,
) -> Iterator[tuple[int, Result]]:
    """Those results of `task(0) .. task(count - 1)` that other processes found.

    The caller does the rest itself, so a failure here only costs time. With no `remake`, as
    `run_apart` takes it, only forks can help.
    """
    if count >= fewest and (can_share() if remake else can_fork()):
        with suppress(OSError):
            for index, result in run_apart(task, deque(range(count)), remake or (lambda: task)):
                if result is not None:
                    yield index, result


def run_apart(
    task: Task[Work, Result],
    jobs: deque[Work],
    remake: Callable[[], Task[Work, Result]],
    *,
    seconds: float = math.inf,
    is_isolated: bool = False,
    brief: Callable[[Work, list[Result]], Work] | None = None,
) -> Iterator[tuple[Work, Result | None]]:
    """Each job with its result, as it ends. The caller may add to `jobs` meanwhile.

    The result is None if the task raised, its process died, or it took over `seconds`. A worker
    that is no fork gets its task from `remake`. With `is_isolated`, each job has a new worker.
    `brief` adds to a job the results that its worker has not heard of.
    """
    from multiprocessing.connection import wait

    most, make = cores(), (lambda: task) if _FORKS else remake
    lifeline = _context().Pipe(duplex=False)
    idle: list[_Worker] = []
    busy: dict[_Worker, Work] = {}
    try:
        while jobs or busy:
            while jobs and len(busy) < most:
                worker = idle.pop() if idle else _Worker(make, lifeline)
                busy[worker] = job = jobs.popleft()
                worker.begin(brief(job, worker.unheard) if brief else job, seconds)
            ready = wait([worker.connection for worker in busy], timeout=0.2)
            for worker in [w for w in busy if w.clock.is_late() or w.connection in ready]:
                job, result = busy.pop(worker), worker.result()
                for other in (*idle, *busy) if brief and result else ():
                    other.unheard.append(result)
                if result is None or is_isolated:
                    worker.stop()
                else:
                    idle.append(worker)
                yield job, result
    finally:
        for worker in (*idle, *busy):
            worker.stop()
        for end in lifeline:
            end.close()


def _context() -> Any:
    import multiprocessing

    import loky.backend

    return multiprocessing.get_context("fork") if _FORKS else loky.backend.get_context("loky")


class _Worker:
    def __init__(self, make: Callable[[], Task[Any, Any]], lifeline: tuple[Any, Any]) -> None:
        self.unheard: list[Any] = []
        self.connection, theirs = _context().Pipe()
        self._process = _context().Process(target=_work, args=(make, theirs, lifeline), daemon=True)
        with theirs, warnings.catch_warnings():  # of the progress bar's thread, which it never uses
            warnings.simplefilter("ignore", DeprecationWarning)
            self._process.start()

    def begin(self, job: object, seconds: float) -> None:
        self.clock, self.unheard = Budget(seconds=seconds), []
        with suppress(OSError):  # it has died, as `result` will show
            self.connection.send(job)

    def result(self) -> Any:
        with suppress(EOFError, OSError):
            return self.connection.recv() if self.connection.poll() else None
        return None

    def stop(self) -> None:
        self._process.terminate()
        self._process.join()
        self.connection.close()


@with_room_to_recurse
def _work(make: Callable[[], Task[Any, Any]], connection: Any, lifeline: tuple[Any, Any]) -> None:
    """Answer jobs until the parent ends, even if that was killed and could not say so."""

    def follow_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline[0].recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    lifeline[1].close()
    threading.Thread(target=follow_parent, daemon=True).start()
    try:
        with exclusive():
            task = make()
            while True:
                connection.send(task(connection.recv()))
    finally:  # with no traceback: the caller sees that there is no result
        os._exit(1)
