"""Capture folders, written for a test."""

import hashlib
import json
import shutil
from pathlib import Path

from pytest_rea.captures.load import load_capture
from tests.grading.support import as_bytes

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
REA_CAPTURE = Path(__file__).parents[1] / "data/rea-capture"
TODO = "Documents/todo.txt"
HOST = {"home": "/home/ada", "user": "ada", "hostname": "studio-7"}
MILK = {"id": "milk", "kind": "lines_present", "file": TODO, "lines": ["buy milk"]}
EGGS = {"id": "eggs", "kind": "lines_present", "file": TODO, "lines": ["buy eggs"]}


def write_files(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(as_bytes(content))
    return folder


def manifest(**fields):
    return {"format": "pytest-rea.capture/1", **fields}


def task_text(*checks, **fields):
    """The name is on line 2, the prompt on 3, `checks` on 4, and then each check on a line of its own."""
    heading = {"name": "add-milk", "prompt": "Add buy milk."} | fields
    lines = [f"{json.dumps(key)}: {json.dumps(value)}," for key, value in heading.items()]
    return "\n".join(["{", *lines, '"checks": [', ",\n".join(map(json.dumps, checks)), "]}"])


def write_case(folder, *checks, files=(), **fields):
    """A to-do list that has "buy eggs" and gains "buy milk"."""
    usual = {f"seed/{TODO}": "buy eggs\n", f"end/{TODO}": "buy eggs\nbuy milk\n"}
    return write_files(folder, usual | {"task.json": task_text(*checks or [MILK], **fields)} | dict(files))


def copy_rea_capture(folder, change=lambda result: None):
    shutil.copytree(REA_CAPTURE, folder, dirs_exist_ok=True)
    envelope = json.loads((folder / "capture.json").read_bytes())
    change(envelope["normalized_result"])
    return write_files(folder, {"capture.json": envelope})


def load_with_files(folder, files, change=lambda result: None):
    """The sample, with more files that were there from the start."""
    digests = {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}

    def add(result):
        retained = [{"path": path, "sha256": digest, "size": 0} for path, digest in digests.items()]
        result["state"]["checkpoints"][0]["retained"] += retained
        change(result)

    write_files(copy_rea_capture(folder, add), {f"content/{digests[path]}": data for path, data in files.items()})
    return load_capture(folder)
