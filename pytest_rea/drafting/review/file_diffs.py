"""The entries for one file that is new or that changed, in the reading that shows it best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import ne
from posixpath import splitext
from typing import Any

from pytest_rea.changes.entries.entry import DiffEntry, EntryLimits
from pytest_rea.changes.entries.members import MemberEntries
from pytest_rea.changes.entries.pages import describe_new_pages, describe_page_regions
from pytest_rea.changes.entries.pictures import format_size, list_picture_entries
from pytest_rea.changes.entries.sheet_alignment import align_workbook
from pytest_rea.changes.entries.tracks import choose_track_source, describe_tracks
from pytest_rea.changes.entries.workbooks import WorkbookEntries
from pytest_rea.changes.locations import VIEW_METADATA_KEYS, Location
from pytest_rea.changes.media_sources import MEDIA_READINGS, rank_sources
from pytest_rea.changes.value_changes import ValueChange, find_changes_between
from pytest_rea.changes.value_summaries import escape_text, is_opaque, summarize_value
from pytest_rea.changes.versions import versions_of
from pytest_rea.drafting.checks.content_options import ARCHIVE, open_members
from pytest_rea.drafting.classification.documents import build_change_key
from pytest_rea.drafting.review.noise import RecordingNoise, build_declared_options
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.grading.documents import Document
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.values import ARRAYS, CONTAINERS
from pytest_rea.readings.data.text import TEXT
from pytest_rea.readings.state import FileEntry
from pytest_rea.tasks.case import Case

IMAGE, PDF, MEDIA = MEDIA_READINGS
MAX_LEAVES_COUNTED, MAX_MEMBERS_OPENED = 10_000, 20
TEXT_PROPERTIES = ("line_ends", "final_line_end", "byte_order_mark")


@dataclass
class FileComparison:
    entries: list[DiffEntry] = field(default_factory=list)
    # The changes that were taken for the application's own.
    noise_entries: list[DiffEntry] = field(default_factory=list)
    # How many values a save with no edit changes.
    saving_count: int = 0
    # For a new file, the file of the seed that `entries` compare it with.
    origin: str | None = None
    # The two versions that were compared, if one reading serves for both.
    documents: tuple[Document, Document] | None = None
    # What `entries` describe, after the rows and columns of a workbook were aligned.
    changes: Sequence[ValueChange] = ()


def open_document(entry: FileEntry, reading: str | None) -> Document | None:
    if entry.sha256 is None:
        return None
    format_name = (entry.readings[reading] if reading else entry)["format"]
    return readable_document({entry.path: entry}, entry.path, reading, format_name)


def open_both(before: FileEntry, after: FileEntry, *preferred: str | None) -> tuple[Document, Document] | None:
    """Return both files in the first of the `preferred` readings, or else the best, that serves for both."""
    for reading in dict.fromkeys([*preferred, *before.readings.list_suitable(), *after.readings.list_suitable(), None]):
        old, new = open_document(before, reading), open_document(after, reading)
        if old and new and old.format == new.format:
            return old, new
    return None


def count_leaves(location: Location) -> int:
    return sum(1 for _ in islice(location.leaves(), MAX_LEAVES_COUNTED))


def is_mostly_unchanged(after: Document, changes: Sequence[ValueChange]) -> bool:
    """Return whether `changes` wrote less than half of `after`."""
    written = (change.after for change in islice(changes, MAX_LEAVES_COUNTED) if change.after)
    return 2 * sum(map(count_leaves, written)) < count_leaves(Location(after.view))


def is_assembled(pdf: Document, changes: Sequence[ValueChange]) -> bool:
    """Return whether `changes` added pages to `pdf`, or removed more than they left."""
    kinds = [change.kind for change in changes if change.location.trail[:-1] == ("pages",)]
    return "added" in kinds or kinds.count("removed") >= len(pdf.view["pages"])


def describe_properties(properties: dict[str, Any], length: int) -> str:
    """Return the summary of a new file's own `properties`. That of a picture starts with its format and size."""
    if "likeness" not in properties:
        return summarize_value(properties, length)
    others = {key: value for key, value in properties.items() if key not in ("format", "width", "height")}
    size = format_size((properties["width"], properties["height"]))
    return f"{properties['format']} picture, {size}, {summarize_value(others, length)}"


def describe_bytes(entry: FileEntry) -> str:
    """Return the size of `entry`, and the error if it cannot be read."""
    reading = entry.best_reading if entry.sha256 else None
    error = entry.get("error") or (reading and entry.readings[reading].get("error"))
    size = [f"{len(entry.data):,} bytes"] if isinstance(entry.data, bytes) else []
    if reading == IMAGE and (storage := entry.readings["storage"]["view"]) and "colour_count" in storage:
        size.append(f"{storage['colour_count']} colours")
    return ", ".join([*size, f"cannot be read: {escape_text(error)}"] if error else size)


def list_text_entries(before: FileEntry, after: FileEntry) -> Iterator[DiffEntry]:
    """Yield the changes to the encoding and the line ends of a text file, which its lines do not show."""
    old, new = (open_document(entry, TEXT.name) for entry in (before, after))
    if new and not old and before.best_reading is None and before["format"] == "binary":
        yield DiffEntry("encoding", "converted to UTF-8")
    for key in TEXT_PROPERTIES if old and new else ():
        if old and new and old.view[key] != new.view[key] and "none" not in (old.view[key], new.view[key]):
            description = f"{summarize_value(old.view[key])} → {summarize_value(new.view[key])}"
            yield DiffEntry(key.replace("_", " "), description)


class FileDiffer:
    def __init__(
        self, case: Case, limits: EntryLimits, hosts: Sequence[Host], noise: RecordingNoise | None = None
    ) -> None:
        self.case = case
        self.limits = limits
        self.hosts = hosts
        self.noise = noise or RecordingNoise(case)

    def list_preferred_readings(self, path: str) -> list[str | None]:
        """Return the reading in which a draft would check `path`, if the end has that file."""
        is_recorded = path in self.case.end and self.case.end[path].sha256 is not None
        versions = versions_of(self.case, path) if is_recorded else None
        return [versions.reading] if versions else []

    def find_changes(self, old: Document, new: Document, options: dict[str, Any]) -> list[ValueChange]:
        return find_changes_between(old, new, self.hosts, **options)

    def list_entries(self, changes: Sequence[ValueChange], document: Document) -> list[DiffEntry]:
        builder = WorkbookEntries if document.traits.has_cells else MemberEntries
        return list(builder(document.traits, self.limits).list_entries(changes))

    def list_media_entries(self, before: FileEntry, after: FileEntry, changes: list[ValueChange]) -> list[DiffEntry]:
        """Return the entries for the `changes` to digests and likenesses, from the content of the two files."""
        reading = after.best_reading
        if reading == IMAGE:
            return list(list_picture_entries(after, [before]))
        if reading == MEDIA:
            return list(describe_tracks(before, after, reading))
        if reading == PDF:
            pages = [change.pairs[1] for change in changes if change.location.key == "likeness"]
            index_pairs = [(int(old.key), int(new.key)) for old, new in pages]
            return list(describe_page_regions(before, after, reading, index_pairs))
        old_members, members = ({member.path: member for member in open_members(each)} for each in (before, after))
        entries = []
        for index, change in enumerate(changes):
            old_name, name = (member.value["name"] for member in change.pairs[1])
            inner = []
            if index < MAX_MEMBERS_OPENED and old_name in old_members and name in members:
                inner = self.compare_files(old_members[old_name], members[name], is_member=True).entries
            details = [entry.text for entry in inner]
            entries.append(DiffEntry(f"the member {escape_text(name)}", "changed", details, len(details)))
        return entries

    def describe_changes(
        self, before: FileEntry, after: FileEntry, new: Document, changes: list[ValueChange]
    ) -> list[DiffEntry]:
        reading = after.best_reading
        if reading not in (*MEDIA_READINGS, ARCHIVE) or before.best_reading != reading:
            return self.list_entries(changes, new)
        stated: list[ValueChange] = []
        opaque: list[ValueChange] = []
        for change in changes:
            is_content = is_opaque(change.location.value, change.location.key) or change.location.key == "sharpness"
            (opaque if is_content else stated).append(change)
        if reading in (PDF, ARCHIVE):
            # A page whose text or rotation changed looks different for that reason.
            explained = {change.location.trail[:2] for change in stated if len(change.location.trail) == 3}
            paired = [change for change in opaque if change.kind == "changed" and len(change.location.trail) == 3]
            stated += [change for change in opaque if change not in paired]
            opaque = [change for change in paired if reading == ARCHIVE or change.location.trail[:2] not in explained]
        entries = [*self.list_entries(stated, new), *self.list_media_entries(before, after, opaque)]
        old_size, size = describe_bytes(before), describe_bytes(after)
        if reading != ARCHIVE and entries and old_size != size:
            entries.append(DiffEntry("file size", f"{old_size} → {size}", is_minor=True))
        return entries

    def compare_files(
        self, before: FileEntry, after: FileEntry, resaved: FileEntry | None = None, is_member: bool = False
    ) -> FileComparison:
        """Return the changes from `before` to `after`, without those that lead from `before` to `resaved`."""
        preferred = [] if is_member else self.list_preferred_readings(after.path)
        documents = open_both(before, after, *preferred)
        if documents is None:
            sizes = DiffEntry("", f"no reading shows the change: {describe_bytes(before)} → {describe_bytes(after)}")
            return FileComparison(list(list_text_entries(before, after)) or [sizes])
        old, new = documents
        declared = build_declared_options(new)
        comparison, saving = FileComparison(), []
        saved = open_both(resaved, after, *preferred) if resaved and resaved.sha256 != before.sha256 else None
        if resaved and saved and saved[1].traits == new.traits and saved[1].format == new.format:
            saving = self.find_changes(saved[0], old, declared)
            before, old = resaved, saved[0]
        comparison.saving_count = len(saving)
        comparison.documents = old, new
        if new.traits.has_cells:
            aligned_view, comparison.entries = align_workbook(old.view, new.view)
            old = old._replace(view=aligned_view)
        changes = self.find_changes(old, new, declared)
        options = declared if is_member or not changes else self.noise.build_options(after.path, new)
        if options != declared:
            all_changes, changes = changes, self.find_changes(old, new, options)
            # A renamed id differs for the comparison although its text is the same.
            changes = [change for change in changes if change.kind != "changed" or ne(*change.values)]
            shown = {change.location.trail for change in changes}
            noise = [change for change in all_changes if change.location.trail not in shown]
            comparison.noise_entries = self.list_entries(noise, new)
        if saving:
            # Where the end has the seed's value, only the re-save differs.
            kept = set(map(build_change_key, saving))
            changes = [change for change in changes if build_change_key(change) not in kept]
        comparison.changes = changes
        if changes or after.best_reading in MEDIA_READINGS:
            entries = self.describe_changes(before, after, new, changes)
            comparison.entries += entries or ([DiffEntry("", "its content changed slightly")] if changes else [])
        if after["format"] in ("text", "keyfile") and not new.traits.has_cells:
            comparison.entries += list_text_entries(before, after)
        return comparison

    def list_originals(self) -> list[FileEntry]:
        seed, withheld = self.case.seed, self.case.withheld_files
        return [seed[path] for path in seed if not path.startswith(".") and path not in withheld]

    def find_original(self, entry: FileEntry, originals: Sequence[FileEntry]) -> FileEntry | None:
        """Return the one of `originals` of which the new file `entry` is an edited copy."""
        suffix = splitext(entry.path)[1]
        for original in rank_sources(entry, (each for each in originals if splitext(each.path)[1] == suffix)):
            if documents := open_both(self.case.resaved.get(original.path) or original, entry):
                old, new = documents
                if new.traits.has_cells:
                    old = old._replace(view=align_workbook(old.view, new.view)[0])
                changes = self.find_changes(old, new, build_declared_options(new))
                if is_mostly_unchanged(new, changes) and not (entry.best_reading == PDF and is_assembled(new, changes)):
                    return original
        return None

    def list_content_entries(self, document: Document) -> Iterator[DiffEntry]:
        """Yield all that a new file holds: its own properties, and each of its lists with the members as details."""
        top = Location(document.view)
        builder = MemberEntries(document.traits, self.limits)
        fields = [field for field in top.children() if field.key not in VIEW_METADATA_KEYS and field.value]
        lists = [
            field
            for field in fields
            if field.tag or field.key in ("lines", "data", "groups", "tables") or is_list_of_objects(field.value)
        ]
        if properties := {str(field.key): field.value for field in fields if field not in lists}:
            yield DiffEntry("", describe_properties(properties, 2 * self.limits.value_length))
        for members in lists:
            if members.key == "sheets" and document.traits.has_cells:
                changes = [ValueChange("added", None, sheet, (members, members)) for sheet in members.children()]
                yield from self.list_entries(changes, document)
            else:
                yield builder.build_listing(members)

    def describe_new_file(self, entry: FileEntry) -> FileComparison:
        reading = next(iter(self.list_preferred_readings(entry.path)), entry.best_reading if entry.sha256 else None)
        document = open_document(entry, reading)
        if document is None:
            return FileComparison([DiffEntry("", describe_bytes(entry))])
        originals = self.list_originals()
        if reading == IMAGE:
            entries = [*self.list_content_entries(document), DiffEntry("file size", describe_bytes(entry))]
            return FileComparison([*entries, *list_picture_entries(entry, rank_sources(entry, originals))])
        if reading == MEDIA:
            entries = [*self.list_content_entries(document), DiffEntry("file size", describe_bytes(entry))]
            if source := choose_track_source(entry, rank_sources(entry, originals), reading):
                details = [each.text for each in self.compare_files(source, entry).entries]
                entries.append(DiffEntry("", f"compared with {escape_text(source.path)}", details, len(details)))
            return FileComparison(entries)
        if original := self.find_original(entry, originals):
            comparison = self.compare_files(original, entry, self.case.resaved.get(original.path))
            comparison.origin = original.path
            return comparison
        if reading == PDF:
            pdfs = [original for original in originals if original.path.lower().endswith(".pdf")]
            others = document._replace(view={key: value for key, value in document.view.items() if key != "pages"})
            pages = describe_new_pages(entry, pdfs[:MAX_MEMBERS_OPENED], reading, self.limits)
            return FileComparison([pages, *self.list_content_entries(others)])
        return FileComparison(list(self.list_content_entries(document)))


def is_list_of_objects(value: Any) -> bool:
    return isinstance(value, ARRAYS) and isinstance(value[0], CONTAINERS)
