"""Which member of one list is which member of another, in near-linear time."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from difflib import SequenceMatcher
from operator import lt

Pair = tuple[int, int]

# Only a stretch this short is compared member against member.
MAX_EXACT_RANGE_LENGTH = 200
MAX_ALIGNMENT_ROUNDS = 8
# A feature that more members share says little of which is which, and following it would be quadratic.
MAX_MEMBERS_PER_FEATURE = 12


def longest_in_order(pairs: Iterable[Pair]) -> list[Pair]:
    """The most pairs that keep their order on both sides. The others moved."""
    ordered = sorted(pairs)
    new_indexes = [index for _, index in ordered]
    if all(map(lt, new_indexes, new_indexes[1:])):
        return ordered
    tails: list[int] = []
    tail_positions: list[int] = []
    previous: list[int] = []
    for position, (_, after) in enumerate(ordered):
        length = bisect_left(tails, after)
        previous.append(tail_positions[length - 1] if length else -1)
        tails[length : length + 1] = [after]
        tail_positions[length : length + 1] = [position]
    chain = []
    position = tail_positions[-1] if tail_positions else -1
    while position >= 0:
        chain.append(ordered[position])
        position = previous[position]
    return chain[::-1]


def pair_equal(before: Mapping[int, Hashable], after: Mapping[int, Hashable]) -> list[Pair]:
    """Pair the nth holder of each key on one side with the nth on the other, wherever they stand."""
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for position, key in after.items():
        waiting[key].append(position)
    return [(position, containers.popleft()) for position, key in before.items() if (containers := waiting.get(key))]


def anchors(before: Sequence[Hashable], after: Sequence[Hashable], old: range, new: range) -> list[Pair]:
    if max(len(old), len(new)) <= MAX_EXACT_RANGE_LENGTH:
        matcher = SequenceMatcher(None, before[old.start : old.stop], after[new.start : new.stop], autojunk=False)
        return [(old[i + n], new[j + n]) for i, j, size in matcher.get_matching_blocks() for n in range(size)]
    old_counts, new_counts = Counter(before[old.start : old.stop]), Counter(after[new.start : new.stop])
    if old_counts.keys().isdisjoint(new_counts):
        return []
    unique = {after[j]: j for j in new if new_counts[after[j]] == 1 == old_counts.get(after[j])}
    pairs = [(i, unique[before[i]]) for i in old if before[i] in unique]
    return longest_in_order(pairs or pair_equal({i: before[i] for i in old}, {j: after[j] for j in new}))


def gaps(pairs: Iterable[Pair], old: range, new: range) -> list[tuple[range, range]]:
    """The stretches that ordered pairs leave between them, where either side has a member."""
    stretches = []
    i, j = old.start, new.start
    for next_i, next_j in [*pairs, (old.stop, new.stop)]:
        if i < next_i or j < next_j:
            stretches.append((range(i, next_i), range(j, next_j)))
        i, j = next_i + 1, next_j + 1
    return stretches


def align(before: Sequence[Hashable], after: Sequence[Hashable]) -> list[Pair]:
    """Pair equal keys that keep their order, as a patience diff does."""
    pairs: list[Pair] = []
    stretches = [(range(len(before)), range(len(after)))]
    for _ in range(MAX_ALIGNMENT_ROUNDS):
        remaining = []
        for old, new in stretches:
            shorter = min(len(old), len(new))
            head = next((n for n in range(shorter) if before[old[n]] != after[new[n]]), shorter)
            tail = next((n for n in range(shorter - head) if before[old[~n]] != after[new[~n]]), shorter - head)
            pairs += zip(old[:head], new[:head], strict=True)
            pairs += zip(old[len(old) - tail :], new[len(new) - tail :], strict=True)
            old, new = old[head : len(old) - tail], new[head : len(new) - tail]
            if old and new and (found := anchors(before, after, old, new)):
                pairs += found
                remaining += gaps(found, old, new)
        stretches = remaining
    return sorted(pairs)


def pair_similar(
    before: Mapping[int, AbstractSet[Hashable]],
    after: Mapping[int, AbstractSet[Hashable]],
    least_likeness: float,
    may_pair: Callable[[int, int], bool] | None = None,
) -> list[Pair]:
    """Pair members by the share of their features that they have in common, the most alike first.

    `may_pair` receives the indexes of two members that are alike enough, and returns false to keep them apart.
    """
    containers: defaultdict[Hashable, list[int]] = defaultdict(list)
    for j, features in after.items():
        for feature in features:
            containers[feature].append(j)
    candidates = []
    for i, features in before.items():
        sharing = (containers.get(feature, ()) for feature in features)
        for j in {j for held in sharing if len(held) <= MAX_MEMBERS_PER_FEATURE for j in held}:
            likeness = 2 * len(features & after[j]) / (len(features) + len(after[j]))
            if likeness >= least_likeness and (may_pair is None or may_pair(i, j)):
                candidates.append((-likeness, abs(i - j), i, j))
    return pair_best_first(candidates)


def pair_best_first(candidates: Iterable[tuple[*tuple[float, ...], int, int]]) -> list[Pair]:
    """Pair each member once. A candidate is its costs, then its two positions, and the cheapest is taken first."""
    paired: dict[int, int] = {}
    taken: set[int] = set()
    for *_, i, j in sorted(candidates):
        if i not in paired and j not in taken:
            paired[i] = j
            taken.add(j)
    return sorted(paired.items())
