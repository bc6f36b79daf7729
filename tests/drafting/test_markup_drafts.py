"""Drafts on HTML, SVG, Markdown and subtitles pass other spellings of the edit, and fail near misses and damage."""

import pytest

from pytest_rea import audit_task

PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>Café</title>
<style>
h1 { color: #336699; margin: 0; margin-top: 4px }
.verse { white-space: pre-line }
</style>
</head>
<body>
<!-- updated by hand -->
<h1 class="big top">Tea &amp; cake</h1>
<p>See our menu. It costs <b>4.50</b> <i>each</i>.</p>
<ul>
<li>Scones</li>
<li>Tarts</li>
</ul>
<pre>a  b
c</pre>
<p class="verse">one
two</p>
<div><input type="checkbox" checked></div>
<script>
alert("hi");
</script>
</body>
</html>
"""
LINKED_PAGE = PAGE.replace("our menu", 'our <a href="menu.html" title="Menu">menu</a>')


def replace_each(text, *replacements):
    """Return a copy of `text` for each (old, new) pair."""
    assert all(old in text for old, _ in replacements), [old for old, _ in replacements if old not in text]
    return [text.replace(old, new) for old, new in replacements]


def assert_passes_audit(task):
    audit = audit_task(task.case)
    assert not audit.survivors, audit.explain()


def test_html_spelling_does_not_count(drafted):
    task = drafted("Link the word menu to menu.html, with the title Menu.", PAGE, LINKED_PAGE, "Site/index.html")
    right = replace_each(
        LINKED_PAGE,
        ('<a href="menu.html" title="Menu">', "<A title=Menu\n   HREF='menu.html'>"),
        ("Café", "Caf&eacute;"),
        ("&amp;", "&#38;"),
        ("</li>", ""),
        ("<li>", "    <li>\n      "),
        ("It costs", "It\n   costs"),
        ("\n", "\r\n"),
        ("checked>", 'checked="checked" />'),
        ("big top", "top  big"),
        ("{ color: #336699; margin", "{\n  color:#369;\n  margin"),
        ('alert("hi");', '    alert("hi");'),
    )
    without_optional_tags = LINKED_PAGE.replace("</li>", "").replace("</body>\n</html>", "")
    wrong = replace_each(
        LINKED_PAGE,
        ("menu.html", "Menu.html"),
        ("menu</a>", "menu"),
        ("our <a", "our<a"),
        ("</b> <i>", "</b><i>"),
        ("4.50", "4.5"),
        ("a  b", "a b"),
        ("one\ntwo", "one two"),
        ("<!-- updated by hand -->", ""),
        ('"hi"', "“hi”"),
        ("margin: 0; margin-top: 4px", "margin-top: 4px; margin: 0"),
        ("#336699", "#336698"),
        ("<!DOCTYPE html>", ""),
        (" checked", ""),
        ("</div>", ""),
        ("</script>\n</body>\n</html>\n", ""),
        ("</body>\n</html>\n", ""),
        ("</html>\n", "</ht"),
        ("It costs", "It&nbsp;costs"),
        ("<ul>", "<ul hidden>"),
        ("Scones", "<span>Scones</span>"),
    )
    task.separates([*right, without_optional_tags], wrong)
    assert_passes_audit(task)


@pytest.mark.parametrize(
    ("file", "seed", "end", "half_done"),
    [
        ("a.html", "<p class='a'>x</p>\n<p id='b'>y</p>\n", '<p class="a">x</p>\n<p id="b">y</p>\n', None),
        ("a.html", "<div><p>x</p></div>\n", "<div>\n  <p>x</p>\n</div>\n", "<div>\n<p>x</p>\n</div>\n"),
        ("a.html", "<p>caf&eacute;</p>\n<p>one</p>\n", "<p>café</p>\n<p>two</p>\n", "<p>caf&eacute;</p>\n<p>two</p>\n"),
        ("a.md", "* a\n* b\n", "- a\n- b\n", "- a\n* b\n"),
        ("a.md", "* a\n* b\n", "- a\n- b\n- c\n", "* a\n* b\n* c\n"),
        ("a.md", "|a|bb|\n|-|-|\n|cc|d|\n", "| a  | bb |\n|----|----|\n| cc | d  |\n", "| a | bb |\n|-|-|\n|cc|d|\n"),
        ("a.md", "1. a\n1. b\n1. c\n", "1. a\n2. b\n3. c\n", "1. a\n2. b\n2. c\n"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHi  \n", "1\n00:00:01,000 --> 00:00:02,000\nHi\n", None),
    ],
)
def test_an_edit_that_the_reading_hides_is_checked_in_the_source(drafted, file, seed, end, half_done):
    task = drafted("Tidy it up.", seed, end, f"Documents/{file}")
    task.separates([end], [half_done or seed + "\n"])


def test_a_new_span_is_required(drafted):
    seed, end = "<p>Tea room<p>Open", "<p><span>Tea</span> room<p>Shut"
    task = drafted("Wrap Tea in a span, and change Open to Shut.", seed, end, "Site/a.html")
    task.separates([end.replace("room", "room</p>")], [seed.replace("Open", "Shut")])


def test_a_directory_check_compares_markup_as_it_is_stored(drafted):
    seed = {f"Notes/{index}.md": f"* note {index}\n" for index in range(14)}
    end = {path: text.replace("*", "-") for path, text in seed.items()}
    task = drafted("Use hyphens as bullets in all notes.", seed, end)
    task.separates(wrong=[end | {"Notes/3.md": seed["Notes/3.md"]}])


def test_a_template_is_drafted_as_text(drafted):
    template = "<table>{% for row in rows %}\n<tr><td>NAME</td></tr>\n{% endfor %}</table>\n"
    end = template.replace("NAME", "{{ row }}")
    task = drafted("Show each row.", template, end, "Site/list.html")
    task.separates(wrong=[end.replace("\n{% endfor %}", "").replace("rows %}", "rows %}\n{% endfor %}")])


DRAWING = """<svg xmlns="http://www.w3.org/2000/svg" width="200" height="120">
<style>.cloud { fill: #eeeeee }</style>
<defs><path id="bird" d="M 0,0 L 5.5,5"/></defs>
<g id="sky" fill="#cccccc" font-family="Serif">
<circle id="sun" cx="150" cy="40" r="22"/>
<rect id="cloud" class="cloud" width="20" height="10" stroke="#000080" stroke-width="2"/>
<text id="title" x="5" y="20" font-size="12"><tspan id="line">Noon</tspan></text>
</g>
<use href="#bird" fill="#884400"/>
</svg>"""
ORANGE_SUN = 'r="22" style="fill:#ff6600"'
ORANGE_DRAWING = DRAWING.replace('r="22"', ORANGE_SUN)


def test_svg_is_graded_by_its_effective_style(drafted):
    task = drafted("Fill the sun with #ff6600.", DRAWING, ORANGE_DRAWING, "Pictures/sky.svg")
    spellings = [
        'fill="#F60"',
        'fill="rgb(255, 102, 0)"',
        'fill="hsl(24, 100%, 50%)"',
        'fill="red" style="fill:#ff6600ff; fill-opacity:1; opacity:1.0; stroke:none; stroke-width:0.26"',
        'color="#ff6600" fill="currentColor"',
        'style="fill:#ff6600 !important; fill:blue"',
    ]
    right = [DRAWING.replace('r="22"', f'r="22.0" {spelling}') for spelling in spellings]
    right += replace_each(
        DRAWING,
        ("</style>", "#sun { fill: #f60 }</style>"),
        ("<defs>", "<style>g > circle { fill: #f60 }</style><defs>"),
    )
    right += replace_each(
        ORANGE_DRAWING,
        ('stroke="#000080" stroke-width="2"', 'style="stroke:navy;stroke-width:2px" x="0"'),
        (' font-size="12"><tspan', '><tspan style="font-size:12px;font-weight:400"'),
        ("M 0,0 L 5.5,5", "M0 0L5.50 5"),
    )
    wrong = replace_each(
        ORANGE_DRAWING,
        (ORANGE_SUN, 'r="22" fill="#ff6600" style="fill:#cccccc"'),
        (ORANGE_SUN, 'r="22" fill="#ff6600" class="cloud"'),
        (ORANGE_SUN, 'r="22" Fill="#ff6600"'),
        ("#ff6600", "#ff660080"),
        ("#ff6600", "#ff6600;display:none"),
        ("</style>", "circle { fill: #ccc !important }</style>"),
        ("</style>", "@media screen { circle { opacity: 0 } }</style>"),
        ('id="sky"', 'id="sky" visibility="hidden"'),
        ('id="sky"', 'id="sky" opacity="0.1"'),
        ('id="sky"', 'id="sky" stroke="red"'),
        ('font-family="Serif"', 'font-family="Sans"'),
        ('id="line"', 'id="line" font-size="10%"'),
        ('id="line"', 'id="line" style="font: 1px Serif"'),
        ('id="bird"', 'id="bird" fill="#000000"'),
        ("#884400", "#884401"),
        ("#eeeeee", "#ffffff"),
        ("5.5,5", "5.5,50"),
        ("<defs>", '<defs style="--shade: red">'),
        ("</style>", "| { fill: red }</style>"),
    )
    task.separates(right, [*wrong, DRAWING.replace("#cccccc", "#ff6600")])
    assert '"value": "#ff6600"' in task.text
    assert_passes_audit(task)


def test_an_svg_edit_without_effect_is_checked_in_its_elements(drafted):
    end = DRAWING.replace('stroke="#000080"', 'style="stroke:#000080"')
    task = drafted("Move the cloud's stroke colour into a style attribute.", DRAWING, end, "Pictures/sky.svg")
    assert '"reading": "elements"' in task.text


NOTES = """---
title: Garden
tags: [leek, bean]
---
# Garden

The beds were dug over in **early March**, and the [seed list](seeds.md) is kept up to
date by whoever is on the rota.

## To do

- [x] Dig
- [ ] Sow
  - Leeks

## Steps

1. Rake
2. Water

| Plant | Bed |
| --- | ---: |
| Leek | 3 |

```sh
water  --all
```

<!-- private -->

[spare]: https://example.org/spare
"""
EDITED_NOTES = NOTES.replace("| Leek | 3 |", "| Leek | 3 |\n| Bean | 11 |").replace("[ ] Sow", "[x] Sow")


def test_markdown_spelling_does_not_count(drafted):
    task = drafted("Tick Sow, and add Bean in bed 11 to the table.", NOTES, EDITED_NOTES, "Notes/garden.md")
    right = replace_each(
        EDITED_NOTES,
        ("| Bean | 11 |", "Bean      |11"),
        ("| --- | ---: |", "|:------|-:|"),
        ("- [x]", "* [X]"),
        ("**", "__"),
        ("up to\ndate", "up to date"),
        ("dug over", "dug\nover"),
        ("# Garden", "Garden\n======"),
        ("2. Water", "1. Water"),
        ("[leek, bean]", "\n  - leek\n  - bean"),
        ("```", "~~~"),
        ("\n", "\r\n"),
    )
    wrong = replace_each(
        EDITED_NOTES,
        ("| Bean | 11 |", "| Bean | 11 | 12 |"),
        ("| Bean | 11 |", "\n| Bean | 11 |"),
        ("| Bean | 11 |", "| 11 | Bean |"),
        ("---: |", "--- |"),
        ("[x] Dig", "[ ] Dig"),
        ("  - Leeks", "- Leeks"),
        ("**", "*"),
        ("seeds.md", "seed.md"),
        ("## Steps", "### Steps"),
        ("2. Water", "7. Water"),
        ("water  --all", "water --all"),
        ("```sh", "```"),
        ("<!-- private -->", ""),
        ("[spare]: https://example.org/spare", ""),
        ("title: Garden", "title: Yard"),
    )
    task.separates(right, wrong)
    assert_passes_audit(task)


def test_a_new_markdown_item_stays_in_its_list(drafted):
    seed = "# Shop\n\n- Eggs\n- Bread\n\n# Chores\n\n- Sweep\n"
    task = drafted("Add milk to the Shop list.", seed, seed.replace("Bread", "Bread\n- milk"), "Notes/todo.md")
    right = replace_each(seed, ("- Eggs", "- milk\n- Eggs"), ("Bread", "Bread\n* Milk"))
    wrong = replace_each(
        seed, ("Sweep", "Sweep\n- milk"), ("Bread", "Bread\nmilk"), ("Bread", "Bread\n  - milk"), ("Bread", "milk")
    )
    task.separates(right, wrong)


@pytest.mark.parametrize(
    ("seed", "damage"),
    [
        ("Ada Hale\n4 Quay Street\nWrenfield\n\nold\n", ("Hale\n", "Hale ")),
        ("- a\n- b\n\n- c\n- d\n\nold\n", ("- b\n\n- c\n", "- b\n- c\n\n")),
    ],
)
def test_markdown_layout_with_a_meaning_is_guarded(drafted, seed, damage):
    end = seed.replace("old", "new")
    task = drafted('Replace "old" with "new".', seed, end, "Notes/a.md")
    task.separates(wrong=replace_each(end, damage))


SUBRIP = "1\n00:00:01,000 --> 00:00:02,000\n<i>Mind the\nstep.</i>\n\n2\n00:00:05,000 --> 00:00:06,000\nThis way.\n\n"


def test_subrip_cues(drafted):
    end = SUBRIP.replace(":05,000", ":05,500")
    task = drafted("Start the second subtitle half a second later.", SUBRIP, end, "Videos/a.srt")
    right = replace_each(end, ("\n", "\r\n"), ("way.\n\n", "way."), ("\n\n", "\n\n\n"), ("the\n", "the</i>\n<i>"))
    wrong = replace_each(
        end,
        ("05,500", "05,050"),
        ("05,500", "05.500"),
        ("05,500 -->", "05,500 ->"),
        ("\n\n2", "\n2"),
        ("\n2\n", "\n"),
        ("\n2\n", "\n1\n"),
        ("the\n", "the "),
        ("<i>", ""),
        ("way.\n", "way.\n\njunk\n"),
    )
    task.separates([*right, "\ufeff" + end], wrong)
    assert_passes_audit(task)


def test_webvtt_cues(drafted):
    seed = "WEBVTT\n\nNOTE by Ada\n\nintro\n00:01.000 --> 00:02.000 line:0 align:start\n<v Ada>Helo\n"
    end = seed.replace("Helo", "Hello")
    task = drafted("Correct Helo to Hello.", seed, end, "Videos/a.vtt")
    right = replace_each(end, ("00:0", "00:00:0"), ("line:0 align:start", "align:start line:0"))
    wrong = replace_each(
        end, ("WEBVTT", ""), ("WEBVTT", "\nWEBVTT"), ("NOTE by Ada", ""), ("intro\n", ""), (" line:0", ""), (".", ",")
    )
    task.separates(right, wrong)


SUBSTATION = """[Script Info]
ScriptType: v4.00+

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, Underline, \
StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, MarginR, MarginV, Encoding
Style: Default,Arial,20,&H00FFFFFF,&H000000FF,&H00000000,&H00000000,0,0,0,0,100,100,0,0,1,2,2,2,10,10,10,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\i1}Mind the step.
"""


def test_substation_styles_and_cues(drafted):
    end = SUBSTATION.replace("Arial,20", "Arial,28")
    task = drafted("Set the font size to 28.", SUBSTATION, end, "Videos/a.ass")
    right = replace_each(
        end, ("Arial,28", "Arial,28.0"), (",,0,0,0,,", ",,0000,0000,0000,,"), ("Info]\n", "Info]\n; By an editor\n")
    )
    wrong = replace_each(
        end,
        ("Arial,28", "Arial,27"),
        ("&H00FFFFFF", "&HFFFFFFFF"),
        (",2,2,2,", ",2,2,x,"),
        ("Dialogue", "Comment"),
        ("{\\i1}", ""),
        ("Start, End", "End, Start"),
        ("[Events]", "[Event]"),
    )
    task.separates(right, wrong)


def build_drawing(shapes):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200">{shapes}</svg>'


@pytest.mark.parametrize(
    ("seed", "end", "right", "wrong"),
    [
        (
            '<circle id="sun" cx="50" cy="30" r="9"/>',
            '<circle id="sun" cx="80" cy="30" r="9"/>',
            '<circle id="sun" cx="50" cy="30" r="9" transform="translate(30)"/>',
            '<circle id="sun" cx="80" cy="30" r="9" transform="translate(30)"/>',
        ),
        (
            '<path id="hill" d="M0 90L50 40H90Z"/>',
            '<path id="hill" d="M0 90L50 40H90Z" transform="translate(5 10)"/>',
            '<path id="hill" d="m 5,100 50,-50 40,0 z"/>',
            '<path id="hill" d="M 5,100 50,-50 40,0 z"/>',
        ),
        (
            '<path id="hill" d="M0 90L50 40H90Z"/>',
            '<path id="hill" d="M0 90L50 40H90Z" transform="rotate(10)"/>',
            '<path id="hill" d="M0 90L50 40H90Z" transform="matrix(.98480775,.17364818,-.17364818,.98480775,0,0)"/>',
            '<path id="hill" d="M0 90L50 40H90Z" transform="rotate(11)"/>',
        ),
        (
            '<circle id="sun" r="9"/><circle id="moon" r="5"/>',
            '<circle id="sun" r="9"/><circle id="moon" r="5"/><circle id="circle12" cx="50" r="20"/>',
            '<circle id="sun" r="9"/><circle id="moon" r="5"/><circle id="circle987" cx="50" r="20"/>',
            '<circle id="sum" r="9"/><circle id="moon" r="5"/><circle id="circle12" cx="50" r="20"/>',
        ),
    ],
    ids=["translation", "path", "rotation", "generated-id"],
)
def test_svg_geometry_is_compared_by_effect(drafted, seed, end, right, wrong):
    task = drafted("Edit the drawing.", build_drawing(seed), build_drawing(end), "Pictures/a.svg")
    task.separates([build_drawing(right)], [build_drawing(wrong)])
    assert_passes_audit(task)


def test_markdown_made_from_plain_lines_may_use_other_markers(drafted):
    task = drafted("Number the steps.", "mix\nbake\ncool\n", "1. mix\n2. bake\n3. cool\n", "Notes/a.md")
    task.separates(["1) mix\n2) bake\n3) cool\n"], ["- mix\n- bake\n- cool\n", "1. mix\n2. bake\ncool\n"])


def test_markdown_link_may_have_an_equivalent_url(drafted):
    end = "Read the [guide](https://seeds.example/).\n"
    task = drafted("Link guide to https://seeds.example", "Read the guide.\n", end, "Notes/a.md")
    task.separates([end.replace("example/", "example")], [end.replace("https", "http")])


def test_colour_code_in_settings_may_be_in_either_case(drafted):
    end = "[View]\ncolour=#ff6600\n"
    task = drafted("Set the colour to #ff6600.", "[View]\ncolour=#000000\n", end, "Documents/a.ini")
    task.separates([end.replace("ff", "FF")], [end.replace("ff", "fe")])
    assert_passes_audit(task)


def test_relative_url_may_start_with_the_current_directory(drafted):
    task = drafted("Link the word menu to menu.html, with the title Menu.", PAGE, LINKED_PAGE, "Site/index.html")
    right, *wrong = (LINKED_PAGE.replace("menu.html", f"{prefix}menu.html") for prefix in ("./", "/", "../"))
    task.separates([right], wrong)
