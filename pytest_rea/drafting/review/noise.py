"""The values that an application changes by itself, as far as a recording shows them without its prompt."""

from collections.abc import Collection
from typing import Any

from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.drafting.classification.exemption_options import convert_to_options
from pytest_rea.grading.documents import Document
from pytest_rea.tasks.case import Case

# The other reasons exempt what an author or an agent chose, which a reader should see.
NOISE_REASONS = (
    ExemptionReason.RESAVE,
    ExemptionReason.PLUGIN,
    ExemptionReason.MADE_UP,
    ExemptionReason.NAME,
    ExemptionReason.OWN_STATE,
    ExemptionReason.FORMAT,
)


def build_declared_options(document: Document) -> dict[str, Any]:
    """Return the options of a comparison that skip what the reading of `document` derives or leaves unordered."""
    traits = document.traits
    return {"ignore": [*traits.derived, *traits.bookkeeping], "unordered": list(traits.unordered)}


class RecordingNoise:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.classification = CaptureClassification(case, "", {})
        self.options: dict[str, dict[str, Any]] = {}

    def find_options(self, path: str, document: Document, patterns: Collection[str] | None) -> dict[str, Any]:
        if document.traits.is_all_content or path not in self.case.end or path not in self.case.capture.roles:
            return {}
        classified = self.classification.classify_documents([path]).get(path)
        if classified is None or classified.versions.end.traits != document.traits:
            return {}

        def is_noise(exemption: Exemption) -> bool:
            is_listed = patterns is None or exemption.kind == "id" or exemption.pattern in patterns
            return exemption.reason in NOISE_REASONS and is_listed

        return convert_to_options(list(filter(is_noise, classified.base_exemptions)), classified.families)

    def build_options(self, path: str, document: Document, patterns: Collection[str] | None = None) -> dict[str, Any]:
        """Return the options of a comparison of versions of `path` that skip its noise and its derived values.

        Args:
            document: A version of the file, in the reading that is compared.
            patterns: If given, only these count as noise. Each `path` must always be given the same.
        """
        key = f"{path}\n{document.format}\n{document.traits.places}"
        if key not in self.options:
            self.options[key] = self.find_options(path, document, patterns)
        noise, declared = self.options[key], build_declared_options(document)
        return noise | {name: [*noise.get(name, ()), *listed] for name, listed in declared.items()}
