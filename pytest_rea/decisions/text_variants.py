"""The texts that an edit wrote, and the variants of them that are equivalent whatever the request is."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location, looks_generated
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.versions import Versions, documents_in
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.literals import split_words
from pytest_rea.decisions.positions import is_line
from pytest_rea.grading.documents import Document
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.reading_keys import get_reading_name
from pytest_rea.grading.texts import EQUIVALENT_TAGS, LooseMode, count_words, loosened
from pytest_rea.grading.urls import is_url
from pytest_rea.grading.values import parse_timestamp
from pytest_rea.tasks.case import Case

MAX_LEAVES = 5000
# An edit that writes more new texts than this copies or computes them.
MAX_NEW_TEXTS, MAX_COPIED_TEXTS = 24, 200
SEED_SAMPLE_SIZE = 20_000
# A text that keeps more than this share of its words was corrected, and not rewritten.
MAX_KEPT_SHARE = 0.6
# Fewer words that are inserted into a text correct it.
MIN_INSERTED_WORDS = 3
HOME_PATH = re.compile(r"(?:~|\$HOME|/home|/media|/mnt)/")
HEX_COLOUR = re.compile(r"#(?:[0-9a-fA-F]{2}){3,4}")
EXCLUSION = re.compile(r"\[[^=\]]+!\*?=")
LAST_WORD = re.compile(r"(?<!\S)\S+\Z")
LETTERS = re.compile(r"[^\W\d_]{2}")
WORDS = re.compile(r"[^\W\d_]{2} [^\W\d_]{2}")
# The fields of readings, and of stored formats, that hold a text for people.
TEXT_FIELD = re.compile(
    r"(?:.*[:_-])?(?:text|name|label|title|caption|subject|summary|description|comment|notes?|memo|alt|error|prompt)"
    r"|column_\d+",
    re.IGNORECASE,
)
EMPHASIS_TAGS = frozenset((*EQUIVALENT_TAGS, *EQUIVALENT_TAGS.values()))


class Insertion(NamedTuple):
    """A text as the words that the edit inserted, and the earlier text before and after them."""

    prefix: str
    inserted: str
    suffix: str


class WrittenText(NamedTuple):
    change: ValueChange
    leaf: Location

    @property
    def text(self) -> str:
        return str(self.leaf.value)

    @property
    def insertion(self) -> Insertion | None:
        """The parts of the text, if it has all of its earlier value and one run of new words."""
        old_text, text = self.change.values[0], self.text
        if not isinstance(old_text, str) or not old_text.strip() or "][" in old_text:
            return None
        pairs = enumerate(zip(old_text, text, strict=False))
        prefix = old_text[: next((index for index, (old, new) in pairs if old != new), len(text))]
        if prefix != old_text:
            prefix = LAST_WORD.sub("", prefix)
        suffix = old_text[len(prefix) :]
        inserted = text[len(prefix) : len(text) - len(suffix)]
        if not text.endswith(suffix) or count_words(inserted) < MIN_INSERTED_WORDS:
            return None
        return Insertion(prefix, inserted, suffix)

    @property
    def new_text(self) -> str:
        """The text without what it kept from its earlier value."""
        insertion = self.insertion
        return insertion.inserted.strip() if insertion else self.text

    def build_exemption(self, mode: LooseMode, reason: ExemptionReason = ExemptionReason.DECISION) -> Exemption:
        """Return the exemption that compares this text, and its like in the edit, in the loose `mode`."""
        return Exemption(mode, spell_pointer(self.leaf.segments), reason, in_the_rest=False)


def list_written_texts(changes: Sequence[ValueChange], excluded_patterns: Sequence[str] = ()) -> list[WrittenText]:
    """Return the strings among the first scalars that `changes` wrote, outside `excluded_patterns`."""
    excluded = Coverage(excluded_patterns)
    written = (change for change in changes if change.after and change.kind != "moved")
    leaves = islice((WrittenText(change, leaf) for change in written for leaf in change.location.leaves()), MAX_LEAVES)
    return [each for each in leaves if type(each.leaf.value) is str and not excluded.covers(each.leaf)]


def list_stored_texts(versions: Versions, changes: Sequence[ValueChange]) -> list[WrittenText]:
    """Return the strings that `changes` wrote, except derived ones and formulas."""
    traits = versions.end.traits
    return list_written_texts(changes, [*traits.derived, *traits.workings])


def is_typed_text(leaf: Location, versions: Versions) -> bool:
    """Return whether `leaf` has words that a person typed, as opposed to a keyword, an id or a formula's result."""
    text, traits = leaf.value, versions.end.traits
    if not LETTERS.search(text) or HEX_COLOUR.fullmatch(text) or is_url(text) or HOME_PATH.match(text):
        return False
    if is_line(leaf) or (leaf.is_text_node and traits.is_all_content):
        return True
    if traits.has_cells and leaf.key == "value" and leaf.parent:
        return not parse_timestamp(text) and leaf.parent.value.keys().isdisjoint(("formula", "part_of"))
    is_file_name = leaf.key == "name" and leaf.trail[:1] in (("members",), ("entries",)) and len(leaf.trail) == 3
    if is_file_name or not set(leaf.trail).isdisjoint(("series", "pivot_tables", "look", "format")):
        return False
    if TEXT_FIELD.fullmatch(leaf.field):
        return traits.is_all_content or not looks_generated(text) or leaf.field.lower().endswith(("name", "label"))
    return not traits.places and WORDS.search(text) is not None


def is_rewritten(written: WrittenText) -> bool:
    """Return whether the text is new, has an insertion, or replaces one with which it shares few words."""
    old_text = written.change.values[0]
    if not isinstance(old_text, str) or written.insertion:
        return True
    old_words, new_words = set(split_words(old_text)), set(split_words(written.text))
    return len(old_words & new_words) <= MAX_KEPT_SHARE * max(len(old_words), len(new_words)) or len(old_words) < 2


def remove_replacements(texts: list[WrittenText]) -> list[WrittenText]:
    """Return `texts` without those in which the edit replaced the same words as in a different text."""
    groups: defaultdict[tuple[frozenset[str], frozenset[str]], list[WrittenText]] = defaultdict(list)
    for written in texts:
        if isinstance(old_text := written.change.values[0], str):
            old_words, new_words = frozenset(split_words(old_text)), frozenset(split_words(written.text))
            groups[old_words - new_words, new_words - old_words].append(written)
    replaced_trails = set()
    for (removed_words, _), group in groups.items():
        if removed_words and len({each.change.values[0] for each in group}) > 1:
            replaced_trails |= {each.leaf.trail for each in group}
    return [each for each in texts if each.leaf.trail not in replaced_trails]


def is_copied_file(case: Case, file: str) -> bool:
    """Return whether the end's `file` has the bytes of a file of the seed, as a moved or a copied file does."""
    digest = case.end[file]["sha256"]
    return bool(digest) and any(case.seed[path]["sha256"] == digest for path in case.seed)


def list_new_texts(versions: Versions, changes: Sequence[ValueChange], case: Case) -> list[WrittenText]:
    """Return the texts that the edit wrote and that the seed lacks, or nothing if there are too many."""
    if versions.seed is None and is_copied_file(case, versions.file):
        return []
    texts = [each for each in list_stored_texts(versions, changes) if is_typed_text(each.leaf, versions)]
    texts = remove_replacements([each for each in texts if "phrases" not in each.leaf.trail])
    texts = list(filter(is_rewritten, texts))
    if len({each.text for each in texts}) > MAX_COPIED_TEXTS:
        return []
    sources = versions.sources
    # Several texts may be copies from another file. A workbook is slow to read, and is a source of new files only.
    if len(texts) > 1 and not sources and not versions.end.traits.has_cells:
        sources = documents_in(case, versions.reading, versions.end.format)
    earlier_texts = set()
    for document in filter(None, (versions.before, *sources)) if texts else ():
        earlier_texts |= {leaf.value for leaf in islice(Location(document.view).leaves(), SEED_SAMPLE_SIZE)}
    # A title may repeat a value of the file.
    texts = [each for each in texts if each.text not in earlier_texts or each.leaf.key == "title"]
    # A sheet's name has a decision of its own.
    texts = [each for each in texts if not (versions.end.traits.has_cells and len(each.leaf.trail) == 3)]
    # The text of a shape with several paragraphs joins theirs. A new shape has one wording, and any other several.
    joined = {
        each.leaf.trail[:-1]: each
        for each in texts
        if "paragraphs" in get_fields(each.leaf) and each.leaf.key == "text"
    }
    new_trails = {trail for trail, each in joined.items() if each.change.location is not each.leaf}
    texts = [each for each in texts if each.leaf.trail[:-3] not in new_trails]
    texts = [each for each in texts if each not in joined.values() or each.leaf.trail[:-1] in new_trails]
    return texts if len(texts) <= MAX_NEW_TEXTS else []


def get_fields(leaf: Location) -> Any:
    """Return the object that has `leaf` as a field, or an empty one."""
    return leaf.parent.value if leaf.parent and not leaf.parent.is_array else {}


def is_respelling(changes: Sequence[ValueChange], modes: Collection[LooseMode]) -> bool:
    """Return whether one of `changes` only rewrites a text in the loose `modes`, which is then the edit itself."""
    pairs = (change.values for change in changes[:MAX_LEAVES] if all(type(value) is str for value in change.values))
    return any(loosened(old, modes) == loosened(new, modes) for old, new in pairs)


def find_equivalent_mode(text: str, versions: Versions) -> LooseMode | None:
    if HEX_COLOUR.fullmatch(text) and not versions.end.traits.is_all_content:
        return "case" if text.lower() != text.upper() else None
    # In a list of patterns or in a script, a slash after a path has a meaning.
    is_path = HOME_PATH.match(text) and versions.end.format != "text"
    return "location" if is_url(text) or is_path else None


def list_equivalent_spellings(
    versions: Versions, changes: Sequence[ValueChange]
) -> Iterator[tuple[Location, Exemption]]:
    """Yield each URL, path and hexadecimal colour that `changes` wrote, with the exemption for its other spellings."""
    is_edited: dict[LooseMode, bool] = {}
    for written in list_stored_texts(versions, changes):
        if mode := find_equivalent_mode(written.text, versions):
            if mode not in is_edited:
                is_edited[mode] = is_respelling(changes, [mode])
            if not is_edited[mode]:
                yield written.leaf, written.build_exemption(mode, ExemptionReason.SPELLING)


def list_new_emphasis_elements(versions: Versions, changes: Sequence[ValueChange]) -> list[Location]:
    """Return the new elements of a web page whose tag has a synonym, unless the edit also removed such an element."""
    if not versions.reading or get_reading_name(versions.reading) != "html":
        return []
    edits = [change for change in changes[:MAX_LEAVES] if change.kind != "moved"]
    if any(each.tag in EMPHASIS_TAGS for change in edits if change.before for each in change.before.walk()):
        return []
    return [each for change in edits if change.after for each in change.after.walk() if each.tag in EMPHASIS_TAGS]


def find_exclusion_selectors(end: Document, free_patterns: Iterable[str]) -> dict[KeyPath, str]:
    """Return, by its trail in `end`, each member that one of `free_patterns` names by excluding its siblings."""
    selectors: dict[KeyPath, str] = {}
    for segments in map(parse_pointer, free_patterns):
        for depth, segment in enumerate(segments, 1):
            if EXCLUSION.search(segment):
                selectors |= {trail: segment for trail, _ in islice(locate(end.view, segments[:depth], {}), 1)}
    return selectors
