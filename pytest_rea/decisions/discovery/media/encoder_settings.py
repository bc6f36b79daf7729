"""The decision about what a program chooses as it writes a media file, such as a codec, a resolution or tags."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.changes.media_sources import MEDIA_READINGS, list_media_sources
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.option_parts import build_exemptions, get_file_name
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.discovery.part_options import PartOptions
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.questions import Decision, Option, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.documents import Document
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.reading_keys import get_reading_name
from pytest_rea.grading.similarity import distance_between
from pytest_rea.grading.values import ARRAYS, OBJECTS
from pytest_rea.readings.state import FileEntry
from pytest_rea.tasks.case import Case

# By the names that `Traits.choices` gives the settings.
ASPECTS_BY_SETTING = {
    "colour-mode": (Aspect.PALETTE,),
    "dpi": (Aspect.RESOLUTION,),
    "tags": (Aspect.METADATA,),
    "bookmarks": (Aspect.BOOKMARKS,),
    "page-labels": (Aspect.LABEL,),
    "codec": (Aspect.CODEC,),
    "sample-rate": (Aspect.SAMPLING,),
    "bit-depth": (Aspect.SAMPLING,),
    "frame-rate": (Aspect.SAMPLING,),
}
# The other names of values and keys, in the formats' own specifications.
ALIASES = {
    "h264": ("H.264", "x264", "AVC"),
    "hevc": ("H.265", "h265", "x265"),
    "mpeg4": ("MPEG-4", "Xvid"),
    "profile": ("ICC", "sRGB"),
    "frame_rate": ("frame rate", "frames per second"),
    "place": ("location",),
}
# A number in a prompt identifies these settings. "300 pixels wide" does not ask for 300 dpi.
NUMERIC_SETTINGS = ("bit-depth", "sample-rate")
MAX_VALUE_LENGTH = 60


class Setting(NamedTuple):
    name: str
    patterns: list[str]
    # The recorded values, and those of the file's sources.
    values: list[Any]
    source_values: list[Any]

    @property
    def is_used(self) -> bool:
        return bool(self.values or self.source_values)

    @property
    def part(self) -> Part:
        literals = [pattern.rpartition("/")[2] for pattern in self.patterns]
        # An array, such as an outline, repeats words of the content.
        for value in [value for value in self.values if not isinstance(value, ARRAYS)]:
            leaves = [leaf.value for leaf in Location(value).leaves()]
            literals += [leaf for leaf in leaves if isinstance(leaf, str) or self.name in NUMERIC_SETTINGS]
        for value in (*self.values, *self.source_values):
            literals += list(value) if isinstance(value, OBJECTS) else []
        literals += [alias for literal in literals for alias in ALIASES.get(literal, ())]
        # A picture is grey by its colours, in whichever mode it is stored.
        literals = [literal for literal in literals if literal not in ("greyscale", "rate", "label")]
        return Part(self.name, ASPECTS_BY_SETTING.get(self.name, ()), literals)

    def describe(self) -> str:
        if self.values and all(isinstance(value, ARRAYS) for value in self.values):
            return f"{sum(map(len, self.values))} {self.name}"
        distinct = dict.fromkeys(preview(value, MAX_VALUE_LENGTH).strip('"') for value in self.values)
        return f"{self.name} {' and '.join(distinct)}" if distinct else f"no {self.name}"


def is_kept(versions: Versions, pattern: str) -> bool:
    """Return whether the file had the recorded values at `pattern` before the edit."""
    values = list_values(versions.end, pattern)
    return versions.before is not None and bool(values) and values == list_values(versions.before, pattern)


def is_quantized(versions: Versions, sources: Sequence[FileEntry]) -> bool:
    """Return whether the edit only reduced a picture to a palette. No two programs choose the same colours."""
    end = versions.end
    if end.view.get("mode") != "indexed" or "likeness" not in end.view:
        return False
    for source in list_source_documents(versions, sources):
        has_other_pixels = source.view["mode"] != "indexed" and source.view.get("pixels") != end.view["pixels"]
        distance = distance_between(source.view["likeness"], end.view["likeness"])
        if has_other_pixels and distance <= end.traits.near["/likeness"]:
            return True
    return False


def list_source_documents(versions: Versions, sources: Sequence[FileEntry]) -> list[Document]:
    """Return the file before the edit, or for a new file those of `sources` that can be read."""
    if versions.before:
        return [versions.before]
    views = (source.readings[get_reading_name(str(versions.reading))]["view"] for source in sources)
    return [Document("json", view, False) for view in views if view]


def list_settings(versions: Versions, sources: Sequence[FileEntry]) -> list[Setting]:
    """Return the settings in which another program could write other values for the same request."""
    end = versions.end
    if not end.traits.choices:
        return []
    source_documents = list_source_documents(versions, sources)
    settings: dict[str, Setting] = {}
    for pattern, name in end.traits.choices.items():
        values = list_values(end, pattern)
        if not list_values(end, pattern.rpartition("/")[0]) or is_kept(versions, pattern):
            continue
        # A container such as MP3 has only the codec of its own name.
        if pattern.endswith("/codec") and values == list_values(end, "/container"):
            continue
        if pattern == "/mode" and is_quantized(versions, sources):
            continue
        # An earlier value may remain in a copy of the tags that the recording did not update either.
        if pattern.endswith("/conflicting_tags") and (values or is_kept(versions, pattern.replace("conflicting_", ""))):
            settings[pattern] = Setting(name, [pattern], [], [])
            continue
        setting = settings.setdefault(name, Setting(name, [], [], []))
        setting.patterns.append(pattern)
        setting.values.extend(values)
        setting.source_values.extend(value for source in source_documents for value in list_values(source, pattern))
    return list(settings.values())


def list_unused_setting_exemptions(case: Case, versions: Versions) -> list[Exemption]:
    """Return the exemptions for the settings that neither the end nor its source has, so that no request names them."""
    is_media = get_reading_name(str(versions.reading)) in MEDIA_READINGS
    settings = list_settings(versions, list_media_sources(case, versions.file) if is_media else [])
    patterns = [pattern for setting in settings if not setting.is_used for pattern in setting.patterns]
    return [Exemption("value", pattern, ExemptionReason.PROGRAMS_CHOICE) for pattern in patterns]


def discover_encoding(edit: Edit, sources: Sequence[FileEntry]) -> Iterator[Decision]:
    """Yield the decision about the settings that the edit did not keep, unless they are all that it changed."""
    settings = [setting for setting in list_settings(edit.versions, sources) if setting.is_used]
    patterns = [pattern for setting in settings for pattern in setting.patterns]
    coverage = Coverage(patterns)
    if not settings or all(coverage.covers(change.location) for change in edit.changes):
        return

    def list_exemptions(free_names: Collection[str]) -> list[Exemption]:
        free_settings = [setting for setting in settings if setting.name in free_names]
        return [Exemption("value", pattern) for setting in free_settings for pattern in setting.patterns]

    builder = PartOptions(
        [setting.part for setting in settings],
        list_exemptions,
        "They must be as recorded.",
        "The program may choose them. The file's format and content must match.",
        syntax="SETTING,...",
    )
    changed_names = [setting.name for setting in settings if setting.values and setting.values != setting.source_values]
    exact, keep, any_option = builder.list_options((changed_names or builder.names)[:1])
    question = (
        f"{get_file_name(edit)} was saved with {', '.join(setting.describe() for setting in settings)}. "
        "Does the request ask for any of these settings?"
    )
    options = [exact, keep, any_option]
    decision = Decision(edit.build_id("encoding"), "method", edit.versions.file, question, options, default="any")
    if len(settings) == 1:
        part = settings[0].part
        decision = replace(decision, options=[exact, any_option], aspects=part.aspects, literals=part.literals)
    yield decision


def discover_member_pixels(edit: Edit) -> Iterator[Decision]:
    """Yield the decision about the exact pixels of the lossless pictures that the edit wrote into an archive."""
    end = edit.versions.end
    if exemptions := build_exemptions(end, end.traits.inexact_after):
        yield Decision(
            edit.build_id("pixels"),
            "tolerance",
            edit.versions.file,
            f"Must the new pictures in {get_file_name(edit)} have exactly the recorded pixels?",
            [
                Option("exact", "Every pixel must be as recorded."),
                Option("similar", "They must look the same, as after another scaling method or filter.", exemptions),
            ],
            aspects=(Aspect.SIZE, Aspect.DARK, Aspect.LIGHT, Aspect.COLOUR, Aspect.CONTRAST, Aspect.SHARPNESS),
            when_mentioned="similar",
        )
