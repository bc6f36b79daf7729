"""A draft as the text that is stored for review. It is the same on every machine and in every directory."""

from pytest_rea.describe.description import Description
from pytest_rea.describe.rendering import description_lines
from pytest_rea.grading.host_names import SHIPPED_HOST, Host, HostRewriter
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.grades import without_collecting

FORMAT = "pytest-rea.draft/1"


def without_host(text: str, host: Host) -> str:
    text = HostRewriter([host])(text)
    if host.home and SHIPPED_HOST.home and (home := host.home.rstrip("/")):
        # As a selector spells it.
        text = text.replace(home.replace("/", "~1") + "~1", SHIPPED_HOST.home.replace("/", "~1") + "~1")
    # Also where the name is part of a longer word, which scrubbing a seed leaves alone.
    return text.replace(host.hostname, str(SHIPPED_HOST.hostname)) if host.hostname else text


def snapshot_text(case: Case) -> str:
    with without_collecting():
        lines = description_lines(Description(case), in_full=True)
    return f"format: {FORMAT}\n" + without_host("\n".join(lines), case.capture.host)
