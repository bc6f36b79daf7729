"""What an audit found."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from textwrap import indent
from typing import Any, Literal

from pytest_rea.grading.messages.previews import counted, made_visible

MAX_LOCATIONS_SHOWN = 2


@dataclass(frozen=True)
class SurvivingMutation:
    """A copy or a recorded attempt that got the wrong verdict."""

    family: str
    must: Literal["fail", "pass"]
    file: str | None
    sentence: str
    remedy: str
    # Ready to paste. It passes on the end, and gives this survivor the right verdict.
    check: dict[str, Any] | None
    # The ids of the checks that wrongly failed.
    failing: list[str]
    # Every value or file that the sentence stands for.
    places: list[str] = field(default_factory=list)
    # A `rea decide` command that resolves this survivor, if there is one.
    command: str | None = None


@dataclass(frozen=True)
class AcceptedExemption:
    """What the task leaves free, where the audit has a reason to accept that."""

    file: str
    reason: str
    # Empty for the whole file or directory.
    places: list[str]

    def __str__(self) -> str:
        shown = ", ".join(self.places[:MAX_LOCATIONS_SHOWN])
        if len(self.places) > MAX_LOCATIONS_SHOWN:
            shown += f" and {len(self.places) - MAX_LOCATIONS_SHOWN:,} more"
        return made_visible(f"{self.file}{' at ' + shown if shown else ''}: {self.reason}")


@dataclass(frozen=True)
class UnconfirmedDecision:
    """Copies that pass only because of a suggested answer. They do not count against the score."""

    decision: str
    file: str
    question: str
    # The id of the suggested option.
    option: str
    # One of the copies.
    sentence: str
    places: list[str]
    confirm_command: str
    # For each narrower option, the command that chooses it.
    narrow_commands: list[str]

    def __str__(self) -> str:
        more = f" It leaves {counted(len(self.places), 'value')} free." if len(self.places) > 1 else ""
        lines = [made_visible(self.question), made_visible(self.sentence) + more]
        lines.append(f"If the request permits that: {self.confirm_command}")
        lines += [f"If it does not: {command}" for command in self.narrow_commands[:1]]
        lines += [f"            or: {command}" for command in self.narrow_commands[1:]]
        return f"{self.decision}={self.option}\n" + indent("\n".join(lines), "    ")


@dataclass(frozen=True)
class Audit:
    task: str
    seed: int
    # For each family: `must`, and how many were `tried` and `survived`.
    families: dict[str, dict[str, Any]]
    survivors: list[SurvivingMutation]
    # How many of the survivors are of what the audit could not alter.
    untried: int
    free: list[AcceptedExemption] = field(default_factory=list)
    unconfirmed: list[UnconfirmedDecision] = field(default_factory=list)

    @property
    def tried(self) -> int:
        return sum(family["tried"] for family in self.families.values())

    @property
    def score(self) -> float:
        """The share of copies and attempts that got the right verdict."""
        return (self.tried - len(self.survivors)) / self.tried if self.tried else 1.0

    def as_json(self) -> dict[str, Any]:
        return {"task": self.task, "score": self.score, "tried": self.tried} | asdict(self)

    def summary(self) -> str:
        def format_tally(must: str) -> str:
            families = [family for family in self.families.values() if family["must"] == must]
            tried = sum(family["tried"] for family in families)
            return f"{tried - sum(family['survived'] for family in families)} of {tried}"

        # Rounded down, so that only a clean audit shows 1.00.
        score = int(self.score * 100 + 1e-9) / 100
        text = f"score {score:.2f}, {counted(len(self.survivors), 'survivor')}; "
        text += f"{format_tally('fail')} wrong copies fail, {format_tally('pass')} harmless ones pass"
        return f"{text}; {counted(len(self.unconfirmed), 'decision')} unconfirmed" if self.unconfirmed else text

    def explain_unconfirmed(self) -> str:
        listed = indent("\n".join(map(str, self.unconfirmed)), "    ")
        return f"Unconfirmed, outside the score. Only a suggested answer permits these:\n{listed}"

    def explain(self) -> str:
        """Format the survivors by suggested fix, then the unconfirmed decisions, then the exempt values."""
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for survivor in self.survivors:
            check = f"\n{json.dumps(survivor.check, ensure_ascii=False)}" if survivor.check else ""
            groups[survivor.remedy + check].append(f"{survivor.family}: {made_visible(survivor.sentence)}")
        paragraphs = ["\n".join([*sentences, indent(remedy, "    ")]) for remedy, sentences in groups.items()]
        if self.unconfirmed:
            paragraphs.append(self.explain_unconfirmed())
        if self.free:
            paragraphs.append("\n    ".join(["Left free, outside the score:", *map(str, self.free)]))
        return "\n\n".join(paragraphs)
