"""An audit with its suggested fixes."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Literal

from pytest_rea.audit.findings import MUST_FAIL, MUST_PASS, Finding
from pytest_rea.audit.grader import MutationGrader
from pytest_rea.audit.results import Audit, SurvivingMutation
from pytest_rea.audit.run import examine
from pytest_rea.fixes.answer_selection import AnswerSelector
from pytest_rea.fixes.answers import draft_decisions, list_answered, list_unconfirmed
from pytest_rea.fixes.selection import FixSelector
from pytest_rea.tasks.case import Case


def build_surviving_mutation(finding: Finding, remedies: FixSelector, answers: AnswerSelector) -> SurvivingMutation:
    """Return `finding` with its remedy, in which an answer comes before an edit of the task's file."""
    must: Literal["fail", "pass"] = "fail" if finding.family in MUST_FAIL else "pass"
    answer = answers.select_answer(finding)
    if answer and finding.family == "free-text":
        remedy, check = answer.advice, None
    else:
        remedy, check = remedies.for_wrong(finding) if must == "fail" else remedies.for_harmless(finding)
        if answer:
            remedy = f"{answer.advice}\nOr edit the task. {remedy}" if check else answer.advice
    failing = [check["id"] for check in finding.failing]
    command = answer.command if answer else None
    return SurvivingMutation(
        finding.family, must, finding.file, finding.sentence, remedy, check, failing, finding.places, command
    )


def audit_turns(case: Case, seed: int) -> Audit:
    """Audit each turn of `case` from its own checkpoint, and grade the recorded attempts with the whole task."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    survivors, free, unconfirmed = [], [], []
    for turn, turn_case in enumerate(case.turn_cases, 1):
        turn_audit = audit(turn_case, seed)
        for name, family in turn_audit.families.items():
            counts[name].update(tried=family["tried"], survived=family["survived"])
        for survivor in turn_audit.survivors:
            check = survivor.check and survivor.check | {"turn": turn}
            survivors.append(replace(survivor, sentence=f"Turn {turn}: {survivor.sentence}", check=check))
        free += [exemption for exemption in turn_audit.free if exemption not in free]
        unconfirmed += turn_audit.unconfirmed
    for attempt in case.capture.list_attempts(case.task.name):
        name, misgrading = f"{attempt.label}-attempt", case.misgrading(attempt)
        counts[name].update(tried=1, survived=int(bool(misgrading)))
        if misgrading:
            sentence = f"The task misgrades the recorded attempt {attempt.display_name}."
            must: Literal["fail", "pass"] = "pass" if attempt.is_right else "fail"
            survivors.append(SurvivingMutation(name, must, None, sentence, misgrading, None, []))
    families = {name: {"must": "fail" if name in MUST_FAIL else "pass", **count} for name, count in counts.items()}
    untried_count = sum(survivor.family == "untried" for survivor in survivors)
    return Audit(case.task.name, seed, families, survivors, untried_count, free, unconfirmed)


def audit(case: Case, seed: int = 0) -> Audit:
    """Find what a task wrongly passes or fails. Raises `Refused` for a task that does not pass on its own end."""
    if case.turn_cases:
        return audit_turns(case, seed)
    judge = MutationGrader(case, seed, draft_decisions(case))
    findings = examine(judge)
    remedies, answers = FixSelector(judge, findings), AnswerSelector(judge)
    order = [family for family in (*MUST_FAIL, *MUST_PASS) if findings.tried[family]]
    in_order = sorted(findings.wrong, key=lambda finding: order.index(finding.family))
    survivors = [build_surviving_mutation(finding, remedies, answers) for finding in in_order]
    survived = Counter(survivor.family for survivor in survivors)
    families = {
        name: {
            "must": "fail" if name in MUST_FAIL else "pass",
            "tried": findings.tried[name],
            "survived": survived[name],
        }
        for name in order
    }
    free = [*list_answered(findings), *findings.free]
    unconfirmed = list_unconfirmed(case, findings)
    return Audit(case.task.name, seed, families, survivors, survived["untried"], free, unconfirmed)
