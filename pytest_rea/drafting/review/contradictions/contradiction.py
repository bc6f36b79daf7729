"""One disagreement between a prompt and its recording."""

from typing import Literal, NamedTuple

from pytest_rea.changes.value_summaries import escape_text

type Kind = Literal["quantity", "colour", "text", "number", "cell", "file", "no_edit"]


class Contradiction(NamedTuple):
    """The field names are the keys of `contradictions` in the JSON of `rea draft`."""

    # "end": the end has something else than the prompt states. "seed": the seed already has what it states.
    state: Literal["end", "seed"]
    kind: Kind
    # Empty if no one file is concerned.
    file: str
    # As the prompt writes it. It is empty for "no_edit".
    literal: str
    # What that state has, in words.
    found: str
    # Where in `file` that is, in the reading's words. It is empty if the value is nowhere.
    location: str = ""

    @property
    def message(self) -> str:
        where = ", ".join(filter(None, [escape_text(self.file), self.location]))
        if self.kind == "no_edit":
            sentence = f"{self.found}, so the seed may already show the requested state"
        else:
            verb = "already has" if self.state == "seed" else "has"
            sentence = f"the prompt says {escape_text(self.literal)}, but the {self.state} {verb} {self.found}"
        return f"{where}: {sentence}" if where else sentence
