import pytest

from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.values import ElementList, to_plain
from pytest_rea.readings.state import FileViews
from pytest_rea.views.files import MemoryFiles
from pytest_rea.views.limits import REA
from tests.readings.files import read, read_as

SVG, INK = "http://www.w3.org/2000/svg", "http://www.inkscape.org/namespaces/inkscape"
PLAIN = (
    f'<svg xmlns="{SVG}" xmlns:inkscape="{INK}" xmlns:spare="urn:spare"><g inkscape:label="a" style="fill:red"/></svg>'
)
PREFIXED = f'<n:svg xmlns:n="{SVG}">\n <n:g xmlns:q="{INK}" style="fill: red;" q:label="a"/>\n</n:svg>'


def tree(text):
    return to_plain(read(text, "a.xml", "elements"))


def test_names_follow_namespaces_and_not_prefixes():
    group = {"name": "g", "attributes": {"inkscape:label": "a", "style.fill": "red"}, "children": []}
    assert tree(PLAIN) == tree(PREFIXED)
    assert tree(PLAIN)["root"] == {"name": "svg", "attributes": {"xmlns": SVG}, "children": [group]}


@pytest.mark.parametrize(
    "damaged",
    [
        PREFIXED.replace("n:g", "g"),
        PREFIXED.replace(SVG, "urn:svg"),
        PREFIXED.replace(INK, "urn:inkscape"),
        PREFIXED.replace("\n</", "<!-- a --></"),
        '<?xml-stylesheet href="a.css"?>' + PREFIXED,
        "<!DOCTYPE svg>" + PREFIXED,
    ],
)
def test_each_part_shows(damaged):
    assert tree(damaged) != tree(PREFIXED)


def test_namespaces_that_end_alike_are_told_apart():
    reading = tree('<r xmlns:b="urn:b:tax" xmlns:a="urn:a:tax"><b:x/><a:x/></r>')
    assert [child["name"] for child in reading["root"]["children"]] == ["tax-2:x", "tax:x"]
    assert reading["namespaces"] == {"tax": "urn:a:tax", "tax-2": "urn:b:tax"}


def test_comments_stand_beside_the_tree_and_split_no_text():
    reading = tree("<!-- top --><r><!-- one\n  --><!--two--><a>x<!-- in --><![CDATA[<y>]]></a></r>")
    assert reading["root"]["children"][0]["children"] == ["x<y>"]
    assert [tuple(comment.values()) for comment in reading["comments"]] == [
        ("top", "r"),
        ("one", "a"),
        ("two", "a"),
        ("in", ""),
    ]


@pytest.mark.parametrize("count", [2, 600])
def test_a_space_between_words_counts_and_layout_does_not(count):
    words, shapes = ["<b>word</b>"] * count, ["<g/>"] * count
    assert tree(f"<p>{' '.join(words)}</p>") != tree(f"<p>{''.join(words)}</p>")
    assert tree("<p>\n {}\n</p>".format("\n ".join(words))) == tree(f"<p>{''.join(words)}</p>")
    assert tree(f"<p> {' '.join(shapes)}</p>") == tree(f"<p>{''.join(shapes)}</p>")


def long_list(prefix):
    rows = "".join(f'<{prefix}:row id="r{number}"/>' for number in range(600))
    return f'<list xmlns:{prefix}="urn:shop">{rows}</list>'.encode()


@pytest.mark.parametrize("selector", ["[name=shop:row][#8]", "[name*=shop][#8]", "[**][name=shop:row][@id=r7]"])
def test_a_long_list_is_lazy_and_is_searched_by_the_readings_names(selector):
    assert isinstance(read_as("elements", "a.xml", long_list("n"))["root"]["children"], ElementList)
    pointer = f"/root/children/{selector}/attributes/id"
    check = {"id": "a", "kind": "value_equals", "file": "a", "reading": "elements", "pointer": pointer, "value": "r7"}
    assert evaluate(check, FileViews(MemoryFiles({"a": long_list("n")}))).passed


def test_it_is_whole_where_the_stored_view_is_cut():
    entry = FileViews(MemoryFiles({"a.xml": b"<r>" + b"<a/>" * 6000 + b"</r>"}), REA)["a.xml"]
    assert entry["view"]["truncated"]
    assert len(entry["readings"]["elements"]["view"]["root"]["children"]) == 6000
