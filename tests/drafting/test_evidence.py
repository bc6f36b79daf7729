"""What the re-save, the attempts, the prompt and a name may each do to a draft."""

import json

import pytest


def accounts(*balances, bank="Old Bank", **more):
    held = [{"name": name, "current_balance": b} for name, b in zip(("Roof", "Car"), balances, strict=True)]
    return json.dumps({"bank": bank, "accounts": held, **more})


def test_a_name_does_not_free_a_field_of_every_record(drafted):
    seed, end = accounts(5, 7), accounts(5, 7, bank="Tide")
    drafted("Change the bank to Tide.", seed, end, "Documents/a.json").separates(wrong=[accounts(5, 0, bank="Tide")])
    task = drafted("Change to Tide, and pay the roofer.", seed, accounts(2, 7, bank="Tide"), "Documents/a.json")
    task.separates(wrong=[end, accounts(2, 0, bank="Tide")])


def test_a_wrong_attempt_takes_back_a_guess(drafted):
    seed, end = accounts(5, 7, zoom=1), accounts(5, 7, bank="Tide", zoom=2)
    slip, other = (accounts(5, 7, bank="Tide", zoom=zoom) for zoom in (1, 3))
    drafted("Change to Tide and look closer.", seed, end, "Documents/a.json").separates(right=[slip, other])
    task = drafted("Change to Tide and look closer.", seed, end, "Documents/a.json", wrong_far=slip)
    task.separates(wrong=[slip, other])
    assert not any("still passes" in note for note in task.notes)


def test_a_wrong_attempt_closes_an_open_place(drafted):
    seed, end, first = "- tea\n- jam\n", "- tea\n- jam\n- figs\n", "- figs\n- tea\n- jam\n"
    drafted('Add "- figs".', seed, end, "Documents/l.txt").separates(right=[first])
    drafted('Add "- figs".', seed, end, "Documents/l.txt", wrong_first=first).separates(wrong=[first])


def test_a_right_attempt_frees_only_what_it_shows(drafted):
    seed, end = accounts(5, 7, tab=1), accounts(5, 7, bank="Tide", tab=1)
    right = {"Documents/a.json": accounts(5, 7, bank="Tide", tab=2), "Documents/a.log": "opened"}
    task = drafted("Change the bank to Tide.", seed, end, "Documents/a.json", right_tab=right)
    task.separates(
        right=[right, accounts(5, 7, bank="Tide", tab=9)],
        wrong=[accounts(5, 0, bank="Tide", tab=2), right | {"Documents/b.log": "x"}],
    )


def test_a_right_attempt_cannot_undo_the_edit(drafted):
    task = drafted("Change the bank.", accounts(5, 7), accounts(5, 7, bank="Tide"), right_idle=accounts(5, 7))
    assert any(note.startswith("right/idle still fails") for note in task.notes)


def shapes(first, second, label):
    return f'<d><s name="Sun" fill="{first}"/><s name="Sea" fill="{second}"/><t>{label}</t></d>'


def test_what_saving_respells_may_be_either_and_nothing_else(drafted):
    seed, resaved = shapes("red", "blue", "Old"), shapes("#ff0000", "#0000ff", "Old")
    task = drafted("Call it New.", seed, shapes("#ff0000", "#0000ff", "New"), resaved=resaved)
    assert [check["kind"] for check in task.task["checks"]] == ["text_equals", "unchanged", "unchanged", "unchanged"]
    task.separates(
        right=[shapes("red", "blue", "New"), shapes("red", "#0000ff", "New")],
        wrong=[shapes("#ff0000", "#00ff00", "New"), shapes("blue", "blue", "New"), resaved],
    )
    assert not any("calibrate" in note for note in task.notes)


def test_a_value_that_saving_respells_is_still_required_where_it_was_edited(drafted):
    seed, resaved = shapes("red", "blue", "Old"), shapes("#ff0000", "#0000ff", "Old")
    task = drafted("Call it New, at dusk.", seed, shapes("#ff8800", "#0000ff", "New"), resaved=resaved)
    task.separates(wrong=[shapes("#ff0000", "#0000ff", "New"), shapes("red", "blue", "New")])


def test_without_a_resave_the_draft_says_how_to_make_one(drafted):
    task = drafted("Call it New.", shapes("red", "blue", "Old"), shapes("red", "blue", "New"))
    assert any("guesses" in note and "rea calibrate" in note for note in task.notes)


@pytest.mark.parametrize(
    ("file", "form"),
    [
        ("Documents/t.json", '{{"a": "{}", "b": "{}"}}'),
        ("Documents/t.xml", '<t a="{}" b="{}"/>'),
        ("Documents/t.ini", "[t]\na={}\nb={}\n"),
    ],
)
def test_text_stays_text(drafted, file, form):
    task = drafted('Make a "3.10".', form.format("3.9", "1.20"), form.format("3.10", "1.20"), file)
    task.separates(wrong=[form.format("3.1", "1.20"), form.format("3.10", "1.2")])


def test_the_files_beside_a_document_are_guarded_but_for_leftovers(drafted):
    seed = {"Documents/l.txt": "tea\n", "Documents/l.txt~": "old\n", "Documents/deep/other.txt": "mine\n"}
    end = seed | {"Documents/l.txt": "tea\njam\n", "Documents/l.txt~": "tea\n"}
    without = {path: data for path, data in end.items() if "other" not in path}
    leftovers = {"Documents/l.txt~": "x", "Documents/.~lock.l.txt#": "x", "Documents/l.txt.bak": "x"}
    task = drafted('Add "jam".', seed, end)
    task.separates(right=[end | leftovers], wrong=[without, end | {"Documents/Untitled 1.txt": "tea\n"}])
    moved = task.grade(without | {"Documents/other.txt": "mine\n"}).explain()
    assert "Documents/deep/other.txt was moved to Documents/other.txt" in moved
