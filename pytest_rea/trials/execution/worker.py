"""Executing one run. Its request and its result are plain data, and neither contains the API key."""

import threading
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_rea.errors import ReaError
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX, Bubblewrap
from pytest_rea.trials.execution.packed_bundles import PackedBundle
from pytest_rea.trials.execution.runner import Evidence, Runner
from pytest_rea.trials.outcomes import Outcome, classify
from pytest_rea.trials.redaction import Redaction
from pytest_rea.trials.setups import Setup, find_access
from pytest_rea.trials.storage.artifacts import StoredArtifacts, prepare_artifacts
from pytest_rea.trials.storage.formats import Run
from pytest_rea.trials.storage.runs import build_run, get_safe_recording, sanitize_text


@dataclass(frozen=True)
class Endpoint:
    """The model's URL and the name of the key's variable, which is read on the machine that executes the run.

    Both are omitted from the repr, which Dask logs.
    """

    key_variable: str = field(repr=False)
    base_url: str | None = field(repr=False)


class RunRequest(NamedTuple):
    """Everything that a machine needs to execute one run."""

    trial: int
    bundle: PackedBundle
    setup: Setup
    endpoint: Endpoint
    # What isolates the application under `rea_host`. Other providers have containers.
    sandbox: Bubblewrap | None = DEFAULT_SANDBOX


class RunResult(NamedTuple):
    """Everything that is saved of one run."""

    run: Run
    recording: bytes | None = None
    artifacts: StoredArtifacts | None = None
    # Describes the sandboxes that agent-env could not tear down.
    cleanup_error: str | None = None


def build_failed_result(request: RunRequest, outcome: Outcome) -> RunResult:
    """Return the result of a run from which no evidence was received."""
    return RunResult(build_run(request.trial, outcome, Evidence(""), Redaction(None)))


def run_locally(request: RunRequest, stop: threading.Event) -> RunResult:
    """Execute `request` on this machine. Setting `stop` tears the run down.

    Raises:
        ReaError: The run could not start. The message is redacted.
    """
    setup, endpoint = request.setup, request.endpoint
    access = find_access(setup, endpoint.key_variable, endpoint.base_url)
    if access.lacking:
        raise ReaError(access.lacking)
    redaction = Redaction(access.key)
    try:
        evidence = Runner(setup, access, request.sandbox).run_bundle(request.bundle, stop)
    except ReaError as error:
        raise ReaError(sanitize_text(error, redaction)) from None
    run = build_run(request.trial, classify(evidence, setup.timeout), evidence, redaction)
    recording = get_safe_recording(evidence, redaction)
    artifacts = prepare_artifacts(evidence.artifacts, redaction)
    cleanup_error = None
    if evidence.cleanup_error:
        cleanup_error = sanitize_text(evidence.cleanup_error, redaction)
    return RunResult(run, recording, artifacts, cleanup_error)
