"""The home, user and host that a recording was made on, and their respelling in text."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote


class Host(NamedTuple):
    """The home directory's path, the user name and the host name of a machine."""

    home: str | None = None
    user: str | None = None
    hostname: str | None = None


SHIPPED_HOST = Host("/home/user", "user", "localhost")

# A percent escape ends in a digit or a letter, yet what follows it starts a new word.
AFTER_ESCAPE = r"(?<=%[0-9A-Fa-f]{2})"
HOST_END = r"(?![\w-]|\.\w)"


def path_spellings(path: str) -> list[str]:
    """As the various kinds of URL have it, and as it is. A directory's name need not be UTF-8."""
    escaped = quote(path, safe="", errors="surrogateescape")
    return [escaped, escaped.replace("%2F", "%2f"), escaped.replace("%2F", "/"), path]


class HostRewriter:
    """Replaces each old host's home, `user@host` and host name with the new host's, in one pass.

    A part that the new host lacks is left as it is. A bare user name is never replaced: it is too often a word.
    """

    def __init__(self, old_hosts: Iterable[Host], new: Host = SHIPPED_HOST) -> None:
        # Each spelling, with its pattern and its replacement.
        rules: dict[str, tuple[str, str]] = {}
        for old in old_hosts:
            if (home := (old.home or "").rstrip("/")) and new.home:
                for spelled, replacement in zip(path_spellings(home), path_spellings(new.home), strict=True):
                    rules[spelled] = (re.escape(spelled) + r"(?![\w.@+~-])", replacement)
            if old.hostname and new.hostname:
                rules[old.hostname] = (
                    rf"(?:(?<![\w.-])|{AFTER_ESCAPE}){re.escape(old.hostname)}{HOST_END}",
                    new.hostname,
                )
                for at in ("@", "%40") if old.user and new.user else ():
                    login = f"{old.user}{at}{old.hostname}"
                    rules[login] = (
                        rf"(?:(?<![\w.+-])|{AFTER_ESCAPE}){re.escape(login)}{HOST_END}",
                        f"{new.user}{at}{new.hostname}",
                    )
        self.spellings = sorted(rules, key=len, reverse=True)
        self.replacements = {spelled: replacement for spelled, (_, replacement) in rules.items()}
        self.pattern = "|".join(rules[spelled][0] for spelled in self.spellings)

    def __call__(self, text: str) -> str:
        for spelled in self.spellings:
            if spelled in text:
                return re.sub(self.pattern, lambda match: self.replacements[match[0]], text)
        return text
