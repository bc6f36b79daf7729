"""Quick proofs that nothing differs in two plain values. Whatever they leave in doubt is compared in full."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, partial
from itertools import compress, islice, repeat
from operator import eq, not_
from typing import Any, NamedTuple

from pytest_rea.grading.diff.filtered_views import FilteredView, Part
from pytest_rea.grading.diff.pattern_marks import ADDRESSED_ROW, IN_SCOPE, UNORDERED, has_deciding_selector
from pytest_rea.grading.query.patterns import Progress
from pytest_rea.grading.values import (
    LAZY,
    OBJECTS,
    DeferredObject,
    ElementList,
    are_serialized_alike,
    are_stored_alike,
    fingerprint,
)

MAX_COMPARED_DIRECTLY = 40
# The members of a list are compared in batches of this size, one field of all of them at a time.
BATCH_SIZE = 200
# A batch with this many times the keys of its largest object is too sparse to compare by field.
MAX_KEY_COUNT_RATIO = 8
# Stands for a missing field. Unlike a new object, it can be serialized.
MISSING_FIELD = ...

# The members of two lists, either of which may be absent, and whether the member has moved.
MemberPair = tuple[Part | None, Part | None, bool]
Steps = list[tuple[str, Progress | None]]


class ComparedBatch(NamedTuple):
    """Two lists of objects, and the indexes at which each key may differ. It keeps the objects' ids from reuse."""

    olds: list[Any]
    news: list[Any]
    doubtful_indexes: dict[str, set[int]]


def counting_steps(side: FilteredView, progress: Progress, keys: tuple[str, ...]) -> Steps:
    """The keys that may count, each with the progress there if that may leave out more."""
    if not side.is_keywise(progress):
        return [(key, None) for key in keys]
    kept = side.list_counting_keys(progress, keys, side.is_scoped)
    if has_deciding_selector(progress):
        # A selector may ask about anything in a field, exempt or not.
        return [(key, None) for key in kept]
    return [(key, progress.step(key) if progress.step(key).nodes else None) for key in kept]


def are_plain_twins(old: Part, new: Part) -> bool:
    """Whether two objects lie under the same patterns. Whole views are compared only when their files differ."""
    is_plain = type(old.value) is dict and type(new.value) is dict
    return is_plain and old.progress is new.progress and old.parent is not None


def is_long_uniform_list(value: Any, progress: Progress) -> bool:
    """Return whether `value` is a plain list of several batches, all of whose members have the same progress."""
    return type(value) is list and len(value) > BATCH_SIZE and not progress.selectors and not progress.indexes


class FastPaths:
    def __init__(self, side: FilteredView) -> None:
        self.side = side
        # The members of a long list have the same few keys.
        self.steps = cache(partial(counting_steps, side))
        # For the objects that a batch left in doubt, by their progress and ids: their index, and the batch.
        self.batches: dict[tuple[Progress, int, int], tuple[int, ComparedBatch]] = {}

    def is_above_scope(self, progress: Progress) -> bool:
        return self.side.is_scoped and IN_SCOPE not in progress.marks

    def is_mostly_excluded(self, value: Any, progress: Progress | None) -> bool:
        """Return whether `value` is a long list of which the scope names only parts, so that comparing all is slow."""
        if progress is None or not self.is_above_scope(progress):
            return False
        return is_long_uniform_list(value, progress) and not progress.step(-1).marks & {UNORDERED, ADDRESSED_ROW}

    def find_doubtful_indexes(self, olds: list[Any], news: list[Any], progress: Progress | None) -> set[int]:
        """Return the indexes at which `olds` and `news`, which are all at `progress`, may differ in what counts."""
        if progress is None or not self.side.is_keywise(progress):
            return find_unequal_indexes(olds, news)
        if set(map(type, olds + news)) != {dict}:
            indexes = [index for index, old in enumerate(olds) if type(old) is dict is type(news[index])]
            if not indexes:
                is_excluded = self.is_mostly_excluded(olds[0], progress)
                return set(range(len(olds))) if is_excluded else find_unequal_indexes(olds, news)
            doubtful = self.find_doubtful_indexes([olds[i] for i in indexes], [news[i] for i in indexes], progress)
            return find_unequal_indexes(olds, news).difference(indexes) | {indexes[i] for i in doubtful}
        if not self.is_above_scope(progress) and are_stored_alike(olds, news):
            return set()
        keys = tuple(sorted(set().union(*olds, *news)))
        if len(keys) > MAX_KEY_COUNT_RATIO * max(map(len, olds + news)):
            return find_unequal_indexes(olds, news)
        batch = ComparedBatch(olds, news, {})
        for key, further in self.steps(progress, keys):
            old_fields, new_fields = (
                list(map(dict.get, each, repeat(key), repeat(MISSING_FIELD))) for each in (olds, news)
            )
            if doubtful := self.find_doubtful_indexes(old_fields, new_fields, further):
                batch.doubtful_indexes[key] = doubtful
        doubtful = set().union(*batch.doubtful_indexes.values())
        for index in doubtful:
            self.batches[progress, id(olds[index]), id(news[index])] = index, batch
        return doubtful

    def remove_alike(self, pairs: Iterable[MemberPair]) -> Iterator[MemberPair]:
        """Yield `pairs` in order, without the plain objects that have not moved and are stored alike."""
        remaining = iter(pairs)
        while batch := list(islice(remaining, BATCH_SIZE)):
            groups: defaultdict[Progress, list[tuple[int, Any, Any]]] = defaultdict(list)
            for index, (old, new, has_moved) in enumerate(batch):
                if old and new and not has_moved and are_plain_twins(old, new):
                    groups[old.progress].append((index, old.value, new.value))
            kept = set(range(len(batch)))
            for progress, group in groups.items():
                indexes, olds, news = map(list, zip(*group, strict=True))
                kept.difference_update(indexes)
                kept.update(indexes[i] for i in self.find_doubtful_indexes(olds, news, progress))
            yield from map(batch.__getitem__, sorted(kept))

    def align_members(self, old: Part, new: Part) -> Iterator[tuple[Part, Part]] | None:
        """Return the members in doubt of two long lists, or None unless they must be equal index by index."""
        olds, news, side = old.value, new.value, self.side
        if old.progress is not new.progress or not is_long_uniform_list(olds, old.progress):
            return None
        if type(news) is not list or len(olds) != len(news) or set(map(type, olds + news)) != {dict}:
            return None
        progress = side.find_steps(olds[:1], old.progress, None).get(0)
        # In these cases, whether a member counts or where it belongs depends on its content.
        if side.drops_blanks or old.key == "children" or not progress or progress.marks & {UNORDERED, ADDRESSED_ROW}:
            return None
        return self.iter_doubtful_members(old, new, progress)

    def iter_doubtful_members(self, old: Part, new: Part, progress: Progress) -> Iterator[tuple[Part, Part]]:
        for start in range(0, len(old.value), BATCH_SIZE):
            olds, news = old.value[start : start + BATCH_SIZE], new.value[start : start + BATCH_SIZE]
            for index in sorted(self.find_doubtful_indexes(olds, news, progress)):
                yield Part(olds[index], progress, start + index, old), Part(news[index], progress, start + index, new)

    def keys_in_doubt(self, old: Part, new: Part) -> dict[str, None] | None:
        """Those under which something may differ. None for all."""
        if not are_plain_twins(old, new):
            return None
        one, other = old.value, new.value
        if compared := self.batches.pop((old.progress, id(one), id(other)), None):
            index, batch = compared
            keys = {key: None for key, indexes in batch.doubtful_indexes.items() if index in indexes}
            return keys if len(keys) < 2 else {key: None for key in one | other if key in keys}
        keys = {}
        for key, further in self.steps(old.progress, tuple(one | other)):
            old_field, new_field = one.get(key, MISSING_FIELD), other.get(key, MISSING_FIELD)
            is_excluded = type(old_field) is list and self.is_mostly_excluded(old_field, further)
            if is_excluded or not are_stored_alike(old_field, new_field):
                keys[key] = None
        return keys


def find_unequal_indexes(olds: list[Any], news: list[Any]) -> set[int]:
    """Return the indexes at which `olds` and `news` are not stored alike."""
    if any(issubclass(kind, LAZY) for kind in set(map(type, olds))):
        return {index for index, old in enumerate(olds) if not are_stored_alike(old, news[index])}
    are_equal = list(map(eq, olds, news))
    if not are_serialized_alike(list(compress(olds, are_equal)), list(compress(news, are_equal))):
        are_equal = list(map(are_stored_alike, olds, news))
    return set(compress(range(len(olds)), map(not_, are_equal)))


def raw_key(part: Part) -> Hashable:
    return part.progress, fingerprint(part.value)


def by_position(members: list[Part], key: str) -> dict[int, Part]:
    numbered = (part for part in members if type(part.value) is dict and type(part.value.get(key)) is int)
    return {part.value[key]: part for part in numbered}


def listed_keys(members: list[Part], side: FilteredView) -> list[Hashable]:
    """For the members of a long list of elements, which has keys for them all at once. Otherwise none."""
    listing = members[0].parent.value if members and members[0].parent else None
    if not isinstance(listing, ElementList) or side.may_hold_runs(listing):
        return []
    keys = listing.fingerprints()
    return [(part.progress, keys[int(part.key)]) for part in members]


def list_deferred_keys(members: list[Part], deferred_keys: tuple[str, ...]) -> list[Hashable]:
    """Return keys that are equal where `raw_key` is. Only members with equal known fields may be computed."""
    known_keys: list[Hashable] = []
    source_keys: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
    for part in members:
        known, source_key = part.value, None
        if isinstance(part.value, DeferredObject):
            known, source_key = part.value.known, part.value.source_key
        elif isinstance(known, OBJECTS):
            known = {key: value for key, value in known.items() if key not in deferred_keys}
        known_keys.append((part.progress, fingerprint(known)))
        source_keys[known_keys[-1]].add(source_key)
    is_ambiguous = {key: len(each) > 1 or None in each for key, each in source_keys.items()}
    return [(key, is_ambiguous[key] and raw_key(members[index])) for index, key in enumerate(known_keys)]


def raw_keys(before: list[Part], after: list[Part], side: FilteredView) -> tuple[list[Any], list[Any]]:
    """Equal for members that are stored the same."""
    if (old_keys := listed_keys(before, side)) and (new_keys := listed_keys(after, side)):
        return old_keys, new_keys
    if before and isinstance(before[0].value, DeferredObject):
        keys = list_deferred_keys(before + after, before[0].value.DEFERRED_KEYS)
        return keys[: len(before)], keys[len(before) :]
    for key in side.document.traits.position_keys:
        # A member that says where it stands can equal only the one that stands there.
        old, new = by_position(before, key), by_position(after, key)
        if len(old) == len(before) and len(new) == len(after):
            return list(old), [at if at in old and is_same_record(old[at], new[at]) else str(at) for at in new]
    if len(members := before + after) <= MAX_COMPARED_DIRECTLY and all(type(part.value) is dict for part in members):
        # Each of a few members may be huge, as a sheet is, while two that differ soon show it.
        firsts = [next(at for at, each in enumerate(members) if is_same_record(each, part)) for part in members]
        return firsts[: len(before)], firsts[len(before) :]
    return list(map(raw_key, before)), list(map(raw_key, after))


def is_same_record(old: Part, new: Part) -> bool:
    """As `raw_key` tells it, to which the order of keys is nothing."""
    if old.progress is not new.progress:
        return False
    if old.value is new.value:
        return True
    return old.value == new.value and (are_serialized_alike(old.value, new.value) or raw_key(old) == raw_key(new))
