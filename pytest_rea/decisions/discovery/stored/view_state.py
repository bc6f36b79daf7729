"""Asks whether fields that the recording did not change hold the state of a view, which an attempt may change."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from posixpath import basename
from typing import NamedTuple

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import BARE_VALUE_KEY, Location
from pytest_rea.changes.noise import key_names
from pytest_rea.changes.noise.key_names import has_word, is_id_name, local_name, table, words
from pytest_rea.decisions.arguments import parse_names
from pytest_rea.decisions.discovery.edit import Edit, build_slug
from pytest_rea.decisions.discovery.stored.kept_parts import is_switch, join_names
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import as_decimal

MAX_MEMBERS, MAX_LEAVES = 20, 3000
# A number that is in no record is a candidate if it has at most this many names on its path.
MAX_NAME_DEPTH = 3
MIN_WINDOW_DIMENSION = 100
FOLD_WORDS = table("fold folded expanded collapsed open opened")
VIEW_NUMBER_WORDS = table("x y cx cy scale offset origin center centre")
WINDOW_WORDS = table("win window dialog pane panel split sidebar column size w h left top")
NUMBER_LINE = re.compile(r"(\w+)=-?\d+\.\d+")


class Field(NamedTuple):
    # The name in an answer, as in `drawarea-scale`, and the shorter name that selects the field in any element.
    name: str
    short_name: str
    pattern: str
    value: str
    # Whether its name suggests view state, and whether its name or else its value and its location do.
    is_named: bool
    is_candidate: bool


def list_line_fields(lines: list[str]) -> Iterator[Field]:
    """Yield the lines that assign a fraction to a key which no other line has."""
    key_counts = Counter(line.partition("=")[0] for line in lines)
    for match in filter(None, map(NUMBER_LINE.fullmatch, lines[:MAX_LEAVES])):
        if key_counts[match[1]] == 1:
            name, pattern = build_slug(match[1]), spell_pointer(["lines", f"[.^={match[1]}=]"])
            yield Field(name, name, pattern, match[0].partition("=")[2], key_names.names_view_state(match[1]), True)


def build_field(leaf: Location, is_own: bool) -> Field:
    number = as_decimal(leaf.value)
    is_in_record = any(step.is_record for step in leaf.ancestors)
    is_named = key_names.names_view_state(leaf.field, len(leaf.names))
    if FOLD_WORDS.intersection(words(leaf.field)[-1:]):
        is_named = is_named or is_switch(leaf.value) or number in (0, 1)
    elif not is_in_record and not is_own:
        is_named = is_named or has_word(leaf.field, key_names.PASSING_WORDS)
        is_named = is_named or any(key_names.names_view_state(name, len(leaf.names)) for name in leaf.names)
    is_candidate = number is not None and not is_in_record and not is_id_name(leaf.field)
    if is_own:
        is_candidate = is_candidate and abs(float(number or 0)) >= MIN_WINDOW_DIMENSION
        is_candidate = is_candidate and (is_named or has_word(leaf.field, WINDOW_WORDS))
        is_named = is_named and is_candidate
    else:
        is_candidate = is_candidate and len(leaf.names) <= MAX_NAME_DEPTH and has_word(leaf.field, VIEW_NUMBER_WORDS)
    # The attributes of an editor's own element are exempt already.
    is_editors = bool(leaf.is_attribute and leaf.owner and ":" in str(leaf.owner.tag) and len(leaf.names) == 2)
    is_listed = (is_named or is_candidate) and leaf.value != "" and not is_editors
    owner_names = [name for name in leaf.names if name != leaf.field and not BARE_VALUE_KEY.fullmatch(name)][-1:]
    name = build_slug(*map(local_name, (*owner_names, leaf.field)))
    return Field(name, build_slug(leaf.field), leaf.pattern, str(leaf.value)[:20], is_named, is_listed)


@dataclass
class ViewStateOptions:
    edit: Edit

    @cached_property
    def fields(self) -> list[Field]:
        """One field for each pattern of the file. One that is exempt already is no candidate."""
        versions = self.edit.versions
        top = Location(versions.end.view)
        if versions.end.format == "text":
            return list(list_line_fields(top.value["lines"]))
        leaves_by_pattern: dict[str, Location] = {}
        for leaf in islice(top.leaves(MAX_MEMBERS), MAX_LEAVES):
            leaves_by_pattern.setdefault(leaf.pattern, leaf)
        fields = []
        for leaf in (leaf for leaf in leaves_by_pattern.values() if leaf.field):
            field = build_field(leaf, versions.is_own)
            fields.append(field._replace(is_candidate=field.is_candidate and self.edit.selectors.is_steady(leaf)))
        return fields

    def is_edited(self, patterns: list[str]) -> bool:
        coverage = Coverage(patterns)
        return any(coverage.covers(change.location) for change in islice(self.edit.changes, MAX_LEAVES))

    @cached_property
    def patterns_by_name(self) -> dict[str, list[str]]:
        patterns_by_name = defaultdict(list)
        for field in self.fields:
            for name in dict.fromkeys((field.name, field.short_name)):
                patterns_by_name[name].append(field.pattern)
        return dict(patterns_by_name)

    def build_ignore_option(self, argument: str) -> Option:
        names = parse_names(argument, self.patterns_by_name)
        patterns = list(dict.fromkeys(pattern for name in names for pattern in self.patterns_by_name[name]))
        coverage = Coverage(patterns)
        if self.edit.changes and all(coverage.covers(change.location) for change in self.edit.changes):
            raise ValueError("these fields hold the whole recorded edit")
        description = (
            f"The listed fields may have any value: {join_names(names)}. List only fields that say how the file is "
            "shown, and none that is content. Any other field of the file may be listed by its name."
        )
        exemptions = [Exemption("value", pattern) for pattern in patterns]
        parameter = Parameter("FIELDS", self.build_ignore_option)
        return Option(f"ignore:{','.join(names)}", description, exemptions, parameter=parameter)


def is_svg(edit: Edit) -> bool:
    return edit.versions.file.lower().endswith((".svg", ".svgz"))


def discover_view_state(edit: Edit) -> Iterator[Decision]:
    versions = edit.versions
    if versions.end.traits.is_all_content or versions.before is None or versions.stored_format == "sqlite":
        return
    options = ViewStateOptions(edit)
    fields = sorted((field for field in options.fields if field.is_candidate), key=lambda field: not field.is_named)
    candidates = {field.name: field for field in fields if not options.is_edited(options.patterns_by_name[field.name])}
    if is_svg(edit):
        # The coordinates in a drawing are content.
        candidates = {name: field for name, field in candidates.items() if field.is_named}
    if not candidates:
        return
    listed_names = [name for name, field in candidates.items() if field.is_named] or list(candidates)
    shown = join_names((f"{name}: {field.value}" for name, field in candidates.items()), "; ")
    question = (
        f"Do any of these fields of {basename(versions.file)} only record how the file is shown (zoom, scrolling, "
        f"folded branches, window size), so that an attempt may change them? The recording did not change {shown}."
    )
    guarded = Option("unchanged", "They must keep their values.")
    ignore = options.build_ignore_option(",".join(listed_names))
    yield Decision(edit.build_id("view state"), "extras", versions.file, question, [guarded, ignore])
