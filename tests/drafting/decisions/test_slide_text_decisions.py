"""Decisions about new slides and new bullets."""

from tests.drafting.answered_drafts import answer_decisions
from tests.drafting.office_builders import build_flat_file, build_frame, build_paragraph

DECK = "Documents/deck.fodp"


def build_slide(title, *lines, role="outline", box=(36, 120, 648, 360)):
    def build_shape(texts, shape_box, shape_role):
        content = f"<draw:text-box>{''.join(map(build_paragraph, texts))}</draw:text-box>"
        return build_frame(content, shape_box, f'presentation:class="{shape_role}"' if shape_role else "")

    shapes = build_shape([title], (36, 20, 648, 60), "title") + build_shape(lines, box, role)
    return f'<draw:page draw:master-page-name="Standard">{shapes}</draw:page>'


def build_deck(*slides):
    return build_flat_file("presentation", build_slide("The pond", "Dug in April", "Filled in May") + "".join(slides))


def build_list(*lines):
    return build_deck(build_slide("Wildlife", *lines))


def test_new_bullet_may_have_any_index(drafted):
    seed, end = build_list("Frogs", "Newts"), build_list("Frogs", "Newts", "Toads")
    task = drafted('Add the bullet "Toads".', seed, end, DECK)
    answer_decisions(task, position="anywhere", blank_lines="allowed").separates(
        right=[build_list("Toads", "Frogs", "Newts"), build_list("Frogs", "Newts", "Toads", "")],
        wrong=[
            build_list("Newts", "Frogs", "Toads"),
            build_list("Frogs", "Toads"),
            build_list("Frogs", "Nets", "Toads"),
        ],
    )
    drafted('Add "Toads" as the last bullet.', seed, end, DECK).separates(wrong=[build_list("Toads", "Frogs", "Newts")])


def test_new_slide_may_end_with_an_empty_paragraph(drafted):
    task = drafted("Add a slide Wildlife that lists Frogs and Newts.", build_deck(), build_list("Frogs", "Newts"), DECK)
    task.separates(
        right=[build_list("Frogs", "Newts", "")],
        wrong=[build_list("Frogs", ""), build_list("Frogs", "Nets"), build_list("Frogs", "Newts", "Toads")],
    )


def test_free_text_of_a_new_slide_may_be_in_any_placeholder_or_a_text_box(drafted):
    def add_slide(text, **options):
        return build_deck(build_slide("Thanks", text, **options))

    end = add_slide("Write to hello@pond.example")
    task = drafted('Add a slide titled "Thanks" that shows hello@pond.example.', build_deck(), end, DECK)
    answer_decisions(task, **{"write-to-hello-pond/wording": "contains:hello@pond.example"}).separates(
        right=[add_slide("hello@pond.example", role=role, box=(100, 300, 400, 60)) for role in ("subtitle", "")],
        wrong=[add_slide("helo@pond.example"), add_slide("hello@pond.example", role="", box=(100, 700, 400, 60))],
    )
