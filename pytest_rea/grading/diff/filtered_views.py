"""What remains of a view once an `unchanged` check's exemptions are taken out, in a form that can be compared."""

import hashlib
import marshal
import math
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.diff.inline_tags import is_plain_inline
from pytest_rea.grading.diff.pattern_marks import (
    ADDRESSED_ROW,
    IN_RUNNING_TEXT,
    IN_SCOPE,
    LEADS_TO_SCOPE,
    LOOSE_THROUGHOUT,
    OMITTED,
    UNORDERED,
    counts_across_lists,
    list_counting_keys,
    marked_patterns,
    scoped,
)
from pytest_rea.grading.documents import Document
from pytest_rea.grading.query.lookups import look_up
from pytest_rea.grading.query.patterns import PatternNode, Progress, locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.texts import LOOSE_WAYS, composed, loosened, with_composed_keys
from pytest_rea.grading.values import ARRAYS, CONTAINERS, NUMERAL, OBJECTS, ElementList, is_element, is_number
from pytest_rea.grading.verdicts import Check

# Elements that only split text. NAME@ATTRIBUTE is a run whose text is in that attribute.
DEFAULT_RUNS = ("c", "span", "text:span", "tspan")
NOTHING: Hashable = ("nothing",)
MAX_NUMERAL_LENGTH = 40
# These formats have numbers of their own, or none at all, so a string in them is never a number.
FORMATS_WITHOUT_NUMERALS = ("json", "sqlite", "text")
# People do not type this many decimals. A program that prints a float does.
PRINTED_FLOAT = re.compile(r"-?[0-9]*\.[0-9]{6,}(?:[eE][+-]?[0-9]+)?")
# The limits of the cache of canonical keys: the size of one serialized object in bytes, and the number of entries.
MAX_CACHED_OBJECT_SIZE, MAX_CACHED_OBJECT_COUNT = 4096, 300_000


class Part(NamedTuple):
    """A value in a view, and the way to it."""

    value: Any
    progress: Progress
    key: str | int = ""
    parent: "Part | None" = None

    @property
    def ancestors(self) -> list["Part"]:
        """The parts from the top of the view down to this one, without the view itself."""
        return [*self.parent.ancestors, self] if self.parent else []

    @property
    def trail(self) -> KeyPath:
        keys = []
        part = self
        while part.parent:
            keys.append(part.key)
            part = part.parent
        return tuple(reversed(keys))


# Builds a `Part` from a tuple of all four fields, in a third of the time that its constructor takes.
build_part: Callable[[tuple[Any, Progress, Any, Part]], Part] = partial(tuple.__new__, Part)


def loose_ways(progress: Progress) -> list[str]:
    marks = progress.marks
    return [] if marks.isdisjoint(LOOSE_WAYS) else [way for way in LOOSE_WAYS if way in marks]


def get_run_tags(check: Check) -> dict[str, str]:
    """Return the tags of the elements that only split text, each with the attribute that holds its text, if any."""
    # In a web page a `span` is written on purpose, and a stylesheet or a script may select it.
    runs = check.get("runs", () if check.get("reading") == "html" else DEFAULT_RUNS)
    tags = [run for run in runs if not run.startswith("/")]
    # A list of nothing but patterns adds to the default tags.
    return dict(run.partition("@")[::2] for run in (DEFAULT_RUNS if runs and not tags else tags))


def plain_number(value: Any) -> Any:
    """One spelling for 1.50, 1.5 and 1.5000000000000002. A leading zero or plus marks a code, which stays as typed."""
    if type(value) is float and 1e-4 <= abs(value) < 1e8 and not value.is_integer():
        return f"{value:.12g}"
    text = repr(value) if is_number(value) else value
    if len(text) > MAX_NUMERAL_LENGTH or not NUMERAL.fullmatch(text) or text.isdigit() or text[0] == "+":
        return text
    if (text[0] == "0" and text[1].isdigit()) or not ("." in text or "e-" in text.lower() or "e+" in text.lower()):
        return text
    number = float(text)
    if math.isinf(number):
        return text
    # Twelve digits would lose the cents of a large sum.
    return str(int(number)) if number.is_integer() else f"{number:.{12 if abs(number) < 1e8 else 15}g}"


class FilteredView:
    """One side of the comparison: the seed's view, or an attempt's."""

    def __init__(self, check: Check, document: Document, start: Progress, rewrite_hosts: Callable[[str], str]) -> None:
        self.document = document
        self.rewrite_hosts = rewrite_hosts
        self.drops_blanks = check.get("ignore_blank_lines", False)
        self.has_exact_numerals = check.get("exact_numerals", False)
        self.has_unordered_scope = "scope" in check and bool(check.get("unordered"))
        self.known_steps: dict[tuple[object, ...], Progress | None] = {}
        self.list_counting_keys = cache(list_counting_keys)
        self.runs = get_run_tags(check)
        self.lookups = look_up(check, document, {}, optional=True)
        self.list_field_tests = cache(partial(Progress.list_field_tests, lookups=self.lookups))
        # By the result of `build_cache_key`. Two sides without lookups may share it.
        self.canonical_keys: dict[Hashable, Hashable] = {}
        self.exempted = {pointer: self.find(pointer) for pointer in check.get("except", ())}
        has_lines = document.format == "text" or check.get("reading") == "text"
        for line in check.get("except_lines", ()) if has_lines else ():
            held = enumerate(document.view["lines"])
            expected = composed(rewrite_hosts(line))
            self.exempted[line] = [("lines", at) for at, text in held if composed(rewrite_hosts(text)) == expected]
        # These patterns are this side's own, so nothing that they can reach is skipped for being identical.
        own = PatternNode()
        for trails in self.exempted.values():
            for trail in trails:
                own.add_trail(trail, OMITTED)
        for number, ids in enumerate(check.get("ids", ())):
            for pattern in ids["references"]:
                own.add_pattern(pattern, number)
        counted = [(pattern, mark) for pattern, mark in marked_patterns(check) if counts_across_lists(pattern)]
        for pattern, mark in counted:
            for trail in self.find(pattern):
                own.add_trail(trail, mark)
        has_own = self.exempted or counted or "ids" in check
        self.top = Part(document.view, start.at([*start.nodes, own] if has_own else start.nodes))
        # A member is labelled by all that it holds, in the scope or not.
        self.is_scoped = False
        self.labels: list[dict[Hashable, str | None]] | None = None
        self.labels = [self.label_members(ids) for ids in check.get("ids", ())]
        self.is_scoped = "scope" in check

    def find(self, pattern: str) -> list[KeyPath]:
        return [trail for trail, _ in locate(self.document.view, parse_pointer(pattern), self.lookups)]

    def parts_at(self, trails: list[KeyPath], top: Part) -> list[Part]:
        steps: dict[KeyPath, dict[Any, Progress]] = {}
        parts: dict[KeyPath, Part] = {(): top}
        for trail in trails:
            for depth, key in enumerate(trail):
                if trail[: depth + 1] not in parts:
                    parent = parts[trail[:depth]]
                    if trail[:depth] not in steps:
                        steps[trail[:depth]] = parent.progress.into(parent.value, self.lookups)
                    parts[trail[: depth + 1]] = Part(parent.value[key], steps[trail[:depth]][key], key, parent)
        return [parts[trail] for trail in trails]

    def label_members(self, ids: Check) -> dict[Hashable, str | None]:
        """Each id, with a digest of the member that holds it, or None where the member is exempt."""
        labels: dict[Hashable, str | None] = {}
        for member in self.parts_at(self.find(ids["members"]), self.top):
            exempt = any(OMITTED in part.progress.marks for part in member.ancestors)
            for _, value in locate(member.value, parse_pointer(ids["id"]), self.lookups):
                if not isinstance(value, CONTAINERS):
                    labels[str(value)] = None if exempt else digest_of(self.canonical(member))
        return labels

    def label(self, part: Part) -> Any:
        """What a reference stands for. Labels are made without references, which may go round in a circle."""
        if self.labels is None:
            return ""
        for mark in sorted(mark for mark in part.progress.marks if isinstance(mark, int)):
            if str(part.value) in self.labels[mark]:
                return self.labels[mark][str(part.value)]
        return str(part.value)

    def is_reference(self, part: Part) -> bool:
        if self.labels == [] or isinstance(part.value, CONTAINERS):
            return False
        return any(isinstance(mark, int) for mark in part.progress.marks)

    def placed_keys(self, container: Part) -> dict[int, Hashable]:
        """For a long list of elements, a key for each member whose place counts. None of them has to be built."""
        members = container.value
        if not isinstance(members, ElementList) or self.may_hold_runs(members):
            return {}
        keys = members.fingerprints()
        return {at: (to, keys[at]) for at, to in self.steps_into(container).items() if UNORDERED not in to.marks}

    def is_keywise(self, progress: Progress) -> bool:
        """Whether one field of an object can be judged without the others."""
        return progress.is_keywise and not self.has_unordered_scope

    def steps_into(self, container: Part, keys: Collection[Any] | None = None) -> dict[Any, Progress]:
        """The keys or positions that count, each with the progress there. `keys` are the only ones of interest."""
        value, progress = container.value, container.progress
        if type(value) is not dict or not self.is_keywise(progress):
            return self.find_steps(value, progress, keys)
        steps = {}
        for key in self.list_counting_keys(progress, tuple(value if keys is None else keys), self.is_scoped):
            if key in value and (to := self.get_field_step(progress, key, value[key])):
                steps[key] = to
        return steps

    def get_field_step(self, progress: Progress, key: str, field: Any) -> Progress | None:
        """Return the progress at one field of an object at the keywise `progress`, or None if it does not count."""
        # The members of a long list have the same few shapes.
        shape: tuple[object, ...] = progress, key, type(field), self.is_scoped
        if progress.object_selectors:
            for test in self.list_field_tests(progress):
                shape += (test(field),)
        try:
            return self.known_steps[shape]
        except KeyError:
            step = self.known_steps[shape] = self.find_steps({key: field}, progress, None).get(key)
            return step

    def find_steps(self, value: Any, progress: Progress, keys: Collection[Any] | None) -> dict[Any, Progress]:
        steps = progress.into(value, self.lookups)
        if self.is_scoped and LEADS_TO_SCOPE in progress.marks and IN_SCOPE not in progress.marks:
            steps = scoped(value, steps)
        return {key: to for key, to in steps.items() if OMITTED not in to.marks and (keys is None or key in keys)}

    def parts(self, container: Part, keys: Collection[Any] | None = None, without: Iterable[int] = ()) -> list[Part]:
        value = container.value
        steps = self.steps_into(container, keys)
        for position in without:
            steps.pop(position, None)
        parts = [build_part((value[key], to, key, container)) for key, to in steps.items()]
        if self.labels != []:
            # A reference to an exempt member is part of the edit.
            parts = [part for part in parts if not self.is_reference(part) or self.label(part)]
        if type(value) is not dict and isinstance(value, ARRAYS):
            if container.key == "children" and container.parent and is_element(container.parent.value):
                if IN_RUNNING_TEXT in container.progress.marks:
                    return self.join_runs(self.dissolve_plain_elements(parts))
                return self.join_runs(parts) if self.may_hold_runs(value) else parts
            if self.drops_blanks:
                parts = [part for part in parts if not is_blank(part.value)]
            if container.key == "rows":
                return [part for part in parts if ADDRESSED_ROW not in part.progress.marks or self.has_content(part)]
        return parts

    def fields(self, container: Part, keys: Collection[str] | None = None) -> Mapping[str, Part]:
        """Return the fields of the object `container` that count. `keys` are the only ones of interest."""
        value, progress = container.value, container.progress
        if keys is None or type(value) is not dict or self.labels != [] or not self.is_keywise(progress):
            return with_composed_keys({part.key: part for part in self.parts(container, keys)})
        fields = {}
        for key in keys:
            if key in value and (to := self.get_field_step(progress, key, value[key])):
                fields[key] = build_part((value[key], to, key, container))
        return with_composed_keys(fields)

    def has_scalar_field(self, part: Part) -> bool:
        """Return whether `part` is a plain object with a scalar that counts and is no position. False if unsure."""
        if type(part.value) is dict and self.labels == [] and self.is_keywise(part.progress):
            for key, field in part.value.items():
                is_content = not isinstance(field, CONTAINERS) and key not in self.document.traits.position_keys
                if is_content and self.get_field_step(part.progress, key, field):
                    return True
        return False

    def holds_anything(self, part: Part) -> bool:
        """Return whether `part` differs from a missing value."""
        if isinstance(part.value, OBJECTS):
            return self.has_scalar_field(part) or any(map(self.holds_anything, self.parts(part)))
        if self.document.keeps_empty_lists and part.value == []:
            return True
        return not isinstance(part.value, ARRAYS) or bool(self.parts(part))

    def pruned(self, part: Part) -> Any:
        if isinstance(part.value, OBJECTS):
            return {inner.key: self.pruned(inner) for inner in self.parts(part)}
        if isinstance(part.value, ARRAYS):
            # A run comes back pruned, and pruning it again would double the work at each level of nesting.
            return [
                inner.value
                if type(inner.value) is dict and inner.value is not part.value[int(inner.key)]
                else self.pruned(inner)
                for inner in self.parts(part)
            ]
        return self.label(part) if self.is_reference(part) else part.value

    def may_hold_runs(self, children: Any) -> bool:
        return not isinstance(children, ElementList) or not children.tags.isdisjoint(self.runs)

    def dissolve_plain_elements(self, children: list[Part]) -> list[Part]:
        """Replace each of `children` that only splits the text with its own content."""
        dissolved = []
        for child in children:
            if not is_plain_inline(child.value):
                dissolved.append(child)
                continue
            for content in self.parts(child, keys=("children",)):
                only_loose = child.progress.at(LOOSE_THROUGHOUT[way] for way in loose_ways(child.progress))
                dissolved += [child._replace(value=value, progress=only_loose) for value in self.pruned(content)]
        return dissolved

    def join_runs(self, children: list[Part]) -> list[Part]:
        """Dissolve runs that carry no formatting, and join neighbours that carry the same."""
        joined: list[Part] = []
        for child in children:
            pieces = [child]
            if is_element(child.value) and child.value["name"] in self.runs:
                run = {"name": child.value["name"], "attributes": {}, "children": []} | self.pruned(child)
                values = [run] if run["attributes"] else run["children"]
                only_loose = child.progress.at(LOOSE_THROUGHOUT[way] for way in loose_ways(child.progress))
                pieces = [child._replace(value=value, progress=only_loose) for value in values]
            for piece in pieces:
                if joined and (both := self.joined_run(joined[-1].value, piece.value)) is not None:
                    joined[-1] = joined[-1]._replace(value=both)
                else:
                    joined.append(piece)
        return joined

    def joined_run(self, first: Any, second: Any) -> Any:
        if type(first) is str or type(second) is str:
            return first + second if type(first) is type(second) else None
        if type(first) is not dict or not (is_element(first) and is_element(second)):
            return None
        if first["name"] not in self.runs or first["name"] != second["name"]:
            return None
        key = self.runs[first["name"]]
        one, other = first["attributes"], second["attributes"]
        if one | {key: ""} != other | {key: ""}:
            return None
        text = {key: one.get(key, "") + other.get(key, "")} if key in one or key in other else {}
        return {"name": first["name"], "attributes": one | text, "children": first["children"] + second["children"]}

    def canonical(self, part: Part) -> Hashable:
        """A key that is equal on both sides exactly when nothing that counts has changed."""
        value = part.value
        if isinstance(value, OBJECTS):
            cache_key = self.build_cache_key(part)
            if cache_key in self.canonical_keys:
                return self.canonical_keys[cache_key]
            fields = self.fields(part, value if cache_key else None).items()
            keyed = [(name, key) for name, inner in fields if (key := self.canonical(inner)) != NOTHING]
            object_key = ("object", *sorted(keyed)) if keyed else NOTHING
            if cache_key and len(self.canonical_keys) < MAX_CACHED_OBJECT_COUNT:
                self.canonical_keys[cache_key] = object_key
            return object_key
        if isinstance(value, ARRAYS):
            placed, unplaced = split_by_order(self.parts(part))
            if not placed and not unplaced:
                return NOTHING
            return ("array", tuple(map(self.canonical, placed)), *sorted(map(self.canonical, unplaced), key=repr))
        if self.labels != [] and self.is_reference(part):
            return ("reference", self.label(part))
        if isinstance(value, str):
            text = loosened(self.rewrite_hosts(value), loose_ways(part.progress))
            return plain_number(text) if self.is_numeral(text) else text
        return ("number", plain_number(value)) if is_number(value) else ("constant", repr(value))

    def build_cache_key(self, part: Part) -> Hashable:
        """Return what determines the `canonical` key of `part`, or None unless it is a small plain object."""
        if type(part.value) is not dict or self.labels != []:
            return None
        try:
            serialized = marshal.dumps(part.value, 2)
        except ValueError:
            return None
        return (part.progress, serialized) if len(serialized) <= MAX_CACHED_OBJECT_SIZE else None

    def size(self, part: Part) -> int:
        """How many values it holds, without those that are exempt or only say where it stands."""
        if isinstance(part.value, CONTAINERS):
            return sum(map(self.size, self.parts(part)))
        return 0 if part.key in self.document.traits.position_keys else 1

    def has_content(self, part: Part) -> bool:
        """Whether its `size` is more than 0."""
        if isinstance(part.value, CONTAINERS):
            return self.has_scalar_field(part) or any(map(self.has_content, self.parts(part)))
        return part.key not in self.document.traits.position_keys

    def is_numeral(self, text: str) -> bool:
        """Whether a text may be a number that was spelled another way."""
        if self.document.format in FORMATS_WITHOUT_NUMERALS:
            return False
        return not self.has_exact_numerals or PRINTED_FLOAT.fullmatch(text) is not None


def split_by_order(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    unplaced = [part for part in parts if UNORDERED in part.progress.marks]
    return ([part for part in parts if UNORDERED not in part.progress.marks] if unplaced else parts), unplaced


def digest_of(key: Hashable) -> str:
    return hashlib.sha256(ascii(key).encode()).hexdigest()
