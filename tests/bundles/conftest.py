import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import pytest

from pytest_rea.bundles.export import export
from pytest_rea.desktop.server.state import OwnedState
from pytest_rea.tasks.case import open_case
from pytest_rea.views.files import FolderFiles
from tests.bundles.support import APPLICATION, EXAMPLES, HOST, MILK, write_files


@pytest.fixture
def make_capture(tmp_path):
    """A plain capture of a line added to a list. Each keyword replaces that part."""

    def make(folder="capture", *, seed=None, end=None, application=None, manifest=None, **task):
        root = tmp_path / folder
        write_files(root / "seed", seed or {"Documents/todo.txt": "eggs\n"})
        write_files(root / "end", end or {"Documents/todo.txt": "eggs\nbuy milk\n"})
        fields = {"format": "pytest-rea.capture/1", "application": APPLICATION | (application or {}), "host": HOST}
        (root / "capture.json").write_text(json.dumps(fields | (manifest or {})))
        (root / "task.json").write_text(
            json.dumps({"name": "add-milk", "prompt": "Add milk.", "checks": [MILK]} | task)
        )
        return root

    return make


@pytest.fixture
def export_example(tmp_path):
    def run(name, *steps, **options):
        if steps:
            options["solution"] = tmp_path / "other-solution.json"
            options["solution"].write_text(json.dumps({"format": "pytest-rea.solution/1", "steps": steps}))
        return export(open_case(EXAMPLES / name), tmp_path / name, **options).directory

    return run


@pytest.fixture
def stand_in_app():
    """Serves a home folder with the real server's `data/get`, and without its desktop."""
    servers = []

    def serve(home, owned=("Documents",), card=None, path="/agentenv", alter=lambda parts: parts, **facts):
        state = OwnedState(owned, "whole")
        facts = {"host": [str(home), None, None], "app_alive": True, "settled": True} | facts

        class Handler(BaseHTTPRequestHandler):
            def answer(self, body):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def do_GET(self):
                if self.path != "/.well-known/agent-env.json":
                    return self.send_error(404)
                return self.answer(card or {"name": "mousepad"})

            def do_POST(self):
                call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if self.path != path:
                    return self.send_error(404)
                parts = state.parts(FolderFiles(home), call["params"]["files"], **facts)
                return self.answer({"result": {"parts": alter(parts)}})

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def refusing_url():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(scope="session")
def protocol(missing):
    if find_spec("agentenv_protocol") is None:
        missing("not installed: the extra `runner`")


@pytest.fixture(scope="session")
def desktop(require_programs, protocol):
    require_programs("Xvfb", "openbox", "xdotool", "dbus-daemon", "dconf", "mousepad")


@pytest.fixture
def short_folder():
    """For what runners leave behind. A socket's path must be short, and `tmp_path` is not."""
    with tempfile.TemporaryDirectory(prefix="rea-", ignore_cleanup_errors=True) as directory:
        yield directory


@pytest.fixture
def offline(tmp_path, short_folder, refusing_url):
    """An environment in which the runners' outside requests are off or refused."""
    proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), refusing_url)
    return {
        **os.environ,
        **proxies,
        **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
        "HARBOR_TELEMETRY": "off",
        "LITELLM_API_KEY": "unused",
        "LITELLM_BASE_URL": refusing_url,
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "REA_RECORDINGS": str(tmp_path / "recordings"),
        "TMPDIR": str(short_folder),
        "XDG_STATE_HOME": str(tmp_path / "state"),
    }


@pytest.fixture
def agent_env(offline, tmp_path, missing):
    """Starts `agent-env` with the given arguments."""
    program = shutil.which("agent-env", path=Path(sys.executable).parent) or missing("not installed: agent-env")
    started = []

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        started.append(subprocess.Popen([program, *map(str, arguments)], env=offline, cwd=tmp_path, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()
