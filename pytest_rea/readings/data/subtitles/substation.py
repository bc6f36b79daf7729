"""Reads SubStation Alpha (`.ssa`) and Advanced SubStation Alpha (`.ass`) with pysubs2."""

import warnings
from collections.abc import Iterator

import pysubs2
from pysubs2.formats.substation import EVENT_FORMAT_LINE, STYLE_FORMAT_LINE

from pytest_rea.readings.data.subtitles.cues import format_time
from pytest_rea.readings.normalization import Json, digest, number, present
from pytest_rea.views.limits import Unreadable

# The line prefixes that pysubs2 reads in each section.
PARSED_PREFIXES = {"[events]": ("Dialogue:", "Comment:"), "[v4+ styles]": ("Style:",), "[v4 styles]": ("Style:",)}
# Sections that pysubs2 reads whole. The last two hold an editor's state.
PARSED_SECTIONS = ("[script info]", "[fonts]", "[graphics]", "[aegisub project garbage]", "[aegisub project]")


def convert_style(style: pysubs2.SSAStyle) -> Json:
    fields: Json = {}
    for name, value in style.as_dict().items():
        if isinstance(value, pysubs2.Color):
            fields[name] = f"#{value.r:02x}{value.g:02x}{value.b:02x}"
            fields |= present(**{f"{name}_transparency": value.a})
        elif isinstance(value, bool | str):
            fields[name] = value
        else:
            fields[name] = number(float(value))
    return fields


def convert_event(event: pysubs2.SSAEvent) -> Json:
    cue = {"start": format_time(event.start), "end": format_time(event.end), "text": event.text, "style": event.style}
    margins = present(left=event.marginl, right=event.marginr, vertical=event.marginv)
    return cue | present(
        speaker=event.name, layer=event.layer, effect=event.effect, margins=margins, comment=event.is_comment
    )


def list_unparsed_lines(text: str, format_name: str) -> Iterator[str]:
    """Yield the lines that pysubs2 skips, with their section. It assumes the standard `Format:` lines."""
    standard_formats = {line[format_name].replace(" ", "").lower() for line in (EVENT_FORMAT_LINE, STYLE_FORMAT_LINE)}
    section = ""
    for line in filter(None, map(str.strip, text.split("\n"))):
        if line.startswith("[") and line.endswith("]"):
            section = line.lower()
            continue
        is_parsed = section in PARSED_SECTIONS or line.startswith(PARSED_PREFIXES.get(section, ()))
        is_standard_format = section in PARSED_PREFIXES and line.replace(" ", "").lower() in standard_formats
        if not is_parsed and not is_standard_format:
            yield f"{section} {line}".strip()


def parse_substation(text: str) -> Json:
    format_name = "ssa" if "[v4 styles]" in text.lower() else "ass"
    try:
        # pysubs2 warns where it replaces a malformed field with its default.
        with warnings.catch_warnings(action="error"):
            script = pysubs2.SSAFile.from_string(text, format_name)
    except (Warning, pysubs2.Pysubs2Error) as error:
        raise Unreadable(f"not SubStation Alpha: {str(error).removesuffix(', using default')}") from None
    embedded_files = script.fonts_opaque | script.graphics_opaque
    return {
        "format": format_name,
        "info": dict(script.info),
        "styles": {name: convert_style(style) for name, style in script.styles.items()},
        "cues": list(map(convert_event, script.events)),
    } | present(
        attachments={name: digest("".join(lines).encode()) for name, lines in embedded_files.items()},
        unparsed=list(list_unparsed_lines(text, format_name)),
    )
