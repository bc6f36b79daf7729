import base64
import json
from pathlib import Path
from typing import NamedTuple

import psutil

from pytest_rea.desktop.server.actions import FORMAT as ACTION_LOG_FORMAT
from pytest_rea.trials.execution.runner import Evidence
from pytest_rea.trials.outcomes import Outcome
from pytest_rea.trials.redaction import Redaction
from pytest_rea.trials.setups import RULES, Setup
from pytest_rea.trials.storage.formats import Run
from pytest_rea.trials.storage.runs import build_run
from pytest_rea.trials.traces import read_trace

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
STARTED = "[tasks/add-milk.json] step 1/4 env (deploy_env)\n[tasks/add-milk.json] step 3/4 ask done in 2.7s\n"
SESSION = {"type": "session", "timestamp": "1970-01-01T00:00:00.000Z"}
SETUP = Setup(agent="pi", model="m", sandbox=None, timeout=600, live=True, max_steps=None, rules=RULES)


def make_run(trial, status, **fields):
    run = build_run(trial, Outcome(status), Evidence(""), Redaction(None))
    return Run.model_validate(run.model_dump() | fields)


def serialize_action_log(actions, screens):
    log = {"format": ACTION_LOG_FORMAT, "steps": len(actions), "max_steps": None, "out_of_steps": False}
    encoded_screens = [base64.b64encode(screen).decode() for screen in screens]
    return json.dumps(log | {"actions": actions, "screens": encoded_screens}).encode()


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def series(self):
        (series,) = json.loads(self.stdout)["series"]
        return series

    @property
    def outcomes(self):
        return [(run["status"], run["category"]) for run in self.series["runs"]]


def finish(process):
    stdout, stderr = process.communicate(timeout=600)
    print(stderr)
    return Finished(process.returncode, stdout, stderr)


def list_child_processes(process, name):
    return [child for child in psutil.Process(process.pid).children(recursive=True) if child.name() == name]


def edit_task(directory, **changes):
    (directory / "task.json").write_text(json.dumps(json.loads((directory / "task.json").read_text()) | changes))


def read_all_files(directory):
    return b"".join(file.read_bytes() for file in Path(directory).rglob("*") if file.is_file())


def build_output(summary, after="Tore down 2 sandboxes.\n"):
    """What agent-env prints, in its own layout."""
    return f"{STARTED}\nTasks:\n  tasks/add-milk.json v1: {summary}, 7.8s, instance @local/b/add-milk-1\n\n{after}"


def answer(second=1, stop="stop", text="", **fields):
    """One of Pi's events."""
    message = {"role": "assistant", "content": [{"type": "text", "text": text}], "stopReason": stop}
    return {"type": "message_end", "message": message | {"timestamp": second * 1000} | fields}


def tool_call(tool, arguments, text="", failed=False):
    names = {"toolCallId": "call", "toolName": f"mcp__mousepad__{tool}"}
    result = {"result": {"content": [{"type": "text", "text": text}]}, "isError": failed}
    return [
        {"type": "tool_execution_start", "args": arguments, **names},
        {"type": "tool_execution_end", **names, **result},
    ]


def scored(passed, events=(), after="", screen=None, **facts):
    row = {"id": "milk", "result": passed, "outcome": "passed" if passed else "failed", "description": "milk?"}
    row |= {"settled": True, "app_alive": True} | facts
    return Evidence(
        build_output("passed (check: 1)" if passed else "scored below 1 (check: 0)", after),
        context={"metadata": {"verifications": {"add-milk": {"results": [row]}}}},
        trace=read_trace([SESSION, *events]) if events else None,
        screen=screen,
        seconds=7.8,
    )


def agent_failed(code, message="no", events=()):
    return Evidence(
        build_output(f"failed at step 'ask': RuntimeError: A2A task failed (error_code={code}): {message}"),
        context={"prompt_responses": [{"error_code": code, "error_message": message}]},
        trace=read_trace([SESSION, *events]) if events else None,
    )


def add_grade(evidence, passed, **facts):
    """The verifier still ran after the agent's step had failed."""
    evidence.seconds = 7.8
    evidence.context.setdefault("metadata", {}).update(scored(passed, **facts).context["metadata"])
    return evidence
