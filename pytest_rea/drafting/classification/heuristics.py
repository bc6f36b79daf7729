"""What the shape and the name of a value suggest."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename
from typing import Any, NamedTuple
from urllib.parse import unquote

from pytest_rea.changes.change import Change
from pytest_rea.changes.locations import BARE_VALUE_KEY, ENTRY_DEPTH, Location
from pytest_rea.changes.noise import key_names, value_patterns
from pytest_rea.changes.noise.detection import is_volatile, plugin_noise
from pytest_rea.changes.noise.key_names import has_word
from pytest_rea.changes.selector_generation import find_common_prefix
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.drafting.classification.ids import MEMBERS_SAMPLED
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.host_names import SHIPPED_HOST
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import as_decimal

# People enter times to the minute.
ODD_SECONDS = re.compile(r"\d\d:\d\d:(?!00)\d\d|\dT\d{4}(?!00)\d\d")
YEAR = re.compile(r"(?:19|20)\d\d")
FIGURES = re.compile(r"[\d\s.,:/+TZ-]*\d[\d\s.,:/+TZ-]*")
SEVERAL_FIGURES = re.compile(r"[(\[]?(?:-?\d+[;,x ] ?){3,}-?\d+[;)\]]?|@\w+\(.*")
HISTORY_WORDS = key_names.table("last recent recently history mru session open opened current active")
SESSION_WORDS = key_names.table("geometry size state pos position recent files")
MIN_WINDOW_DIMENSION = 100
MIN_LINE_START_LENGTH = 4


class Finding(NamedTuple):
    """A reason to exempt a value."""

    exemption: Exemption
    # The value that it was found for, if it is about one.
    location: Location | None = None
    # Whether the recording or the shape of the value shows it. Any other finding is a guess, which is asked about.
    is_evident: bool = False
    # What an answer calls it, if not by the field of `location`.
    name: str = ""
    aspects: Sequence[Aspect] = ()


class Heuristics:
    def __init__(self, file: str, stored_format: str, home: str | None, before: Location) -> None:
        self.file = file
        self.stored_format = stored_format
        self.homes = [home for home in (home, SHIPPED_HOST.home) if home]
        self.before = before

    @cached_property
    def earlier_values(self) -> set[Any]:
        return {leaf.value for leaf in self.before.leaves(MEMBERS_SAMPLED)}

    def build_change(self, location: Location, before: Any, after: Any) -> Change:
        entry = location.entry
        name = None if location.is_member or location.tag else str(location.key)
        steps = location.ancestors[ENTRY_DEPTH if entry else 0 : -1 if name else None]
        named = (step for step in steps if step.tag or (step.parent and step.names != step.parent.names))
        trail = tuple(step.tag or str(step.key) for step in named)
        labels = tuple(step.property_name[1] for step in steps if step.property_name)
        if entry:
            return Change(self.file, entry.value["format"], trail, name, before, after, labels, entry.value["name"])
        return Change(self.file, self.stored_format, trail, name, before, after, labels)

    def get_path_name(self, location: Location) -> str | None:
        """Return the last name of the path at `location`, if that is a new path in the home."""
        value = location.value
        if not isinstance(value, str) or not any(f"{home}/" in value for home in self.homes):
            return None
        # Opening a file that the prompt names also puts it among the recent ones.
        is_history = any(has_word(name, HISTORY_WORDS) for name in (*location.names, location.field))
        return None if is_history or value in self.earlier_values else basename(unquote(value).rstrip("/"))

    def has_generated_shape(self, leaf: Location, change: Change) -> bool:
        """Return whether `leaf` is a new random id, or a date with a time that no person would enter."""
        text = str(leaf.value)
        if value_patterns.is_stamp(text) and ODD_SECONDS.search(text) and YEAR.search(text):
            return True
        if value_patterns.is_uuid(text):
            return leaf.value not in self.earlier_values or change.after is None
        return value_patterns.is_epoch_time(leaf.value, change.fields) and int(text.partition(".")[0][:10]) % 60 != 0

    def is_stamped(self, leaf: Location, change: Change) -> bool:
        """Return whether `leaf` seems to be a time of saving or of completion, or a count of saves."""
        text = str(leaf.value)
        if value_patterns.is_uuid(text):
            return False
        if value_patterns.is_stamp(text) and ODD_SECONDS.search(text):
            return True
        is_stamped = any(has_word(name, key_names.SAVE_WORDS) for name in (*leaf.names[-2:], leaf.field))
        if any(has_word(name, key_names.COMPLETION_WORDS) for name in leaf.names[-2:]):
            is_date = value_patterns.has_shape(value_patterns.DATE, text) or value_patterns.is_stamp(text)
            is_stamped = is_stamped or is_date or has_word(leaf.field, key_names.TIME_WORDS)
        is_figures = value_patterns.is_stamp(text) or FIGURES.fullmatch(text[:80]) is not None
        return is_figures and (
            is_stamped or (is_volatile(change) and not value_patterns.has_shape(value_patterns.EPOCH, text))
        )

    def find_view_state_ancestor(self, location: Location) -> Location | None:
        """Return the outermost ancestor of `location` whose name suggests the state of a window."""
        if self.stored_format == "sqlite":
            # A table is the user's, even one called "history" with a column called "window".
            return None
        is_in_a_record = False
        for depth, step in enumerate(location.ancestors):
            is_in_a_record = is_in_a_record or step.is_record
            if not step.parent or step.names == step.parent.names or step.is_record:
                continue
            for name in step.names if step.is_entry else step.names[-1:]:
                is_passing = not is_in_a_record and " " not in name and has_word(name, key_names.PASSING_WORDS)
                if is_passing or key_names.names_view_state(name, depth):
                    return step
        return None

    def is_preference(self, leaf: Location) -> bool:
        """Return whether `leaf` is a switch or a word in a key file, which a group such as [View] may well hold."""
        return self.stored_format == "keyfile" and as_decimal(leaf.value) is None and not self.is_session_state(leaf)

    def classify_value(self, leaf: Location, before: Any, after: Any) -> Finding | None:
        """Return the reason to exempt `leaf`, which was changed, added or removed, or None."""
        change = self.build_change(leaf, before, after)
        if plugin_noise(change):
            return Finding(Exemption("value", leaf.pattern, ExemptionReason.PLUGIN), leaf, is_evident=True)
        if (is_evident := self.has_generated_shape(leaf, change)) or self.is_stamped(leaf, change):
            return Finding(Exemption("value", leaf.pattern, ExemptionReason.MADE_UP), leaf, is_evident)
        if (around := self.find_view_state_ancestor(leaf)) and not (
            around.trail != leaf.trail and self.is_preference(leaf)
        ):
            return Finding(Exemption("value", around.pattern, ExemptionReason.NAME), leaf)
        container = None if BARE_VALUE_KEY.fullmatch(str(leaf.key)) else leaf.noted_property
        if container and before is not None and as_decimal(after) is not None:
            pattern = spell_pointer(["**", f"[name={container.tag}]", "attributes", leaf.key])
            return Finding(Exemption("value", pattern, ExemptionReason.NAME), leaf)
        return None

    def classify_entry(self, entry: Location) -> Finding | None:
        """Return a finding if the name of the changed archive `entry` suggests view state."""
        if self.find_view_state_ancestor(entry):
            return Finding(Exemption("value", entry.pattern, ExemptionReason.NAME), entry, name=entry.value["name"])
        return None

    def classify_line(self, change: ValueChange, before: list[str], after: list[str]) -> Finding | None:
        """Return a finding if `change` altered only the time of saving in a line."""
        old, new = change.values
        if change.kind != "changed" or re.sub(r"\d", "", old) != re.sub(r"\d", "", new):
            return None
        start = re.split(r"\d", find_common_prefix(old, new))[0]
        has_odd_seconds = ODD_SECONDS.search(new) is not None
        is_named = has_word(start.replace(":", " "), key_names.SAVE_WORDS)
        is_stamped = value_patterns.holds_stamp(new) and (has_odd_seconds or is_named)
        is_alone = all(sum(start in line for line in lines) == 1 for lines in (before, after))
        if is_stamped and is_alone and len(start.strip()) >= MIN_LINE_START_LENGTH and "][" not in start:
            exemption = Exemption("value", spell_pointer(["lines", f"[.*={start}]"]), ExemptionReason.MADE_UP)
            return Finding(exemption, change.location, has_odd_seconds and YEAR.search(new) is not None, start)
        return None

    def is_session_state(self, leaf: Location) -> bool:
        """Return whether the setting `leaf` is a size, a position or a path from the last run, and no preference."""
        text = str(leaf.value)[:200].replace("%2F", "/")
        if any(home in text for home in self.homes) or SEVERAL_FIGURES.fullmatch(text):
            return True
        if has_word(leaf.field, key_names.CHOICE_WORDS):
            return False
        if key_names.words(leaf.field)[:1] == ("last",) and "name" not in key_names.words(leaf.field):
            return True
        is_large = (as_decimal(text) or 0) >= MIN_WINDOW_DIMENSION
        return has_word(leaf.field, key_names.LAST_RUN_WORDS) or (
            is_large and has_word(leaf.field, key_names.MEASURE_WORDS)
        )

    def list_state_findings(self, root: Location) -> Iterator[Finding]:
        """Yield the findings for an application's state file, in which only the preferences are guarded."""
        field_names = set()
        for leaf in root.walk(prune=lambda location: location.is_record):
            if not leaf.is_leaf or leaf.names_a_property:
                continue
            field_names.add(leaf.field.lower())
            if self.is_session_state(leaf):
                # Both the name and the shape are those of a window's geometry or of a list of files.
                is_evident = has_word(leaf.field, SESSION_WORDS) and as_decimal(leaf.value) is None
                yield Finding(Exemption("value", leaf.pattern, ExemptionReason.OWN_STATE), leaf, is_evident)
        # An application writes some of these only once its window has been touched.
        for word in sorted(key_names.LAST_RUN_WORDS):
            if not any(word in name for name in field_names):
                yield Finding(Exemption("value", f"/**/*{word}*", ExemptionReason.OWN_STATE), is_evident=True)

    def list_editor_element_findings(self, view: Location) -> Iterator[Finding]:
        """XML lets an editor keep its view in a shared format, under a namespace that other readers pass over."""
        root = view.at("root") if "root" in view.value else None
        if not root or not root.tag or ":" in root.tag:
            return
        for element in root.at("children").children(MEMBERS_SAMPLED):
            if element.tag and ":" in element.tag and any(map(key_names.names_view_state, element.value["attributes"])):
                exemption = Exemption("value", f"{element.pattern}/attributes/*", ExemptionReason.FORMAT)
                yield Finding(exemption, is_evident=True)
