"""Decisions about the index of a few new or moved members of a list, and about blank lines beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from pytest_rea.changes.descriptions import describe_locations
from pytest_rea.changes.locations import Location
from pytest_rea.changes.media_sources import MEDIA_READINGS
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.value_summaries import quote_text
from pytest_rea.decisions.completion_stamps import build_stamp_selector
from pytest_rea.decisions.discovery.blank_lines import build_blank_line_decision
from pytest_rea.decisions.discovery.edit import Edit, build_slug
from pytest_rea.decisions.discovery.new_items import NewItemFinder, build_span_selector
from pytest_rea.decisions.discovery.placements import (
    MAX_NAMED_NEIGHBOURS,
    Bounds,
    Placement,
    group_by_list,
    is_appended,
    is_in_sorted_list,
    is_sheet,
    list_bounding_lines,
    was_within,
)
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.positions import (
    find_section,
    get_heading_level,
    get_marker,
    get_member_label,
    is_headed_block,
    is_line,
    is_placed,
    is_prose,
    is_table_row,
    list_neighbours,
    list_section_boundaries,
)
from pytest_rea.decisions.questions import Decision, Option, Parameter, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.query.pointers import spell_pointer

MAX_DECISIONS = 8
MAX_BOUNDARIES = 20
LABEL_LENGTH = 40
# The line checks of the edit decide which variants of a line pass.
ALL_LOOSE_MODES = ["case", "spacing", "punctuation", "full_stop", "location", "completion_date", "quotes"]
ORDER_ASPECTS = (Aspect.ORDER, Aspect.SORT)


class IndexDecisionBuilder:
    """Builds the decision for the `placements` of one list, which `container` names."""

    def __init__(self, edit: Edit, container: str, placements: list[Placement]) -> None:
        self.edit = edit
        self.container = container
        self.placements = placements
        self.first = placements[0].member
        self.new_keys = {placement.member.key for placement in placements}

    def get_label(self, member: Location) -> str:
        return get_member_label(member, self.edit.selectors.traits)

    def has_free_text(self, member: Location) -> bool:
        return member.trail in self.edit.selectors.exclusion_selectors

    def quote_label(self, member: Location) -> str:
        return quote_text(self.get_label(member), LABEL_LENGTH)

    def list_old_neighbours(self, member: Location, step: int) -> list[Location]:
        neighbours = (each for each in list_neighbours(member, step) if each.key not in self.new_keys)
        return [each for each in neighbours if not is_blank(each.value) and not each.is_text_node]

    def find_separator(self, placement: Placement, bound: Location | None, step: int) -> Location | None:
        """Return the blank line between the section of `placement` and `bound`, if `bound` is outside that section."""
        section = placement.section
        is_outer = bound is not None and bound is (section.opening if step < 0 else section.closing)
        if not bound or not is_outer or not (section.earlier or section.later):
            return None
        inner = list_neighbours(bound, -step)[0]
        return inner if is_blank(inner.value) and (inner.is_leaf or inner.value.get("text") == "") else None

    def build_order_check(self, placement: Placement, bounds: Bounds) -> dict[str, Any]:
        """Raises ValueError if no selector names one of `bounds`."""
        member, name = placement.member, f"index of {self.get_label(placement.member)}"
        before, after = (
            self.find_separator(placement, bounds.opening, -1),
            self.find_separator(placement, bounds.closing, 1),
        )
        if is_line(member) and not self.has_free_text(member):
            middle = [each.value for each in (before, member, after) if each]
            lines = [*list_bounding_lines(bounds.opening, -1)[::-1], *middle, *list_bounding_lines(bounds.closing, 1)]
            loose = {"loose": ALL_LOOSE_MODES} if member.value in self.edit.selectors.loose_texts else {}
            return self.edit.build_check(name, "in_order", lines=lines, **loose)
        selectors = []
        for each in filter(None, (bounds.opening, before, member, after, bounds.closing)):
            if is_blank(each.value):
                selectors.append("[.=]" if each.is_leaf else "[text=]")
            elif selector := placement.selector if each is member else self.edit.selectors.selector(each):
                selectors.append(selector)
            else:
                raise ValueError(f"{self.quote_label(each)} is not unique in its list")
        reading = {"reading": "lines"} if is_line(member) and self.edit.versions.reading is None else {}
        return self.edit.build_check(name, "in_order", pointer=self.container, members=selectors, **reading)

    def build_row_exemption(self, placement: Placement, bounds: Bounds) -> Exemption:
        """Return the exemption for the numbers of the rows within `bounds`, which also bounds the new row."""
        section = placement.section
        rows = [*section.earlier[::-1], placement.member, *section.later]
        rows = [row for row in rows if not bounds.opening or int(row.key) > int(bounds.opening.key)]
        rows = [row for row in rows if not bounds.closing or int(row.key) < int(bounds.closing.key)]
        span = build_span_selector(rows, self.edit.selectors)
        pattern = self.container + spell_pointer([str(span), self.edit.selectors.traits.position_keys[0]])
        return Exemption("value", pattern, in_the_rest=False)

    def build_option(self, option_id: str, description: str, all_bounds: Sequence[Bounds]) -> Option:
        """Return the option that keeps each placement within its bounds. Raises ValueError if no check can."""
        exemptions, checks = [], []
        for placement, bounds in zip(self.placements, all_bounds, strict=True):
            is_move = placement.change.kind == "moved"
            if is_move and was_within(placement.change, bounds):
                raise ValueError(f"{self.quote_label(placement.member)} is there before the edit")
            pattern = self.container + spell_pointer([placement.selector])
            if not is_placed(placement.member, self.edit.selectors.traits):
                exemptions += [Exemption("order", pattern, in_the_rest=False)]
                exemptions += [self.build_row_exemption(placement, bounds)]
                checks += [self.build_order_check(placement, bounds)] if is_move else []
                continue
            exemptions += [Exemption(kind, pattern, in_the_rest=is_move) for kind in ("order", "place")]
            checks += [self.build_order_check(placement, bounds)] if any(bounds) else []
        return Option(option_id, description, exemptions, checks=checks)

    def describe_bounds(self, bounds: Bounds) -> str:
        sides = zip(("after", "before"), bounds, strict=True)
        return " and ".join(f"{word} {self.quote_label(bound)}" for word, bound in sides if bound)

    def build_relative_option(self, name: str, argument: str) -> Option:
        """Return the option that keeps the members on their recorded side of each neighbour that `argument` names."""
        section, last = self.placements[0].section, self.placements[-1].member
        sides = self.list_old_neighbours(self.first, -1), self.list_old_neighbours(last, 1)
        slugs = [[build_slug(self.get_label(each)) for each in side] for side in sides]
        names = argument.split(",")
        if unknown := [each for each in names if each not in slugs[0] + slugs[1]]:
            raise ValueError(f"{unknown[0]!r} is not one of {', '.join(slugs[0][:10][::-1] + slugs[1][:10])}")
        opening, closing = (
            next((each for each, slug in zip(side, side_slugs, strict=True) if slug in names), None)
            for side, side_slugs in zip(sides, slugs, strict=True)
        )
        name = name if opening and closing else "after" if opening else "before"
        bounds = Bounds(opening or section.opening, closing or self.placements[-1].section.closing)
        description = f"Any index {self.describe_bounds(bounds)} passes, and no other. Another item may be named."
        option = self.build_option(f"{name}:{argument}", description, [bounds] * len(self.placements))
        nearby = [*section.earlier[:MAX_NAMED_NEIGHBOURS], *section.later[:MAX_NAMED_NEIGHBOURS]]
        labels = [self.get_label(each) for each in (*nearby, section.opening, section.closing) if each]
        parts = [Part(build_slug(label), literals=[label]) for label in dict.fromkeys(labels)]
        parameter = Parameter("ITEM[,ITEM]", partial(self.build_relative_option, name), parts)
        return replace(option, parameter=parameter, cues=[Aspect.ANYWHERE], literals=labels, vetoes=[Aspect.SORT])

    def build_boundary_option(self) -> Option:
        """Return `anywhere` for a heading and its paragraphs, which must stay together."""
        block = [placement.selector for placement in self.placements]
        name = f"index of {self.get_label(self.first)}"
        checks = [
            self.edit.build_check(name, "in_order", pointer=self.container, members=members, adjacent=True)
            for members in self.list_boundary_sequences(block) or [block]
        ]
        description = "Any index passes if they stay together. The other items must keep their order."
        if len(checks) > 1:
            description = "They must stay together, before or after any section of their level. Inside one fails."
            alternatives = [{key: value for key, value in check.items() if key != "id"} for check in checks]
            checks = [{"id": build_slug(name), "kind": "any_of", "checks": alternatives}]
        return replace(self.build_option("anywhere", description, [Bounds(None, None)] * len(block)), checks=checks)

    def list_boundary_sequences(self, block: list[str]) -> list[list[str]]:
        """Return `block` with a neighbour's selector for each section boundary, or [] for too few or too many."""
        earlier = self.list_old_neighbours(self.first, -1)[::-1]
        others = [*earlier, *self.list_old_neighbours(self.first, 1)]
        boundaries = {len(earlier), *list_section_boundaries(others, get_heading_level(self.first))}
        sequences = []
        for index in sorted(boundaries) if 1 < len(boundaries) <= MAX_BOUNDARIES else ():
            # The neighbour after the block is a heading, which is more often unique than the one before it.
            if selector := self.edit.selectors.selector(others[min(index, len(others) - 1)]):
                sequences.append([*block, selector] if index < len(others) else [selector, *block])
        return sequences if len(sequences) > 1 else []

    def list_option_builders(self) -> Iterator[partial[Option]]:
        """Yield a function for each option that differs from `exact`, the narrowest first."""
        count, last = len(self.placements), self.placements[-1]
        section = self.placements[0].section
        previous, following = self.list_old_neighbours(self.first, -1), self.list_old_neighbours(last.member, 1)
        is_contiguous = int(last.member.key) - int(self.first.key) + 1 == count
        if is_contiguous and count > 1:
            bounds = Bounds(next(iter(previous), None), next(iter(following), None))
            description = "They must be where the recording has them, in any order among themselves."
            yield partial(self.build_option, "any-order", description, [bounds] * count)
        if is_contiguous and previous and (last.section.later or section.earlier):
            yield partial(self.build_relative_option, "after", build_slug(self.get_label(previous[0])))
        if is_contiguous and following and (last.section.later or section.earlier):
            yield partial(self.build_relative_option, "before", build_slug(self.get_label(following[0])))
        all_bounds = [Bounds(each.section.opening, each.section.closing) for each in self.placements]
        is_row = is_table_row(self.first)
        if any(map(any, all_bounds)) or is_row:
            where = self.describe_bounds(all_bounds[0]) or "in the table"
            description = f"Any index among the items of the same kind passes: {where}. Elsewhere fails."
            if any(each.section.earlier or each.section.later for each in self.placements):
                yield partial(self.build_option, "in-section", description, all_bounds)
        if is_headed_block([each.member for each in self.placements]):
            yield partial(self.build_boundary_option)
        elif not is_row:
            description = "Any index among the items of its list passes. The other items must keep their order."
            yield partial(self.build_option, "anywhere", description, [Bounds(None, None)] * count)

    def list_options(self) -> list[Option]:
        """Return the options after `exact`, with their cues."""
        options = []
        for build_option in self.list_option_builders():
            try:
                options.append(build_option())
            except ValueError:
                continue
        has_section = any(each.section.opening or each.section.closing for each in self.placements)
        for index, option in enumerate(options):
            if option.id == "any-order":
                options[index] = replace(option, cues=[Aspect.ANY_ORDER], vetoes=[Aspect.SORT, Aspect.ANYWHERE])
            elif option.id == "in-section" or (option.id == "anywhere" and not has_section):
                options[index] = replace(option, cues=[Aspect.ANYWHERE], vetoes=ORDER_ASPECTS)
        return options

    def build_exact_option(self) -> Option:
        section = self.placements[0].section
        description = "Only the recorded neighbours pass."
        if is_in_sorted_list(self.first, section, self.edit):
            description = "Only the recorded index passes, which keeps the list sorted."
        if is_sheet(self.first, self.edit):
            return Option("exact", description)
        # A line without a marker that the prompt states may be a heading.
        named = [each for each in section.earlier if is_prose(each) and not get_marker(self.get_label(each))]
        labels = [self.get_label(each) for each in (*section.earlier[:1], *named[:MAX_NAMED_NEIGHBOURS])]
        option = Option("exact", description, literals=labels, vetoes=[Aspect.ANYWHERE, Aspect.ANY_ORDER])
        if is_line(self.first) and self.has_free_text(self.first):
            # No other check has the index of an exempt line.
            bounds = Bounds(*(next(iter(self.list_old_neighbours(self.first, step)), None) for step in (-1, 1)))
            return replace(option, checks=[self.build_order_check(self.placements[0], bounds)])
        return option

    def build_question(self) -> str:
        members = [placement.member for placement in self.placements]
        labels = ", ".join(map(self.quote_label, members))
        where = describe_locations(members, self.edit.selectors.traits).partition(' ("')[0]
        neighbours = self.list_old_neighbours(members[0], -1), self.list_old_neighbours(members[-1], 1)
        previous, following = (next(iter(side), None) for side in neighbours)
        positions = [self.describe_bounds(Bounds(previous, following))]
        if not previous:
            positions.append("first")
        if not following:
            positions.append("last")
        verb = "moved" if self.placements[0].change.kind == "moved" else "new"
        pronoun = "them" if len(members) > 1 else "it"
        return f"Where may the {verb} {labels} ({where}) be? The recording has {pronoun} {', '.join(positions)}."

    def build_decision(self) -> Decision | None:
        options = self.list_options()
        if not options or not (self.list_old_neighbours(self.first, -1) or self.list_old_neighbours(self.first, 1)):
            return None
        is_free = all(is_appended(each.change, each.section, self.edit) for each in self.placements)
        free_ids = [option.id for option in options if Aspect.ANYWHERE in option.cues and not option.parameter]
        decision = Decision(
            id=self.edit.build_id(" ".join(self.get_label(self.first).split()[:4]), "position"),
            kind="position",
            file=self.edit.versions.file,
            question=self.build_question(),
            options=[self.build_exact_option(), *options],
            default=free_ids[0] if is_free and free_ids else "exact",
            aspects=[*ORDER_ASPECTS, Aspect.BESIDE, Aspect.LEFT, Aspect.RIGHT],
        )
        if is_sheet(self.first, self.edit):
            aspects = [aspect for aspect in decision.aspects if aspect is not Aspect.SORT]
            return replace(decision, subject=Aspect.SHEET, subject_name=self.first.value["name"], aspects=aspects)
        return decision


def build_index_decision(changes: list[ValueChange], finder: NewItemFinder) -> Decision | None:
    edit = finder.edit
    old_list, new_list = changes[0].within
    container = edit.selectors.pointer(list(zip(old_list.ancestors, new_list.ancestors, strict=True)))
    placements = []
    for change in changes:
        member = change.location
        selector = finder.item_selectors.selector(member, old_list, change.before)
        if is_line(member) and member.value in edit.selectors.loose_texts:
            selector = build_stamp_selector(member.value) or selector
        section = find_section(member, {each.location.key for each in changes}, edit.selectors.traits)
        if selector and section:
            placements.append(Placement(change, selector, section))
    if container is None or not placements:
        return None
    return IndexDecisionBuilder(edit, container, placements).build_decision()


def discover_member_indexes(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each list that gained a few members, and one about blank lines."""
    if edit.versions.reading and edit.versions.reading.startswith(MEDIA_READINGS):
        return
    finder = NewItemFinder(edit)
    has_free_prose = False
    for changes in islice(group_by_list(edit), MAX_DECISIONS):
        if decision := build_index_decision(changes, finder):
            has_free_prose = has_free_prose or (decision.default != "exact" and is_prose(changes[0].location))
            yield decision
    if decision := build_blank_line_decision(edit, has_free_prose):
        yield decision
