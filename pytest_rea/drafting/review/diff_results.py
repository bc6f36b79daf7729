"""The result of `rea diff`, as JSON and as text that fits a screen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from posixpath import basename, dirname
from typing import Any, Literal, NamedTuple

from pytest_rea.changes.entries.entry import DiffEntry
from pytest_rea.changes.value_summaries import escape_text, join_within

MAX_LINE_COUNT = 40
# More files than this that were moved, copied or removed alike share one heading.
MAX_FILES_UNGROUPED = 4
# At most this many lines go to the details of one entry, so that a long table does not fill the screen.
MAX_DETAILS_SHOWN = 12
NAMES_LENGTH = 140


class FileDiff(NamedTuple):
    # A directory's path ends in a slash.
    path: str
    change: Literal["added", "removed", "changed", "moved", "copied"]
    # The file that this one was moved or copied from, or of which it is an edited copy.
    origin: str | None = None
    entries: Sequence[DiffEntry] = ()

    @property
    def is_only_saved(self) -> bool:
        return self.change == "changed" and not self.entries

    @property
    def heading(self) -> str:
        path = escape_text(self.path)
        if self.origin is None:
            return f"{path}: {self.change}"
        relation = "added, a copy of" if self.change == "added" else f"{self.change} from"
        return f"{path}: {relation} {escape_text(self.origin)}" + (" with these changes" if self.entries else "")

    def as_json(self) -> dict[str, Any]:
        changes = [
            {
                "location": entry.location,
                "description": entry.description,
                "details": list(entry.details),
                "detail_count": entry.detail_count,
            }
            for entry in self.entries
        ]
        return {"path": self.path, "change": self.change, "origin": self.origin, "changes": changes}


class Section(NamedTuple):
    heading: str
    entries: Sequence[DiffEntry]


def describe_file_group(files: Sequence[FileDiff]) -> Section:
    """Return one section for `files`, which have the same change and no entries."""
    first = files[0]
    by_route: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for file in files:
        name, origin = basename(file.path) or file.path, file.origin or file.path
        is_renamed = basename(origin) != basename(file.path)
        by_route[dirname(origin), dirname(file.path)].append(f"{basename(origin)} → {name}" if is_renamed else name)
    entries = []
    for (source, target), names in by_route.items():
        route = f"{target or '~'}/" if source == target else f"{source or '~'}/ → {target or '~'}/"
        names = list(map(escape_text, names))
        listed = join_within(names, len(names), NAMES_LENGTH)
        if listed == ", ".join(names):
            entries.append(DiffEntry(escape_text(route), listed))
        else:
            entries.append(DiffEntry(escape_text(route), f"{len(names):,} files", names, len(names)))
    return Section(f"{len(files):,} files {first.change}", entries)


def list_sections(files: Sequence[FileDiff]) -> Iterator[Section]:
    """Yield a section for each file that has entries, and then for the others, grouped where they are many."""
    groups: defaultdict[tuple[str, bool], list[FileDiff]] = defaultdict(list)
    for file in files:
        if file.entries:
            yield Section(file.heading, sorted(file.entries, key=lambda entry: entry.is_minor))
        else:
            groups[file.change, file.path.endswith("/")].append(file)
    for (change, is_directory), group in groups.items():
        if len(group) <= MAX_FILES_UNGROUPED:
            yield from (Section(file.heading, ()) for file in group)
        elif is_directory:
            paths = join_within((escape_text(file.path) for file in group), len(group), 2 * NAMES_LENGTH)
            yield Section(f"{len(group):,} directories {change}: {paths}", ())
        else:
            yield describe_file_group(group)


def merge_sections(sections: list[Section], line_count: int) -> list[Section]:
    """Return `sections`, with those that `line_count` lines cannot show replaced by one that names them."""
    kept_count = line_count // 4
    if len(sections) <= kept_count + 1 or sum(1 + min(len(each.entries), 3) for each in sections) <= line_count:
        return sections
    # The groups of moved and removed files come last, and say the most in a line.
    kept, others = sections[: kept_count - 3], sections[kept_count - 3 : -3]
    names = join_within((section.heading for section in others), len(others), 2 * NAMES_LENGTH, "; ")
    return [*kept, Section(f"{len(others):,} more: {names}", ()), *sections[-3:]]


def count_shown_entries(sections: Sequence[Section], line_count: int) -> list[int]:
    """Return how many entries of each section fit in `line_count` lines. The sections take turns."""
    if sum(len(section.entries) for section in sections) <= line_count:
        return [len(section.entries) for section in sections]
    counts = [0] * len(sections)
    # Each section that is cut needs a line that says so.
    line_count -= sum(bool(section.entries) for section in sections)
    for turn in zip_longest(*(section.entries for section in sections)):
        for index, entry in enumerate(turn):
            if entry and line_count > 0:
                counts[index] += 1
                line_count -= counts[index] < len(sections[index].entries)
    return counts


def count_shown_details(entries: Sequence[DiffEntry], line_count: int) -> dict[int, int]:
    """Return how many details of each entry, by its id, fit in `line_count` further lines. Short lists come first."""
    counts = {}
    pending = sorted((entry for entry in entries if entry.details), key=lambda entry: entry.detail_count)
    for index, entry in enumerate(pending):
        share = min(line_count // max((len(pending) - index + 1) // 2, 1), 2 * MAX_DETAILS_SHOWN)
        if entry.detail_count <= min(share, len(entry.details)) and not (entry.is_minor and entry.is_summary):
            counts[id(entry)] = entry.detail_count
            line_count -= entry.detail_count - entry.is_summary
        elif not entry.is_summary and (count := min(line_count // (len(pending) - index) - 1, MAX_DETAILS_SHOWN)) > 0:
            counts[id(entry)] = count
            line_count -= count + 1
    return counts


def format_entry(entry: DiffEntry, detail_count: int) -> Iterator[str]:
    if entry.is_summary and detail_count:
        yield from (f"  {detail}" for detail in entry.details)
        return
    yield f"  {entry.text}"
    yield from (f"    {detail}" for detail in entry.details[:detail_count])
    if 0 < detail_count < entry.detail_count:
        yield f"    and {entry.detail_count - detail_count:,} more"


def format_whole(files: Sequence[FileDiff]) -> Iterator[str]:
    for file in files:
        yield file.heading
        for entry in file.entries:
            yield from format_entry(entry, len(entry.details))


def format_screenful(files: Sequence[FileDiff], line_count: int) -> Iterator[str]:
    sections = merge_sections(list(list_sections(files)), line_count)
    line_count -= len(sections)
    entry_counts = count_shown_entries(sections, line_count)
    shown = [section.entries[:count] for section, count in zip(sections, entry_counts, strict=True)]
    line_count -= sum(
        min(len(section.entries), count + 1) for section, count in zip(sections, entry_counts, strict=True)
    )
    detail_counts = count_shown_details([entry for entries in shown for entry in entries], line_count)
    for section, entries in zip(sections, shown, strict=True):
        yield section.heading
        for entry in entries:
            yield from format_entry(entry, detail_counts.get(id(entry), 0))
        if omitted := section.entries[len(entries) :]:
            locations = dict.fromkeys(entry.location or "the file" for entry in omitted)
            names = join_within(locations, len(locations), NAMES_LENGTH, "; ")
            yield f"  {len(omitted):,} more, which --all shows: {names}"


@dataclass(frozen=True)
class Diff:
    """The changes between two states of a home."""

    files: Sequence[FileDiff]
    # The changes that were taken for the application's own, and its backups and hidden files.
    incidental_files: Sequence[FileDiff]
    # A phrase for each kind of change that `files` leaves out.
    omitted: Sequence[str]
    # Whether the entries have all their details.
    is_complete: bool

    def as_json(self) -> dict[str, Any]:
        return {
            "files": [file.as_json() for file in self.files],
            "incidental_files": [file.as_json() for file in self.incidental_files],
            "omitted": list(self.omitted),
        }

    def as_text(self) -> str:
        """Return at most `MAX_LINE_COUNT` lines, or everything if the diff `is_complete`."""
        lines = list(format_whole(self.files) if self.is_complete else format_screenful(self.files, MAX_LINE_COUNT - 1))
        lines = lines or ["No visible change."]
        if self.is_complete and self.incidental_files:
            lines += ["", "Changes by the application:", *format_whole(self.incidental_files)]
        if self.omitted:
            lines.append(f"Not taken for the edit: {'; '.join(self.omitted)}")
        return "\n".join(lines)
