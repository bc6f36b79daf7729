"""A task, and reading one from its file."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from pytest_rea.captures.follow_ups import FollowUp
from pytest_rea.captures.json_files import read_json
from pytest_rea.errors import Refused
from pytest_rea.grading.evaluate import alternatives
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.scores import GUARD_PREFIX as GUARD_PREFIX
from pytest_rea.grading.scores import is_guard as is_guard
from pytest_rea.grading.turns import select_turn_checks
from pytest_rea.models import list_field_errors
from pytest_rea.task_limits import MAX_CHECKS
from pytest_rea.tasks.schema import KINDS, TaskFile
from pytest_rea.tasks.semantic_validation import meaning_problems
from pytest_rea.views.limits import MIB

MAX_TASK_FILE_BYTES = 4 * MIB
JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{},]|[^][{},:"\s]++')
EXECUTION_MESSAGE = (
    "runs a command from the task file, and pytest-rea executes nothing from a task; use a reading instead"
)
# The keys and kinds that REA has and pytest-rea rejects, each with the reason.
UNSUPPORTED_NAMES = {
    "readers": EXECUTION_MESSAGE,
    "reader": EXECUTION_MESSAGE,
    "screen_judge": "asks a model for the verdict, and pytest-rea runs no model; check the saved files instead",
}


class Problem(NamedTuple):
    """A validation error in a task. `where` is a check's index, a top-level key, or None for the whole task."""

    where: int | str | None
    message: str


@dataclass(frozen=True)
class Task:
    """A prompt and its checks. Each check is the dict that was written, with a default `id` if it had none."""

    name: str
    prompt: str
    checks: list[dict[str, Any]]
    file: Path | None = None
    follow_ups: Sequence[FollowUp] = ()
    # For one turn of a task: the index in `file` of each of `checks`.
    check_indexes: Sequence[int] = ()

    @property
    def follow_up_prompts(self) -> list[str]:
        return [follow_up.prompt for follow_up in self.follow_ups]

    @property
    def turn_checkpoints(self) -> list[str]:
        return [follow_up.checkpoint for follow_up in self.follow_ups if follow_up.checkpoint]

    @property
    def turn_count(self) -> int:
        """The number of graded turns. An interrupted turn is graded as part of the next one."""
        return len(self.turn_checkpoints) + 1

    def list_prompts_by_turn(self) -> list[list[str]]:
        """Return the prompts of each graded turn: its first, and then those that have `after_steps`."""
        prompts = [[self.prompt]]
        for follow_up in self.follow_ups:
            if follow_up.checkpoint:
                prompts.append([])
            prompts[-1].append(follow_up.prompt)
        return prompts

    def join_prompts(self, turn: int = 1) -> str:
        """Return the prompts of the graded turn `turn` as one text."""
        return "\n\n".join(self.list_prompts_by_turn()[turn - 1])

    def select_turn(self, turn: int) -> Task:
        """Return the prompt and the checks of `turn`, which counts from 1, as a task without follow-ups."""
        check_ids = {check["id"] for check in select_turn_checks(self.checks, turn, self.turn_count)}
        indexes = [index for index, check in enumerate(self.checks) if check["id"] in check_ids]
        prompt = self.join_prompts(turn)
        return Task(self.name, prompt, [self.checks[index] for index in indexes], self.file, check_indexes=indexes)

    def replace_checks(self, checks: list[dict[str, Any]]) -> Task:
        """Return a task with the same name and prompts, and with `checks`. It has no file."""
        return Task(self.name, self.prompt, checks, follow_ups=self.follow_ups)

    def to_fields(self) -> dict[str, Any]:
        """Return the task as the JSON data of its file."""
        fields: dict[str, Any] = {"name": self.name, "prompt": self.prompt}
        if self.follow_ups:
            fields["follow_ups"] = [follow_up.to_fields() for follow_up in self.follow_ups]
        return fields | {"checks": self.checks}

    @cached_property
    def lines(self) -> dict[int | str | None, int]:
        """The line number at which each top-level key and each check starts, by key or by index."""
        if self.file is None:
            return {}
        data = self.file.read_bytes()
        return find_line_numbers(data.decode(json.detect_encoding(data)))

    def location(self, where: int | str | None = None) -> str:
        """Return `FILE:LINE` for a check's index or a top-level key, or the task's name if it has no file."""
        if self.file is None:
            return self.name
        if self.check_indexes and isinstance(where, int):
            where = self.check_indexes[where]
        return f"{self.file}:{self.lines.get(where, 1)}"

    def explain(self, problem: Problem) -> str:
        """Return the message of `problem`, after its location and the id of its check."""
        if isinstance(problem.where, int):
            return f"{self.location(problem.where)}: {self.checks[problem.where]['id']}: {problem.message}"
        return f"{self.location(problem.where)}: {problem.message}"

    def refuse(self, problems: list[Problem]) -> None:
        """Raise `Refused` with each distinct problem in line order, unless `problems` is empty."""
        if problems:
            sorted_problems = sorted(problems, key=lambda problem: self.lines.get(problem.where, 1))
            raise Refused("\n".join(map(self.explain, dict.fromkeys(sorted_problems))))


def find_line_numbers(text: str) -> dict[int | str | None, int]:
    """Return the line number of each top-level key and each check in `text`, which is a valid JSON document."""
    line_numbers: dict[int | str | None, int] = {}
    line_number = 1
    offset = depth = check_index = 0
    key = previous_token = ""
    for match in JSON_TOKEN.finditer(text):
        token = match[0]
        line_number += text.count("\n", offset, match.start())
        offset = match.start()
        if previous_token in ("{", "[", ",") and token not in ("]", "}"):
            if depth == 1 and token.startswith('"'):
                key = json.loads(token)
                line_numbers[key] = line_number
            elif depth == 2 and key == "checks":
                line_numbers[check_index] = line_number
                check_index += 1
        if token in ("{", "["):
            depth += 1
        elif token in ("}", "]"):
            depth -= 1
        previous_token = token
    return line_numbers


@cache
def list_keys(model: type[BaseModel]) -> list[str]:
    """Return the names of the fields of `model` as a task file writes them."""
    return [field.alias or name for name, field in model.model_fields.items()]


def suggest_name(name: Any, known_names: Sequence[str]) -> str:
    """Return a hint with the closest of `known_names` to the unknown `name`, or with all of them if none is close."""
    if matches := get_close_matches(str(name)[:100], known_names, n=1):
        return f"did you mean {matches[0]}?"
    return f"use one of {', '.join(known_names)}"


def find_field_problems(fields: dict[str, Any], model: type[BaseModel], subject: str) -> Iterator[Problem]:
    """Yield the errors of `fields` against `model`, each with the key that it concerns, if that key is present.

    `subject` names the object in the message about an unknown key.
    """
    known_keys = list_keys(model)
    known_fields = {}
    for key, value in fields.items():
        if key in known_keys:
            known_fields[key] = value
        else:
            cause = UNSUPPORTED_NAMES.get(key) or f"is no field of {subject}; {suggest_name(key, known_keys)}"
            yield Problem(key, f"{preview(key)} {cause}")
    try:
        # A drafted check is validated as it would be stored: a tuple is an array, and a lone surrogate is an error.
        data = json.dumps(known_fields, ensure_ascii=False, default=str).encode()
        model.model_validate(json.loads(data))
    except UnicodeEncodeError as error:
        excerpt = error.object[max(error.start - 40, 0) : error.end + 40]
        yield Problem(None, f"{excerpt!a} is not Unicode text; encode it in UTF-8")
    except ValidationError as error:
        for path, message in list_field_errors(error):
            yield Problem(path[0] if path and path[0] in fields else None, message)


def find_check_errors(check: Any) -> Iterator[str]:
    """Yield a message for each error in `check` that can be found without a capture."""
    if not isinstance(check, dict):
        yield "must be an object with a kind and a file"
        return
    kind = check.get("kind")
    if not isinstance(kind, str):
        yield f"needs a kind; use one of {', '.join(KINDS)}"
    elif kind in UNSUPPORTED_NAMES:
        yield f"the kind {preview(kind)} {UNSUPPORTED_NAMES[kind]}"
    elif kind not in KINDS:
        yield f"the kind {preview(kind)} is unknown; {suggest_name(kind, list(KINDS))}"
    elif problems := list(find_field_problems(check, KINDS[kind], kind)):
        yield from (problem.message for problem in problems)
    elif kind == "any_of":
        yield from find_alternative_errors(check)
    else:
        yield from meaning_problems(check)


def find_alternative_errors(check: dict[str, Any]) -> Iterator[str]:
    """Yield a message for each error in the checks that the `any_of` check `check` contains."""
    for number, alternative in enumerate(alternatives(check), 1):
        for nested_check in alternative:
            if isinstance(nested_check, dict) and (nested_check.get("kind") == "any_of" or "weight" in nested_check):
                yield f"alternative {number} can have no weight, and no any_of of its own"
                continue
            if isinstance(nested_check, dict) and "turn" in nested_check:
                yield f"alternative {number} can have no turn; give it to the any_of"
            for message in find_check_errors(nested_check):
                yield f"alternative {number}: {message}"


def add_default_id(check: Any, index: int) -> dict[str, Any]:
    """Return a copy of `check` whose first key is `id`. A missing or invalid id becomes `check-1` for `index` 0."""
    fields = dict(check) if isinstance(check, dict) else {}
    check_id = fields.pop("id", None)
    if not isinstance(check_id, str) or not check_id:
        check_id = f"check-{index + 1}"
    return {"id": check_id, **fields}


def parse_task(fields: Any, file: Path | None = None) -> tuple[Task, list[Problem]]:
    """Validate the parsed JSON `fields` of a task, which was read from `file` if that is given.

    Returns:
        The task and all of its problems. A task with problems serves only to report them.
    """
    if not isinstance(fields, dict):
        return Task("task", "", [], file), [Problem(None, "must contain an object with a name, a prompt and checks")]
    problems = list(find_field_problems(fields, TaskFile, "a task"))
    written_checks = fields.get("checks")
    if not isinstance(written_checks, list):
        written_checks = []
    checks = []
    seen_ids = set()
    for index, written_check in enumerate(written_checks[:MAX_CHECKS]):
        problems += [Problem(index, message) for message in find_check_errors(written_check)]
        check = add_default_id(written_check, index)
        if check["id"] in seen_ids:
            problems.append(Problem(index, "an earlier check has this id"))
        seen_ids.add(check["id"])
        checks.append(check)
    name = str(fields.get("name", "task"))
    prompt = str(fields.get("prompt", "")).strip()
    follow_ups = []
    if not any(problem.where in ("follow_ups", None) for problem in problems):
        for entry in fields.get("follow_ups", ()):
            follow_ups.append(FollowUp(entry.get("checkpoint"), entry["prompt"].strip(), entry.get("after_steps")))
            if ("checkpoint" in entry) == ("after_steps" in entry):
                message = f"follow_ups[{len(follow_ups) - 1}] must have exactly one of checkpoint and after_steps"
                problems.append(Problem("follow_ups", message))
    return Task(name, prompt, checks, file, tuple(follow_ups)), problems


def read_task(file: Path) -> tuple[Task, list[Problem]]:
    """Return the task in `file` and its problems. Raises `ReaError` if the file cannot be read as JSON."""
    return parse_task(read_json(file, MAX_TASK_FILE_BYTES), file)


def load_task(file: str | Path) -> Task:
    """Return the task in `file`. Raises `Refused` if it has problems, and `ReaError` if it cannot be read."""
    task, problems = read_task(Path(file))
    task.refuse(problems)
    return task
