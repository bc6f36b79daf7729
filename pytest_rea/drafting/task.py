"""A ready task, drafted from a capture."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.captures.capture import Attempt
from pytest_rea.captures.names import DISCOURAGED_NAMES
from pytest_rea.decisions.answers import load_answers, render_decisions_file
from pytest_rea.decisions.questions import Answer, Choice
from pytest_rea.describe.description import portable_checks
from pytest_rea.drafting.attempts import learn_from_attempts
from pytest_rea.drafting.choices import Chooser
from pytest_rea.drafting.follow_ups import assign_checkpoints
from pytest_rea.drafting.review.contradictions.search import remove_superseded
from pytest_rea.drafting.summary import DraftSummary
from pytest_rea.errors import ReaError, Refused
from pytest_rea.tasks.capture_validation import PLACEHOLDER
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.grades import without_collecting
from pytest_rea.tasks.task import Problem, Task, is_guard, parse_task


class Draft(NamedTuple):
    # What task.json holds.
    task: dict[str, Any]
    # What the author should still look at.
    notes: list[str]
    # Each decision, with the option that the checks apply.
    choices: Sequence[Choice]
    # The answers that the draft was given, by decision id.
    answers: dict[str, Answer]
    # The chooser of each turn.
    choosers: Sequence[Chooser] = ()

    def as_json(self) -> str:
        return json.dumps(self.task, indent=2, ensure_ascii=False) + "\n"

    def render_decisions_file(self, directory: Path) -> dict[Path, bytes]:
        unanswered_ids = [key for chooser in self.choosers for key in chooser.list_unanswered_ids()]
        return render_decisions_file(directory, self.task["name"], self.answers, self.choices, unanswered_ids)


def draft_with_account(
    case: Case,
    name: str,
    prompt: str,
    portable: bool,
    ignored_attempts: Collection[Attempt] = (),
    answers: Mapping[str, Answer] | None = None,
) -> tuple[Draft, DraftSummary | None]:
    named, problems = parse_task({"name": name, "prompt": prompt, "checks": [{"kind": "file_present", "file": "x"}]})
    if prompt.strip().startswith(PLACEHOLDER):
        problems.append(Problem("prompt", "the prompt is still the placeholder; give the user's request"))
    if name in DISCOURAGED_NAMES:
        problems.append(Problem("name", f"the name {name} is reserved for a device on Windows; choose another"))
    named.refuse(problems)
    attempts = [attempt for attempt in case.capture.list_attempts(name) if attempt not in ignored_attempts]
    if answers is None:
        answers = {} if portable else load_answers(case.capture.directory, name)
    try:
        account = None if portable else DraftSummary(*learn_from_attempts(case, prompt, attempts, answers), prompt)
        checks, notes = (account.proposal.checks, account.notes()) if account else portable_checks(case)
    except RecursionError:
        raise Refused(
            f"{case.capture.directory}: an edit is nested too deeply to draft; write its checks by hand"
        ) from None
    if all(map(is_guard, checks)):
        # `describe` knows the likely causes.
        causes = notes if portable else [*(account.blind_spots() if account else ()), *portable_checks(case)[1]]
        causes += [each.message for each in account.contradictions] if account else []
        if account and account.classification.changes:
            causes.append("the seed may already show the requested state; record the edit from a seed that lacks it")
        raise Refused("\n".join([f"{case.capture.directory}: nothing that a check can read shows an edit", *causes]))
    fields = {"name": name, "prompt": prompt, "checks": checks}
    task, problems = parse_task(fields)
    task.refuse(problems)
    choices = account.proposal.choices if account else []
    choosers = [account.classification.chooser] if account else []
    return Draft(fields, notes, choices, dict(answers), choosers), account


def draft_turns(
    case: Case, outline: Task, answers: Mapping[str, Answer] | None = None
) -> tuple[Draft, list[DraftSummary]]:
    """Return the draft for the name, the prompt and the follow-ups of `outline`, and the summary of each turn.

    `answers` replace those that the capture stores.
    """
    if answers is None:
        answers = load_answers(case.capture.directory, outline.name)
    checks, notes = [], []
    summaries: list[DraftSummary] = []
    choices: list[Choice] = []
    for turn_case in case.split_turns(outline) if outline.turn_count > 1 else [case]:
        # `case` may itself be one turn, whose `outline` has only that turn's prompt.
        prompt = outline.join_prompts() if turn_case is case else turn_case.task.prompt
        label = f"turn {turn_case.capture.turn}: " if turn_case.capture.turn else ""
        try:
            drafted, summary = draft_with_account(turn_case, outline.name, prompt, portable=False, answers=answers)
        except Refused as refusal:
            raise Refused(f"{label}{refusal}") from None
        assert summary
        turn_prompts = outline.list_prompts_by_turn()[0 if turn_case is case else len(summaries)]
        summary.contradictions = remove_superseded(summary.contradictions, turn_prompts)
        checks += drafted.task["checks"]
        notes += [label + note for note in (summary.notes() if turn_prompts[1:] else drafted.notes)]
        choices += drafted.choices
        summaries.append(summary)
    fields = outline.replace_checks(checks).to_fields()
    if outline.follow_ups:
        task, problems = parse_task(fields)
        task.refuse(problems)
        drafted_case = Case(case.capture, case.settings, task)
        drafted_case.validate()
        # The summary of a single graded turn already lists the misgraded attempts.
        for attempt in case.capture.attempts if task.turn_count > 1 else ():
            if drafted_case.misgrading(attempt):
                verb = "fails" if attempt.is_right else "passes"
                summaries[-1].extra_advice.append(f"{attempt.display_name} still {verb}; see rea decide")
        notes += summaries[-1].extra_advice
    choosers = [summary.classification.chooser for summary in summaries]
    return Draft(fields, notes, choices, dict(answers), choosers), summaries


def draft(
    case: Case,
    name: str,
    prompt: str,
    *,
    portable: bool = False,
    follow_ups: Sequence[str] = (),
    after_steps: Sequence[int] = (),
) -> Draft:
    """Draft a task with the answers that the capture stores for `name`, and write nothing.

    The result has `task`, the content of task.json, and `notes` for the author.

    Args:
        portable: Whether to use only the check kinds that REA accepts.
        follow_ups: The prompts of the later turns.
        after_steps: For each follow-up, the step count at which it interrupts, or 0 to wait for `done`.
    """
    return draft_with_summaries(case, name, prompt, portable, follow_ups, after_steps)[0]


@without_collecting()
def draft_with_summaries(
    case: Case, name: str, prompt: str, portable: bool, follow_ups: Sequence[str], after_steps: Sequence[int] = ()
) -> tuple[Draft, list[DraftSummary]]:
    """Return the result of `draft`, and the summary of each turn. A portable draft has no summary."""
    if portable and (follow_ups or after_steps):
        raise ReaError("a portable task has one turn; give either --portable or --follow-up")
    if portable:
        return draft_with_account(case, name, prompt, portable=True)[0], []
    return draft_turns(
        case, Task(name, prompt, [], follow_ups=assign_checkpoints(case.capture, follow_ups, after_steps))
    )
