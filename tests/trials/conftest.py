import os
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from pytest_rea.trials.execution.runner import Runner
from tests.trials.support import EXAMPLES, edit_task

# A job that a shell put in the background ignores SIGINT, and so would its children.
WITH_CTRL_C = ("env", "--default-signal=INT")


@pytest.fixture
def milk(tmp_path, monkeypatch):
    """The add-milk example with one check and no guard, as `tasks/add-milk`. No endpoint and no key are set."""
    monkeypatch.chdir(tmp_path)
    for variable in ("LITELLM_API_KEY", "LITELLM_BASE_URL", "AGENT_ENV_CONFIG"):
        monkeypatch.delenv(variable, raising=False)
    directory = shutil.copytree(EXAMPLES / "add-milk", tmp_path / "tasks" / "add-milk")
    edit_task(
        directory, checks=[{"id": "milk", "kind": "lines_present", "file": "Documents/todo.txt", "lines": ["buy milk"]}]
    )
    return directory


@pytest.fixture
def rea():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def runner_installed(missing):
    if find_spec("agent_env") is None:
        missing("not installed: the extra `runner`")


@pytest.fixture
def offline(tmp_path):
    """Variables by which whatever is meant for another machine meets a port that refuses it."""
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), proxy)
        yield proxies | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "XDG_STATE_HOME": str(tmp_path / "state")}


@pytest.fixture
def start_trials(milk, offline, runner_installed, require_programs):
    """Starts the real `rea trials` on Mousepad."""
    require_programs("Xvfb", "openbox", "xdotool", "dbus-daemon", "dconf", "mousepad")
    started = []

    def start(*arguments, **variables):
        command = [sys.executable, "-m", "pytest_rea", "trials", "tasks", "--format=json", "--sandbox=rea_host"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        environment = os.environ | offline | variables
        started.append(subprocess.Popen([*WITH_CTRL_C, *command, *arguments], env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.communicate()


@pytest.fixture
def stand_in_runner(monkeypatch, runner_installed):
    """Puts a list in place of agent-env: each run takes the next piece of evidence, or calls it to get one."""
    queue = []

    def run(_self, _bundle, stop):
        evidence = queue.pop(0)
        return evidence(stop) if callable(evidence) else evidence

    monkeypatch.setattr(Runner, "run_bundle", run)
    yield queue
    assert not queue


@pytest.fixture(scope="module")
def browser(require_programs, missing):
    require_programs("chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("not installed: playwright")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), timeout=180_000)


@pytest.fixture
def show(rea, browser, tmp_path):
    """Opens the page alone in a directory, by default at its first task, unfolded. It may request and log nothing."""
    page, complaints = browser.new_page(offline=True), []
    file = tmp_path / "alone" / "page.html"
    page.on(
        "request", lambda request: request.url.startswith(("data:", file.as_uri())) or complaints.append(request.url)
    )
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))

    def open_page(*arguments, at_first_task=True):
        assert rea("report", *arguments, "-o", file).exit_code == 0
        page.goto(file.as_uri())
        if at_first_task:
            page.locator("#tasks td > a").first.click()
            page.wait_for_selector(".task.current")
            page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        return page

    yield open_page
    page.close()
    assert complaints == []
