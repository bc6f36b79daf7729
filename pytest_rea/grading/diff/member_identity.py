"""Decides whether two list members that differ are two versions of one member, or one removed and one added."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from pytest_rea.grading.diff.filtered_views import FilteredView, Part
from pytest_rea.grading.query.selectors import members_at_any_depth
from pytest_rea.grading.values import CONTAINERS

MAX_FEATURES = 400
MAX_WORDS_PER_VALUE = 40
MAX_SIBLINGS_SAMPLED = 50
LETTER = re.compile(r"[^\W\d_]")
# The keys under which readings store content, as opposed to formatting.
IDENTIFYING_KEYS = ("text", "notes", "image")
# Two versions of one member share this fraction of the distinctive features of the one that has fewer.
MIN_SHARED_FRACTION = 0.25


class MemberProfile(NamedTuple):
    """What identifies a member."""

    # The member's values under `text` keys, shallowest first.
    texts: tuple[Hashable, ...]
    # Its content values, and each word in them. For a member without content keys, every value counts as content.
    values: frozenset[Hashable]
    words: frozenset[Hashable]


def iter_leaves(side: FilteredView, top: Part) -> Iterator[tuple[str, Hashable]]:
    """Yield each scalar in the member `top` with the key that it is under, shallowest first."""
    level = [("", top)]
    while level:
        deeper = []
        for name, part in level:
            if not isinstance(part.value, CONTAINERS):
                yield name, side.canonical(part)
            else:
                deeper += [(p.key if isinstance(p.key, str) else name, p) for p in side.parts(part)[:MAX_FEATURES]]
        level = deeper


def split_words(value: Hashable) -> Sequence[Hashable]:
    """Return the first words of a string, or any other `value` alone."""
    return value.split()[:MAX_WORDS_PER_VALUE] if isinstance(value, str) else [value]


def build_profile(side: FilteredView, member: Part) -> MemberProfile:
    """Return the profile of `member`, without its exempt values and those that only state its position."""
    position_keys = side.document.traits.position_keys
    scalars = [leaf for leaf in islice(iter_leaves(side, member), MAX_FEATURES) if leaf[0] not in position_keys]
    content = [leaf for leaf in scalars if leaf[0] in IDENTIFYING_KEYS and not position_keys] or scalars
    return MemberProfile(
        texts=tuple(value for key, value in scalars if key == "text"),
        values=frozenset(value for _, value in content if value != ""),
        words=frozenset(word for _, value in content for word in split_words(value)),
    )


def is_text_container(side: FilteredView, member: Part) -> bool:
    """Return whether `member` has no text of its own but contains some, as a slide or a table does."""
    if type(member.value) is not dict or "text" in member.value or side.document.traits.position_keys:
        return False
    descendants = islice(members_at_any_depth(member.value, in_xml=False), MAX_FEATURES)
    return any(trail[-1] == "text" for trail, _ in descendants)


class MemberIdentity:
    """Compares the members of the list `before` in `seed` with those of the list `after` in `attempt`, by index.

    A value that other members of `before` have too, such as a font or a footer, is boilerplate and identifies nothing.
    """

    def __init__(self, seed: FilteredView, attempt: FilteredView, before: list[Part], after: list[Part]) -> None:
        self.sides = (seed, attempt)
        self.members = (before, after)
        self.profiles: dict[tuple[int, int], MemberProfile] = {}

    def get_profile(self, side_index: int, index: int) -> MemberProfile:
        """Return the profile of a member. `side_index` is 0 for `before` and 1 for `after`."""
        if (side_index, index) not in self.profiles:
            self.profiles[side_index, index] = build_profile(self.sides[side_index], self.members[side_index][index])
        return self.profiles[side_index, index]

    @cached_property
    def owners_by_feature(self) -> dict[Hashable, set[int]]:
        """For each word, value and tuple of texts in a sample of `before`, the indexes of the members that have it."""
        owners: dict[Hashable, set[int]] = {}
        member_count = len(self.members[0])
        for index in range(0, member_count, member_count // MAX_SIBLINGS_SAMPLED + 1):
            profile = self.get_profile(0, index)
            for feature in (profile.texts, *profile.values, *profile.words):
                owners.setdefault(feature, set()).add(index)
        return owners

    def select_distinctive(self, features: frozenset[Hashable], old_index: int) -> set[Hashable]:
        """Return the `features` that no sampled member of `before` has, apart from the one at `old_index`."""
        own_index = {old_index}
        return {feature for feature in features if self.owners_by_feature.get(feature, own_index) == own_index}

    def share_only_boilerplate(self, old_index: int, new_index: int) -> bool:
        """Return whether the old member has distinctive text, and the new member has next to nothing of it."""
        old, new = self.get_profile(0, old_index), self.get_profile(1, new_index)
        if self.select_distinctive(old.values & new.values, old_index):
            return False
        old_words = self.select_distinctive(old.words, old_index)
        # Numerals alone are no evidence, since a save may renumber ids.
        if not any(isinstance(word, str) and LETTER.search(word) for word in old_words - new.words) or not new.words:
            return False
        smaller_count = min(len(old_words), len(self.select_distinctive(new.words, old_index)))
        return len(old_words & new.words) < max(MIN_SHARED_FRACTION * smaller_count, 1)

    def may_have_moved(self, old_index: int, new_index: int) -> bool:
        """Return whether the old member may have become the new one, wherever that is in the list."""
        return not self.share_only_boilerplate(old_index, new_index)

    def may_have_changed_in_place(self, old_index: int, new_index: int, is_only_candidate: bool) -> bool:
        """Return whether the old member may have become the new one, which has the same neighbours.

        A paragraph or a record may have been overwritten. A slide or a table that shares only boilerplate was
        replaced, unless each of its texts was overwritten by a new one. `is_only_candidate` is true if the new member
        is the only one that can be the result of that.
        """
        old_member, new_member = self.members[0][old_index], self.members[1][new_index]
        if not is_text_container(self.sides[0], old_member) or not is_text_container(self.sides[1], new_member):
            return True
        old_texts, new_texts = self.get_profile(0, old_index).texts, self.get_profile(1, new_index).texts
        if not old_texts or not new_texts or not self.share_only_boilerplate(old_index, new_index):
            return True
        is_copy_of_sibling = bool(self.owners_by_feature.get(new_texts, set()) - {old_index})
        if len(old_texts) == 1:
            return not is_copy_of_sibling or len(new_texts) == 1
        return is_only_candidate and len(old_texts) == len(new_texts) and not is_copy_of_sibling
