"""The options `exact`, `keep:PARTS` and `any`, for a decision that exempts several properties separately."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_rea.decisions.arguments import parse_subset
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Option, Parameter, Part


@dataclass
class PartOptions:
    parts: Sequence[Part]
    # Receives the names of the parts that may differ.
    build_exemptions: Callable[[Collection[str]], list[Exemption]]
    exact_description: str
    any_description: str
    # For some parts, the checks that replace the comparison where they may differ.
    checks_by_part: Mapping[str, Sequence[dict[str, Any]]] = field(default_factory=dict)
    syntax: str = "PART,PART..."
    # `{}` is replaced with the names of the kept parts.
    keep_description: str = "Only these must be as recorded: {}."

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts]

    @property
    def default(self) -> str:
        """The option for a prompt that mentions no part."""
        names = [part.name for part in self.parts if part.is_default]
        return f"keep:{','.join(names)}" if names else "any"

    def list_checks(self, free_names: Collection[str]) -> list[dict[str, Any]]:
        return [check for name in free_names for check in self.checks_by_part.get(name, ())]

    def build_keep_option(self, argument: str) -> Option:
        kept_names = parse_subset(argument, self.names)
        description = self.keep_description.format(", ".join(kept_names))
        free_names = [name for name in self.names if name not in kept_names]
        exemptions, checks = self.build_exemptions(free_names), self.list_checks(free_names)
        parameter = Parameter(self.syntax, self.build_keep_option, self.parts)
        return Option(f"keep:{','.join(kept_names)}", description, exemptions, checks=checks, parameter=parameter)

    def build_exact_option(self) -> Option:
        return Option("exact", self.exact_description)

    def build_any_option(self) -> Option:
        exemptions, checks = self.build_exemptions(self.names), self.list_checks(self.names)
        return Option("any", self.any_description, exemptions, checks=checks)

    def list_options(self, kept_names: Sequence[str] = ()) -> list[Option]:
        """Return the three options. Without `kept_names`, `keep` lists the default parts, or else the first part."""
        kept_names = kept_names or [part.name for part in self.parts if part.is_default] or self.names[:1]
        return [self.build_exact_option(), self.build_keep_option(",".join(kept_names)), self.build_any_option()]
