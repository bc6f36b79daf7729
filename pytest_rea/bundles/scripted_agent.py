"""An agent-env agent with no model: whatever the prompt, it plays the `solution.json` in its working directory."""

# The protocol package ships no types.
# mypy: allow-subclassing-any, disable-error-code="import-untyped"

from pathlib import Path

from agentenv_protocol.a2a_agent import (
    MCP_CONFIG_V1,
    AgentConfig,
    AgentEnvAgent,
    AgentIdentity,
    TaskRequest,
    TaskResult,
    a2a_agent,
)

from pytest_rea.bundles.player import play_through_tools
from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.errors import ReaError

IDENTITY = AgentIdentity(name="scripted", description="Plays a recorded solution.", version="1")


@a2a_agent(identity=IDENTITY, extensions=(MCP_CONFIG_V1,))
class ScriptedAgent(AgentEnvAgent):
    async def run(self, request: TaskRequest[AgentConfig]) -> TaskResult:
        (app,) = request.mcp_servers.values()
        try:
            await play_through_tools(app["url"], Path(FILE_NAME))
        except ReaError as error:
            return TaskResult.failure("scripted.step_failed", str(error))
        return TaskResult.text("Played the solution.")


if __name__ == "__main__":
    ScriptedAgent().serve(log_level="warning")
