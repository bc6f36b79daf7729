"""Which values of a document are the same in every right attempt, so that a selector may rely on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import SelectorGenerator
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.literals import Literals
from pytest_rea.decisions.text_variants import find_exclusion_selectors
from pytest_rea.drafting.classification.ids import IdGroup, add_id_lookups
from pytest_rea.drafting.classification.side_effects import SideEffects
from pytest_rea.drafting.classification.stored_evidence import StoredEvidence
from pytest_rea.grading.documents import Document
from pytest_rea.grading.query.pointers import parse_pointer


@dataclass
class ValueStability:
    end: Document
    evidence: StoredEvidence | None
    side_effects: SideEffects
    # The exemptions that do not depend on a discoverer's decision, and the changes that they do not cover.
    exemptions: Sequence[Exemption]
    changes: list[ValueChange]

    @cached_property
    def exempt_families(self) -> list[IdGroup]:
        id_patterns = {exemption.pattern for exemption in self.exemptions if exemption.kind == "id"}
        families = self.evidence.families if self.evidence else []
        return [family for family in families if family.id_pattern in id_patterns]

    @cached_property
    def unstable_patterns(self) -> set[str]:
        """The patterns of the exempt values, except the derived ones, which are the same in every right attempt."""
        exemptions = (each for each in self.exemptions if each.reason is not ExemptionReason.DERIVED)
        return {exemption.pattern for exemption in exemptions if exemption.kind == "value"}

    @cached_property
    def formula_keys(self) -> set[str]:
        """The keys that hold a formula. An attempt may have another formula, with another result."""
        return {parse_pointer(pattern)[-1] for pattern in self.end.traits.workings}

    def is_linked(self, leaf: Location) -> bool:
        """Return whether `leaf` is an id that an attempt may assign differently, or a reference to one."""
        return leaf.is_leaf and any(family.may_differ_at(leaf) for family in self.exempt_families)

    def is_quantity(self, leaf: Location) -> bool:
        """Return whether `leaf` is a numeral that an attempt may write in another notation."""
        return bool(self.evidence and leaf.is_leaf and leaf.pattern in self.evidence.quantity_patterns)

    def is_splittable(self, element: Location | None) -> bool:
        """Return whether `element` is a paragraph whose text an attempt may split into other runs."""
        return bool(self.evidence and element and element.pattern in self.side_effects.splittable_patterns)

    def is_stable(self, leaf: Location) -> bool:
        if leaf.key in self.end.traits.position_keys or self.is_linked(leaf) or self.is_quantity(leaf):
            return False
        if self.evidence and self.evidence.is_generated_element_id(leaf):
            return False
        if leaf.owner and self.is_splittable(leaf.owner.owner):
            return False
        if leaf.parent and not leaf.parent.is_array and not self.formula_keys.isdisjoint(leaf.parent.value):
            return False
        return not self.unstable_patterns or self.unstable_patterns.isdisjoint(step.pattern for step in leaf.ancestors)

    def build_selectors(
        self, literals: Literals, chosen: Iterable[Exemption], loose_leaves: Sequence[tuple[Location, Exemption]]
    ) -> SelectorGenerator:
        """Return a generator of selectors that rely only on stable values.

        Args:
            literals: The values that the prompt states, which a selector prefers.
            chosen: The exemptions of the chosen options. A selector does not rely on their values either.
            loose_leaves: The texts that are compared loosely, each with its exemption.
        """
        exempt_patterns = [exemption.pattern for exemption in chosen if exemption.kind == "value"]
        exempt_values = Coverage(exempt_patterns)

        def is_usable(leaf: Location) -> bool:
            return self.is_stable(leaf) and not (exempt_patterns and exempt_values.covers(leaf))

        def is_usable_quantity(leaf: Location) -> bool:
            is_exempt = exempt_values.covers(leaf) or leaf.pattern in self.unstable_patterns
            return self.is_quantity(leaf) and not self.is_linked(leaf) and not is_exempt

        selectors = SelectorGenerator(self.end.traits, is_usable, literals.states)
        selectors.is_steady_quantity = is_usable_quantity
        selectors.loose_texts = {leaf.value for leaf, _ in loose_leaves}
        selectors.optional_stop_texts = {leaf.value for leaf, each in loose_leaves if each.kind == "full_stop"}
        selectors.exclusion_selectors = find_exclusion_selectors(self.end, exempt_patterns)
        add_id_lookups(selectors, self.exempt_families, self.changes)
        return selectors
