"""Counts the failures to read a file that depend on the machine, such as a timeout. No cache may keep their results."""

machine_fault_count = 0


def record_machine_fault(cause: str) -> str:
    """Count a failure that may not recur with the same file, and return its message `cause`."""
    global machine_fault_count
    machine_fault_count += 1
    return cause


def get_machine_fault_count() -> int:
    return machine_fault_count
