"""The options of the decisions about pictures, sound and PDFs pass other right results, and fail wrong ones."""

import io

import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from pytest_rea import draft, export, open_case
from pytest_rea.bundles.verifier import load_verifier, verifier_rows
from pytest_rea.decisions.questions import Answer
from pytest_rea.drafting.task import draft_with_account
from pytest_rea.views.files import MemoryFiles
from tests.readings.media.test_media import TUNE
from tests.readings.media.test_regions import (  # noqa: F401
    ACCOUNT_LINE,
    add_caption,
    apply_gain,
    build_pdf,
    draw_box,
    read_in_this_process,
)
from tests.readings.media_files import encoded, scene

PHOTO = ImageEnhance.Color(scene(1, (300, 200))).enhance(0.6)
SEED = {"Pictures/a.jpg": encoded(PHOTO, "JPEG", quality=95)}


def scale_brightness(factor, picture=PHOTO):
    return ImageEnhance.Brightness(picture).enhance(factor)


@pytest.fixture
def assert_answered_verdicts(drafted, passes, tmp_path):
    """Draft the edit that writes `end` to `name`, with `answers` by decision id, and grade `right` and `wrong`."""

    def check(prompt, answers, end, right, wrong, name="Pictures/b.jpg", seed=SEED):
        def build_home(content):
            return seed | {name: content if isinstance(content, bytes) else encoded(content, "JPEG", quality=90)}

        case = drafted(prompt, seed, build_home(end))
        if answers:
            stored = {key: Answer(option, "author") for key, option in answers.items()}
            answered, _ = draft_with_account(case, "edit", prompt, False, answers=stored)
            assert {choice.decision.id for choice in answered.choices if choice.source == "author"} == answers.keys()
            (tmp_path / "capture/task.json").write_text(answered.as_json())
            case = open_case(tmp_path / "capture")
        assert case.validate().explain() == ""
        verdicts = {label: passes(case, build_home(content)) for label, content in (right | wrong).items()}
        assert verdicts == dict.fromkeys(right, True) | dict.fromkeys(wrong, False)
        return case

    return check


@pytest.mark.parametrize("name", ["Pictures/a.jpg", "Pictures/b.jpg"])
def test_an_unstated_amount_is_any_in_the_recorded_direction(assert_answered_verdicts, name):
    right = {"gentler": scale_brightness(0.85), "offset": PHOTO.point(lambda level: level - 50)}
    wrong = {
        "unchanged": PHOTO,
        "brighter": scale_brightness(1.2),
        "black": scale_brightness(0.03),
        "grey": ImageOps.grayscale(scale_brightness(0.7)),
        "blurred": scale_brightness(0.7).filter(ImageFilter.GaussianBlur(3)),
        "mirrored": ImageOps.mirror(scale_brightness(0.7)),
        "spot": draw_box(scale_brightness(0.7), (100, 100, 115, 115), "white"),
    }
    assert_answered_verdicts("Make the photo darker.", {}, scale_brightness(0.7), right, wrong, name)


def test_a_stated_amount_is_exact(assert_answered_verdicts):
    assert_answered_verdicts("Make it 30% darker.", {}, scale_brightness(0.7), {}, {"gentler": scale_brightness(0.85)})


def test_a_range_of_amounts_gives_the_same_verdicts_in_a_bundle(assert_answered_verdicts, tmp_path):
    right, wrong = {"near": scale_brightness(0.75)}, {"gentle": scale_brightness(0.9), "strong": scale_brightness(0.4)}
    case = assert_answered_verdicts("Darken it.", {"b/amount": "range:70..130"}, scale_brightness(0.7), right, wrong)
    verifier = load_verifier(export(case, tmp_path / "bundle").directory / "artifacts/edit-check/verify.py")
    descriptions = []
    for factor in (0.75, 0.9):
        files = MemoryFiles(SEED | {"Pictures/b.jpg": encoded(scale_brightness(factor), "JPEG", quality=90)})
        descriptions += [
            row["description"] for row in verifier_rows(verifier, case, files, case.capture.host) if not row["result"]
        ]
    (description,) = descriptions
    assert "has change/brightness -1" in description


@pytest.mark.parametrize(
    ("prompt", "adjust"),
    [
        ("Give it more contrast.", lambda picture, amount: ImageEnhance.Contrast(picture).enhance(1 + amount / 2)),
        ("Make it less saturated.", lambda picture, amount: ImageEnhance.Color(picture).enhance(1 - amount / 2)),
        ("Blur it.", lambda picture, amount: picture.filter(ImageFilter.GaussianBlur(2 * amount))),
    ],
    ids=["contrast", "saturation", "blur"],
)
def test_other_adjustments_pass_in_any_amount(assert_answered_verdicts, prompt, adjust):
    right = {"gentler": adjust(PHOTO, 0.5), "stronger": adjust(PHOTO, 1.5)}
    wrong = {
        "unchanged": PHOTO,
        "darker": scale_brightness(0.7),
        "also darker": scale_brightness(0.6, adjust(PHOTO, 1)),
    }
    assert_answered_verdicts(prompt, {}, adjust(PHOTO, 1), right, wrong)


def test_grey_passes_by_any_formula(assert_answered_verdicts):
    right = {"average": PHOTO.convert("L", (1 / 3, 1 / 3, 1 / 3, 0)), "value": PHOTO.convert("HSV").getchannel("V")}
    wrong = {"faint colour": ImageEnhance.Color(PHOTO).enhance(0.2), "darker": scale_brightness(0.8).convert("L")}
    assert_answered_verdicts("Make it black and white.", {}, PHOTO.convert("L"), right, wrong)


def test_a_blurred_area_may_be_larger_and_more_blurred(assert_answered_verdicts):
    photo = add_caption("KX 4031", scene(1, (450, 300)), 28)

    def blur_area(box, radius):
        blurred = photo.copy()
        blurred.paste(photo.filter(ImageFilter.GaussianBlur(radius)).crop(box), box)
        return blurred

    wrong = {
        "still legible": blur_area((15, 150, 135, 185), 1),
        "half": blur_area((15, 150, 75, 185), 6),
        "everything": blur_area((0, 0, 450, 300), 6),
        "painted": draw_box(photo, (15, 150, 135, 185)),
    }
    right, seed = {"larger": blur_area((10, 146, 140, 190), 9)}, {"Pictures/a.jpg": encoded(photo, "JPEG", quality=95)}
    assert_answered_verdicts("Blur the number plate.", {}, blur_area((15, 150, 135, 185), 6), right, wrong, seed=seed)


def test_an_outline_may_be_drawn_by_hand_but_a_caption_has_no_such_option(assert_answered_verdicts, drafted):
    def draw_ellipse(box, colour="#ff0000", width=4):
        marked = PHOTO.copy()
        ImageDraw.Draw(marked).ellipse(box, outline=colour, width=width)
        return marked

    box = (100, 60, 180, 130)
    right = {"wider": draw_ellipse((92, 55, 186, 138), "#f01010", 6)}
    wrong = {"none": PHOTO, "blue": draw_ellipse(box, "blue"), "filled": draw_ellipse(box, width=50)}
    wrong["elsewhere"] = draw_ellipse((160, 60, 240, 130))
    assert_answered_verdicts("Circle it in red.", {"b/drawing": "by-hand"}, draw_ellipse(box), right, wrong)
    case = drafted("Caption it.", SEED, {"Pictures/b.jpg": encoded(add_caption("Lot 26", PHOTO), "JPEG", quality=90)})
    assert "b/drawing" not in [choice.decision.id for choice in draft(case, "edit", "Caption it.").choices]


def test_a_crop_by_hand_may_be_a_few_pixels_off(assert_answered_verdicts):
    right = {"wider": PHOTO.crop((38, 31, 242, 169))}
    wrong = {
        "moved": PHOTO.crop((50, 30, 250, 170)),
        "tighter": PHOTO.crop((40, 30, 225, 170)),
        "darker": scale_brightness(0.8).crop((40, 30, 240, 170)),
        "scaled": PHOTO.resize((200, 140)),
    }
    assert_answered_verdicts("Crop it to the shapes.", {}, PHOTO.crop((40, 30, 240, 170)), right, wrong)


def test_an_open_size_and_an_open_amount_combine(assert_answered_verdicts):
    def build_picture(factor, size):
        return scale_brightness(factor).resize(size, Image.Resampling.LANCZOS)

    wrong = {"full size": build_picture(0.7, (300, 200)), "squashed": build_picture(0.7, (150, 120))}
    wrong["not darker"] = build_picture(1, (150, 100))
    right = {"other size and amount": build_picture(0.8, (210, 140))}
    end = build_picture(0.7, (150, 100))
    assert_answered_verdicts("Make a darker thumbnail.", {"b/size": "proportional"}, end, right, wrong)


def test_the_size_limit_is_the_quantity_nearest_to_the_recording(assert_answered_verdicts):
    small, large = (encoded(PHOTO, "JPEG", quality=quality) for quality in (40, 85))
    assert len(small) < 6000 < len(large)
    assert_answered_verdicts("Das Bild hat 2 MB. Verkleinere es auf 6 KB.", {}, small, {}, {"too large": large})


def test_an_unstated_gain_is_any_in_the_recorded_direction(assert_answered_verdicts):
    def amplify(factor):
        return apply_gain(lambda seconds: factor)

    wrong = {
        "louder": amplify(1.3),
        "silent": amplify(0),
        "half of it": apply_gain(lambda seconds: 0.3 if seconds < 1.5 else 1),
    }
    files = {"name": "Music/b.wav", "seed": {"Music/a.wav": TUNE}}
    assert_answered_verdicts("Make it quieter.", {}, amplify(0.5), {"quieter": amplify(0.2)}, wrong, **files)


def test_a_pdf_may_be_compared_by_its_text(assert_answered_verdicts):
    line = ACCOUNT_LINE.format("12")
    right, wrong = (
        {"moved": build_pdf(line.replace("40 150", "20 120"))},
        {"other text": build_pdf(ACCOUNT_LINE.format("13"))},
    )
    files = {"name": "Documents/b.pdf", "seed": {"Documents/notes.txt": b"Plan"}}
    assert_answered_verdicts("Export it.", {"b/layout": "page-text"}, build_pdf(line), right, wrong, **files)


def test_the_text_of_a_pdf_may_have_other_page_breaks(assert_answered_verdicts):
    def build_pages(*texts):
        document = pdfium.PdfDocument.new()
        for text in texts:
            page_file = build_pdf(f"BT /F 12 Tf 40 150 Td ({text}) Tj ET ").replace(b"/Annots", b"/Unused")
            document.import_pages(pdfium.PdfDocument(page_file), [0])
        output = io.BytesIO()
        document.save(output)
        return output.getvalue()

    right, wrong = {"two pages": build_pages("Pay by 1", "June 2")}, {"cut short": build_pages("Pay by")}
    files = {"name": "Documents/b.pdf", "seed": {"Documents/notes.txt": b"Plan"}}
    assert_answered_verdicts("Export it.", {"b/layout": "text"}, build_pages("Pay by June"), right, wrong, **files)
