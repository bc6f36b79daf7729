"""Names that are safe as a directory, a host or an id on every system."""

import re

PORTABLE_NAME = r"^[a-z0-9]+(-[a-z0-9]+)*$"
RESERVED_NAME = r"^([0-9]+|0x[0-9a-f]+|con|prn|aux|nul|com[1-9]|lpt[1-9])$"
# A task file may have one of these names, but REA refuses it, and so do new drafts and environments.
DISCOURAGED_NAMES = ("com0", "lpt0")
MAX_NAME_LENGTH = 63
MAX_ENVIRONMENT_NAME_LENGTH = 48


def is_portable(name: str) -> bool:
    if len(name) > MAX_NAME_LENGTH or name in DISCOURAGED_NAMES or re.match(RESERVED_NAME, name):
        return False
    return bool(re.fullmatch(PORTABLE_NAME, name))


def environment_name(program: str) -> str:
    """From a desktop entry's id or an executable's path: `org.xfce.mousepad` gives `mousepad`."""
    name = program.rpartition("/")[2]
    *owners, last = name.split(".")
    is_reverse_domain = len(owners) >= 2 and all(owner[:1].isalpha() for owner in owners)
    name = last if is_reverse_domain else re.sub(r"[-_][0-9][0-9.]*$", "", name)
    name = re.sub(r"[^a-z0-9]+", "-", name.lower()).lstrip("-")[:MAX_ENVIRONMENT_NAME_LENGTH].rstrip("-") or "app"
    return name if is_portable(name) else f"app-{name}"
