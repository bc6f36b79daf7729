"""The members of a list that share a tag, at both ends, and the selectors that name them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import combinations
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from pytest_rea.changes.noise.key_names import is_id_name, words
from pytest_rea.changes.noise.value_patterns import is_epoch_time, is_stamp, is_uuid
from pytest_rea.describe.spec_names import (
    COORDINATE_WORDS,
    IDENTIFIERS,
    LETTER,
    SMALL_INTEGER,
    is_name_like,
    names_view_state,
)
from pytest_rea.views.xml_lists import LongList

SEED, END = SIDES = (0, 1)
# A hexadecimal or generated word, or a measure such as 12.5pt.
TOKEN = re.compile(r"#?(?=\D*\d)[0-9a-fA-F]{6,}|(?=(?:\D*\d){4})\w{8,}|[-+.\d]+(?:[eE][-+]?\d+|[a-z%]{1,2})", re.ASCII)
MAX_WORDED_VALUE_LENGTH = 200
MAX_ATTRIBUTES_TO_COMBINE = 8
# A long list is read an attribute at a time, until counting them all is quicker.
MAX_COLUMNS_READ = 32

Dialect = Literal["xml", "json", "zip"]
# A member's index at each end. None at the end that lacks it.
IndexPair = tuple[int | None, int | None]
NO_INDEXES: IndexPair = (None, None)
Names = tuple[str, ...]
Attributes = Mapping[str, Any]


class MemberName(NamedTuple):
    # The selector.
    text: str
    # Empty where the tag is enough.
    attributes: Names


class NameRank(IntEnum):
    """How well an attribute names its member."""

    IDENTIFIER = 0
    NAME_LIKE = 1
    WORDED = 2
    SMALL_INTEGER = 3
    # Two of the above together come before any of these alone.
    WEAK = 4
    VIEW_STATE = 5


@lru_cache(maxsize=4096)
def rank_name(name: str, text: str) -> NameRank:
    if name in IDENTIFIERS:
        return NameRank.IDENTIFIER
    if names_view_state(name):
        return NameRank.VIEW_STATE
    if is_id_name(name) or not COORDINATE_WORDS.isdisjoint(words(name)[-1:]):
        return NameRank.WEAK
    if not text.strip() or len(text) > MAX_WORDED_VALUE_LENGTH or is_uuid(text) or is_stamp(text):
        return NameRank.WEAK
    if is_name_like(name):
        return NameRank.NAME_LIKE
    if SMALL_INTEGER.fullmatch(text):
        return NameRank.SMALL_INTEGER
    return NameRank.WORDED if LETTER.search(text) and not TOKEN.fullmatch(text) else NameRank.WEAK


def ranked(attributes: Attributes) -> list[tuple[NameRank, str]]:
    """Best first: identifiers in their own order, the rest as the file has them. A namespace is no attribute."""
    names = [name for name in IDENTIFIERS if name in attributes]
    names += [name for name in attributes if name not in IDENTIFIERS and name.partition(":")[0] != "xmlns"]
    return sorted(((rank_name(name, str(attributes[name])), name) for name in names), key=itemgetter(0))


def fits_a_selector(name: str, value: Any) -> bool:
    if not isinstance(value, str) or len(value) > MAX_WORDED_VALUE_LENGTH or is_stamp(value):
        return False
    # The wider selector language gives these characters of a key a meaning.
    is_plain_key = name[:1] not in ("", "@", ">") and name[-1] not in "*#" and "=" not in name
    return is_plain_key and "][" not in f"{name}={value}"


def attributes_of(member: Any, dialect: Dialect) -> Attributes:
    """An element's attributes, an entry's name, or an object's strings and integers."""
    if dialect == "xml":
        return member["attributes"]  # type: ignore[no-any-return]
    if dialect == "zip":
        return {"name": member["name"]}
    return {key: value for key, value in member.items() if type(value) in (str, int)} if type(member) is dict else {}


class SameTag:
    """Nothing is counted until a member with attributes needs a name."""

    def __init__(self, tag: str, dialect: Dialect, arrays: Sequence[Sequence[Any]], places: list[list[int]]) -> None:
        self.tag = tag
        self.dialect = dialect
        self.arrays = arrays
        self.places = places
        # The pairs whose identifier changed, which another attribute must name.
        self.renamed: set[IndexPair] = set()
        self.joint_counts: dict[tuple[int, Names], Counter[tuple[Any, ...]]] = {}
        # Not for a long list, where it would cost more memory than the list.
        self.attribute_cache: dict[tuple[int, int], Attributes] = {}

    def attributes(self, side: int, place: int) -> Attributes:
        if (side, place) not in self.attribute_cache:
            attributes = attributes_of(self.arrays[side][place], self.dialect)
            if isinstance(self.arrays[side], LongList):
                return attributes
            self.attribute_cache[side, place] = attributes
        return self.attribute_cache[side, place]

    @cached_property
    def all_attributes(self) -> list[list[Attributes]]:
        return [[self.attributes(side, place) for place in self.places[side]] for side in SIDES]

    @cached_property
    def counts(self) -> list[Counter[tuple[str, Any]]]:
        return [Counter(item for held in members for item in held.items()) for members in self.all_attributes]

    def column(self, side: int, name: str) -> list[Any]:
        # lxml has other names for a declaration and for an attribute with a prefix.
        if isinstance(members := self.arrays[side], LongList) and ":" not in name and name != "xmlns":
            nodes = members.listing.nodes
            return [nodes[place].get(name) for place in self.places[side]]
        return [held.get(name) for held in self.all_attributes[side]]

    def count(self, side: int, names: Names, attributes: Attributes) -> int:
        """How many members hold the same values, whichever attributes they would be named by themselves."""
        if (side, names) not in self.joint_counts:
            reads_columns = isinstance(self.arrays[side], LongList) and len(self.joint_counts) < MAX_COLUMNS_READ
            if len(names) == 1 and not reads_columns:
                return self.counts[side][names[0], attributes[names[0]]]
            columns = (self.column(side, name) for name in names)
            self.joint_counts[side, names] = Counter(zip(*columns, strict=True))
        return self.joint_counts[side, names][tuple(attributes[name] for name in names)]

    def is_alone(self, names: Names, attributes: Attributes, expected: Sequence[int] = (1, 1)) -> bool:
        return all(self.count(side, names, attributes) == expected[side] for side in SIDES)

    @cached_property
    def numbered(self) -> Names:
        """The identifiers that the application numbers by position."""
        return tuple(filter(self.is_numbered_by_position, IDENTIFIERS))

    def is_numbered_by_position(self, identifier: str) -> bool:
        growth = len(self.places[END]) - len(self.places[SEED])
        if not growth or not all(self.places):
            return False
        first = str(self.attributes(SEED, self.places[SEED][0]).get(identifier))
        if first not in ("0", "1") or not all(
            str(held.get(identifier)) == str(number)
            for members in self.all_attributes
            for number, held in enumerate(members, int(first))
        ):
            return False
        numbers = {item: number for number, held in enumerate(self.all_attributes[END]) for item in held.items()}
        moves = set()
        for number, held in enumerate(self.all_attributes[SEED]):
            others = (name for rank, name in ranked(held) if name != identifier and rank < NameRank.VIEW_STATE)
            if (name := next((name for name in others if self.is_alone((name,), held)), None)) is not None:
                moves.add(numbers[name, held[name]] - number)
        return any(moves) and all(0 <= move / growth <= 1 for move in moves)

    def candidates(self, attributes: Attributes, past_identifiers: bool = False) -> Iterator[tuple[NameRank, Names]]:
        """The attributes that might name a member, in the order in which they are tried."""
        usable = [(rank, name) for rank, name in ranked(attributes) if name not in self.numbered]
        identifiers = tuple(name for rank, name in usable if rank == NameRank.IDENTIFIER)
        yield from ((NameRank.IDENTIFIER, (name,)) for name in identifiers)
        if len(identifiers) > 1:
            yield NameRank.IDENTIFIER, identifiers
        if identifiers and not past_identifiers:
            return
        strong = [(rank, name) for rank, name in usable if NameRank.IDENTIFIER < rank < NameRank.WEAK]
        yield from ((rank, (name,)) for rank, name in strong)
        shared = [name for _, name in strong if any(self.count(side, (name,), attributes) > 1 for side in SIDES)]
        for names in combinations(shared[:MAX_ATTRIBUTES_TO_COMBINE], 2):
            yield NameRank.SMALL_INTEGER, tuple(sorted(names))
        yield from ((rank, (name,)) for rank, name in usable if rank >= NameRank.WEAK)

    def lasting_attributes(self, places: IndexPair) -> dict[str, Any]:
        """Those that a selector can compare, and that the member holds with one value wherever it exists."""
        first, *others = [self.attributes(side, place) for side, place in enumerate(places) if place is not None]
        return {
            name: value
            for name, value in first.items()
            if fits_a_selector(name, value)
            and all(other.get(name) == value for other in others)
            # What was generated for a new member would be generated anew on each run.
            and not (places[SEED] is None and (is_uuid(value) or is_epoch_time(value, [name])))
        }

    def selector(self, places: IndexPair, by_attribute: bool = False) -> MemberName | None:
        """What names the member alone where it exists, and nothing where it does not."""
        expected = [int(place is not None) for place in places]
        by_tag = f"[name={self.tag}]" if self.dialect == "xml" else ""
        if by_tag and not by_attribute and list(map(len, self.places)) == expected:
            return MemberName(by_tag, ())
        attributes = self.lasting_attributes(places)
        for _, names in self.candidates(attributes, past_identifiers=places in self.renamed):
            if self.is_alone(names, attributes, expected):
                sign = "@" if by_tag else ""
                return MemberName(by_tag + "".join(f"[{sign}{name}={attributes[name]}]" for name in names), names)
        return None
