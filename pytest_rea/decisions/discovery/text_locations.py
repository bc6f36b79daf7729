"""Patterns for the location of a new text that do not depend on its wording."""

import re
from copy import copy
from typing import NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import Candidate, SelectorGenerator, matching
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.positions import is_headed_block, is_line, is_prose
from pytest_rea.decisions.text_variants import WrittenText, get_fields
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.query.pointers import spell_pointer

MAX_EXCLUDED_SIBLINGS = 30
# An attempt may add empty paragraphs.
FILLED_PARAGRAPH = "[text*=][text!=]"
# An attempt may put the text of such a placeholder into another one, or into a text box.
BODY_ROLES = ("body", "subtitle")
BODY_SHAPE = "[role!=title][role!=footer][role!=date][role!=number][text*=][text!=]"
ASSIGNED_KEY = re.compile(r"\s*(?:\w+ )?[\w.-]+ ?=")
SIMPLE_CONDITION = re.compile(r"\[(>?[^<>=*~#]+)(\*?=.*)\]", re.DOTALL)


class FreeText(NamedTuple):
    written: WrittenText
    # A pattern for the text that does not depend on any new text.
    pattern: str
    # The patterns of the text and of the values that repeat it.
    exemptions: list[Exemption]


def is_message_body(leaf: Location) -> bool:
    """Return whether `leaf` is the plain text of a message, which may also have it as `html`."""
    return leaf.segments == ("messages", "*", "text")


class TextLocator:
    """Names the location of a new text without any of `texts`, since an attempt may have others."""

    def __init__(self, edit: Edit, texts: list[WrittenText]) -> None:
        self.edit = edit
        self.traits = edit.selectors.traits
        values = {each.text for each in texts}
        self.selectors: SelectorGenerator = copy(edit.selectors)
        self.selectors.steps = {}
        self.selectors.is_steady = lambda leaf: (
            edit.selectors.is_steady(leaf) and not any(value in str(leaf.value) for value in values)
        )

    def build_exclusion_selector(self, member: Location, field: str) -> str | None:
        """Return a selector that excludes each sibling of `member`, and so is independent of its index.

        `field` is the key of the new text inside `member`. A new heading and its paragraphs are numbered from 1.
        """
        assert member.parent
        if len(member.parent.value) > MAX_EXCLUDED_SIBLINGS:
            return None
        selector = member.segment if member.tag else ""
        if is_prose(member):
            selector = FILLED_PARAGRAPH
        keys = self.list_section_keys(member) or [member.key]
        for sibling in member.parent.children():
            if sibling.key not in keys and sibling.key in matching(selector, member.parent, {}):
                clues = (SIMPLE_CONDITION.fullmatch(clue.condition) for clue in self.list_clues(sibling))
                exclusions = (f"[{clue[1]}!{clue[2]}]" for clue in clues if clue)
                selector += next((each for each in exclusions if {*keys} <= {*matching(each, member.parent, {})}), "")
        selector = selector or f"[{field}!=]"
        if matching(selector, member.parent, {}) != keys:
            return None
        return f"{selector}[#{keys.index(member.key) + 1}]" if len(keys) > 1 else selector

    def list_section_keys(self, member: Location) -> list[str | int]:
        """Return the indexes of the new members of `member`'s list, if they are a heading and its paragraphs."""
        added = [change.location for change in self.edit.changes if change.kind == "added"]
        siblings = [each for each in added if each.trail[:-1] == member.trail[:-1] and not is_blank(each.value)]
        keys = [each.key for each in siblings]
        return keys if member.key in keys and is_headed_block(siblings) else []

    def list_clues(self, member: Location) -> list[Candidate]:
        """Return the conditions for the names and texts of `member`. The new member may have any other property."""
        pairs = self.selectors.named_leaves(member)
        clues = [clue for clue, leaf in pairs if not clue.is_not_a_name or leaf.key == "text" or leaf.is_member]
        return sorted(clues, key=lambda clue: (clue.is_far_inside, clue.is_not_a_name, clue.depth))

    def build_new_step(self, step: Location, written: WrittenText) -> str:
        """Return the segment for `step`, which only the end has."""
        if not isinstance(step.key, int) or step.is_text_node:
            return step.segment if step.is_text_node else str(step.key)
        assert step.parent
        if step.is_leaf:
            # An exempt scalar has no index left to compare, so the pattern holds it, or else its position decision.
            return self.build_line_selector(written) or f"[#{step.key + 1}]"
        for key in self.traits.position_keys:
            if key in step.value:
                return f"[{key}#={step.value[key]}]"
        if step.value.get("role") in BODY_ROLES and matching(BODY_SHAPE, step.parent, {}) == [step.key]:
            return BODY_SHAPE
        if "role" in step.value and matching(f"[role={step.value['role']}]", step.parent, {}) == [step.key]:
            return f"[role={step.value['role']}]"
        if step.tag and matching(step.segment, step.parent, {}) == [step.key]:
            return step.segment
        if selector := self.build_exclusion_selector(step, str(written.leaf.key)):
            return selector
        if is_prose(step) and step.key in (indexes := matching(FILLED_PARAGRAPH, step.parent, {})):
            return f"{FILLED_PARAGRAPH}[#{indexes.index(step.key) + 1}]"
        return str(self.selectors.position(step, step))

    def build_line_selector(self, written: WrittenText) -> str | None:
        """Return a selector for the added line of `written` that is independent of its index, if there is one.

        It excludes each other line if the edit has no other change. Otherwise it has the key that the line assigns to.
        """
        line = written.leaf
        if not is_line(line) or written.change.kind != "added" or not line.parent:
            return None
        other_lines = [each for each in line.parent.value if each != line.value and not is_blank(each)]
        is_unique = len(set(other_lines)) == len(other_lines) and not any("][" in each for each in other_lines)
        if len(self.edit.changes) == 1 and is_unique and 1 < len(other_lines) <= MAX_EXCLUDED_SIBLINGS:
            selector = "[.!=]" + "".join(f"[.!={each}]" for each in other_lines)
        elif key := ASSIGNED_KEY.match(line.value):
            selector = f"[.!=][.^={key[0]}]"
            if matching(selector, written.change.within[0], {}):
                return None
        else:
            return None
        return selector if matching(selector, line.parent, {}) == [line.key] else None

    def locate_text(self, written: WrittenText) -> FreeText | None:
        change, leaf = written
        pairs = change.pairs[:-1] if change.kind == "changed" else change.pairs
        shared_steps = [self.selectors.step(old, new) for old, new in pairs]
        if None in shared_steps or (leaf.is_text_node and leaf.parent and len(leaf.parent.value) > 1):
            return None
        steps = [
            *map(str, shared_steps),
            *(self.build_new_step(step, written) for step in leaf.ancestors[len(pairs) :]),
        ]
        patterns = [spell_pointer(steps)]
        for depth, owner in enumerate(leaf.ancestors[:-1], 1):
            for field in () if owner.is_array or owner.tag else owner.children():
                if field.key == "phrases" and owner is leaf.parent:
                    patterns.append(spell_pointer([*steps[:depth], "phrases", "*", "text"]))
                elif isinstance(field.value, str) and written.text in field.value and field.trail != leaf.trail:
                    patterns.append(spell_pointer([*steps[:depth], field.key]))
        if leaf.key == "text" and not get_fields(leaf).keys().isdisjoint(("shape", "role")) and change.kind == "added":
            patterns.append(spell_pointer([*steps[:-1], "paragraphs"]))
        if is_message_body(leaf):
            patterns.append(spell_pointer([*steps[:-1], "html"]))
        # The guard can exempt only a location that is the same before the edit.
        is_shared = change.location is leaf and not leaf.is_member
        return FreeText(written, patterns[0], [Exemption("value", each, in_the_rest=is_shared) for each in patterns])
