"""A decision is a question about one aspect of a recorded edit. Each of its options is a way to grade that aspect."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.errors import ReaError
from pytest_rea.grading.aspects import Aspect

type Kind = Literal[
    "position", "size", "order", "name", "style", "method", "tolerance", "extras", "text", "amount", "accident"
]
# Who chose an option. `prompt` and `default` are suggestions, which nobody has confirmed.
type Source = Literal["author", "agent", "attempt", "prompt", "default"]
SUGGESTED_SOURCES = ("prompt", "default")


class Part(NamedTuple):
    """One item of a parameter that is a list, as `bold` is in `keep:bold,fill`."""

    name: str
    # The part is suggested if the prompt mentions one of `aspects`, or states one of `literals`.
    aspects: Sequence[Aspect] = ()
    literals: Sequence[Any] = ()
    # Whether it is also in the suggestion where the prompt mentions only other parts.
    is_default: bool = False
    # It is also suggested if the prompt names one of `field_names`, or quotes a part of one of `quotable_texts`.
    field_names: Sequence[str] = ()
    quotable_texts: Sequence[str] = ()
    # Whether the prompt must instead have every word of a field's name and, if there are any, one of `literals`.
    needs_name_and_value: bool = False


class Parameter(NamedTuple):
    """The text after the colon of an option's id, for an option in which the author may change it."""

    # Its syntax, for the listing: `MIN_WORDS`, `LOW..HIGH`.
    syntax: str
    # Returns the option for another argument. It raises `ValueError`, with what is expected, for an invalid one.
    build_option: Callable[[str], Option]
    # If given, the argument is a comma-separated subset of these. The suggestion keeps those that the prompt mentions.
    parts: Sequence[Part] = ()
    # If given, the option is suggested with the prompt's quantity in this unit as its argument. See `UNITS`.
    unit: str = ""
    # Whether each further part permits more. Otherwise each requires more.
    widens: bool = False
    # If given, and the prompt has several quantities in `unit`, the one nearest to this is suggested.
    recorded: float | None = None
    # If given, the argument is a tolerance around `recorded`, which was this before the edit. See `find_tolerance`.
    earlier: float | None = None
    # Further arguments, the preferred first. A labelled right attempt tries each before it takes a wider option.
    candidates: Sequence[str] = ()


@dataclass(frozen=True)
class Option:
    """What a draft does for one answer. An option with only an id and a description requires the recorded result."""

    # A complete answer: `exact`, `below:photo`, `any-text:5`. It has no whitespace.
    id: str
    # What passes and what still fails, as a sentence.
    description: str
    # One with `in_the_rest` removes the changes that it covers from the required ones, and the guard ignores them too.
    exemptions: Sequence[Exemption] = ()
    # Tolerances by pattern, for `matches_end` and the guard.
    near: Mapping[str, float] = field(default_factory=dict)
    # Further options of `matches_end` and the guard, such as `extra_blank_lines`.
    comparison_options: Mapping[str, Any] = field(default_factory=dict)
    # Patterns that the reading declares as derived, and that are compared in place of the exempt values.
    compared_patterns: Sequence[str] = ()
    # Further checks, from `Edit.build_check`. A `matches_end` gets the exemptions of every option but this one.
    checks: Sequence[dict[str, Any]] = ()
    # For a value that may move: its recorded pattern, and the one that the checks of other options use instead.
    replaced_patterns: Mapping[str, str] = field(default_factory=dict)
    parameter: Parameter | None = None
    # For an option that rewrites other checks, and has none of its own: whether the result can be proved.
    is_supported: Callable[[], bool] | None = field(default=None, compare=False)
    # The option is suggested if the prompt mentions one of `cues` and states one of `literals`, of those that it has,
    # and mentions none of `vetoes`.
    cues: Sequence[Aspect] = ()
    literals: Sequence[Any] = ()
    vetoes: Sequence[Aspect] = ()
    # If True, a labelled right attempt never selects the option, since one value is no evidence for it.
    needs_answer: bool = False

    @property
    def name(self) -> str:
        """The id without its argument."""
        return self.id.partition(":")[0]

    @property
    def argument(self) -> str:
        """The text after the colon of the id, or an empty string."""
        return self.id.partition(":")[2]

    def transform(self, function: Callable[[Option], Option]) -> Option:
        """Return the result of `function` for this option. It also applies to those that `parameter` builds."""
        if (parameter := self.parameter) is None:
            return function(self)
        build_other = parameter.build_option
        parameter = parameter._replace(build_option=lambda argument: build_other(argument).transform(function))
        return function(replace(self, parameter=parameter))


@dataclass(frozen=True)
class Decision:
    """A question with at least two options, from the narrowest to the widest."""

    # `FILE/SUBJECT/ASPECT`, from `Edit.build_id`. Stored answers refer to it, so it depends on the recording alone.
    id: str
    kind: Kind
    file: str
    # It says where the subject is and what the recording has there.
    question: str
    options: Sequence[Option]
    # The name or id of the option for a prompt that does not mention `aspects`. By default, it is the first.
    default: str = ""
    aspects: Sequence[Aspect] = ()
    # The name or id of the option for a prompt that mentions `aspects` and has no option's cue. By default, the first.
    when_mentioned: str = ""
    # What the prompt may call the subject. The clauses before its first mention are about something else.
    subject: Aspect | None = None
    # The subject's name, if only what the prompt says of the subject counts, and not what it says of its content.
    subject_name: str = ""
    # Recorded values. If the prompt states one, the first option is suggested.
    literals: Sequence[Any] = ()
    # Names of `subject` that a prompt may have by chance. They count only if quoted, or beside a word for `subject`.
    names: Sequence[str] = ()
    # Recorded texts. If the prompt quotes a part of one, the first option is suggested.
    quotable_texts: Sequence[str] = ()
    # For a decision about a single part. If the prompt mentions it, the first option is suggested.
    whole: Part | None = None
    # The recorded values that it is about. If it is answered, and the prompt states its `literals` or those of an
    # option, no other `style` or `extras` decision exempts them.
    locations: Sequence[Location] = ()

    def get_option(self, answer: str) -> Option:
        """Return the option whose id or name is `answer`, or a parameterised one with the argument in `answer`.

        Raises:
            ReaError: No option has that name, or the argument is invalid.
        """
        name, separator, argument = answer.partition(":")
        for option in self.options:
            if option.id == answer or (option.name == name and not separator):
                return option
        for option in self.options:
            if option.name == name and option.parameter:
                try:
                    return option.parameter.build_option(argument)
                except ValueError as error:
                    raise ReaError(f"{self.id}={answer}: expected {name}:{option.parameter.syntax}; {error}") from None
        option_ids = ", ".join(option.id for option in self.options)
        raise ReaError(f"{self.id}={answer}: no such option; choose one of {option_ids}")


class Answer(NamedTuple):
    option: str
    source: Source


class Choice(NamedTuple):
    """A decision with the option that a draft applies."""

    decision: Decision
    option: Option
    source: Source

    @property
    def is_suggested(self) -> bool:
        return self.source in SUGGESTED_SOURCES
