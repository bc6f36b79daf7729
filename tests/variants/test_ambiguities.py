"""Families whose variants would have a prompt that does not fit their seed or their checks."""

import pytest

import pytest_rea
from pytest_rea.variants.contrasts import find_containing_texts
from tests.variants.support import (
    BOOK,
    NOTES,
    build_solution,
    build_workbook,
    generate_one,
    open_variant,
    write_family,
    write_files,
)

LIST = "apples\nbread\ncoffee\n"
SECTIONS = "Home\n- dust\n\nErrands\n- post\n\nWork\n- call\n"


def write_text_family(directory, prompt, seed, end, typed_text, csv, checks=None):
    return write_family(directory, prompt, {NOTES: seed}, {NOTES: end}, [typed_text], csv, checks)


@pytest.mark.parametrize(
    ("prompt", "seed", "recorded_value", "value", "message"),
    [
        ("Add {}.", "buy oat milk\n", "milk", "tea", "buy oat milk"),
        ("Add {}.", "1. jam\n2. oil\n", "2", "9", "2. oil"),
        ("Milk is in stock. Add {}.", LIST, "milk", "tea", "also has 'Milk'"),
    ],
)
def test_a_coincidence_is_refused_until_it_is_marked(
    tmp_path, application, prompt, seed, recorded_value, value, message
):
    csv = f"item\n{recorded_value}\n{value}\n"
    write_text_family(tmp_path, prompt.format(recorded_value), seed, f"{seed}{recorded_value}\n", recorded_value, csv)
    assert message in generate_one(tmp_path).reason
    write_files(tmp_path, {"template/prompt.txt": prompt.format("{{item}}")})
    application.edit = lambda *_: {NOTES: f"{seed}{value}\n"}
    case = open_variant(generate_one(tmp_path))
    assert (case.task.prompt, case.capture.seed.read(NOTES)) == (prompt.format(value), seed.encode())


def test_a_word_of_the_prompts_own_wording_must_be_marked(tmp_path, application):
    write_text_family(tmp_path, "Add list to my list.", LIST, f"{LIST}list\n", "list", "item\nlist\ncat\n")
    assert "2 times in the prompt" in generate_one(tmp_path).reason
    write_files(tmp_path, {"template/prompt.txt": "Add {{item}} to my list."})
    assert "which one the solution types" in generate_one(tmp_path).reason
    write_files(tmp_path, {"template/solution.json": build_solution("{{item}}")})
    application.edit = lambda *_: {NOTES: f"{LIST}cat\n"}
    assert open_variant(generate_one(tmp_path)).task.prompt == "Add cat to my list."


@pytest.mark.parametrize(("recorded_text", "text"), [("ADA BERG", "LI WEI"), ("Berg", "Wei"), ("aberg", "lwei")])
def test_a_text_that_is_derived_from_a_value_needs_a_column(tmp_path, application, recorded_text, text):
    added = f"Ada Berg\n{recorded_text}\n"
    write_text_family(tmp_path, "Add Ada Berg and her label.", LIST, LIST + added, added, "name\nAda Berg\nLi Wei\n")
    assert f"also writes {recorded_text.split()[0]!r}" in generate_one(tmp_path).reason
    csv = f"name,label\nAda Berg,{recorded_text}\nLi Wei,{text}\n"
    write_files(tmp_path, {"parameters.csv": csv, "template/prompt.txt": "Add {{name}} and her label."})
    application.edit = lambda *_: {NOTES: f"{LIST}Li Wei\n{text}\n"}
    assert open_variant(generate_one(tmp_path)).capture.end.read(NOTES).endswith(f"Li Wei\n{text}\n".encode())


def test_an_edited_item_in_another_case_needs_a_column(tmp_path, application):
    seed = f"{LIST}buy milk\nMilk is sour\n"
    write_text_family(tmp_path, "Delete the lines about milk.", seed, LIST, "x", "topic\nmilk\ntea\n")
    assert 'changes "Milk is sour"' in generate_one(tmp_path).reason
    write_files(tmp_path, {"parameters.csv": "topic,capitalized\nmilk,Milk\ntea,Tea\n"})
    application.edit = lambda *_: {NOTES: LIST}
    assert open_variant(generate_one(tmp_path)).capture.seed.read(NOTES).endswith(b"buy tea\nTea is sour\n")


def test_a_question_is_not_renamed_to_another_item_of_the_seed(tmp_path):
    response = {".rea/response.json": '{"status": "done", "answer": "11"}'}
    seed, steps = {NOTES: "Ann 5\nAnn 6\nTom 90\n"}, [{"action": "done", "answer": "11"}]
    write_family(tmp_path, "What did Ann pay?", seed, response, steps, "who,total\nAnn,11\nTom,11\n")
    reason = generate_one(tmp_path).reason
    assert "ambiguous" in reason
    assert "{{who}}" in reason


@pytest.mark.parametrize(("is_adjacent", "status"), [(False, "rejected"), (True, "accepted")])
def test_a_task_must_fail_its_edit_of_the_recorded_item(tmp_path, application, is_adjacent, status):
    checks = [{"kind": "in_order", "file": NOTES, "lines": ["Errands", "jam"], "adjacent": is_adjacent}]
    end, csv = SECTIONS.replace("Errands\n", "Errands\njam\n"), "section,item\nErrands,jam\nHome,oil\n"
    write_text_family(tmp_path, "Add jam directly under Errands.", SECTIONS, end, "Errands\njam", csv, checks)
    write_files(tmp_path, {"template/prompt.txt": "Add jam directly under {{section}}."})
    application.edit = lambda *_: {NOTES: SECTIONS.replace("Home\n", "Home\noil\n")}
    result = generate_one(tmp_path)
    assert result.status == status, result.reason


def test_a_task_must_fail_a_later_row_that_contains_its_value(tmp_path, application):
    checks = [{"kind": "line_count", "file": NOTES, "contains": "milk", "equals": 1}]
    write_text_family(tmp_path, "Add milk.", LIST, f"{LIST}milk\n", "milk", "item\nmilk\ntea\njam\nsteak\n", checks)
    application.edit = lambda _, values: {NOTES: f"{LIST}{values['item']}\n"}
    tea, jam, steak = pytest_rea.generate(tmp_path)
    assert (tea.status, jam.status, steak.status) == ("rejected", "accepted", "accepted")
    assert steak.id in tea.reason


def test_equal_texts_do_not_contain_each_other():
    assert list(find_containing_texts(["5", "15", "7", "7", "5"])) == [(0, 1), (4, 1)]


@pytest.mark.parametrize(("value", "message"), [("Apples", "also has 'apples'"), ("list", "rest of the prompt")])
def test_a_value_must_not_collide_with_the_seed_or_the_prompt(tmp_path, value, message):
    write_text_family(tmp_path, "Delete bread from the list.", LIST, "apples\ncoffee\n", "x", f"item\nbread\n{value}\n")
    assert message in generate_one(tmp_path).reason


@pytest.mark.parametrize(("prompt", "status"), [("Delete the dearest item.", "rejected"), ("Delete oil.", "accepted")])
def test_an_unnamed_item_is_not_kept_when_a_number_of_a_line_changes(tmp_path, application, prompt, status):
    csv = "item,price\noil,7\noil,30\n"
    write_text_family(tmp_path, prompt, "jam 5\noil 12\ntea 7\n", "jam 5\ntea 7\n", "x", csv)
    application.edit = lambda *_: {NOTES: "jam 5\ntea 30\n"}
    result = generate_one(tmp_path)
    assert result.status == status, result.reason


def test_a_decimal_comma_is_not_stored_as_the_text_of_a_number_cell(tmp_path):
    seed, end = ({BOOK: build_workbook([["Item", "Price"], ["oil", price]])} for price in (4, 7.5))
    write_family(tmp_path, "Set the price of oil to 7.5.", seed, end, ["7.5"], "item;price\noil;7.5\noil;1,25\n")
    assert "write '1,25' as in 1234.5" in generate_one(tmp_path).reason
