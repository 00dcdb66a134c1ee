"""Running tasks on a Dask cluster.

    with connect("tcp://host:8786") as cluster:
        for result in cluster.map(function, tasks):
            ...

The function must be importable on the workers, and must give the same result when it is run
twice: Dask runs a task again if its worker is lost.
"""

import logging
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from symbound.support.budget import Budget
from symbound.support.errors import InputError

Result = TypeVar("Result")

CONNECT_SECONDS = 3
NO_WORKER_SECONDS = 30
_TASKS_PER_THREAD = 4


class Cluster:
    """An open connection to a scheduler."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address

    def map(
        self,
        function: Callable[..., Result],
        tasks: Iterable[Any],
        *,
        shared: tuple[Any, ...] = (),
        progress: Callable[[int, int], None] | None = None,
    ) -> Iterator[Result]:
        """Yield `function(*shared, task)` for each task, in order.

        `shared` is sent once. `progress(done, total)` follows each result, with a total of 0
        if `tasks` has no length. Only a few tasks per thread are under way at a time.
        """
        total = len(tasks) if isinstance(tasks, Sized) else 0
        waiting = iter(tasks)
        running: deque[Any] = deque()
        done = 0
        try:
            common = self._send(shared)
            while True:
                room = _TASKS_PER_THREAD * max(1, self._threads()) - len(running)
                running.extend(
                    self._client.submit(_run, function, common, _Parcel(task), pure=False)
                    for task in islice(waiting, max(0, room))
                )
                if not running:
                    return
                result = self._wait(running.popleft())
                done += 1
                if progress:
                    progress(done, total)
                yield result
        except Exception as error:
            raise self._explained(error) from None

    def _send(self, shared: tuple[Any, ...]) -> Any:
        # Scattered data dies with its worker. A task's result is computed again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(_Parcel, _Parcel(shared), pure=False)

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _wait(self, future: Any) -> Any:
        patience = Budget(seconds=NO_WORKER_SECONDS)
        while True:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                if future.status == "error":
                    return future.result()
            is_late = patience.is_late()  # asked every time, as it also notices a cancellation
            if self._threads():
                patience.allow(NO_WORKER_SECONDS)
            elif is_late:
                raise InputError(
                    f"the scheduler at {self._address} has had no worker for {NO_WORKER_SECONDS} s:"
                    f" start one with `dask worker {self._address}`"
                )

    def _explained(self, error: Exception) -> Exception:
        from distributed import KilledWorker

        if isinstance(error, KilledWorker):
            return InputError("one task took down every worker that ran it: is memory short?")
        if isinstance(error, ImportError):
            return InputError(f"the workers need the same version of symbound installed: {error}")
        if isinstance(error, CancelledError | OSError) or self._client.status != "running":
            return InputError(f"lost the connection to the scheduler at {self._address}")
        return error


class _Parcel:
    """Keeps Dask from reading a tuple or a list as a task graph."""

    def __init__(self, content: Any) -> None:
        self.content: Any = content.content if isinstance(content, _Parcel) else content


def _run(function: Callable[..., Result], shared: _Parcel, task: _Parcel) -> Result:
    return function(*shared.content, task.content)


def _open(client_type: Any, address: str) -> Any:
    """Dask's own time-out does not cover a port that accepts and then says nothing."""
    opened: Future[Any] = Future()

    def attempt() -> None:
        try:
            opened.set_result(client_type(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except BaseException as error:
            opened.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        return opened.result(timeout=CONNECT_SECONDS + 1)
    except TimeoutError:
        opened.add_done_callback(lambda late: late.exception() or late.result().close())
        raise


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """Connect to the scheduler at `address`, or raise InputError within a few seconds."""
    if not isinstance(address, str) or not address.strip():
        # Given no address, Dask would start a cluster of its own.
        raise InputError("--scheduler needs an address, such as tcp://HOST:8786")
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'symbound[cluster]'") from None
    try:
        client = _open(distributed.Client, address)
    except (OSError, CancelledError):
        raise InputError(
            f"no Dask scheduler answered at {address} within {CONNECT_SECONDS} s"
        ) from None
    except Exception as error:
        raise InputError(
            f"cannot connect to {address!r} ({error}): an address looks like tcp://HOST:8786"
        ) from None
    # Dask logs a lost connection with a traceback. It is reported here, as an InputError.
    log = logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield Cluster(client, address)
    finally:
        client.close()
        log.disabled = was_disabled
