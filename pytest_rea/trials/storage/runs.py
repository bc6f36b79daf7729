"""Building a run's record from the runner's evidence, with the API key redacted."""

import copy
import math
import uuid
from datetime import UTC, datetime
from typing import Any

from pytest_rea.errors import ReaError
from pytest_rea.trials.execution.runner import Evidence
from pytest_rea.trials.outcomes import Outcome
from pytest_rea.trials.redaction import Redaction
from pytest_rea.trials.storage.formats import CheckResult, Run
from pytest_rea.trials.traces import Message, TraceEntry

MAX_TEXT_LENGTH = 4000


def sanitize_text(value: object, redaction: Redaction) -> str:
    """Return `value` as text, redacted and then truncated to `MAX_TEXT_LENGTH` characters."""
    text = redaction.text(str(value))
    if len(text) <= MAX_TEXT_LENGTH:
        return text
    return f"{text[:MAX_TEXT_LENGTH]}… ({len(text):,} characters in all)"


def sanitize_entry(entry: TraceEntry, redaction: Redaction) -> TraceEntry:
    """Return a redacted copy of `entry`. Arguments are not truncated, since a solution is built from them."""
    text = sanitize_text(entry.text, redaction)
    if isinstance(entry, Message):
        return copy.replace(entry, text=text)
    return copy.replace(entry, text=text, tool=redaction.text(entry.tool), arguments=redaction.data(entry.arguments))


def parse_amount(value: object) -> float | None:
    """Return a figure that the agent reported, or None if it is invalid, so that the run keeps its verdict."""
    if isinstance(value, int | float) and 0 <= value < math.inf:
        return value
    return None


def build_check_result(row: dict[str, Any], redaction: Redaction) -> CheckResult:
    """Convert one result row of the verifier, or of `Grade.rows`."""
    return CheckResult(
        id=str(row.get("id")),
        result=row.get("result") is True,
        outcome=row.get("outcome"),
        description=sanitize_text(row.get("description", ""), redaction),
    )


def build_trace_entries(evidence: Evidence, redaction: Redaction) -> list[TraceEntry] | None:
    """Return the redacted trace. For an agent whose log cannot be read, it is the final response, if there is one."""
    if evidence.trace:
        return [sanitize_entry(entry, redaction) for entry in evidence.trace.entries]
    if response := evidence.response.get("response"):
        return [Message(kind="say", text=sanitize_text(response, redaction))]
    return None


def count_tool_calls(evidence: Evidence) -> int | None:
    """Return the number of calls in the trace, or else the number that the agent reported."""
    if evidence.trace:
        return len(evidence.trace.tool_calls)
    reported_count = parse_amount(evidence.response.get("tool_call_count"))
    if reported_count is None:
        return None
    return int(reported_count)


def build_run(trial: int, outcome: Outcome, evidence: Evidence, redaction: Redaction) -> Run:
    """Return the record of a run that has just ended. `Series.add_run` fills in its recording and artifacts.

    Raises:
        ReaError: `outcome` says that the run did not start. The message is its redacted reason.
    """
    if outcome.status == "not run":
        raise ReaError(sanitize_text(outcome.reason, redaction))
    checks = [build_check_result(row, redaction) for row in evidence.rows]
    # The verifier repeats the score and the step count in every row.
    first_row = evidence.rows[0] if evidence.rows else {}
    tool_errors = tools = tokens = cost = None
    if trace := evidence.trace:
        tool_errors = sum(call.failed is True for call in trace.tool_calls)
        tools = redaction.data(trace.count_calls_by_tool())
        tokens = trace.tokens
        cost = parse_amount(trace.cost)
    return Run(
        trial=trial,
        status=outcome.status,
        category=outcome.category,
        reason=sanitize_text(outcome.reason, redaction),
        ended=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=evidence.seconds,
        agent_seconds=evidence.agent_seconds,
        tool_calls=count_tool_calls(evidence),
        tool_errors=tool_errors,
        tools=tools,
        tokens=tokens,
        cost=cost,
        checks=checks or None,
        trace=build_trace_entries(evidence, redaction),
        screen=None,
        score=first_row.get("score"),
        home=None,
        actions=None,
        id=uuid.uuid4().hex,
        steps=first_row.get("steps"),
        ran_out_of=outcome.ran_out_of,
        regraded=None,
        first_verdict=None,
        seconds_include_startup=True,
    )


def get_safe_recording(evidence: Evidence, redaction: Redaction) -> bytes | None:
    """Return the screen recording, or None if the agent typed the API key, since pixels cannot be redacted."""
    calls = evidence.trace.tool_calls if evidence.trace else []
    arguments = [call.arguments for call in calls if call.tool.startswith("computer_")]
    if redaction.data(arguments) != arguments:
        return None
    return evidence.screen
