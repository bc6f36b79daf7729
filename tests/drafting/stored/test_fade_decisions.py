"""The decision about the length of a fade."""

import wave
from io import BytesIO

import numpy as np

from tests.drafting.answered_drafts import get_choice

RATE, DURATION = 8000, 10
TIMES = np.arange(RATE * DURATION) / RATE
FILE = "Music/jingle.wav"


def build_sound(fade_out=0.0, fade_in=0.0, curve=np.asarray, pitch=220):
    """Return a WAV file of notes with fades of the given seconds."""
    samples = np.sin(2 * np.pi * pitch * (1 + TIMES * 2 // 1 % 5 / 4) * TIMES) * (1 - TIMES % 0.5)
    for seconds, distances in ((fade_in, TIMES), (fade_out, DURATION - TIMES)):
        if seconds:
            samples *= curve(np.minimum(distances / seconds, 1))
    stream = BytesIO()
    with wave.open(stream, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 15000).astype("<i2").tobytes())
    return stream.getvalue()


def test_a_stated_fade_length_is_required(drafted):
    task = drafted("Fade out the last two seconds.", build_sound(), build_sound(2), FILE)
    assert "a fade out of about 2.0 s" in get_choice(task, "fade-length").decision.question
    quarter_sine = build_sound(2, curve=lambda progress: np.sin(progress * np.pi / 2))
    task.separates([quarter_sine], [build_sound(1.5), build_sound(2.5)])


def test_an_unstated_fade_length_is_open_within_bounds(drafted):
    task = drafted("Make the jingle fade in and out.", build_sound(), build_sound(2, 2), FILE)
    wrong = [build_sound(2), build_sound(2, 2, pitch=330), build_sound(2, 2, curve=np.floor)]
    task.separates([build_sound(3.5, 1.2)], wrong)
