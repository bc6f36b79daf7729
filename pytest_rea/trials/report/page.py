"""The report as one HTML page that loads nothing from a network."""

import base64
import hashlib
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pytest_rea.trials.report.overview import FamilyRow
from pytest_rea.trials.report.screens import ScreenReader
from pytest_rea.trials.report.templating import get_environment
from pytest_rea.writing import as_bytes, write_whole

# The first sections are plain HTML up to this size, and so need no script. The others are decompressed when opened.
PLAIN_SECTION_BYTES = 1 << 20
# It runs before the body is parsed, and spares the browser a layout of every row and section.
HEAD_SCRIPT = 'document.documentElement.className = "loading";'


def compute_script_digest(script: str) -> str:
    """Return the digest by which the page's content security policy permits `script`."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def render_page(families: Sequence[FamilyRow], setups: Sequence[dict[str, Any]]) -> Iterator[str]:
    """Yield the text of the page, with `families` in the order of their `sort_key`."""
    families = sorted(families, key=lambda family: family.sort_key)
    tasks = [task for family in families for task in family.members]
    plain_anchors, size = set(), 0
    for task in tasks:
        size += task.section.html_size
        if size <= PLAIN_SECTION_BYTES:
            plain_anchors.add(task.anchor)
    doubts = [(doubt, task) for task in tasks for doubt in task.doubts]
    script = (Path(__file__).parent / "templates" / "page.js").read_text(encoding="utf-8")
    reader = ScreenReader()
    screens = reader.read_screens(run for task in tasks for run in task.section.screens)
    template = get_environment().get_template("page.html.jinja")
    return template.generate(
        families=families,
        setups=setups,
        doubts=sorted(doubts, key=lambda pair: (pair[0].rank, -pair[0].trial_count)),
        plain_anchors=plain_anchors,
        script=script,
        head_script=HEAD_SCRIPT,
        script_digests=[compute_script_digest(HEAD_SCRIPT), compute_script_digest(script)],
        screens=((screen.id, base64.b64encode(screen.data).decode()) for screen in screens),
        screen_reader=reader,
    )


def write_page(families: Sequence[FamilyRow], setups: Sequence[dict[str, Any]], file: Path) -> None:
    content = io.BytesIO()
    content.writelines(map(as_bytes, render_page(families, setups)))
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, content.getvalue())
