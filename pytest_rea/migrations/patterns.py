"""Rewrites the pointers, patterns and selectors of a retired reading for its replacement."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from pytest_rea.grading.query.conditions import Condition
from pytest_rea.grading.query.patterns import locate, members_named
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.query.selectors import NO_LOOKUPS, looks_like_selector, parse_selector
from pytest_rea.migrations.editions import Edition, Template

# Every subset of these is tried.
MAX_STALE_CONDITIONS = 4


class RelocatedPattern(NamedTuple):
    """The result of a `Relocation` for one pattern."""

    targets: list[str]
    relation: str


class PatternRewriter:
    """Rewrites the patterns of one check.

    Args:
        edition: The check's retired reading.
        views: The current reading of the check's file in each recorded state that has it. It may be empty.
        xml_names: For XML, the current name of each element or attribute whose prefix changed.
    """

    def __init__(self, edition: Edition, views: Sequence[Any] = (), xml_names: dict[str, str] | None = None) -> None:
        self.edition = edition
        self.views = views
        self.xml_names = xml_names or {}

    def rewrite_pattern(self, pattern: str) -> str:
        """Return `pattern` with the edition's prefix, and with selectors that work in the current reading."""
        if pattern and not pattern.startswith("/"):
            # A cell address means the same in every edition.
            return pattern
        pattern = self.edition.prefix + pattern
        for source, template in self.edition.renames:
            if match := re.fullmatch(source, pattern, re.DOTALL):
                pattern = expand_template(match, template)
        segments = parse_pointer(pattern)
        values = list(self.views)
        rewritten = []
        for segment in segments:
            if looks_like_selector(segment):
                segment = self.drop_stale_conditions(self.rewrite_selector(segment, values), values)
            else:
                segment = self.xml_names.get(segment, segment)
            rewritten.append(segment)
            values = select_members(values, segment)
        if rewritten == segments:
            return pattern
        return spell_pointer(rewritten)

    def rewrite_suffix(self, pointer: str) -> str:
        """Return a pointer that starts at a member of a list, with current XML names."""
        return spell_pointer(self.xml_names.get(segment, segment) for segment in parse_pointer(pointer))

    def build_renaming_rewriter(self) -> PatternRewriter:
        """Return a rewriter that only renames, and fits no selector to the recording."""
        return PatternRewriter(self.edition, (), self.xml_names)

    def restrict_to_end(self) -> PatternRewriter:
        """Return a rewriter that knows only the first view, which is the end's."""
        return PatternRewriter(self.edition, self.views[:1], self.xml_names)

    def rewrite_selector(self, selector: str, containers: Sequence[Any]) -> str:
        """Return `selector` with its conditions renamed, and reworded if only then does it match in `containers`."""
        if self.xml_names:
            return re.sub(r"(?:(?<=\[name=)|(?<=[@>/]))[\w.:-]+", self.rename_xml_name, selector)
        for source, template in self.edition.conditions:
            selector = re.sub(source, template, selector)
        reworded = selector
        for source, template in self.edition.ambiguous_conditions:
            reworded = re.sub(source, template, reworded)
        if reworded != selector and not select_members(containers, selector) and select_members(containers, reworded):
            return reworded
        return selector

    def rename_xml_name(self, match: re.Match[str]) -> str:
        return self.xml_names.get(match[0], match[0])

    def drop_stale_conditions(self, selector: str, containers: Sequence[Any]) -> str:
        """Return `selector` without the fewest conditions on changed keys that lets it name exactly one member.

        A selector that matches as it is, or that no such removal repairs, is returned unchanged.
        """
        if select_members(containers, selector) or parse_selector(selector) is None:
            return selector
        conditions = [f"[{text}]" for text in selector[1:-1].split("][")]
        stale = [text for text in conditions if list_keys(text) & self.edition.changed_keys][:MAX_STALE_CONDITIONS]
        for count in range(1, len(stale) + 1):
            for dropped in combinations(stale, count):
                relaxed = "".join(text for text in conditions if text not in dropped) or "[*]"
                match_counts = [len(select_members([container], relaxed)) for container in containers]
                if max(match_counts, default=0) == 1:
                    return relaxed
        return selector

    def list_relocations(self, pattern: str) -> Iterator[RelocatedPattern]:
        """Yield the current patterns for the values that `pattern` named, the likeliest first."""
        for relocation in self.edition.relocations:
            if match := re.fullmatch(relocation.source, pattern, re.DOTALL):
                targets = [expand_template(match, template) for template in relocation.targets]
                yield RelocatedPattern(targets, relocation.relation)

    def list_equivalents(self, pattern: str) -> list[str]:
        """Return the other patterns that hold exactly what `pattern` named, so that a guard may exempt them too."""
        relocated = next(self.list_relocations(pattern), None)
        if relocated is None or relocated.relation not in ("renamed", "equivalent"):
            return []
        return [target for target in relocated.targets if target != pattern]

    def find_values(self, pattern: str) -> list[Any]:
        """Return what `pattern` names in any recorded state."""
        segments = parse_pointer(pattern)
        return [value for view in self.views for _, value in locate(view, segments, NO_LOOKUPS)]


def list_keys(pattern_or_selector: str) -> set[str]:
    """Return the keys that a pattern or a selector mentions, as a segment or in a condition."""
    is_selector = looks_like_selector(pattern_or_selector)
    keys = set()
    for segment in [pattern_or_selector] if is_selector else parse_pointer(pattern_or_selector):
        selector = parse_selector(segment)
        if selector is None:
            keys.add(segment)
            continue
        for condition in selector.filters:
            if isinstance(condition, Condition):
                keys.update(condition.key.removeprefix(">").split("/"))
    return keys


def expand_template(match: re.Match[str], template: Template) -> str:
    return match.expand(template) if isinstance(template, str) else template(match)


def select_members(containers: Sequence[Any], segment: str) -> list[Any]:
    """Return the members that one segment of a pattern names in any of `containers`."""
    return [member for container in containers for _, member in members_named(container, segment, NO_LOOKUPS)]
