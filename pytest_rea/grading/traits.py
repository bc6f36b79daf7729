"""What a reading says about its own shape. Code outside a reading asks these, and never asks for its name."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.item_templates import BoxTemplate, NewItemTemplate, SideEffectTemplate


class HarmlessChange(NamedTuple):
    """A property that may change in any way that the `legible` guard passes, unless the task is about it."""

    patterns: Sequence[str]
    # Whether it is the order of the members that `patterns` name, and not their value.
    is_order: bool = False
    # Whether it may only be added, so that a file that already has it keeps it.
    is_addition: bool = False


class EffectTemplate(NamedTuple):
    """A method that a request may leave unspecified, because others give the same effect."""

    # What a question calls the method.
    noun: str
    # Patterns for the effect, which is always compared, and for the method.
    effects: Sequence[str]
    patterns: Sequence[str]
    # What passes if the method is exempt.
    description: str
    # The recorded method is required by default if the prompt mentions one of these.
    aspects: Sequence[Aspect]


class Traits(NamedTuple):
    """The structure of a reading's data, such as which values are derived, unordered or approximate.

    Grading uses the first four fields and `near`. The others are patterns that a draft copies into its checks.
    """

    # The fields that tell a member of a list from its siblings, best first.
    name_keys: Sequence[str] = ("name", "id", "xid", "xml:id", "uid", "key", "label", "title")
    # The fields that only say where a member stands, as a row's number does.
    position_keys: Sequence[str] = ()
    # What a person calls a location. In the wording for a pattern of keys and stars, `{2}` is the key at the second
    # star (a position counts from 1), and `{2.row}` is that member's field. The longest pattern that fits is used.
    places: Mapping[str, str] = {}
    # The view is /sheets/[name]/rows/[row]/cells/COLUMN/value, so a check may name cells by address.
    has_cells: bool = False

    # Members whose order nobody sees.
    unordered: Sequence[str] = ()
    # Values that follow from others in the reading, as a row's label does.
    derived: Sequence[str] = ()
    # Texts that join others in the reading. Unlike a derived value, one is compared unless a task exempts it.
    joined_texts: Sequence[str] = ()
    side_effects: Sequence[SideEffectTemplate] = ()
    # Values that the format keeps for its own use, such as the time of a save.
    bookkeeping: Sequence[str] = ()
    # When a member was made. That of a new member is free, unless the seed has it, as for a message that was moved.
    creation_times: Sequence[str] = ()
    # Values that the application calculates. They follow any edit, so a guard leaves them alone.
    results: Sequence[str] = ()
    # How a result is worked out. An edit may be written another way, unless the prompt mentions one of the aspects.
    workings: Mapping[str, Sequence[Aspect]] = {}
    # What a program chooses as it writes a file, each with its name in the decision about the encoding.
    choices: Mapping[str, str] = {}
    # Values that programs save differently though nobody edited them, as they do a locale's default font.
    writer_dependent: Sequence[str] = ()
    # Exact values that have a likeness beside them. No two programs scale or filter them alike.
    inexact_after: Sequence[str] = ()
    # The items that an edit can add, with the properties that a request may leave unspecified.
    new_items: Sequence[NewItemTemplate] = ()
    boxes: Sequence[BoxTemplate] = ()
    harmless: Sequence[HarmlessChange] = ()
    effects: Sequence[EffectTemplate] = ()
    # Values that come out a little different each time, with how far they may be off.
    near: Mapping[str, float] = {}
    # Further tolerances for what another program's save shifts. They apply to a capture that has no re-save.
    near_without_resave: Mapping[str, float] = {}
    # Its texts have `phrases`, `comments` and `bookmarks`, which a word processor adjusts when someone types.
    has_formatted_text: bool = False
    # What a draft must tell its author where a pattern names anything. `{}` is the first few of those values.
    caveats: Mapping[str, str] = {}
    # False where the application's own fields are kept: ids, save times, the state of its window.
    is_all_content: bool = True
    # Whether its members are records of fields, like those of a file that is not all content.
    has_records: bool = False


TRAITS_THAT_GRADE = (*Traits._fields[:4], "near")
# A file as it is stored.
STORED = Traits(is_all_content=False)
