"""Finding the app, waiting for its files to settle, and one row for each check.

This module ends every `verify.py`, so it keeps the evaluator's rules: the standard library only, and unique names.
"""

import json
import os
import sys
import urllib.request
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pytest_rea.grading.checks.directory_contents import choose_directory_reading
from pytest_rea.grading.checks.layout_checks import StateWithLayout
from pytest_rea.grading.credit.workloads import Workload
from pytest_rea.grading.diff.comparisons import Baseline, has_same_bytes
from pytest_rea.grading.evaluate import own_files, seed_files_read, simple_checks
from pytest_rea.grading.evidence_paths import get_turn_prefix
from pytest_rea.grading.file_names import ComposedNames
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.maildirs import mailbox_of
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.turns import find_current_turn, judge_task, select_turn_checks, strip_path_prefix
from pytest_rea.grading.values import keep_as_data
from pytest_rea.grading.verdicts import Check
from pytest_rea.writing import write_whole

READ_SECONDS = 120.0
PACKED_HOME, GRADED_DIGESTS = "home.zip", "graded.json"


def fetch_body(url: str, timeout: float, payload: object = None) -> bytes:
    body = None if payload is None else json.dumps(payload).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    proxies: dict[str, str] | None = {} if urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1") else None
    with urllib.request.build_opener(urllib.request.ProxyHandler(proxies)).open(request, timeout=timeout) as response:
        return bytes(response.read())


def find_app(base_url: str, environment: str) -> str:
    """Return the URL of the app's data plane: a child's if the card lists children, or else the server's."""
    card = json.loads(fetch_body(f"{base_url}/.well-known/agent-env.json", READ_SECONDS))
    children = card.get("children_environments") or []
    for child in children:
        if child.get("name") == environment:
            return f"{base_url}{child['url'].removesuffix('/agentenv')}/agentenv"
    if card.get("name") != environment:
        found = [listed.get("name") for listed in (card, *children)]
        raise RuntimeError(f"{base_url} does not serve the environment {environment!r}, only {found}")
    return f"{base_url}/agentenv"


def read_app(url: str, files: Mapping[str, list[str]], timeout: float, settle: bool = False) -> dict[str, Any]:
    """The `state` part of `data/get`, with the entries of `files` alone. Raises TimeoutError after `timeout`.

    With `settle`, the server first waits until the application has finished with its files.
    """
    request = {"jsonrpc": "2.0", "id": 1, "method": "data/get", "params": {"files": files, "settle": settle}}
    # A socket's timeout bounds each wait, not the whole answer.
    reader = ThreadPoolExecutor(1)
    try:
        answer = json.loads(reader.submit(fetch_body, url, timeout + 1, request).result(timeout))
    except TimeoutError:
        raise TimeoutError(f"{url} did not answer data/get within {timeout:g} s") from None
    finally:
        reader.shutdown(wait=False)
    if "error" in answer:
        raise RuntimeError(f"data/get failed at {url}: {answer['error']}")
    for part in answer["result"]["parts"]:
        if part.get("kind") == "data" and "state" in part["data"]:
            return dict(part["data"])
    raise RuntimeError(f"data/get at {url} answered without a state part")


def get_requested_reading(check: Check, file: str, recorded: Mapping[str, Any] | None) -> str | None:
    """Return the reading in which `check` reads `file`, or None for the stored view."""
    if "folder" in check:
        return choose_directory_reading(check, recorded) if recorded else None
    return None if file in check.get("also", ()) else get_reading_key(check)


def list_simple_checks(task: Mapping[str, Any]) -> list[Check]:
    return [part for check in task["checks"] for part in simple_checks(check)]


def list_turns(task: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Return the checks and the recorded states of each turn, under the keys that `task` has for them."""
    recorded_turns = [task, *task.get("later_turns", ())]
    return [
        {**recorded, "checks": select_turn_checks(task["checks"], turn, len(recorded_turns))}
        for turn, recorded in enumerate(recorded_turns, 1)
    ]


def select_snapshot_digests(digests: Mapping[str, str], prefix: str) -> dict[str, str]:
    return {file: digests[prefix + file] for file in strip_path_prefix(digests, prefix)}


def select_required_files(task: Mapping[str, Any], digests: Mapping[str, str]) -> dict[str, list[str]]:
    """Return the required readings of each file that the checks of `task` read."""
    turns = list_turns(task)
    current_turn = find_current_turn(digests, len(turns))
    required: dict[str, set[str]] = {}
    for number, turn in enumerate(turns[:current_turn], 1):
        prefixes = ["" if number == current_turn else get_turn_prefix(number)]
        requests = []
        if number > 1:
            # The previous snapshot replaces the seed.
            prefixes.append(get_turn_prefix(number - 1))
            for check in (check for check in list_simple_checks(turn) if "seed_file" in check):
                for file in seed_files_read(check, select_snapshot_digests(digests, prefixes[1])):
                    requests.append((file, list(filter(None, [get_requested_reading(check, file, None)]))))
        for prefix in prefixes:
            requests += select_turn_files(turn, select_snapshot_digests(digests, prefix)).items()
        for (file, readings), prefix in product(requests, prefixes):
            required.setdefault(prefix + file, set()).update(readings)
    return {file: sorted(required[file]) for file in sorted(required)}


def select_turn_files(task: Mapping[str, Any], digests: Mapping[str, str]) -> dict[str, list[str]]:
    """Return the result of `select_required_files` for one of `list_turns`, on a home without snapshots."""
    required: dict[str, set[str | None]] = {}
    for check in list_simple_checks(task):
        recorded_state = ComposedNames(task["end" if check["kind"] == "matches_end" else "seed"])
        any_message = next((recorded_state[file] for file in recorded_state if mailbox_of(file)), None)
        for file in own_files(check, digests):
            recorded = recorded_state.get(file)
            # For most files of a directory, the digest says all.
            if "folder" not in check or (recorded and not has_same_bytes({"sha256": digests[file]}, recorded)):
                required.setdefault(file, set()).add(get_requested_reading(check, file, recorded))
            elif not recorded and mailbox_of(file):
                required.setdefault(file, set()).add(get_requested_reading(check, file, any_message))
    return {file: sorted(filter(None, required[file])) for file in sorted(required)}


def check_rows(task: Mapping[str, Any], answer: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Grade `answer`, a response of `data/get`, and return the result rows."""
    keep_as_data([task, answer])
    hosts = [Host(*host) for host in (*task["hosts"], answer["host"])]
    baselines = []
    for turn in list_turns(task):
        seed, end = (StateWithLayout(turn[name], turn.get("layouts", {}).get(name)) for name in ("seed", "end"))
        baselines.append(Baseline(seed, hosts, turn["resaved"], end, withheld=set(task["withheld"])))
    unread = {"format": None, "view": None, "error": "it changed while it was being graded"}
    entries = {file: unread | {"sha256": digest} for file, digest in answer["digests"].items()} | answer["state"]
    state = StateWithLayout(entries, answer.get("layout"))
    workloads = {check_id: Workload(*fields) for check_id, fields in task["workloads"].items()}
    verdicts, score = judge_task(task["checks"], state, baselines, lambda check: workloads[check["id"]])
    return [
        {
            "id": check_id,
            "result": verdict.passed,
            "outcome": verdict.outcome,
            # A lone surrogate, which JSON files can encode, would stop the runner from storing the row.
            "description": verdict.description.encode(errors="backslashreplace").decode(),
            # The whole task's, on each row, so that a runner's average of the rows is that score.
            "score": score,
            "app_alive": answer["app_alive"],
            "app_crashed": answer.get("app_crashed", False),
            "exceeded_limit": answer.get("exceeded_limit"),
        }
        for check_id, verdict in verdicts.items()
    ]


def keep_recording(url: str, name: str | None) -> str | None:
    """Save the screen recording or action log in the REA_RECORDINGS directory.

    A failure does not affect the verdict.
    """
    if not (name and (directory := os.environ.get("REA_RECORDINGS"))):
        return None
    path = Path(directory).absolute() / Path(name).name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, fetch_body(url, READ_SECONDS))
    except OSError as error:
        print(f"{path.name} was not kept: {error}", file=sys.stderr)
        return None
    return str(path)


def keep_home(url: str, graded: Mapping[str, str]) -> None:
    """Save the home's files in the REA_HOMES directory, with the digests that were graded."""
    if directory := os.environ.get("REA_HOMES"):
        try:
            Path(directory).mkdir(parents=True, exist_ok=True)
            write_whole(Path(directory, GRADED_DIGESTS), json.dumps(graded))
            write_whole(Path(directory, PACKED_HOME), fetch_body(f"{url}/home", READ_SECONDS))
        except OSError as error:
            print(f"the home was not kept: {error}", file=sys.stderr)


def grade_app(task: Mapping[str, Any], base_url: str) -> list[dict[str, Any]]:
    """Wait until the application at `base_url` has finished saving, and return one row for each check of `task`."""
    url = find_app(base_url.rstrip("/").removesuffix("/mcp"), task["environment"])
    listing = read_app(url, {}, READ_SECONDS, settle=True)
    answer = read_app(url, select_required_files(task, listing["digests"]), READ_SECONDS)
    keep_home(url, answer["digests"])
    run = {
        "settled": listing["settled"] and answer["digests"] == listing["digests"],
        "recording": keep_recording(f"{url}/recording", answer.get("recording")),
        "actions": keep_recording(f"{url}/actions", answer.get("actions")),
        "steps": answer.get("steps"),
        "out_of_steps": answer.get("out_of_steps", False),
    }
    return [row | run for row in check_rows(task, answer)]


def verify_from_shell(task: Mapping[str, Any], arguments: list[str]) -> None:
    """Prints the rows, and writes the reward to a file if one is named. An app that is gone leaves no reward.

    Without that file, the exit status gives the verdict. With it, a runner takes any status but 0 for a fault.
    """
    if len(arguments) not in (1, 2):
        sys.exit("usage: verify.py APP_URL [REWARD_FILE]")
    rows = grade_app(task, arguments[0])
    print(json.dumps(rows, indent=2))
    reward = rows[0]["score"] if task["partial_credit"] else int(all(row["result"] for row in rows))
    for reward_file in arguments[1:]:
        write_whole(Path(reward_file), f"{reward:g}\n")
    if len(arguments) == 1 and not all(row["result"] for row in rows):
        sys.exit(1)
