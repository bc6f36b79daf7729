"""Runs a reader in a subprocess, so that a crash or an endless loop in native code affects only one reading.

The subprocess receives the file on stdin. It writes a JSON object to stdout, with one of these keys:

- `result`: the reader's return value.
- `unreadable`: why the file cannot be read.
- `missing`: the name of a module that is not installed.
- `fault`: any other exception.
"""

import json
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pytest_rea.grading.machine_faults import record_machine_fault
from pytest_rea.views.faults import MAX_MESSAGE_LENGTH, ReaderFault, convert_file_errors, describe_exception
from pytest_rea.views.limits import MIB, Unreadable

# Of CPU time, so that a busy machine gives the same result as an idle one.
MAX_SECONDS = 100
# Wall time is limited too, for a subprocess that blocks.
WALL_TIME_FACTOR = 30
MAX_MEMORY = 4096 * MIB
PACKAGE_PARENT = Path(__file__).parents[2]
# The signals that a file can cause: a crash in native code, or the kernel's out-of-memory killer.
CRASH_SIGNALS = (
    signal.SIGABRT,
    signal.SIGBUS,
    signal.SIGFPE,
    signal.SIGILL,
    signal.SIGKILL,
    signal.SIGSEGV,
    signal.SIGTRAP,
)


def run_subprocess(
    arguments: Sequence[str], data: bytes, timeout: float, environment: Mapping[str, str] | None = None
) -> bytes:
    """Run Python with `arguments` and with `data` on stdin, and return its stdout.

    Raises:
        subprocess.TimeoutExpired: It ran for more than `timeout` seconds, or its CPU timer expired.
        Unreadable: It was terminated by one of CRASH_SIGNALS.
        ReaderFault: It ended with any other non-zero status.
    """
    # -P keeps the working directory, which may be an agent's, out of sys.path.
    command = [sys.executable, "-P", *arguments]
    process = subprocess.run(command, input=data, capture_output=True, env=environment, timeout=timeout)
    if process.returncode == -signal.SIGPROF:
        raise subprocess.TimeoutExpired(command, timeout)
    if -process.returncode in CRASH_SIGNALS:
        signal_name = signal.Signals(-process.returncode).name
        raise Unreadable(
            record_machine_fault(f"it crashes the reader's subprocess or exceeds its memory limit ({signal_name})")
        )
    if process.returncode:
        stderr = " ".join(process.stderr.decode(errors="replace").split())[-MAX_MESSAGE_LENGTH:]
        raise ReaderFault(f"its subprocess exited with status {process.returncode}: {stderr}".removesuffix(": "))
    return process.stdout


def parse_response(stdout: bytes) -> Any:
    """Return the `result` that a subprocess wrote to `stdout`, or raise the error that it reported."""
    try:
        response = json.loads(stdout)
    except ValueError:
        raise ReaderFault(f"its subprocess wrote {stdout[:80]!r}, which is not JSON") from None
    if "missing" in response:
        raise ModuleNotFoundError(f"No module named {response['missing']!r}", name=response["missing"])
    if "fault" in response:
        raise ReaderFault(response["fault"])
    if "unreadable" in response:
        raise Unreadable(response["unreadable"])
    return response["result"]


@lru_cache(maxsize=16)
def run_reader(module_name: str, data: bytes, options_json: str) -> bytes:
    """Return the stdout of a subprocess that reads `data`. It is cached as bytes, which no caller can modify."""
    search_path = filter(None, [os.environ.get("PYTHONPATH"), str(PACKAGE_PARENT)])
    # One thread, since numpy would reserve memory for each core.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "OPENBLAS_NUM_THREADS": "1"}
    arguments = ["-m", __name__, module_name, options_json, str(MAX_SECONDS)]
    try:
        return run_subprocess(arguments, data, MAX_SECONDS * WALL_TIME_FACTOR, environment)
    except subprocess.TimeoutExpired:
        raise Unreadable(record_machine_fault(f"it takes more than {MAX_SECONDS} s to decode")) from None


def read_in_subprocess(module_name: str, data: bytes, options: Mapping[str, Any] | None = None) -> object:
    """Call `read(data, options)` in a subprocess and return its result. `module_name` is relative to this package."""
    return parse_response(run_reader(module_name, data, json.dumps(options or {})))


def build_response(module_name: str, data: bytes, options: Mapping[str, Any]) -> dict[str, object]:
    """Call the reader in this process, and return its result or its error as a response."""
    try:
        reader = import_module(f"{__package__}.{module_name}")
        with convert_file_errors():
            return {"result": reader.read(data, options)}
    except Unreadable as error:
        return {"unreadable": str(error)}
    except ModuleNotFoundError as error:
        return {"missing": error.name}
    except Exception as error:
        return {"fault": describe_exception(error)}


if __name__ == "__main__":
    # The default action of SIGPROF ends the process, even inside native code.
    signal.setitimer(signal.ITIMER_PROF, float(sys.argv[3]))
    if resource.getrlimit(resource.RLIMIT_DATA)[1] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    json.dump(build_response(sys.argv[1], sys.stdin.buffer.read(), json.loads(sys.argv[2])), sys.stdout)
