"""Pictures and sounds from a seed, and a guard's verdict on two files."""

import io
import math
import random
import wave
from array import array

from PIL import Image, ImageDraw

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.readings import get_readings
from pytest_rea.readings.state import FileViews
from pytest_rea.views.files import MemoryFiles


def encoded(picture, kind="PNG", **options):
    stream = io.BytesIO()
    picture.save(stream, kind, **options)
    return stream.getvalue()


def scene(seed, size=(300, 200)):
    """Soft patches of colour, with shapes and thin lines over them."""
    chance = random.Random(seed)
    picture = Image.frombytes("RGB", (4, 3), chance.randbytes(36)).resize(size, Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(picture)
    for _ in range(12):
        x, y, colour = chance.uniform(0, size[0]), chance.uniform(0, size[1]), tuple(chance.randbytes(3))
        pen.regular_polygon((x, y, size[1] * chance.uniform(0.03, 0.15)), chance.randint(3, 8), fill=colour)
        pen.line((x, y, chance.uniform(0, size[0]), chance.uniform(0, size[1])), fill=colour, width=size[1] // 200)
    return picture


def melody(seed, seconds, rate=16000, overtones=1, noise=0.0):
    """A WAV file of plucked notes."""
    chance, samples = random.Random(seed), array("h")
    while len(samples) < seconds * rate:
        step = 2 * math.pi * 220 * 2 ** (chance.randint(0, 24) / 12) / rate
        length = int(rate * chance.choice([0.15, 0.25, 0.5]))
        for at in range(length):
            tone = sum(math.sin(step * at * order) / order for order in range(1, overtones + 2))
            samples.append(int(9000 * (tone * (1 - 0.8 * at / length) + chance.gauss(0, noise))))
    stream = io.BytesIO()
    with wave.open(stream, "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(samples[: int(seconds * rate)].tobytes())
    return stream.getvalue()


def guard(reading, before, after, name="file", open_choices=False):
    """The verdict of `unchanged`, with the options that the reading's traits give it."""
    traits = get_readings()[reading].traits
    check = {"kind": "unchanged", "file": name, "reading": reading, "near": traits.near, "unordered": traits.unordered}
    if open_choices:
        check["ignore"] = list(traits.choices)
    seed, attempt = (FileViews(MemoryFiles({name: data})) for data in (before, after))
    return evaluate(check, attempt, Baseline(seed))
