"""The values of a recording with which the literals of its prompt are compared."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from pytest_rea.changes.descriptions import describe_location, describe_value
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.literals import Literals
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.drafting.review.file_diffs import open_document
from pytest_rea.grading.documents import Document
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import ARRAYS, OBJECTS, DeferredObject, is_element, whole_text

# These bound the time on a large edit, whose further changes and members are taken to be like the sample.
MAX_CHANGES_SAMPLED, MAX_MEMBERS_SAMPLED, MAX_LEAVES_SAMPLED = 500, 200, 20_000
MAX_OTHER_DOCUMENTS = 12
# What a word processor substitutes for typed characters.
TYPOGRAPHIC_VARIANTS = str.maketrans("\u2018\u2019\u201c\u201d\u201e\u2013\u2014", '\'\'"""--')
SENTENCE_END = re.compile(r"[.!?;](?=\s)|[。！？\n]")


def compact_text(text: str) -> str:
    """Return `text` without white space, and with the plain form of each typographic character."""
    plain = unicodedata.normalize("NFKC", text).translate(TYPOGRAPHIC_VARIANTS)
    return "".join(plain.split()).replace("--", "-")


class Leaf(NamedTuple):
    """A scalar of a document."""

    file: str
    location: Location
    traits: Traits
    # The scalar that the edit replaced with this one, or that replaced this one.
    counterpart: Location | None = None

    @property
    def value(self) -> Any:
        return self.location.value

    def describe_location(self) -> str:
        return describe_location(self.location, self.traits)

    def describe_value(self) -> str:
        return describe_value(self.location, self.traits)


def collect_strings(view: Any) -> list[str]:
    """Return every key and scalar of `view` as text, and the whole text of its outermost XML elements."""
    strings = []
    pending = [(view, False)]
    while pending:
        value, is_in_xml = pending.pop()
        if type(value) is str:
            strings.append(value)
        elif isinstance(value, OBJECTS):
            if not is_in_xml and is_element(value):
                strings.append(whole_text(value))
                is_in_xml = True
            strings += value
            pending += [(value[key], is_in_xml) for key in value]
        elif isinstance(value, ARRAYS):
            strings.append("".join(member for member in value if type(member) is str))
            pending += [(member, is_in_xml) for member in value if type(member) is not str]
        else:
            strings.append(str(value))
    return strings


def remove_deferred_fields(document: Document) -> Document:
    """Return `document` without what only a rendering of its pages shows, which is slow and adds no text."""
    view = document.view
    for key, members in view.items() if isinstance(view, dict) else ():
        if isinstance(members, list) and members and isinstance(members[0], DeferredObject):
            document = document._replace(view=document.view | {key: [member.known for member in members]})
    return document


class StateContent:
    """What some files of the seed or of the end hold."""

    def __init__(self, paths: Iterable[str], documents: Sequence[tuple[str, Document]]) -> None:
        self.paths = list(paths)
        self.documents = [(file, remove_deferred_fields(document)) for file, document in documents]

    @cached_property
    def leaves(self) -> list[Leaf]:
        """A sample, which is complete for all but large files."""
        return [
            Leaf(file, location, document.traits)
            for file, document in self.documents
            for location in islice(Location(document.view).leaves(MAX_MEMBERS_SAMPLED), MAX_LEAVES_SAMPLED)
        ]

    @cached_property
    def sampled_text(self) -> str:
        return compact_text("\0".join([*self.paths, *(str(leaf.value) for leaf in self.leaves)]))

    @cached_property
    def whole_text(self) -> str:
        strings = {text for _, document in self.documents for text in collect_strings(document.view)}
        return compact_text("\0".join([*self.paths, *strings]))

    @cached_property
    def folded_text(self) -> str:
        return self.whole_text.casefold()

    def has_text(self, text: str) -> bool:
        """Return whether a value, a key or a path contains `text`, apart from spacing and typography."""
        compact = compact_text(text)
        return compact in self.sampled_text or compact in self.whole_text

    def has_text_in_any_case(self, text: str) -> bool:
        return self.has_text(text) or compact_text(text).casefold() in self.folded_text


class Evidence:
    """A prompt's literals, and the values before and after the edit that `classification` found."""

    def __init__(self, classification: CaptureClassification, prompt: str) -> None:
        self.classification = classification
        self.case = classification.case
        self.literals = Literals(prompt)
        self.prompt = prompt
        self.documents = classification.documents | classification.settings

    def list_unedited_documents(self) -> Iterator[tuple[str, Document]]:
        """Yield the seed's documents from which a new file or a new value may have been taken."""
        roles = self.classification.roles
        paths = [path for path in self.case.seed if roles.get(path) == "document" and path not in self.documents]
        paths.sort(key=lambda path: path.rpartition("/")[2] not in self.prompt)
        for path in paths[:MAX_OTHER_DOCUMENTS]:
            entry = self.case.seed[path]
            if path not in self.case.withheld_files and (document := open_document(entry, entry.best_reading)):
                yield path, document

    @cached_property
    def unedited(self) -> StateContent:
        return StateContent((), list(self.list_unedited_documents()))

    @cached_property
    def seed(self) -> StateContent:
        documents = [(file, each.versions.before) for file, each in self.documents.items() if each.versions.before]
        return StateContent(self.case.seed, documents)

    @cached_property
    def end(self) -> StateContent:
        paths = [*self.case.end, *self.case.end.layout.folders]
        return StateContent(paths, [(file, each.versions.end) for file, each in self.documents.items()])

    @cached_property
    def changes(self) -> list[tuple[str, Traits, ValueChange]]:
        """The first changes to each file, and an even sample of the others."""
        sample = []
        for file, document in self.documents.items():
            changes = document.changes if document.is_guarded else document.recorded_changes
            others = changes[MAX_CHANGES_SAMPLED :: len(changes) // MAX_CHANGES_SAMPLED + 1]
            traits = document.versions.end.traits
            sample += [(file, traits, change) for change in (*changes[:MAX_CHANGES_SAMPLED], *others)]
        return [(file, traits, change) for file, traits, change in sample if change.kind != "moved"]

    def list_changed_leaves(self, is_written: bool) -> Iterator[Leaf]:
        for file, traits, change in self.changes:
            side, other = (change.after, change.before) if is_written else (change.before, change.after)
            counterpart = other if side and side.is_leaf and other and other.is_leaf else None
            for location in side.leaves(MAX_MEMBERS_SAMPLED) if side else ():
                yield Leaf(file, location, traits, counterpart)

    @cached_property
    def written(self) -> list[Leaf]:
        """The scalars that the edit added or changed."""
        return list(islice(self.list_changed_leaves(is_written=True), MAX_LEAVES_SAMPLED))

    @cached_property
    def replaced(self) -> list[Leaf]:
        """The scalars that the edit removed or changed, as they were."""
        return list(islice(self.list_changed_leaves(is_written=False), MAX_LEAVES_SAMPLED))

    def is_known_elsewhere(self, text: str) -> bool:
        """Return whether `text` is in the end, in the seed or in an unedited document, in any letter case."""
        return any(state.has_text_in_any_case(text) for state in (self.end, self.seed, self.unedited))

    def get_context(self, start: int, end: int) -> str:
        """Return the sentence of the prompt that holds the span from `start` to `end`, and the next one."""
        boundaries = [match.end() for match in SENTENCE_END.finditer(self.prompt)]
        later = [boundary for boundary in boundaries if boundary > end]
        first = max((boundary for boundary in boundaries if boundary <= start), default=0)
        return self.prompt[first : later[1] if later[1:] else None]
