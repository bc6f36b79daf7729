"""A reading distinguishes every range of words that a comment, a bookmark, a link or a tracked change can cover."""

import json
from itertools import combinations

import pytest

from tests.readings import files
from tests.readings.files import DATA, flat, relations, zipped

# Every word and every phrase occurs more than once, also across paragraphs.
PARAGRAPHS = [["pay", "rent"] * 6, ["pay", "rent"] * 3]
WORD_COUNT = sum(map(len, PARAGRAPHS))
DOCX_RUN = '<r><t xml:space="preserve">{}</t></r>'
DOCX_MARKERS = {
    "comment": ('<commentRangeStart id="1"/>', '<commentRangeEnd id="1"/><r><commentReference id="1"/></r>'),
    "bookmark": ('<bookmarkStart id="1" name="n"/>', '<bookmarkEnd id="1"/>'),
    "link": (
        '<r><fldChar fldCharType="begin"/><instrText>HYPERLINK "x"</instrText><fldChar fldCharType="separate"/></r>',
        '<r><fldChar fldCharType="end"/></r>',
    ),
}
ODT_MARKERS = {
    "comment": (
        '<office:annotation office:name="n"><text:p>Why?</text:p></office:annotation>',
        '<office:annotation-end office:name="n"/>',
    ),
    "bookmark": ('<text:bookmark-start text:name="n"/>', '<text:bookmark-end text:name="n"/>'),
    "insertion": ('<text:change-start text:change-id="c"/>', '<text:change-end text:change-id="c"/>'),
}
ABW_MARKERS = {"bookmark": ('<bookmark type="start" name="n"/>', '<bookmark type="end" name="n"/>')}


def build_body(tag, run_template, markers, start, end):
    """Return PARAGRAPHS as elements named `tag`, with `markers` around the words from index `start` up to `end`."""
    body = ""
    index = 0
    for words in PARAGRAPHS:
        body += f"<{tag}>"
        for word in words:
            body += markers[0] * (index == start) + run_template.format(word)
            index += 1
            body += markers[1] * (index == end) + run_template.format(" ")
        body += f"</{tag}>"
    return body


def build_docx(kind, start, end):
    body = build_body("p", DOCX_RUN, DOCX_MARKERS[kind], start, end)
    return zipped(
        {
            "word/document.xml": f"<document><body>{body}</body></document>",
            "word/_rels/document.xml.rels": relations(comments="comments.xml"),
            "word/comments.xml": f'<comments><comment id="1"><p>{DOCX_RUN.format("Why?")}</p></comment></comments>',
        }
    )


def build_odt(kind, start, end):
    changes = '<text:changed-region text:id="c"><text:insertion/></text:changed-region>'
    body = build_body("text:p", "{}", ODT_MARKERS[kind], start, end)
    return flat("text", f"<text:tracked-changes>{changes}</text:tracked-changes>{body}")


def build_abw(kind, start, end):
    return f"<abiword><section>{build_body('p', '{}', ABW_MARKERS[kind], start, end)}</section></abiword>"


def read_paragraphs(data):
    return files.read(data, reading="document/3")["paragraphs"]


@pytest.mark.parametrize(
    ("build_file", "kind"),
    [
        *((build_docx, kind) for kind in DOCX_MARKERS),
        *((build_odt, kind) for kind in ODT_MARKERS),
        (build_abw, "bookmark"),
    ],
)
def test_each_range_has_a_distinct_reading(build_file, kind):
    ranges = list(combinations(range(0, WORD_COUNT + 1, 2), 2))
    readings = {json.dumps(read_paragraphs(build_file(kind, start, end))) for start, end in ranges}
    assert len(readings) == len(ranges)


@pytest.mark.parametrize("build_file", [build_docx, build_odt, build_abw])
def test_a_range_may_span_paragraphs(build_file):
    (bookmark,) = read_paragraphs(build_file("bookmark", 11, 13))[0]["bookmarks"]
    assert bookmark["range"] == "rent pay"


def test_a_long_range_is_abbreviated():
    (bookmark,) = read_paragraphs(build_docx("bookmark", 0, 9))[0]["bookmarks"]
    assert bookmark["range"] == "pay rent pay rent … rent pay rent pay"


@pytest.mark.parametrize("name", ["rules.docx", "rules.odt", "rules.abw"])
def test_every_format_reads_the_range_of_a_saved_comment(name):
    (comment,) = read_paragraphs(DATA / "first" / name)[1]["comments"]
    assert comment["range"] == "hot"
