"""Copies of the end with another response: none, the other status, a wrong value, and several candidates."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from pytest_rea.audit.findings import Finding, Findings, PermittedFinding
from pytest_rea.audit.grader import MutationGrader
from pytest_rea.audit.mutations.overlay import build_file_entry, build_state_with_entry
from pytest_rea.captures.responses import Response
from pytest_rea.grading.answer_tokens import tokenize_answer
from pytest_rea.grading.checks.response import list_expected_values
from pytest_rea.grading.evidence_paths import RESPONSE_FILE
from pytest_rea.grading.messages.previews import preview

# Stands for a word that no task knows.
UNKNOWN_WORD = "Qzx"


class ResponseMutation(NamedTuple):
    family: str
    response: Response | None
    # The name of the option that permits it, if there is one.
    permitting_option: str = ""


def alter_value(value: str, offset: int) -> str:
    """Return another value of the kind of `value`: its last digit shifted by `offset`, or other words."""
    if match := re.search(r"\d(?=\D*$)", value):
        return f"{value[: match.start()]}{(int(match[0]) + offset) % 10}{value[match.end() :]}"
    return " ".join([UNKNOWN_WORD + "z" * offset] * len(tokenize_answer(value)))


def list_checked_values(judge: MutationGrader, answer: str) -> list[str]:
    """Return the parts of `answer` that a `response` check requires, or else the whole answer."""
    checks = [check for check in judge.readers[RESPONSE_FILE] if check["kind"] == "response"]
    return [value for check in checks for value in list_expected_values(check) if value in answer] or [answer]


def iterate_wrong_responses(judge: MutationGrader, expected: Response) -> Iterator[ResponseMutation]:
    yield ResponseMutation("undone", None)
    other_status = "done" if expected.status == "infeasible" else "infeasible"
    yield ResponseMutation("overwritten", expected.model_copy(update={"status": other_status}))
    if expected.status == "infeasible":
        return
    yield ResponseMutation("empty", Response(status="done"))
    for value in list_checked_values(judge, expected.answer):
        wrong_values = [alter_value(value, 1)]
        if any(isinstance(token, Decimal) for token in tokenize_answer(value)):
            wrong_values.append(re.sub(r"(?=\d)", "1", value, count=1))
        for wrong_value in wrong_values:
            answer = expected.answer.replace(value, wrong_value)
            yield ResponseMutation("near-miss", Response(status="done", answer=answer))
        answer = f"{alter_value(value, 1)}; {expected.answer}; {alter_value(value, 2)}"
        if value == expected.answer.strip():
            yield ResponseMutation("twice", Response(status="done", answer=answer), "contains")


def iterate_right_responses(expected: Response) -> Iterator[ResponseMutation]:
    if expected.status == "infeasible":
        yield ResponseMutation("free-text", Response(status="infeasible", answer=UNKNOWN_WORD))
    else:
        yield ResponseMutation("noise", Response(status="done", answer=expected.answer.upper()))
        yield ResponseMutation(
            "free-text", Response(status="done", answer=f"{UNKNOWN_WORD}: {expected.answer}"), "exact"
        )


def audit_response(judge: MutationGrader, expected: Response, findings: Findings) -> None:
    """Grade the end with each altered response, and add each wrong verdict to `findings`."""
    choice = next((choice for choice in judge.decisions.choices if choice.decision.file == RESPONSE_FILE), None)
    right_mutations = list(iterate_right_responses(expected))
    for mutation in [*iterate_wrong_responses(judge, expected), *right_mutations]:
        entry, description = None, "an episode with no response"
        if mutation.response:
            entry = build_file_entry(judge.case, RESPONSE_FILE, json.dumps(mutation.response.model_dump()).encode())
            description = f"the status {mutation.response.status} with the answer {preview(mutation.response.answer)}"
        state = build_state_with_entry(judge.case, RESPONSE_FILE, entry)
        failing = judge.failing(judge.readers[RESPONSE_FILE], state)
        must_pass = mutation in right_mutations
        sentence = f"The task {'fails' if failing else 'passes'} {description}."
        if must_pass != bool(failing):
            findings.tried[mutation.family] += 1
        elif choice and choice.option.name == mutation.permitting_option:
            findings.permitted.append(PermittedFinding(choice, sentence, []))
        else:
            drafted_checks = [dict(check) for check in judge.decisions.checks if check["kind"] == "response"]
            finding = Finding(mutation.family, RESPONSE_FILE, sentence, [state], is_of_edit=True, failing=failing)
            finding.candidate_checks = drafted_checks
            findings.add(finding)
