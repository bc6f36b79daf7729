import re
from contextlib import suppress

import pytest

from pytest_rea.readings.office import ooxml
from pytest_rea.readings.office.digests import content_digest
from pytest_rea.readings.office.opendocument import package as odf
from pytest_rea.views.limits import Unreadable
from tests.readings.files import DATA, entries_of, read_as, relations, zipped

WORD = {
    "_rels/.rels": relations(officeDocument="word/document.xml", thumbnail="small.png"),
    "small.png": "a preview",
    "word/document.xml": "<document/>",
    "word/_rels/document.xml.rels": relations(ink="ink1.xml", settings="settings.xml"),
    "word/ink1.xml": "<ink><trace>1 2</trace></ink>",
    "word/settings.xml": "<settings/>",
    "word/stray.xml": "<stray/>",
}


def unread(entries):
    package = ooxml.Package(zipped(entries))
    assert package.main_part("word/document.xml").root is not None
    return package.unread(invisible={"settings"})


def test_a_digest_ignores_spelling_but_not_content():
    plain = content_digest(b'<a xmlns="n" x="1" y="true"><b>t</b></a>')
    assert content_digest(b'<p:a xmlns:p="n" y="1" x="1">\n <!-- c --><p:b>t</p:b>\n</p:a>') == plain
    assert content_digest(b'<a xmlns="n" x="1" y="true"><b>u</b></a>') != plain
    assert content_digest(b"\x89PNG") != content_digest(b"\x89PNH")


def test_only_unread_visible_parts_are_digested():
    assert list(unread(WORD)) == ["ink"]
    assert unread(WORD | {"word/ink1.xml": "<ink><trace>1 3</trace></ink>"}) != unread(WORD)


def test_a_part_may_be_renamed():
    renamed = WORD | {
        "word/_rels/document.xml.rels": relations(ink="ink9.xml"),
        "word/ink9.xml": WORD["word/ink1.xml"],
    }
    assert unread(renamed) == unread(WORD)


def test_open_document_parts_go_by_their_folder():
    entries = {"content.xml": "<c/>", "settings.xml": "<s/>", "Object 3/content.xml": "<o/>", "Basic/a.xml": "<m/>"}
    assert list(odf.Package(zipped(entries)).unread()) == ["Basic", "Object"]


@pytest.mark.parametrize("spelled", ["1440", "72pt", "1in", "2.54cm"])
def test_strict_lengths(spelled):
    assert ooxml.measure(spelled, 20) == pytest.approx(72)


def test_strict_percentages():
    assert ooxml.share("50%") == ooxml.share("50000") == 0.5


# The parts that the readings leave out. In these files the settings are at their defaults, no table style is
# defined, and the layouts in use add nothing to the master.
INVISIBLE = re.compile(
    r"\[Content_Types\].xml|.*\.rels|docProps/|customXml/|word/(fontTable|webSettings|stylesWithEffects|settings)"
    r"|ppt/(printerSettings|viewProps|presProps|tableStyles|notesMasters|theme/theme2|slideLayouts)"
    r"|META-INF/|Thumbnails/|manifest.rdf|meta.xml|settings.xml|layout-cache|Pictures/TablePreview"
)
READINGS = {
    "handbook.docx": "document/3",
    "handbook.odt": "document/3",
    "tour.odp": "slides/3",
    "talk.pptx": "slides/3",
}


@pytest.mark.parametrize("name", READINGS)
def test_emptying_any_visible_part_is_noticed(name):
    entries = entries_of(DATA / "first" / name)
    whole = read_as(READINGS[name], name, zipped(entries))
    unnoticed = []
    for part in entries:
        with suppress(Unreadable):
            if read_as(READINGS[name], name, zipped(entries | {part: b"<empty/>"})) == whole:
                unnoticed.append(part)
    assert [part for part in unnoticed if not INVISIBLE.match(part)] == []
