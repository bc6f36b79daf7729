"""The tools that list tasks and generate their variants."""

from collections import Counter
from typing import ClassVar

from pydantic import Field

from pytest_rea.captures.discovery import PARAMETERS_FILE, VARIANTS, cases_under
from pytest_rea.catalog.listing import ListedTask, list_tasks
from pytest_rea.errors import ReaError
from pytest_rea.mcp.confinement import confine_directory, confine_path, confine_recorded_task
from pytest_rea.mcp.desktop_tools import describe_applications
from pytest_rea.mcp.editing_tools import write_task_files
from pytest_rea.mcp.task_tools import open_drafted_case
from pytest_rea.mcp.tool_base import SANDBOX, TaskPath, Tool, ToolCall, ToolResult
from pytest_rea.tasks.case import open_case
from pytest_rea.variants.family_run import VariantResult
from pytest_rea.variants.generation import generate

MAX_LISTED_TASK_COUNT = 100
MAX_REJECTION_COUNT = 10


def format_task(task: ListedTask) -> str:
    fields = {
        "application": task.application,
        "split": task.split,
        "difficulty": task.difficulty,
        "tags": ",".join(task.tags),
        "unanswered": len(task.unanswered),
        "variants": task.variants,
        "rejected": task.rejected,
        "needs_generation": task.needs_generation,
        "problem": task.problems[0].partition("\n")[0] if task.problems else None,
    }
    return " ".join([task.path, f"valid={task.valid}", *(f"{key}={value}" for key, value in fields.items() if value)])


class ListTasks(Tool):
    """List the tasks with their metadata and state, and the installed applications."""

    is_read_only: ClassVar[bool] = True
    directory: str = "."
    select: str | None = None
    """A filter such as: split == "train" and "calc" in tags and (not valid or unanswered > 0)"""

    def run(self, call: ToolCall) -> ToolResult:
        directories = [confine_directory(task) for task in cases_under(confine_path(self.directory))]
        with call.state.reader_lock:
            tasks = list_tasks(directories, self.select).tasks if directories else []
        lines = [f"Task count: {len(tasks)}", *map(format_task, tasks[:MAX_LISTED_TASK_COUNT])]
        if len(tasks) > MAX_LISTED_TASK_COUNT:
            lines.append(f"These are the first {MAX_LISTED_TASK_COUNT}; narrow directory or select.")
        return ["\n".join(lines), describe_applications()]


class GenerateVariants(Tool):
    """Make a task a family: replay each row of its parameters.csv in the application, and verify the result.

    parameters.csv has a header of names, a first row with the recording's own values, and a row for each variant:
    "name,city\\nDana,Porto\\nPriya,Oslo\\n". Each recorded value is replaced, as a whole word, in the prompt, the typed
    text, the answer, file names and the seed's documents. Clicks are not adapted. A typed or answered result that
    depends on a row needs its own column.
    To select another item of the same seed, or if a value is ambiguous, also write template/prompt.txt: the prompt
    with {{name}} for the value. The seed then stays unchanged. template/solution.json and template/seed/PATH are
    copies with placeholders too.
    A column named seed/PATH, such as seed/Documents/a.xlsx, replaces that file with another of the same structure,
    given relative to the task (seeds/more/b.xlsx, from create_seed). Leave it empty in the first row.
    A later call replays only new rows.
    """

    task: TaskPath
    files: dict[str, str] = Field(default_factory=dict)
    """Written first, as by write_files: {"parameters.csv": "..."}."""
    retry_rejected: bool = False
    """Replay rejected rows again although nothing changed."""

    def run(self, call: ToolCall) -> ToolResult:
        task = confine_recorded_task(self.task)
        open_drafted_case(task)

        def report_row(_result: VariantResult, finished_count: int, row_count: int) -> None:
            call.report_progress(f"{finished_count} of {row_count} rows")

        with call.state.reader_lock:
            notices = write_task_files(task, self.files)
            if not (task / PARAMETERS_FILE).exists() and not (task / VARIANTS).exists():
                raise ReaError(f"{task} has no {PARAMETERS_FILE}; give it in files")
            results = generate(task, sandbox=SANDBOX, retry_rejected=self.retry_rejected, on_progress=report_row)
            if refusal := next((result for result in results if result.id is None), None):
                raise ReaError("\n".join([*notices, f"No variant was generated:\n{refusal.reason}"]))
            counts = Counter(result.status for result in results)
            lines = [", ".join(f"{counts[status]} {status}" for status in ("accepted", "rejected", "failed"))]
            if accepted := next((result for result in results if result.status == "accepted"), None):
                variant = task / VARIANTS / str(accepted.id)
                lines.append(f"For example, {variant} has the prompt: {open_case(variant).task.prompt}")
        problems = [result for result in results if result.status != "accepted"]
        lines += [f"{each.status} {each.values}: {each.reason}" for each in problems[:MAX_REJECTION_COUNT]]
        if problems:
            lines.append("Next: correct or replace the rejected rows, and call this again, which retries failed ones.")
        else:
            lines.append("The family is complete. After any change to the task, call this again.")
        return [*notices, "\n".join(lines)]
