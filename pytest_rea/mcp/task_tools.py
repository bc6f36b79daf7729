"""The tools that draft a task, answer its decisions and prove it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from pytest_rea.captures.discovery import TASK_FILE
from pytest_rea.catalog.cached_verdicts import get_cached_audit, get_cached_validation
from pytest_rea.drafting.answering import Questionnaire
from pytest_rea.drafting.follow_ups import assign_checkpoints
from pytest_rea.drafting.review.capture_diff import diff
from pytest_rea.drafting.review.decision_text import INSTRUCTIONS, format_counts, list_choice_lines
from pytest_rea.drafting.review.draft_text import account_text, list_check_changes, list_update_lines
from pytest_rea.drafting.task import draft_turns
from pytest_rea.drafting.updates import TaskFileWriter, Update, Updater, base_file, write_draft
from pytest_rea.errors import ReaError
from pytest_rea.mcp.confinement import confine_recorded_task, move_to_trash
from pytest_rea.mcp.tool_base import TaskPath, Tool, ToolCall, ToolResult
from pytest_rea.tasks.case import Case, open_case
from pytest_rea.tasks.task import Task
from pytest_rea.tasks.unchecked_tasks import has_no_checks, load_unchecked_task


def is_drafted(task: Path) -> bool:
    return (task / TASK_FILE).exists() and not has_no_checks(task)


def open_drafted_case(task: Path) -> Case:
    if not is_drafted(task):
        raise ReaError(f"{task} has no checks yet; call draft_task with a prompt")
    return open_case(task)


def has_both_labels(case: Case) -> bool:
    return {attempt.is_right for attempt in case.capture.attempts} == {True, False}


def describe_update(case: Case, update: Update) -> str:
    lines = [*list_check_changes(case.task.checks, update.checks), *list_update_lines(update)]
    return "\n".join(lines) or "No check changed."


def describe_decisions(task: Path) -> list[str]:
    case = open_case(task)
    choices = Questionnaire(case).list_choices()
    lines = [format_counts(choices), *([INSTRUCTIONS] if choices else [])]
    for choice in choices:
        lines += list_choice_lines(choice)
    next_step = "answer_decisions" if has_both_labels(case) else "record_attempts, and then answer_decisions"
    return ["\n".join(lines), f"Next: {next_step}."]


def check_task(task: Path) -> list[str]:
    """Validate and audit `task`, and return the findings and the next step."""
    case = open_drafted_case(task)
    if problems := get_cached_validation(task, with_attempts=True).problems:
        advice = (
            "Next: answer_decisions or draft_task without a prompt if a check is wrong, delete_path if an attempt "
            "is mislabelled, or write_files if solution.json is wrong."
        )
        return ["Validation FAILED:\n" + "\n".join(problems), advice]
    result = [f"Validation passed, with {len(case.capture.attempts)} attempts graded as labelled."]
    findings = get_cached_audit(task)
    result.append(
        f"Audit {'passed' if findings.score == 1 else 'FAILED'}: {findings.summary()}\n{findings.explain()}".rstrip()
    )
    if findings.score < 1:
        return [*result, "Next: give each suggested answer to answer_decisions, or add each check with write_files."]
    if ids := [choice.decision.id for choice in Questionnaire(case).list_choices() if choice.is_suggested]:
        return [*result, f"Next: answer_decisions for {', '.join(ids)}."]
    if not has_both_labels(case):
        return [*result, "Next: record_attempts, until the task has a right and a wrong attempt."]
    return [*result, "The task is complete. For a family, call generate_variants."]


class ShowDiff(Tool):
    """Show the edit from a task's seed to its end, or how an attempt differs from the end."""

    is_read_only: ClassVar[bool] = True
    task: TaskPath
    attempt: str | None = None
    """right/NAME or wrong/NAME."""
    show_all: bool = False
    """Show every change with whole values, instead of a summary."""

    def run(self, call: ToolCall) -> ToolResult:
        with call.state.reader_lock:
            return [
                diff(
                    open_case(confine_recorded_task(self.task)), attempt=self.attempt, show_all=self.show_all
                ).as_text()
            ]


class DraftTask(Tool):
    """Write a task's checks from its recording. Returns them, any contradictions with the prompt, and the decisions.

    Without `prompt`, it updates the task from its attempts, keeps edits to task.json, and lists the decisions.
    An imported task that has no checks yet supplies its own prompt.
    """

    task: TaskPath
    prompt: str | None = None
    """The user's request. It must state every value that the checks require. A new prompt keeps the answers."""
    follow_ups: list[str] = Field(default_factory=list)
    """The prompts of later turns, one for each done step that ended a turn."""
    after_steps: list[int] = Field(default_factory=list)
    """Only for interruptions: for each follow-up, the step count at which it arrives, or 0 to wait for done."""
    take_draft: list[str] = Field(default_factory=list)
    """Without `prompt`: the ids of edited checks to replace with the draft's."""

    def build_outline(self, case: Case) -> Task | None:
        """Return the name and the prompts of a new draft, or None if the existing task is to be updated."""
        task = case.capture.directory
        existing = load_unchecked_task(task)
        if self.prompt is None:
            return existing
        if is_drafted(task):
            with suppress(ReaError):
                existing = case.stored_task
        # Answers are stored by the task's name.
        name = existing.name if existing else "-".join(re.findall("[a-z0-9]+", task.name.lower())) or "task"
        if existing and existing.follow_ups and not self.follow_ups:
            return Task(name, self.prompt, [], follow_ups=existing.follow_ups)
        return Task(
            name, self.prompt, [], follow_ups=assign_checkpoints(case.capture, self.follow_ups, self.after_steps)
        )

    def write_new_draft(self, case: Case, outline: Task) -> list[str]:
        task = case.capture.directory
        file = task / TASK_FILE
        drafted, summaries = draft_turns(case, outline)
        result = []
        if file.exists() and not (base_file(file).exists() and base_file(file).read_bytes() == file.read_bytes()):
            result.append(move_to_trash(file, keeps_original=True))
        write_draft(drafted, task, file, is_portable=False)
        for turn, summary in enumerate(summaries, 1):
            heading = f"Turn {turn}\n" if len(summaries) > 1 else ""
            result.append(heading + account_text(summary, lists_decisions=False))
        if any(summary.contradictions for summary in summaries):
            result.append("Resolve the contradictions first: correct the prompt, or record again.")
        return result

    def update_task(self, task: Path) -> list[str]:
        case = open_drafted_case(task)
        writer = TaskFileWriter(case)
        update = Updater(case).update(base_file(writer.file), self.take_draft)
        notices = [move_to_trash(writer.file, keeps_original=True)] if self.take_draft else []
        writer.write_update(update)
        return [*notices, describe_update(case, update)]

    def run(self, call: ToolCall) -> ToolResult:
        task = confine_recorded_task(self.task)
        if self.prompt is None and (self.follow_ups or self.after_steps):
            raise ReaError("follow_ups and after_steps need a prompt")
        if self.prompt is not None and self.take_draft:
            raise ReaError("take_draft updates the existing task; omit prompt")
        with call.state.reader_lock:
            case = open_case(task)
            outline = self.build_outline(case)
            result = self.write_new_draft(case, outline) if outline else self.update_task(task)
            return [*result, *describe_decisions(task)]


class AnswerDecisions(Tool):
    """Answer the questions about what the prompt permits, update the checks, and return the result of check_task."""

    task: TaskPath
    answers: dict[str, str] = Field(default_factory=dict)
    """Option ids by decision id, such as {"todo/buy-milk/position": "anywhere"}. A * in an id matches any text.
    The argument after an option's colon may be changed."""
    accept_remaining: bool = False
    """Confirm the option in effect for every other unanswered decision."""

    def run(self, call: ToolCall) -> ToolResult:
        task = confine_recorded_task(self.task)
        with call.state.reader_lock:
            case = open_drafted_case(task)
            questionnaire = Questionnaire(case)
            choices = questionnaire.list_choices() if self.accept_remaining else []
            answers = {each.decision.id: each.option.id for each in choices if each.is_suggested}
            # A later entry overrides an earlier one.
            answers = {key: answers[key] for key in answers if key not in self.answers} | self.answers
            update = questionnaire.apply_answers(answers, "agent")
            return [describe_update(case, update), *check_task(task)]


class CheckTask(Tool):
    """Validate a task against its seed, end and attempts, and audit it for wrong results that pass."""

    is_read_only: ClassVar[bool] = True
    task: TaskPath

    def run(self, call: ToolCall) -> ToolResult:
        with call.state.reader_lock:
            return check_task(confine_recorded_task(self.task))
