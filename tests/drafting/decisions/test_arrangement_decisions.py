"""Decisions about objects that were aligned, distributed or moved by accident."""

import pytest

from pytest_rea.errors import ReaError
from tests.drafting.answered_drafts import answer_decisions, get_choice
from tests.drafting.office_builders import build_picture, build_slide_deck, build_text_box

DECK = "Documents/deck.fodp"


def build_row(tops, lefts=(40, 270, 500), heights=(80, 80, 80)):
    boxes = zip(("frog", "newt", "toad"), lefts, tops, heights, strict=True)
    return build_slide_deck(*(build_picture(name, x, y, 150, height) for name, x, y, height in boxes))


def test_row_may_be_aligned_at_any_coordinate(drafted):
    task = drafted("Line up the pictures.", build_row((200, 270, 230)), build_row((200, 200, 200)), DECK)
    task.separates(wrong=[build_row((270, 270, 270))])
    answer_decisions(task, position="aligned").separates(
        right=[build_row((270, 270, 270)), build_row((331, 330, 333), (45, 270, 490))],
        wrong=[
            build_row((200, 200, 230)),
            build_row((30, 30, 30)),
            build_row((500, 500, 500)),
            build_row((200, 200, 200), (270, 40, 500)),
            build_row((200, 200, 200), (40, 200, 360)),
            build_row((200, 200, 200), heights=(80, 120, 80)),
        ],
    )
    answer_decisions(task, position="aligned:top").separates(
        right=[build_row((300, 300, 300), (40, 200, 360))],
        wrong=[build_row((200, 200, 200), (270, 40, 500)), build_row((200, 200, 200), (40, 100, 500))],
    )


def test_objects_of_different_sizes_may_share_any_edge(drafted):
    heights = (80, 120, 160)
    seed, tops, middles, bottoms = (
        build_row(each, heights=heights) for each in ((150, 270, 190), (150,) * 3, (240, 220, 200), (280, 240, 200))
    )
    task = drafted("Line up the pictures.", seed, tops, DECK)
    mixed = build_row((240, 240, 200), heights=heights)
    answer_decisions(task, position="aligned").separates(right=[middles, bottoms], wrong=[mixed])
    answer_decisions(task, position="aligned:top").separates(wrong=[middles, bottoms])


def test_row_may_have_any_even_gaps(drafted):
    tops = (200, 200, 200)
    task = drafted("Space the pictures evenly.", build_row(tops, (40, 200, 500)), build_row(tops), DECK)
    answer_decisions(task, position="aligned").separates(
        right=[build_row(tops, (68, 285, 503))],
        wrong=[build_row(tops, (40, 255, 500)), build_row((300, 300, 300)), build_row((200, 215, 200))],
    )
    with pytest.raises(ReaError, match="the seed already has all of those relations"):
        get_choice(task, "position").decision.get_option("aligned:top")


def test_svg_column_may_be_aligned_at_any_coordinate(drafted):
    def build_column(*centres):
        circles = (f'<circle id="c{index}" cx="{x}" cy="{60 + 80 * index}" r="20"/>' for index, x in enumerate(centres))
        return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 300">{"".join(circles)}</svg>'

    task = drafted("Line up the dots.", build_column(50, 120, 90), build_column(50, 50, 50), "Documents/plan.svg")
    answer_decisions(task, position="aligned").separates([build_column(120, 120, 120)], [build_column(120, 120, 90)])


def build_note(x, style):
    return build_slide_deck(build_text_box("Dug in April", x, 200, style=style))


def test_slight_move_is_optional_unless_the_prompt_mentions_a_position(drafted):
    seed, end = build_note(100, "plain18"), build_note(103, "bold18")
    drafted("Make the note bold.", seed, end, DECK).separates(
        right=[build_note(100, "bold18")], wrong=[build_note(140, "bold18"), build_note(103, "plain18")]
    )
    drafted("Make the note bold, and move it slightly.", seed, end, DECK).separates(wrong=[build_note(100, "bold18")])


def test_larger_move_is_optional_only_by_an_answer(drafted):
    task = drafted("Make the note bold.", build_note(100, "plain18"), build_note(160, "bold18"), DECK)
    task.separates(wrong=[build_note(100, "bold18")])
    answer_decisions(task, position="optional").separates([build_note(100, "bold18")], [build_note(300, "bold18")])
