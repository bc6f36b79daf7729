"""Runs the command of a JSON request in a new sandbox and prints the result. Tests start it as different users."""

import json
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from pytest_rea.grading.host_names import Host
from pytest_rea.sandbox.bubblewrap import Bubblewrap
from pytest_rea.sandbox.protocol import SandboxRequest

if __name__ == "__main__":
    request = json.loads(sys.argv[1])
    command, hidden_paths = request["command"], list(map(Path, request["hidden_paths"]))
    settings = Bubblewrap(**request["settings"])
    sandbox = settings.start(SandboxRequest(Host(*request["host"]), [command], hidden_paths))
    with closing(sandbox), tempfile.TemporaryFile("w+") as output:
        sandbox.transfer_ownership(sandbox.host.home)
        arguments = sandbox.wrap_command(command, sandbox.host.home).arguments
        status = subprocess.run(arguments, stdout=output, stderr=output, timeout=60, start_new_session=True).returncode
        output.seek(0)
        home_bytes = sum(file.stat().st_size for file in sandbox.get_outer_path(sandbox.host.home).iterdir())
        result = {"status": status, "output": output.read(), "home_bytes": home_bytes}
        print(json.dumps(result | {"stop_reason": sandbox.get_stop_reason()}))
