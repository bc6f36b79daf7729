"""Input past each stated limit is refused by a process with little memory and little time."""

import gzip
import json
import resource
import subprocess
import sys
import zipfile

from tests.captures.support import task_text, write_files
from tests.grading.support import zipped

MIB = 1 << 20


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (500 * MIB, 500 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (15, 15))


def overstating(count, size):
    """A tiny archive whose listing claims large entries."""
    data = bytearray(zipped(dict.fromkeys(map(str, range(count)), ""), zipfile.ZIP_STORED))
    at = 0
    while (at := data.find(b"PK\x01\x02", at + 1)) > 0:
        data[at + 24 : at + 28] = size.to_bytes(4, "little")
    return bytes(data)


def test_bombs_and_deep_nesting(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    # Each file, the pointer that reads it, and the cause that its verdict gives.
    bombs = {
        "large": (b"", "/a", "over the limit of 64 MiB"),
        "gzip": (gzip.compress(bytes(MIB)) * 4000, "/a", "over the limit of 64 MiB"),
        "entry": (zipped({"a": bytes(64 * MIB + 1)}), "/entries/0/view", "over the limit of 64 MiB"),
        "archive": (overstating(5, 64 * MIB), "/entries/4/view", "over the limit of 256 MiB"),
        "entries": (b"PK\x03\x04" + b"PK\x01\x02" * 100_001, "/entries", "more than 100,000 entries"),
        "nested": (zipped({"a": zipped({"a": ""})}), "/entries/0/view", "inside a zip file is not read"),
        "json": (b"[" * (8 * MIB), "/a", "nested more than 500 deep"),
        "xml": (b"<a>" * MIB, "/root/a", "nested more than 128 deep"),
        "elements": (gzip.compress(b"<a/>" * 100_000) * 81, "/root/a", "more than 8,000,000 elements"),
        "entities": (f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a k="&e12;">&e12;</a>', "/root/a", "XML"),
        "tree": (gzip.compress(b"<a>") + gzip.compress(b"<a/>" * 100_000) * 70, "/root/a", "not enough memory"),
        "memory": (gzip.compress(b"[") + gzip.compress(b"{}," * 100_000) * 200, "/a", "not enough memory"),
    }
    checks = [{"id": name, "kind": "value_absent", "file": name, "pointer": bomb[1]} for name, bomb in bombs.items()]
    write_files(tmp_path / "home", {name: bomb[0] for name, bomb in bombs.items()})
    write_files(tmp_path, {"task.json": task_text(*checks)})
    with (tmp_path / "home/large").open("wb") as stream:
        stream.truncate(8000 * MIB)
    command = [sys.executable, "-m", "pytest_rea", "grade", "home", "--task", "task.json", "--format", "json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=cap, timeout=300)
    assert (result.returncode, result.stderr) == (1, "")
    [home] = json.loads(result.stdout)
    assert [check["id"] for check in home["checks"] if not check["result"]] == list(bombs)
    for check in home["checks"]:
        assert bombs[check["id"]][2] in check["description"]
