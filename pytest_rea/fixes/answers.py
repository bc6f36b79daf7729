"""Gives the audit a task's decisions, and turns what it finds about them into `rea decide` commands."""

import shlex
from collections import defaultdict

from pytest_rea.audit.findings import Findings, PermittedFinding
from pytest_rea.audit.permissions import Decisions
from pytest_rea.audit.results import AcceptedExemption, UnconfirmedDecision
from pytest_rea.captures.discovery import TASK_FILE, get_family_directory
from pytest_rea.decisions.answers import load_decisions
from pytest_rea.decisions.questions import Choice, Option
from pytest_rea.drafting.choices import Prover
from pytest_rea.drafting.family_answers import draft_with_family_answers
from pytest_rea.drafting.task import draft_turns
from pytest_rea.errors import ReaderError, ReaError
from pytest_rea.tasks.case import Case, open_case


def draft_decisions(case: Case) -> Decisions:
    """Return the choices and the checks of the draft for the task of `case`. A capture with no draft has neither.

    A variant is drafted with the answers of its family.

    Raises:
        ReaError: The task or `decisions.json` is invalid.
    """
    task = case.task
    family_directory = get_family_directory(case.capture.directory)
    family = case if family_directory == case.capture.directory else open_case(family_directory)
    has_entry = family.task.name in load_decisions(family_directory)
    try:
        if has_entry and family is not case:
            drafted = draft_with_family_answers(case, draft_turns(family, family.task)[0])
        else:
            drafted = draft_turns(case, task)[0]
    except ReaderError:
        raise
    except ReaError:
        return Decisions()
    checks = drafted.task["checks"]
    is_drafted = has_entry and 2 * sum(check in checks for check in task.checks) >= len(task.checks)
    return Decisions(drafted.choices, checks, is_handwritten=not is_drafted)


def format_command(case: Case, choice: Choice, option: Option) -> str:
    """Return the shell command that answers the decision of `choice` with `option`."""
    arguments = ["rea", "decide", str(case.capture.directory), f"{choice.decision.id}={option.id}"]
    if case.task.file and case.task.file != case.capture.directory / TASK_FILE:
        arguments += ["--task", str(case.task.file)]
    return shlex.join(arguments)


def split_options(case: Case, choice: Choice) -> tuple[list[Option], list[Option]]:
    """Return the narrower and the wider options than that of `choice`, without those that the recorded end fails."""
    options, is_valid = choice.decision.options, Prover(case).is_valid
    names, option_ids = [option.name for option in options], [option.id for option in options]
    if choice.option.id in option_ids:
        index = option_ids.index(choice.option.id)
    else:
        index = names.index(choice.option.name) if choice.option.name in names else 0
    return list(filter(is_valid, options[:index])), list(filter(is_valid, options[index + 1 :]))


def group_by_decision(findings: Findings) -> list[PermittedFinding]:
    """Return one finding for each decision, with the first one's sentence and the locations of all."""
    groups: defaultdict[str, list[PermittedFinding]] = defaultdict(list)
    for finding in findings.permitted:
        groups[finding.choice.decision.id].append(finding)
    merged = []
    for group in groups.values():
        places = dict.fromkeys(place for finding in group for place in finding.places)
        merged.append(group[0]._replace(places=list(places)))
    return merged


def list_answered(findings: Findings) -> list[AcceptedExemption]:
    return [
        AcceptedExemption(
            choice.decision.file, f"the answer {choice.decision.id}={choice.option.id} permits it", places
        )
        for choice, _, places in group_by_decision(findings)
        if not choice.is_suggested
    ]


def list_unconfirmed(case: Case, findings: Findings) -> list[UnconfirmedDecision]:
    return [
        UnconfirmedDecision(
            decision=choice.decision.id,
            file=choice.decision.file,
            question=choice.decision.question,
            option=choice.option.id,
            sentence=sentence,
            places=places,
            confirm_command=format_command(case, choice, choice.option),
            narrow_commands=[format_command(case, choice, option) for option in split_options(case, choice)[0]],
        )
        for choice, sentence, places in group_by_decision(findings)
        if choice.is_suggested
    ]
