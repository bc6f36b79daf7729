"""Whether a saved document still says what the seed said. A re-save with an edit in it would mislead every guard."""

import re
from collections.abc import Iterator
from functools import lru_cache

from pytest_rea.grading.values import to_plain
from pytest_rea.readings.state import FileEntry, FileViews
from pytest_rea.views.files import MemoryFiles

# Ids, times and sizes hold digits, and any save may change them.
WORD = re.compile(r"\b[^\W\d_]+\b")


# A re-save compares the same three versions of a document several times.
@lru_cache(maxsize=3)
def build_file_entry(path: str, data: bytes) -> FileEntry:
    return FileViews(MemoryFiles({path: data}))[path]


def iterate_texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from iterate_texts(member)


def read_content(file: FileEntry) -> object:
    """Return the best reading of `file` that does not hide its source, or else its view."""
    shown = file.readings[file.strict_reading] if file.strict_reading else file
    return to_plain(shown["view"])


def read_text(file: FileEntry) -> str:
    return "\n".join(iterate_texts(read_content(file)))


def reads_as_end(path: str, seed: bytes, saved: bytes, end: bytes | None) -> bool:
    """Return whether `saved` is equivalent to `end`: the edit was repeated, or no reading shows it."""
    if end is None or saved == seed:
        return False
    return (
        read_content(build_file_entry(path, end))
        == read_content(build_file_entry(path, saved))
        != read_content(build_file_entry(path, seed))
    )


def doubt_about(path: str, seed: bytes, saved: bytes, may_lose: float) -> str | None:
    """Return why `saved` may be more than a re-save, or None. Saving may drop the share `may_lose` of the words."""
    if saved == seed:
        return None
    before, after = build_file_entry(path, seed), build_file_entry(path, saved)
    if not saved or (before["format"], before.strict_reading) != (after["format"], after.strict_reading):
        return f"{path} was saved in another format"
    old_text, new_text = read_text(before), read_text(after)
    if before["format"] == "text" and not before.strict_reading:
        return None if old_text.split() == new_text.split() else f"the text of {path} changed"
    words = set(WORD.findall(old_text))
    lost = sorted(words - set(WORD.findall(new_text)))
    if len(lost) > may_lose * len(words):
        return f"{path} lost {len(lost)} of its {len(words)} words, such as {lost[0][:40]!r}"
    return None
