"""How often the default distances tell another encoding from another content, on generated pairs.

Usage: python -m tests.benchmarks.likeness pictures|sound|video [PHOTO...]     Sound and video need ffmpeg.
"""

import io
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.similarity import distance_between
from pytest_rea.readings import get_readings
from pytest_rea.readings.media.audio_video import container
from pytest_rea.readings.media.image import picture
from tests.readings.media_files import encoded, melody, scene

SAME_SOUND = {
    "mp3 128k": "-b:a 128k x.mp3",
    "mp3 24k, 16 kHz, padded": "-b:a 24k -ar 16000 -write_xing 0 x.mp3",
    "mp3 variable, 22 kHz": "-q:a 7 -ar 22050 x.mp3",
    "aac 48k": "-b:a 48k x.m4a",
    "opus 32k": "-b:a 32k x.opus",
    "vorbis": "-q:a 1 x.ogg",
    "flac, 48 kHz": "-ar 48000 x.flac",
}
OTHER_SOUND = {
    "reversed": "-af areverse x.wav",
    "3 dB quieter": "-af volume=-3dB x.wav",
    "faded out": "-af afade=out:st=4:d=1 x.wav",
    "half a second muted": "-af volume=0:enable='between(t,2,2.5)' x.wav",
    "a semitone higher": "-af asetrate=46722,aresample=44100,atempo=0.9439 x.wav",
}
SAME_VIDEO = {
    "h264 crf 32": "-crf 32 x.mp4",
    "mpeg4": "-c:v mpeg4 -q:v 8 x.mp4",
    "mpeg4 in avi": "-c:v mpeg4 -q:v 5 -bf 2 x.avi",
    "vp8": "-c:v libvpx -b:v 300k -deadline realtime x.webm",
    "15 frames a second": "-r 15 x.mp4",
    "half the size": "-vf scale=160:120:flags=bilinear x.mp4",
    "mjpeg": "-c:v mjpeg -q:v 5 x.mov",
}
OTHER_VIDEO = {
    "flipped": "-vf hflip x.mp4",
    "grey": "-vf hue=s=0 x.mp4",
    "reversed": "-vf reverse x.mp4",
    "cropped by 5%": "-vf crop=304:228:16:12,scale=320:240 x.mp4",
    "faded out": "-vf fade=out:st=4:d=1 x.mp4",
}
LATER = {"cut 0.03 s later": (True, 0.03), "cut 0.5 s later": (False, 0.5), "cut 1 s later": (False, 1)}


def excess(name, one, other):
    """The greatest distance between two readings' near values, as a multiple of what is allowed."""
    shares = []
    for pattern, allowed in get_readings()[name].traits.near.items():
        ours, theirs = (locate(reading, parse_pointer(pattern), {}) for reading in (one, other))
        shares += [distance_between(a, b) / allowed for (_, a), (_, b) in zip(ours, theirs, strict=True)]
    return max(shares)


def picture_pairs(photos):
    for source in [*(scene(seed, (900, 600)) for seed in range(10)), *(Image.open(p).convert("RGB") for p in photos)]:
        for share in (0.3, 0.75):
            size = round(source.width * share), round(source.height * share)
            base = source.resize(size, Image.Resampling.LANCZOS)
            marked = base.copy()
            ImageDraw.Draw(marked).circle((size[0] * 0.4, size[1] * 0.4), size[0] * 0.02, "magenta")
            same = {f"JPEG quality {quality}": encoded(base, "JPEG", quality=quality) for quality in (30, 70, 97)}
            same["WebP quality 60"] = encoded(base, "WEBP", quality=60)
            for method in ("NEAREST", "BILINEAR", "BICUBIC"):
                same[method.lower()] = encoded(source.resize(size, Image.Resampling[method]), "JPEG", quality=80)
            other = {
                "flipped": ImageOps.mirror(base),
                "cropped by 2%": source.resize(size, box=(source.width * 0.02, source.height * 0.02, *source.size)),
                "10% darker": ImageEnhance.Brightness(base).enhance(0.9),
                "a spot of 4%": marked,
                "blurred by 2 pixels": base.filter(ImageFilter.GaussianBlur(2)),
            }
            if (grey := base.convert("L").convert("RGB")) != base:
                other["grey"] = grey
            reference = picture.read(encoded(base, "JPEG", quality=90))
            for name, data in same.items():
                yield True, name, excess("image/3", reference, picture.read(data))
            for name, changed in other.items():
                yield False, name, excess("image/3", reference, picture.read(encoded(changed, "JPEG", quality=90)))


def cut(source, start, options):
    command = ["ffmpeg", "-v", "error", "-y", "-ss", str(start), "-t", "5", "-i", source, *options.split()]
    subprocess.run(command, cwd=source.parent, check=True)
    return container.read((source.parent / command[-1]).read_bytes())


def clip_pairs(sources, plain, same, other):
    for source in sources:
        reference = cut(source, 1, plain)
        for is_same, options_by_name in ((True, same), (False, other)):
            for name, options in options_by_name.items():
                yield is_same, name, excess("media/2", reference, cut(source, 1, options))
        for name, (is_same, delay) in LATER.items():
            yield is_same, name, excess("media/2", reference, cut(source, 1 + delay, plain))


def sound_sources(folder):
    for seed in range(12):
        (folder / "source.wav").write_bytes(melody(seed, 8, 44100, overtones=seed % 4, noise=seed % 3 * 0.04))
        yield folder / "source.wav"


def video_sources(folder):
    for seed in range(8):
        backdrop, speed, frames = scene(seed, (480, 240)), random.Random(seed).uniform(0.6, 1.4), io.BytesIO()
        for index in range(200):
            left = index * 0.6 * (seed % 2)
            frame = backdrop.resize((320, 240), box=(left, 0, left + 320, 240))
            ImageDraw.Draw(frame).circle((20 + index * speed, 120), 10 + seed, "white", "black", 2)
            frames.write(frame.tobytes())
        command = "ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s 320x240 -i - -pix_fmt yuv420p -crf 12 source.mp4"
        subprocess.run(command.split(), input=frames.getvalue(), cwd=folder, check=True)
        yield folder / "source.mp4"


def report(pairs):
    shares = defaultdict(list)
    for is_same, name, share in pairs:
        shares[is_same, name].append(share)
    for (is_same, name), found in shares.items():
        right = sum((share <= 1) == is_same for share in found)
        verdict = "near" if is_same else "apart"
        print(f"{name:26} {verdict:5} {right:3}/{len(found)}   {min(found):.2f} to {max(found):.2f} of the distance")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measures = {
            "pictures": picture_pairs(sys.argv[2:]),
            "sound": clip_pairs(sound_sources(Path(scratch)), "x.wav", SAME_SOUND, OTHER_SOUND),
            "video": clip_pairs(video_sources(Path(scratch)), "x.mp4", SAME_VIDEO, OTHER_VIDEO),
        }
        report(measures[sys.argv[1]])
