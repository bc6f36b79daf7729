"""Services in real episodes. A shell command in the episode's sandbox stands for an agent's terminal."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from pytest_rea import ReaError, export, open_case, open_environment
from pytest_rea.desktop.processes.process_group import wait_for
from tests.bundles.support import call, find_free_port, running_server, write_files

pytestmark = pytest.mark.desktop
RECORDS_FILE = ".rea/services/shop/orders.txt"
SERVER = """
import os, socket
listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
while True:
    with listener.accept()[0] as connection:
        order = connection.recv(100)
        if order == b"crash\\n":
            raise SystemExit("out of stock")
        if order:
            with open(os.environ["REA_RECORDS_DIRECTORY"] + "/orders.txt", "ab") as records:
                records.write(order)
"""


def build_order_script(item, host="shop.test", port=8000):
    return f"exec 3<>/dev/tcp/{host}/{port} && echo {item} >&3 && cat <&3"


@pytest.fixture
def make_shop_capture(desktop, make_capture):
    def make(start_script=":", **fields):
        service = {"name": "shop", "command": [sys.executable, "-I", "-S", "shop.py"], "source": "services/shop"}
        capture = make_capture(
            end={"Documents/todo.txt": "eggs\n", RECORDS_FILE: "pen\n"},
            application={"command": ["bash", "-c", f"{start_script}; exec xmessage ready"], "window_class": "Xmessage"},
            manifest={"services": [service | {"port": 8000, "host": "shop.test"} | fields]},
            checks=[{"id": "one-pen", "kind": "matches_end", "file": RECORDS_FILE}],
        )
        write_files(capture / "services/shop", {"shop.py": SERVER})
        return capture

    return make


def run_script(environment, script):
    """Return the output of `script`, which runs in the sandbox of the application."""
    session = environment._episode.session
    process = session.service_group.start(["bash", "-c", script], session.environment, stdout=subprocess.PIPE)
    return process.communicate(timeout=60)[0].decode()


def test_parallel_episodes_have_their_own_services_and_cannot_read_them(make_shop_capture, scratch, tmp_path):
    capture = make_shop_capture()
    with open_environment(capture) as first, open_environment(capture) as second:
        first.reset()
        second.reset()
        run_script(first, build_order_script("pen"))
        assert (first.grade().passed, second.grade().passed) == (True, False)
        search = "find /tmp /home /dev/shm /proc/[0-9]*/cwd/ /proc/[0-9]*/root/tmp -name shop.py -o -name orders.txt"
        assert run_script(first, f"{search}; ls {capture}") == ""
        assert run_script(first, "grep -l 'shop[.]py' /proc/[0-9]*/cmdline") == ""
        run_script(second, f"mkdir -p ~/.rea/services/shop && echo pen >~/{RECORDS_FILE}")
        assert not second.grade().passed
        run_script(first, build_order_script("pen"))
        assert not first.grade().passed
        first.save_home(tmp_path / "home")
    assert (tmp_path / "home" / RECORDS_FILE).read_text() == "pen\npen\n"
    scratch.assert_no_desktops()


def test_a_service_that_exits_gives_an_error_instead_of_a_grade(make_shop_capture):
    with open_environment(make_shop_capture()) as environment:
        environment.reset()
        run_script(environment, build_order_script("crash") + "; sleep 0.5")
        with pytest.raises(ReaError, match="the service 'shop' exited with status 1"):
            environment.grade()


@pytest.mark.parametrize(
    ("fields", "expected_message"),
    [
        ({"command": ["sleep", "60"], "start_timeout_seconds": 1}, r"did not listen on 127\.0\.0\.1:8000 within 1 s"),
        ({"command": ["sh", "-c", "echo no database; exit 3"]}, r"(?s)exited with status 3.*no database"),
        ({"command": ["absent-server"]}, "cannot start: 'absent-server' is not installed"),
    ],
)
def test_a_service_that_cannot_start_is_named(make_shop_capture, scratch, fields, expected_message):
    with open_environment(make_shop_capture(**fields)) as environment, pytest.raises(ReaError) as raised:
        environment.reset()
    raised.match("the service 'shop' ")
    raised.match(expected_message)
    scratch.assert_no_desktops()


def test_without_a_sandbox_a_reset_reuses_the_port_and_a_parallel_episode_is_refused(make_shop_capture):
    port = find_free_port()
    capture = make_shop_capture(build_order_script("pen", "127.0.0.1", port), port=port)
    with open_environment(capture, sandbox=None) as first, open_environment(capture, sandbox=None) as second:
        first.reset()
        first.reset()
        with pytest.raises(ReaError, match=f"port {port} is in use"):
            second.reset()
        assert first.grade().passed


def test_a_bundle_restarts_its_service_on_reset_and_gives_no_verdict_once_it_exits(
    make_shop_capture, protocol, tmp_path
):
    bundle = export(open_case(make_shop_capture(build_order_script("pen"))), tmp_path / "bundle").directory
    with running_server(next((bundle / "envs").iterdir()), dict(os.environ)) as (server, url):
        assert "result" in call(url, "data/reset")
        verify = [sys.executable, bundle / "artifacts/add-milk-check/verify.py", url]
        (row,) = json.loads(subprocess.run(verify, stdout=subprocess.PIPE).stdout)
        assert row["result"] is True
        processes = psutil.Process(server.pid).children(recursive=True)
        service = [process for process in processes if "shop.py" in (process.as_dict(["cmdline"])["cmdline"] or ())][-1]
        service.kill()
        assert wait_for(lambda: not service.is_running(), 30)
        failed = subprocess.run(verify, capture_output=True, text=True)
    assert (failed.returncode != 0, failed.stdout) == (True, "")
    assert "the service 'shop' was killed" in failed.stderr
