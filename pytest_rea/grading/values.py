"""What a view is made of, and how its values compare. A view is plain JSON, or holds lazy objects that act like it."""

import json
import marshal
import re
from abc import ABCMeta, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

from pytest_rea.grading.texts import loosened, with_composed_keys


class FastInstanceCheck(ABCMeta):
    """Every value of a view is tested for its type, and an abstract class's own test is several times slower."""

    __instancecheck__ = type.__instancecheck__


class LazyObject(Mapping[str, Any], metaclass=FastInstanceCheck):
    """A JSON object whose values are computed when they are asked for."""

    __slots__ = ()
    KEYS: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[str]:
        return iter(self.KEYS)

    def __len__(self) -> int:
        return len(self.KEYS)

    def __contains__(self, key: object) -> bool:
        return key in self.KEYS

    def __getitem__(self, key: str) -> Any:
        if key not in self.KEYS:
            raise KeyError(key)
        return getattr(self, key)

    def fingerprint(self) -> Hashable:
        return tuple((key, fingerprint(value)) for key, value in self.items())


class DeferredObject(LazyObject):
    """An object whose `DEFERRED_KEYS` are computed together. It may lack some of them, so listing keys computes them.

    Attributes:
        known: The other fields.
        source_key: Objects with the same `source_key` have the same deferred fields.
        possible_keys: Those of `DEFERRED_KEYS` that this object may have.
    """

    DEFERRED_KEYS: tuple[str, ...] = ()

    def __init__(self, known: Mapping[str, Any], source_key: Hashable) -> None:
        self.known = known
        self.source_key = source_key
        self.possible_keys = self.DEFERRED_KEYS

    @abstractmethod
    def compute_fields(self) -> dict[str, Any]:
        """Return all fields, both known and deferred."""

    def __iter__(self) -> Iterator[str]:
        return iter(self.compute_fields())

    def __len__(self) -> int:
        return len(self.compute_fields())

    def __bool__(self) -> bool:
        return bool(self.known or self.compute_fields())

    def __contains__(self, key: object) -> bool:
        return key in (self.compute_fields() if key in self.possible_keys else self.known)

    def __getitem__(self, key: str) -> Any:
        return (self.compute_fields() if key in self.possible_keys else self.known)[key]

    def fingerprint(self) -> Hashable:
        return fingerprint(self.compute_fields())


class ElementList(Sequence[Any], metaclass=FastInstanceCheck):
    """A long array of elements alone, which are built when they are asked for."""

    # The members' names.
    tags: set[str]
    # What selectors have found in it so far.
    selections: dict[Hashable, Any]

    @abstractmethod
    def containers(self, text: str, is_whole: bool) -> Sequence[int]:
        """Where a name, an attribute or a text in a member may be this text or, unless `is_whole`, contain it."""

    @abstractmethod
    def fingerprints(self) -> Sequence[Hashable]:
        """A key for each member. Members with the same key are equal."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ARRAYS) and list(self) == list(other)


class DataFields(dict[str, Any]):
    """The `attributes` of a JSON object that only looks like an XML element."""


OBJECTS = (dict, LazyObject)
ARRAYS = (list, tuple, ElementList)
CONTAINERS = (dict, list, tuple, LazyObject, ElementList)
LAZY = (LazyObject, ElementList)
ELEMENT_KEYS = ("name", "attributes", "children")

NUMERAL = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
XML_SPACE = " \t\r\n"
XML_SPACE_RUN = re.compile(r"[ \t\r\n]+")
ISO_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d(?:\.\d+)?))?Z?)?", re.ASCII)
TIMESTAMP = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:Z|[+-]\d\d(?::?\d\d)?)?"
    r"|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) {1,2}\d\d? "
    r"\d\d:\d\d:\d\d \d{4}",
    re.ASCII,
)


class FingerprintEncoder(json.JSONEncoder):
    def default(self, o: LazyObject | ElementList) -> Any:
        if isinstance(o, DeferredObject):
            return o.compute_fields()
        return list(o) if isinstance(o, ElementList) else "\0" + repr(o.fingerprint())


FINGERPRINT_ENCODER = FingerprintEncoder(sort_keys=True, check_circular=False)


def fingerprint(value: Any) -> Hashable:
    """A cheap key. Values with the same key are equal; equal values nearly always have the same key."""
    if type(value) is str:
        return (value,)
    if isinstance(value, LazyObject):
        return value.fingerprint()
    return FINGERPRINT_ENCODER.encode(value)


def have_same_source(one: Any, other: Any) -> bool:
    """Return whether two values are deferred objects that are known to be equal without computing them."""
    if not isinstance(one, DeferredObject) or not isinstance(other, DeferredObject):
        return False
    return one.source_key == other.source_key and are_stored_alike(one.known, other.known)


def are_stored_alike(one: Any, other: Any) -> bool:
    """A quick test for plain values, which does not look into lazy ones. Unlike `==`, it tells true from 1."""
    if one is other:
        return True
    return not isinstance(one, LAZY) and one == other and are_serialized_alike(one, other)


def are_serialized_alike(one: Any, other: Any) -> bool:
    """Return whether two equal values are plain, and have the same types and the same order of keys throughout."""
    try:
        # Later versions also write down which values are one object.
        return marshal.dumps(one, 2) == marshal.dumps(other, 2)
    except ValueError:
        return False


def to_plain(value: Any) -> Any:
    """The same value as dicts and lists, which `json.dumps` takes."""
    holder = [value]
    pending: list[Any] = [holder]
    while pending:
        container = pending.pop()
        for key, member in container.items() if isinstance(container, dict) else enumerate(container):
            if isinstance(member, CONTAINERS):
                container[key] = list(member) if isinstance(member, ARRAYS) else dict(member)
                pending.append(container[key])
    return holder[0]


def is_element(value: Any) -> bool:
    if isinstance(value, dict):
        return (
            "children" in value
            and len(value) == len(ELEMENT_KEYS)
            and isinstance(value.get("name"), str)
            and isinstance(value.get("attributes"), dict)
            and not isinstance(value["attributes"], DataFields)
            and isinstance(value.get("children"), ARRAYS)
        )
    return isinstance(value, LazyObject) and value.KEYS is ELEMENT_KEYS


def keep_as_data(entries: Any) -> None:
    """Marks what has an element's keys in any JSON view among these, so that it is never taken for XML."""
    pending = [(entries, False)]
    while pending:
        value, is_data = pending.pop()
        if isinstance(value, dict):
            if is_data and is_element(value):
                value["attributes"] = DataFields(value["attributes"])
            is_data = is_data or value.get("format") == "json"
            pending += [(member, is_data) for member in value.values() if isinstance(member, dict | list)]
        elif isinstance(value, list):
            pending += [(member, is_data) for member in value if isinstance(member, dict | list)]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_timestamp(value: Any) -> bool:
    return isinstance(value, str) and TIMESTAMP.fullmatch(value.strip()) is not None


def as_decimal(value: Any) -> Decimal | None:
    """A number, or a string that spells one. Decimals keep 2.5 within 0.1 of 2.4, which floats do not."""
    text = repr(value) if is_number(value) else value.strip(XML_SPACE) if isinstance(value, str) else ""
    try:
        number = Decimal(text) if NUMERAL.fullmatch(text) else None
    except InvalidOperation:
        return None
    # Arithmetic on a larger exponent overflows.
    return number if number is not None and abs(number.adjusted()) < 100_000 else None


def parse_timestamp(value: Any) -> tuple[str, str, float] | None:
    """An ISO date, with or without a time of day, in a form that compares."""
    date = ISO_DATE.fullmatch(value) if isinstance(value, str) else None
    return (date[1], date[2] or "00:00", float(date[3] or 0)) if date else None


def json_equal(left: Any, right: Any, loose: Collection[str] = ()) -> bool:
    pending = [(left, right)]
    while pending:
        one, other = pending.pop()
        if isinstance(one, ARRAYS):
            if not isinstance(other, ARRAYS) or len(one) != len(other):
                return False
            pending.extend(zip(one, other, strict=True))
        elif isinstance(one, OBJECTS):
            if not isinstance(other, OBJECTS):
                return False
            if set(one) != set(other):
                one, other = with_composed_keys(one), with_composed_keys(other)
            if set(one) != set(other):
                return False
            pending.extend((one[key], other[key]) for key in one)
        elif isinstance(one, str) and isinstance(other, str):
            if one != other and loosened(one, loose) != loosened(other, loose):
                return False
        elif isinstance(one, bool) != isinstance(other, bool) or one != other:
            return False
    return True


def descendants(element: Any) -> Iterator[Any]:
    """An element, then every element and text node in it, in document order."""
    pending = [element]
    while pending:
        node = pending.pop()
        yield node
        if type(node) is not str:
            pending.extend(reversed(node["children"]))


def whole_text(element: Any) -> str:
    return "".join([node for node in descendants(element) if type(node) is str])


def attribute_text(element: Any, attribute: str) -> str:
    return "".join(node["attributes"].get(attribute, "") for node in descendants(element) if type(node) is not str)


def normalize_space(text: str) -> str:
    return XML_SPACE_RUN.sub(" ", text).strip(" ")
