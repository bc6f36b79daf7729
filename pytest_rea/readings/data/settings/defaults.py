"""The defaults of the desktop's own schemas. They ship as a table, so that no verdict depends on what is installed.

To make the table: python -m pytest_rea.readings.data.settings.defaults gschemas.compiled > defaults.json
"""

import json
import sys
from functools import cache
from pathlib import Path

from pytest_rea.readings.data.settings.gvdb import Database, Variant, parse_type

TABLE = Path(__file__).with_name("defaults.json")
# A schema marks a default that is translated, and one that differs between desktops.
VARYING = (ord("l"), ord("d"))


@cache
def load_known_defaults() -> dict[str, Variant]:
    """By the key's path."""
    return {path: Variant(*default) for path, default in json.loads(TABLE.read_bytes()).items()}


def defaults_in(compiled: bytes) -> dict[str, Variant]:
    """Return the defaults in the schemas `compiled`, for the keys that have one path and one default."""
    defaults = {}
    for schema in Database(compiled).read_root().values():
        if ".path" not in schema:
            continue
        for key, described in schema.items():
            if not key or key.startswith(".") or key.endswith("/"):
                continue
            default, *marks = described.value
            if not any(mark[0] in VARYING for mark in marks):
                defaults[schema[".path"].value + key] = Variant(parse_type(described.signature[1:]).signature, default)
    return defaults


if __name__ == "__main__":
    found = defaults_in(Path(sys.argv[1]).read_bytes())
    lines = [f"{json.dumps(path)}: {json.dumps(found[path])}" for path in sorted(found)]
    print("{\n" + ",\n".join(lines) + "\n}")
