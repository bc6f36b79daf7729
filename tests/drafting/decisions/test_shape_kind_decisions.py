"""The kind and the outline of a new shape, and the formatting that follows from a list level."""

import pytest

from pytest_rea.errors import ReaError
from tests.drafting.answered_drafts import answer_decisions, get_choice
from tests.drafting.decisions.test_shape_decisions import DECK, PHOTO, add_shape
from tests.drafting.office_builders import build_frame, build_paragraph, build_slide_deck


def test_answered_colour_takes_precedence_over_style(drafted):
    task = drafted("Add a red star.", build_slide_deck(PHOTO), add_shape("star5"), DECK)
    answer_decisions(task, **{"red/colour": "family", "style": "any"}).separates(
        right=[add_shape("star5", fill="#d01010", outline="#000000")], wrong=[add_shape("star5", fill="#0000ff")]
    )


def test_kind_is_limited_by_the_answer(drafted):
    seed, rectangle, star = build_slide_deck(PHOTO), add_shape("rectangle"), add_shape("star5")
    task = drafted("Add a marker.", seed, add_shape("ellipse"), DECK)
    task.separates(wrong=[rectangle])
    answer_decisions(task, kind="one-of:ellipse,rect").separates(right=[rectangle], wrong=[star, seed])
    answer_decisions(task, kind="any").separates(right=[star], wrong=[seed])
    with pytest.raises(ReaError, match="must include the recorded ellipse"):
        get_choice(task, "kind").decision.get_option("one-of:rect")


def build_list_deck(level, style="plain18", first_style="plain18"):
    def build_item(content, depth):
        return "<text:list><text:list-item>" * depth + content + "</text:list-item></text:list>" * depth

    items = build_item(build_paragraph("Wear", first_style), 1) + build_item(build_paragraph("Helmet", style), level)
    return build_slide_deck(build_frame(f"<draw:text-box>{items}</draw:text-box>", (60, 130, 500, 300)))


def test_font_size_may_follow_from_a_changed_list_level(drafted):
    task = drafted("Demote Helmet and keep the rest.", build_list_deck(1), build_list_deck(2), DECK)
    task.separates(
        right=[build_list_deck(2, "plain14")],
        wrong=[build_list_deck(1, "plain14"), build_list_deck(3), build_list_deck(2, first_style="plain14")],
    )
