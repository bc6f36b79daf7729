"""`solution.json`: the clicks, keys, text and waits that solve a task. Each step is one `computer_*` tool call."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, GetPydanticSchema, ValidationError, ValidationInfo

from pytest_rea.desktop.x11.keys import can_type, get_keysym, normalize_key_arguments
from pytest_rea.desktop.x11.screen import DEFAULT_SCREEN_SIZE, ScreenSize, validate_screen_size
from pytest_rea.errors import ReaError
from pytest_rea.models import OMITTED, ErrorMessage, StoredModel, list_field_errors, restrict_to
from pytest_rea.views.limits import Unreadable, refuse_lfs_pointer
from pytest_rea.writing import write_whole

FORMAT = "pytest-rea.solution/1"
FILE_NAME = "solution.json"
WIDTH, HEIGHT = DEFAULT_SCREEN_SIZE
BUTTONS = ("left", "middle", "right", "back", "forward")
DIRECTIONS = ("up", "down", "left", "right")

MAX_BYTES = 1 << 20
MAX_STEPS = 1000
MAX_TEXT = 10_000
MAX_CLICKS = 3
MAX_DRAG_POINTS = 100
MAX_CHORD_KEYS = 8
MAX_HOLD_MS = 60_000
MAX_TOTAL_WAIT_MS = 600_000


class Step(NamedTuple):
    """An action, and the arguments that were written for it."""

    action: str
    arguments: dict[str, Any]

    @property
    def tool(self) -> str:
        """The name of the standard tool that accepts `arguments` unchanged."""
        return f"computer_{self.action}"

    def __str__(self) -> str:
        return json.dumps({"action": self.action, **self.arguments}, ensure_ascii=False)


class Solution(list[Step]):
    """The steps of a solution.

    Attributes:
        maximized: Whether the steps assume a maximised window, or None if that is unknown.
        screen_size: The size of the screen that the steps assume.
    """

    def __init__(
        self, steps: Iterable[Step], maximized: bool | None = None, screen_size: ScreenSize = DEFAULT_SCREEN_SIZE
    ) -> None:
        super().__init__(steps)
        self.maximized = maximized
        self.screen_size = screen_size


def restrict_range(minimum: int, maximum: int) -> GetPydanticSchema:
    """Return an annotation for an integer from `minimum` to `maximum`, whose error message gives both bounds."""
    message = ErrorMessage(f"must be a whole number from {minimum} to {maximum}")
    return GetPydanticSchema(lambda _, handler: handler(Annotated[int, Field(ge=minimum, le=maximum), message]))


def validate_key(key: str) -> str:
    """Return `key`, or raise `ValueError` if it is neither one character nor the name of a key."""
    try:
        get_keysym(key)
    except ReaError as error:
        raise ValueError(f"is invalid: {error}") from None
    return key


def validate_text(text: str) -> str:
    """Return `text`, or raise `ValueError` if it is empty, is too long, or has a character that cannot be typed."""
    if not 0 < len(text) <= MAX_TEXT:
        raise ValueError(f"must be text of 1 to {MAX_TEXT} characters, not {len(text)}")
    for character in text:
        if not can_type(character):
            raise ValueError(rf"must have no control character but \n and \t; found {json.dumps(character)}")
    return text


def convert_point(point: Any) -> tuple[Any, ...]:
    """Return the list `[x, y]` as a tuple, so that each coordinate is validated against its own range."""
    if not isinstance(point, list) or len(point) != 2:
        raise ValueError("must be a point [x, y]")
    return tuple(point)


def restrict_to_screen(axis: int) -> BeforeValidator:
    """Return an annotation for a coordinate on `axis`, 0 or 1, of the `ScreenSize` that is the validation's context."""

    def validate_coordinate(coordinate: Any, info: ValidationInfo) -> Any:
        maximum = (info.context or DEFAULT_SCREEN_SIZE)[axis] - 1
        if type(coordinate) is not int or not 0 <= coordinate <= maximum:
            raise ValueError(f"must be a whole number from 0 to {maximum}; found {format_value(coordinate)}")
        return coordinate

    return BeforeValidator(validate_coordinate)


def validate_region(region: list[int], info: ValidationInfo) -> list[int]:
    """Return `region`, or raise `ValueError` unless it is a non-empty rectangle on the context's `ScreenSize`."""
    width, height = info.context or DEFAULT_SCREEN_SIZE
    if len(region) != 4 or not (0 <= region[0] < region[2] <= width and 0 <= region[1] < region[3] <= height):
        bounds = f"0 <= x0 < x1 <= {width} and 0 <= y0 < y1 <= {height}"
        raise ValueError(f"must be [x0, y0, x1, y1] with {bounds}; found {format_value(region)}")
    return region


X = Annotated[int, restrict_to_screen(0)]
Y = Annotated[int, restrict_to_screen(1)]
Point = Annotated[tuple[X, Y], BeforeValidator(convert_point)]
Button = Annotated[str, restrict_to(BUTTONS)]
Key = Annotated[str, AfterValidator(validate_key)]
Modifiers = Annotated[list[Key], Field(max_length=MAX_CHORD_KEYS)]
Chord = Annotated[list[Key], Field(min_length=1, max_length=MAX_CHORD_KEYS)]


class ButtonArguments(StoredModel):
    # Without a point, the step acts at the pointer's position.
    x: X = OMITTED
    y: Y = OMITTED
    button: Button = OMITTED


class ClickArguments(ButtonArguments):
    count: Annotated[int, restrict_range(1, MAX_CLICKS)] = OMITTED
    modifiers: Modifiers = OMITTED


class DragArguments(StoredModel):
    path: Annotated[list[Point], Field(min_length=2, max_length=MAX_DRAG_POINTS)]
    button: Button = OMITTED
    duration_ms: Annotated[int, restrict_range(0, 10_000)] = OMITTED
    modifiers: Modifiers = OMITTED


class HoverArguments(StoredModel):
    x: X
    y: Y


class ScrollArguments(StoredModel):
    x: X = OMITTED
    y: Y = OMITTED
    direction: Annotated[str, restrict_to(DIRECTIONS)]
    amount: Annotated[int, restrict_range(1, 100)] = OMITTED
    modifiers: Modifiers = OMITTED


class TypeArguments(StoredModel):
    text: Annotated[str, AfterValidator(validate_text)]


class KeyArguments(StoredModel):
    keys: Chord
    repeat: Annotated[int, restrict_range(1, 100)] = OMITTED


class WaitArguments(StoredModel):
    ms: Annotated[int, restrict_range(0, 60_000)]


class KeyboardDownArguments(StoredModel):
    keys: Chord
    # Without it, the keys stay down until a `keyboard_up` step.
    hold_ms: Annotated[int, restrict_range(0, MAX_HOLD_MS)] = OMITTED


class KeyboardUpArguments(StoredModel):
    # The default is every key that is down.
    keys: Chord = OMITTED


class ZoomArguments(StoredModel):
    region: Annotated[list[int], AfterValidator(validate_region)]


class ResponseArguments(StoredModel):
    answer: Annotated[str, Field(max_length=MAX_TEXT)] = OMITTED


class NoArguments(StoredModel):
    pass


# The model of each action's arguments.
ACTIONS: dict[str, type[StoredModel]] = {
    "click": ClickArguments,
    "drag": DragArguments,
    "hover": HoverArguments,
    "scroll": ScrollArguments,
    "type": TypeArguments,
    "key": KeyArguments,
    "wait": WaitArguments,
    "pointer_down": ButtonArguments,
    "pointer_up": ButtonArguments,
    "keyboard_down": KeyboardDownArguments,
    "keyboard_up": KeyboardUpArguments,
    "screenshot": NoArguments,
    "pointer_position": NoArguments,
    "zoom": ZoomArguments,
    "done": ResponseArguments,
    "fail": ResponseArguments,
}
# The actions that end a turn.
RESPONSE_ACTIONS = ("done", "fail")
# The actions that send no input.
PASSIVE_ACTIONS = ("wait", "screenshot", "pointer_position", "zoom", *RESPONSE_ACTIONS)


class SolutionFile(StoredModel):
    """The top level of `solution.json`. `parse_step` validates each step."""

    format: Annotated[str, restrict_to([FORMAT])]
    maximized: bool | None = None
    screen_size: Annotated[Any, AfterValidator(validate_screen_size)] = DEFAULT_SCREEN_SIZE
    steps: Annotated[
        list[Any], Field(min_length=1, max_length=MAX_STEPS), ErrorMessage(f"must be a list of 1 to {MAX_STEPS} steps")
    ]


def list_required_arguments(action: str) -> list[str]:
    """Return the names of the arguments that a step with `action` must have."""
    return [name for name, field in ACTIONS[action].model_fields.items() if field.is_required()]


def validate_fields[Model: StoredModel](
    model: type[Model], fields: dict[str, Any], screen_size: ScreenSize = DEFAULT_SCREEN_SIZE
) -> Model:
    """Return `fields` as `model`, or raise `ReaError` with the first error only, since an agent may have to read it."""
    try:
        return model.model_validate(fields, context=screen_size)
    except ValidationError as error:
        raise ReaError(list_field_errors(error)[0].message) from None


def format_value(value: Any) -> str:
    """Return the start of `value` as JSON, for an error message. `value` may be any Python object."""
    return json.dumps(value, default=repr, skipkeys=True)[:60]


def parse_step(step: Any, screen_size: ScreenSize = DEFAULT_SCREEN_SIZE) -> Step:
    """Validate one `{"action": ..., ...}` object for a screen of `screen_size`, and standardize its key names.

    Raises:
        ReaError: `step` is invalid.
    """
    if not isinstance(step, dict):
        raise ReaError(f"expected an object with an action, found {format_value(step)}")
    arguments = normalize_key_arguments(step)
    action = arguments.pop("action", None)
    if not isinstance(action, str) or action not in ACTIONS:
        raise ReaError(f"expected an action among {', '.join(ACTIONS)}, found {format_value(action)}")
    model = ACTIONS[action]
    for name in arguments:
        if name not in model.model_fields:
            raise ReaError(f"{action} takes {', '.join(model.model_fields) or 'no arguments'}, not {str(name)[:40]!r}")
    required_names = list_required_arguments(action)
    if "x" in arguments or "y" in arguments:
        required_names = list(dict.fromkeys(["x", "y", *required_names]))
    if missing_names := [name for name in required_names if name not in arguments]:
        raise ReaError(f"{action} needs {' and '.join(missing_names)}")
    validate_fields(model, arguments, screen_size)
    return Step(action, arguments)


def parse_solution(data: bytes) -> Solution:
    """Parse the bytes of a `solution.json`. Raises `ReaError`, with the step's number, if they are invalid."""
    if len(data) > MAX_BYTES:
        raise ReaError("a solution is at most 1 MiB; remove some steps")
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ReaError(f"not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise ReaError(f"expected an object with format and steps, found {format_value(fields)}")
    solution_file = validate_fields(SolutionFile, fields)
    screen_size = solution_file.screen_size
    steps = []
    for number, step in enumerate(solution_file.steps, 1):
        try:
            steps.append(parse_step(step, screen_size))
        except ReaError as error:
            raise ReaError(f"step {number}: {error}") from None
    if sum(step.arguments.get("ms", 0) + step.arguments.get("hold_ms", 0) for step in steps) > MAX_TOTAL_WAIT_MS:
        raise ReaError("the waits add up to more than 10 minutes; shorten them")
    return Solution(steps, solution_file.maximized, screen_size)


def load_solution(path: Path) -> Solution:
    """Return the solution in the file at `path`. Raises `ReaError` if it is unreadable or invalid."""
    if not path.is_file():
        raise ReaError(f"{path}: no such file")
    try:
        with path.open("rb") as stream:
            return parse_solution(refuse_lfs_pointer(stream.read(MAX_BYTES + 1)))
    except (ReaError, OSError, Unreadable) as error:
        raise ReaError(f"{path}: {error}") from None


def dump_solution(steps: Iterable[Step]) -> bytes:
    """Return the bytes of a `solution.json`, with one step per line. Raises `ReaError` if they would not load."""
    lines = ["{", f'  "format": "{FORMAT}",']
    if isinstance(steps, Solution) and steps.maximized is not None:
        lines.append(f'  "maximized": {json.dumps(steps.maximized)},')
    if isinstance(steps, Solution) and steps.screen_size != DEFAULT_SCREEN_SIZE:
        lines.append(f'  "screen_size": {json.dumps(steps.screen_size)},')
    step_lines = ",\n".join(f"    {step}" for step in steps)
    lines += ['  "steps": [', step_lines, "  ]", "}", ""]
    data = "\n".join(lines).encode(errors="backslashreplace")
    parse_solution(data)
    return data


def write_solution(path: Path, steps: Iterable[Step]) -> None:
    """Write `steps` to `path` atomically."""
    write_whole(path, dump_solution(steps))
