"""The rows of a family: read from parameters.csv or supplied by code, validated, and given their ids."""

import csv
import hashlib
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from pytest_rea.captures.discovery import PARAMETERS_FILE, VARIANTS, is_regular_file, path_exists
from pytest_rea.errors import ReaError
from pytest_rea.hooks import hookimpl, hooks
from pytest_rea.views.limits import FILE_BYTES, MIB

# A column with this prefix and a path under the home names the file that replaces that one.
SEED_PREFIX = "seed/"
MAX_CSV_BYTES = 16 * MIB
MAX_ROW_COUNT = 10_000
MAX_COLUMN_COUNT = 50
MAX_VALUE_LENGTH = 1000
MAX_SLUG_LENGTH = 30
ID_DIGEST_LENGTH = 8
PARAMETER_NAME = re.compile(r"\w[\w .-]{0,63}")
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

type RowFields = Mapping[str, object]


@dataclass(frozen=True)
class Row:
    # Where the row comes from, for messages.
    location: str
    # By parameter name.
    values: dict[str, str]
    # By path under the home: the content, or a path relative to the family.
    seed_files: dict[str, bytes | str]

    @cached_property
    def id(self) -> str:
        """A slug of the row's cells and their digest. Other rows and the order of the columns do not affect it."""
        values = dict(sorted(self.values.items()))
        files = {
            path: source if isinstance(source, str) else hashlib.sha256(source).hexdigest()
            for path, source in sorted(self.seed_files.items())
        }
        stems = [Path(source).stem for source in self.seed_files.values() if isinstance(source, str)]
        text = unicodedata.normalize("NFKD", " ".join([*sorted(stems), *values.values()]))
        words = re.findall("[a-z0-9]+", text.encode("ascii", "ignore").decode().lower())
        slug = "-".join(words)[:MAX_SLUG_LENGTH].strip("-") or "row"
        return f"{slug}-{hashlib.sha256(json.dumps([values, files]).encode()).hexdigest()[:ID_DIGEST_LENGTH]}"


class CsvRow(dict[str, str]):
    """The cells of a row by column, and the `location` of its line."""

    location = ""


def read_csv_rows(file: Path) -> Iterator[CsvRow]:
    if file.stat().st_size > MAX_CSV_BYTES:
        raise ReaError(f"{file}: is larger than {MAX_CSV_BYTES // MIB} MiB; split the family")
    data = file.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise ReaError(f"{file}: is not UTF-8, at byte {error.start}; save it as CSV in UTF-8") from None
    header_line = text.lstrip().partition("\n")[0]
    # A name contains no delimiter, so the header tells which it is.
    delimiter = max(",;\t", key=header_line.count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        records = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error as error:
        raise ReaError(f"{file}:{reader.line_num}: is not valid CSV: {error}; check its quotation marks") from None
    names = [name.strip() for name in records[0][1]] if records else []
    while names and not names[-1]:
        names.pop()
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ReaError(f"{file}: the header has the column {repeated[0]!r} twice; rename one")
    for line_number, cells in records[1:]:
        if len(cells) < len(names) or "".join(cells[len(names) :]).strip():
            raise ReaError(
                f"{file}:{line_number}: the row has {len(cells)} cells, and the header has {len(names)}. "
                f"Give each column a value, and put a value that contains {delimiter!r} in double quotes"
            )
        row = CsvRow(zip(names, cells, strict=False))
        row.location = f"{file}:{line_number}"
        yield row


@hookimpl(trylast=True)
def rea_variant_rows(family: Path) -> Iterable[RowFields] | None:
    file = family / PARAMETERS_FILE
    return read_csv_rows(file) if path_exists(file) else None


def parse_value(name: str, cell: object, location: str) -> str:
    if not PARAMETER_NAME.fullmatch(name):
        raise ReaError(
            f"{location}: the column {name!r} must be a name of up to 64 letters, digits, spaces and ._-, "
            f"or {SEED_PREFIX} and the path of a seed file"
        )
    value = unicodedata.normalize("NFC", "" if cell is None else str(cell)).strip()
    if isinstance(cell, bytes) or not 0 < len(value) <= MAX_VALUE_LENGTH or CONTROL_CHARACTER.search(value):
        raise ReaError(f"{location}: {name} must be one line of 1 to {MAX_VALUE_LENGTH} characters, not {value[:60]!r}")
    return value


def parse_seed_source(family: Path, column: str, cell: object, location: str) -> bytes | str:
    """Return the content that `cell` has, or the normalized path that it names relative to `family`."""
    if isinstance(cell, bytes):
        return cell
    root = family.resolve()
    file = (root / str(cell).strip().replace("\\", "/").replace("\0", "")).resolve()
    if not file.is_relative_to(root) or file.is_relative_to(root / VARIANTS):
        raise ReaError(f"{location}: {column} names {str(cell)!r}, which must be in {family} and not in {VARIANTS}/")
    if not is_regular_file(file) or file.stat().st_size > FILE_BYTES:
        raise ReaError(
            f"{location}: {column} names {str(cell)!r}, which is not a file of at most {FILE_BYTES // MIB} MiB"
        )
    return file.relative_to(root).as_posix()


def parse_row(family: Path, fields: RowFields, location: str) -> Row:
    row = Row(location, {}, {})
    for column, cell in fields.items():
        if not column.startswith(SEED_PREFIX):
            row.values[column] = parse_value(column, cell, location)
        elif cell is not None and str(cell).strip() not in ("", column):
            row.seed_files[column.removeprefix(SEED_PREFIX)] = parse_seed_source(family, column, cell, location)
    return row


def parse_rows(family: Path, all_fields: list[RowFields]) -> list[Row]:
    """Return the recording's row and then the variants'. Raises `ReaError` for the first invalid one."""
    if not all_fields:
        raise ReaError(f"{family}: the parameters need a header of names, and a first row with the recorded values")
    if len(all_fields) > MAX_ROW_COUNT + 1 or len(all_fields[0]) > MAX_COLUMN_COUNT:
        raise ReaError(f"{family}: a family has at most {MAX_ROW_COUNT:,} variants and {MAX_COLUMN_COUNT} columns")
    rows: dict[str, Row] = {}
    for number, fields in enumerate(all_fields, 1):
        location = fields.location if isinstance(fields, CsvRow) else f"{family}: row {number}"
        row = parse_row(family, fields, location)
        first_row = next(iter(rows.values()), row)
        if first_row.seed_files:
            raise ReaError(f"{location}: the first row is the recording's, so leave its {SEED_PREFIX} cells empty")
        if row.values.keys() != first_row.values.keys():
            raise ReaError(
                f"{location}: has the columns {list(row.values)}, and the first row {list(first_row.values)}"
            )
        if row.id in rows:
            raise ReaError(f"{location}: repeats {rows[row.id].location}; remove one of the two")
        rows[row.id] = row
    return list(rows.values())


def load_row_fields(family: Path, supplied_rows: Iterable[RowFields] | None) -> list[RowFields] | None:
    """Return `supplied_rows`, or else those of the `rea_variant_rows` hook, or None if `family` has no parameters."""
    rows = hooks(__name__).rea_variant_rows(family=family) if supplied_rows is None else supplied_rows
    return None if rows is None else list(islice(rows, MAX_ROW_COUNT + 2))
