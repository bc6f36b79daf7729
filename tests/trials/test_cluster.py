"""`rea trials --scheduler`, with a real Dask scheduler and workers. All of them listen on loopback alone."""

import json
import os
import signal
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
from PIL import Image

from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.reaper import is_alive
from pytest_rea.trials.storage.blob_store import BlobStore
from tests.trials.support import finish, read_all_files

pytestmark = pytest.mark.desktop

KEY = "sk-test-5f1c0b7e9a3d4e62b8c7"
# Without a host, Dask listens on every interface and looks for its route to an outside address.
LOOPBACK_ONLY = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
# In place of agent-env on a worker: the first run is rejected in words that quote the key, and the next never ends.
STAND_IN = """
from pathlib import Path

from pytest_rea.trials.execution.runner import Runner
from tests.trials.support import agent_failed


def run(runner, bundle, stop):
    if Path("rejected").exists():
        Path("waiting").touch()
        stop.wait()
        Path("torn-down").touch()
    Path("rejected").touch()
    return agent_failed("pi.model_error", f"401: {runner.access.key}")


Runner.run_bundle = run
"""


class Cluster:
    """Each member has a folder of its own, and finds the client's folder empty."""

    def __init__(self, directory, hidden, variables):
        self.folder, self.hidden, self.variables = directory, hidden, variables
        self.members = {}

    def start(self, name, *arguments, **variables):
        (own := self.folder / name).mkdir()
        apart = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", self.hidden, "--die-with-parent"]
        with (own / "log").open("w") as log:
            self.members[name] = psutil.Popen(
                [*apart, sys.executable, "-m", "dask", *arguments, *LOOPBACK_ONLY],
                cwd=own,
                env=os.environ | self.variables | {"TMPDIR": str(own)} | variables,
                stdout=log,
                stderr=log,
            )

    def start_scheduler(self):
        file = self.folder / "address.json"
        self.start("scheduler", "scheduler", "--port=0", f"--scheduler-file={file}")
        assert wait_for(lambda: file.exists() and file.read_text().endswith("}"), 120)
        self.address = json.loads(file.read_text())["address"]

    def start_workers(self, *names, options=(), **variables):
        for name in names:
            self.start(
                name, "worker", self.address, f"--name={name}", "--nthreads=1", "--no-nanny", *options, **variables
            )
        assert wait_for(lambda: all("Registered to" in (self.folder / name / "log").read_text() for name in names), 120)

    def family(self, name):
        """The member itself first, and then all that it started."""
        return self.members[name].children(recursive=True)

    def runs(self, name, program):
        with suppress(psutil.NoSuchProcess):
            return program in [process.name() for process in self.family(name)]

    def close(self):
        for member in self.members.values():
            member.kill()
            member.wait()


@pytest.fixture
def cluster(tmp_path, offline, missing, require_programs):
    if find_spec("distributed") is None:
        missing("not installed: the extra `cluster`")
    require_programs("bwrap")
    # A socket's path must be short, and `tmp_path` is not.
    with tempfile.TemporaryDirectory(prefix="rea-", ignore_cleanup_errors=True) as directory:
        started = Cluster(Path(directory), tmp_path, offline)
        try:
            started.start_scheduler()
            yield started
        finally:
            started.close()


def test_a_worker_is_killed_in_mid_run_and_each_trial_is_counted_once(start_trials, cluster, milk):
    # One step more than is allowed, which would spoil the saved file.
    solution = json.loads((milk / "solution.json").read_text())
    allowed = len(solution["steps"])
    solution["steps"] += [{"action": "key", "keys": ["Control", key]} for key in "axs"]
    (milk / "solution.json").write_text(json.dumps(solution))
    cluster.start_workers("a", "b")
    process = start_trials("--agent=scripted", "--trials=2", f"--max-steps={allowed}", f"--scheduler={cluster.address}")
    assert wait_for(lambda: cluster.runs("a", "mousepad") or process.poll() is not None, 240)
    worker, *started = cluster.family("a")
    worker.kill()

    ran = finish(process)
    assert (ran.status, ran.outcomes) == (0, [("passed", None)] * 2)
    runs = ran.series["runs"]
    assert sorted(run["trial"] for run in runs) == [1, 2]
    assert {(run["steps"], run["ran_out_of"]) for run in runs} == {(allowed, "steps")}
    store = BlobStore(Path("rea-trials"))
    for run in runs:
        listing = json.loads(store.read_blob(run["home"]))
        assert b"buy milk" in store.read_blob(listing["files"]["Documents/todo.txt"])
        assert store.read_blob(run["actions"])
        with Image.open(Path(ran.series["folder"], run["screen"])) as screen:
            assert screen.size == (1280, 800)
    assert wait_for(lambda: not any(map(is_alive, started)), 60)
    assert not [*cluster.folder.glob("[ab]/rea-*")]


def test_the_key_stays_on_its_worker_and_a_run_ends_with_its_client_or_scheduler(start_trials, cluster, tmp_path):
    (cluster.folder / "stand_in.py").write_text(STAND_IN)
    project = str(Path(__file__).parents[2])
    cluster.start_workers("a", options=[f"--preload={cluster.folder}/stand_in.py"], MY_KEY=KEY, PYTHONPATH=project)
    live = ["--live", "--agent=pi", "--model=m", "--trials=1", f"--scheduler={cluster.address}"]

    lacking = finish(start_trials(*live, "--api-key-env=OTHER_KEY", OTHER_KEY="only the client has this"))
    assert lacking.series["not_run_reason"] == "on worker a: no API key: OTHER_KEY is not set"

    process = start_trials(*live, "--api-key-env=MY_KEY")
    assert wait_for((cluster.folder / "a/waiting").exists, 120)
    process.send_signal(signal.SIGINT)
    ran = finish(process)
    assert ran.status == 130
    assert wait_for((cluster.folder / "a/torn-down").exists, 60)
    saved = [json.loads(file.read_text()) for file in sorted(Path("rea-trials").glob("*/*/run-*.json"))]
    assert [run["reason"] for run in saved] == ["pi.model_error: 401: [redacted]", "interrupted"]
    assert KEY.encode() not in read_all_files(tmp_path) + read_all_files(cluster.folder) + ran.stderr.encode()

    for mark in ("waiting", "torn-down"):
        (cluster.folder / "a" / mark).unlink()
    process = start_trials(*live, "--api-key-env=MY_KEY")
    assert wait_for((cluster.folder / "a/waiting").exists, 120)
    cluster.family("scheduler")[0].kill()
    ran = finish(process)
    assert (ran.status, "Traceback" in ran.stderr) == (1, False)
    assert f"not run: the scheduler at {cluster.address} was lost" in ran.stderr
    assert wait_for((cluster.folder / "a/torn-down").exists, 60)
