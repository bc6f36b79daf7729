"""The applications of OSWorld's Ubuntu image, and their equivalents in Debian."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple


class Program(NamedTuple):
    title: str
    # It is None if Debian has no such package.
    package: str | None
    command: tuple[str, ...]
    window_class: str | None
    # What definitions call it, in commands and in `related_apps`.
    names: tuple[str, ...]
    # The files that an `open` step gives to it.
    suffixes: tuple[str, ...] = ()


def define_office_program(module: str, suffixes: str) -> Program:
    package = f"libreoffice-{module}"
    names = (package, module, f"lo{module}")
    return Program(
        f"LibreOffice {module.title()}", package, ("libreoffice", f"--{module}"), package, names, (*suffixes.split(),)
    )


OFFICE_NAMES = ("libreoffice", "soffice")
OFFICE_PROGRAMS = (
    define_office_program("writer", ".docx .doc .odt .rtf"),
    define_office_program("calc", ".xlsx .xlsm .xls .ods .csv"),
    define_office_program("impress", ".pptx .ppt .odp"),
)
BROWSER_NAMES = ("google-chrome", "google-chrome-stable", "chrome", "chromium", "chromium-browser", "browser")
BROWSER = Program("Chromium", "chromium", ("chromium",), "Chromium", BROWSER_NAMES, (".html", ".htm"))
TERMINAL = Program("XTerm", "xterm", ("xterm",), "XTerm", ("gnome-terminal", "terminal", "xterm"))
FILE_MANAGER = Program("PCManFM", "pcmanfm", ("pcmanfm",), "Pcmanfm", ("nautilus", "file-manager", "os"), ("",))
# A desktop offers each of these if the task has a file that it opens.
DOCUMENT_PROGRAMS = (
    *OFFICE_PROGRAMS,
    Program("Mousepad", "mousepad", ("mousepad",), "Mousepad", ("gedit", "mousepad"), (".txt", ".md", ".json", ".py")),
    Program("MuPDF", "mupdf", ("mupdf",), "MuPDF", ("evince", "pdf"), (".pdf",)),
)
PROGRAMS = (
    *DOCUMENT_PROGRAMS,
    BROWSER,
    TERMINAL,
    FILE_MANAGER,
    Program("GIMP", "gimp", ("gimp",), None, ("gimp",), (".xcf", ".png", ".jpg", ".jpeg")),
    Program("Inkscape", "inkscape", ("inkscape",), "Inkscape", ("inkscape",), (".svg",)),
    Program("VLC", "vlc", ("vlc",), "vlc", ("vlc",), (".mp4", ".mp3", ".wav")),
    Program("Audacity", "audacity", ("audacity",), "Audacity", ("audacity",)),
    Program("Blender", "blender", ("blender",), "Blender", ("blender",), (".blend",)),
    Program("Kdenlive", "kdenlive", ("kdenlive",), "kdenlive", ("kdenlive",)),
    Program("Thunderbird", "thunderbird", ("thunderbird",), None, ("thunderbird",)),
    Program("Visual Studio Code", None, ("code",), None, ("code", "vscode", "vs-code")),
)
PACKAGES_BY_PYTHON_MODULE = {
    "docx": "python3-docx",
    "numpy": "python3-numpy",
    "openpyxl": "python3-openpyxl",
    "pandas": "python3-pandas",
    "PIL": "python3-pil",
    "yaml": "python3-yaml",
}
# The options through which OSWorld's graders control an application.
REMOTE_CONTROL_OPTION = re.compile(r"--remote-debugging-port\b")
# Setup commands and uploads that address the first directory are given the second.
PROFILE_DIRECTORIES = (".config/google-chrome", ".config/chromium")


def get_program_by_name(name: str) -> Program | None:
    normalized_name = re.sub(r"[ _]", "-", posixpath.basename(name).lower())
    return next((program for program in PROGRAMS if normalized_name in program.names), None)


def get_program_by_file(path: str) -> Program | None:
    suffix = posixpath.splitext(path)[1].lower()
    return next((program for program in PROGRAMS if suffix in program.suffixes), None)


def list_document_programs(text: str) -> list[Program]:
    """Return the programs that open the documents whose names are in `text`."""
    suffixes = set(re.findall(r"(?<=\w)\.[a-z]+\b(?![.(])", text.lower()))
    return [program for program in DOCUMENT_PROGRAMS if suffixes.intersection(program.suffixes)]


def list_script_packages(script: str) -> list[str]:
    """Return the packages of Python and of the known modules that it imports, if the shell `script` runs Python."""
    modules = set(re.findall(r"\b(?:import|from) (\w+)", script))
    packages = [package for module, package in PACKAGES_BY_PYTHON_MODULE.items() if module in modules]
    return ["python3", *packages] if "python3" in script else []


def convert_launch(arguments: Sequence[str]) -> tuple[Program | None, list[str]]:
    """Return the program that `arguments` start, if it is known, and the command that starts it in Debian."""
    program = get_program_by_name(arguments[0])
    options = [argument for argument in arguments[1:] if not REMOTE_CONTROL_OPTION.match(argument)]
    if posixpath.basename(arguments[0]) in OFFICE_NAMES:
        candidates = [each for each in OFFICE_PROGRAMS if each.command[1] in options]
        candidates += [each for each in map(get_program_by_file, options) if each and each in OFFICE_PROGRAMS]
        program = candidates[0] if candidates else OFFICE_PROGRAMS[0]
    if program is None:
        return None, list(arguments)
    if program is TERMINAL and arguments[0] not in TERMINAL.command:
        # The options of one terminal mean nothing to another.
        options = []
    return program, [*program.command, *(option for option in options if option not in program.command)]
