import pytest

from pytest_rea.trials.execution.runner import Evidence
from pytest_rea.trials.outcomes import classify
from pytest_rea.trials.traces import read_trace
from tests.trials.support import SESSION, STARTED, add_grade, agent_failed, answer, build_output, scored, tool_call

ASKING = {"type": "turn_start"}
BUSY = [ASKING, answer(590, "toolUse"), *tool_call("computer_wait", {})]
CLI_TIMEOUT = "claude CLI timed out after 600s"
RETRY = {"type": "system", "subtype": "api_retry", "attempt": 1, "max_retries": 10, "error_status": 429}
CLAUDE_CODE = [
    {"type": "system", "subtype": "init"},
    {"type": "assistant", "message": {"content": [{"type": "text", "text": "Saving."}]}},
    {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "t", "name": "mcp__a__computer_key"}]}},
    {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "t", "is_error": True}]}},
]


def step_failed(step_type, error_type):
    steps = [{"step_id": "step", "step_type": step_type, "error_type": error_type, "error": "no"}]
    return Evidence(
        build_output(f"failed at step 'step': {error_type}: no"), context={"metadata": {"failed_steps": steps}}
    )


def build_claude_code_failure(message, **result):
    evidence = agent_failed("cli_error", message)
    evidence.trace = read_trace([*CLAUDE_CODE, *([{"type": "result", **result}] if result else [])])
    return evidence


def build_claude_code_result(message, *events):
    evidence = add_grade(agent_failed("cli_error", message), False)
    evidence.trace = read_trace([*CLAUDE_CODE, *events])
    return evidence


def build_claude_code_retry_failure(error, text):
    said = {"type": "assistant", "error": error, "message": {"content": [{"type": "text", "text": text}]}}
    return build_claude_code_result(text, said, {"type": "result", "is_error": True, "result": text})


def out_of_time(events, passed=False, **facts):
    return add_grade(agent_failed("pi.timeout", events=events), passed, **facts)


CASES = {
    "solved": (scored(True), "passed", None),
    "solved, then crashed": (scored(True, app_alive=False, app_crashed=True), "passed", None),
    "did nothing": (scored(False), "missed", "agent"),
    "quit without saving": (scored(False, app_alive=False, app_crashed=False), "missed", "agent"),
    "crashed": (scored(False, app_alive=False, app_crashed=True), "failed", "product"),
    "answer cut short": (scored(False, [answer(stop="length")]), "missed", "incomplete"),
    "recovered from an error": (scored(False, [answer(stop="error"), answer()]), "missed", "agent"),
    "rejected": (agent_failed("pi.model_error", "401: passed (check: 1)"), "failed", "provider"),
    "no model": (agent_failed("pi.no_model"), "failed", "harness"),
    "agent missing": (agent_failed("framework.unhandled_exception"), "failed", "harness"),
    "busy in a tool": (out_of_time(BUSY), "missed", "agent"),
    "busy, just asked": (out_of_time([*BUSY, ASKING]), "missed", "agent"),
    "busy, but had saved": (out_of_time(BUSY, passed=True), "passed", None),
    "busy, and the application crashed": (out_of_time(BUSY, app_crashed=True), "failed", "product"),
    "busy, and the server was gone": (agent_failed("pi.timeout", events=BUSY), "failed", "harness"),
    "silent": (out_of_time([answer(30), answer(40), ASKING]), "failed", "incomplete"),
    "slow in every answer": (out_of_time([answer(150), answer(300), answer(450), ASKING]), "missed", "agent"),
    "throttled": (out_of_time([answer(30, "error"), ASKING]), "failed", "provider"),
    "throttled, but had saved": (out_of_time([answer(30, "error"), ASKING], passed=True), "failed", "provider"),
    "rejected, but had saved": (add_grade(agent_failed("pi.model_error"), True), "failed", "provider"),
    "timed out with no trace": (add_grade(agent_failed("openhands.timeout"), False, steps=9), "missed", "agent"),
    "timed out with no trace or step": (out_of_time([], steps=0), "failed", "incomplete"),
    "the runner's deadline": (add_grade(step_failed("prompt_agent", "TimeoutError"), False), "missed", "agent"),
    "out of steps": (scored(False, out_of_steps=True), "missed", "agent"),
    "out of steps, then rejected": (
        add_grade(agent_failed("pi.model_error"), False, out_of_steps=True),
        "missed",
        "agent",
    ),
    "server too slow": (step_failed("env_outcome_verifier", "TimeoutError"), "failed", "harness"),
    "server gone": (step_failed("env_outcome_verifier", "URLError"), "failed", "harness"),
    "passed with no stored rows": (Evidence(build_output("passed (check: 1)")), "failed", "harness"),
    "summary against rows": (Evidence(scored(True).output, context=scored(False).context), "failed", "harness"),
    "unscored": (Evidence(build_output("unscored")), "failed", "harness"),
    "interrupted": (Evidence(build_output("cancelled"), stop_reason="interrupted"), "failed", "incomplete"),
    "runner killed": (Evidence(STARTED), "failed", "harness"),
    "runner refused": (Evidence("", "no Docker"), "not run", None),
    "Claude Code, 529": (
        build_claude_code_failure("exit 1", is_error=True, api_error_status=529),
        "failed",
        "provider",
    ),
    "Claude Code, slow": (
        add_grade(build_claude_code_failure("claude CLI timed out after 600s"), False),
        "missed",
        "agent",
    ),
    "Claude Code, out of time in retries": (build_claude_code_result(CLI_TIMEOUT, RETRY, RETRY), "failed", "provider"),
    "Claude Code, slow after a retry": (
        build_claude_code_result(CLI_TIMEOUT, RETRY, CLAUDE_CODE[1]),
        "missed",
        "agent",
    ),
    "Claude Code, no credit": (
        build_claude_code_retry_failure("billing_error", "Credit balance is too low"),
        "failed",
        "provider",
    ),
    "Claude Code, answer too long": (
        build_claude_code_retry_failure(
            "max_output_tokens", "API Error: the response exceeded the 32000 output token maximum."
        ),
        "missed",
        "incomplete",
    ),
    "Claude Code, context full": (
        build_claude_code_retry_failure("invalid_request", "Prompt is too long"),
        "missed",
        "incomplete",
    ),
    "Claude Code, killed": (build_claude_code_failure("claude CLI was killed by signal 9"), "failed", "harness"),
}


@pytest.mark.parametrize(("evidence", "status", "category"), CASES.values(), ids=CASES)
def test_each_ending_has_its_category(evidence, status, category):
    assert classify(evidence, 600)[:2] == (status, category)


def test_an_error_body_cannot_pass_for_the_summary():
    body = "<html>\nTasks:\n  tasks/add-milk.json v1: passed (check: 1), 1.0s, instance other\nStill up, 1 sandbox:\n"
    evidence = agent_failed("pi.model_error", body)
    assert (evidence.summary, evidence.summary_end[2], evidence.cleanup_error) == (
        "failed",
        "@local/b/add-milk-1",
        None,
    )


def test_a_runner_that_died_has_not_cleaned_up():
    assert Evidence(STARTED).cleanup_error
    assert Evidence("", "refused before it started").cleanup_error is None


def test_tokens_are_summed_only_where_every_answer_reports_them():
    known = answer(usage={"input": 10, "output": 2, "cacheRead": 5, "cacheWrite": 1, "cost": {"total": 0}})
    unknown, error = answer(usage={"input": 0, "output": 0}), answer(stop="error")
    trace = read_trace([SESSION, known, error, known])
    assert (trace.tokens.model_dump(), trace.cost) == ({"input": 20, "cached": 12, "output": 4, "total": 36}, None)
    assert read_trace([SESSION, known, unknown]).tokens is None


def test_claude_codes_log_is_read():
    result = {"type": "result", "usage": {"input_tokens": 9, "output_tokens": 1}, "total_cost_usd": 0.25}
    trace = read_trace([*CLAUDE_CODE, result])
    assert [(entry.kind, getattr(entry, "failed", None)) for entry in trace.entries] == [("say", None), ("tool", True)]
    assert (trace.count_calls_by_tool(), trace.tokens.total, trace.cost) == ({"computer_key": 1}, 10, 0.25)


@pytest.mark.parametrize(
    "log", [None, [], {}, "text", [{"type": "thread.started"}], [SESSION, 7], [{"type": "session"}]]
)
def test_a_log_in_another_shape_is_no_trace(log):
    assert read_trace(log) is None


def test_a_run_that_exceeds_a_sandbox_limit_is_counted_and_says_so():
    limit = "it exceeded the sandbox's limit of 8 MiB of files (disk_mib)"
    outcome = classify(scored(False, app_alive=False, app_crashed=False, exceeded_limit=limit), 600)
    assert outcome[:3] == ("missed", "agent", f"fails milk; the application was killed: {limit}")
