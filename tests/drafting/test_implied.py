"""What a request means without spelling it: a branch keeps its content, and a value has its column."""

import json
import zipfile
from io import BytesIO


def node(text, *children):
    return f'<node TEXT="{text}" ID="ID_{sum(map(ord, text)) * 7919331}">{"".join(children)}</node>'


def outline(gear, food):
    return f"<map>{node('Trip', node('Gear', *gear), node('Food', *food))}</map>"


TENT, ROPE, RICE, PAN, POT = map(node, ["Tent", "Rope", "Rice", "Pan", "Pot"])


def test_a_branch_that_moves_keeps_its_content(drafted):
    cooking = node("Cooking", PAN, POT)
    task = drafted("Move Cooking under Food.", outline([TENT, cooking], [RICE]), outline([TENT], [RICE, cooking]))
    task.separates(
        right=[outline([TENT], [cooking, RICE])],
        wrong=[outline([TENT], [RICE, node("Cooking")]), outline([TENT], [RICE, node("Cooking", PAN)])],
    )


def test_a_lone_value_of_which_the_prompt_has_a_word_and_the_order_of_branches(drafted):
    ticked, crossed = (node("Tent", f'<icon BUILTIN="button_{name}"/>') for name in ("ok", "cancel"))
    task = drafted("Give Tent the OK icon.", outline([TENT, ROPE], [RICE]), outline([ticked, ROPE], [RICE]))
    task.separates(wrong=[outline([crossed, ROPE], [RICE]), outline([ROPE, ticked], [RICE])])


def test_each_text_goes_in_its_own_slot_or_column(drafted):
    for form in (
        '<entry><side id="0"><text>{}</text></side><side id="1"><text>{}</text></side></entry>',
        "<tr><td>{}</td><td>{}</td></tr>",
    ):
        old = form.format("dog", "Hund") + form.format("cat", "Katze")
        new, swapped = form.format("cow", "Kuh"), form.format("Kuh", "cow")
        task = drafted("Add cow, which is Kuh.", f"<words>{old}</words>", f"<words>{old}{new}</words>")
        task.separates(right=[f"<words>{new}{old}</words>"], wrong=[f"<words>{old}{swapped}</words>"])


def test_an_item_goes_in_the_block_under_its_heading(drafted):
    section = "\\section{%s}\n\\begin{itemize}\n\\item %s\n\\end{itemize}\n\n"
    seed, plum = section % ("Fruit", "Pear") + section % ("Tools", "Axe"), "\\item Plum\n"
    task = drafted("Add Plum to Fruit.", seed, seed.replace("Pear\n", "Pear\n" + plum), "Documents/d.tex")
    task.separates(
        right=[seed.replace("\\item Pear", plum + "\\item Pear")],
        wrong=[seed.replace("Axe\n", "Axe\n" + plum), seed.replace("\n\n", "\n" + plum, 1), seed + plum],
    )


def document(*blocks):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")
    )
    body = f"<office:body><office:text>{''.join(blocks)}</office:text></office:body>"
    output = BytesIO()
    with zipfile.ZipFile(output, "w") as zipped:
        zipped.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        zipped.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return output.getvalue()


def wrapped(tag, *contents):
    return "".join(f"<{tag}>{content}</{tag}>" for content in contents)


def test_an_item_joins_the_only_list(drafted):
    def items(*texts):
        return wrapped("text:list", wrapped("text:list-item", *(wrapped("text:p", text) for text in texts)))

    intro, outro, old = wrapped("text:p", "Packing"), wrapped("text:p", "We leave at dawn."), items("Boots", "Map")
    end = document(intro, items("Boots", "Map", "Torch"), outro)
    drafted('Add "Torch" to the list.', document(intro, old, outro), end, "Documents/d.odt").separates(
        right=[document(intro, items("Torch", "Boots", "Map"), outro)],
        wrong=[document(items("Torch"), intro, old, outro), document(intro, old, outro, items("Torch"))],
    )


def test_a_new_table_row_has_each_value_in_its_column(drafted):
    def table(*added):
        rows = [("Item", "Qty", "Price"), ("Glue", "3", "4"), *added]
        cells = (wrapped("table:table-cell", *(wrapped("text:p", text) for text in row)) for row in rows)
        return document(wrapped("table:table", wrapped("table:table-row", *cells)))

    task = drafted("Add a row: Wire, 5, 3.2.", table(), table(("Wire", "5", "3.2")), "Documents/d.odt")
    task.separates(wrong=[table(("Wire", "3.2", "5"))])


def test_a_line_moves_to_any_place_in_its_section_and_is_not_copied(drafted):
    seed = "# Home\n- mop\n- dust\n- cook\n\n# Work\n- mail\n- file\n"
    without = seed.replace("- mop\n", "")
    drafted("Move mop to Work.", seed, without + "- mop\n", "Documents/d.md").separates(
        right=[without.replace("Work\n", "Work\n- mop\n")],
        wrong=[seed + "- mop\n", without.replace("cook\n", "cook\n- mop\n"), without],
    )


def test_a_figure_on_a_line_that_the_prompt_names(drafted):
    task = drafted("Rename Home to House and double the price.", "Home\nprice 12\n", "House\nprice 24\n", "Documents/d")
    task.separates(wrong=["House\nprice 12\n"])


def test_marking_a_record_sets_its_status(drafted):
    def tracks(rating, *statuses):
        rows = zip(("Alpha", "Beta", "Gamma"), (0, rating, 0), statuses, strict=True)
        return wrapped("list", "".join('<track title="{}" rating="{}" status="{}"/>'.format(*row) for row in rows))

    task = drafted("Rate Beta 5 and mark Alpha as played.", tracks(0, 0, 0, 0), tracks(5, 1, 0, 0))
    task.separates(wrong=[tracks(5, 0, 0, 0), tracks(5, 0, 0, 1), tracks(5, 1, 1, 1)])


def test_a_reference_whose_name_is_cut_short(drafted):
    def loans(*added):
        rows = "".join(f'<Loan Me="{member}" Ti="{title}"/>' for member, title in [(1, "Emma"), (2, "Kim"), *added])
        return wrapped("Library", rows + '<Member Nb="1" Na="Ann"/><Member Nb="2" Na="Bob"/>')

    drafted("Lend Dune to Bob.", loans(), loans((2, "Dune"))).separates(wrong=[loans((1, "Dune"))])


def test_members_that_differ_only_in_what_was_edited_keep_their_order(drafted):
    def steps(*texts):
        return json.dumps({"steps": [{"text": text} for text in ("Wash the pan", *texts)]})

    seed = steps("Boil the water for ten minutes or so, maybe", "Drain the pasta over the sink, and hope for the best")
    boil, drain = "Boil the water for ten minutes or so.", "Drain the pasta over the sink, and serve."
    task = drafted("Tidy the steps.", seed, steps(boil, drain), "Documents/steps.json")
    assert "order-of-the-edited" in task.text
    task.separates(wrong=[steps(drain, boil)])
