"""Members that share only boilerplate are one removed member and one added member."""

import pytest

from pytest_rea.changes.value_changes import find_changes_between
from pytest_rea.grading.documents import Document
from pytest_rea.readings.office.slides import TRAITS

STYLE = {"look": {"font": "Calibri", "size": 32}, "format": {"list": "bullet", "level": 1, "indent": 27}}
BOX = {"shape": "rect", "x": 36, "y": 126, "width": 648, "height": 356}


def build_slide(title, *bullets):
    body = {"text": "\n".join(bullets), "paragraphs": [{"text": bullet, **STYLE} for bullet in bullets]}
    shapes = [{"role": "title", "text": title, **BOX}, {"role": "body", **BOX, **body}]
    return {"title": title, "shapes": [*shapes, {"role": "footer", "text": "Harbour Trust 2027", **BOX}]}


WELCOME = build_slide("Welcome", "Who we are", "Why the pier matters")
BUDGET = build_slide("Budget", "Grants cover the timber", "Tickets pay wages")
RISKS = build_slide("Risks", "Winter storms", "Late permits")
THANKS = build_slide("Thanks", "Questions", "Contact details")
VOLUNTEERS = build_slide("Volunteers", "Painting days", "Guided walks")
EVENTS = build_slide("Events", "Regatta", "Lantern night", "Market")


def list_member_changes(before, after):
    """Return the sorted kinds of change to the members of a list, counting any change inside one as `changed`."""
    old, new = (Document("json", {"slides": members}, cut=False, traits=TRAITS) for members in (before, after))
    changes = find_changes_between(old, new)
    return sorted({change.kind if len(change.location.trail) == 2 else "changed" for change in changes})


@pytest.mark.parametrize(
    "slides",
    [
        pytest.param([WELCOME, RISKS, THANKS, VOLUNTEERS], id="at another index"),
        pytest.param([WELCOME, EVENTS, RISKS, THANKS], id="at the same index"),
        pytest.param([WELCOME, WELCOME, RISKS, THANKS], id="a copy of a sibling"),
        pytest.param([WELCOME, VOLUNTEERS, EVENTS, RISKS, THANKS], id="one of two"),
    ],
)
def test_a_new_slide_is_not_an_edit_of_a_deleted_one(slides):
    assert list_member_changes([WELCOME, BUDGET, RISKS, THANKS], slides) == ["added", "removed"]


@pytest.mark.parametrize(
    "edited",
    [
        pytest.param(build_slide("Budget", "All", "new", "bullets"), id="same title"),
        pytest.param(build_slide("Money", "Grants cover the stone", "Tickets", "Gifts"), id="shared words"),
        pytest.param(build_slide("Haushalt", "Spenden decken Holz", "Karten zahlen Lohn"), id="each text overwritten"),
    ],
)
def test_an_edited_slide_is_one_member(edited):
    assert list_member_changes([WELCOME, BUDGET, RISKS], [WELCOME, edited, RISKS]) == ["changed"]


def test_a_slide_may_be_moved_and_edited():
    renamed = build_slide("Money", "Grants cover the timber", "Tickets pay wages")
    before, after = [WELCOME, BUDGET, RISKS, THANKS], [WELCOME, RISKS, THANKS, renamed]
    assert list_member_changes(before, after) == ["changed", "moved"]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [(["Plums", "Leeks", "Beans"], ["changed"]), (["Leeks", "Beans", "Plums"], ["added", "removed"])],
)
def test_a_paragraph_with_only_the_same_format_is_paired_at_the_same_index(texts, expected):
    before = [{"text": text, **STYLE} for text in ("Pears", "Leeks", "Beans")]
    assert list_member_changes(before, [{"text": text, **STYLE} for text in texts]) == expected
