"""Converts the commands of a definition to `setup` entries. Nothing here runs one."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from pytest_rea.errors import ReaError
from pytest_rea.grading.messages.previews import preview
from pytest_rea.importers.osworld.definitions import CommandParameters
from pytest_rea.importers.osworld.programs import PROFILE_DIRECTORIES

type Command = str | list[str]

MAX_PREVIEW_LENGTH = 100
# Where the name of a program can occur in a shell command.
COMMAND_START = r"(?:^|[;&|(\n]|\b(?:then|do) )\s*(?:\w+=\S* )*"
# What a sandboxed episode lacks, by the pattern of a command that needs it.
REQUIREMENTS = {
    "root access": re.compile(rf"{COMMAND_START}(?:sudo|su) |\{{CLIENT_PASSWORD\}}"),
    "the internet": re.compile(
        rf"{COMMAND_START}(?:(?:pip3?|npm|apt|apt-get|snap) install|git clone http|(?:wget|curl) (?!.*localhost))"
    ),
    "a system service": re.compile(rf"{COMMAND_START}(?:systemctl|timedatectl|crontab|pulseaudio|pactl|nmcli) "),
    "the GNOME desktop": re.compile(rf"{COMMAND_START}gsettings set org\.gnome\."),
}
# Such a command acts on windows that do not exist yet, since `setup` runs before the application starts.
DISPLAY_CONTROL = re.compile(rf"\bimport pyautogui\b|{COMMAND_START}(?:xdotool|wmctrl|xset) ")
KEYBOARD_INPUT = re.compile(r"pyautogui\.(?:write|typewrite|hotkey|press)\b|xdotool type\b")
SAVE_SHORTCUT = re.compile(r"\bctrl\W{1,6}s\b", re.IGNORECASE)
SHELLS = ("bash", "sh")
# Holds the uploaded files until the steps before their upload have run.
HOLDING_DIRECTORY = ".rea-uploads"


def split_command(command: Command) -> list[str]:
    """Return the arguments of `command`. Raises `ReaError` if it is blank or has an unclosed quotation."""
    try:
        arguments = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise ReaError(f"invalid command: {preview(command, MAX_PREVIEW_LENGTH)}: {error}") from None
    if not arguments or not arguments[0].strip():
        raise ReaError(f"invalid command: {preview(command, MAX_PREVIEW_LENGTH)} names no program")
    return arguments


def get_script(command: Command) -> str:
    """Return `command` as one text, without the `bash -c` around a script."""
    if isinstance(command, str):
        return command
    if len(command) == 3 and posixpath.basename(command[0]) in SHELLS and command[1] in ("-c", "-lc"):
        return command[2]
    return " ".join(command)


def describe_command(command: Command) -> str:
    return preview(get_script(command), MAX_PREVIEW_LENGTH)


def find_requirement(command: Command) -> str | None:
    """Return what `command` needs that an episode lacks, or None."""
    script = get_script(command)
    return next((name for name, pattern in REQUIREMENTS.items() if pattern.search(script)), None)


def convert_command(parameters: CommandParameters) -> Command:
    """Return the `setup` entry for `parameters`, with Debian's names for Python and for the browser's profile."""
    command = parameters.command
    if parameters.shell:
        # With shell=True, Python's subprocess runs only the first item of a list.
        script = command if isinstance(command, str) else command[0]
        return re.sub(r"^python(?= )", "python3", script).replace(*PROFILE_DIRECTORIES)
    program, *arguments = split_command(command)
    # OSWorld's server expands a leading tilde in each argument.
    arguments = [re.sub(r"^~/", "/home/user/", argument).replace(*PROFILE_DIRECTORIES) for argument in arguments]
    return ["python3" if program == "python" else program, *arguments]


def order_uploads(commands: Sequence[Command], upload_indexes: dict[str, int]) -> list[Command]:
    """Return `commands` with further ones, so that no file of the seed is in its place before its upload.

    A definition often clears a directory and then uploads into it, whereas a seed is written first.

    Args:
        commands: The entries of `setup`.
        upload_indexes: By path under the home, the number of `commands` that precede the file's upload.
    """
    held_paths = [path for path, index in upload_indexes.items() if index]
    if not held_paths:
        return list(commands)
    moves = [f"mkdir {HOLDING_DIRECTORY}"]
    restorations: dict[int, list[str]] = {}
    for number, path in enumerate(held_paths):
        held_file, file = f"{HOLDING_DIRECTORY}/{number}", shlex.quote(f"./{path}")
        parent = shlex.quote(posixpath.dirname(f"./{path}"))
        moves.append(f"mv {file} {held_file}")
        restorations.setdefault(upload_indexes[path], []).append(f"mkdir -p {parent} && mv {held_file} {file}")
    restorations[max(restorations)].append(f"rmdir {HOLDING_DIRECTORY}")
    ordered_commands: list[Command] = [" && ".join(moves)]
    for count, command in enumerate(commands, 1):
        ordered_commands.append(command)
        if count in restorations:
            ordered_commands.append(" && ".join(restorations[count]))
    return ordered_commands
