import os

import pytest

from pytest_rea.views.limits import REA
from tests.grading.support import entry_of


def element(name, *children, **attributes):
    return {"name": name, "attributes": attributes, "children": list(children)}


def root_of(xml):
    root = entry_of(xml)["view"]["root"]
    assert entry_of(xml, limits=REA)["view"]["root"] == root
    return root


B = element("b")


@pytest.mark.parametrize(
    ("xml", "children"),
    [
        ("<a>\n <b/>\n <b/>\n</a>", [B, B]),
        ("<a> </a>", [" "]),
        ("<a> <!--c--> </a>", [" ", " "]),
        ("<a><b/> <b/>.</a>", [B, " ", B, "."]),
        ("<a><b/>\u00a0<b/></a>", [B, "\u00a0", B]),
        ('<a xml:space="preserve"><b/> <b/></a>', [B, " ", B]),
        ("<a>x<!--c-->y<?pi?>z</a>", ["x", "y", "z"]),
        ("<a>x<![CDATA[<y>]]>z</a>", ["x", "<y>", "z"]),
        ("<a>x&amp;&#233;\r\ny</a>", ["x&é\ny"]),
    ],
)
def test_text_nodes(xml, children):
    assert root_of(xml)["children"] == children


def test_preserved_space_is_inherited_until_it_is_switched_off():
    kept, dropped = root_of('<a xml:space="preserve"><p> <b/></p><p xml:space="default"> <b/></p></a>')["children"]
    assert (kept["children"], dropped["children"]) == ([" ", B], [B])


def test_names_are_spelled_as_in_the_document():
    root = root_of(
        '<svg xmlns="urn:s" xmlns:s="urn:s" xmlns:t="urn:s"><s:g t:k="1"/><g s:k="2" xmlns:t="urn:t"/></svg>'
    )
    assert root == element(
        "svg",
        element("s:g", **{"t:k": "1"}),
        element("g", **{"s:k": "2", "xmlns:t": "urn:t"}),
        **{"xmlns": "urn:s", "xmlns:s": "urn:s", "xmlns:t": "urn:s"},
    )


def test_a_repeated_declaration_is_kept_where_it_is_written():
    root = root_of('<a xmlns:n="urn:n"><b xmlns:n="urn:n"/><b/></a>')
    assert root["children"] == [element("b", **{"xmlns:n": "urn:n"}), B]


def test_repeated_ids_and_very_many_attributes_are_read():
    assert root_of('<a xml:id="1"><b xml:id="1"/></a>')["children"] == [element("b", **{"xml:id": "1"})]
    attributes = {f"k{number}": str(number) for number in range(600)} | {"xml:lang": "en"}
    spelled = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    assert root_of(f"<a {spelled}/>")["attributes"] == attributes


def test_doctype():
    doctype = entry_of('<!DOCTYPE a PUBLIC "-//A" "a[1].dtd"><a/>')["view"]["doctype"]
    assert doctype == {"name": "a", "public_id": "-//A", "system_id": "a[1].dtd"}
    assert entry_of("<!DOCTYPE a><a/>")["view"]["doctype"] == {"name": "a", "public_id": None, "system_id": None}
    assert "doctype" not in entry_of("<a/>")["view"]


@pytest.mark.parametrize(
    "xml",
    [
        '<!DOCTYPE a [<!ENTITY e "v">]><a>&e;</a>',
        '<!-- <!DOCTYPE a> --><!DOCTYPE a [<!ENTITY e "v">]><a k="&e;"/>',
        "<!DOCTYPE a []><a/>",
        '<!DOCTYPE a SYSTEM "a.dtd"><a>&nbsp;</a>',
        '<!DOCTYPE a SYSTEM "a.dtd"><a k="&nbsp;"/>',
        "<a>&nbsp;</a>",
        "<n:a/>",
        '<a k="1" k="2"/>',
    ],
)
def test_xml_that_needs_a_dtd_or_is_malformed_reads_as_text(xml):
    entry = entry_of(xml)
    assert entry["format"] == "text"
    assert "XML" in entry["malformed"]


def test_no_dtd_or_entity_is_read(tmp_path):
    (tmp_path / "a.dtd").write_text('<!ATTLIST a k CDATA "from the DTD">')
    assert root_of(f'<!DOCTYPE a SYSTEM "{tmp_path}/a.dtd"><a/>') == element("a")
    # Opening this would block for ever.
    os.mkfifo(pipe := tmp_path / "pipe")
    assert root_of(f'<!DOCTYPE a SYSTEM "{pipe}"><a/>') == element("a")
    assert entry_of(f'<!DOCTYPE a [<!ENTITY e SYSTEM "{pipe}">]><a>&e;</a>')["format"] == "text"
    assert entry_of(f'<!DOCTYPE a [<!ENTITY % e SYSTEM "{pipe}">%e;]><a/>')["format"] == "text"


@pytest.mark.parametrize(("filler", "fits"), [("<b/>", 4999), ("<b/> ", 2499), ("<!--c-->", 4999)])
def test_reas_node_limit_counts_comments_and_dropped_space(filler, fits):
    assert not entry_of(f"<a>{filler * fits}</a>", limits=REA)["truncated"]
    assert entry_of(f"<a>{filler * (fits + 1)}</a>", limits=REA)["truncated"]


def test_depth():
    def nested(depth):
        return "<a>" * (depth + 1) + "</a>" * (depth + 1)

    assert not entry_of(nested(64), limits=REA)["truncated"]
    assert entry_of(nested(65), limits=REA)["truncated"]
    assert entry_of(nested(200), limits=REA)["truncated"]
    assert not entry_of(nested(128))["truncated"]
    assert "nested more than 128 deep" in entry_of(nested(129))["error"]
    assert "nested more than 128 deep" in entry_of(nested(100_000))["error"]
