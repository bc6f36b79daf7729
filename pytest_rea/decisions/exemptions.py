"""The roles that a value can have, and the reasons for which one is not held to the recording."""

from enum import Enum
from typing import Literal, NamedTuple

from pytest_rea.grading.texts import LooseMode

Role = Literal["required", "guarded", "derived", "free"]


class ExemptionReason(Enum):
    """Why something is exempt. Each value completes "... is left free:"."""

    DERIVED = "it follows from other values"
    DECISION = "the answer to a decision permits it"
    FORMAT = "the format keeps it for its own use"
    UNSEEN_ORDER = "nobody sees its order"
    WRITER = "it depends on the program that saves the file"
    PROGRAMS_CHOICE = "the program that writes the file chooses it"
    INCIDENTAL = "using the application changes it"
    LEFTOVER = "applications leave such files beside a document"
    UNLISTED = "it changed outside the directories of the documents"
    AUTOCORRECT = "autocorrect makes a link of a typed address"
    RESAVE = "a save with no edit changes it"
    SECOND_RUN = "it differs between two runs of the same steps"
    RIGHT_ATTEMPT = "a right attempt has it otherwise"
    PLUGIN = "a plugin's rule calls it noise"
    HARMLESS = "changing it alters no content, and the legible guard fails if it hides any"
    SPELLING = "another spelling means the same"
    MADE_UP = "it looks like an id or a time that the application made up"
    NAME = "it changed unasked, and its name suggests the application's own state"
    OWN_STATE = "it looks like what the application remembers of its last run"

    @property
    def is_guess(self) -> bool:
        return self in (ExemptionReason.MADE_UP, ExemptionReason.NAME, ExemptionReason.OWN_STATE)

    @property
    def role(self) -> Role:
        return "derived" if self is ExemptionReason.DERIVED else "free"


class Exemption(NamedTuple):
    """Something that an attempt may do otherwise than the recording, with the reason."""

    # A value may be anything, a member may stand anywhere, or an id may be another if its references follow.
    # `place` is for one new member, which may stand anywhere in its section. A `LooseMode` makes a text loose.
    kind: Literal["value", "order", "id", "place"] | LooseMode
    pattern: str
    reason: ExemptionReason = ExemptionReason.DECISION
    # Some hold only for what the edit made, and some only for the rest.
    in_the_edit: bool = True
    in_the_rest: bool = True
