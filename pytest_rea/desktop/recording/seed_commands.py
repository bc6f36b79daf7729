"""Creates a seed's files with shell commands, in the sandbox."""

import subprocess
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from pytest_rea.desktop.home_snapshots import read_home
from pytest_rea.desktop.processes.process_group import ProcessGroup
from pytest_rea.desktop.processes.programs import DesktopError, build_base_environment
from pytest_rea.desktop.recording.role_detection import is_visible
from pytest_rea.desktop.seeding import seed_home
from pytest_rea.grading.host_names import SHIPPED_HOST
from pytest_rea.sandbox.protocol import Sandbox, SandboxRequest

TIMEOUT_SECONDS = 120


def run_seed_script(files: Mapping[str, bytes], script: str, sandbox: Sandbox) -> dict[str, bytes]:
    """Run `script` with bash in a home that has `files`, and return the files of that home afterwards.

    New hidden files are omitted, since they are the programs' own state.

    Raises:
        DesktopError: A command of `script` fails, or the script times out.
    """
    command = ["bash", "-e", "-c", script]
    with closing(sandbox.start(SandboxRequest(SHIPPED_HOST, [command]))) as running:
        inner_home = str(running.host.home)
        home = running.get_outer_path(inner_home)
        seed_home(home, files, inner_home=inner_home)
        running.transfer_ownership(inner_home)
        with closing(ProcessGroup(running)) as group:
            process = group.start(command, build_base_environment() | {"HOME": inner_home}, Path(inner_home))
            try:
                status = process.wait(TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                raise DesktopError(
                    f"the script did not finish in {TIMEOUT_SECONDS} s{group.read_output_tail()}"
                ) from None
            if status != 0:
                cause = running.get_stop_reason() or f"exit status {status}"
                raise DesktopError(f"the script failed with {cause}{group.read_output_tail()}")
        return {path: data for path, data in read_home(home).items() if is_visible(path) or path in files}
