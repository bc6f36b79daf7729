"""Decisions about the position and the size of objects on slides, in documents and in SVG drawings."""

import pytest

from pytest_rea.errors import ReaError
from tests.drafting.answered_drafts import answer_decisions, get_choice
from tests.drafting.office_builders import (
    build_frame,
    build_paragraph,
    build_picture,
    build_slide_deck,
    build_text_box,
    build_text_document,
)

DECK, REPORT, DRAWING = "Documents/deck.fodp", "Documents/report.fodt", "Documents/plan.svg"
PHOTO = build_picture("photo", 210, 130, 300, 200)


def add_caption(x, y, **options):
    return build_slide_deck(PHOTO, build_text_box("Dug in April", x, y, **options))


def add_logo(*box):
    return build_slide_deck(PHOTO, build_picture("logo", *box))


@pytest.fixture(scope="module")
def caption_task(drafted):
    prompt = 'Add a text box below the photo that says "Dug in April".'
    return drafted(prompt, build_slide_deck(PHOTO), add_caption(210, 340), DECK)


def test_caption_may_be_anywhere_below_the_photo(caption_task):
    assert get_choice(caption_task, "position").option.id == "keep:below-picture"
    caption_task.separates(
        right=[add_caption(380, 450, width=120, style="serif12")],
        wrong=[
            add_caption(210, 290),
            add_caption(210, 95),
            add_caption(210, 535),
            add_caption(210, 340, style="white18"),
        ],
    )


def test_answers_narrow_and_widen_a_position(caption_task):
    near, far, beside = add_caption(220, 350), add_caption(380, 450), add_caption(20, 200, width=150)
    answer_decisions(caption_task, position="exact").separates(wrong=[near])
    answer_decisions(caption_task, position="within:5mm").separates(right=[near], wrong=[far])
    aligned = answer_decisions(caption_task, position="keep:below-picture,same-left-as-picture")
    aligned.separates(right=[add_caption(210, 450)], wrong=[far])
    answer_decisions(caption_task, position="anywhere-visible").separates([beside], [add_caption(680, 400)])


@pytest.mark.parametrize(
    ("suffix", "answer", "message"),
    [
        ("position", "keep:above-picture", "'above-picture' is not one of .*below-picture"),
        ("position", "within:5", "'5' is not a length with a unit"),
        ("size", "within:wide", "'wide' is not a percentage"),
        ("size", "width-between:1cm..2cm", "the recorded width, 7.1cm, is outside that range"),
        ("style", "keep:glow", "'glow' is not one of font"),
    ],
)
def test_invalid_argument_is_refused(caption_task, suffix, answer, message):
    with pytest.raises(ReaError, match=message):
        get_choice(caption_task, suffix).decision.get_option(answer)


# A prompt, the box of the logo in the seed and in the end, and the boxes in right and in wrong attempts.
LOGO_CASES = {
    "unspecified": ("Insert the logo.", None, (600, 440, 90, 60), [(20, 350, 150, 100)], [(600, 440, 90, 40)]),
    "corner": (
        "Insert the logo in the bottom right corner.",
        None,
        (600, 440, 90, 60),
        [(560, 430, 150, 100)],
        [(380, 440, 90, 60), (600, 270, 90, 60)],
    ),
    "small": (
        "Insert the logo, fairly small.",
        None,
        (560, 440, 135, 90),
        [(600, 440, 60, 40), (500, 390, 210, 140)],
        [(400, 340, 270, 180), (600, 440, 21, 14), (600, 440, 90, 90)],
    ),
    "original size": ("Insert the logo at its original size.", None, (560, 440, 135, 90), [], [(600, 440, 60, 40)]),
    "beside": (
        "Insert the logo next to the photo.",
        None,
        (530, 200, 90, 60),
        [(90, 150, 90, 60)],
        [(300, 400, 90, 60)],
    ),
    "stated": (
        "Insert the logo 3 cm wide, 1 cm from the left.",
        None,
        (28, 440, 85, 57),
        [(28, 400, 85, 56)],
        [(50, 440, 85, 57), (28, 440, 99, 66)],
    ),
    "another language": ("Füge das Logo ein.", None, (600, 440, 90, 60), [], [(590, 440, 90, 60), (600, 440, 99, 66)]),
    "moved": (
        "Move the logo to the right.",
        (30, 440, 90, 60),
        (600, 440, 90, 60),
        [(540, 450, 90, 60)],
        [(200, 440, 90, 60), (600, 200, 90, 60), (540, 420, 150, 100)],
    ),
    "centred": ("Centre the logo.", (30, 440, 90, 60), (315, 440, 90, 60), [(320, 443, 90, 60)], [(270, 440, 90, 60)]),
    "larger": (
        "Make the logo bigger.",
        (30, 400, 90, 60),
        (30, 400, 180, 120),
        [(15, 390, 120, 80)],
        [(30, 400, 180, 60), (30, 400, 60, 40), (500, 400, 180, 120)],
    ),
    "a factor": (
        "Make the logo bigger, twice its size.",
        (30, 400, 90, 60),
        (30, 400, 180, 120),
        [(30, 400, 183, 122)],
        [(30, 400, 120, 80)],
    ),
    "a limit": (
        "Make the logo bigger, at least 5 cm.",
        (30, 400, 90, 60),
        (30, 400, 180, 120),
        [],
        [(30, 400, 120, 80)],
    ),
}


@pytest.mark.parametrize(("prompt", "seed_box", "end_box", "right", "wrong"), LOGO_CASES.values(), ids=LOGO_CASES)
def test_suggested_position_and_size(drafted, prompt, seed_box, end_box, right, wrong):
    seed = add_logo(*seed_box) if seed_box else build_slide_deck(PHOTO)
    task = drafted(prompt, seed, add_logo(*end_box), DECK)
    task.separates([add_logo(*box) for box in right], [seed, *(add_logo(*box) for box in wrong)])


def test_move_must_keep_a_relation_that_the_seed_lacks(drafted):
    task = drafted("Move the logo to the right.", add_logo(30, 440, 90, 60), add_logo(600, 440, 90, 60), DECK)
    with pytest.raises(ReaError, match="the seed already has all of those relations"):
        get_choice(task, "position").decision.get_option("keep:bottom-side")


def test_arranged_objects_stay_near_their_recorded_positions(drafted):
    def arrange(*positions):
        return build_slide_deck(*(build_text_box(f"Step {x // 240}", x, y, 100) for x, y in positions))

    seed, end = arrange((40, 200), (250, 260), (500, 300)), arrange((40, 200), (270, 200), (500, 200))
    drafted("Align the tops of the steps, with even gaps.", seed, end, DECK).separates(
        right=[arrange((40, 200), (272, 201), (500, 199))], wrong=[arrange((40, 200), (250, 200), (500, 200))]
    )


def test_picture_may_fill_an_empty_placeholder_or_leave_it(drafted):
    placeholder = build_frame("<draw:text-box/>", (36, 120, 648, 360), 'presentation:class="outline"')
    smaller = build_picture("photo", 100, 200, 150, 100)
    drafted("Insert the photo.", build_slide_deck(placeholder), build_slide_deck(PHOTO), DECK).separates(
        right=[build_slide_deck(smaller), build_slide_deck(placeholder, smaller)],
        wrong=[build_slide_deck(), build_slide_deck(build_picture("logo", 210, 130, 300, 200))],
    )


def test_line_may_end_near_its_recorded_ends(drafted):
    def add_line(x1, x2):
        return build_slide_deck(f'<draw:line svg:x1="{x1}pt" svg:y1="200pt" svg:x2="{x2}pt" svg:y2="260pt"/>')

    task = drafted("Draw a line from the gate to the shed.", build_slide_deck(), add_line(100, 400), DECK)
    task.separates(right=[add_line(108, 391)], wrong=[add_line(100, 300)])


def test_centred_picture_in_a_document_may_be_inline_or_floating(drafted):
    def insert_picture(width, height, style="centred", attributes='text:anchor-type="as-char"'):
        picture = build_paragraph(build_picture("photo", 0, 0, width, height, attributes), style)
        return build_text_document(build_paragraph("The pond is full."), picture, build_paragraph("Frogs are back."))

    seed = build_text_document(build_paragraph("The pond is full."), build_paragraph("Frogs are back."))
    task = drafted("Insert the photo after the first line, centred.", seed, insert_picture(300, 200), REPORT)
    floating = insert_picture(240, 160, "plain12", 'text:anchor-type="char" draw:style-name="floating"')
    task.separates(
        [insert_picture(150, 100), floating], [insert_picture(300, 200, "plain12"), insert_picture(300, 150)]
    )
    answer_decisions(task, size="width-between:8cm..13cm").separates([floating], [insert_picture(150, 100)])


def build_drawing(*elements, sun='cx="40" cy="40" r="20"'):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 300">'
        '<rect id="shed" x="150" y="100" width="100" height="80" fill="#884400"/>'
        f'<circle id="sun" {sun} fill="#ffcc00"/>{"".join(elements)}</svg>'
    )


def test_svg_label_may_be_anywhere_below_its_shape(drafted):
    def add_label(x, y, attributes='id="text12" font-size="14"'):
        return build_drawing(f'<text x="{x}" y="{y}" {attributes}>Tool shed</text>')

    drafted('Write "Tool shed" below the shed.', build_drawing(), add_label(160, 200), DRAWING).separates(
        right=[add_label(180, 240, 'id="text907" font-size="18" fill="#003366"')],
        wrong=[add_label(160, 150), add_label(160, 80), add_label(160, 200, 'id="text12" fill="#ffffff"')],
    )


def test_new_svg_circle_may_have_any_size_in_its_region(drafted):
    def add_circle(x, radius, identifier="circle31"):
        return build_drawing(f'<circle id="{identifier}" cx="{x}" cy="240" r="{radius}" fill="#0000ff"/>')

    task = drafted("Add a blue circle on the right.", build_drawing(), add_circle(330, 30), DRAWING)
    task.separates(right=[add_circle(300, 20, "circle884")], wrong=[add_circle(60, 30)])


def test_moved_svg_shape_keeps_its_size(drafted):
    task = drafted("Move the sun to the right.", build_drawing(), build_drawing(sun='cx="350" cy="40" r="20"'), DRAWING)
    task.separates(
        right=[build_drawing(sun='cx="40" cy="40" r="20" transform="translate(280 3)"')],
        wrong=[build_drawing(sun='cx="120" cy="40" r="20"'), build_drawing(sun='cx="350" cy="40" r="30"')],
    )


def test_replacement_keeps_the_position_of_the_removed_object(drafted):
    seed = build_slide_deck(PHOTO, build_text_box("Logo to follow", 600, 440, 90))
    task = drafted("Swap the note for the logo.", seed, add_logo(600, 440, 90, 60), DECK)
    task.separates(right=[add_logo(601, 441, 90, 60)], wrong=[add_logo(30, 440, 90, 60)])


def test_caption_that_overlaps_the_edge_of_its_photo_still_counts_as_below(drafted):
    task = drafted('Write "Dug in April" under the photo.', build_slide_deck(PHOTO), add_caption(210, 322), DECK)
    task.separates(right=[add_caption(250, 360)], wrong=[add_caption(210, 95), add_caption(210, 250)])


def test_second_copy_of_a_picture_may_be_anywhere(drafted):
    def add_copy(x, y):
        return build_slide_deck(PHOTO, build_picture("photo", x, y, 150, 100))

    task = drafted("Insert the photo once more.", build_slide_deck(PHOTO), add_copy(540, 400), DECK)
    task.separates(right=[add_copy(30, 380)], wrong=[build_slide_deck(build_picture("photo", 30, 380, 150, 100))])


def test_resized_picture_must_be_wholly_in_the_requested_half(drafted):
    def shrink_photo(x):
        return build_slide_deck(build_picture("photo", x, 150, 240, 160))

    task = drafted("Fit the photo into the right half.", build_slide_deck(PHOTO), shrink_photo(420), DECK)
    task.separates(right=[shrink_photo(380)], wrong=[shrink_photo(310)])


@pytest.mark.parametrize(
    "sentence", ["", "Avoid obscuring the photo.", "Leave the photo clear.", "Don't hide the photo."]
)
def test_picture_may_overlap_another_unless_the_prompt_forbids_it(drafted, sentence):
    task = drafted(f"Insert the logo. {sentence}", build_slide_deck(PHOTO), add_logo(600, 440, 90, 60), DECK)
    task.separates(right=[add_logo(30, 400, 90, 60)])
    assert bool(task.grade(add_logo(480, 300, 90, 60))) == (not sentence)
