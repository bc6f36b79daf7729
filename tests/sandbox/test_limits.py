import pytest

from pytest_rea import Bubblewrap, ReaError
from tests.sandbox.conftest import PYTHON

MIB = 1 << 20
# Each holds 40 MiB for each unit of `count`, in a way that a limit on one process's heap would miss or misjudge.
MEMORY_PROGRAMS = {
    "heap": "data = b'x' * (count * 40 << 20)",
    "several processes": "any(os.fork() == 0 for _ in range(count - 1)); data = b'x' * (40 << 20)",
    "shared mapping": "data = mmap.mmap(-1, count * 40 << 20); [data.write(b'x' * 2**20) for _ in range(count * 40)]",
    "memfd": "file = libc.memfd_create(b'data', 0); [os.write(file, b'x' * 2**20) for _ in range(count * 40)]",
    "detached System V segments": (
        "for _ in range(count):\n"
        "    address = libc.shmat(libc.shmget(0, 40 << 20, 0o600), None, 0)\n"
        "    ctypes.memset(address, 1, 40 << 20); libc.shmdt(ctypes.c_void_p(address))"
    ),
}


@pytest.mark.desktop
@pytest.mark.parametrize("kind", MEMORY_PROGRAMS)
def test_the_memory_limit_holds(run_sandboxed, kind):
    def run_program(count, seconds):
        setup = "import ctypes, mmap, os, time; libc = ctypes.CDLL(None); libc.shmat.restype = ctypes.c_void_p"
        program = f"{setup}; count = {count}\n{MEMORY_PROGRAMS[kind]}\ntime.sleep({seconds})"
        return run_sandboxed(PYTHON, "-c", program, memory_mib=100)

    assert vars(run_program(1, 0.4)) == {"status": 0, "output": "", "home_bytes": 0, "stop_reason": None}
    result = run_program(4, 30)
    assert result.stop_reason == "it exceeded the sandbox's limit of 100 MiB of memory (memory_mib)"
    assert result.status == -9


@pytest.mark.desktop
def test_memory_that_processes_share_counts_once(run_sandboxed):
    program = "import os, time; data = b'x' * (40 << 20); os.fork(); os.fork(); os.fork(); time.sleep(0.5)"
    assert run_sandboxed(PYTHON, "-c", program, memory_mib=100).stop_reason is None


START_PROCESSES = """
import os, time
for count in range(100):
    try:
        if os.fork() == 0:
            break
    except BlockingIOError:
        break
    os.write(1, b".")
time.sleep(30)
"""


@pytest.mark.desktop
def test_the_process_limit_holds(run_sandboxed):
    result = run_sandboxed(PYTHON, "-c", START_PROCESSES, max_processes=10)
    assert result.stop_reason == "it exceeded the sandbox's limit of 10 processes and threads (max_processes)"
    assert 8 <= len(result.output) < 10 + 16


@pytest.mark.desktop
@pytest.mark.parametrize("directory", ["/home/ada", "/tmp", "/dev/shm"])
def test_the_disk_limit_holds(run_sandboxed, directory):
    result = run_sandboxed("sh", "-c", f"head -c 30M /dev/zero >{directory}/file; sleep 30", disk_mib=4)
    assert result.stop_reason == "it exceeded the sandbox's limit of 4 MiB of files (disk_mib)"
    assert result.home_bytes <= 5 * MIB


@pytest.mark.desktop
def test_empty_files_are_limited_too(run_sandboxed):
    result = run_sandboxed("sh", "-c", "cd /tmp; seq 51000 | xargs touch; sleep 30")
    assert result.stop_reason == "it exceeded the sandbox's limit of 50,000 files"


@pytest.mark.desktop
def test_no_file_system_can_be_added_but_a_browser_gets_its_namespaces(run_sandboxed):
    assert run_sandboxed("unshare", "--user", "--map-root-user", "--mount", "true").status == 1
    assert run_sandboxed("unshare", "--user", "--map-root-user", "--net", "--pid", "--fork", "true").status == 0


@pytest.mark.parametrize("value", [0, -1, 1.5, "8", True, 1 << 40])
def test_a_bad_limit_is_refused(value):
    with pytest.raises(ReaError, match=r"^disk_mib must be an integer from 1 to"):
        Bubblewrap(disk_mib=value)


def test_a_limit_defaults_to_its_variable(monkeypatch):
    monkeypatch.setenv("REA_SANDBOX_MEMORY_MIB", "512")
    assert (Bubblewrap().get_limit("memory_mib"), Bubblewrap(memory_mib=64).get_limit("memory_mib")) == (512, 64)
    monkeypatch.setenv("REA_SANDBOX_MEMORY_MIB", "2G")
    with pytest.raises(ReaError, match=r"^REA_SANDBOX_MEMORY_MIB must be an integer .* not '2G'"):
        Bubblewrap().get_limit("memory_mib")


@pytest.mark.parametrize("value", [None, "/srv", [5]])
def test_paths_that_are_not_a_list_of_paths_are_refused(value):
    with pytest.raises(ReaError, match=r"^hidden_paths must be a list of paths"):
        Bubblewrap(hidden_paths=value)
