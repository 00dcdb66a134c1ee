"""Where tasks run: on this machine's cores, or on a cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from symbound.support.cluster import Cluster

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[str, float, float], None]


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    threads: int = 1
    cluster: Cluster | None = None
    progress: Progress | None = None

    def map(
        self, label: str, function: Callable[[Job, range], Result], job: Job, total: int, step: int
    ) -> Iterator[Result]:
        """Yield `function(job, span)` in order, for spans of `step` that cover `range(total)`."""
        starts = range(0, total, step)
        spans = (range(start, min(start + step, total)) for start in starts)
        if self.cluster:
            results = self.cluster.map(function, spans, shared=(job,))
        elif self.threads > 1 and len(starts) > 1:
            results = _on_threads(function, job, spans, self.threads)
        else:
            results = (function(job, span) for span in spans)
        for done, result in enumerate(results, 1):
            if self.progress:
                self.progress(label, min(done * step, total), total)
            yield result


def _on_threads(
    function: Callable[[Job, range], Result], job: Job, spans: Iterator[range], threads: int
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        try:
            for span in spans:
                running.append(pool.submit(function, job, span))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


def one_blas_thread() -> AbstractContextManager[object]:
    """Our threads already fill the cores that were asked for."""
    limit: AbstractContextManager[object] = _blas().limit(limits=1, user_api="blas")
    return limit


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
