"""Small files of every format, and grading them in both of the forms that a state takes."""

import io
import json
import sqlite3
import warnings
import zipfile
from contextlib import closing

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.values import keep_as_data
from pytest_rea.readings.state import FileViews, serialize_entry
from pytest_rea.views.files import MemoryFiles
from pytest_rea.views.limits import WHOLE


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(entries, compression=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(output, "w") as archive:
        for name, content in entries.items() if isinstance(entries, dict) else entries:
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), compression)
    return output.getvalue()


def database(script, prepare=lambda connection: None):
    with closing(sqlite3.connect(":memory:")) as connection:
        prepare(connection)
        connection.executescript(script)
        return connection.serialize()


def state_of(files, limits=WHOLE):
    return FileViews(MemoryFiles({path: as_bytes(content) for path, content in files.items()}), limits)


def served(state, readings=()):
    """The state as a verifier gets it, after a trip through JSON."""
    entries = json.loads(json.dumps({path: serialize_entry(state[path], readings) for path in state}, allow_nan=False))
    keep_as_data(entries)
    return entries


def entry_of(content, name="file", limits=WHOLE):
    return served(state_of({name: content}, limits))[name]


def judge(content, kind, limits=WHOLE, file="file", **fields):
    """One check's verdict on a file, which is absent where `content` is None. Both forms must agree on it."""
    check = {"kind": kind, "file": file, **fields}
    files = {} if content is None else {file: content}
    verdict = evaluate(check, state_of(files, limits))
    assert (
        evaluate(check, served(state_of(files, limits), [fields["reading"]] if "reading" in fields else [])) == verdict
    )
    return verdict


def outcome(content, kind, limits=WHOLE, **fields):
    return judge(content, kind, limits, **fields).outcome


def compared(attempt, seed=None, resaved=None, end=None, **fields):
    """`matches_end` where there is an end, or else `unchanged`. Both forms must agree on it.

    Each state is one file's content or, where the check names its file or folder, a dict of files.
    """
    names_files = "file" in fields or "folder" in fields
    check = {"kind": "unchanged" if end is None else "matches_end"} | ({} if names_files else {"file": "file"}) | fields
    homes = [held if names_files or held is None else {"file": held} for held in (attempt, seed, resaved, end)]
    lazy = [state_of(files or {}) for files in homes]
    plain = [served(state, [fields["reading"]] if "reading" in fields else []) for state in lazy]
    verdict, on_plain = (evaluate(check, now, Baseline(then, (), *others)) for now, then, *others in (lazy, plain))
    assert verdict == on_plain
    return verdict
