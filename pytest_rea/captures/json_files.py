"""Reading the JSON files that people write, and saying what is wrong with them."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from pytest_rea.captures.discovery import is_regular_file, path_exists
from pytest_rea.errors import ReaError
from pytest_rea.grading.messages.previews import preview
from pytest_rea.views.json import finite_float, is_too_deep, refuse_constant
from pytest_rea.views.limits import FILE_BYTES, Unreadable, refuse_lfs_pointer, refuse_past


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(held := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Unreadable(f"the key {preview(key)} is written twice in one object")
    return held


def syntax_fault(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not rest:
        return "the file ends too soon" if before else "the file is empty"
    if before.endswith(",") and rest[0] in "]}":
        return f"a comma before the closing {rest[0]}"
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    return f"{error.msg.removesuffix(' at')} at {preview(rest[:30].splitlines()[0])}"


def read_json(file: Path, limit: int = FILE_BYTES) -> Any:
    try:
        if not is_regular_file(file):
            raise Unreadable("not a file" if path_exists(file) else "no such file")
        refuse_past(limit, file.stat().st_size, "its size")
        value = json.loads(
            refuse_lfs_pointer(file.read_bytes()),
            object_pairs_hook=without_repeats,
            parse_constant=refuse_constant,
            parse_float=finite_float,
        )
        if is_too_deep(value, 100):
            raise RecursionError
        # Half of a surrogate pair parses, and can then be neither validated nor printed.
        json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise ReaError(f"{file}:{error.lineno}: not valid JSON: {syntax_fault(error)} (column {error.colno})") from None
    except UnicodeError as error:
        raise ReaError(f"{file}: not Unicode text; save it as UTF-8 ({error})") from None
    except RecursionError:
        raise ReaError(f"{file}: nested more than 100 deep; flatten it") from None
    except (OSError, ValueError, Unreadable) as error:
        raise ReaError(f"{file}: {error}") from None
    return value
