import pytest

from tests.describe.drafting import checks, draft_of, notes, values

DATE = "<cdate><year>2026</year><month>03</month><day>{}</day></cdate>"


def edited(template, before="old", after="new"):
    return draft_of(template.format(before), template.format(after))


def test_the_paragraph_is_checked_and_its_runs_are_not():
    draft = edited('<r><p xid="1">Hi</p><p xid="3">At {} here.</p></r>', "2:00", '<c props="x">3</c>:<c>30</c>')
    assert checks(draft) == [("text_equals", "/p[@xid=3]", "At 3:30 here.")]
    assert not draft["notes"]


@pytest.mark.parametrize(
    ("template", "pointer", "text"),
    [
        ('<r><p id="1">A <b id="x">{}</b> day</p><p id="2"/></r>', "/p[@id=1]", "A new day"),
        ('<r><g id="1"><box><t>{}</t></box></g><g id="2"/></r>', "/g[@id=1]", "new"),
        ("<r><VBox><Text><t>{}</t></Text><Text><t>By</t></Text></VBox><m>x</m></r>", "/VBox", "newBy"),
        ('<r><table label="Q1"><row><c>a</c></row><row><c>{}</c></row></table></r>', "/table[@label=Q1]", "anew"),
        ("<r><general><author>{}</author><size>4</size></general></r>", "/general/author", "new"),
    ],
)
def test_how_far_the_check_climbs(template, pointer, text):
    assert checks(edited(template)) == [("text_equals", pointer, text)]


def test_an_element_without_text_keeps_its_own_check():
    draft = edited('<r><p id="1">{}</p><p id="2"/></r>', "See<br/>", 'See this<image src="a.png"/>')
    assert checks(draft) == [
        ("text_equals", "/p[@id=1]", "See this"),
        ("value_absent", "/p[@id=1]/br"),
        ("value_equals", "/p[@id=1]/image/name", "image"),
    ]


def test_a_run_that_only_formats_is_checked_itself():
    draft = edited("<r><p>Do {} open</p></r>", "not", "<b>not</b>")
    assert checks(draft) == [("value_equals", "/p/b/name", "b")]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("1.5", "146.83", ("value_equals", "/cell", 146.83, 0.001)),
        ("146.8301", "146.83", ("text_equals", "/cell", "146.83")),
        ("1", "2", ("text_equals", "/cell", "2")),
    ],
)
def test_a_decimal_is_checked_by_its_number_unless_the_seed_is_as_close(before, after, expected):
    assert checks(edited("<r><cell>{}</cell></r>", before, after)) == [expected]
    assert checks(edited('<r v="{}"/>', before, after)) == [("value_equals", "/@v", *expected[2:])]


def test_free_text_that_gains_a_line_is_compared_whole():
    assert checks(edited("<r><note>{}</note></r>", "eggs", "eggs\nmilk")) == [("text_equals", "/note", "eggs\nmilk")]


def test_text_checks_come_first_then_elements_then_changed_added_and_removed_values():
    draft = draft_of('<r gone="1" v="a"><old/><t>a</t></r>', '<r new="1" v="b"><t>b</t><fresh/></r>')
    assert [check[1] for check in checks(draft)] == ["/t", "/old", "/fresh/name", "/@v", "/@new", "/@gone"]


def test_layout_whitespace_is_not_checked():
    assert not draft_of("<r><a>x</a><b/></r>", "<r>\n <a>x</a>\n <b>\n </b>\n</r>")["files"]
    draft = edited('<r xml:space="preserve"><g>\n <e>{}</e>\n <e>b</e>\n</g></r>')
    assert checks(draft) == [("text_equals", "/g", "new b", True)]


@pytest.mark.parametrize(
    "stamp", ["<saved>2026-11-05T09:20:31</saved>", DATE.format(1), "<m>at 2026-11-05T09:20:31</m>"]
)
def test_the_check_never_climbs_to_a_save_time(stamp):
    draft = edited(f'<r><s id="1"><p>Meet <b>{{}}</b></p>{stamp}</s><s id="2"/></r>')
    assert checks(draft) == [("text_equals", "/s[@id=1]/p", "Meet new")]


def test_noise_keeps_the_check_off_its_ancestor():
    page = '<r><s id="1"><title>{}</title><zoom>{}</zoom></s><s id="2"/></r>'
    assert checks(draft_of(page.format("a", 1), page.format("b", 2))) == [("text_equals", "/s[@id=1]/title", "b")]


def test_text_past_the_bound_gets_a_note():
    draft = edited("<r><p>" + "word " * 500 + "{}</p></r>")
    assert checks(draft) == []
    assert notes(draft)["long_text"]["pointers"] == ["/root/children/[name=p]"]


def test_an_ancestor_past_the_bound_gives_way_to_the_paragraph():
    draft = edited('<r><s id="1"><p>{}</p><body>' + "word " * 500 + '</body></s><s id="2"/></r>')
    assert checks(draft) == [("text_equals", "/s[@id=1]/p", "new")]
    assert not draft["notes"]


OPES = '<r><ope wording="Rent" amount="9" payee="1"/>{}</r>'


def test_an_element_added_to_a_list_gets_its_attributes_best_first():
    new = (
        '<ope amount="-37.85" payee="2" wording="Snacks" memo="for the party" at="2026-11-05T09:20:31" '
        'uid="7c2e2fe6-0055-11f2-89b6-f75ece99a21b" selected="1"/>'
    )
    assert checks(edited(OPES, "", new)) == [
        ("value_equals", "/ope[@wording=Snacks]/@memo", "for the party"),
        ("value_equals", "/ope[@wording=Snacks]/@payee", "2"),
        ("value_equals", "/ope[@wording=Snacks]/@amount", -37.85, 0.001),
    ]


def test_it_gets_at_most_six():
    new = "<ope name='x' id='9' " + " ".join(f'{letter}="7"' for letter in "abcdefgh") + "/>"
    assert [check[1][-1] for check in checks(edited(OPES, "", new))] == list("abcdef")


def test_an_element_that_copies_a_sibling_or_has_none_is_checked_to_exist():
    copy = '<ope wording="Gas" amount="9" payee="1"/>'
    assert checks(edited(OPES, "", copy)) == [("value_equals", "/ope[@wording=Gas]/name", "ope")]
    assert checks(edited(OPES, "", '<budget limit="4"/>')) == [("value_equals", "/budget/name", "budget")]


ENTRIES = '<r><entry id="3"><title>Old</title></entry>{}</r>'


def test_a_named_record_gets_its_fields_and_not_its_list():
    fields = (
        f"<id>4</id><title>New</title>{DATE.format(2)}<blank> </blank><at>2026-11-05T09:20:31</at>"
        f"<essay>{'x' * 2001}</essay><copies>4</copies><born><year>1990</year><month>05</month></born>"
    )
    assert checks(edited(ENTRIES, "", f'<entry id="4">{fields}</entry>')) == [
        ("text_equals", "/entry[@id=4]/title", "New"),
        ("text_equals", "/entry[@id=4]/copies", "4"),
        ("text_equals", "/entry[@id=4]/born", "199005"),
    ]


def test_a_record_gets_at_most_five_fields():
    fields = "".join(f"<f{n}>value {n}</f{n}>" for n in range(8))
    assert len(checks(edited(ENTRIES, "", f'<entry id="4">{fields}</entry>'))) == 5
    assert len(checks(edited("<r><e><f0>a</f0></e><e><f0>b</f0></e>{}</r>", "", f"<e>{fields}</e>"))) == 5


def test_text_on_either_side_of_a_nested_save_time_stays_separate():
    note = "<note>Call her<at>2026-11-05T09:20:31</at>on Monday</note>"
    assert checks(edited(ENTRIES, "", f'<entry id="4">{note}</entry>')) == [
        ("text_contains", "/entry[@id=4]/note", "Call her"),
        ("text_contains", "/entry[@id=4]/note", "on Monday"),
    ]


def test_repeated_unnamed_fields_are_content():
    draft = edited(ENTRIES, "", '<entry id="4"><field>Ada</field><field>Leeds</field></entry>')
    assert checks(draft) == [("text_contains", "/entry[@id=4]", "Ada"), ("text_contains", "/entry[@id=4]", "Leeds")]


RECORDS = "<r><list><rec><f>Ada</f><f>Leeds</f></rec><rec><f>Ben</f><f>York</f></rec>{}</list></r>"


def test_an_unnamed_record_gets_its_new_fields_at_its_list():
    draft = edited(RECORDS, "", "<rec><f>Cleo</f><f>Leeds</f><f>NW</f><f>07700 900845</f><f>9:30</f></rec>")
    assert checks(draft) == [("text_contains", "/list", text) for text in ("Cleo", "07700 900845", "9:30")]


@pytest.mark.parametrize(("fields", "text"), [(("Ada", "York"), "AdaYork"), (("Ben", "York"), "BenYorkBenYork")])
def test_a_record_that_repeats_the_seed_is_checked_by_text_that_the_seed_lacks(fields, text):
    draft = edited(RECORDS, "", "<rec><f>{}</f><f>{}</f></rec>".format(*fields))
    assert checks(draft) == [("text_contains", "/list", text)]


def test_a_removed_record_makes_its_list_a_check_only_where_position_names_it():
    assert checks(edited(RECORDS, "<rec><f>Cleo</f></rec>", "")) == [("text_equals", "/list", "AdaLeedsBenYork")]
    assert checks(edited(ENTRIES, '<entry id="4"><title>X</title></entry>', "")) == [("value_absent", "/entry[@id=4]")]


@pytest.mark.parametrize(
    ("tag", "first"), [("p", "Meet"), ("h2", "Meet"), ("li", "Meet"), ("text", "Meet"), ("line", "Meet ")]
)
def test_text_made_of_runs_is_no_record(tag, first):
    body = f"<r><body><{tag}>A</{tag}><{tag}>B</{tag}>{{}}</body></r>"
    draft = edited(body, "", f"<{tag}><b>{first}</b><link>Monday</link></{tag}>")
    assert checks(draft) == [("text_equals", "/body", f"AB{first}Monday")]


def test_a_stamped_date_is_never_read_and_a_birthday_is_an_edit():
    entry = '<r><e id="1"><title>{}</title>' + DATE + '</e><e id="2"/></r>'
    draft = draft_of(entry.format("a", 1), entry.format("b", 2))
    assert checks(draft) == [("text_equals", "/e[@id=1]/title", "b")]
    assert values(draft)[-1] == ("changed", "/e[@id=1]/cdate/day/0", "timestamp")
    assert checks(draft_of(entry.format("a", 1), entry.format("a", 2))) == []
    birthday = edited("<r>" + DATE.replace("cdate", "birthday") + "</r>", "01", "02")
    assert checks(birthday) == [("text_equals", "/birthday/day", "02")]
