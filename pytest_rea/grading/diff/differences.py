"""How two filtered views differ. Equality alone decides a verdict; pairing only explains it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import compress, islice, repeat, starmap
from operator import eq
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from pytest_rea.grading.diff.fast_paths import FastPaths, raw_key, raw_keys
from pytest_rea.grading.diff.filtered_views import NOTHING, FilteredView, Part, split_by_order
from pytest_rea.grading.diff.member_identity import MAX_FEATURES, MemberIdentity, iter_leaves, split_words
from pytest_rea.grading.diff.pairing import Pair, align, gaps, longest_in_order, pair_equal, pair_similar
from pytest_rea.grading.diff.pattern_marks import UNORDERED
from pytest_rea.grading.query.selectors import members_at_any_depth
from pytest_rea.grading.values import ARRAYS, CONTAINERS, OBJECTS, fingerprint, have_same_source, is_element

# Members that stand in the same place need less in common to be one member, changed.
MIN_SIMILARITY_AT_ANY_INDEX, MIN_SIMILARITY_AT_SAME_INDEX = 0.6, 0.25
# When more members than this differ, a sample says whether they have kept their places.
MAX_MEMBERS_TOLD_APART, MEMBERS_SAMPLED_FOR_INDEX = 100, 40


ChangeKind = Literal["added", "removed", "changed", "moved"]
Locatable = TypeVar("Locatable")
# One value at each end, or None at the end that lacks it, and whether it is told as having moved.
Counterparts = tuple[Locatable | None, Locatable | None, bool]


class Difference(NamedTuple):
    kind: ChangeKind
    before: Part | None
    after: Part | None
    # The two containers, or the two values, that were being compared.
    within: tuple[Part, Part]


class PairingStrategy(Protocol[Locatable]):
    def counterparts(self, old: Locatable, new: Locatable) -> Iterable[Counterparts[Locatable]] | None:
        """What may differ directly inside two values. None where they are compared whole."""

    def same(self, old: Locatable, new: Locatable) -> bool: ...


def walk_differences(
    strategy: PairingStrategy[Locatable], old: Locatable, new: Locatable
) -> Iterator[tuple[ChangeKind, Locatable | None, Locatable | None, tuple[Locatable, Locatable]]]:
    """The fields of each `Difference`. What one end lacks is one difference, however much it holds."""
    inside = strategy.counterparts(old, new)
    if inside is None and not strategy.same(old, new):
        yield "changed", old, new, (old, new)
    for one, other, has_moved in inside or ():
        if has_moved:
            yield "moved", one, other, (old, new)
        elif one and other:
            yield from walk_differences(strategy, one, other)
        else:
            yield "removed" if one else "added", one, other, (old, new)


def are_identical(old: Part, new: Part) -> bool:
    # Whole views are compared only when their files differ, and `FastPaths` are quicker for plain objects.
    if old.progress is not new.progress or not old.parent or type(old.value) is dict:
        return False
    return have_same_source(old.value, new.value) or fingerprint(old.value) == fingerprint(new.value)


def shape(value: Any) -> Hashable:
    if type(value) is dict and "children" not in value:
        return "object"
    if is_element(value):
        return ("element", value["name"])
    return "object" if isinstance(value, OBJECTS) else "array" if isinstance(value, ARRAYS) else "scalar"


def features(side: FilteredView, part: Part) -> frozenset[Hashable]:
    kind = shape(part.value)
    found: set[Hashable] = set()
    for name, key in islice(iter_leaves(side, part), MAX_FEATURES):
        found.update((kind, name, word) for word in split_words(key))
    return frozenset(found)


def raw_features(part: Part, side: FilteredView) -> set[Hashable]:
    """A member's scalars with the way to each, exempt or not."""
    found = islice(members_at_any_depth(part.value, in_xml=False), MAX_FEATURES)
    scalars = ((trail, value) for trail, value in found if not isinstance(value, CONTAINERS))
    return {(trail, value) for trail, value in scalars if trail[0] not in side.document.traits.position_keys}


def own_name(side: FilteredView, part: Part) -> Hashable:
    """What a member calls itself, by the names that remain to it."""
    if not isinstance(part.value, OBJECTS):
        return None
    fields = side.parts(part)
    if is_element(part.value):
        fields = [inner for field in fields if field.key == "attributes" for inner in side.parts(field)]
    name_keys = side.document.traits.name_keys
    names: list[Any] = [(f.key, f.value) for f in fields if f.key in name_keys and isinstance(f.value, str)]
    if not names and is_element(part.value):
        # The branches of an outline are known by their text.
        names = [(f.key, f.value) for f in fields if str(f.key).lower() == "text"]
    if not names and not is_element(part.value):
        # A row that only links others is known by the first of them.
        names = [(f.key, f.value) for f in fields if str(f.key).endswith("_id") and isinstance(f.value, int | str)][:1]
    return (shape(part.value), *sorted(names)) if names else None


def get_paragraph_text(side: FilteredView, part: Part) -> Hashable:
    """Return the text of `part` if it is a paragraph whose text is neither blank nor exempt, or else None."""
    if not (part.parent and part.parent.key == "paragraphs" and isinstance(part.value, OBJECTS)):
        return None
    text = next((field.value for field in side.parts(part) if field.key == "text"), None)
    return text if isinstance(text, str) and text.strip() else None


def have_same_name(comparison: "Comparison", old: Part, new: Part) -> bool:
    """Return whether the members `old` and `new` both have a name, and it is the same."""
    name = own_name(comparison.seed, old)
    return name is not None and name == own_name(comparison.attempt, new)


def content_key(side: FilteredView, part: Part) -> Hashable:
    """Equal for a member that has only moved, though its fields may say where it stands."""
    position_keys = side.document.traits.position_keys
    if not position_keys or not isinstance(part.value, OBJECTS):
        return side.canonical(part)
    fields = [field for field in side.parts(part) if field.key not in position_keys]
    return frozenset((field.key, key) for field in fields if (key := side.canonical(field)) != NOTHING)


def pair_unique(before: dict[int, Hashable], after: dict[int, Hashable]) -> list[Pair]:
    old_counts, new_counts = Counter(before.values()), Counter(after.values())
    unique = {i: key for i, key in before.items() if key is not None and old_counts[key] == 1 == new_counts[key]}
    return pair_equal(unique, after)


class Comparison:
    def __init__(self, seed: FilteredView, attempt: FilteredView) -> None:
        self.seed = seed
        self.attempt = attempt
        self.shortcuts = FastPaths(seed)

    def fields(self, old: Part, new: Part) -> Iterator[Counterparts[Part]]:
        """The values under each key. An empty container is as good as none: an exemption may have emptied it."""
        keys = self.shortcuts.keys_in_doubt(old, new)
        before, after = self.seed.fields(old, keys), self.attempt.fields(new, keys)
        for key, one in before.items():
            if key in after or self.seed.holds_anything(one):
                yield one, after.get(key), False
        for key, other in after.items():
            if key not in before and self.attempt.holds_anything(other):
                yield None, other, False

    def same(self, old: Part, new: Part) -> bool:
        if isinstance(old.value, OBJECTS) and isinstance(new.value, OBJECTS):
            if are_identical(old, new):
                return True
            return all(one and other and self.same(one, other) for one, other, _ in self.fields(old, new))
        if isinstance(old.value, ARRAYS) and isinstance(new.value, ARRAYS):
            if members := self.shortcuts.align_members(old, new):
                return all(starmap(self.same, members))
            old_same, new_same = self.identical_in_place(old, new)
            old_placed, old_unplaced = split_by_order(self.seed.parts(old, without=old_same))
            new_placed, new_unplaced = split_by_order(self.attempt.parts(new, without=new_same))
            if len(old_placed) != len(new_placed) or len(old_unplaced) != len(new_unplaced):
                return False
            is_in_order = not any(self.iter_unequal(old_placed, new_placed))
            return is_in_order and self.same_in_any_order(old_unplaced, new_unplaced)
        return (
            old.progress is new.progress and type(old.value) is type(new.value) is str and old.value == new.value
        ) or (self.seed.canonical(old) == self.attempt.canonical(new))

    def iter_unequal(self, before: list[Part], after: list[Part]) -> Iterator[tuple[Part, Part]]:
        """Yield the members of `before` and `after` that have the same index and are not the same."""
        for old, new, _ in self.shortcuts.remove_alike(zip(before, after, repeat(False))):
            if old and new and not self.same(old, new):
                yield old, new

    def identical_in_place(self, old: Part, new: Part) -> tuple[Iterable[int], Iterable[int]]:
        """The positions, on each side, of members that need no closer look."""
        if not (before := self.seed.placed_keys(old)) or not (after := self.attempt.placed_keys(new)):
            return (), ()
        are_same = list(map(eq, before.values(), after.values()))
        return compress(before, are_same), compress(after, are_same)

    def same_in_any_order(self, before: list[Part], after: list[Part]) -> bool:
        # Most members have not moved, and comparing them in place skips what is identical inside them.
        unequal = list(self.iter_unequal(before, after))
        old_keys = {i: raw_key(old) for i, (old, _) in enumerate(unequal)}
        new_keys = {j: raw_key(new) for j, (_, new) in enumerate(unequal)}
        for i, j in pair_equal(old_keys, new_keys):
            del old_keys[i], new_keys[j]
        old_left = Counter(self.seed.canonical(unequal[i][0]) for i in old_keys)
        return old_left == Counter(self.attempt.canonical(unequal[j][1]) for j in new_keys)

    def all_differences(self) -> Iterator[Difference]:
        return self.differences(self.seed.top, self.attempt.top)

    def differences(self, old: Part, new: Part) -> Iterator[Difference]:
        return map(partial(tuple.__new__, Difference), walk_differences(self, old, new))

    def counterparts(self, old: Part, new: Part) -> Iterable[Counterparts[Part]] | None:
        if type(old.value) is dict is type(new.value) and "children" not in old.value and "children" not in new.value:
            return self.fields(old, new)
        if isinstance(old.value, OBJECTS) and shape(old.value) == shape(new.value):
            return () if are_identical(old, new) else self.fields(old, new)
        if isinstance(old.value, ARRAYS) and isinstance(new.value, ARRAYS):
            if (members := self.shortcuts.align_members(old, new)) and not any(members):
                return ()
            return self.shortcuts.remove_alike(self.pair_members(old, new))
        return None

    def pair_members(self, old: Part, new: Part) -> Iterator[Counterparts[Part]]:
        before, after = self.seed.parts(old), self.attempt.parts(new)
        pairing = MemberPairing(self, before, after)
        placed = [(i, j) for i, j in pairing.pairs if UNORDERED not in before[i].progress.marks]
        in_order = longest_in_order(placed)
        for i, j in sorted(set(placed) - set(in_order)) if len(in_order) < len(placed) else ():
            yield before[i], after[j], True
        for i, j in sorted(pairing.pairs[pairing.equal_count :]):
            yield before[i], after[j], False
        for i in pairing.old_left:
            yield before[i], None, False
        for j in pairing.new_left:
            yield None, after[j], False


class MemberPairing:
    """Pairs two lists by ever weaker evidence. The first `equal_count` pairs are of equal members."""

    def __init__(self, comparison: Comparison, before: list[Part], after: list[Part]) -> None:
        seed, attempt = comparison.seed, comparison.attempt
        self.pairs: list[Pair] = []
        self.old_left, self.new_left = dict(enumerate(before)), dict(enumerate(after))
        identity = MemberIdentity(seed, attempt, before, after)
        whole = range(len(before)), range(len(after))
        self.take(align(*raw_keys(before, after, seed)))
        self.equal_count = len(self.pairs)
        if len(self.old_left) == 1 == len(self.new_left) and len(gaps(self.pairs, *whole)) == 1:
            # The usual way down to an edit. Its members may be huge, and need no key to be told apart.
            (i, one), (j, other) = *self.old_left.items(), *self.new_left.items()
            if shape(one.value) != shape(other.value):
                return
            if identity.may_have_changed_in_place(i, j, is_only_candidate=True) or have_same_name(
                comparison, one, other
            ):
                self.take([(i, j)])
            return
        is_in_place = self.have_changed_in_place(seed, attempt)
        if is_in_place:
            self.take([(i, i) for i in self.old_left if shape(before[i].value) == shape(after[i].value)])
        if not self.old_left or not self.new_left:
            return
        old_keys = {i: content_key(seed, part) for i, part in self.old_left.items()}
        new_keys = {j: content_key(attempt, part) for j, part in self.new_left.items()}
        for old, new in gaps(sorted(self.pairs), *whole):
            self.take([(old[i], new[j]) for i, j in align([old_keys[i] for i in old], [new_keys[j] for j in new])])
        self.take(pair_equal({i: old_keys[i] for i in self.old_left}, {j: new_keys[j] for j in self.new_left}))
        if not (seed.document.traits.position_keys or is_in_place):
            self.equal_count = len(self.pairs)
        if not self.old_left or not self.new_left:
            return
        old_features = {i: features(seed, part) for i, part in self.old_left.items()}
        new_features = {j: features(attempt, part) for j, part in self.new_left.items()}
        # A restyled paragraph may share fewer features with itself than with another that has its old style.
        for get_key in (own_name, get_paragraph_text):
            self.take(
                pair_unique(
                    {i: get_key(seed, part) for i, part in self.old_left.items()},
                    {j: get_key(attempt, part) for j, part in self.new_left.items()},
                )
            )
        self.take_similar(old_features, new_features, *whole, MIN_SIMILARITY_AT_ANY_INDEX, identity.may_have_moved)
        for old, new in gaps(longest_in_order(self.pairs), *whole):
            may_pair = partial(identity.may_have_changed_in_place, is_only_candidate=len(old) == len(new))
            self.take_similar(old_features, new_features, old, new, MIN_SIMILARITY_AT_SAME_INDEX, may_pair)
        for old, new in gaps(longest_in_order(self.pairs), *whole):
            old_shapes = {i: shape(before[i].value) for i in old if i in self.old_left}
            new_shapes = {j: shape(after[j].value) for j in new if j in self.new_left}
            same_shapes = list(old_shapes.values()) == list(new_shapes.values())
            pairs = (pair_equal if same_shapes else pair_unique)(old_shapes, new_shapes)
            self.take([(i, j) for i, j in pairs if identity.may_have_changed_in_place(i, j, same_shapes)])

    def have_changed_in_place(self, seed: FilteredView, attempt: FilteredView) -> bool:
        """Whether a rule was applied to many members. A sample of them is then no more like a neighbour."""
        places = list(self.old_left)
        if len(places) <= MAX_MEMBERS_TOLD_APART or self.old_left.keys() != self.new_left.keys():
            return False
        for at in range(1, len(places) - 1, len(places) // MEMBERS_SAMPLED_FOR_INDEX):
            own = raw_features(self.old_left[places[at]], seed)
            earlier, here, later = (len(own & raw_features(self.new_left[places[at + n]], attempt)) for n in (-1, 0, 1))
            if here < max(earlier, later) or here * 2 < len(own):
                return False
        return True

    def take(self, pairs: list[Pair]) -> None:
        self.pairs += pairs
        for i, j in pairs:
            del self.old_left[i], self.new_left[j]

    def take_similar(
        self,
        old_features: dict[int, frozenset[Hashable]],
        new_features: dict[int, frozenset[Hashable]],
        old: range,
        new: range,
        likeness: float,
        may_pair: Callable[[int, int], bool],
    ) -> None:
        before = {i: old_features[i] for i in old if i in self.old_left}
        self.take(pair_similar(before, {j: new_features[j] for j in new if j in self.new_left}, likeness, may_pair))
