"""Finds edits to the source text of a file that its reading does not show, such as a change of Markdown's bullets."""

import re
from collections.abc import Iterator
from itertools import islice

from pytest_rea.grading.diff.pairing import align, gaps
from pytest_rea.grading.values import to_plain
from pytest_rea.readings.reading import OpenFile
from pytest_rea.views.limits import MIB, Unreadable

# Each line that is tested costs one parse of the file, so these bound the number of lines and the bytes parsed.
MAX_LINES_TESTED = 50
MAX_BYTES_PARSED = MIB
PADDING = re.compile(rb"\s+|(?<=-)-+")
MARKUP = re.compile(rb"[^A-Za-z0-9\x80-\xff]+")


def pair_lines(before: list[bytes], after: list[bytes]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of lines that have the same words, and then those of lines that were replaced one for one."""
    pairs = align([MARKUP.sub(b"", line) for line in before], [MARKUP.sub(b"", line) for line in after])
    yield from pairs
    for removed, added in gaps(pairs, range(len(before)), range(len(after))):
        if len(removed) == len(added):
            yield from zip(removed, added, strict=True)


def has_hidden_markup_edit(before: OpenFile, after: OpenFile, name: str) -> bool:
    """Return whether reverting one edited line of `after` leaves its content in the reading `name` the same.

    Padding and indentation are left out, since an editor adjusts them around another edit. Both files are UTF-8.
    """
    content = to_plain(after.read_content(name))
    old_lines, new_lines = before.data.split(b"\n"), after.data.split(b"\n")
    edited_pairs = (
        (old_index, new_index)
        for old_index, new_index in pair_lines(old_lines, new_lines)
        if PADDING.sub(b"", old_lines[old_index]) != PADDING.sub(b"", new_lines[new_index])
    )
    line_limit = min(MAX_LINES_TESTED, 1 + MAX_BYTES_PARSED // (len(after.data) + 1))
    for old_index, new_index in islice(edited_pairs, line_limit):
        reverted = b"\n".join([*new_lines[:new_index], old_lines[old_index], *new_lines[new_index + 1 :]])
        try:
            if to_plain(OpenFile(after.source._replace(data=reverted)).read_content(name)) == content:
                return True
        except Unreadable:
            # The reading shows this line, since reverting it damages the file.
            continue
    return False
