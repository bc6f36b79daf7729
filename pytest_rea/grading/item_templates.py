"""What a reading declares about the items that an edit can add, so that drafting can ask which properties matter."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_rea.grading.aspects import Aspect


class PartTemplate(NamedTuple):
    """One property of a new item, which an answer either requires or exempts."""

    # Its name in an answer and in the question: `bold`, `axis-titles`.
    name: str
    # Patterns from the item. One that contains another part's pattern stands for the remaining keys.
    pointers: Sequence[str]
    # The part is required by default if the prompt mentions one of these, or states its recorded value.
    aspects: Sequence[Aspect] = ()
    # A program does not add an extra by itself. So a recorded value is required by default, unless the file already
    # had that value elsewhere.
    is_extra: bool = False
    # Whether it is required by default, whatever the recording has.
    is_default: bool = False
    # Further `aspects`, which count only if the recording has the part.
    aspects_if_set: Sequence[Aspect] = ()
    # Whether its text is one that a prompt may contain by chance, and so counts only in quotation marks.
    must_be_quoted: bool = False
    # The first word of the values that a theme may give an extra. These are required only if the prompt has that word.
    theme_value: str = ""
    # The name of another part. If the recording has that one, a colour in the prompt is taken to be its colour, and
    # requires this part only if it is this part's colour too.
    main_colour_part: str = ""


class SideEffectTemplate(NamedTuple):
    """Values that merely using an application changes, such as the read flag of a message."""

    # Its name in an answer: `read-flags`.
    name: str
    patterns: Sequence[str]
    # What the question says if the recording changed it.
    description: str
    # It is required by default if the prompt mentions one of these.
    aspects: Sequence[Aspect]
    # If given, these replace `aspects` in an application's own settings, where "top" is more likely a value.
    settings_aspects: Sequence[Aspect] = ()


class NewItemTemplate(NamedTuple):
    """One decision about all the new items that `pattern` names, with the options `exact`, `keep:PARTS` and `any`."""

    # A `decisions.questions.Kind`, such as `style` or `extras`.
    kind: str
    # What the question calls one item, in the singular: `table`.
    noun: str
    pattern: str
    parts: Sequence[PartTemplate]
    # Every part is required by default if the prompt mentions one of these.
    aspects: Sequence[Aspect] = ()
    # See `Decision.subject`.
    subject: Aspect | None = None
    # The last segment of the decision's id, if it is not `kind`.
    name: str = ""
    # Whether to skip an item inside another new item, whose own template covers it.
    is_outermost: bool = False
    # If given, the items are existing ones in which the edit added, removed or changed what one of these patterns
    # names. A slide that gained a transition is one. The patterns start at the item.
    triggers: Sequence[str] = ()


class BoxTemplate(NamedTuple):
    """Objects that have a box in the `geometry` reading, and so get decisions about their position and size."""

    pattern: str
    # Whether each is anchored in a paragraph, as opposed to having coordinates on a page.
    is_anchored: bool = False
