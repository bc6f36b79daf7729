import json
import socket

import pytest

from pytest_rea import FolderFiles, Host, grade
from pytest_rea.tasks.hosts import HOST_FILE, read_host_file, write_host_file
from tests.bundles.support import write_files

SCRATCH_HOME = "/tmp/rea-a1b2c3_4/home"
FIELDS = {"format": "pytest-rea.host/1", "home": SCRATCH_HOME, "user": "bo", "hostname": "rack-2"}
PATH = "Documents/server.txt"


@pytest.fixture
def is_passing(tmp_path):
    """Grade the text `attempt` with `host_file`, for a task that adds a line to the text `seed`."""

    def grade_attempt(seed, attempt, host_file):
        checks = [
            {"id": "port", "kind": "lines_present", "file": PATH, "lines": ["port = 81"]},
            {"id": "guard-rest", "kind": "unchanged", "file": PATH, "except_lines": ["port = 81"]},
        ]
        host = {"home": "/home/ada", "user": "ada", "hostname": "studio-7"}
        files = {
            "capture.json": json.dumps({"format": "pytest-rea.capture/1", "host": host}),
            "task.json": json.dumps({"name": "port", "prompt": "Set the port to 81.", "checks": checks}),
            f"seed/{PATH}": f"{seed}\n",
            f"end/{PATH}": f"{seed}\nport = 81\n",
        }
        home = write_files(tmp_path / "home", {PATH: f"{attempt}\nport = 81\n", HOST_FILE: host_file})
        return grade([home], capture=write_files(tmp_path / "case", files))[0].passed

    return grade_attempt


def test_the_stored_bytes_are_stable(tmp_path):
    write_host_file(tmp_path, Host(SCRATCH_HOME, "bo", "rack-2"))
    assert (tmp_path / HOST_FILE).read_text() == json.dumps(FIELDS, indent=2) + "\n"


@pytest.mark.parametrize("directory", ["/café", "/caf\udce9"], ids=ascii)
def test_a_host_survives_writing(tmp_path, directory):
    host = Host(directory + SCRATCH_HOME, "ada", "studio-7")
    write_host_file(tmp_path, host)
    assert read_host_file(FolderFiles(tmp_path)) == host


def test_a_numeric_user_and_an_unknown_key_are_accepted(tmp_path):
    (tmp_path / HOST_FILE).write_text(json.dumps(FIELDS | {"user": 1000, "note": "copied"}))
    assert read_host_file(FolderFiles(tmp_path)) == Host(SCRATCH_HOME, "1000", "rack-2")


@pytest.mark.parametrize("text", ["{", "[]", "[" * 9000, json.dumps(FIELDS | {"format": "pytest-rea.host/2"})], ids=len)
def test_an_invalid_file_changes_no_verdict(is_passing, text):
    assert is_passing("threads = 4", "threads = 4", text)
    assert not is_passing("threads = 4", "threads = 5", text)


@pytest.mark.parametrize(
    ("seed", "attempt", "forged_fields"),
    [
        ("host = localhost", "host = other.example", {"home": "/home/user", "hostname": "other.example"}),
        ("host = localhost", "host = other.example", {"hostname": "other.example"}),
        ("host = localhost", "host = rack-2", {}),
        ("host = studio-7", "host = other.example", {"hostname": "other.example"}),
        ("mail = root@localhost", "mail = root@other.example", {"user": "root", "hostname": "other.example"}),
        ("mail = user@localhost", "mail = bo@rack-2", {}),
        ("logs = /home/ada/logs", "logs = /srv/other/logs", {"home": "/srv/other"}),
    ],
)
def test_a_forged_file_excuses_no_damage(is_passing, seed, attempt, forged_fields):
    host_file = json.dumps(FIELDS | forged_fields)
    assert is_passing(seed, seed, host_file)
    assert not is_passing(seed, attempt, host_file)


@pytest.mark.parametrize(
    ("seed", "attempt", "hostname"),
    [
        ("ada@studio-7 in /home/ada/logs", f"bo@rack-2 in {SCRATCH_HOME}/logs", "rack-2"),
        ("localhost in /home/ada/logs", f"localhost in {SCRATCH_HOME}/logs", "rack-2"),
        ("saved on studio-7", f"saved on {socket.gethostname()}", socket.gethostname()),
    ],
)
def test_the_file_of_an_unconfined_episode_still_applies(is_passing, seed, attempt, hostname):
    assert is_passing(seed, attempt, json.dumps(FIELDS | {"hostname": hostname}))
