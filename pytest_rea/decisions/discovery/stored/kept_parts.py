"""The options `exact`, `keep:PARTS` and `ignored`, for a decision about which of several things are required."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pytest_rea.changes.locations import Location
from pytest_rea.decisions.arguments import parse_names
from pytest_rea.decisions.questions import Decision, Kind, Option, Parameter, Part
from pytest_rea.grading.values import as_decimal

MAX_PARTS_SHOWN = 12
SWITCH_VALUES = ("true", "false", "yes", "no", "on", "off")


def join_names(names: Iterable[str], separator: str = ", ") -> str:
    """Return the first `MAX_PARTS_SHOWN` of `names`, with the count of the others."""
    listed = list(names)
    omitted_count = len(listed) - MAX_PARTS_SHOWN
    return separator.join(listed[:MAX_PARTS_SHOWN]) + (f" and {omitted_count} more" if omitted_count > 0 else "")


def is_switch(value: Any) -> bool:
    return str(value).lower() in SWITCH_VALUES


def get_literal(leaf: Location) -> Any:
    """Return the value of `leaf` as a prompt would state it: a numeral as a number, and None for a switch."""
    if is_switch(leaf.value):
        return None
    number = as_decimal(leaf.value)
    return leaf.value if number is None else float(number)


def list_kept_names(option: Option, names: Iterable[str]) -> list[str]:
    """Return those of `names` that `option`, one of those of `KeptParts`, requires."""
    kept_names = option.argument.split(",")
    return [name for name in names if option.name == "exact" or name in kept_names]


@dataclass
class KeptParts:
    parts: Sequence[Part]
    # The placeholder for the argument of `keep`, such as `FIELDS`.
    syntax: str
    # What a kept part must do, and what any other may. Each completes a sentence whose subject is the part.
    requirement: str
    permission: str
    # Returns the option that it is given, with the effect of keeping the named parts.
    apply_kept: Callable[[Option, Collection[str]], Option] = lambda option, kept_names: option
    has_exact_option: bool = True

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts]

    def build_exact_option(self) -> Option:
        return self.apply_kept(Option("exact", f"All of these {self.requirement}."), self.names)

    def build_keep_option(self, argument: str) -> Option:
        kept_names = parse_names(argument, self.names)
        if len(kept_names) == len(self.parts) and self.has_exact_option:
            return self.build_exact_option()
        description = (
            f"Only the listed ones {self.requirement}: {join_names(kept_names)}. The others {self.permission}."
        )
        parameter = Parameter(self.syntax, self.build_keep_option, self.parts)
        return self.apply_kept(Option(f"keep:{','.join(kept_names)}", description, parameter=parameter), kept_names)

    def build_decision(self, decision_id: str, kind: Kind, file: str, question: str) -> Decision:
        """Return the decision whose suggestion keeps the default parts, and those that the prompt mentions."""
        exact = self.build_exact_option()
        ignored = self.apply_kept(Option("ignored", f"All of these {self.permission}."), ())
        default_names = [part.name for part in self.parts if part.is_default]
        default = "exact" if len(default_names) == len(self.parts) else "keep" if default_names else "ignored"
        decision = Decision(decision_id, kind, file, question, [exact, ignored], default)
        if len(self.parts) == 1:
            return replace(decision, whole=self.parts[0])
        keep = self.build_keep_option(",".join(default_names if default == "keep" else self.names[:1]))
        return replace(decision, options=[exact, keep, ignored])
