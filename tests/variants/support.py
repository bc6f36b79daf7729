"""Small families, and a function in place of the application, so that verification is tested without a desktop."""

import io
import json

import openpyxl

import pytest_rea
from pytest_rea.variants.candidate import Checkpoint

NOTES = "Documents/notes.txt"
BOOK = "Documents/book.xlsx"


def write_files(directory, files):
    for path, content in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(content.encode() if isinstance(content, str) else content)


def build_solution(*steps):
    """A string is a `type` step."""
    steps = [{"action": "type", "text": step} if isinstance(step, str) else step for step in steps]
    return json.dumps({"format": "pytest-rea.solution/1", "steps": steps})


def write_family(directory, prompt, seed, end, steps, csv, checks=None, **files):
    """Write a capture and its task, which is drafted unless `checks` are given. `files` are by directory."""
    write_files(directory / "seed", seed)
    write_files(directory / "end", seed | end)
    manifest = {"format": "pytest-rea.capture/1", "application": {"command": ["editor"]}}
    write_files(directory, {"capture.json": json.dumps(manifest), "solution.json": build_solution(*steps)})
    write_files(directory, {"parameters.csv": csv})
    for name, contents in files.items():
        write_files(directory / name, contents)
    task = {"name": "task", "prompt": prompt, "checks": checks}
    if checks is None:
        task = pytest_rea.draft(pytest_rea.open_case(directory), "task", prompt).task
    write_files(directory, {"task.json": json.dumps(task)})
    return directory


class Application:
    """Replaces the replay. `edit(files, values)` returns the files that it writes."""

    def __init__(self):
        self.edit = None
        self.replayed_values = []

    def __call__(self, candidate, _sandbox, _hidden_paths):
        self.replayed_values.append(dict(candidate.values))
        written = self.edit(candidate.seed.files, candidate.values)
        files = {path: data.encode() if isinstance(data, str) else data for path, data in written.items()}
        return {"end": Checkpoint({**candidate.seed.files, **files})}


def build_workbook(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def read_rows(data):
    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(data)).active.values]


def generate_one(family):
    [result] = pytest_rea.generate(family)
    return result


def open_variant(result):
    assert result.status == "accepted", result.reason
    case = pytest_rea.open_case(result.family / "variants" / result.id)
    assert case.validate().problems == []
    return case
