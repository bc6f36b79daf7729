"""Real captures, written from a few files, and what must hold of every draft."""

import io
import json
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from pytest_rea.describe.description import describe
from pytest_rea.grading.documents import open_document
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.query.pointers import resolve_value
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.capture_validation import check_refusals
from pytest_rea.tasks.case import open_case
from pytest_rea.tasks.task import find_check_errors

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
HOST = {"home": "/home/ada", "user": "ada", "hostname": "studio-7"}


def write_capture(folder, seed, end, **manifest):
    for checkpoint, files in (("seed", seed), ("end", end)):
        (folder / checkpoint).mkdir(parents=True)
        for path, data in files.items():
            if data is not None:
                (folder / checkpoint / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / checkpoint / path).write_bytes(data.encode() if isinstance(data, str) else data)
    if manifest:
        (folder / "capture.json").write_text(json.dumps({"format": "pytest-rea.capture/1", **manifest}))
    return folder


def assert_sound(case, draft):
    for check in [*draft["task"]["checks"], *draft["guards"]]:
        assert not [*find_check_errors(check), *check_refusals(check, case.capture, case.seed, case.end)]
        assert evaluate(check, case.seed).outcome == ("passed" if check in draft["guards"] else "failed"), check
        assert evaluate(check, case.end).passed, check
    seed = FileViews(case.capture.seed)
    for file in draft["files"] if case.limits.name == "whole" else ():
        listed = [(value["kind"], value["pointer"]) for value in file["values"]]
        if file["change"]["kind"] == "values":
            listed += [(kind, pointer) for kind in ("added", "removed", "changed") for pointer in file["change"][kind]]
        for kind, pointer in listed:
            resolve_value(open_document(seed if kind == "removed" else case.end, file["file"]), pointer)


def draft_of_homes(seed, end, options=None, **manifest):
    with tempfile.TemporaryDirectory() as folder:
        write_capture(Path(folder), seed, end, **manifest)
        draft = describe(case := open_case(folder, **options or {}))
        assert_sound(case, draft)
        assert json.dumps(describe(open_case(folder, **options or {}))) == json.dumps(draft)
        return draft


def draft_of(before, after, name="a.xml", **options):
    path = name if name.startswith(".") else f"Documents/{name}"
    return draft_of_homes({path: before}, {path: after}, options)


def json_draft(before, after):
    return draft_of(json.dumps(before), json.dumps(after), "a.json")


def short(pointer):
    """`/root/children/[name=a][@id=1]/attributes/x` as `/a[@id=1]/@x`."""
    for long, brief in (
        ("/entries/", "/"),
        ("/view/root", ""),
        ("/root", ""),
        ("/children", ""),
        ("/attributes/", "/@"),
    ):
        pointer = pointer.replace(long, brief)
    return "/".join(
        step.removeprefix("[name=").replace("]", "", 1) if step.startswith("[name=") else step
        for step in pointer.split("/")
    )


def brief(checks):
    return [
        tuple(short(value) if key == "pointer" else value for key, value in check.items() if key not in ("id", "file"))
        for check in checks
    ]


def checks(draft):
    return brief(draft["task"]["checks"])


def guards(draft):
    return brief(draft["guards"])


def values(draft):
    return [(value["kind"], short(value["pointer"]), value.get("note")) for value in draft["files"][0]["values"]]


def notes(draft):
    return {note["code"]: note for note in draft["notes"]}


def archive(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as written:
        for name, content in entries.items():
            written.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()
