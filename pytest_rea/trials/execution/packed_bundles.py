"""A task's bundle as an archive, which is exported once and unpacked for each run, on any machine."""

import io
import json
import shutil
import tarfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

from pytest_rea.bundles.export import export
from pytest_rea.captures.discovery import get_family_directory
from pytest_rea.desktop.server.actions import LIMIT_VARIABLE
from pytest_rea.tasks.case import Case
from pytest_rea.trials.setups import HOST_SANDBOX, Setup


@dataclass(frozen=True)
class PackedBundle:
    """The gzipped tar archive of the bundle of the task with the name `task`."""

    task: str
    archive: bytes = field(repr=False)
    # The absolute path of the capture, or of a variant's family, which the application must not see.
    capture_directory: str = ""


class BundleCache:
    """Exported bundles, stored in `directory` because the seeds of many tasks may not fit in memory."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.export_lock = threading.Lock()

    def get_bundle(self, case: Case, key: str) -> PackedBundle:
        """Return the bundle of `case`, exporting it on first use. `key` identifies the version of the task.

        Raises:
            ReaError: The task cannot be exported.
        """
        file = self.directory / f"{key}.tar.gz"
        with self.export_lock:
            if not file.exists():
                bundle_directory = export(case, self.directory / key).directory
                with tarfile.open(file, "w:gz", compresslevel=1) as archive:
                    archive.add(bundle_directory, ".")
                shutil.rmtree(bundle_directory)
        family = get_family_directory(case.capture.directory)
        return PackedBundle(case.task.name, file.read_bytes(), str(family.absolute()))


def unpack_bundle(bundle: PackedBundle, setup: Setup, run_directory: Path) -> Path:
    """Unpack `bundle` under `run_directory`, apply the agent and limits of `setup`, and return its directory."""
    bundle_directory = run_directory / "bundle"
    with tarfile.open(fileobj=io.BytesIO(bundle.archive)) as archive:
        archive.extractall(bundle_directory, filter="data")
    task_file = bundle_directory / "tasks" / f"{bundle.task}.json"
    steps = {step["type"]: step for step in json.loads(task_file.read_bytes())}
    # The verifier runs however the agent ended, so that one that ran out of time is graded.
    steps["prompt_agent"] |= {"timeout_seconds": setup.timeout, "fail_task_on_error": False}
    # agent-env would otherwise prepare its default agent too, and ask a registry about that one's image.
    steps["deploy_agent"]["a2a_agent_id"] = setup.agent
    if setup.sandbox == HOST_SANDBOX:
        # Pi would otherwise work in this machine's /workspace, which all trials would share.
        steps["deploy_agent"]["env_vars"] = {"PI_A2A_WORKSPACE": str(run_directory / "workspace")}
    task_file.write_text(json.dumps(list(steps.values())))
    if setup.max_steps:
        # agent-env has no other way to set a variable in an environment's container.
        with (bundle_directory / "envs" / steps["deploy_env"]["env_id"] / "Dockerfile").open("a") as dockerfile:
            dockerfile.write(f"ENV {LIMIT_VARIABLE}={setup.max_steps}\n")
    return bundle_directory
