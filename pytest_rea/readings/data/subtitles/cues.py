"""Parses SubRip and WebVTT, whose cues are blocks of lines between blank lines.

pysubs2 is not used for these formats. It takes any line with two times for a cue's timing, so it accepts files that
players refuse, and it drops cue numbers, identifiers and settings.
"""

import re

from pytest_rea.readings.normalization import Json, present

SUBRIP_TIME = r"(\d{1,3}):([0-5]\d):([0-5]\d),(\d{3})"
WEBVTT_TIME = r"(?:(\d{1,3}):)?([0-5]\d):([0-5]\d)\.(\d{3})"
SUBRIP_TIMING = re.compile(rf"{SUBRIP_TIME}[ \t]+-->[ \t]+{SUBRIP_TIME}([ \t].*)?")
WEBVTT_TIMING = re.compile(rf"{WEBVTT_TIME}[ \t]+-->[ \t]+{WEBVTT_TIME}([ \t].*)?")
STYLE_TAG = re.compile(r"</?[IBU]>")
# A style that is closed at the end of one line and opened again at the start of the next.
REOPENED_TAG = re.compile(r"</([ibu])>\n<\1>")


def format_time(milliseconds: int) -> str:
    """Return a time such as `00:01:02.500`."""
    seconds, fraction = divmod(abs(milliseconds), 1000)
    sign = "-" if milliseconds < 0 else ""
    return f"{sign}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{fraction:03}"


def convert_time(hours: str, minutes: str, seconds: str, fraction: str) -> str:
    return f"{int(hours or 0):02}:{minutes}:{seconds}.{fraction}"


def split_blocks(text: str) -> list[list[str]]:
    blocks = re.split(r"\n{2,}", "\n".join(line.rstrip(" \t") for line in text.split("\n")).strip("\n"))
    return [block.split("\n") for block in blocks if block]


def parse_cue(lines: list[str], timing_pattern: re.Pattern[str]) -> Json:
    """Return the cue in the block `lines`. A block without a valid timing line is returned as `unparsed`."""
    identifier = "" if "-->" in lines[0] else lines[0]
    timing_line, *text_lines = lines[bool(identifier) :] or [""]
    timing = timing_pattern.fullmatch(timing_line)
    if timing is None:
        return {"unparsed": "\n".join(lines)}
    groups = timing.groups("")
    text = STYLE_TAG.sub(lambda tag: tag[0].lower(), "\n".join(text_lines))
    cue = {"start": convert_time(*groups[:4]), "end": convert_time(*groups[4:8]), "text": REOPENED_TAG.sub("\n", text)}
    return cue | present(id=identifier, settings=" ".join(sorted(groups[8].split())))


def parse_subrip(text: str) -> Json:
    cues = [parse_cue(lines, SUBRIP_TIMING) for lines in split_blocks(text)]
    is_misnumbered = False
    for index, cue in enumerate(cues, 1):
        if cue.get("id", "").isdecimal():
            is_misnumbered |= cue.pop("id").lstrip("0") != str(index)
        elif "unparsed" not in cue:
            cue["unnumbered"] = True
    return {"format": "srt", "cues": cues} | present(misnumbered=is_misnumbered)


def parse_webvtt(text: str) -> Json:
    header, *blocks = split_blocks(text) or [[""]]
    cues: list[Json] = []
    other_blocks = []
    for lines in blocks:
        if re.match(r"(?:NOTE|STYLE|REGION)(?!\S)", lines[0]):
            other_blocks.append("\n".join(lines))
            continue
        cue = parse_cue(lines, WEBVTT_TIMING)
        # WebVTT needs no cue numbers, so converters differ in whether they keep those of SubRip.
        if cue.get("id", "").isdecimal() and "::cue(#" not in text:
            del cue["id"]
        cues.append(cue)
    # The signature must be the first bytes of the file.
    header_text = "\n".join(header) if text.startswith("WEBVTT") else f"(no WEBVTT signature) {header[0]}"
    return {"format": "vtt", "header": header_text, "cues": cues} | present(other_blocks=other_blocks)
