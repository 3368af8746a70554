"""Running the cells of studies on a Dask cluster."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from mlcore.data.errors import DataError
from mlcore.runtime.progress import checkpoint, report

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60
POLL_SECONDS = 0.05

_clients: list[Any] = []


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Send every study of this process to the Dask scheduler at `address`, if there is one."""
    if not address:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise DataError("A cluster needs Labelweave's dask extra. Add it with: pip install distributed") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`.") from None
    _clients.append(client)
    try:
        yield
    finally:
        _clients.remove(client)
        client.close()


def connected() -> bool:
    return bool(_clients)


def run_remotely(function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> Iterator[tuple[int, Any]]:
    """Each call's position and its result, or the exception that it met, as they finish.

    joblib's Dask backend is not used because it waits for ever on a task that killed its workers.
    """
    client = _clients[-1]
    # A first argument travels once. Unlike scattered data, a task's result is made again if its worker is lost.
    firsts = {id(call[0]): call[0] for call in calls}
    sent = {key: client.submit(_identity, first, pure=False) for key, first in firsts.items()}
    pending = {client.submit(function, sent[id(call[0])], *call[1:], pure=False): i for i, call in enumerate(calls)}
    workers = _WorkerWatch(client)
    try:
        while pending:
            checkpoint()
            workers.check()
            time.sleep(POLL_SECONDS)  # `distributed.wait` would go through the default client, which is not ours
            for future in [future for future in pending if future.done()]:
                yield pending.pop(future), future.exception() or future.result()
    except DataError:
        raise
    except Exception as error:
        raise DataError(f"The Dask cluster was lost ({type(error).__name__}). Start it and try again.") from None
    finally:
        for future in (*pending, *sent.values()):
            future.release()


class _WorkerWatch:
    """A scheduler holds its tasks for ever when it has no worker, so the waiting is bounded here."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._next_check = time.monotonic()
        self._deadline: float | None = None

    def check(self) -> None:
        now = time.monotonic()
        if now < self._next_check:
            return
        self._next_check = now + 1
        if self._client.nthreads():
            self._deadline = None
        elif self._deadline is None:
            self._deadline = now + NO_WORKER_SECONDS
            notice = f"The Dask cluster has no worker. Waiting up to {NO_WORKER_SECONDS} s for one"
            logging.getLogger(__name__).warning("%s.", notice)
            report(0, notice)
        elif now >= self._deadline:
            raise DataError(
                f"The Dask cluster has had no worker for {NO_WORKER_SECONDS} s. Start one with "
                f"`dask worker {self._client.scheduler.address}` and try again."
            )


def _identity(value: Any) -> Any:
    return value
