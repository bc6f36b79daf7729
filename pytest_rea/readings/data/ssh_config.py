"""The `ssh-config` reading: the `blocks` of OpenSSH's client configuration, each with its `header` and `directives`.

Not visible: indentation, the case of keywords, and any order that has no effect.
"""

import re
from itertools import groupby
from typing import NamedTuple

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.data.text import may_be_text
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.encodings import decode_utf8

DIRECTIVE = re.compile(r"([^\s=]*)\s*=?\s*(.*)", re.DOTALL)
LITERAL_HOSTS = re.compile(r"host [\w. -]+")
# The result of these depends on their index among the other directives.
ORDERED_KEYWORDS = frozenset({"include", "ignoreunknown", "proxycommand", "proxyjump"})


class Block(NamedTuple):
    # The `Host` or `Match` line. It is empty for the directives before the first such line.
    header: str
    # Each is a keyword in lowercase and its argument.
    directives: list[tuple[str, str]]


def parse_blocks(text: str) -> list[Block]:
    """Return the blocks of `text` in file order, without comments and blank lines."""
    blocks = [Block("", [])]
    for line in map(str.strip, text.split("\n")):
        match = DIRECTIVE.fullmatch(line)
        if not line or line.startswith("#") or not match:
            continue
        keyword, argument = match[1].lower(), match[2]
        if keyword in ("host", "match"):
            blocks.append(Block(f"{keyword} {argument}", []))
        else:
            blocks[-1].directives.append((keyword, argument))
    return blocks


def has_literal_hosts(block: Block) -> bool:
    return LITERAL_HOSTS.fullmatch(block.header) is not None


def sort_independent_blocks(blocks: list[Block]) -> list[Block]:
    """Sort each run of `blocks` in which no host matches twice. For a host that does, the first value applies."""
    sorted_blocks: list[Block] = []
    for is_literal, group in groupby(blocks, has_literal_hosts):
        run = list(group)
        hosts = [host for block in run for host in block.header.lower().split()[1:]]
        is_independent = is_literal and len(set(hosts)) == len(hosts)
        sorted_blocks += sorted(run) if is_independent else run
    return sorted_blocks


def read(file: OpenFile) -> object:
    blocks = []
    for header, directives in sort_independent_blocks(parse_blocks(decode_utf8(file.data))):
        if ORDERED_KEYWORDS.isdisjoint(keyword for keyword, _ in directives):
            # The sort is stable, so the arguments of a repeated keyword keep their order.
            directives.sort(key=lambda directive: directive[0])
        blocks.append({"header": header, "directives": list(map(" ".join, directives))})
    return {"blocks": blocks}


# It is never a file's best reading. Only the `ssh-syntax` decision selects it.
SSH_CONFIG = Reading("ssh-config", lambda file: False, read, Traits(is_all_content=False), can_read=may_be_text)


@hookimpl
def rea_readings() -> list[Reading]:
    return [SSH_CONFIG]
