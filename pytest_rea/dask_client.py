"""Calls a function on a Dask worker, and cancels it there. Trials and the generation of variants share this."""

# Most of Dask's interface has no type annotations.
# mypy: disable-error-code="no-untyped-call"

import logging
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait

from distributed import Client, KilledWorker, Status, get_worker

from pytest_rea.errors import ReaError
from pytest_rea.grading.messages.previews import made_visible

CONNECT_SECONDS = 10
POLL_SECONDS = 0.25
MAX_MESSAGE_LENGTH = 300


class WorkerFailure(Exception):
    """The call was lost with its workers. Another attempt may succeed."""


def call_on_worker[Result](function: Callable[[threading.Event], Result]) -> tuple[Result | ReaError, str]:
    """Call `function` with an event that is set if the task is cancelled.

    Returns:
        Its result or its `ReaError`, and the worker's name.
    """
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    stop = threading.Event()
    try:
        with ThreadPoolExecutor(1) as executor:
            future = executor.submit(function, stop)
            # Dask cannot interrupt a thread. It marks the task as cancelled when its client releases it or disconnects.
            while wait([future], POLL_SECONDS).not_done:
                if task.state == "cancelled" or worker.status in (Status.closing, Status.closed):
                    stop.set()
            return future.result(), str(worker.name)
    except ReaError as error:
        # Dask would serialize the original's context and traceback, which can refer to an API key.
        return ReaError(str(error)), str(worker.name)


def join_lines(error: Exception) -> str:
    return made_visible(" ".join(str(error).split()))[:MAX_MESSAGE_LENGTH]


class DaskClient:
    """A connection to the Dask scheduler at `address`."""

    def __init__(self, address: str) -> None:
        self.address = address
        # The client logs a traceback for a lost scheduler or worker. `call` reports both.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ReaError(f"no Dask scheduler answers at {address}: {join_lines(error)}") from None

    def wait_for_threads(self, notify: Callable[[str], None]) -> int:
        """Wait until the cluster has a worker, and return its total number of threads."""
        if not self.client.nthreads():
            notify(f"Waiting for a worker to join {self.address}.")
            self.client.wait_for_workers(1)
        return int(sum(self.client.nthreads().values()))

    def call[Result](
        self, label: str, function: Callable[[threading.Event], Result], stop: threading.Event
    ) -> tuple[Result, str] | None:
        """Call `function` on a worker, as a task whose key starts with `label`. If that dies, Dask uses another.

        Returns:
            The result and the worker's name, or None if `stop` was set first.

        Raises:
            ReaError: `function` raised it, or the connection to the scheduler was lost.
            WorkerFailure: Dask gave the task up.
        """
        connection_error = ReaError(f"the scheduler at {self.address} was lost; run the command again to resume")
        if self.client.status != "running":
            raise connection_error
        future = self.client.submit(call_on_worker, function, key=f"{label}-{uuid.uuid4().hex}")
        try:
            while not future.done():
                if stop.wait(POLL_SECONDS):
                    return None
            result: Result | ReaError
            result, worker_name = future.result()
        except CancelledError:
            raise connection_error from None
        except (KilledWorker, OSError) as error:
            raise WorkerFailure(f"a worker failed: {error}") from None
        except Exception as error:
            raise ReaError(f"the cluster could not run it: {type(error).__name__}: {join_lines(error)}") from None
        finally:
            future.release()
        if isinstance(result, ReaError):
            raise ReaError(f"on worker {worker_name}: {result}")
        return result, worker_name

    def close(self) -> None:
        self.client.close()
