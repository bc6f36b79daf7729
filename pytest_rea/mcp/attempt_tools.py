"""The tool that records and grades labelled attempts."""

import re
import shutil
from pathlib import Path

from pydantic import Field

from pytest_rea.captures.discovery import ATTEMPT_LABELS
from pytest_rea.desktop.maximizing import load_stored_solution
from pytest_rea.desktop.recording.recorder_startup import open_attempt_recorder
from pytest_rea.desktop.recording.step_recorder import AttemptRecorder
from pytest_rea.desktop.recording.writers import DIRECTORY_NAME, DIRECTORY_NAME_RULE
from pytest_rea.desktop.x11.screen import DEFAULT_SCREEN_SIZE
from pytest_rea.drafting.review.capture_diff import build_attempt_differ
from pytest_rea.errors import ReaError
from pytest_rea.grading.evaluate import files_read
from pytest_rea.mcp.confinement import confine_recorded_task, move_to_trash, validate_tree
from pytest_rea.mcp.desktop_tools import Steps, perform_steps, validate_steps
from pytest_rea.mcp.task_tools import is_drafted
from pytest_rea.mcp.tool_base import SANDBOX, TaskPath, Tool, ToolCall, ToolResult
from pytest_rea.tasks.case import Case, open_case


def review_attempt(case: Case, name: str) -> tuple[str, bool]:
    """Return the differences and the verdict of the stored attempt `name`, and whether it is misgraded."""
    task = case.capture.directory
    grade = case.grade(task / name) if is_drafted(task) else None
    failed_checks = []
    if grade is not None:
        failed_checks = [check for check in case.task.checks if not grade.verdicts[check["id"]].passed]
    failed_paths = {path for check in failed_checks for path in files_read(check, case.capture.roles)}
    difference = build_attempt_differ(case, name).build_document_diff(failed_paths)
    report = f"From the end to it:\n{difference.as_text()}" if difference.files else "No document differs from the end."
    if grade is None:
        return report, False
    if grade.passed == name.startswith("right/"):
        failed_ids = [check["id"] for check in failed_checks]
        verdict = (
            f"passes {name}, as labelled" if grade.passed else f"fails {name}, as labelled: {', '.join(failed_ids)}"
        )
        return f"{report}\n\nThe task {verdict}.", False
    explanation = "passes it." if grade.passed else f"fails it:\n{grade.explain()}"
    return (
        f"{report}\n\n{name} is MISGRADED, so either its label or the task is wrong. "
        f"First check that its steps did what you intended. The task {explanation}"
    ), True


class RecordAttempts(Tool):
    """Perform each attempt's steps from the task's seed in a new desktop, store the result, and grade it.

    Returns each one's difference from the recorded end and its verdict, with a screenshot if it is misgraded.
    """

    task: TaskPath
    attempts: dict[str, Steps | None] = Field(min_length=1)
    """Steps as in act, including those that save, by name: right/NAME for another correct solution, or wrong/NAME for
    a near miss. null stores the desktop that open_desktop opened for `task`."""
    replace: bool = False
    """Replace attempts of the same names, which are moved to the trash."""

    def validate_attempts(self, call: ToolCall, case: Case) -> None:
        task, desktop = case.capture.directory, call.state.desktop
        solution = load_stored_solution(case)
        for name, steps in self.attempts.items():
            if not re.fullmatch(f"({'|'.join(ATTEMPT_LABELS)})/{DIRECTORY_NAME.pattern}", name, re.ASCII):
                raise ReaError(f"{name!r} must be right/NAME or wrong/NAME, where NAME is {DIRECTORY_NAME_RULE}")
            if (task / name).exists() and not self.replace:
                raise ReaError(f"{task / name} exists; choose another name, or give replace=true")
            if steps is None and not (desktop and desktop.task == task):
                raise ReaError(f"{name}: no desktop is open for {task}; give steps, or call open_desktop with task")
            try:
                validate_steps(steps or [], solution.screen_size if solution else DEFAULT_SCREEN_SIZE)
            except ReaError as error:
                raise ReaError(f"{name}: {error}") from None

    def take_recorder(self, call: ToolCall, task: Path, name: str) -> AttemptRecorder:
        """Return a new recorder, or the open desktop's if `name` has no steps. The caller closes it."""
        if self.attempts[name] is not None:
            return open_attempt_recorder(open_case(task), sandbox=SANDBOX)
        with call.state.desktop_lock:
            desktop = call.state.get_desktop()
            if desktop.task != task or not isinstance(desktop.recorder, AttemptRecorder):
                raise ReaError(f"the open desktop is not an attempt at {task}; give steps")
            call.state.desktop = None
            return desktop.recorder

    def record_attempt(self, call: ToolCall, task: Path, name: str) -> tuple[list[str | bytes], bool]:
        """Store and grade the attempt `name`. Return its part of the result, and whether it is misgraded."""
        result: list[str | bytes] = []
        with self.take_recorder(call, task, name) as recorder:
            screenshot = perform_steps(recorder, self.attempts[name] or [])[-1]
            titles = "; ".join(recorder.list_window_titles())
            if (task / name).exists():
                result.append(move_to_trash(task / name))
            directory = recorder.save(name)
        try:
            validate_tree(directory)
        except ReaError:
            shutil.rmtree(directory)
            raise
        with call.state.reader_lock:
            report, is_misgraded = review_attempt(open_case(task), name)
        result.append(f"Recorded {name}, with the windows: {titles}. {report}")
        return [*result, screenshot] if is_misgraded else result, is_misgraded

    def run(self, call: ToolCall) -> ToolResult:
        task = confine_recorded_task(self.task)
        self.validate_attempts(call, open_case(task))
        result: list[str | bytes] = []
        has_misgraded_attempt = False
        for name in self.attempts:
            call.report_progress(f"Recording {name}.")
            try:
                attempt_result, is_misgraded = self.record_attempt(call, task, name)
            except ReaError as error:
                paragraphs = [item for item in result if isinstance(item, str)]
                raise ReaError("\n\n".join([*paragraphs, f"Stopped at {name}: {error}"])) from None
            result += attempt_result
            has_misgraded_attempt |= is_misgraded
        next_step = "answer_decisions" if is_drafted(task) else "draft_task"
        if has_misgraded_attempt:
            next_step = "answer_decisions with options that fit, or draft_task without a prompt, which selects them"
        return [
            *result,
            f"Next: record again with replace=true if a difference is not what you intended. Then {next_step}.",
        ]
