"""The margins by which a drafted `detail` and `regions` tell another encoding from a small change.

Each edit is drafted, and each attempt is measured with the draft's options. A share above 1 fails.

Usage: python -m tests.benchmarks.detail pictures|sound|video|pdf [PHOTO...]
Sound and video need ffmpeg, with flite and drawtext. PDFs need soffice, pdftocairo and gs.
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from pytest_rea.drafting.checks.content_options import choose_options
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.similarity import distance_between
from pytest_rea.readings import get_readings
from pytest_rea.readings.media.audio_video import container
from pytest_rea.readings.media.image import picture
from pytest_rea.readings.media.pdf import document
from pytest_rea.readings.state import FileViews
from pytest_rea.views.files import MemoryFiles
from tests.readings.media_files import encoded, melody, scene

READERS = {"image/3": picture, "media/2": container, "pdf/2": document}
SPEECH = (
    "The tenant is Orla Penhale and her account number is four zero three one eight eight two six and she pays on time"
)
MUTE = "aeval='val(0)*(1-between(t,{},{}))'"
DRAW_TEXT = "drawtext=text={}:fontsize=16:fontcolor=white:x=20:y=200:enable='between(t,{},4)'"
WRITER_DOCUMENT = """<html><body style="font-size: 11pt"><h1>Boiler service</h1>
<p>The engineer will call between nine and noon, and needs an hour in each flat.</p><p>Please be at home on {}</p>
<p>{}</p></body></html>"""
WORD_VARIANTS = {
    "red": '<font color="#ff0000">Tuesday</font>',
    "dark blue": '<font color="#000080">Tuesday</font>',
    "grey": '<font color="#808080">Tuesday</font>',
    "bold": "<b>Tuesday</b>",
    "italic": "<i>Tuesday</i>",
    "underlined": "<u>Tuesday</u>",
    "struck through": "<strike>Tuesday</strike>",
    "highlighted": '<span style="background: #ffff00">Tuesday</span>',
    "1 pt larger": '<span style="font-size: 13pt">Tuesday</span>',
    "another font": '<font face="Liberation Sans">Tuesday</font>',
    "one red letter": 'Tuesda<font color="#ff0000">y</font>',
}


def measure_attempts(edit_name, source, end, right, wrong):
    """Yield whether each attempt is right, its name, and its largest distance as a share of what the draft allows."""
    files = FileViews(MemoryFiles({"end": end} | ({"source": source} if source else {})))
    sources = [files["source"]] if source else []
    reading, options = files["end"].best_reading, choose_options(files["end"], sources, sources)
    expected = READERS[reading].read(end, options)
    for is_right, attempts in ((True, right), (False, wrong)):
        for name, data in attempts.items():
            view, shares = READERS[reading].read(data, options), []
            for pattern, allowed in get_readings()[reading].traits.near.items():
                values = ([value for _, value in locate(each, parse_pointer(pattern), {})] for each in (expected, view))
                shares += [distance_between(*pair) / allowed for pair in zip(*values, strict=True)]
            yield is_right, f"{edit_name}: {name}", max(shares)


def draw_caption(photo, text, font_size, quality=90, spot_pixels=0):
    captioned = photo.copy()
    pen = ImageDraw.Draw(captioned)
    colour = "white" if photo.crop((60, 500, 300, 540)).resize((1, 1)).convert("L").tobytes()[0] < 140 else "black"
    pen.text((60, 500), text, font=ImageFont.load_default(font_size), fill=colour)
    if spot_pixels:
        box = (403, 203, 403 + spot_pixels, 203 + spot_pixels)
        captioned.paste(photo.crop(box).point(lambda level: (level + 128) % 256), box)
    return encoded(captioned, "JPEG", quality=quality)


def measure_pictures(paths):
    photos = [scene(seed, (900, 600)) for seed in range(4)]
    photos += [Image.open(path).convert("RGB").resize((900, 600)) for path in paths]
    for photo in photos:
        source = encoded(photo, "JPEG", quality=92)
        for size in (12, 16, 40):
            right = {f"quality {quality}": draw_caption(photo, "Lot 2026", size, quality) for quality in (30, 50, 75)}
            wrong = {
                f"other digit, quality {quality}": draw_caption(photo, "Lot 2028", size, quality)
                for quality in (50, 90)
            }
            wrong["6 pixel spot elsewhere"] = draw_caption(photo, "Lot 2026", size, spot_pixels=6)
            yield from measure_attempts(
                f"{size} pixel caption", source, draw_caption(photo, "Lot 2026", size), right, wrong
            )


def run_ffmpeg(directory, *arguments):
    """Return the content of the output file, which is the last of `arguments`."""
    subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments], cwd=directory, check=True)
    return (directory / arguments[-1]).read_bytes()


def iterate_sounds(directory):
    for voice in ("slt", "rms"):
        yield run_ffmpeg(directory, "-f", "lavfi", "-i", f"flite=voice={voice}:text={SPEECH}", "-t", "6", "source.wav")
    for seed in range(3):
        (directory / "source.wav").write_bytes(melody(seed, 6, 32000, overtones=seed, noise=seed * 0.05))
        yield (directory / "source.wav").read_bytes()


def measure_sound(directory):
    def filter_sound(filters, output="x.wav"):
        return run_ffmpeg(directory, "-i", "source.wav", "-af", f"{filters},pan=mono|c0=c0", *output.split())

    encodings = (
        "-b:a 128k x.mp3",
        "-b:a 32k x.mp3",
        "-ar 44100 -write_xing 0 x.mp3",
        "-b:a 48k x.m4a",
        "-b:a 32k x.opus",
        "-q:a 1 x.ogg",
    )
    for source in iterate_sounds(directory):
        silence = MUTE.format(2, 2.5)
        right = {encoding: filter_sound(silence, encoding) for encoding in encodings}
        right |= {f"{more} s wider": filter_sound(MUTE.format(2 - more, 2.5 + more)) for more in (0.01, 0.03)}
        wrong = {
            "0.15 s later": filter_sound(MUTE.format(2.15, 2.65)),
            "0.15 s shorter": filter_sound(MUTE.format(2, 2.35)),
            "only 20 dB quieter": filter_sound("aeval='val(0)*(1-0.9*between(t,2,2.5))'"),
            "0.1 s silent elsewhere": filter_sound(f"{silence},{MUTE.format(4, 4.1)}"),
            "1 s 4 dB quieter elsewhere": filter_sound(f"{silence},aeval='val(0)*(1-0.37*between(t,4,5))'"),
        }
        yield from measure_attempts("silence", source, filter_sound(silence), right, wrong)
        right = {curve: filter_sound(f"afade=out:st=4:d=2:curve={curve}") for curve in ("qsin", "hsin")}
        wrong = {f"{seconds} s": filter_sound(f"afade=out:st={6 - seconds}:d={seconds}") for seconds in (1, 3)}
        yield from measure_attempts("fade of 2 s", source, filter_sound("afade=out:st=4:d=2"), right, wrong)


def measure_video(directory):
    def filter_video(filters, output="x.mp4"):
        return run_ffmpeg(directory, "-i", "source.mp4", "-vf", filters, *output.split())

    for seed in range(3):
        scene(seed, (640, 240)).save(directory / "scene.png")
        pan = f"crop=320:240:t*{seed * 15}:0,format=yuv420p"
        source = run_ffmpeg(directory, "-loop", "1", "-i", "scene.png", "-t", "6", "-vf", pan, "source.mp4")
        caption = DRAW_TEXT.format("Lot 2026", 2)
        encodings = ("-crf 18 x.mp4", "-crf 32 x.mp4", "-c:v mpeg4 -q:v 6 x.mp4", "-r 30 x.mp4")
        right = {encoding: filter_video(caption, encoding) for encoding in encodings}
        right["one frame later"] = filter_video(DRAW_TEXT.format("Lot 2026", 2.04))
        wrong = {
            "other digit": filter_video(DRAW_TEXT.format("Lot 2028", 2)),
            "0.4 s later": filter_video(DRAW_TEXT.format("Lot 2026", 2.4)),
            "12 pixel spot for 0.4 s": filter_video(
                f"{caption},drawbox=200:50:12:12:invert:fill:enable='between(t,5,5.4)'"
            ),
        }
        yield from measure_attempts("caption", source, filter_video(caption), right, wrong)


def measure_pdf(directory):
    words = {"plain": "Tuesday", **WORD_VARIANTS}
    for name, word in words.items():
        (directory / f"{name}.html").write_text(WRITER_DOCUMENT.format(word, "Keep the cupboard clear. " * 60))
    profile = f"-env:UserInstallation={directory.as_uri()}/profile"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", *(f"{name}.html" for name in words)]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    printed = {}
    for command in ("pdftocairo -pdf plain.pdf x.pdf", "gs -q -sDEVICE=pdfwrite -o x.pdf plain.pdf"):
        subprocess.run(command.split(), cwd=directory, check=True)
        printed[f"printed again by {command.split()[0]}"] = (directory / "x.pdf").read_bytes()
    wrong = {name: (directory / f"{name}.pdf").read_bytes() for name in WORD_VARIANTS}
    plain = (directory / "plain.pdf").read_bytes()
    yield from measure_attempts("export", None, plain, {}, wrong)
    yield from measure_attempts("copied page", plain + b"\n", plain, printed, {"red": wrong["red"]})


def print_report(measurements):
    shares = defaultdict(list)
    for is_right, name, share in measurements:
        shares[is_right, name].append(share)
    for (is_right, name), found in shares.items():
        correct_count = sum((share <= 1) == is_right for share in found)
        verdict = "pass" if is_right else "fail"
        print(f"{name:50} {verdict} {correct_count:2}/{len(found)}   {min(found):.2f} to {max(found):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks = {
            "pictures": measure_pictures(sys.argv[2:]),
            "sound": measure_sound(Path(scratch)),
            "video": measure_video(Path(scratch)),
            "pdf": measure_pdf(Path(scratch)),
        }
        print_report(benchmarks[sys.argv[1]])
