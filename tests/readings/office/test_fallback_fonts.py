from tests.readings.files import DATA, read_as
from tests.readings.office.test_spreadsheet import cells


def cells_of(name):
    return cells(read_as("spreadsheet/3", name, (DATA / "fonts" / name).read_bytes()))


def test_a_save_reads_alike_whichever_fonts_the_machine_has():
    assert cells_of("dejavu-only.xlsx") == cells_of("with-noto.xlsx")


def test_a_font_that_an_author_chose_is_still_seen():
    assert cells_of("written.xlsx")["A22"] == {"value": "鋸", "format": {"font": "SimSun"}}
    saved = cells_of("with-noto.xlsx")
    assert saved["C2"] == {"value": "saw (鋸)", "format": {"font": "DejaVu Sans"}}
    assert saved["B3"]["format"] == {"bold": True, "size": 14}
