import os
import socket
import subprocess
import uuid

import pytest

from tests.bundles.support import write_files
from tests.sandbox.conftest import PYTHON

pytestmark = pytest.mark.desktop


def test_the_identity_is_the_recordings(run_sandboxed):
    program = "import os, pwd, socket; u = pwd.getpwuid(os.getuid()); print(u[0], u[5], os.getcwd(), os.uname()[1])"
    program += "; print(socket.gethostbyname(socket.gethostname()))"
    assert run_sandboxed(PYTHON, "-c", program).output == "ada /home/ada /home/ada studio-7\n127.0.1.1\n"


@pytest.mark.parametrize(
    ("recorded_home", "expected_home"),
    [("/tmp/rea-a1b2c3d4/home", "/tmp/rea-a1b2c3d4/home"), ("/usr/home/ada", "/home/user"), ("/", "/home/user")],
)
def test_the_home_is_writable_wherever_it_was_recorded(run_sandboxed, recorded_home, expected_home):
    result = run_sandboxed("sh", "-c", "printf abc >file && pwd", host=(recorded_home, "a:b", "x" * 65))
    assert (result.output, result.home_bytes) == (f"{expected_home}\n", 3)


def test_only_the_home_and_temporary_directories_are_writable(run_sandboxed):
    script = 'for path; do test -w "$path" && echo "$path"; done'
    paths = ["/", "/usr", "/etc", "/dev", "/home", "/usr/src", "/home/ada", "/tmp", "/var/tmp", "/dev/shm"]
    assert run_sandboxed("sh", "-c", script, "sh", *paths).output.split() == paths[-4:]


def test_other_files_and_processes_are_absent(run_sandboxed, public_directory):
    write_files(public_directory, {"notes.txt": "private"})
    result = run_sandboxed("sh", "-c", f"cat {public_directory}/notes.txt; echo /proc/[0-9]*")
    assert "No such file" in result.output
    assert result.output.endswith("\n/proc/1 /proc/2\n")


def test_commands_have_no_privileges_and_no_terminal(run_sandboxed):
    script = "grep -E 'CapEff|NoNewPrivs' /proc/self/status; test -r /etc/shadow || echo unreadable; : </dev/tty"
    output = run_sandboxed("sh", "-c", script).output
    assert output.split()[:5] == ["CapEff:", "0000000000000000", "NoNewPrivs:", "1", "unreadable"]
    assert "No such device or address" in output


CONNECT = """
import socket, sys
own = socket.create_server(("127.0.0.1", 0))
for family, address in [
    (socket.AF_INET, own.getsockname()),
    (socket.AF_INET, ("127.0.0.1", int(sys.argv[1]))),
    (socket.AF_UNIX, "\\0" + sys.argv[2]),
]:
    print(socket.socket(family).connect_ex(address) == 0)
"""


def test_the_loopback_and_abstract_sockets_are_private(run_sandboxed):
    name = f"pytest-rea-{uuid.uuid4()}"
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as abstract_server:
        abstract_server.bind(f"\0{name}")
        abstract_server.listen()
        command = [PYTHON, "-c", CONNECT, str(server.getsockname()[1]), name]
        assert subprocess.check_output(command, text=True).split() == ["True", "True", "True"]
        assert run_sandboxed(*command).output.split() == ["True", "False", "False"]


def test_a_task_inside_an_installation_is_hidden_with_its_copies(run_sandboxed, public_directory):
    files = {
        "bin/app": '#!/bin/sh\ngrep -rl content "$(dirname "$0")/../lib" "$(dirname "$0")/../.git"\n',
        "lib/library.txt": "content",
        "lib/tasks/one/task.json": "content",
        "lib/tasks/two/task.json": "content",
        "lib/shared-end/todo.txt": "content",
        ".git/objects/blob": "content",
    }
    prefix = write_files(public_directory / "prefix", files)
    (prefix / "bin/app").chmod(0o755)
    (prefix / "lib/tasks/one/end").symlink_to("../../shared-end")
    assert len(run_sandboxed(prefix / "bin/app").output.split()) == 5
    result = run_sandboxed(prefix / "bin/app", hidden_paths=[prefix / "lib/tasks/one"])
    assert result.output == f"{prefix}/bin/../lib/library.txt\n"


def test_a_script_in_a_virtual_environment_starts(run_sandboxed, public_directory):
    prefix = public_directory / "venv"
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", prefix], check=True)
    write_files(next(prefix.glob("lib/*/site-packages")), {"library.py": "print('imported')"})
    write_files(prefix, {"bin/app": f"#!{prefix}/bin/python\nimport library\n"})
    (prefix / "bin/app").chmod(0o755)
    os.symlink(prefix / "bin/app", public_directory / "launcher")  # noqa: PTH211
    assert run_sandboxed(public_directory / "launcher").output == "imported\n"
