"""Interprets the `config` of a definition: the seed's files, the setup commands and the applications."""

import posixpath
import re
import shlex
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.captures.discovery import PLAIN_FORMAT
from pytest_rea.captures.session_settings import FILE_MANAGER_PACKAGE, TERMINAL_PACKAGE
from pytest_rea.errors import ReaError
from pytest_rea.grading.messages.previews import preview
from pytest_rea.importers.osworld import commands, programs
from pytest_rea.importers.osworld.checkout import HOME, Checkout, convert_to_home_path, get_cached_name
from pytest_rea.importers.osworld.definitions import (
    CommandParameters,
    OpenParameters,
    Step,
    TabParameters,
    TransferParameters,
    TransferredFile,
)
from pytest_rea.importers.plans import HomeFiles
from pytest_rea.models import parse_model

REMOTE_URL = re.compile(r"https?://(?!localhost\b|127\.)[\w.-]+")
# An episode waits for its application and focuses it.
IGNORED_STEP_TYPES = ("sleep", "activate_window")
# It forwards the browser's debugging port to OSWorld's graders.
PORT_FORWARDER = "socat"
SHELL_SYNTAX = re.compile(r"[;&|<>$`*~\n]|^\w+=")


class LaunchedProgram(NamedTuple):
    program: programs.Program
    command: list[str]


class StepInterpreter:
    """Accumulates what the steps of one definition do. `obstacles` make the task unsupported."""

    def __init__(self, checkout: Checkout, task_id: str, definition_file: Path, grader_paths: set[str]) -> None:
        self.checkout = checkout
        self.task_id = task_id
        self.definition_file = definition_file
        self.grader_paths = grader_paths
        self.seed_files: HomeFiles = {}
        self.upload_indexes: dict[str, int] = {}
        self.setup: list[commands.Command] = []
        self.launches: list[LaunchedProgram] = []
        # Those whose documents another launch opens.
        self.merged_programs: list[programs.Program] = []
        self.obstacles: list[str] = []
        self.problems: list[str] = []
        self.adjustments: list[str] = []

    def apply_step(self, index: int, step: Step) -> None:
        location = f"invalid definition: config[{index}].parameters"
        try:
            if step.type in ("download", "upload_file"):
                for file in parse_model(TransferParameters, step.parameters, location).files:
                    self.add_file(file)
            elif step.type in ("execute", "command", "execute_with_verification"):
                self.add_command(commands.convert_command(parse_model(CommandParameters, step.parameters, location)))
            elif step.type == "launch":
                self.add_launch(parse_model(CommandParameters, step.parameters, location))
            elif step.type == "open":
                self.open_file(parse_model(OpenParameters, step.parameters, location).path)
            elif step.type in ("chrome_open_tabs", "chrome_close_tabs"):
                self.change_tabs(parse_model(TabParameters, step.parameters, location))
            elif step.type not in IGNORED_STEP_TYPES:
                self.obstacles.append(f"unsupported step: config[{index}] has the type {preview(step.type)}")
        except ReaError as error:
            self.obstacles.append(str(error))

    def add_file(self, file: TransferredFile) -> None:
        path = convert_to_home_path(file.path.replace(*programs.PROFILE_DIRECTORIES))
        if file.path in self.grader_paths:
            self.adjustments.append(f"left out {file.path}, which only the grader uses")
            return
        if path is None:
            self.obstacles.append(f"file outside the home: {preview(file.path)} is not under {HOME}")
            return
        self.upload_indexes[path] = len(self.setup)
        try:
            if file.url:
                name = get_cached_name(file.url, file.path)
                self.seed_files[path] = self.checkout.find_download(file.url, name, self.task_id, self.definition_file)
            else:
                candidates = [parent / file.local_path for parent in (self.checkout.root, self.definition_file.parent)]
                self.seed_files[path] = self.checkout.find_file(file.local_path, candidates)
        except ReaError as error:
            self.obstacles.append(str(error))

    def add_command(self, command: commands.Command) -> None:
        script, description = commands.get_script(command), commands.describe_command(command)
        if commands.KEYBOARD_INPUT.search(script):
            self.problems.append(f"omitted keyboard input: the first screen may differ without {description}")
        elif commands.DISPLAY_CONTROL.search(script):
            self.adjustments.append(f"left out {description}, which controls the display")
        elif requirement := commands.find_requirement(command):
            self.obstacles.append(f"needs {requirement}: {description}")
        else:
            self.setup.append(command)

    def add_launch(self, parameters: CommandParameters) -> None:
        command = commands.convert_command(parameters)
        arguments = commands.split_command(command)
        # A shell command may start with variable assignments.
        first_word = next((word for word in arguments if "=" not in word), arguments[0])
        if posixpath.basename(first_word) == PORT_FORWARDER:
            return
        program, converted_command = programs.convert_launch(arguments[arguments.index(first_word) :])
        if program is None:
            # It may be a server, which never opens a window.
            self.add_command(f"{command if isinstance(command, str) else shlex.join(command)} &")
            self.problems.append(f"unknown program: {preview(first_word)} starts in setup; add its package")
        elif isinstance(command, str) and SHELL_SYNTAX.search(command):
            script = command.replace(first_word, program.command[0], 1)
            self.launches.append(LaunchedProgram(program, ["bash", "-c", script]))
        else:
            self.append_launch(program, converted_command)

    def append_launch(self, program: programs.Program, command: list[str]) -> None:
        """Add a launch. The office programs are one process, so their documents are given to one command."""
        earlier_launch = next((each for each in self.launches if each.command[0] == command[0]), None)
        if earlier_launch and program in programs.OFFICE_PROGRAMS and not command[-1].startswith("-"):
            self.launches.remove(earlier_launch)
            self.merged_programs.append(earlier_launch.program)
            module_options = [each.command[1] for each in programs.OFFICE_PROGRAMS]
            arguments = dict.fromkeys([*earlier_launch.command, *command])
            command = [argument for argument in arguments if argument not in module_options]
        self.launches.append(LaunchedProgram(program, command))

    def open_file(self, path: str) -> None:
        home_path, program = convert_to_home_path(path), programs.get_program_by_file(path)
        if home_path is None:
            raise ReaError(f"file outside the home: {preview(path)} is not under {HOME}")
        if program is None:
            raise ReaError(f"no application: none is known to open {preview(path)}")
        if home_path not in self.upload_indexes and program is not programs.FILE_MANAGER and not self.setup:
            raise ReaError(f"missing file: {preview(path)} is opened, but no step creates it")
        self.append_launch(program, [*program.command, f"{HOME}/{home_path}"])

    def change_tabs(self, parameters: TabParameters) -> None:
        browser = next((launch for launch in self.launches if launch.program is programs.BROWSER), None)
        if browser is None:
            browser = LaunchedProgram(programs.BROWSER, list(programs.BROWSER.command))
            self.launches.append(browser)
        browser.command.extend(parameters.urls_to_open)
        if parameters.urls_to_close:
            self.obstacles.append("unsupported step: chrome_close_tabs needs a browser that is already running")

    def build_manifest(self, related_applications: list[str]) -> dict[str, Any]:
        """Return the keys of capture.json that describe the session. The last launch is the application."""
        used_programs: list[programs.Program | None] = [launch.program for launch in self.launches]
        used_programs += self.merged_programs
        used_programs += map(programs.get_program_by_name, related_applications)
        script = "\n".join(map(commands.get_script, self.setup))
        is_desktop = len(self.launches) != 1 or len(set(used_programs) - {None}) > 1
        if is_desktop:
            used_programs += programs.list_document_programs("\n".join([script, *self.upload_indexes]))
        distinct_programs = [program for program in dict.fromkeys(used_programs) if program]
        self.obstacles += [f"no Debian package: {each.title}" for each in distinct_programs if not each.package]
        urls = [url for launch in self.launches for url in launch.command if REMOTE_URL.match(url)]
        if urls:
            self.obstacles.append(f"needs the internet: it opens {preview(urls[0])}")
        manifest: dict[str, Any] = {"format": PLAIN_FORMAT}
        packages = [program.package for program in distinct_programs]
        setup = commands.order_uploads(self.setup, self.upload_indexes)
        if self.launches:
            *other_launches, (program, command) = self.launches
            setup += [f"{shlex.join(launch.command)} &" for launch in other_launches]
            packages.remove(program.package)
            application = {"title": program.title, "package": program.package, "window_class": program.window_class}
            manifest["application"] = application | {"command": command}
        if is_desktop:
            manifest["desktop"] = True
            packages = [package for package in packages if package not in (FILE_MANAGER_PACKAGE, TERMINAL_PACKAGE)]
        packages += programs.list_script_packages(script)
        optional_fields = {"packages": packages, "home": HOME, "setup": setup}
        return manifest | {key: value for key, value in optional_fields.items() if value}
