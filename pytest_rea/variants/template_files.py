"""A family's template/: copies of its prompts, solution and seed files with `{{NAME}}` where a value goes."""

from pathlib import Path

from pytest_rea.desktop.solution import FILE_NAME, Solution, load_solution
from pytest_rea.errors import ReaError
from pytest_rea.tasks.task import Task
from pytest_rea.variants.rows import SEED_PREFIX
from pytest_rea.views.files import FolderFiles

TEMPLATE_DIRECTORY = "template"


def list_prompt_file_names(task: Task) -> list[str]:
    return ["prompt.txt", *(f"follow-up-{number}.txt" for number in range(1, len(task.follow_ups) + 1))]


class Templates:
    """The texts to substitute in. Each is the file in template/ of `family`, or else the recording's own.

    Attributes:
        prompts: The prompt and then the follow-ups.
        seed_files: Only the files that template/seed/ has, by path under the home.
    """

    def __init__(self, family: Path, task: Task, solution: Solution) -> None:
        self.directory = family / TEMPLATE_DIRECTORY
        files = FolderFiles(self.directory)
        contents = {path: files.read(path) or b"" for path in files.paths()}
        self.prompts = [task.prompt, *task.follow_up_prompts]
        prompt_names = list_prompt_file_names(task)
        self.solution = solution
        self.seed_files: dict[str, bytes] = {}
        for path, data in contents.items():
            if path in prompt_names:
                text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
                self.prompts[prompt_names.index(path)] = text.strip()
            elif path == FILE_NAME:
                self.solution = load_solution(self.directory / path)
            elif path.startswith(SEED_PREFIX):
                self.seed_files[path.removeprefix(SEED_PREFIX)] = data
            elif not path.startswith("."):
                names = ", ".join([*prompt_names, FILE_NAME])
                raise ReaError(f"{self.directory / path}: a template is one of {names}, or a file under {SEED_PREFIX}")
