import io
import json
import re
import wave

import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageEnhance

from pytest_rea import ReaError, diff, open_case
from pytest_rea.cli import main
from tests.drafting.review.captures import build_document, build_paragraph, build_workbook, write_capture
from tests.examples import EXAMPLES, ROOT
from tests.readings.files import zipped
from tests.readings.media_files import encoded, melody, scene

HEADER = ["Item", "Shelf", "Count"]
ROWS = [["Twine", "B", 4], ["Canes", "A", 9], ["Pots", "B", 7], ["Labels", "A", 2], ["Seeds", "B", 7]]
REQUESTS = ROOT / "tests/data/recordings/requests"


@pytest.fixture
def diff_file(tmp_path):
    """Return the lines below the heading, for an edit to one file."""

    def run(name, seed, end, **options):
        text = diff(write_capture(tmp_path, {name: seed}, {name: end}), **options).as_text()
        heading, *lines = text.splitlines()
        assert heading == f"Documents/{name}: changed"
        return [line.strip() for line in lines]

    return run


def test_a_filled_column_is_one_line(diff_file):
    filled = [[*row, f"=C{number}*2"] for number, row in enumerate(ROWS, 2)]
    assert diff_file("a.xlsx", build_workbook([HEADER, *ROWS]), build_workbook([[*HEADER, "Double"], *filled])) == [
        'Data!D1: set to "Double"',
        'Data!D2:D6 ("Double"): filled with =C2*2, giving 8, 18, 14, 4, 14',
    ]


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ([1, 3, 0, 2, 4], 'now sorted by column B ("Shelf") ascending; 5 tie and keep their earlier order'),
        ([3, 1, 0, 4, 2], 'now sorted by column B ("Shelf") ascending, then column A ("Item") descending'),
        ([1, 2, 4, 0, 3], 'now sorted by column C ("Count") descending; 2 tie and keep their earlier order'),
        ([2, 1, 4, 3, 0], 'reordered by no column, now "Pots", "Canes", "Seeds", "Labels", "Twine"'),
    ],
)
def test_a_new_row_order_names_its_keys(diff_file, order, expected):
    (line,) = diff_file("a.xlsx", build_workbook([HEADER, *ROWS]), build_workbook([HEADER, *(ROWS[i] for i in order)]))
    assert line.startswith("Data rows 2-")
    assert expected in line


def test_moved_and_removed_columns_are_not_changes_to_cells(diff_file):
    end = build_workbook([[count, item] for item, _, count in [HEADER, *ROWS]])
    assert diff_file("a.xlsx", build_workbook([HEADER, *ROWS]), end) == [
        'sheet Data: removed column B ("Shelf")',
        'sheet Data: moved columns A ("Item") → B, C ("Count") → A',
    ]


def test_a_sort_does_not_hide_a_changed_cell(diff_file):
    end = [HEADER, *sorted(["Pots", "B", 70] if row[0] == "Pots" else row for row in ROWS)]
    assert 'Data!C4 ("Count"): 7 → 70' in diff_file("a.xlsx", build_workbook([HEADER, *ROWS]), build_workbook(end))


def test_a_removed_property_is_named_by_the_new_position_of_its_owner(diff_file):
    seed = build_document("The kiln is hot", build_paragraph("Notice for all members", indent=20))
    lines = diff_file("a.docx", seed, build_document("New", "The kiln is hot", "Notice for all members"))
    assert 'paragraph 3 ("Notice for all members"), indent: removed, was 20 pt' in lines


def test_a_long_text_shows_only_the_changed_words(diff_file):
    text = "The committee met in the hall. " * 5 + "Rent is {} a month. " + "Nobody objected to that. " * 5
    (line,) = diff_file("a.docx", build_document(text.format(600)), build_document(text.format(650)))
    assert re.fullmatch(r'paragraph 1, text: "….{,20}is 600 a month.{,12}…" → "….{,20}is 650 a month.{,12}…"', line)


def test_one_change_to_many_paragraphs_is_one_line(diff_file):
    texts = ["One", "Two", "Three", "Four"]
    end = [text if text == "Three" else build_paragraph(text, size=14, colour="003366") for text in texts]
    (line,) = diff_file("a.docx", build_document(*texts), build_document(*end))
    assert line.startswith("paragraphs 1-2, 4: ")
    assert "font size 11 pt → 14 pt" in line
    assert "#003366" in line


def test_control_characters_are_shown_as_escapes(tmp_path):
    case = write_capture(tmp_path, {"a.txt": "one\n"}, {"a.txt": "one\n\x1b[2J\xa0two\n", "b\n\x1b.txt": "é\u202e\n"})
    for show_all in (False, True):
        text = diff(case, show_all=show_all).as_text()
        assert text.replace("\n", "").isprintable()
        assert r'added "\u001b[2J\u00a0two"' in text
        assert r"Documents/b\n\u001b.txt: added" in text


def test_line_ends_are_reported(diff_file):
    assert diff_file("a.txt", "one\ntwo\n", "one\r\ntwo\r\n") == ['line ends: "LF" → "CRLF"']


def test_a_damaged_file_is_named_with_its_error(diff_file):
    (line,) = diff_file("a.xlsx", build_workbook([HEADER]), build_workbook([HEADER])[:900])
    assert "cannot be read" in line


def draw_box(picture):
    ImageDraw.Draw(picture).rectangle((40, 60, 99, 89), fill="black")
    return picture


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda picture: picture.transpose(Image.Transpose.ROTATE_270), "picture: rotated 90° clockwise"),
        (lambda picture: picture.resize((150, 100)), "picture: scaled from 300 × 200 px to 150 × 100 px"),
        (lambda picture: picture.crop((20, 30, 180, 150)), r"picture: cropped to 160 × 120 px at \(20, 30\)"),
        (lambda picture: ImageEnhance.Brightness(picture).enhance(0.8), r"whole picture: brightness \d+% → \d+%"),
        (lambda picture: picture.convert("L"), "whole picture: made grey"),
        (draw_box, r"changed regions: \d\d × \d\d px at \([23]\d, [45]\d\)"),
    ],
)
def test_a_picture_edit_is_described_in_plain_terms(diff_file, edit, expected):
    lines = diff_file("a.png", encoded(scene(1)), encoded(edit(scene(1))))
    assert any(re.match(expected, line) for line in lines), lines
    assert not re.search(r"likeness|[0-9a-f]{16}", "".join(lines))


def edit_samples(data, edit):
    with wave.open(io.BytesIO(data)) as source:
        parameters, frames = source.getparams(), source.readframes(source.getnframes())
    stream = io.BytesIO()
    with wave.open(stream, "w") as target:
        target.setparams(parameters)
        target.writeframes(edit(frames, 2 * parameters.framerate))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda frames, second: frames[second : 3 * second], r"is about 0:01\.0 to 0:03\.0 of the earlier version"),
        (
            lambda frames, second: frames[:second] + bytes(second) + frames[2 * second :],
            r"about 0:00\.\d to 0:02\.\d silenced",
        ),
    ],
)
def test_a_sound_edit_is_described_by_its_times(diff_file, edit, expected):
    sound = melody(1, 4)
    lines = diff_file("a.wav", sound, edit_samples(sound, edit))
    assert any(re.fullmatch(f"sound track 1: {expected}", line) for line in lines), lines


def test_a_changed_member_of_an_archive_is_read(diff_file):
    seed, end = (zipped({"notes.txt": f"rent {amount}\n", "other.txt": "same"}) for amount in (600, 650))
    assert diff_file("a.zip", seed, end) == ["the member notes.txt: changed", 'line 1: "rent 600" → "rent 650"']


def test_files_that_were_moved_copied_or_removed_are_listed(tmp_path):
    case = write_capture(
        tmp_path, {"a.txt": "a", "b.txt": "b", "c.txt": "c"}, {"x/a.txt": "a", "b.txt": "b", "d.txt": "b"}
    )
    assert sorted(diff(case).as_text().splitlines()) == [
        "Documents/c.txt: removed",
        "Documents/d.txt: copied from Documents/b.txt",
        "Documents/x/a.txt: moved from Documents/a.txt",
    ]


def test_what_saving_changes_is_only_counted(tmp_path):
    states = [("Draft", 11), ("Draft", 12), ("Final", 12)]
    seed, resaved, end = ({"a.docx": build_document(text, build_paragraph("Notes", size))} for text, size in states)
    assert diff(write_capture(tmp_path, seed, end, resaved=resaved)).as_text().splitlines()[1:] == [
        '  paragraph 1, text: "Draft" → "Final"',
        "Not taken for the edit: 1 value that saving alone changes",
    ]


@pytest.mark.parametrize(("file_count", "key_count"), [(1, 300), (6, 40), (15, 3), (60, 2)])
def test_any_edit_fits_a_screen_and_all_shows_everything(tmp_path, file_count, key_count):
    def build_state(offset):
        settings = json.dumps({f"key{index}": 1000 * offset + index for index in range(key_count)})
        return {f"{number}.json": settings for number in range(file_count)}

    case = write_capture(tmp_path, build_state(1), build_state(2))
    lines = diff(case).as_text().splitlines()
    assert 10 < len(lines) <= 40
    assert any(" more" in line for line in lines)
    assert diff(case, show_all=True).as_text().count(" → ") == file_count * key_count


@pytest.mark.parametrize(
    ("capture", "expected"),
    [
        (EXAMPLES / "impress-title-look", "slides 1-7, title: font size 44 pt → 36 pt"),
        (EXAMPLES / "geany-template-author", 'pref_template_developer in [geany]: "Unknown" → "Ada Lindqvist"'),
        (EXAMPLES / "mousepad-save-as", "added, a copy of Documents/todo-week-14.txt with these changes"),
        (EXAMPLES / "scribus-supper-time", "the application's own state (newsletter.sla: ItemID)"),
        (REQUESTS / "calc-branch-bars", 'added bar chart, title "Loans then and now", over F1:M18'),
        (REQUESTS / "impress-photo-credits", 'added text box, "Photo: Wick Lane Archive", at (128, 448) pt, 459 × 28'),
        (REQUESTS / "writer-cottage-handbook", "paragraphs 6-9: moved together from positions 18-21"),
        (REQUESTS / "calc-print-setup", "sheet Week 12, column C width: removed, was 19"),
        (REQUESTS / "pdf-bundle", "page 2: has the text of page 1 of Documents/Visa/itinerary.pdf"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_recorded_edits_are_described(capture, expected):
    assert expected in diff(open_case(capture)).as_text()


def test_the_command_compares_an_attempt_with_the_end(tmp_path):
    case = write_capture(tmp_path, {"a.txt": "tea\n"}, {"a.txt": "tea\nmilk\n"}, wrong_silk={"a.txt": "tea\nsilk\n"})
    result = CliRunner().invoke(main, ["diff", str(tmp_path), "--attempt", "wrong/silk", "--format", "json"])
    change = {"location": "line 2", "description": '"milk" → "silk"', "details": [], "detail_count": 0}
    file = {"path": "Documents/a.txt", "change": "changed", "origin": None, "changes": [change]}
    assert json.loads(result.stdout) == {"files": [file], "incidental_files": [], "omitted": []}
    with pytest.raises(ReaError, match="has no attempt 'right/silk'; its attempts are wrong/silk"):
        diff(case, attempt="right/silk")
