"""The `media/2` reading. It runs in a process of its own, where FFmpeg is given the bytes and may open nothing else."""

import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NotRequired, TypedDict, cast

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.subtitles.subtitle import AssSubtitle

from pytest_rea.readings.media.audio_video import PREFIXS
from pytest_rea.readings.media.audio_video.sound import Sound, SoundTrack
from pytest_rea.readings.media.audio_video.timeline import refuse_long
from pytest_rea.readings.media.audio_video.video import Video, VideoTrack
from pytest_rea.readings.media.image.perceptual_hash import likeness_of
from pytest_rea.readings.media.image.pixels import MAX_PIXELS, Decoder
from pytest_rea.readings.media.regions.options import DetailOptions, parse_options
from pytest_rea.readings.normalization import Json, digest, present
from pytest_rea.views.limits import Unreadable

MAX_TRACKS = 32
ONLY_THESE_BYTES = {"format_whitelist": ",".join(PREFIXS), "protocol_whitelist": "none"}
# What an encoder or a container says about itself.
ENCODERS_TAG = re.compile(
    r"encoder.*|encoded.by|software|major_brand|minor_version|compatible_brands|handler_name|vendor_id|creation_time"
    r"|language|duration|tlen|bps.*|number_of_.*|_statistics.*|itunsmpb|itunnorm|id3v2_priv.*|coding_history|time_ref.*"
)
# The dispositions that a person sets, apart from `default`.
TRACK_FLAGS = (
    "forced",
    "hearing_impaired",
    "visual_impaired",
    "comment",
    "original",
    "dub",
    "captions",
    "descriptions",
)


class Cue(TypedDict):
    start: float
    end: float
    # A digest, for subtitles that are pictures.
    text: str


class TrackProperties(TypedDict):
    """What every video, sound or subtitle track may have, besides its content."""

    language: NotRequired[str]
    title: NotRequired[str]
    default: NotRequired[bool]
    # Those of TRACK_FLAGS that are set.
    flags: NotRequired[list[str]]


class Subtitles(TrackProperties):
    cues: list[Cue]


class Media(TypedDict):
    container: str
    duration: float
    video: NotRequired[list[Video]]
    sound: NotRequired[list[Sound]]
    subtitles: NotRequired[list[Subtitles]]
    covers: NotRequired[list[dict[str, int | str]]]
    chapters: NotRequired[list[dict[str, float | str]]]
    attachments: NotRequired[list[dict[str, str]]]
    tags: NotRequired[dict[str, str]]


def get_container_name(container: InputContainer, data: bytes) -> str:
    """FFmpeg has one name for each family."""
    name = container.format.name.partition(",")[0]
    if name == "mov":
        return "mp4" if data[4:8] == b"ftyp" and data[8:12] != b"qt  " else "mov"
    return "webm" if name == "matroska" and b"webm" in data[:64] else name


def replace_invalid_utf8(text: str) -> str:
    """Replace bytes that are not UTF-8 with U+FFFD. PyAV returns them as lone surrogates, which cannot be encoded."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def read_tags(metadata: Mapping[str, str]) -> dict[str, str]:
    """Return the non-empty tags by lowercase name, without those that describe the encoder."""
    tags = {}
    for key, value in metadata.items():
        name = replace_invalid_utf8(key).lower()
        if value and not ENCODERS_TAG.fullmatch(name):
            tags[name] = replace_invalid_utf8(value)
    # A player shows track 01 as track 1.
    return tags | {key: re.sub(r"\b0+(?=\d)", "", tags[key]) for key in ("track", "disc") if key in tags}


def is_default_track(stream: Stream, siblings: Sequence[Stream]) -> bool:
    """Return whether a player selects `stream` among `siblings` because of its flag.

    Without any flag it selects the first video and sound track, so muxers flag those or not as they please.
    """
    flagged = [sibling.index for sibling in siblings if Disposition.default in sibling.disposition]
    if stream.type != "subtitle" and stream.index == siblings[0].index:
        return False
    return flagged[:1] == [stream.index]


def read_properties(stream: Stream, siblings: Sequence[Stream]) -> Json:
    """Return the TrackProperties of `stream`. `siblings` are all the streams of its type."""
    # Ogg keeps the file's title in the track. MP4 calls a track's title its name.
    tags = {} if stream.container.format.name == "ogg" else read_tags(stream.metadata)
    return present(
        language=stream.language != "und" and replace_invalid_utf8(stream.language or ""),
        title=tags.get("title") or tags.get("name"),
        default=is_default_track(stream, siblings),
        flags=[flag for flag in TRACK_FLAGS if Disposition[flag] in stream.disposition],
    )


def read_cue(packet: av.Packet[Any], start: float) -> Cue | None:
    parts = packet.decode()
    if not parts or packet.pts is None or packet.time_base is None:
        return None
    lines = [part.dialogue.decode(errors="replace") for part in parts if isinstance(part, AssSubtitle)]
    begins = float(packet.pts * packet.time_base) - start
    ends = begins + float((packet.duration or 0) * packet.time_base)
    return Cue(start=round(begins, 2), end=round(ends, 2), text="\n".join(lines) if lines else digest(bytes(packet)))


def read_cover(packet: av.Packet[Any]) -> dict[str, int | str]:
    picture = Decoder().decode_first_frame(bytes(packet))
    return {"width": picture.width, "height": picture.height, "likeness": likeness_of(picture)}


class Tracks:
    def __init__(self, container: InputContainer, options: DetailOptions) -> None:
        streams = container.streams
        if len(streams) > MAX_TRACKS:
            raise Unreadable(f"it has more than {MAX_TRACKS} tracks")
        for stream in (*streams.audio, *streams.video, *streams.subtitles):
            if stream.codec_context is None:
                raise Unreadable(f"its {stream.type} track is in a codec that cannot be decoded")
            stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        self.start = (container.start_time or 0) / av.time_base
        moving = [stream for stream in streams.video if Disposition.attached_pic not in stream.disposition]
        self.video = {
            stream.index: VideoTrack(stream, self.start, options.select_regions(has_box=True)) for stream in moving
        }
        self.sound = {
            stream.index: SoundTrack(stream, self.start, options.select_regions(has_box=False))
            for stream in streams.audio
        }
        self.cues: dict[int, list[Cue]] = {stream.index: [] for stream in streams.subtitles}
        self.covers: list[dict[str, int | str]] = []

    def add(self, packet: av.Packet[Any]) -> None:
        stream = packet.stream
        if stream is None:
            return
        index = stream.index
        if track := self.video.get(index) or self.sound.get(index):
            for frame in packet.decode():
                track.add(frame)
        elif packet.size and stream.type == "video":
            self.covers.append(read_cover(packet))
        elif packet.size and index in self.cues and (cue := read_cue(packet, self.start)):
            self.cues[index].append(cue)


def read_container(container: InputContainer, data: bytes, options: DetailOptions) -> Media:
    refuse_long((container.duration or 0) / av.time_base)
    tracks, streams = Tracks(container, options), container.streams
    for packet in container.demux():
        # Players skip a bad packet too, and a file that was cut without encoding often opens with one.
        with suppress(av.InvalidDataError):
            tracks.add(packet)
    video = [
        {**track.build_reading(), **read_properties(track.stream, streams.video)} for track in tracks.video.values()
    ]
    sound = [
        {**track.build_reading(), **read_properties(track.stream, streams.audio)} for track in tracks.sound.values()
    ]
    ends = [track.timeline.now for track in tracks.video.values()]
    ends += [track.timeline.now for track in tracks.sound.values()]
    if not any(ends):
        raise Unreadable("it holds no sound or video that can be decoded")
    # Ogg keeps its tags in the track.
    tags = read_tags(streams[0].metadata) if container.format.name == "ogg" else {}
    optional = present(
        video=video,
        sound=sound,
        subtitles=[
            {"cues": cues, **read_properties(streams[index], streams.subtitles)} for index, cues in tracks.cues.items()
        ],
        covers=tracks.covers,
        chapters=[
            {
                "title": replace_invalid_utf8(part["metadata"].get("title", "")),
                "start": round(float(part["start"] * (part["time_base"] or 0)), 2),
            }
            for part in container.chapters()
        ],
        attachments=[
            {"name": replace_invalid_utf8(str(stream.name)), "content": digest(stream.data)}
            for stream in streams.attachments
        ],
        tags=tags | read_tags(container.metadata),
    )
    return cast(Media, {"container": get_container_name(container, data), "duration": round(max(ends), 2), **optional})


def read(data: bytes, options: Mapping[str, Any] | None = None) -> Media:
    try:
        with av.open(io.BytesIO(data), "r", container_options=ONLY_THESE_BYTES) as container:
            return read_container(container, data, parse_options(options))
    except av.FFmpegError as error:
        raise Unreadable(f"it is damaged: {error.strerror}") from None
