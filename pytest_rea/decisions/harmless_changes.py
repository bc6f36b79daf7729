"""Properties whose change alters no content. The `legible` guard compares their effect."""

from collections.abc import Iterator

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason


def find_harmless_changes(versions: Versions, changes: list[ValueChange]) -> Iterator[Exemption]:
    """Exempt each harmless order that `changes`, which no other exemption covers, leave as it is."""
    moved = [change.location for change in changes if change.kind == "moved"]
    for harmless in versions.end.traits.harmless:
        if harmless.is_order and not any(map(Coverage(harmless.patterns).names, moved)):
            patterns = [pattern for pattern in harmless.patterns if list_values(versions.end, pattern, limit=1)]
            yield from (Exemption("order", pattern, ExemptionReason.HARMLESS) for pattern in patterns)
