"""Executing one `agent-env run` with its own bundle and store, and collecting its output."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pytest_rea.desktop.processes.process_group import ProcessGroup
from pytest_rea.desktop.server.actions import LIMIT_VARIABLE
from pytest_rea.errors import ReaError
from pytest_rea.grading.host_names import Host
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX, HIDDEN_PATHS_VARIABLE, Bubblewrap, collect_paths
from pytest_rea.sandbox.protocol import OPT_OUT_VARIABLE, SandboxRequest, is_opted_out
from pytest_rea.trials.execution.packed_bundles import PackedBundle, unpack_bundle
from pytest_rea.trials.setups import HOST_SANDBOX, Access, Setup
from pytest_rea.trials.storage.artifacts import RawArtifacts, read_raw_artifacts
from pytest_rea.trials.traces import Trace, read_trace

# Added to the agent's timeout, since a first run may build images.
OVERHEAD_SECONDS = 3600
TEARDOWN_SECONDS = 120
READ_SECONDS = 300
SUMMARY = re.compile(
    r"^Tasks:\n  \S+ v\d+: (passed|scored below 1|unscored|failed|cancelled|didn't start)", re.MULTILINE
)
SUMMARY_END = re.compile(r", ([\d.]+)s, (?:instance (.+)|no instance recorded)$", re.MULTILINE)


@dataclass
class Evidence:
    """The output of one run before redaction, so any field may contain the API key."""

    output: str
    errors: str = ""
    # Why this process terminated the runner, if it did.
    stop_reason: str | None = None
    context: dict[str, Any] = field(default_factory=dict)
    trace: Trace | None = None
    screen: bytes | None = None
    artifacts: RawArtifacts = field(default_factory=RawArtifacts)
    # The wall time from unpacking the bundle to the end of the teardown.
    seconds: float | None = None

    @property
    def has_started(self) -> bool:
        """Whether agent-env began the task's first step."""
        return bool(re.search(r"^\[.+\] step 1/", self.output, re.MULTILINE))

    @property
    def summary(self) -> str | None:
        """The status in agent-env's summary, such as "passed". Its exit status does not identify a miss."""
        match = SUMMARY.search(self.output)
        return match[1] if match else None

    @property
    def summary_end(self) -> re.Match[str] | None:
        """The last match of `SUMMARY_END`. Earlier ones can be in an error message that the summary quotes."""
        matches = list(SUMMARY_END.finditer(self.output))
        return matches[-1] if matches else None

    @property
    def agent_seconds(self) -> float | None:
        """The duration of the agent's step, whether it succeeded or failed."""
        if match := re.search(r"^\[.+\] step \S+ ask done in ([\d.]+)s$", self.output, re.MULTILINE):
            return round(float(match[1]), 1)
        for step in self.failed_steps:
            if step.get("step_id") == "ask" and step.get("duration_seconds") is not None:
                return round(float(step["duration_seconds"]), 1)
        return None

    @property
    def failed_steps(self) -> list[dict[str, Any]]:
        """agent-env's record of each step that failed."""
        return list(self.context.get("metadata", {}).get("failed_steps", ()))

    @property
    def cleanup_error(self) -> str | None:
        """A description of the sandboxes that are still running, if there may be any."""
        if self.summary_end is None:
            return "agent-env ended without tearing its sandboxes down" if self.has_started else None
        match = re.search(r"^Still up, .*", self.output[self.summary_end.end() :], re.MULTILINE | re.DOTALL)
        return " ".join(match[0].split()) if match else None

    @property
    def response(self) -> dict[str, Any]:
        """agent-env's record of the agent's response to the prompt. Empty if there was none."""
        responses = self.context.get("prompt_responses")
        return dict(responses[0]) if responses else {}

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The verifier's result for each check. Empty if the run was not graded."""
        verifications = self.context.get("metadata", {}).get("verifications", {})
        return [row for verification in verifications.values() for row in verification.get("results", ())]


def find_runner() -> str:
    """Return the path of `agent-env`, preferring this environment's, which has the `rea_host` provider."""
    if program := shutil.which("agent-env", path=Path(sys.executable).parent) or shutil.which("agent-env"):
        return program
    raise ReaError("agent-env is not installed: install pytest-rea with its extra `runner`, which needs Python 3.14")


def read_stored_context(state_directory: Path, instance: str) -> dict[str, Any] | None:
    """Return the context of a task instance from agent-env's local database, or None if it is not there."""
    database = state_directory / "agent-env/document_store/local.db"
    query = "SELECT doc FROM docs_task_instances WHERE json_extract(doc, '$.instance_id') = ?"
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        for (document,) in connection.execute(query, [instance]):
            return dict(json.loads(document).get("context") or {})
    return None


def wait_or_terminate(process: subprocess.Popen[bytes], timeout: float, stop: threading.Event) -> str | None:
    """Wait for `process`. If `stop` is set or `timeout` expires, terminate it and return the reason.

    agent-env tears its sandboxes down on SIGTERM.
    """
    deadline = time.monotonic() + timeout
    while process.poll() is None:
        if stop.wait(0.1) or time.monotonic() > deadline:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(TEARDOWN_SECONDS)
            return "interrupted" if stop.is_set() else f"agent-env did not finish within {timeout:g} s"
    return None


class Runner:
    """Invokes agent-env for one setup. Raises `ReaError` if it is not installed, or if `sandbox` cannot start."""

    def __init__(self, setup: Setup, access: Access, sandbox: Bubblewrap | None = DEFAULT_SANDBOX) -> None:
        self.program = find_runner()
        self.setup = setup
        self.access = access
        self.sandbox = None if is_opted_out() else sandbox
        self.sandbox_variables = {OPT_OUT_VARIABLE: "1"} if sandbox is None else {}
        if self.sandbox and setup.sandbox == HOST_SANDBOX:
            # The server would fail in the same way, but as a failed run that is repeated.
            self.sandbox.start(SandboxRequest(Host(), [])).close()

    def run_command(self, group: ProcessGroup, arguments: list[str], timeout: float, stop: threading.Event) -> Evidence:
        """Run agent-env with `arguments` in `group`, and return its output."""
        run_directory = group.directory
        variables = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", **os.environ, **self.access.variables()}
        # agent-env redacts nothing, so it writes only to a directory that is removed even if this process is killed.
        variables["XDG_STATE_HOME"] = str(run_directory / "state")
        variables["TMPDIR"] = str(run_directory)
        variables["REA_RECORDINGS"] = str(run_directory / "screens")
        variables["REA_HOMES"] = str(run_directory / "homes")
        variables[LIMIT_VARIABLE] = str(self.setup.max_steps or "")
        variables |= self.sandbox_variables
        with (run_directory / "output").open("w+", errors="replace") as output:
            process = group.start([self.program, *arguments], variables, Path.cwd(), output.fileno())
            stop_reason = wait_or_terminate(process, timeout, stop)
            output.seek(0)
            return Evidence(output.read(), group.read_output_tail(), stop_reason)

    def read_context(self, group: ProcessGroup, instance: str) -> dict[str, Any]:
        """Return the context of a task instance, or an empty dictionary if it cannot be read."""
        # Starting agent-env again takes two seconds, so it is only the fallback for another kind of store.
        if context := read_stored_context(group.directory / "state", instance):
            return context
        arguments = ["task", "get-instance", "--id", instance]
        output = self.run_command(group, arguments, READ_SECONDS, threading.Event()).output
        try:
            return dict(json.loads(output.rpartition("\nContext: ")[2]))
        except ValueError:
            return {}

    def run_bundle(self, bundle: PackedBundle, stop: threading.Event) -> Evidence:
        """Run the agent once on `bundle`, and collect the evidence. Setting `stop` tears the run down."""
        setup = self.setup
        if self.sandbox:
            task_paths = filter(None, [*self.sandbox.hidden_paths, bundle.capture_directory])
            hidden_paths = collect_paths(task_paths, HIDDEN_PATHS_VARIABLE)
            self.sandbox_variables[HIDDEN_PATHS_VARIABLE] = os.pathsep.join(map(str, hidden_paths))
        start_time = time.monotonic()
        with closing(ProcessGroup()) as group:
            bundle_directory = unpack_bundle(bundle, setup, group.directory)
            options = {"task": bundle.task, "agent": setup.agent, "model": setup.model, "sandbox": setup.sandbox}
            flags = [f"--{name}={value}" for name, value in options.items() if value]
            timeout = setup.timeout + OVERHEAD_SECONDS
            evidence = self.run_command(group, ["run", str(bundle_directory), *flags], timeout, stop)
            instance = evidence.summary_end[2] if evidence.summary_end else None
            if instance and evidence.summary != "cancelled":
                evidence.context = self.read_context(group, instance)
            trace_url = evidence.response.get("agent_trajectory_object_url") or ""
            if trace_url.startswith("file://"):
                trace_file = Path(unquote(trace_url.removeprefix("file://")))
                with suppress(OSError, ValueError):
                    evidence.trace = read_trace(json.loads(trace_file.read_bytes()))
            if recording_file := next(group.directory.glob("screens/*.webp"), None):
                evidence.screen = recording_file.read_bytes()
            evidence.artifacts = read_raw_artifacts(group.directory / "homes", group.directory / "screens")
        evidence.seconds = round(time.monotonic() - start_time, 1)
        return evidence
