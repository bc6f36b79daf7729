"""Decisions about the order of a list that the edit sorted, and of several new members."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

from pytest_rea.changes.descriptions import describe_location, describe_locations
from pytest_rea.changes.media_sources import MEDIA_READINGS
from pytest_rea.changes.value_summaries import quote_text
from pytest_rea.decisions.discovery.edit import Edit, build_slug
from pytest_rea.decisions.discovery.member_ranges import (
    MAX_DECISIONS,
    SAMPLE_SIZE,
    SOURCE_SAMPLE_SIZE,
    MemberRange,
    list_ranges,
)
from pytest_rea.decisions.discovery.new_items import build_span_selector, list_values
from pytest_rea.decisions.discovery.sorting import (
    Column,
    Key,
    KeyList,
    find_key_lists,
    find_source_indexes,
    is_deliberate,
    is_stable,
    list_columns,
)
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.positions import (
    get_member_label,
)
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.checks.sort_order import NUMBER_RANK
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import parse_timestamp

MAX_SORTED_OPTIONS = 5
# Fewer moves may be a request to move those members.
MIN_MOVES_IN_SORT = 3
# Up to this many members are named by index, and a longer range by a wildcard if as few members are outside it.
MAX_INDEX_SELECTORS, MAX_FALLBACK_SELECTORS = 12, 200
DIRECTION_SUFFIXES = {False: "", True: "-descending", None: ""}
DIRECTION_NAMES = {False: "ascending", True: "descending", None: "values in the recorded order"}


def is_numeric(key: Key) -> bool:
    return key.descending is not None and key.column.get_sort_key(0)[0] == NUMBER_RANK


def describe_keys(keys: Sequence[Key]) -> str:
    return ", then ".join(f"{quote_text(key.column.name)} ({DIRECTION_NAMES[key.descending]})" for key in keys)


class OrderDecisionBuilder:
    def __init__(self, edit: Edit, member_range: MemberRange) -> None:
        self.edit = edit
        self.range = member_range
        self.members = member_range.members
        self.columns = list_columns(self.members, member_range.header, edit.versions.end)
        self.key_lists = list(find_key_lists(self.columns, len(self.members)))
        self.span = build_span_selector(self.members, edit.selectors)
        assert self.members[0].parent
        self.list = self.members[0].parent
        owners = [step for step in self.list.ancestors if step.is_member]
        label = get_member_label(owners[0], edit.selectors.traits) if owners and isinstance(owners[0].key, int) else ""
        self.name = build_slug(" ".join(label.split()[:3]), self.list.field or self.list.key or "items")

    @cached_property
    def index_selectors(self) -> tuple[list[str], list[str]]:
        """Selectors by index for the members of the range, and for the others of their tag in the list."""
        first, last = self.members[0], self.members[-1]
        prefix = first.segment if first.tag else ""
        inside: list[str] = []
        outside: list[str] = []
        for number, member in enumerate((each for each in self.list.children() if each.tag == first.tag), 1):
            (inside if int(first.key) <= int(member.key) <= int(last.key) else outside).append(f"{prefix}[#{number}]")
        return inside, outside

    def build_patterns(self, selectors: Sequence[str], pointer: str = "") -> list[str]:
        return [self.range.container + spell_pointer([selector]) + pointer for selector in selectors]

    @cached_property
    def any_option(self) -> Option | None:
        """The option that accepts each permutation of the range, or None if no patterns name the range."""
        checks = []
        if self.span:
            selectors = [self.span]
        else:
            selectors, outside = self.index_selectors
            if not outside or len(outside) <= MAX_INDEX_SELECTORS < len(selectors):
                selectors = [self.members[0].segment if self.members[0].tag else "*"]
                fields = {"about": "the members that keep their index", "scope": self.build_patterns(outside)}
                checks = [self.edit.build_check(f"{self.name} fixed", "matches_end", **fields)] if outside else []
        if len(selectors) > MAX_FALLBACK_SELECTORS:
            return None
        exemptions = [
            Exemption("order", each, in_the_rest=self.range.is_guarded) for each in self.build_patterns(selectors)
        ]
        for key in self.edit.selectors.traits.position_keys if self.span else ():
            exemptions.append(
                Exemption("value", self.build_patterns(selectors, f"/{key}")[0], in_the_rest=self.range.is_guarded)
            )
        description = "They may be in any order. Each must be there once and intact, and nothing else may move."
        return Option("any", description, exemptions, checks=checks)

    @cached_property
    def source_indexes(self) -> list[int] | None:
        """The index of each member in the list that it was in before the edit, if there is one."""
        versions = self.edit.versions
        sources = [self.range.earlier_members]
        for document in (versions.before, *versions.sources) if not self.range.move_count else ():
            sources += list_values(document, spell_pointer(self.list.segments), SAMPLE_SIZE)
        long_sources = (source for source in sources if 2 * len(source) > len(self.members))
        return next(filter(None, (find_source_indexes(self.columns, source) for source in long_sources)), None)

    def is_summary(self, column: Column) -> bool:
        """Return whether `column` has each of some texts that repeat in a workbook before the edit, once."""
        labels, versions = column.values, self.edit.versions
        if not self.span or len(set(labels)) < len(labels) or self.source_indexes:
            return False
        if not all(isinstance(label, str) and not parse_timestamp(label) and label[:1].isalpha() for label in labels):
            return False
        values = list_values(versions.before, "/sheets/*/rows/*/cells/*/value", SOURCE_SAMPLE_SIZE)
        counts = Counter(values)
        return all(counts[label] for label in labels) and sum(counts[label] for label in labels) > len(labels)

    def build_index_checks(self, key_list: KeyList) -> list[dict[str, Any]]:
        """Return checks that each tie of `key_list` keeps its indexes, and each other member its own."""
        selectors = self.index_selectors[0]
        tied_indexes = {index for run in key_list.ties for index in run}
        untied = self.build_patterns([each for index, each in enumerate(selectors) if index not in tied_indexes])
        build_check = partial(self.edit.build_check, f"{self.name} sorted", "matches_end")
        checks = [build_check(about="the items without a tie", scope=untied)] if untied else []
        for run in key_list.ties:
            scope = self.build_patterns([selectors[index] for index in run])
            checks.append(build_check(about="the items of one tie", scope=scope, unordered=scope))
        return checks

    def build_sort_checks(self, key_list: KeyList, patterns: list[str]) -> list[dict[str, Any]]:
        name, keys = f"{self.name} sorted", key_list.keys
        if not all(key.column.pointer for key in keys):
            return self.build_index_checks(key_list)
        covers_range = self.span or len(patterns) > 1 or not self.index_selectors[1]
        if key_list.is_natural and covers_range:
            by = [{"key": key.column.pointer, "descending": key.descending} for key in keys]
            return [self.edit.build_check(name, "sorted", scope=patterns, by=by)]
        every_member = self.span or (self.members[0].segment if self.members[0].tag else "*")
        scope = [self.build_patterns([every_member], key.column.pointer)[0] for key in keys]
        about = f"the order of {' and '.join(key.column.name for key in keys)}"
        return [self.edit.build_check(name, "matches_end", about=about, scope=scope)]

    def is_superseded(self, key_list: KeyList) -> bool:
        """Return whether a further key orders the ties of `key_list` on purpose."""
        extensions = (each for each in self.key_lists if each.keys[:-1] == key_list.keys and each.is_natural)
        return any(is_deliberate(each, key_list.ties) for each in extensions)

    def build_sorted_option(self, key_list: KeyList, any_option: Option) -> Option:
        keys = key_list.keys
        argument = ",".join(build_slug(key.column.name) + DIRECTION_SUFFIXES[key.descending] for key in keys)
        patterns = [exemption.pattern for exemption in any_option.exemptions if exemption.kind == "order"]
        option = replace(
            any_option,
            id=f"sorted:{argument}",
            description=f"They must be sorted by {describe_keys(keys)}. Those that tie on this may be in any order.",
            checks=[*self.build_sort_checks(key_list, patterns), *any_option.checks],
            literals=[keys[-1].column.name],
            vetoes=[Aspect.STABLE_ORDER],
        )
        # For new members, "in any order" selects the option `any`. A ranking is often requested as "highest first".
        cues = [Aspect.SORT, *[Aspect.ORDER] * is_numeric(keys[0])]
        tie_cues = [Aspect.ANY_ORDER] if self.range.move_count or is_numeric(keys[0]) else []
        indexes = self.source_indexes
        if indexes and is_stable(key_list.ties, indexes):
            # A request for a second key is not visible in a recording whose seed had that order.
            option = replace(option, vetoes=[Aspect.STABLE_ORDER, *[Aspect.INSIDE] * (len(keys) == 1)])
            if self.explains_order(key_list):
                return replace(option, cues=[*cues, *tie_cues], literals=[])
            return replace(option, cues=[*cues, *tie_cues])
        cues = tie_cues if indexes else [*cues, *tie_cues]
        if not cues or self.is_superseded(key_list):
            return replace(option, literals=[])
        return replace(option, cues=cues)

    def explains_order(self, key_list: KeyList) -> bool:
        """Return whether `key_list` is the only plain explanation of a reordering, so that no prompt need name it."""
        if self.range.move_count < MIN_MOVES_IN_SORT or key_list.tie_count < 2 or not self.source_indexes:
            return False
        stable = [each for each in self.key_lists if is_stable(each.ties, self.source_indexes)]
        return key_list is min(stable, key=lambda each: (len(each.keys), not each.is_natural, each.tie_count))

    def list_sorted_options(self) -> list[tuple[KeyList, Option]]:
        """Return the key lists that leave ties, each with the option that frees those, the narrowest first."""
        indexes, any_option = self.source_indexes, self.any_option
        if any_option is None or (indexes and indexes == sorted(indexes)):
            return []
        tied = [each for each in self.key_lists if each.ties]
        if len(self.members) > MAX_FALLBACK_SELECTORS:
            tied = [each for each in tied if all(key.column.pointer for key in each.keys)]
        # The ties that a key leaves by chance are few, and the source's order does not explain them.
        tied.sort(
            key=lambda each: (not (indexes and is_stable(each.ties, indexes)), not each.is_natural, len(each.keys))
        )
        distinct = {repr(each.ties): each for each in reversed(tied)}
        tied = [each for each in tied if distinct[repr(each.ties)] is each or each.is_natural][:MAX_SORTED_OPTIONS]
        tied.sort(key=lambda each: each.tie_count)
        pairs = [(each, self.build_sorted_option(each, any_option)) for each in tied]
        return list({option.id: (key_list, option) for key_list, option in pairs}.values())

    def build_exact_option(self) -> Option:
        complete = [each for each in self.key_lists if not each.ties]
        if not complete:
            return Option("exact", "Only the recorded order passes, also among those that tie.")
        description = f"Only the recorded order passes. It is sorted by {describe_keys(complete[0].keys)}, with no tie."
        names = [each.keys[-1].column.name for each in complete]
        return Option("exact", description, cues=[Aspect.SORT, Aspect.ORDER], literals=names, vetoes=[Aspect.ANY_ORDER])

    def build_decision(self) -> Decision | None:
        if self.any_option is None:
            return None
        options = [self.build_exact_option(), *(option for _, option in self.list_sorted_options())]
        first_keys = [each.keys[0] for each in self.key_lists if len(each.keys) == 1 and each.is_natural]
        is_ranking = any(map(is_numeric, first_keys))
        if not self.range.move_count:
            vetoes = [Aspect.SORT, *[Aspect.ORDER] * (is_ranking and len(options) > 1)]
            options.append(replace(self.any_option, cues=[Aspect.ANY_ORDER], vetoes=vetoes))
        if len(options) < 2:
            return None
        is_summary = bool(self.columns) and not is_ranking and self.is_summary(self.columns[0])
        is_summary = is_summary and not self.range.move_count
        traits = self.edit.selectors.traits
        where = describe_locations(self.members[:MAX_FALLBACK_SELECTORS], traits)
        if len(self.members) > MAX_FALLBACK_SELECTORS:
            where = f"{describe_location(self.members[0], traits)} to {describe_location(self.members[-1], traits)}"
        verb = "reordered" if self.range.move_count else "added"
        start = ", ".join(
            quote_text(get_member_label(each, self.edit.selectors.traits), 30) for each in self.members[:3]
        )
        return Decision(
            id=self.edit.build_id(self.name, "order"),
            kind="order",
            file=self.edit.versions.file,
            question=f"Which order does the request need for the {len(self.members):,} items that the edit {verb} "
            f"({where}), which start with {start}?",
            options=options,
            default="any" if is_summary else "exact",
            aspects=[Aspect.SORT, Aspect.ORDER, Aspect.STABLE_ORDER],
            quotable_texts=self.columns[0].values[:SAMPLE_SIZE] if is_summary else (),
        )


def discover_list_orders(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each list whose recorded order has ties, and for each run of new members."""
    if edit.versions.reading and edit.versions.reading.startswith(MEDIA_READINGS):
        return
    ranges = (each for each in islice(list_ranges(edit), 4 * MAX_DECISIONS) if len(each.members) > 1)
    decisions = (OrderDecisionBuilder(edit, each).build_decision() for each in ranges)
    yield from islice(filter(None, decisions), MAX_DECISIONS)
