"""Whether a run counts, and whose doing it was that it did not pass."""

import re
from typing import Any, Literal, NamedTuple, get_args

from pytest_rea.trials.execution.runner import Evidence
from pytest_rea.trials.traces import Trace

Status = Literal["passed", "missed", "failed"]
Category = Literal["agent", "product", "provider", "harness", "incomplete"]
LimitKind = Literal["time", "steps"]

CATEGORIES: tuple[Category, ...] = get_args(Category)
# A wait for the model that is this long, or a third of the whole limit, is a silence and not the agent at work.
SILENCE_SECONDS = 120
# Unless the model is merely slow, and an earlier answer took more than this share of that wait.
SLOW_SHARE = 0.5
TIMED_OUT = re.compile(r"\S+\.timeout: |cli_error: \S+ CLI timed out")


class Outcome(NamedTuple):
    status: Status | Literal["not run"]
    category: Category | None = None
    reason: str = ""
    ran_out_of: LimitKind | None = None


def list_reasons(failing: list[str], ran_out_of: str | None) -> list[str]:
    reasons = [f"ran out of {ran_out_of}"] if ran_out_of else []
    return [*reasons, f"fails {', '.join(failing)}"] if failing else reasons


def classify_graded(evidence: Evidence, ran_out_of: LimitKind | None = None) -> Outcome:
    rows = evidence.rows
    failing = [str(row.get("id")) for row in rows if row.get("result") is not True]
    if failing and rows[0].get("app_crashed"):
        return Outcome("failed", "product", "the application had died when its files were checked")
    reasons = list_reasons(failing, ran_out_of)
    if not failing:
        return Outcome("passed", None, "".join(reasons), ran_out_of)
    if exceeded_limit := rows[0].get("exceeded_limit"):
        reasons.append(f"the application was killed: {exceeded_limit}")
    if rows[0].get("settled") is False:
        reasons.append("the files were still changing")
    if evidence.trace and evidence.trace.truncated and not ran_out_of:
        reasons.append("the model's last answer was cut at its token limit")
        return Outcome("missed", "incomplete", "; ".join(reasons))
    return Outcome("missed", "agent", "; ".join(reasons), ran_out_of)


def agrees_with_rows(evidence: Evidence) -> bool:
    all_passed = all(row.get("result") is True for row in evidence.rows)
    return bool(evidence.rows) and all_passed == (evidence.summary == "passed")


def is_endpoint_silent(trace: Trace, limit: int) -> bool:
    if trace.waiting_since is None:
        return False
    waited = limit - trace.waiting_since
    return waited >= min(SILENCE_SECONDS, limit / 3) and trace.longest_wait <= waited * SLOW_SHARE


def classify_timeout(evidence: Evidence, limit: int) -> Outcome:
    """Classify a timeout. A busy agent is graded; a failing or silent endpoint gives the same error, and is not."""
    reason, trace = f"not finished within {limit} s", evidence.trace
    if trace and trace.model_failed:
        errors = [entry.text for entry in trace.entries if entry.kind == "error"]
        return Outcome("failed", "provider", ": ".join([f"{reason}; the model was failing", *errors[-1:]]))
    if trace and is_endpoint_silent(trace, limit):
        return Outcome("failed", "incomplete", f"{reason}; the model went silent after {trace.waiting_since:.0f} s")
    if not evidence.rows:
        errors = [step_error(step) for step in evidence.failed_steps[1:]]
        return Outcome("failed", "harness", ": ".join([f"{reason}, and what it left was not graded", *errors]))
    if trace is None and evidence.rows[0].get("steps") == 0:
        return Outcome("failed", "incomplete", f"{reason}; the agent took no step, and no trace says why")
    return classify_graded(evidence, "time")


def step_error(step: dict[str, Any]) -> str:
    return f"step {step.get('step_id')}: {step.get('error_type')}: {step.get('error')}"


def classify_unfinished(evidence: Evidence, limit: int) -> Outcome:
    """Classify an unfinished run by the agent's `error_code`, since its `error_type` is unreliable."""
    response, trace = evidence.response, evidence.trace
    if code := response.get("error_code"):
        error = f"{code}: {response.get('error_message')}"
        if TIMED_OUT.match(error):
            return classify_timeout(evidence, limit)
        if trace and trace.truncated:
            return classify_graded(evidence) if evidence.rows else Outcome("failed", "incomplete", error)
        is_providers = code.endswith(".model_error") or (trace is not None and trace.model_failed)
        return Outcome("failed", "provider" if is_providers else "harness", error)
    for step in evidence.failed_steps:
        # agent-env's own deadline can come before the agent's.
        if (step.get("step_type"), step.get("error_type")) == ("prompt_agent", "TimeoutError"):
            return classify_timeout(evidence, limit)
        return Outcome("failed", "harness", step_error(step))
    return Outcome("failed", "harness", f"agent-env ended with no verdict{evidence.errors}")


def classify(evidence: Evidence, limit: int) -> Outcome:
    finished = evidence.summary in ("passed", "scored below 1")
    if finished and not agrees_with_rows(evidence):
        return Outcome("failed", "harness", f"agent-env printed {evidence.summary!r}, but stored no results that agree")
    if evidence.rows and evidence.rows[0].get("out_of_steps"):
        # The agent could change nothing more, so how it ended is of no account.
        return classify_graded(evidence, "steps")
    if finished:
        return classify_graded(evidence)
    if evidence.stop_reason or evidence.summary in ("cancelled", "didn't start"):
        return Outcome("failed", "incomplete", evidence.stop_reason or "agent-env was interrupted")
    if evidence.summary is None and not evidence.has_started:
        return Outcome("not run", None, f"agent-env did not start the task{evidence.errors}")
    return classify_unfinished(evidence, limit)
