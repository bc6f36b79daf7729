"""The templates, and the filters that keep users' text as text in each language."""

import json
import re
import shlex
from functools import cache
from typing import Any

import jinja2


def format_code_block(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def escape_markdown(text: str) -> str:
    """Return `text` as inline Markdown, with its whitespace collapsed and its syntax escaped."""
    return re.sub(r"[][\\`*_<>&#|~!$]", r"\\\g<0>", " ".join(text.split()))


def format_python_json(value: Any, indent: int | None = None) -> str:
    """Return a Python expression for `value`. It embeds JSON text, so Python's nesting limit does not apply."""
    text = json.dumps(value, indent=indent, separators=None if indent else (",", ":"))
    return "json.loads(r'''" + text.replace("''", "'\\u0027") + "''')"


def format_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


@cache
def load_templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or ""),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    filters = (format_code_block, escape_markdown, format_python_json, format_json)
    environment.filters |= {function.__name__: function for function in filters} | {"shell": shlex.quote}
    return environment


def render(template: str, /, **values: Any) -> str:
    return load_templates().get_template(f"{template}.jinja").render(values)
