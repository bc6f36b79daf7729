"""Who is put to the test, and the rule that keeps a real model behind `--live`."""

import os
import re
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from pytest_rea.errors import ReaError
from pytest_rea.grading.messages.previews import counted
from pytest_rea.models import StoredModel
from pytest_rea.trials.scripted_model import SCRIPTED_URL

KEY_VARIABLE, URL_VARIABLE = "LITELLM_API_KEY", "LITELLM_BASE_URL"
# Plays the task's solution.json, and has no model.
SCRIPTED_AGENT = "scripted"
HOST_SANDBOX = "rea_host"
# The version of the rules that decide which runs are counted. Rates under different versions are not comparable.
RULES = 2


class Setup(StoredModel):
    """The conditions of a trial. Trials are counted together only if their setups are equal."""

    agent: str
    model: str | None
    sandbox: str | None
    timeout: Annotated[int, Field(ge=0)]
    # Whether the endpoint is a real one. A script's trials must never pass for a model's.
    live: bool
    max_steps: Annotated[int, Field(ge=0)] | None
    rules: Annotated[int, Field(ge=1, le=RULES)]

    @property
    def label(self) -> str:
        """The name of the setup in reports."""
        label = f"{self.agent} / {self.model}" if self.model else self.agent
        if not (self.live or SCRIPTED_AGENT in (self.agent, self.model)):
            label += " (scripted)"
        if self.max_steps:
            label += f", up to {counted(self.max_steps, 'step')}"
        if self.rules < RULES:
            label += ", under earlier rules"
        return label


@dataclass(frozen=True)
class Access:
    """How the agent reaches its model. None of it is stored."""

    key: str | None = field(default=None, repr=False)
    base_url: str | None = field(default=None, repr=False)
    # Why nothing can run.
    lacking: str | None = None

    def variables(self) -> dict[str, str]:
        if self.key is None:
            # agent-env deploys no agent without both.
            return {KEY_VARIABLE: "unused", URL_VARIABLE: "unused"}
        return {KEY_VARIABLE: self.key} | ({URL_VARIABLE: self.base_url} if self.base_url else {})


def needs_real_model(agent: str, base_url: str | None) -> bool:
    return agent != SCRIPTED_AGENT and not SCRIPTED_URL.fullmatch(base_url or "")


def find_access(setup: Setup, key_variable: str, base_url: str | None) -> Access:
    # What was given is never repeated here, since it may be the key.
    is_a_value = key_variable not in os.environ and key_variable in os.environ.values()
    if is_a_value or not re.fullmatch(r"[A-Za-z_]\w*", key_variable, re.ASCII):
        raise ReaError("--api-key-env takes the name of an environment variable, without a $, and never the key")
    if setup.agent == SCRIPTED_AGENT:
        return Access()
    if key := os.environ.get(key_variable, "").strip():
        return Access(key, base_url)
    named = (
        key_variable if re.fullmatch(r"[A-Z]+(_[A-Z0-9]+)*", key_variable) else "the variable that --api-key-env names"
    )
    return Access(lacking=f"no API key: {named} is not set")
