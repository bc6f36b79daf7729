"""Making a task's `verify.py`, and running one on files that no app is serving."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pytest_rea.bundles import verifier_client
from pytest_rea.bundles.extras import find_required_extras, list_unavailable_readings
from pytest_rea.bundles.rendering import render
from pytest_rea.bundles.sources import join_sources
from pytest_rea.captures.capture import ScrubbedFiles
from pytest_rea.desktop.server.app import read_app, read_seed
from pytest_rea.desktop.server.state import OwnedState
from pytest_rea.errors import Refused
from pytest_rea.grading.evaluate import end_files_read, seed_files_read, simple_checks
from pytest_rea.grading.host_names import SHIPPED_HOST, Host, HostRewriter
from pytest_rea.grading.scores import is_guard
from pytest_rea.grading.verdicts import Check, State
from pytest_rea.readings.state import FileViews, serialize_entry
from pytest_rea.tasks.case import Case
from pytest_rea.views.files import Files, MemoryFiles
from pytest_rea.views.filesystem_layout import DeclaredLayout


def list_verifier_checks(case: Case) -> list[Check]:
    return [part for check in case.task.checks for part in simple_checks(check)]


def embed_entries(case: Case, state: State, files_of: Callable[[Check, State], list[str]]) -> dict[str, Any]:
    """Return the entries of `state` that the task compares with, each with only the required readings."""
    asked: dict[str, set[str | None]] = {}
    # A file whose reading the bundle cannot make is compared as it is stored.
    beyond_the_bundle = list_unavailable_readings(find_required_extras(case))
    for check in list_verifier_checks(case):
        for file in files_of(check, state):
            if file in state and file not in case.withheld_files:
                reading = verifier_client.get_requested_reading(check, file, state[file])
                asked.setdefault(file, set()).add(None if reading in beyond_the_bundle else reading)
    return {
        file: serialize_entry(state[file], filter(None, asked[file]), None in asked[file]) for file in sorted(asked)
    }


def embed_recorded_states(case: Case) -> dict[str, Any]:
    """Return the recorded states that the checks of `case`, which has one turn, compare with."""
    capture = case.capture
    recorded: dict[str, Any] = {
        "seed": embed_entries(case, case.seed, seed_files_read),
        "resaved": embed_entries(case, case.resaved, seed_files_read),
        "end": embed_entries(case, FileViews(ScrubbedFiles(capture.end, capture.host), case.limits), end_files_read),
    }
    layout_checks = [
        check for check in list_verifier_checks(case) if check["kind"] == "layout_unchanged" or "any_name" in check
    ]
    if guarded := [check["folder"] for check in layout_checks]:
        recorded["layouts"] = {"seed": case.seed.layout.within(guarded), "end": case.end.layout.within(guarded)}
    return recorded


def verifier_source(case: Case, environment: str, partial_credit: bool = False) -> str:
    capture = case.capture
    recorded, *later_turns = map(embed_recorded_states, case.turn_cases or [case])
    if later_turns:
        recorded["later_turns"] = later_turns
    # The capture's host is told only where a file that cannot be scrubbed, such as a database, tells it anyway.
    serialized = json.dumps(recorded, ensure_ascii=False)
    hosts = [SHIPPED_HOST]
    if HostRewriter([capture.host])(serialized) != serialized:
        hosts.append(capture.host)
    task: dict[str, Any] = {
        "name": case.task.name,
        "environment": environment,
        "checks": case.task.checks,
        "hosts": hosts,
        "withheld": case.withheld_files.list_paths(),
    }
    recorded["workloads"] = {check["id"]: case.get_workload(check) for check in case.task.checks if not is_guard(check)}
    task["partial_credit"] = partial_credit
    return render("verify.py", task=task, recorded=recorded, evaluator=join_sources(verifier_client.__name__))


def load_verifier(file: Path) -> dict[str, Any]:
    """Execute the generated `verify.py` at `file`, and return its globals. An import would write a bytecode cache."""
    names: dict[str, Any] = {"__name__": "verify"}
    exec(compile(file.read_bytes(), file, "exec"), names)
    return names


def verifier_rows(verifier: dict[str, Any], case: Case, files: Files, host: Host) -> list[dict[str, Any]]:
    """Return the result rows for `files`, computed from the JSON that the bundle's server would send."""
    state = OwnedState(case.capture.served_paths, case.limits.name)
    *_, listing = state.parts(files, {})
    required = verifier["select_required_files"](verifier["TASK"], listing["data"]["digests"])
    *_, part = state.parts(files, required, host=host, app_alive=False)
    rows: list[dict[str, Any]] = verifier["check_rows"](verifier["TASK"], json.loads(json.dumps(part["data"])))
    return rows


def prove_verifier(case: Case, bundle: Path) -> None:
    """An agent-env bundle's own verify.py must fail the seed that the bundle holds, and pass the capture's end."""
    (environment,) = (bundle / "envs").iterdir()
    verifier = load_verifier(bundle / "artifacts" / f"{case.task.name}-check" / "verify.py")
    where = case.task.location("checks")
    seed = MemoryFiles(read_seed(environment), DeclaredLayout.from_json(read_app(environment).layout))
    on_seed = verifier_rows(verifier, case, seed, SHIPPED_HOST)
    if not any(row["outcome"] == "failed" for row in on_seed):
        raise Refused(f"{where}: the exported verify.py fails no check on the bundle's seed")
    on_end = verifier_rows(verifier, case, case.add_recorded_turns(case.capture.end), case.capture.host)
    if failures := [f"{row['id']}: {row['description']}" for row in on_end if not row["result"]]:
        raise Refused("\n".join([f"{where}: the exported verify.py does not pass the end", *failures]))
