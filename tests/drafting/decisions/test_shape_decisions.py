"""Decisions about new shapes and new slide texts."""

from tests.drafting.office_builders import build_picture, build_slide_deck

DECK = "Documents/deck.fodp"
PHOTO = build_picture("photo", 60, 130, 300, 200)


def add_shape(kind, box=(380, 200, 100, 100), fill="#ff0000", outline="#3465a4", shadow="hidden"):
    geometry = " ".join(f'svg:{key}="{value}pt"' for key, value in zip(("x", "y", "width", "height"), box, strict=True))
    shape = (
        f'<draw:custom-shape draw:style-name="shape" {geometry}>'
        f'<draw:enhanced-geometry draw:type="{kind}"/></draw:custom-shape>'
    )
    style = (
        '<style:style style:name="shape" style:family="graphic"><style:graphic-properties draw:fill="solid" '
        f'draw:fill-color="{fill}" draw:stroke="solid" svg:stroke-color="{outline}" draw:shadow="{shadow}"/>'
        "</style:style></office:automatic-styles>"
    )
    return build_slide_deck(PHOTO, shape).replace("</office:automatic-styles>", style)


def test_arrow_stays_beside_the_object_that_it_points_at(drafted):
    task = drafted("Add an arrow that points at the photo.", build_slide_deck(PHOTO), add_shape("left-arrow"), DECK)
    task.separates(
        right=[add_shape("left-arrow", (400, 150, 150, 50))],
        wrong=[add_shape("left-arrow", (380, 400, 100, 100)), add_shape("left-arrow", (600, 200, 100, 100))],
    )


def test_circle_keeps_its_proportions_and_star_need_not(drafted):
    seed, wide_box = build_slide_deck(PHOTO), (380, 200, 150, 100)
    drafted("Add a circle.", seed, add_shape("ellipse"), DECK).separates(wrong=[add_shape("ellipse", wide_box)])
    drafted("Add a star.", seed, add_shape("star5"), DECK).separates(right=[add_shape("star5", wide_box)])


def test_colour_of_a_filled_shape_requires_its_outline_only_if_it_is_named(drafted):
    seed, end, red_outline = build_slide_deck(PHOTO), add_shape("star5"), add_shape("star5", outline="#ff0000")
    drafted("Add a red star.", seed, end, DECK).separates([red_outline], [add_shape("star5", fill="#00aa00")])
    drafted("Add a red star with a blue rim.", seed, end, DECK).separates(wrong=[red_outline])


def test_shadow_is_required_only_if_the_prompt_names_it(drafted):
    seed, end = build_slide_deck(PHOTO), add_shape("star5", shadow="visible")
    drafted("Add a star.", seed, end, DECK).separates(right=[add_shape("star5")])
    drafted("Add a star with a shadow.", seed, end, DECK).separates(wrong=[add_shape("star5")])
    drafted("Add a star, with no shadow.", seed, add_shape("star5"), DECK).separates(wrong=[end])
