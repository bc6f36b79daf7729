"""Writes docs/api.md from the docstrings of the public API: `python -m tests.docs.api_reference`."""

import ast
import inspect
import re
import sys
import textwrap

import pytest_rea
from tests.docs.pages import ROOT

PAGE = ROOT / "docs/api.md"
INTRODUCTION = """# API reference

These names of `pytest_rea` are the public API, with [the adapters](environments.md#adapters) and
[the scripted model](trials.md#the-scripted-model). Other modules may change.
This page is generated from the docstrings.
"""
# Other public classes show every method that has a docstring.
PUBLIC_METHODS = {"Case": ("validate", "grade"), "Bubblewrap": (), "AttemptRecorder": ("save",)}
FIRST_PLUGIN_NAME = "hookimpl"


def parse_definition(value):
    # `inspect.getsource` does not find the file of a NamedTuple.
    module = ast.parse(inspect.getsource(sys.modules[value.__module__]))
    return next(node for node in module.body if getattr(node, "name", None) == value.__name__)


def format_signature(name, function):
    if any(ast.unparse(decorator).endswith("property") for decorator in function.decorator_list):
        return name
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"{name}({re.sub(r'^self(, )?', '', ast.unparse(function.args))})"


def format_docstring(definition):
    """Return the docstring as Markdown, in which a section such as `Args:` is a list."""
    paragraphs = []
    for paragraph in ast.get_docstring(definition).split("\n\n"):
        title, _, body = paragraph.partition(":\n")
        if title in ("Args", "Attributes", "Raises"):
            prefix = "Raises " if title == "Raises" else ""
            items = re.split(r"\n(?=\S)", textwrap.dedent(body))
            lines = [re.sub(r"^([^:]+):", rf"- {prefix}`\1`:", " ".join(item.split())) for item in items]
            paragraphs.append("\n".join(lines))
        else:
            paragraphs.append(" ".join(paragraph.split()))
    return "\n\n".join(paragraphs)


def format_entry(name):
    value = getattr(pytest_rea, name)
    definition = parse_definition(value)
    if isinstance(definition, ast.FunctionDef):
        return f"## {name}\n\n`{format_signature(name, definition)}`\n\n{format_docstring(definition)}\n"
    sections = [f"## {name}", format_docstring(definition)]
    own_classes = [each for each in value.__mro__ if each.__module__.startswith("pytest_rea")]
    for method in (node for each in own_classes for node in parse_definition(each).body):
        if not isinstance(method, ast.FunctionDef) or method.name.startswith("_") or not ast.get_docstring(method):
            continue
        if method.name in PUBLIC_METHODS.get(name, [method.name]):
            sections.append(f"**`{format_signature(f'.{method.name}', method)}`** {format_docstring(method)}")
    return "\n\n".join(sections) + "\n"


def format_plugin_names(names):
    lines = [
        "## For plugins\n",
        "[Extending](extending.md) shows how to use these with `hookimpl`.\n",
    ]
    for name in names:
        summary = ast.get_docstring(parse_definition(getattr(pytest_rea, name))).partition("\n")[0]
        lines.append(f"- `{name}`: {summary}")
    return "\n".join(lines) + "\n"


def render_page():
    names = pytest_rea.__all__
    index = names.index(FIRST_PLUGIN_NAME)
    return "\n".join([INTRODUCTION, *map(format_entry, names[:index]), format_plugin_names(names[index + 1 :])])


if __name__ == "__main__":
    PAGE.write_text(render_page())
