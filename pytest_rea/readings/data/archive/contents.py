"""The `members` option of the `archive` reading, which names members to read by their own readings."""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from pytest_rea.grading.traits import Traits
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.formats import Source, unpacked
from pytest_rea.views.limits import WHOLE, Unreadable

MAX_MEMBERS_READ = 50
# Members may be read in an archive, and in an archive inside that one.
MAX_ARCHIVE_DEPTH = 2
# The key of a member's content if it has no reading.
STORED_VIEW_KEY = "view"
PLACEHOLDER_NUMBER = re.compile(r"(?<=\{)\d+")


def get_content_key(reading_name: str) -> str:
    """Return the key that holds a member's content in the reading `reading_name`: its name without the edition."""
    return reading_name.partition("/")[0]


def iterate_member_readings(options: Mapping[str, Any]) -> Iterator[str]:
    """Yield the name of each reading that an archive's `options` apply to a member, at any depth."""
    for fields in options.get("members", {}).values():
        if "reading" in fields:
            yield fields["reading"]
            yield from iterate_member_readings(fields.get("reading_options", {}))


def read_member(name: str, data: bytes, fields: Mapping[str, Any]) -> Json:
    """Return the content of a member in the reading that `fields` name, or why it has none.

    Raises:
        Unreadable: The reading needs an extra that is not installed, which is no fault of the member.
    """
    from pytest_rea.readings import get_readings

    reading = get_readings()[fields["reading"]] if "reading" in fields else None
    try:
        content = unpacked(data, WHOLE)
        compression = None if content is data else "gzip"
        file = OpenFile(Source(name.rpartition("/")[2], content, WHOLE, compression), name)
        if reading is None:
            return {STORED_VIEW_KEY: file.get_view()}
        options = fields.get("reading_options", {})
        return {get_content_key(reading.name): file.with_options(options).read_content(reading.name, options)}
    except Unreadable as error:
        if reading and reading.extra and str(error) == reading.extra.missing_message:
            raise
        return {"unreadable": str(error)}


def list_other_readings() -> list[Reading]:
    """Return the other built-in readings. The registry cannot, since it is being built when this is called."""
    from pytest_rea.readings import BUILT_IN_MODULES

    modules = [import_module(name) for name in BUILT_IN_MODULES if name != __package__]
    return [reading for module in modules for reading in module.rea_readings() if not reading.is_derived]


def nest_traits(outer: Traits, inner: Traits, prefix: str) -> Traits:
    """Return `outer` with those traits of `inner` that say what is equal, for a content at the pattern `prefix`."""
    nested: dict[str, Any] = {}
    for name in ("unordered", "derived", "bookkeeping", "results", "inexact_after"):
        nested[name] = (*getattr(outer, name), *(prefix + pattern for pattern in getattr(inner, name)))
    for name in ("choices", "near"):
        nested[name] = {
            **getattr(outer, name),
            **{prefix + pattern: value for pattern, value in getattr(inner, name).items()},
        }
    nested["side_effects"] = (
        *outer.side_effects,
        *(each._replace(patterns=[prefix + pattern for pattern in each.patterns]) for each in inner.side_effects),
    )
    places = {**outer.places, prefix: "the member {1}"}
    for pattern, wording in inner.places.items():
        # The member's name is the first placeholder now.
        places[prefix + pattern] = PLACEHOLDER_NUMBER.sub(lambda match: str(int(match[0]) + 1), wording) + " in {1}"
    return outer._replace(places=places, **nested)


def build_archive_traits(own_traits: Traits) -> Traits:
    traits = own_traits._replace(places={**own_traits.places, "/contents/*": "the member {1}"})
    for reading in list_other_readings():
        traits = nest_traits(traits, reading.traits, f"/contents/*/{get_content_key(reading.name)}")
    innermost = traits
    for _ in range(MAX_ARCHIVE_DEPTH - 1):
        traits = nest_traits(innermost, traits, "/contents/*/archive")
    return traits
