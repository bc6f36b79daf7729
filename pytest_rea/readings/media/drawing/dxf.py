"""ASCII DXF drawings, of any version."""

import re

from pytest_rea.readings.media.drawing.entities import read_entities
from pytest_rea.readings.media.drawing.records import Record, parse_sections
from pytest_rea.readings.normalization import Json, present
from pytest_rea.views.limits import Unreadable

FROZEN, LOCKED = 1, 4
DEFAULT_COLOUR, DEFAULT_LINEWEIGHT = 7, -3
# Writers add these as they please: the spaces, pictures of dimensions, and arrowheads.
GENERATED_BLOCK = re.compile(r"[*$](MODEL_SPACE|PAPER_SPACE\d*)|\*D\d*|_[A-Z0-9]+", re.IGNORECASE)


def read_layer(record: Record) -> Json:
    own = dict(record.pairs)
    flags, colour = int(own.get(70, 0)), int(own.get(62, DEFAULT_COLOUR))
    linetype, lineweight = str(own.get(6, "CONTINUOUS")).upper(), own.get(370, DEFAULT_LINEWEIGHT)
    return {"name": own[2], "colour": abs(colour)} | present(
        true_colour=own.get(420),
        linetype=linetype != "CONTINUOUS" and linetype,
        lineweight=lineweight != DEFAULT_LINEWEIGHT and lineweight,
        hidden=colour < 0 or bool(flags & FROZEN),
        locked=bool(flags & LOCKED),
        unprinted=own.get(290) == 0,
    )


def read_layers(tables: list[Record], drawn: list[Json]) -> list[Json]:
    """Return the layers. One that is used but undeclared gets the default style, as it does in an upgrade."""
    if any(isinstance(entity["layer"], list) for entity in drawn):
        raise Unreadable("it is damaged: an entity is on several layers")
    used = {"0", *(entity["layer"] for entity in drawn)}
    records = [Record("LAYER", [(2, name)]) for name in sorted(used)] + [
        found for found in tables if found.kind == "LAYER"
    ]
    by_name = {found["name"].upper(): found for found in map(read_layer, records)}
    return [by_name[name] for name in sorted(by_name) if name != "DEFPOINTS"]


def read_blocks(records: list[Record]) -> list[Json]:
    found, start = [], 0
    for index, record in enumerate(records):
        if record.kind == "BLOCK":
            start = index
        elif record.kind == "ENDBLK" and not GENERATED_BLOCK.fullmatch(str((own := dict(records[start].pairs))[2])):
            content = read_entities(records[start + 1 : index])
            found.append({"name": own[2], **present(x=own.get(10), y=own.get(20)), "entities": content})
            start = index
    return sorted(found, key=lambda block: block["name"])


def read(data: bytes) -> Json:
    found = parse_sections(data)
    drawn = read_entities(found.get("ENTITIES", []))
    return {
        "entities": drawn,
        "layers": read_layers(found.get("TABLES", []), drawn),
        "blocks": read_blocks(found.get("BLOCKS", [])),
    }
