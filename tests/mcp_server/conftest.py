import os
import sys
from contextlib import asynccontextmanager, contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.desktop.conftest import desktop, scratch

__all__ = ["desktop", "scratch"]


class Client:
    """A synchronous wrapper of the SDK's client, connected to `rea mcp directory`."""

    def __init__(self, portal, session, directory):
        self.portal = portal
        self.session = session
        self.directory = directory

    def call_raw(self, tool, /, **arguments):
        return self.portal.call(self.session.call_tool, tool, arguments)

    def call(self, tool, /, **arguments):
        result = self.call_raw(tool, **arguments)
        assert not result.isError, get_text(result)
        return get_text(result)

    def get_error(self, tool, /, **arguments):
        result = self.call_raw(tool, **arguments)
        assert result.isError, get_text(result)
        return get_text(result)


def get_text(result):
    return "\n".join(block.text for block in result.content if block.type == "text")


@asynccontextmanager
async def open_session(directory):
    arguments = ["-m", "pytest_rea", "mcp", str(directory)]
    parameters = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with stdio_client(parameters, sys.__stderr__) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


@contextmanager
def connect_client(directory):
    directory.mkdir(exist_ok=True)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(open_session(directory)) as session:
        yield Client(portal, session, directory)


@pytest.fixture(scope="session")
def client(tmp_path_factory, cache_directory):
    """One server for all tests, each of which uses its own paths."""
    with connect_client(tmp_path_factory.mktemp("mcp") / "root") as client:
        yield client


@pytest.fixture
def task(client):
    """The relative path of a capture without task.json."""
    path = f"tasks/todo-{os.urandom(4).hex()}"
    for checkpoint, text in (("seed", "buy eggs\ncall Ann\n"), ("end", "buy eggs\ncall Ann\nbuy milk\n")):
        (client.directory / path / checkpoint / "Documents").mkdir(parents=True)
        (client.directory / path / checkpoint / "Documents/todo.txt").write_text(text)
    return path
