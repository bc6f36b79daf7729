"""Reads and writes `decisions.json`, which holds a capture's answers by task name."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field

from pytest_rea.captures.discovery import path_exists
from pytest_rea.captures.json_files import read_json
from pytest_rea.decisions.questions import Answer, Choice
from pytest_rea.models import NonEmptyText, StoredModel, parse_model
from pytest_rea.writing import as_bytes

DECISIONS_FILE = "decisions.json"


class StoredAnswer(StoredModel):
    option: NonEmptyText
    source: Literal["author", "agent", "attempt"] = "author"


class TaskDecisions(StoredModel):
    answers: dict[str, StoredAnswer] = Field(default_factory=dict)
    # The ids of the decisions that have only a suggestion, so that they can be counted without drafting.
    unanswered: list[str] = Field(default_factory=list)


class DecisionsFile(StoredModel):
    format: Literal["pytest-rea.decisions/1"]
    # Two tasks of one capture have different prompts, so neither may use the other's answers.
    tasks: dict[str, TaskDecisions]


def load_decisions(directory: Path) -> dict[str, TaskDecisions]:
    """Return the entries of the `decisions.json` in `directory`, by task name. A missing file has none."""
    file = directory / DECISIONS_FILE
    return dict(parse_model(DecisionsFile, read_json(file), file).tasks) if path_exists(file) else {}


def load_answers(directory: Path, task_name: str) -> dict[str, Answer]:
    """Return the answers that were given for a task. Each draft selects those of attempts again."""
    stored = load_decisions(directory).get(task_name, TaskDecisions())
    answers = {key: Answer(answer.option, answer.source) for key, answer in stored.answers.items()}
    return {key: answer for key, answer in answers.items() if answer.source != "attempt"}


def render_decisions_file(
    directory: Path, task_name: str, answers: Mapping[str, Answer], choices: Sequence[Choice], unanswered_ids: list[str]
) -> dict[Path, bytes]:
    """Return the new content of `decisions.json` by its path, or nothing if there is neither a file nor a decision.

    Each of `answers` is kept even if `choices` lacks its decision, which may return with the next recording.
    """
    tasks = load_decisions(directory)
    if not (tasks or answers or choices):
        return {}
    chosen = {
        choice.decision.id: Answer(choice.option.id, choice.source) for choice in choices if not choice.is_suggested
    }
    stored = {
        key: StoredAnswer.model_validate(answer._asdict()) for key, answer in sorted({**chosen, **answers}.items())
    }
    tasks[task_name] = TaskDecisions(answers=stored, unanswered=unanswered_ids)
    fields = DecisionsFile(format="pytest-rea.decisions/1", tasks=tasks).model_dump()
    return {directory / DECISIONS_FILE: as_bytes(json.dumps(fields, indent=2, ensure_ascii=False) + "\n")}
