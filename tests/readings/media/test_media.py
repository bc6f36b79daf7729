import io
import wave
from array import array
from functools import cache
from itertools import chain

import av
import pytest
from PIL import ImageDraw, ImageOps

from pytest_rea.readings.media.audio_video import container
from pytest_rea.views.limits import Unreadable
from tests.readings.files import read_as, readings_for
from tests.readings.media_files import guard, melody, scene

TUNE = melody(1, 3)


def add_sound(output, codec, source, rate=16000):
    with av.open(io.BytesIO(source)) as sound:
        layout = "stereo" if sound.streams.audio[0].codec_context.layout.nb_channels == 2 else "mono"
        stream = output.add_stream(codec, rate=rate, layout=layout)
        return [packet for frame in (*sound.decode(audio=0), None) for packet in stream.encode(frame)]


def convert_media(source, kind, codec, rate=16000, options=None, **tags):
    data = io.BytesIO()
    with av.open(data, "w", kind, options=options) as output:
        output.metadata.update(tags)
        output.mux(add_sound(output, codec, source, rate))
    return data.getvalue()


@cache
def clip(codec="libx264", start=0, alter=None, sound=TUNE, turn=0):
    """Three seconds of a ball that crosses a scene."""
    data, backdrop = io.BytesIO(), scene(1, (160, 120))
    with av.open(data, "w", "mp4") as output:
        stream = output.add_stream(codec, rate=10, width=160, height=120)
        if turn:
            stream.set_display_rotation(turn)
        packets = add_sound(output, "aac", sound) if sound else []
        for index in range(30):
            picture = backdrop.copy()
            ImageDraw.Draw(picture).circle((10 + 3 * (index + 10 * start), 60), 9, "white", "black")
            packets += stream.encode(av.VideoFrame.from_image(alter(picture) if alter else picture))
        output.mux([*packets, *stream.encode(None)])
    return data.getvalue()


def build_stereo_sound(left, right):
    samples = [array("h", source[44:]) for source in (left, right)]
    stream = io.BytesIO()
    with wave.open(stream, "wb") as sound:
        sound.setparams((2, 2, 16000, 0, "NONE", ""))
        sound.writeframes(array("h", chain(*zip(*samples, strict=True))).tobytes())
    return stream.getvalue()


def test_swapped_channels_differ_and_another_encoder_does_not():
    original, swapped = build_stereo_sound(TUNE, melody(2, 3)), build_stereo_sound(melody(2, 3), TUNE)
    assert "left_likeness" in guard("media/2", original, swapped).found
    assert guard(
        "media/2",
        convert_media(original, "mp3", "mp3", 32000),
        convert_media(original, "mp3", "mp3", 16000),
        open_choices=True,
    ).passed


def test_a_clip():
    reading = read_as("media/2", "clip.mp4", clip())
    assert (reading["container"], round(reading["duration"])) == ("mp4", 3)
    assert reading["video"][0].items() >= {"codec": "h264", "width": 160, "height": 120, "frame_rate": 10}.items()
    assert reading["sound"][0].items() >= {"codec": "aac", "rate": 16000, "channels": 1}.items()


def test_a_clip_survives_another_codec():
    assert guard("media/2", clip(), clip("mpeg4"), open_choices=True).passed
    assert "codec" in guard("media/2", clip(), clip("mpeg4")).found


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ({"start": 1}, "video track 1 likeness"),
        ({"alter": ImageOps.mirror}, "video track 1 likeness"),
        ({"turn": 90}, "video track 1 width"),
        ({"sound": melody(2, 3)}, "sound track 1 likeness"),
        ({"sound": None}, "was lost from /sound"),
    ],
    ids=["later", "flipped", "turned", "other sound", "silent"],
)
def test_a_guard_sees(changes, found):
    assert found in guard("media/2", clip(), clip(**changes)).found


def test_a_sound_survives_another_rate_and_an_encoders_padding():
    padded = convert_media(TUNE, "mp3", "libmp3lame", options={"write_xing": "0"})
    assert guard("media/2", convert_media(TUNE, "mp3", "libmp3lame", 44100), padded, open_choices=True).passed


@pytest.mark.parametrize(
    ("kind", "codec"), [("mp3", "libmp3lame"), ("flac", "flac"), ("ogg", "libopus"), ("webm", "libopus")]
)
def test_tags_are_alike_in_any_container(kind, codec):
    reading = container.read(convert_media(TUNE, kind, codec, title="Kite", artist="Zoë"))
    assert (reading["container"], reading["tags"]) == (kind, {"title": "Kite", "artist": "Zoë"})


@pytest.mark.parametrize(("kind", "codec"), [("wav", "pcm_s16le"), ("mp3", "libmp3lame"), ("matroska", "flac")])
def test_tag_bytes_that_are_not_utf8_are_replaced(kind, codec):
    data = convert_media(TUNE, kind, codec, title="Caf? noir").replace(b"Caf?", b"Caf\xe9")
    assert container.read(data)["tags"] == {"title": "Caf\ufffd noir"}


def test_a_playlist_is_not_followed(tmp_path):
    (tmp_path / "tune.wav").write_bytes(TUNE)
    playlist = f"ffconcat version 1.0\nfile {tmp_path / 'tune.wav'}\n".encode()
    assert readings_for("tune.mp3", playlist) == []
    with pytest.raises(Unreadable, match="damaged"):
        container.read(playlist)


def test_a_clip_that_is_cut_short_is_unreadable():
    with pytest.raises(Unreadable, match="damaged"):
        read_as("media/2", "clip.mp4", clip()[:2000])
