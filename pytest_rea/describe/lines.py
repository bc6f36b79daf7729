"""A text file's change, suggestions and guards."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from pytest_rea.changes.noise.value_patterns import STAMP_IN_TEXT, holds_stamp, is_stamp, is_uuid
from pytest_rea.describe.elements import MAX_TEXT_LENGTH
from pytest_rea.describe.listing import MAX_ITEMS, net_change
from pytest_rea.describe.spec_names import LETTER
from pytest_rea.describe.suggestions import Suggestion
from pytest_rea.grading.host_names import Host
from pytest_rea.tasks.capture_validation import named_part_of

MAX_LINES_PER_CHECK = 10
MAX_ITEMS_GUARDED = 4
MAX_NEIGHBOURS_GUARDED = 2
MAX_LINES_SEARCHED = 200
MARKER = re.compile(r"\s*(?:(?:[-*+•] +)?\[.?\]|[-*+•]|\d+[.)])(?=\s)")
WORD = re.compile(r"[^\W\d_]{2}")


def marker_of(line: str) -> str | None:
    """With its indent. The numbers of a numbered list are all one marker."""
    return re.sub(r"\d+", "1", marker[0]) if (marker := MARKER.match(line)) else None


class LineChange:
    """The specification counts each distinct line and pairs none, so a line that moved is no change."""

    def __init__(self, before: list[str], after: list[str], host: Host) -> None:
        self.before, self.after, self.host = before, after, host
        self.old, self.new = Counter(before), Counter(after)
        self.added = [line for line in self.new if line not in self.old]
        self.removed = [line for line in self.old if line not in self.new]
        self.recounted = [line for line, count in self.new.items() if self.old.get(line, count) != count]

    @property
    def is_order_only(self) -> bool:
        return not (self.added or self.removed or self.recounted)

    @property
    def is_all_noise(self) -> bool:
        edited = self.added + self.removed
        return bool(edited) and not self.recounted and all(map(self.is_restamped, edited))

    def net_change(self, complete: bool) -> dict[str, Any]:
        items = {"added": self.added, "removed": self.removed, "changed": []}
        counts = [
            {"line": line, "baseline": self.old[line], "final": self.new[line]} for line in self.recounted[:MAX_ITEMS]
        ]
        change = net_change("lines", {kind: (lines, len(lines)) for kind, lines in items.items()}, complete)
        return change | {"line_counts": counts}

    @cached_property
    def restamped(self) -> set[str]:
        """The lines, without their times, that differ between the ends in nothing else."""
        added, removed = ({STAMP_IN_TEXT.sub("", line) for line in lines} for lines in (self.added, self.removed))
        return added & removed

    def is_restamped(self, line: str) -> bool:
        return is_stamp(line) or (holds_stamp(line) and STAMP_IN_TEXT.sub("", line) in self.restamped)

    def names_host(self, line: str) -> bool:
        return bool(named_part_of(self.host, line, as_word=False))

    @property
    def is_all_host(self) -> bool:
        return bool(edited := self.added + self.removed) and all(map(self.names_host, edited))

    def telling(self, lines: list[str]) -> list[str]:
        kept = [line for line in lines if len(line) <= MAX_TEXT_LENGTH and not self.is_restamped(line)]
        if len(kept) <= MAX_LINES_SEARCHED:
            # No task may hold such a line, and it must not cost the others their check.
            kept = [line for line in kept if not self.names_host(line)]
        # A blank line, or a new one with a time in it, is checked only where the change holds nothing better.
        return [line for line in kept if line.strip() and not holds_stamp(line)] or kept

    def suggestions(self) -> Iterator[Suggestion]:
        for kind, lines in (("lines_present", self.added), ("lines_absent", self.removed)):
            if 0 < len(telling := self.telling(lines)) <= MAX_LINES_PER_CHECK:
                yield Suggestion({"kind": kind, "lines": telling})
        for line in self.recounted:
            if LETTER.search(line) and len(line) <= MAX_TEXT_LENGTH and not holds_stamp(line):
                yield Suggestion({"kind": "line_count", "exact": line, "equals": self.new[line]})

    def is_worth_guarding(self, line: str) -> bool:
        is_kept = (
            self.old.get(line) == self.new.get(line) and len(line) <= MAX_TEXT_LENGTH and not self.names_host(line)
        )
        is_stamped = holds_stamp(line) or any(is_stamp(word) or is_uuid(word) for word in re.split(r"[\s=\"']", line))
        return is_kept and WORD.search(line) is not None and not is_stamped

    def guards(self) -> Iterator[Suggestion]:
        added, removed = self.telling(self.added), self.telling(self.removed)
        edited = added or removed or self.recounted
        lines = self.before if removed and not added else self.after
        if not edited:
            return
        at = lines.index(edited[0])
        sides = (
            range(at - 1, max(at - MAX_LINES_SEARCHED, -1), -1),
            range(at + 1, min(at + MAX_LINES_SEARCHED, len(lines))),
        )

        def nearest(places: list[int], most: int) -> list[str]:
            worthy = (n for n in sorted(places, key=lambda n: abs(n - at)) if self.is_worth_guarding(lines[n]))
            return list(dict.fromkeys(lines[n] for n in sorted(islice(worthy, most))))

        in_list = [n for side in sides for n in takewhile(lambda n: marker_of(lines[n]), side)]
        marker = marker_of(lines[at])
        items = nearest([n for n in in_list if marker_of(lines[n]) == marker], MAX_ITEMS_GUARDED)
        if guarded := items or nearest([n for side in sides for n in side], MAX_NEIGHBOURS_GUARDED):
            yield Suggestion({"kind": "lines_present", "lines": guarded})
