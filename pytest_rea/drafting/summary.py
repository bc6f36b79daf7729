"""What a draft says of itself: what it requires, guards and leaves free, and what it could not see."""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from pytest_rea.captures.capture import Attempt
from pytest_rea.captures.roles import DCONF_DATABASE
from pytest_rea.captures.withheld_files import NAMING_ADVICE
from pytest_rea.changes.file_changes import file_changes
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.exemptions import ExemptionReason, Role
from pytest_rea.drafting.checks.directory_checks import list_unguarded_roots, list_unreadable_files
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.drafting.proposals import Proposal
from pytest_rea.drafting.review.contradictions.search import list_contradictions
from pytest_rea.grading.evaluate import subject_of
from pytest_rea.grading.evidence_paths import RESPONSE_FILE
from pytest_rea.grading.messages.location_text import named_place
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.reading_keys import get_reading_options
from pytest_rea.tasks.second_run import format_calibrate_command, load_second_run
from pytest_rea.writing import as_bytes

MAX_SHOWN = 3
REQUIRED = "it changed in the recording"
GUARDED = "nothing says that it may change"


class Entry(NamedTuple):
    """One entry of `ledger` in the JSON of `rea draft`. The field names are its keys."""

    role: Role
    basis: str
    is_guess: bool
    file: str
    # A pointer by position for a change, a pattern for what is exempt, and None for a whole file.
    pointer: str | None = None
    # What a person calls the place, where the reading has words for it.
    place: str | None = None
    # added, removed, changed or moved; for what is exempt, value, order, id or place.
    change: str | None = None
    before: str | None = None
    after: str | None = None


def required_entry(document: DocumentClassification, change: ValueChange) -> Entry:
    location = change.location
    place = named_place(location.ancestors, document.versions.end.traits)[0] or None
    before, after = (preview(side.value) if side else None for side in (change.before, change.after))
    pointer = spell_pointer(location.trail)
    return Entry("required", REQUIRED, False, document.versions.file, pointer, place, change.kind, before, after)


def some(names: list[str]) -> str:
    more = f" and {len(names) - MAX_SHOWN} more" if len(names) > MAX_SHOWN else ""
    return ", ".join(names[:MAX_SHOWN]) + more


class DraftSummary:
    def __init__(self, proposal: Proposal, misgraded: list[Attempt], prompt: str) -> None:
        self.misgraded = misgraded
        self.proposal = proposal
        # Notes on the whole task, of which this may be one turn.
        self.extra_advice: list[str] = []
        self.classification = proposal.classification
        self.documents = self.classification.documents | self.classification.settings
        self.contradictions = list_contradictions(self.classification, prompt)

    def exempt_entries(self) -> Iterator[Entry]:
        for file, document in self.documents.items():
            for kind, pattern, reason, *_ in document.exemptions:
                yield Entry(reason.role, reason.value, reason.is_guess, file, pattern, change=kind)
            if not document.is_guarded:
                yield Entry("free", ExemptionReason.OWN_STATE.value, True, file)
        for path, reason in (*self.classification.exempt_files, *self.classification.exempt_outside_files):
            if path not in self.documents:
                yield Entry("free", reason.value, reason.is_guess, path)
        for file in self.classification.unchecked_state_files:
            yield Entry("free", ExemptionReason.OWN_STATE.value, True, file)

    def entries(self) -> Iterator[Entry]:
        """The whole classification. A value that has no entry of its own has the role of its file or directory."""
        for fact in self.classification.changes:
            if fact.kind != "changed" or fact.path not in self.documents:
                yield Entry("required", REQUIRED, False, fact.path, change=fact.kind, before=fact.origin)
        for change in self.classification.layout_changes:
            yield Entry("required", REQUIRED, False, change.path, change=change.change, after=change.mode)
        for document in self.documents.values():
            if document.versions.before:
                yield from (required_entry(document, fact) for fact in document.required_changes)
        for check in self.proposal.checks:
            if check["kind"] in ("unchanged", "layout_unchanged"):
                yield Entry("guarded", GUARDED, False, subject_of(check))
        yield from self.exempt_entries()

    def describe_fallback(self, file: str, reading: str | None) -> Iterator[str]:
        """Yield a note if `file` is drafted in `reading` because its best reading failed on the seed or the end."""
        case = self.classification.case
        best_reading = case.end[file].best_reading
        if reading and (encoding := get_reading_options(reading).get("encoding")):
            yield f"{file} is read as {encoding}. If it is in another encoding, correct reading_options in its checks"
            return
        if best_reading is None or best_reading == reading:
            return
        for state_name, state in (("seed", case.seed), ("end", case.end)):
            if file in state and (error := state[file].readings[best_reading].get("error")):
                yield f"{file} is checked without its {best_reading} reading, which fails on the {state_name}: {error}"
                return

    def blind_spots(self) -> Iterator[str]:
        classification, case = self.classification, self.classification.case
        unreadable = list_unreadable_files(classification)
        for path in unreadable:
            entry = case.end.get(path) or case.seed[path]
            yield f"{path} cannot be read, so what it holds is not checked: {entry.get('error', 'see the seed')}"
        for change in (
            change
            for change in classification.individual_changes
            if change.kind != "removed" and change.path not in unreadable
        ):
            document, entry = self.documents.get(change.path), case.end[change.path]
            if as_bytes(change.path).decode() != change.path:
                cause = "a task can name no file whose name is not UTF-8; rename it"
                yield f"{change.path!a} was {change.kind}, and {cause}"
            elif document is None and not change.origin:
                reading = entry["best_reading"]
                shown = entry["readings"][reading] if reading else entry
                cause = shown.get("error", "no reading shows what it holds")
                yield f"{change.path} was {change.kind}, and {cause}: only the very same bytes will pass"
            elif document and not document.changes and document.versions.reading:
                yield f"{change.path} was saved, and its {document.versions.reading} reading shows no change"
        for file, document in self.documents.items():
            yield from self.describe_fallback(file, document.versions.reading)
            end = document.versions.end
            for pattern, caveat in end.traits.caveats.items():
                if values := [str(value) for _, value in locate(end.view, parse_pointer(pattern), {})]:
                    yield f"{file}: {caveat.format(some(values))}"
        outside = [
            path for path, role in classification.roles.items() if role == "unrelated" and not path.startswith(".")
        ]
        changed = [
            change.path for change in classification.list_file_changes(set(outside) - set(classification.root_files))
        ]
        changed += [
            change.path for change in classification.all_layout_changes if change not in classification.layout_changes
        ]
        if changed:
            yield f"{some(changed)} changed outside the directories of the documents; list in capture.json what matters"
        if classification.roles.get(DCONF_DATABASE) == "shared_desktop" and not classification.has_document_edit:
            for change in file_changes(case.seed, case.end, [DCONF_DATABASE]):
                yield f"{change.path} changed; to check its keys, list it under state_paths in capture.json"
        for path in classification.changed_withheld_files:
            yield f"{path} changed, but is withheld, since {case.withheld_files.get_reason(path)}; {NAMING_ADVICE}"
        for root in list_unguarded_roots(classification, self.proposal.checks):
            if root not in unreadable:
                yield f"{root} has no guard: it could not be proved on the recording"

    def describe_unused_answers(self) -> Iterator[str]:
        chooser = self.classification.chooser
        for key, answer in chooser.answers.items():
            if not key.startswith(chooser.id_prefix):
                continue
            if key not in chooser.choices:
                yield f"the answer {key}={answer.option} is not used, since the recording has no such decision"
            elif chooser.choices[key].is_suggested:
                used_id = chooser.choices[key].option.id
                yield f"the answer {key}={answer.option} does not fit the recording, so {used_id} is used; answer again"

    def advice(self) -> Iterator[str]:
        if end_description := self.classification.case.capture.describe_end():
            yield end_description
        case = self.classification.case
        if case.capture.end.paths() == [RESPONSE_FILE] and self.classification.changes:
            yield (
                f"{case.capture.end_checkpoint}/ has only {RESPONSE_FILE}, so the task requires deleting every file; "
                f"to keep them, copy {case.capture.seed_checkpoint}/ into it and draft again with --force"
            )
        if self.classification.second_run is None and load_second_run(case):
            yield (
                "the second run did not repeat the edit, or the solution has changed since, so the draft does not use "
                f"it; see: {format_calibrate_command(case.capture.directory)}"
            )
        unsaved = [
            basename(file)
            for file, document in self.documents.items()
            if document.versions.seed
            and not document.versions.resaved
            and file not in self.classification.browser_files
            if document.versions.end.format != "text" and not document.versions.is_source_text
        ]
        if unsaved and (self.classification.case.capture.turn or 1) == 1:
            yield (
                f"there is no re-save of {some(unsaved)}, so the draft guesses at what saving alone changes; "
                f"make one with: rea calibrate {self.classification.case.capture.directory}"
            )
        yield from self.describe_unused_answers()
        yield from self.extra_advice
        for attempt in self.misgraded:
            if attempt.is_right:
                yield f"{attempt.display_name} still fails: no option passes it and keeps the other verdicts"
            else:
                yield f"{attempt.display_name} still passes; add a check that it fails"

    def exemptions(self) -> dict[tuple[bool, str, str], list[str]]:
        """By whether they are guesses, by file and by basis. The guesses come first."""
        grouped: defaultdict[tuple[bool, str, str], list[str]] = defaultdict(list)
        for entry in sorted(self.exempt_entries(), key=lambda entry: not entry.is_guess):
            if entry.basis == ExemptionReason.DECISION.value:
                continue
            if entry.pointer is None:
                grouped[entry.is_guess, "other files", entry.basis].append(entry.file)
            else:
                lead = "" if entry.change == "value" else f"the {entry.change} of "
                grouped[entry.is_guess, entry.file, entry.basis].append(lead + entry.pointer)
        return grouped

    def notes(self) -> list[str]:
        guesses = [
            f"{file}: guessed that {some(patterns)} may differ: {reason}"
            for (is_guess, file, reason), patterns in self.exemptions().items()
            if is_guess
        ]
        return [*(each.message for each in self.contradictions), *self.blind_spots(), *self.advice(), *guesses]
