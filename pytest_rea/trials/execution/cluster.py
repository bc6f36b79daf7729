"""Executing runs on a Dask cluster. Requests and results contain their files, so no shared disk is needed."""

import hashlib
import os
import threading
from functools import cache, partial

from pytest_rea.bundles.sources import list_modules, read_source
from pytest_rea.dask_client import DaskClient, WorkerFailure
from pytest_rea.errors import ReaError
from pytest_rea.trials.execution.worker import RunRequest, RunResult, build_failed_result, run_locally
from pytest_rea.trials.outcomes import Outcome
from pytest_rea.trials.setups import URL_VARIABLE, needs_real_model


@cache
def compute_code_digest() -> str:
    """Return the digest of the source that classifies a run on a worker. The grader is part of the bundle."""
    source = "".join(map(read_source, list_modules("pytest_rea.trials")))
    return hashlib.sha256(source.encode()).hexdigest()


def validate_worker(request: RunRequest, code_digest: str) -> None:
    """Raise `ReaError` if this worker's source or model endpoint differs from the client's."""
    if code_digest != compute_code_digest():
        raise ReaError("it has another version of pytest-rea; install the same one on every machine")
    base_url = request.endpoint.base_url or os.environ.get(URL_VARIABLE)
    if needs_real_model(request.setup.agent, base_url) != request.setup.live:
        raise ReaError(f"its {URL_VARIABLE} names a scripted model")


def run_on_worker(request: RunRequest, code_digest: str, stop: threading.Event) -> RunResult:
    validate_worker(request, code_digest)
    return run_locally(request, stop)


class Cluster(DaskClient):
    def run_request(self, request: RunRequest, stop: threading.Event) -> RunResult:
        """Execute `request` on a worker. If that worker dies, Dask restarts the run on another.

        Raises:
            ReaError: The run could not start, or the connection to the scheduler was lost.
        """
        try:
            outcome = self.call("trial", partial(run_on_worker, request, compute_code_digest()), stop)
        except WorkerFailure as failure:
            return build_failed_result(request, Outcome("failed", "harness", str(failure)))
        if outcome is None:
            return build_failed_result(request, Outcome("failed", "incomplete", "interrupted"))
        result, worker_name = outcome
        if result.cleanup_error:
            return result._replace(cleanup_error=f"on worker {worker_name}: {result.cleanup_error}")
        return result
