"""The panels of a desktop: labelled buttons that start applications at the top, and a taskbar at the bottom."""

import re
import shlex
from collections.abc import Sequence
from subprocess import Popen
from typing import TYPE_CHECKING, NamedTuple

from pytest_rea.captures.session_settings import FILE_MANAGER_PACKAGE, LAUNCHER_PROGRAM, TERMINAL_PACKAGE
from pytest_rea.desktop.applications.entries import list_entries
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.programs import DesktopError

if TYPE_CHECKING:
    from pytest_rea.desktop.session import Session

PANEL_WINDOW_CLASS = "Tint2"
PANEL_HEIGHT = 30
POLL_SECONDS = 0.02
# An upper estimate, in pixels, by which buttons are wrapped into rows.
CHARACTER_WIDTH, BUTTON_PADDING = 8, 28
FIELD_CODE = re.compile(r"""\s+["']?%[a-zA-Z]["']?|%[a-zA-Z]""")
# The backgrounds are numbered from 1: the panel, a button or task, and the active task.
PANEL_SETTINGS = f"""\
rounded = 0
background_color = #2e3440 100
rounded = 3
background_color = #4c566a 100
rounded = 3
background_color = #3b6ea8 100
panel_size = 100% {PANEL_HEIGHT}
panel_padding = 4 3 4
panel_background_id = 1
panel_layer = top
strut_policy = follow_size
disable_transparency = 1
mouse_effects = 0
"""
TASKBAR_SETTINGS = """\
panel_items = T
panel_position = bottom left horizontal
taskbar_padding = 0 0 4
task_icon = 0
task_tooltip = 0
task_centered = 0
task_maximum_size = 260 24
task_padding = 8 0 4
task_font = DejaVu Sans 9
task_font_color = #ffffff 100
task_background_id = 2
task_active_background_id = 3
urgent_nb_of_blink = 0
mouse_left = toggle
"""
BUTTON_SETTINGS = """\
button = new
button_text = {label}
button_lclick_command = {command_line}
button_font = DejaVu Sans 10
button_font_color = #ffffff 100
button_padding = 10 0
button_background_id = 2
"""


class Button(NamedTuple):
    label: str
    command_line: str


STANDARD_BUTTONS = {
    FILE_MANAGER_PACKAGE: Button("Files", "pcmanfm"),
    TERMINAL_PACKAGE: Button("Terminal", shlex.join(["xterm", "-fa", "DejaVu Sans Mono", "-fs", "11"])),
}


def list_buttons(packages: Sequence[str]) -> list[Button]:
    """Return the launcher's buttons for `packages`. Appending a package moves no other button."""
    buttons = [STANDARD_BUTTONS[name] for name in packages if name in STANDARD_BUTTONS]
    for entry in list_entries([name for name in packages if name not in STANDARD_BUTTONS]):
        if entry.is_listed:
            buttons.append(Button(entry.name, FIELD_CODE.sub("", entry.command_line)))
    return buttons


def wrap_buttons(buttons: Sequence[Button], screen_width: int) -> list[list[Button]]:
    rows: list[list[Button]] = []
    free_width = 0
    for button in buttons:
        width = len(button.label) * CHARACTER_WIDTH + BUTTON_PADDING
        if width > free_width:
            rows.append([])
            free_width = screen_width
        rows[-1].append(button)
        free_width -= width
    return rows


def build_configurations(packages: Sequence[str], screen_width: int) -> list[str]:
    """Return the configuration of each panel: the rows of the launcher, and then the taskbar."""
    configurations = []
    for row_index, row in enumerate(wrap_buttons(list_buttons(packages), screen_width)):
        text = f"panel_items = {'P' * len(row)}\npanel_position = top left horizontal\n"
        text += f"panel_margin = 0 {row_index * PANEL_HEIGHT}\n"
        text += "".join(BUTTON_SETTINGS.format(**button._asdict()) for button in row)
        configurations.append(PANEL_SETTINGS + text)
    return [*configurations, PANEL_SETTINGS + TASKBAR_SETTINGS]


def start_panels(session: Session) -> list[Popen[bytes]]:
    """Start the panels of `session`, and return their processes once all are visible. The first is the launcher's."""
    launch = session.launch
    processes = []
    for index, configuration in enumerate(build_configurations(launch.packages, launch.screen_size[0])):
        path = f"{session.sandbox.scratch_directory}/panel-{index}"
        file = session.sandbox.get_outer_path(path)
        with file.open("x", encoding="utf-8") as stream:
            stream.write(configuration)
        file.chmod(0o644)
        processes.append(session.start_program([LAUNCHER_PROGRAM, "-c", path]))

    def has_exited() -> bool:
        return any(process.poll() is not None for process in processes)

    def is_visible() -> bool:
        return len(session.search_windows(PANEL_WINDOW_CLASS)) >= len(processes)

    if not wait_for(lambda: has_exited() or is_visible(), launch.start_seconds, POLL_SECONDS) or has_exited():
        raise DesktopError(f"the launcher {LAUNCHER_PROGRAM} did not start{session.read_output_tail()}")
    return processes
