"""Reads the saved state of an Audacity project. The `autosave` table holds unsaved edits, and is not read."""

import math
from collections.abc import Mapping
from typing import Any

from pytest_rea.readings.media.audacity.binary_xml import Element, parse_binary_xml
from pytest_rea.readings.normalization import Json, digest, number, present
from pytest_rea.views.limits import MIB, Unreadable, refuse_past

# Clips share blocks, and a silent block is only a length, so a small file can describe any number of samples.
MAX_CLIP_BYTES = 256 * MIB
MAX_PROJECT_BYTES = 1024 * MIB
SAMPLE_FORMATS = {0x20001: "int16", 0x40001: "int24", 0x4000F: "float32"}
MIN_GAIN = 1e-6


def list_rows(tables: Mapping[str, Any], name: str) -> list[Json]:
    table = tables[name]
    if "error" in table:
        raise Unreadable(f"its table {name}: {table['error']}")
    if table["truncated"]:
        raise Unreadable(f"its table {name} is over the limit of rows")
    return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]


def decode_blob(cell: object) -> bytes:
    if not isinstance(cell, dict):
        raise ValueError("a cell is not a blob")
    return bytes.fromhex(cell["blob_hex"])


def round_seconds(seconds: float) -> float:
    return number(round(seconds, 4))


class SampleBlocks:
    def __init__(self, tables: Mapping[str, Any]) -> None:
        rows = list_rows(tables, "sampleblocks")
        self.blocks = {str(row["blockid"]): decode_blob(row["samples"]) for row in rows}
        self.byte_count = 0

    def read_samples(self, sequence: Element, sample_size: int) -> bytearray:
        """Return the samples of all blocks of `sequence`. A negative block id is the length of a silence."""
        samples = bytearray()
        for block in sequence.list_children("waveblock"):
            block_id = int(block.get_number("blockid"))
            size = len(self.blocks[str(block_id)]) if block_id > 0 else -block_id * sample_size
            self.byte_count += size
            refuse_past(MAX_CLIP_BYTES, len(samples) + size, "the size of a clip")
            refuse_past(MAX_PROJECT_BYTES, self.byte_count, "the size of its clips")
            samples += self.blocks[str(block_id)] if block_id > 0 else bytes(size)
        if len(samples) != sequence.get_number("numsamples") * sample_size:
            raise ValueError("the blocks of a clip do not add up to its numsamples")
        return samples


def read_envelope(owner: Element) -> list[Json]:
    points = [point for envelope in owner.list_children("envelope") for point in envelope.children]
    return [
        {"time": round_seconds(point.get_number("t")), "value": number(round(point.get_number("val"), 4))}
        for point in points
    ]


def read_clip(clip: Element, rate: float, blocks: SampleBlocks) -> Json:
    """Return the part of `clip` that plays, so that trimming it and deleting its end read the same."""
    if clip.get_number("clipStretchRatio", 1) != 1:
        raise Unreadable("a stretched clip is not read")
    sequence = clip.list_children("sequence")[0]
    sample_format = int(sequence.get_number("sampleformat"))
    format_name = SAMPLE_FORMATS[sample_format]
    sample_size = sample_format >> 16
    samples = blocks.read_samples(sequence, sample_size)
    start_index = max(0, round(clip.get_number("trimLeft", 0) * rate))
    end_index = max(start_index, len(samples) // sample_size - round(clip.get_number("trimRight", 0) * rate))
    offset = clip.get_number("offset")
    return {
        "name": clip.get_text("name"),
        "start": round_seconds(offset + start_index / rate),
        "end": round_seconds(offset + end_index / rate),
        "format": format_name,
        "samples": digest(bytes(memoryview(samples)[start_index * sample_size : end_index * sample_size])),
    } | present(envelope=read_envelope(clip), pitch_cents=number(clip.get_number("centShift", 0)))


def list_effect_ids(owner: Element) -> list[str]:
    return [effect.get_text("id") for effects in owner.list_children("effects") for effect in effects.children]


def read_wave_track(track: Element, channel: str, blocks: SampleBlocks) -> Json:
    rate = track.get_number("rate")
    clips = [read_clip(clip, rate, blocks) for clip in track.list_children("waveclip")]
    gain = track.get_number("gain", track.get_number("volume", 1))
    return {
        "channel": channel,
        "rate": number(rate),
        "gain": number(round(20 * math.log10(max(gain, MIN_GAIN)), 2)),
        "pan": number(round(track.get_number("pan", 0), 3)),
        "mute": bool(track.get_number("mute", 0)),
        "solo": bool(track.get_number("solo", 0)),
        "clips": sorted(clips, key=lambda clip: clip["start"]),
    } | present(effects=list_effect_ids(track))


def read_labels(track: Element) -> list[Json]:
    labels = [
        (round_seconds(label.get_number("t")), round_seconds(label.get_number("t1")), label.get_text("title"))
        for label in track.list_children("label")
    ]
    return [{"title": title, "start": start, "end": end} for start, end, title in sorted(labels)]


def read_tracks(project: Element, blocks: SampleBlocks) -> list[Json]:
    tracks = []
    channel = "mono"
    for element in project.children:
        if not element.tag.endswith("track"):
            continue
        track: Json = {"name": element.get_text("name"), "type": element.tag.removesuffix("track")}
        if element.tag == "wavetrack":
            # A stereo track is stored as two, of which the first is linked.
            channel = "right" if channel == "left" else "left" if element.get_number("linked", 0) else "mono"
            track |= read_wave_track(element, channel, blocks)
        elif element.tag == "labeltrack":
            track["labels"] = read_labels(element)
        else:
            track |= present(envelope=read_envelope(element))
        tracks.append(track)
    return tracks


def read_project(tables: Mapping[str, Any]) -> Json:
    """Return the reading of a project, given the `tables` of its stored view."""
    rows = list_rows(tables, "project")
    if not rows:
        raise Unreadable("the project has never been saved")
    project = parse_binary_xml(decode_blob(rows[0]["dict"]) + decode_blob(rows[0]["doc"]))
    tags = [tag for element in project.list_children("tags") for tag in element.children]
    return {
        "rate": number(project.get_number("rate")),
        "tracks": read_tracks(project, SampleBlocks(tables)),
        "tags": dict(sorted((tag.get_text("name").lower(), tag.get_text("value")) for tag in tags)),
    } | present(effects=list_effect_ids(project))
