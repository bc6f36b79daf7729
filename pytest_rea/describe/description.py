"""A capture's description, in the twelve portable check kinds and the shape that REA gives it."""

from collections.abc import Mapping
from functools import cached_property
from itertools import zip_longest
from typing import Any

from pytest_rea.captures.roles import DCONF_DATABASE, is_under
from pytest_rea.describe.file_description import DescribedFile
from pytest_rea.describe.listing import cut_view, size_of, values_of
from pytest_rea.describe.notes import MAX_ITEMS_PER_NOTE, Note, notes_without_files
from pytest_rea.describe.suggestions import Suggestion
from pytest_rea.grading.messages.previews import counted
from pytest_rea.grading.temporary_files import is_sidecar
from pytest_rea.task_limits import MAX_PORTABLE_CHECKS
from pytest_rea.tasks.capture_validation import PLACEHOLDER
from pytest_rea.tasks.case import Case
from pytest_rea.views.formats import SIDECARS

MAX_VALUE_BYTES = 24 * 1024
PROMPT = f"{PLACEHOLDER} write the user's request here"


def changed_files(case: Case) -> list[DescribedFile]:
    """A database's log and journal are part of it, and no check reads dconf."""
    capture = case.capture
    paths = [
        path
        for path, role in sorted(capture.roles.items())
        if is_under(path, capture.owned_paths)
        and path != DCONF_DATABASE
        and not (role != "document" and is_sidecar(path, capture.roles))
        and any(
            part in capture.roles and capture.recording.has_changed(part, capture.seed_index, capture.end_index)
            for part in (path, *(path + suffix for suffix in SIDECARS))
        )
    ]
    return [file for file in (DescribedFile(case, path) for path in paths) if file.change]


def numbered(prefix: str, suggestions: Mapping[DescribedFile, list[Suggestion]]) -> list[dict[str, Any]]:
    checks = [(file.path, suggestion.fields) for file in suggestions for suggestion in suggestions[file]]
    return [
        {"id": f"{prefix}-{number}", "kind": fields["kind"], "file": path, **fields}
        for number, (path, fields) in enumerate(checks, 1)
    ]


class Description:
    def __init__(self, case: Case) -> None:
        self.capture = case.capture
        self.files = changed_files(case)
        role = "document" if any(file.role == "document" for file in self.files) else "application_state"
        self.drafted = [file for file in self.files if file.role == role]

    @cached_property
    def kept(self) -> dict[DescribedFile, list[Suggestion]]:
        """Files take turns at the room in a task. Those with nothing but noise get what the others leave."""
        kept: dict[DescribedFile, list[Suggestion]] = {
            file: [] for file in sorted(self.drafted, key=lambda file: file.is_all_noise)
        }
        room = MAX_PORTABLE_CHECKS
        for is_noise in (False, True):
            files = [file for file in kept if file.is_all_noise == is_noise][:room]
            for turn in zip_longest(*(file.suggestions for file in files)):
                for file, suggestion in zip(files, turn, strict=True):
                    if suggestion and room:
                        kept[file].append(suggestion)
                        room -= 1
        return kept

    @cached_property
    def checks(self) -> list[dict[str, Any]]:
        return numbered("check", self.kept)

    @cached_property
    def guards(self) -> list[dict[str, Any]]:
        return numbered("guard", {file: file.guards(kept) for file, kept in self.kept.items()})

    @cached_property
    def notes(self) -> list[Note]:
        if not self.drafted:
            return list(notes_without_files(self.capture, [file.path for file in self.files]))
        return [note for file in self.drafted for note in file.notes(self.kept[file])]

    @property
    def limitations(self) -> list[str]:
        """What a full task leaves out, for which no note has a code."""
        short = [file.path for file, kept in self.kept.items() if len(kept) < len(file.suggestions)]
        if not short:
            return []
        named = ", ".join(short[:MAX_ITEMS_PER_NOTE])
        if len(short) > MAX_ITEMS_PER_NOTE:
            named += ", …"
        files = counted(len(short), "file")
        return [f"A task holds {MAX_PORTABLE_CHECKS} checks, so some were left out for {files}: {named}"]

    @cached_property
    def values(self) -> dict[DescribedFile, list[dict[str, Any]]]:
        """The drafted files come first to the room for values."""
        values, room = {}, MAX_VALUE_BYTES
        for file in dict.fromkeys([*self.kept, *self.files]):
            values[file] = values_of(file.changes, room)
            room -= sum(size_of(value) + len(", ") for value in values[file])
        return values

    def version(self, file: DescribedFile, entry: Mapping[str, Any] | None, checkpoint: int) -> dict[str, Any]:
        version = {
            "checkpoint": self.capture.recording.recorded_at(file.path, checkpoint),
            "present": entry is not None,
            "format": entry["format"] if entry else None,
        }
        if file in self.kept:
            version["view"], version["view_cut"] = cut_view(entry["view"] if entry else None)
        return version | {"view_error": entry.get("error") if entry else None}

    def result(self) -> dict[str, Any]:
        capture, application = self.capture, self.capture.application
        return {
            "application": {
                "environment": application.environment if application else "app",
                "title": application.title if application else "app",
                "window_class": application.window_class if application else None,
            },
            "owned_paths": capture.owned_paths,
            "checkpoints": {"baseline": capture.seed_checkpoint, "final": capture.end_checkpoint},
            "files": [
                {
                    "file": file.path,
                    "role": file.role,
                    "baseline": self.version(file, file.before, capture.seed_index),
                    "final": self.version(file, file.after, capture.end_index),
                    "change": file.change,
                    "values": self.values[file],
                    "values_cut": len(self.values[file]) < file.change_count,
                }
                for file in self.files
            ],
            "task": {"name": "change", "prompt": PROMPT, "checks": self.checks},
            "guards": self.guards,
            "notes": self.notes,
        }


def describe(case: Case) -> dict[str, Any]:
    """Return the result of `rea describe` as plain JSON: the changed files, suggested checks, guards and notes."""
    return Description(case).result()


def portable_checks(case: Case) -> tuple[list[dict[str, Any]], list[str]]:
    """The suggested checks, then as many guards as a task has room for; and what their author should know."""
    description = Description(case)
    checks = [*description.checks, *description.guards]
    notes = [f"{note['file']}: {note['message']}" if "file" in note else note["message"] for note in description.notes]
    if (unfitting := len(checks) - MAX_PORTABLE_CHECKS) > 0:
        notes.append(
            f"A task holds {MAX_PORTABLE_CHECKS} checks, which leaves no room for {counted(unfitting, 'guard')}."
        )
    return checks[:MAX_PORTABLE_CHECKS], notes + description.limitations
