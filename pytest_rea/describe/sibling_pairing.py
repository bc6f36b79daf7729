"""The specification's pairing of a list's members: identical ones, those that attributes name, renames, then by place.

The guard pairs by likeness. Here two members with different selectors are never one member, however alike they are.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import itemgetter
from typing import Any

from pytest_rea.changes.noise.key_names import is_id_name
from pytest_rea.describe.sibling_selectors import END, SEED, SIDES, Dialect, IndexPair, NameRank, SameTag
from pytest_rea.describe.spec_names import IDENTIFIERS, names_view_state, shares_stem
from pytest_rea.grading.diff.pairing import (
    Pair,
    align,
    gaps,
    longest_in_order,
    pair_best_first,
    pair_equal,
    pair_similar,
)
from pytest_rea.grading.values import CONTAINERS, fingerprint
from pytest_rea.views.xml_lists import LongList, spelled

TEXT = "#text"
MIN_SIMILARITY = 0.3
MAX_FEATURES = 200

# For each tag that a document numbers by position, the old numbers with their new ones. It grows as lists are paired.
Renumberings = dict[str, dict[str, str]]


def tags_of(members: Sequence[Any], dialect: Dialect) -> list[str]:
    if dialect != "xml":
        return [""] * len(members)
    if not isinstance(members, LongList):
        return [TEXT if type(member) is str else member["name"] for member in members]
    if len(members.tags) == 1:
        return [*members.tags] * len(members)
    return [spelled(node.tag, node.prefix) for node in members.listing.nodes]


def markup_hashes(members: LongList) -> list[int]:
    """Tells members apart without building them. Hashes take a fraction of the markup's memory, and have 64 bits."""
    hashes = list(map(hash, members.listing.pieces()))
    # It is made again if it is needed again.
    del members.listing.markup
    return hashes


def features(member: Any, dialect: Dialect) -> set[Hashable]:
    if type(member) is str:
        return set(member.split(maxsplit=MAX_FEATURES))
    if dialect == "xml":
        found: set[Hashable] = set(member["attributes"].items())
        for child in member["children"][:MAX_FEATURES]:
            found |= features(child, dialect) if type(child) is str else {fingerprint(child)}
        return found
    if type(member) is dict:
        member = member.items()
    elif type(member) is not list:
        member = [member]
    return set(map(fingerprint, islice(member, MAX_FEATURES)))


def content(member: Any, dialect: Dialect) -> Any:
    """All of a member that is not among its attributes."""
    if dialect == "xml":
        return list(map(fingerprint, member["children"]))
    return {key: value for key, value in member.items() if type(value) not in (str, int)}


class SiblingPairing:
    """`names_matter` is false where no selector could be used anyway, and a likely pair says more than two halves."""

    def __init__(self, arrays: Sequence[Any], dialect: Dialect, names_matter: bool, renumberings: Renumberings) -> None:
        self.arrays = before, after = arrays
        self.dialect = dialect
        self.tags = [tags_of(array, dialect) for array in arrays]
        self.by_tag: dict[str, SameTag] = {}
        # The pairs whose members may differ.
        self.differing: list[Pair] = []
        hashes = [markup_hashes(array) for array in arrays if isinstance(array, LongList) and array.listing.bounds]
        self.is_long_list = len(hashes) == 2
        keys = hashes if self.is_long_list else self.fingerprints()
        referring = self.referring_pairs(renumberings) if renumberings else []
        for i, j in referring:
            keys[SEED][i], keys[END][j] = -1 - i, -1 - len(before) - j
        # For each member of the end that has one, its index in the seed.
        self.seed_place = {j: i for i, j in align(*keys)}
        # The members that are not paired.
        self.left = [
            set(range(len(before))).difference(self.seed_place.values()),
            {j for j in range(len(after)) if j not in self.seed_place},
        ]
        self.take(referring)
        self.take(self.identical_elsewhere(keys), identical=True)
        for tag, (old, new) in self.left_by_tag(*map(sorted, self.left)).items():
            if tag != TEXT:
                self.pair_named(self.same_tag(tag), old, new)
        if all(self.left):
            for old_stretch, new_stretch in gaps(self.in_order(), range(len(before)), range(len(after))):
                for tag, (old, new) in self.left_by_tag(old_stretch, new_stretch).items():
                    self.pair_by_place(tag, old, new, names_matter)
        if dialect == "xml":
            self.record_renumberings(renumberings)

    def changed(self) -> list[IndexPair]:
        """The members that came, went or may differ, in document order."""
        removed: list[tuple[int, IndexPair]] = [(i, (i, None)) for i in sorted(self.left[SEED])]
        kept = [(j, (i, j)) for i, j in self.differing]
        added = [(j, (None, j)) for j in self.left[END]]
        return [places for _, places in sorted([*removed, *kept, *added], key=itemgetter(0))]

    def moved(self) -> list[Pair]:
        return [] if self.keeps_order() else sorted(set(self.pairs()) - set(self.in_order()))

    @cached_property
    def places_by_tag(self) -> dict[str, list[list[int]]]:
        places: defaultdict[str, list[list[int]]] = defaultdict(lambda: [[], []])
        for side, tags in enumerate(self.tags):
            for place, tag in enumerate(tags):
                places[tag][side].append(place)
        return places

    def same_tag(self, tag: str) -> SameTag:
        if tag not in self.by_tag:
            self.by_tag[tag] = SameTag(tag, self.dialect, self.arrays, self.places_by_tag[tag])
        return self.by_tag[tag]

    def pairs(self) -> list[Pair]:
        return list(zip(self.seed_place.values(), self.seed_place, strict=True))

    def keeps_order(self) -> bool:
        places = [self.seed_place[j] for j in sorted(self.seed_place)]
        return places == sorted(places)

    def in_order(self) -> list[Pair]:
        return longest_in_order(self.pairs())

    def take(self, pairs: list[Pair], identical: bool = False) -> None:
        self.seed_place.update(map(itemgetter(END, SEED), pairs))
        for side in SIDES:
            self.left[side].difference_update(map(itemgetter(side), pairs))
        if not identical:
            self.differing += pairs

    def left_by_tag(self, *stretches: Iterable[int]) -> dict[str, list[list[int]]]:
        """The unpaired members of each tag that has some at both ends."""
        groups: defaultdict[str, list[list[int]]] = defaultdict(lambda: [[], []])
        for side, stretch in enumerate(stretches):
            for place in filter(self.left[side].__contains__, stretch):
                groups[self.tags[side][place]][side].append(place)
        return {tag: group for tag, group in groups.items() if all(group)}

    def record_renumberings(self, renumberings: Renumberings) -> None:
        for i, j in self.differing:
            if siblings := self.by_tag.get(self.tags[END][j]):
                for name in siblings.numbered:
                    old, new = siblings.attributes(SEED, i)[name], siblings.attributes(END, j)[name]
                    renumberings.setdefault(siblings.tag, {})[old] = new

    def referring_pairs(self, renumberings: Renumberings) -> list[Pair]:
        """Members that differ only in having followed a renumbered one, as `task-id` follows a task."""

        def followed(name: str, value: str) -> str:
            tags = (tag for tag in renumberings if is_id_name(name) and shares_stem(name, tag))
            return next((renumberings[tag].get(value, value) for tag in tags), value)

        old, new = (
            {at: (member["name"], member["attributes"]) for at, member in enumerate(array) if type(member) is not str}
            for array in self.arrays
        )
        expected = {
            at: (tag, now)
            for at, (tag, held) in old.items()
            if (now := {name: followed(name, value) for name, value in held.items()}) != held
        }
        keys = ({at: (tag, frozenset(held.items())) for at, (tag, held) in side.items()} for side in (expected, new))
        return pair_equal(*keys)

    def fingerprints(self) -> list[list[Any]]:
        """Where there is nothing to choose between, no member is read for one: its place stands in."""
        sizes = list(map(len, self.arrays))
        if min(sizes) == 0 or max(sizes) == 1:
            return [[(side, place) for place in range(sizes[side])] for side in SIDES]
        return [list(map(repr if self.dialect == "json" else fingerprint, array)) for array in self.arrays]

    def identical_elsewhere(self, keys: list[list[Any]]) -> list[Pair]:
        # A word or a number that turns up elsewhere has not moved there.
        movable = [
            {at: keys[side][at] for at in sorted(self.left[side]) if isinstance(self.arrays[side][at], CONTAINERS)}
            for side in SIDES
        ]
        return pair_equal(*movable)

    def pair_named(self, siblings: SameTag, old: list[int], new: list[int]) -> None:
        if self.dialect == "xml" and len(siblings.places[SEED]) == len(siblings.places[END]) == 1:
            self.take([(old[0], new[0])])
            return
        named = {key: j for j in new for _, key in self.unique_keys(siblings, END, j)}
        candidates = []
        for i in old if named else ():
            for rank, key in self.unique_keys(siblings, SEED, i):
                if (j := named.get(key)) is not None:
                    differences = len(siblings.attributes(SEED, i).items() ^ siblings.attributes(END, j).items())
                    cost = NameRank.WORDED if rank == NameRank.SMALL_INTEGER else rank
                    candidates.append((cost, differences, abs(i - j), i, j))
        self.take(pair_best_first(candidates))
        for i in filter(self.left[SEED].__contains__, old):
            ordinal = bisect_left(siblings.places[SEED], i)
            for j in siblings.places[END][ordinal : ordinal + 1]:
                self.pair_renamed(siblings, i, j)

    @staticmethod
    def unique_keys(siblings: SameTag, side: int, place: int) -> Iterator[tuple[NameRank, Hashable]]:
        attributes = siblings.attributes(side, place)
        for rank, names in siblings.candidates(attributes) if attributes else ():
            if siblings.is_alone(names, attributes):
                yield rank, tuple((name, attributes[name]) for name in names)

    def pair_renamed(self, siblings: SameTag, i: int, j: int) -> None:
        if i not in self.left[SEED] or j not in self.left[END] or self.dialect == "zip":
            return
        old, new = siblings.attributes(SEED, i), siblings.attributes(END, j)
        differing = {name for name, _ in old.items() ^ new.items() if not names_view_state(name)} - set(
            siblings.numbered
        )
        if len(differing) != 1 or not differing <= set(IDENTIFIERS) & old.keys() & new.keys():
            return
        if content(self.arrays[SEED][i], self.dialect) == content(self.arrays[END][j], self.dialect):
            siblings.renamed.add((i, j))
            if siblings.selector((i, j)):
                self.take([(i, j)])
            else:
                siblings.renamed.remove((i, j))

    def pair_by_place(self, tag: str, old: list[int], new: list[int], names_matter: bool) -> None:
        if tag != TEXT and len(old) == len(new):
            for i, j in zip(old, new, strict=True):
                self.pair_renamed(self.same_tag(tag), i, j)
            old, new = [i for i in old if i in self.left[SEED]], [j for j in new if j in self.left[END]]
        if tag != TEXT and names_matter:
            old = [i for i in old if not self.same_tag(tag).selector((i, None))]
            new = [j for j in new if not self.same_tag(tag).selector((None, j))]
        alike: list[Pair] = []
        if old and new and len(old) + len(new) > 2:
            described = [
                {n: features(self.arrays[side][place], self.dialect) for n, place in enumerate(places)}
                for side, places in enumerate((old, new))
            ]
            alike = longest_in_order(pair_similar(described[SEED], described[END], MIN_SIMILARITY))
        rest = [pair for gap in gaps(alike, range(len(old)), range(len(new))) for pair in zip(*gap, strict=False)]
        self.take([(old[m], new[n]) for m, n in alike + rest])
