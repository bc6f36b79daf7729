"""This package's own source, as bundles carry it: joined into one script, or copied with its dependencies pinned."""

import ast
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path

PACKAGE = "pytest_rea"
ROOT = Path(__file__).parents[2]
# The runner's protocol need not be installed to export, so these are the versions that the server is tested with.
FRAMEWORK_VERSION = "0.9.1364"
PROTOCOL_VERSION = "0.1.379"
PROTOCOL_PINS = {"httpx": "0.29.0", "mcp": "1.30.0", "starlette": "1.11.2", "uvicorn": "0.59.1"}


def find_source_file(module: str) -> Path | None:
    path = ROOT.joinpath(*module.split("."))
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


@cache
def read_source(module: str) -> str:
    file = find_source_file(module)
    assert file, module
    return file.read_text(encoding="utf-8")


def iterate_imported_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names))
    elif not (isinstance(node, ast.expr) or (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING")):
        for child in ast.iter_child_nodes(node):
            yield from iterate_imported_names(child)


@cache
def list_imports(module: str) -> tuple[str, ...]:
    return tuple(iterate_imported_names(ast.parse(read_source(module))))


def sort_by_imports(*modules: str) -> list[str]:
    """Return the modules and their transitive imports from this package, in dependency order."""
    seen = {PACKAGE}

    def visit(module: str) -> Iterator[str]:
        if module not in seen and module.startswith(f"{PACKAGE}.") and find_source_file(module):
            seen.add(module)
            for imported in list_imports(module):
                yield from visit(imported)
            yield module

    return [name for module in modules for name in visit(module)]


@cache
def join_sources(module: str) -> str:
    """One script that does what importing the module does. Imports of the standard library move to its top."""
    plain: set[str] = set()
    named: dict[str, set[str]] = {}
    sections = []
    for name in sort_by_imports(module):
        lines = read_source(name).split("\n")
        tree = ast.parse(read_source(name))
        for index, node in reversed(list(enumerate(tree.body))):
            if isinstance(node, ast.Import):
                plain.add(ast.unparse(node))
            elif isinstance(node, ast.ImportFrom):
                if not str(node.module).startswith(PACKAGE):
                    named.setdefault(str(node.module), set()).update(map(ast.unparse, node.names))
            elif index or not isinstance(node, ast.Expr):
                continue
            del lines[node.lineno - 1 : node.end_lineno]
        summary = (ast.get_docstring(tree) or "").partition("\n")[0]
        sections.append(f"# ---- {name}\n# {summary}\n\n" + "\n".join(lines).strip())
    imports = sorted(plain) + [f"from {source} import {', '.join(sorted(named[source]))}" for source in sorted(named)]
    return "\n\n\n".join(["\n".join(imports), *sections])


@cache
def list_modules(package: str) -> tuple[str, ...]:
    files = sorted(ROOT.joinpath(*package.split(".")).rglob("*.py"))
    return tuple(".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for file in files)


@cache
def get_distributions() -> Mapping[str, list[str]]:
    return packages_distributions()


def get_installed_versions(libraries: Iterable[str]) -> dict[str, str]:
    """Return the installed version of each of `libraries`, with which the task was validated."""
    return {name: version(name) for library in libraries for name in get_distributions().get(library, ())}


def format_requirements(pins: Mapping[str, str]) -> str:
    return "".join(f"{name}=={pins[name]}\n" for name in sorted(pins))


@cache
def collect_source_files(*modules: str, extra: str, without: frozenset[str] = frozenset()) -> dict[str, str]:
    """The files that the modules need, with a `requirements.txt` that pins the protocol's `extra` and their imports.

    `without` names libraries that they import only for work that few bundles ask of them.
    """
    needed = sort_by_imports(*modules)
    files: dict[str, str] = {}
    for module in needed:
        # A package that is only passed through stays empty, so that it imports nothing that was left behind.
        for directory in Path(*module.split(".")).parents[:-1]:
            files.setdefault(f"{directory}/__init__.py", "")
        files[str(find_source_file(module)).removeprefix(f"{ROOT}/")] = read_source(module)
    libraries = {name.partition(".")[0] for module in needed for name in list_imports(module)}
    libraries -= {PACKAGE, "agentenv_protocol", *PROTOCOL_PINS, *sys.stdlib_module_names, *without}
    pins = (
        get_installed_versions(libraries) | PROTOCOL_PINS | {f"agentenv-framework-protocol[{extra}]": PROTOCOL_VERSION}
    )
    return files | {"requirements.txt": format_requirements(pins)}
