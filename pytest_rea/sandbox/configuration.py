"""What `bubblewrap.py` passes to the script `supervisor.py`."""

from typing import TypedDict


class Configuration(TypedDict):
    """The input of the supervisor. It holds only the types that `marshal` can write."""

    owner_pid: int
    # The bwrap command line, without the command to run.
    arguments: list[str]
    # The content of each generated file, by its path inside.
    generated_files: dict[str, str]
    uid_map: str
    gid_map: str
    # The mount points of the writable file systems.
    writable_directories: list[str]
    memory_mib: int
    max_processes: int
    disk_mib: int
