"""The fields of a service's records that the service generates for each request: its time and its id."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath

from pytest_rea.changes.locations import Location
from pytest_rea.changes.noise import value_patterns
from pytest_rea.changes.noise.key_names import is_id_name, words
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.literals import Literals
from pytest_rea.drafting.classification.heuristics import ODD_SECONDS

RECORDS_PREFIX = ".rea/services/"
MAX_LEAF_COUNT = 5000
ROW_LABEL_PATTERN = "/sheets/*/rows/*/label"
# A field with one of these words has the time of the request, and not one that the user entered.
REQUEST_TIME_WORDS = {"created", "ordered", "placed", "received", "submitted", "timestamp", "ts", "updated"}
# A shorter id is a counter or the key of an item, and is the same in each run.
RANDOM_ID = re.compile(r"(?=.*\d)[\w-]{8,}|\d{5,}")


def is_generated(file: str, field: str, value: object) -> bool:
    """Return whether `file` has a service's records, and `value` of `field` is the time or the id of one."""
    if not file.startswith(RECORDS_PREFIX):
        return False
    file_stem, field_words = PurePosixPath(file).stem.lower(), list(words(field))
    if value_patterns.is_stamp(value) and ODD_SECONDS.search(str(value)):
        return True
    is_time = value_patterns.is_stamp(value) or value_patterns.has_shape(value_patterns.DATE, value)
    if is_time or value_patterns.has_shape(value_patterns.EPOCH, value):
        return not REQUEST_TIME_WORDS.isdisjoint(field_words)
    # In orders.csv, `order_id` identifies the record, and `product_id` is the user's choice.
    is_own_id = field_words == ["id"] or (field_words[1:] == ["id"] and file_stem.startswith(field_words[0]))
    return is_own_id and value_patterns.has_shape(RANDOM_ID, value)


def is_chosen_id(file: str, leaf: Location | None) -> bool:
    """Return whether `leaf` of `file` is a number by which a service's record refers to what the user chose."""
    if leaf is None or not file.startswith(RECORDS_PREFIX) or is_generated(file, leaf.field, leaf.value):
        return False
    return is_id_name(leaf.field) and value_patterns.has_shape(value_patterns.COUNT, leaf.value)


def list_fields(versions: Versions) -> Iterator[tuple[str, Location]]:
    """Yield each value of the file with the name of its field. A table's first row names its columns."""
    headers: dict[object, str] = {}
    for leaf in islice(Location(versions.end.view).leaves(), MAX_LEAF_COUNT):
        if not versions.end.traits.has_cells:
            yield leaf.field, leaf
        elif leaf.trail[-3:-2] == ("cells",) and leaf.trail[-1] == "value":
            yield headers.setdefault(leaf.trail[-2], str(leaf.value)), leaf


def list_generated_exemptions(versions: Versions, literals: Literals) -> list[Exemption]:
    """Return the exemptions for a file of a service's records. A field with a value of the prompt has none."""
    if not versions.file.startswith(RECORDS_PREFIX):
        return []
    generated = [leaf for field, leaf in list_fields(versions) if is_generated(versions.file, field, leaf.value)]
    stated_patterns = {leaf.pattern for leaf in generated if literals.states(leaf.value)}
    patterns = dict.fromkeys(leaf.pattern for leaf in generated if leaf.pattern not in stated_patterns)
    if patterns and versions.end.traits.has_cells:
        # A row's label may repeat its id, so no selector may rely on it.
        patterns[ROW_LABEL_PATTERN] = None
    return [Exemption("value", pattern, ExemptionReason.MADE_UP) for pattern in patterns]
