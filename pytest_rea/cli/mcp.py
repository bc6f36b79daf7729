"""`rea mcp`."""

from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import click

from pytest_rea.cli.options import echo, echo_json, format_option
from pytest_rea.errors import ReaError
from pytest_rea.writing import write_whole

SKILL_NAME = "rea-task-authoring"
SKILL_FILE = "SKILL.md"


def install_skill(skills_directory: Path) -> Path:
    """Copy the Agent Skill into `skills_directory`, and return its file."""
    content = files("pytest_rea.mcp").joinpath(SKILL_NAME, SKILL_FILE).read_bytes()
    file = skills_directory / SKILL_NAME / SKILL_FILE
    if file.exists() and file.read_bytes() != content:
        raise ReaError(f"{file} differs from this version's skill, and is never overwritten; remove it first")
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, content)
    return file


@click.command("mcp")
@click.argument("directory", default=".", type=click.Path(path_type=Path, exists=True, file_okay=False))
@click.option(
    "--install-skill",
    "skills_directory",
    metavar="SKILLS",
    type=click.Path(path_type=Path, file_okay=False),
    help="Copy the Agent Skill into this directory of skills, and exit.",
)
@format_option
def command(directory: Path, skills_directory: Path | None, output_format: str) -> None:
    """Serve authoring tools to a coding agent, on standard input and output.

    The tools access only DIRECTORY, which defaults to the working directory, and run applications in the sandbox.

    \b
    Example:
      rea mcp --install-skill .claude/skills
      rea mcp my-tasks
    """
    if skills_directory:
        file = install_skill(skills_directory)
        if output_format == "json":
            echo_json({"skill": str(file)})
        else:
            echo(f"wrote {file}")
        return
    if find_spec("mcp") is None:
        raise ReaError("rea mcp needs the extra mcp: pip install 'pytest-rea[mcp]'")
    from pytest_rea.mcp.stdio_server import serve_directory

    serve_directory(directory)
