"""Other encodings of the same edit pass in generic XML, settings and text, and near misses fail."""

import pytest

from tests.drafting.answered_drafts import answer_decisions

RECIPE_FORMS = {
    "attribute": ("r.xml", '<recipe><item name="Salt" qty="{}"/><item name="Flour" qty="2"/></recipe>'),
    "element": ("r.xml", "<recipe><item><name>Salt</name><quantity>{}</quantity></item></recipe>"),
    "unit": ("r.xml", '<recipe><salt unit="tsp">{}</salt></recipe>'),
    "column": ("r.xml", '<r><i n="Salt" q="{}"/><i n="Oil" q="1.25"/><i n="Rye" q="2.5"/></r>'),
    "key file": ("r.ini", "[salt]\namount={}\n"),
}


@pytest.mark.parametrize(("name", "form"), RECIPE_FORMS.values(), ids=RECIPE_FORMS)
@pytest.mark.parametrize("recorded", ["0.5", "0.50"])
def test_a_quantity_may_be_spelled_another_way(drafted, name, form, recorded):
    task = drafted("Use 0.5 of the salt.", form.format("1"), form.format(recorded), f"Documents/{name}")
    task.separates(
        right=[form.format(spelling) for spelling in ("0.5", "0.50", "0.500")],
        wrong=[form.format(value) for value in ("0.51", "5", "0.05", "0.5 kg", "")],
    )


def test_a_quantity_in_a_new_record_may_be_spelled_another_way(drafted):
    form = '<recipe><item name="Flour" qty="2"/>{}</recipe>'
    salt = form.format('<item name="Salt" qty="{}"/>')
    task = drafted("Add 0.5 of Salt.", form.format(""), salt.format("0.5"))
    task.separates(right=[salt.format("0.50")], wrong=[salt.format("0.55")])


@pytest.mark.parametrize(
    "form",
    [
        "<tool><version>{}</version></tool>",
        '<tool python="{}"/>',
        '<tools><tool n="a" version="{}"/><tool n="b" version="1.2"/><tool n="c" version="2.4"/></tools>',
        '<tools><tool n="a" at="{}"/><tool n="b" at="1.2.1"/><tool n="c" at="2.4"/></tools>',
    ],
)
@pytest.mark.parametrize(("recorded", "other"), [("3.10", "3.1"), ("3.1", "3.10")])
def test_a_version_keeps_its_spelling(drafted, form, recorded, other):
    task = drafted(f"Move a to {recorded}.", form.format("3.9"), form.format(recorded))
    task.separates(wrong=[form.format(other)])


NOTE = "<note><title>Club</title><para>Bring a hat.</para><para>{}</para></note>"


@pytest.mark.parametrize(
    ("seed", "end"),
    [
        ("We meet at noon.", "We meet at two."),
        ("<piece>We meet </piece><piece>at noon.</piece>", "<piece>We meet </piece><piece>at two.</piece>"),
        ("<run>We meet at noon.</run>", "<run>We meet at two.</run>"),
        ("We meet at noon.", "We meet at <piece>two</piece>."),
    ],
)
def test_plain_inline_elements_may_split_an_edited_paragraph(drafted, seed, end):
    task = drafted("Change noon to two.", NOTE.format(seed), NOTE.format(end))
    right = ["We meet at two.", "We meet at <x>t</x><y>wo</y>.", "<run>We meet at </run><run>two.</run>"]
    wrong = [
        "We meet at <x>ten</x>.",
        "We meet at <del>two</del>.",
        "<strikethrough>We meet</strikethrough> at two.",
        'We meet at <x colour="white">two</x>.',
        "We meet at two.<pagebreak/>",
        "We meet at </para><para>two.",
    ]
    task.separates(right=map(NOTE.format, right), wrong=map(NOTE.format, wrong))


def test_markup_that_the_seed_has_or_the_prompt_names_is_kept(drafted):
    marked = "We meet at the <term>apiary</term> at {}."
    task = drafted("Change noon to two.", NOTE.format(marked.format("noon")), NOTE.format(marked.format("two")))
    task.separates(wrong=[NOTE.format("We meet at the apiary at two.")])
    task = drafted("Add the term apiary.", NOTE.format("We meet at the at two."), NOTE.format(marked.format("two")))
    task.separates(wrong=[NOTE.format("We meet at the apiary at two.")])


@pytest.mark.parametrize("record", ["<r>{}</r>", "<r><name>{}</name></r>", '<run name="{}"/>'])
def test_records_that_are_named_like_runs_stay_apart(drafted, record):
    def build_list(*names):
        return f"<list>{''.join(map(record.format, names))}</list>"

    task = drafted('Add "Red oak".', build_list("Ash", "Wych elm"), build_list("Ash", "Wych elm", "Red oak"))
    task.separates(wrong=[build_list("Ash", "Wych elmRed oak"), build_list("AshWych elm", "Red oak")])


def test_a_wrong_attempt_with_other_runs_has_a_score(drafted):
    form = "<note><p>Bring <span><b>a</b> hat</span>{}</p></note>"
    task = drafted("Rewrite it.", form.format(""), form.format("<span> and <i>a</i></span><span> coat</span>"))
    assert task.grade(form.format("<span> or <i>no</i> <u>red</u></span> cap")).score < 1


def test_the_fields_of_a_record_are_not_runs(drafted):
    form = "<people><person><first>{}</first><last>{}</last></person></people>"
    task = drafted("Ann is now Ann Marie.", form.format("Ann", "Lee"), form.format("Ann Marie", "Lee"))
    task.separates(wrong=[form.format("Ann Marie", "Lee").replace("last>", "city>"), form.format("Ann MarieL", "ee")])


@pytest.mark.parametrize("recorded", ["", 'FONT="Serif" '])
def test_a_run_may_repeat_the_font_that_it_inherits(drafted, recorded):
    form = '<DOC><STYLE FONT="Sans"/><Story><DefaultStyle FONT="Serif"/>{}<trail/></Story></DOC>'
    seed, end = (form.format(f'<ITEXT {recorded}CH="Supper at {time}"/>') for time in ("six", "seven"))
    task = drafted("Supper is now at seven.", seed, end)
    right = [
        '<ITEXT CH="Supper at seven"/>',
        '<ITEXT FONT="Serif" CH="Supper at seven"/>',
        '<ITEXT CH="Supper at "/><ITEXT FONT="Serif" CH="seven"/>',
    ]
    wrong = [
        '<ITEXT FONT="Sans" CH="Supper at seven"/>',
        '<ITEXT CH="Supper at "/><ITEXT FONT="Dingbats" CH="seven"/>',
        '<ITEXT CH="Supper at "/><ITEXT FONT="Serif" CH="eleven"/>',
    ]
    task.separates(right=map(form.format, right), wrong=map(form.format, wrong))


def build_diagram(empty_layer_count, label, first_layer_content=""):
    layers = [f'<layer name="Background">{first_layer_content}</layer>']
    layers += ['<layer name="Background"/>'] * (empty_layer_count - 1)
    return f'<diagram>{"".join(layers)}<layer name="Main"><box label="{label}"/></layer></diagram>'


@pytest.mark.parametrize("has_resave", [True, False])
def test_an_empty_element_that_each_save_adds_is_free(drafted, has_resave):
    resave = {"resaved": build_diagram(2, "Old")} if has_resave else {}
    task = drafted("Relabel the box as New.", build_diagram(1, "Old"), build_diagram(2, "New"), **resave)
    task.separates(
        right=[build_diagram(1, "New"), build_diagram(4, "New")],
        wrong=[build_diagram(3, "Old"), build_diagram(2, "New", "<box/>"), build_diagram(2, "New", "junk")],
    )


def test_a_divider_position_in_settings_is_free_and_a_side_is_not(drafted):
    form = "[main]\nconfirm_exit={}\nsidebar_position={}\ntab_position={}\n"
    seed, end = form.format("false", 156, 2), form.format("true", 156, 2)
    task = drafted("Turn on confirm exit.", seed, end, ".config/editor/editor.conf")
    task.separates(right=[form.format("true", 240, 2)], wrong=[form.format("true", 156, 0)])


@pytest.mark.parametrize(
    ("field", "recorded", "later"), [("done", "2027-01-07", "2027-01-09"), ("done_date", "739988", "739990")]
)
def test_a_completion_date_may_be_another_day(drafted, field, recorded, later):
    form = "<tasks><task><title>Paint</title><due>{}</due><status>{}</status>{}</task></tasks>"
    stamp = f"<{field}>{{}}</{field}>"
    seed, end = form.format("2027-02-01", 0, stamp.format(0)), form.format("2027-02-01", 1, stamp.format(recorded))
    task = drafted("Mark Paint as done.", seed, end)
    task.separates(
        right=[form.format("2027-02-01", 1, stamp.format(later))],
        wrong=[form.format("2027-02-02", 1, stamp.format(later)), form.format("2027-02-01", 0, stamp.format(later))],
    )


@pytest.mark.parametrize(
    ("first", "second", "item"),
    [("Shopping:", "Work:", ""), ("SHOPPING", "WORK", ""), ("Shopping", "Work", ""), ("- Shopping:", "- Work:", "- ")],
)
def test_a_new_line_stays_under_its_heading(drafted, first, second, item):
    lines = [first, f"{item}eggs", f"{item}tea", second, f"{item}email Bo"]

    def insert_line(index):
        return "\n".join([*lines[:index], f"{item}call Cy", *lines[index:], ""])

    task = drafted('Add "call Cy" to my Work list.', "\n".join([*lines, ""]), insert_line(5), "Documents/todo.txt")
    task.separates(wrong=map(insert_line, range(4)))
    # Nothing in the file marks a plain "Work" as a heading.
    if second == "Work":
        task = answer_decisions(task, position="after:work")
    task.separates(right=[insert_line(4)], wrong=map(insert_line, range(4)))
