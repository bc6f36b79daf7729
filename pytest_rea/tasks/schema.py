"""The models of a task file: one for its top level, and one for each check kind.

They only validate: grading reads each check as the dict that was written. A kind's docstring is its description in
task.schema.json, which `json_schema.py` generates.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from pytest_rea.grading.answer_tokens import tokenize_answer
from pytest_rea.models import OMITTED, ErrorMessage, NonEmptyText, StoredModel, require
from pytest_rea.readings.legibility.report import Cause
from pytest_rea.task_limits import MAX_CHECKS, MAX_EXEMPTIONS
from pytest_rea.tasks.check_bases import (
    COUNT_FIELDS,
    Alternative,
    BaseCheck,
    Comparison,
    CountFields,
    FileCheck,
    LineCheck,
    SortKey,
    TextCheck,
    ViewCheck,
)
from pytest_rea.tasks.field_rules import (
    forbid_together,
    require_at_least_one,
    require_exactly_one,
    require_with,
)
from pytest_rea.tasks.field_types import (
    MAX_ITEMS,
    Count,
    FilePath,
    Line,
    LineSubstring,
    Location,
    LooseOptions,
    Mode,
    Patterns,
    Prompt,
    RowFilter,
    Scope,
    Selector,
    Substring,
    TaskName,
    Tolerance,
    UniqueLines,
)
from pytest_rea.tasks.value_rules import TOLERANCE_RULE, WHITESPACE_RULE

MAX_FOLLOW_UPS = 20
MAX_PHRASES = 1000

type Phrase = Annotated[str, require(lambda text: bool(tokenize_answer(text)), "must have a word or a number")]
type Phrases = Annotated[list[Phrase], Field(min_length=1, max_length=MAX_PHRASES)]


class FollowUpFields(StoredModel):
    """A later turn: its prompt, and either the checkpoint at which it starts or the steps after which it interrupts."""

    checkpoint: NonEmptyText = OMITTED
    prompt: Prompt
    after_steps: Annotated[int, Field(ge=1)] = OMITTED


class TaskFile(StoredModel):
    """A prompt, and checks on the files that an application saves."""

    schema_path: str = Field(OMITTED, alias="$schema")
    name: TaskName
    prompt: Prompt
    follow_ups: Annotated[list[FollowUpFields], Field(max_length=MAX_FOLLOW_UPS)] = OMITTED
    # `parse_task` validates each check with the model of its kind, so that only the kinds in use are built.
    checks: Annotated[
        list[Any],
        Field(min_length=1, max_length=MAX_CHECKS),
        ErrorMessage(f"must be a list of 1 to {MAX_CHECKS} checks"),
    ]


# The model of each kind. A kind that forbids something, or compares with the seed, has no `any_file`, because one
# passing file would prove nothing.
KINDS: dict[str, type[BaseCheck]] = {}


def register_kind[Model: BaseCheck](kind: str) -> Callable[[type[Model]], type[Model]]:
    """Return a class decorator that makes a model the schema of the checks whose `kind` is `kind`."""

    def register_model(model: type[Model]) -> type[Model]:
        KINDS[kind] = model
        return model

    return register_model


@register_kind("file_present")
class FilePresent(FileCheck):
    """The file exists."""

    any_file: bool = OMITTED


@register_kind("file_absent")
class FileAbsent(FileCheck):
    """The file does not exist."""


@register_kind("folder_present")
class FolderPresent(BaseCheck):
    """The directory exists."""

    folder: FilePath
    also: list[FilePath] = OMITTED


@register_kind("folder_absent")
class FolderAbsent(FolderPresent):
    """The directory does not exist."""


@register_kind("file_mode")
class FileMode(BaseCheck):
    """The file or directory has this mode, or has and lacks these permissions."""

    file: FilePath = OMITTED
    folder: FilePath = OMITTED
    mode: Mode
    also: list[FilePath] = OMITTED
    rules = (require_exactly_one("file", "folder"),)


@register_kind("layout_unchanged")
class LayoutUnchanged(BaseCheck):
    """The subdirectories and owner's permissions that the seed and the end share are kept."""

    folder: FilePath


@register_kind("lines_present")
class LinesPresent(LineCheck):
    """Each of these is a whole line of the file."""

    lines: UniqueLines
    any_file: bool = OMITTED


@register_kind("lines_absent")
class LinesAbsent(LineCheck):
    """None of these is a whole line of the file."""

    lines: UniqueLines


@register_kind("line_count")
class LineCount(CountFields, LineCheck):
    """How many lines equal `exact`, or contain `contains`."""

    exact: Line = OMITTED
    contains: LineSubstring = OMITTED
    rules = (require_exactly_one("exact", "contains"), require_exactly_one(*COUNT_FIELDS))


@register_kind("value_equals")
class ValueEquals(ViewCheck):
    """The pointer names this value."""

    pointer: Location
    value: Any
    tolerance: Tolerance = OMITTED
    relative_tolerance: Tolerance = OMITTED
    loose: LooseOptions = OMITTED
    any_file: bool = OMITTED
    rules = (TOLERANCE_RULE,)


@register_kind("value_absent")
class ValueAbsent(ViewCheck):
    """The pointer names nothing."""

    pointer: Location


@register_kind("text_equals")
class TextEquals(TextCheck):
    """The element's whole text is this."""

    value: str


@register_kind("text_contains")
class TextContains(TextCheck):
    """The element's whole text contains this."""

    value: Substring
    rules = (WHITESPACE_RULE,)


@register_kind("row_present")
class RowPresent(FileCheck):
    """Some row has these cells."""

    table: NonEmptyText
    where: RowFilter


@register_kind("row_absent")
class RowAbsent(RowPresent):
    """No row has these cells."""


@register_kind("row_count")
class RowCount(CountFields, FileCheck):
    """How many rows there are."""

    table: NonEmptyText
    where: RowFilter = OMITTED
    rules = (require_exactly_one(*COUNT_FIELDS),)


@register_kind("member_count")
class MemberCount(CountFields, ViewCheck):
    """How many members of the array match."""

    pointer: Location
    matching: Selector = OMITTED
    any_file: bool = OMITTED
    rules = (require_exactly_one(*COUNT_FIELDS),)


@register_kind("in_order")
class InOrder(ViewCheck):
    """These lines, or these members of an array, come in this order."""

    lines: Annotated[list[Line], Field(min_length=2, max_length=MAX_ITEMS)] = OMITTED
    pointer: Location = OMITTED
    members: Annotated[list[Selector], Field(min_length=2, max_length=MAX_ITEMS)] = OMITTED
    adjacent: bool = OMITTED
    loose: LooseOptions = OMITTED
    any_file: bool = OMITTED
    rules = (
        require_exactly_one("lines", "members"),
        require_with("members", required="pointer"),
        require_with("pointer", required="members"),
        require_with("let", required="members"),
    )


@register_kind("seed_order")
class SeedOrder(ViewCheck):
    """The members of the array are a subsequence of the seed's."""

    pointer: Location


@register_kind("sorted")
class Sorted(ViewCheck):
    """The members of the array are sorted by these keys. Ties may be in any order."""

    by: Annotated[list[SortKey], Field(min_length=1, max_length=MAX_ITEMS)]
    pointer: Location = OMITTED
    scope: Scope = OMITTED
    matching: Selector = OMITTED
    skip: Count = OMITTED
    any_file: bool = OMITTED
    rules = (require_exactly_one("pointer", "scope"), forbid_together("matching", "skip"))


@register_kind("every")
class EveryValue(ViewCheck):
    """Each value in the scope that is `matching` also `meets` these conditions. With `only`, no other does."""

    scope: Scope
    meets: Selector
    matching: Selector = OMITTED
    only: bool = OMITTED
    join: bool = OMITTED
    any_file: bool = OMITTED
    rules = (require_with("only", required="matching"), forbid_together("join", "matching"))


@register_kind("none")
class NoValue(ViewCheck):
    """No value in the scope that is `matching` `meets` these conditions."""

    scope: Scope
    meets: Selector
    matching: Selector = OMITTED
    join: bool = OMITTED
    rules = (forbid_together("join", "matching"),)


@register_kind("count")
class ValueCount(CountFields, ViewCheck):
    """How many values in the scope match."""

    scope: Scope
    matching: Selector = OMITTED
    rules = (
        require_at_least_one(*COUNT_FIELDS),
        forbid_together("equals", "at_least"),
        forbid_together("equals", "at_most"),
    )


@register_kind("response")
class Response(BaseCheck):
    """The agent ended its turn with this status, and with an answer that states these values."""

    file: Literal[".rea/response.json"]
    status: Literal["done", "infeasible"]
    answer: Annotated[
        Phrase | Phrases, ErrorMessage('must be text with a word or a number, such as "42", or a list of such texts')
    ] = OMITTED
    match: Literal["exact", "sole", "contains"] = OMITTED
    aliases: dict[str, Phrases] = OMITTED
    reject: Phrases = OMITTED
    context: Phrases = OMITTED
    position_words: Phrases = OMITTED
    rules = tuple(
        require_with(name, required="answer") for name in ("match", "aliases", "reject", "context", "position_words")
    )


@register_kind("any_of")
class AnyOf(BaseCheck):
    """At least one of these passes. A list among them passes when all of its checks do."""

    checks: Annotated[list[Alternative], Field(min_length=2, max_length=MAX_ITEMS)]


@register_kind("unchanged")
class Unchanged(Comparison):
    """Apart from these exemptions, the file or directory contains what it did in the seed or the re-save."""

    scope: Scope = OMITTED
    also: list[FilePath] = OMITTED
    except_: Patterns = Field(OMITTED, alias="except")
    except_lines: Annotated[list[Line], Field(max_length=MAX_EXEMPTIONS)] = OMITTED


@register_kind("legible")
class Legible(FileCheck):
    """The file has no illegible content but what the seed, the re-save or the recorded end has."""

    reading: Literal["legibility"]
    allow: list[Cause] = OMITTED
    seed_file: FilePath = OMITTED
    any_file: bool = OMITTED
    end_file: FilePath = OMITTED
    rules = (require_with("any_file", required="end_file"),)


@register_kind("matches_end")
class MatchesEnd(Comparison):
    """Within the scope, the file or directory contains what it did at the recorded end."""

    about: NonEmptyText = OMITTED
    scope: Scope = OMITTED
    any_file: bool = OMITTED
    end_file: FilePath = OMITTED
    any_name: Patterns = OMITTED
    rules = (
        *Comparison.rules,
        require_with("any_file", required="end_file"),
        require_with("any_name", required="folder"),
    )
