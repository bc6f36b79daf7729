"""The parts of a task definition that an import uses. Other keys are ignored."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from pytest_rea.models import NonEmptyText


def wrap_in_list(value: Any) -> Any:
    """OSWorld writes a list of one item as that item."""
    return value if isinstance(value, list) else [value]


type OneOrMore[Item] = Annotated[list[Item], BeforeValidator(wrap_in_list)]


class Step(BaseModel):
    """An entry of `config` or `postconfig`. The model of `parameters` depends on `type`."""

    type: str
    parameters: dict[str, Any] = {}


class TransferredFile(BaseModel):
    path: NonEmptyText
    local_path: str = ""
    url: str = ""


class TransferParameters(BaseModel):
    files: list[TransferredFile]


class CommandParameters(BaseModel):
    command: NonEmptyText | Annotated[list[str], Field(min_length=1)]
    shell: bool = False


class OpenParameters(BaseModel):
    path: NonEmptyText


class TabParameters(BaseModel):
    urls_to_open: list[str] = []
    urls_to_close: list[str] = []


class Getter(BaseModel):
    """Says where the evaluator finds a result or an expected value. Only those of files are interpreted."""

    type: str = ""
    path: OneOrMore[Any] = []
    dest: OneOrMore[Any] = []
    # The indexes of the files that are compared. The others are derived from these.
    gives: list[int] = [0]

    def select_compared(self, values: list[Any]) -> list[str]:
        return [str(value) for index, value in enumerate(values) if index in self.gives]


class Evaluator(BaseModel):
    func: OneOrMore[str] = []
    conj: str = "and"
    result: OneOrMore[Getter | None] = []
    expected: OneOrMore[Getter | None] = []
    postconfig: list[Step] = []


class Trigger(BaseModel):
    """Says when the next phase starts. `value` is the number of steps of `step_count`."""

    type: Literal["agent_done", "agent_asks", "step_count"] = "agent_done"
    value: Annotated[int, Field(ge=1)] | None = None


class Phase(BaseModel):
    instruction: NonEmptyText
    trigger: Trigger = Trigger()


class Definition(BaseModel):
    instruction: str = ""
    phases: list[Phase] = []
    config: list[Step] = []
    evaluator: Evaluator = Evaluator()
    related_apps: OneOrMore[str] = []
    difficulty: Any = None
    # Whether the task needs a proxy to reach its web sites.
    proxy: bool = False
