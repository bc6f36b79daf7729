"""The tool that writes the files of a task which an author may edit."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import Field

from pytest_rea.captures.discovery import (
    PARAMETERS_FILE,
    TASK_FILE,
)
from pytest_rea.captures.roles import is_home_path
from pytest_rea.desktop.recording.second_runs import explain_mismatches, make_second_run
from pytest_rea.desktop.recording.step_recorder import ignore_progress
from pytest_rea.desktop.solution import FILE_NAME as SOLUTION_FILE
from pytest_rea.desktop.solution import load_solution
from pytest_rea.errors import ReaError
from pytest_rea.mcp.confinement import (
    confine_path,
    confine_task,
    move_to_trash,
    validate_seed_names,
)
from pytest_rea.mcp.task_tools import check_task
from pytest_rea.mcp.tool_base import SANDBOX, TaskPath, Tool, ToolCall, ToolResult
from pytest_rea.tasks.case import open_case
from pytest_rea.tasks.settings import SETTINGS_FILE, read_settings_file
from pytest_rea.tasks.task import load_task
from pytest_rea.variants.template_files import TEMPLATE_DIRECTORY
from pytest_rea.writing import as_bytes, write_all

# Each loader raises `ReaError` for invalid content. generate_variants validates the files that have none.
LOADERS_BY_PATTERN = {
    TASK_FILE: load_task,
    SETTINGS_FILE: read_settings_file,
    SOLUTION_FILE: load_solution,
    PARAMETERS_FILE: None,
    f"{TEMPLATE_DIRECTORY}/prompt.txt": None,
    f"{TEMPLATE_DIRECTORY}/follow-up-*.txt": None,
    f"{TEMPLATE_DIRECTORY}/{SOLUTION_FILE}": load_solution,
    f"{TEMPLATE_DIRECTORY}/seed/*": None,
}


def validate_task_file(task: Path, name: str, data: bytes) -> None:
    """Raise `ReaError` unless a tool may write `data` as the file `name` of `task`."""
    pattern = next((pattern for pattern in LOADERS_BY_PATTERN if fnmatchcase(name, pattern)), None)
    if pattern is None or not is_home_path(name):
        raise ReaError(f"{name!r} is not one of {', '.join(LOADERS_BY_PATTERN)}; create_seed creates other files")
    if confine_path(task / name) != task / name or (task / name).is_dir():
        raise ReaError(f"{task / name} is a symbolic link or a directory, so it is not replaced")
    validate_seed_names([name])
    if load := LOADERS_BY_PATTERN[pattern]:
        with TemporaryDirectory(prefix="rea-") as directory:
            file = Path(directory, Path(name).name)
            file.write_bytes(data)
            try:
                load(file)
            except ReaError as error:
                raise ReaError(f"{str(error).replace(str(file), str(task / name))}\nNothing was written") from None


def write_task_files(task: Path, texts: Mapping[str, str]) -> list[str]:
    """Write all of `texts`, by their paths in `task`, or none. Replay a new solution. Return the notices."""
    for name, text in texts.items():
        validate_task_file(task, name, as_bytes(text))
    contents = {task / name: as_bytes(text) for name, text in texts.items()}
    notices = []
    for file, data in contents.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.exists() and file.read_bytes() != data:
            notices.append(move_to_trash(file, keeps_original=True))
    write_all(contents)
    if SOLUTION_FILE in texts:
        mismatches = make_second_run(open_case(task), SANDBOX, ignore_progress)
        if mismatches:
            raise ReaError("\n".join([*notices, f"The files were written, but {explain_mismatches(task, mismatches)}"]))
        notices.append(f"The new {SOLUTION_FILE} repeats the recorded edit.")
    return notices


class WriteFiles(Tool):
    """Write a task's task.json, rea.toml, solution.json, parameters.csv or template/ files.

    Invalid content is refused, and previous versions go to the trash. For task.json, this also runs check_task.
    A new solution.json is replayed, and must repeat the recorded edit.
    rea.toml has the metadata, one on each line: tags = ["calc"], difficulty = "easy", split = "train".
    """

    task: TaskPath
    files: dict[str, str] = Field(min_length=1)
    """Whole texts by their path in the task."""

    def run(self, call: ToolCall) -> ToolResult:
        task = confine_task(self.task)
        with call.state.reader_lock:
            result = [f"Wrote {', '.join(self.files)}.", *write_task_files(task, self.files)]
            if TASK_FILE in self.files:
                return [*result, *check_task(task)]
        is_family = (task / PARAMETERS_FILE).exists()
        return [*result, f"Next: {'generate_variants' if is_family else 'check_task'}."]
