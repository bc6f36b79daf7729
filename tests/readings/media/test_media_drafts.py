"""Drafts, grades and bundles for edits to pictures, PDFs and sound."""

import pytest
from PIL import Image, ImageOps

from pytest_rea import export
from pytest_rea.bundles.extras import find_required_extras
from pytest_rea.bundles.verifier import load_verifier, verifier_rows
from pytest_rea.views.files import MemoryFiles
from tests.readings.files import zipped
from tests.readings.media.test_media import TUNE, convert_media
from tests.readings.media.test_pdf import FORM
from tests.readings.media_files import encoded, scene
from tests.recordings.score import with_task

PHOTO = scene(1, (600, 400))
FILLED = FORM.replace(b"(Ada)", b"(Bo)")


def test_scaling_leaves_the_interpolation_open_and_a_number_asks_for_no_dpi(drafted, passes):
    seed = {"Pictures/a.png": encoded(PHOTO)}
    small, other = (
        PHOTO.resize((300, 200), method) for method in (Image.Resampling.LANCZOS, Image.Resampling.BILINEAR)
    )
    case = drafted("Scale a.png to 300 pixels wide.", seed, {"Pictures/a.png": encoded(small, dpi=(300, 300))})
    assert passes(case, {"Pictures/a.png": encoded(other)})
    assert not passes(case, {"Pictures/a.png": encoded(ImageOps.mirror(other))})


def test_a_choice_that_the_prompt_speaks_of_is_required(drafted, passes):
    seed = {"Pictures/a.png": encoded(PHOTO)}
    case = drafted("Export a.jpg at 300 dpi.", seed, {"Pictures/a.jpg": encoded(PHOTO, "JPEG", dpi=(300, 300))})
    assert passes(case, seed | {"Pictures/a.jpg": encoded(PHOTO, "JPEG", dpi=(300, 300), quality=50)})
    assert not passes(case, seed | {"Pictures/a.jpg": encoded(PHOTO, "JPEG", dpi=(150, 150))})


def test_a_choice_that_is_the_only_change_is_required(drafted, passes):
    def tune(title, rate=16000):
        return {"Music/a.mp3": convert_media(TUNE, "mp3", "libmp3lame", rate, title=title)}

    case = drafted("Give the song its proper name.", tune("Untitled"), tune("Kite"))
    assert not passes(case, tune("Kit"))
    assert not passes(case, tune("Kite", rate=8000))


def test_a_choice_that_the_edit_kept_is_guarded(drafted, passes):
    turned = FORM.replace(b"/Rotate 90", b"/Rotate 180")
    case = drafted("Turn the second page.", {"Documents/a.pdf": FORM}, {"Documents/a.pdf": turned})
    assert passes(case, {"Documents/a.pdf": turned.replace(b"(One)", b"(Two)")})
    assert not passes(case, {"Documents/a.pdf": turned.replace(b"/Outlines", b"/Nothing")})


def test_an_encoders_noise_is_no_part_of_the_edit(drafted, passes):
    seed, end = encoded(PHOTO, "JPEG"), encoded(PHOTO, "JPEG", quality=60, dpi=(300, 300))
    case = drafted("Make it fit for print.", {"Pictures/a.jpg": seed}, {"Pictures/a.jpg": end})
    assert [check["pointer"] for check in case.task.checks if "pointer" in check] == ["/dpi"]
    assert passes(case, {"Pictures/a.jpg": encoded(PHOTO, "JPEG", dpi=(300, 300))})


def test_a_folder_of_new_pictures_is_held_by_their_likenesses(drafted, passes):
    def pictures(quality, first=0):
        return {f"Pictures/{at}.jpg": encoded(scene(at or first), "JPEG", quality=quality) for at in range(13)}

    seed = {"Pictures/a.png": encoded(PHOTO)}
    case = drafted("Make them.", seed, pictures(90))
    assert passes(case, seed | pictures(60))
    assert not passes(case, seed | pictures(90, first=1))


def test_a_check_on_a_folder_needs_the_extras_of_its_new_files_alone(drafted):
    case = drafted("Make it.", {"Documents/a.wav": TUNE}, {"Documents/copy.wav": TUNE, "Documents/b.pdf": FORM})
    checks = [{"kind": "matches_end", "folder": "Documents"}]
    assert find_required_extras(with_task(case, {"name": "edit", "prompt": "Make it.", "checks": checks})) == {"pdf"}


@pytest.mark.parametrize(
    ("end", "right", "pinned"),
    [
        ({"Documents/b.zip": zipped({"a": "1", "b": "2"})}, {"Documents/b.zip": zipped({"b": "2", "a": "1"})}, set()),
        ({"Documents/b.pdf": FILLED}, {"Documents/b.pdf": FILLED.replace(b"(One)", b"(Two)")}, {"pypdfium2"}),
        (
            {"Documents/b.mp3": convert_media(TUNE, "mp3", "libmp3lame")},
            {"Documents/b.mp3": convert_media(TUNE, "mp3", "libmp3lame", 44100)},
            {"av", "numpy"},
        ),
    ],
    ids=["archive", "pdf", "media"],
)
def test_a_bundle_pins_just_the_extras_that_its_task_needs(drafted, tmp_path, end, right, pinned):
    seed = {"Documents/untouched.pdf": FORM, "Documents/untouched.wav": TUNE}
    case = drafted("Make it.", seed, end)
    bundle = export(case, tmp_path / "bundle").directory
    requirements = [line for file in bundle.glob("envs/*/requirements*.txt") for line in file.read_text().splitlines()]
    assert {line.partition("==")[0] for line in requirements} & {"av", "numpy", "pypdfium2"} == pinned
    verifier = load_verifier(bundle / "artifacts/edit-check/verify.py")
    for files, is_right in ((seed | right, True), (seed | right | {"Documents/untouched.pdf": FILLED}, False)):
        rows = verifier_rows(verifier, case, MemoryFiles(files), case.capture.host)
        assert all(row["result"] for row in rows) == is_right
