"""The decisions about generic XML, JSON and settings: side effects, view state, new records and numbers."""

import json

import pytest

from pytest_rea import ReaError
from tests.drafting.answered_drafts import answer_decisions, get_choice

FOREIGN_PROMPT = "Tee pyydetty muutos ja tallenna tiedosto."
PLAN = (
    '<plan zoom="{}" saved="2026-03-0{} 10:15:27"><bed name="North" crop="{}"/><bed name="South" crop="leek"/></plan>'
)
SETTINGS = ".config/app/app.conf"


def list_decision_ids(task):
    return {choice.decision.id for choice in task.choices}


def test_a_guess_can_be_corrected_in_both_directions(drafted):
    seed, end, other_zoom = PLAN.format(1, 1, "kale"), PLAN.format(2, 2, "pea"), PLAN.format(1, 3, "pea")
    task = drafted("Change the crop to pea, and look closer.", seed, end)
    task.separates(right=[other_zoom])
    answer_decisions(task, side_effects="exact").separates([PLAN.format(2, 3, "pea")], [other_zoom])
    task = drafted("Zoom in to read it, and change the crop to pea.", seed, end)
    task.separates(wrong=[other_zoom])
    answer_decisions(task, side_effects="ignored").separates([other_zoom], [PLAN.format(2, 3, "kale")])


def test_a_foreign_prompt_requires_guesses_but_not_timestamps(drafted):
    seed, end = PLAN.format(1, 1, "kale"), PLAN.format(2, 2, "pea")
    task = drafted(FOREIGN_PROMPT, seed, end)
    task.separates([PLAN.format(2, 3, "pea")], [PLAN.format(1, 2, "pea"), PLAN.format(2, 2, "kale")])
    assert list_decision_ids(task) == list_decision_ids(drafted("Change the crop to pea.", seed, end))


def test_a_stated_timestamp_is_required(drafted):
    task = drafted("Set pea, and the time 2026-03-02 10:15:27.", PLAN.format(1, 1, "kale"), PLAN.format(1, 2, "pea"))
    task.separates(wrong=[PLAN.format(1, 3, "pea")])


def test_keep_requires_only_the_listed_fields(drafted):
    template = "[main]\nwrap={}\nzoom={}\nscroll={}\n"
    task = drafted("Turn on wrap.", template.format("no", 100, 0), template.format("yes", 150, 40), SETTINGS)
    task = answer_decisions(task, side_effects="keep:zoom")
    task.separates([template.format("yes", 150, 7)], [template.format("yes", 100, 40)])


def test_a_switch_in_a_view_group_is_a_preference(drafted):
    template = "[View]\nruler={}\noffset={}\n[main]\nwrap={}\n"
    seed, end = template.format("true", 5, "no"), template.format("false", 9, "yes")
    task = drafted("Turn on wrap, and remove the scale.", seed, end, SETTINGS)
    task.separates([template.format("false", 7, "yes")], [template.format("true", 9, "yes")])


@pytest.mark.parametrize(
    ("file", "template", "field"),
    [
        ("Documents/d.xml", '<map><area scale="{}"/><node text="{}"/><node text="Pack"/></map>', "area-scale"),
        ("Documents/d.map", "xmpp={}.000000\nlayer\nname={}\nend\n", "xmpp"),
    ],
)
def test_unchanged_view_state_is_guarded_until_an_answer_ignores_it(drafted, file, template, field):
    task = drafted("Rename Old to New.", template.format(1, "Old"), template.format(1, "New"), file)
    task.separates(wrong=[template.format(2, "New")])
    task = answer_decisions(task, view_state=f"ignore:{field}")
    task.separates([template.format(2, "New")], [template.format(2, "Old"), template.format(2, "Newt")])


def test_view_state_cannot_cover_the_whole_edit(drafted):
    template = '<map><area scale="1"/><node size="{}" text="A"/><node size="1" text="B"/></map>'
    decision = get_choice(drafted("Make A larger.", template.format(2), template.format(5)), "view-state").decision
    with pytest.raises(ReaError, match="whole recorded edit"):
        decision.get_option("ignore:size")


def test_records_may_have_any_order_if_answered(drafted):
    def build_books(*titles):
        return "<books>" + "".join(f'<book title="{title}" read="no"/>' for title in titles) + "</books>"

    task = drafted("Delete Emma.", build_books("Dune", "Emma", "Ulysses"), build_books("Dune", "Ulysses"))
    task.separates(wrong=[build_books("Ulysses", "Dune")])
    task = answer_decisions(task, order="any-order")
    task.separates([build_books("Ulysses", "Dune")], [build_books("Dune"), build_books("Ulysses", "Emma", "Dune")])


def build_board(*notes):
    elements = (f'<note text="{text}" x="{x}" width="{width}" tag="{tag}"/>' for text, x, width, tag in notes)
    return f'<board><note text="Tea" x="400" width="90" tag="a"/>{"".join(elements)}</board>'


def test_the_geometry_of_a_new_record_is_open_within_bounds(drafted):
    seed, end, moved = build_board(), build_board(("Jam", 120, 80, "b")), build_board(("Jam", 300, 100, "b"))
    implausible = [build_board(("Jam", -5000, 80, "b")), build_board(("Jam", 120, 1, "b"))]
    others = [build_board(("Jam", 120, 80, "c")), end.replace('x="400"', 'x="390"')]
    drafted('Add the note "Jam".', seed, end).separates([moved], implausible + others)
    for prompt in ('Add the note "Jam" on the left.', 'Add the note "Jam" at 120.', FOREIGN_PROMPT):
        drafted(prompt, seed, end).separates(wrong=[build_board(("Jam", 300, 80, "b"))])


def test_an_answer_selects_the_fields_of_a_new_record(drafted):
    def build_people(**fields):
        people = [{"name": "Ann", "city": "Oslo", "team": "red", "note": "new"}]
        return json.dumps({"people": people + ([{"name": "Bo", **fields}] if fields else [])})

    end = build_people(city="Rome", team="blue")
    task = drafted("Add Bo, from Rome.", build_people(), end, "Documents/p.json")
    other_team = build_people(city="Rome", team="green", note="late")
    task.separates(wrong=[other_team])
    wrong = [build_people(city="Bern", team="blue"), end.replace("red", "blue"), end.replace("Bo", "Cy")]
    answer_decisions(task, fields="keep:city").separates([other_team, build_people(city="Rome")], wrong)
    answer_decisions(task, fields="ignored").separates(wrong[:1], wrong[1:])


@pytest.mark.parametrize(
    ("file", "template"),
    [
        (SETTINGS, "[text]\nindent={}\n"),
        ("Documents/d.xml", '<a indent="{}"/>'),
        ("Documents/d.json", '{{"indent": {}}}'),
    ],
)
def test_a_changed_number_has_a_tolerance_a_range_and_a_direction(drafted, file, template):
    task = drafted("Make the indent deeper.", template.format(10), template.format(14), file)
    for option, right, wrong in [
        ("exact", [14], [15]),
        ("within:1", [13, 15], [16]),
        ("range:12..20", [12, 20], [11, 21]),
        ("larger", [11, 40], [10, 9]),
    ]:
        answer_decisions(task, value=option).separates(map(template.format, right), map(template.format, wrong))
    with pytest.raises(ReaError, match="before the edit"):
        get_choice(task, "value").decision.get_option("range:5..20")


def build_drawing(order, colours, points="ABCD"):
    """Return a drawing whose points and lines have ids by their index in `order`."""
    ids = {name: index for index, name in enumerate(order, 1)}
    objects, styles = [], []
    for name in order:
        if len(name) == 1:
            objects.append(f'<point id="{ids[name]}">{points["ABCD".index(name)]}</point>')
        else:
            objects.append(f'<line id="{ids[name]}"><end ref="{ids[name[0]]}"/><end ref="{ids[name[1]]}"/></line>')
            styles.append(f'<style object="{ids[name]}" colour="{colours.get(name, "blue")}"/>')
    return f"<drawing><objects>{''.join(objects)}</objects><styles>{''.join(styles)}</styles></drawing>"


def test_objects_are_found_by_content_where_saving_renumbers_them(drafted):
    first, second = ["A", "B", "AB", "C", "BC", "D", "CD"], ["D", "C", "B", "A", "CD", "AB", "BC"]
    third, fourth = ["C", "D", "CD", "B", "A", "BC", "AB"], ["B", "C", "BC", "A", "AB", "D", "CD"]
    red = {"BC": "red"}
    task = drafted(
        "Make BC red.", build_drawing(first, {}), build_drawing(third, red), resaved=build_drawing(second, {})
    )
    wrong = [build_drawing(fourth, colours) for colours in ({}, {"AB": "red"}, red | {"CD": "red"})]
    task.separates([build_drawing(fourth, red)], [*wrong, build_drawing(fourth, red, "ABCE")])
