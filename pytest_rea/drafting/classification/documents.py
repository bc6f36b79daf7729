"""Classifies the values of one document: the required changes, and the exemptions."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.changes.replaced_objects import split_replaced_objects
from pytest_rea.changes.selector_generation import SelectorGenerator
from pytest_rea.changes.value_changes import ValueChange, compare_as_stored, find_changes_between, find_changes_in
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.discovery import DISCOVERERS, IDENTITY_DISCOVERERS, Discoverer
from pytest_rea.decisions.discovery.accidents import discover_accidents
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.item_properties import list_derived_exemptions
from pytest_rea.decisions.discovery.media.encoder_settings import list_unused_setting_exemptions
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.discovery.stored.changed_numbers import discover_changed_values
from pytest_rea.decisions.discovery.variants import Variant, discover_variants
from pytest_rea.decisions.effects import extend_to_effects
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.harmless_changes import find_harmless_changes
from pytest_rea.decisions.joined_texts import list_joined_text_exemptions
from pytest_rea.decisions.literals import Literals
from pytest_rea.decisions.precedence import apply_precedence
from pytest_rea.decisions.questions import Choice
from pytest_rea.decisions.text_variants import list_equivalent_spellings
from pytest_rea.decisions.tolerances import select_tolerances
from pytest_rea.decisions.typing_effects import list_typing_exemptions
from pytest_rea.decisions.workbook_tolerances import remove_tolerated
from pytest_rea.decisions.workbook_writers import WorkbookWriters
from pytest_rea.drafting.choices import Chooser
from pytest_rea.drafting.classification.exemption_options import convert_to_options, may_overlap
from pytest_rea.drafting.classification.ids import IdGroup
from pytest_rea.drafting.classification.run_differences import RunDifferences
from pytest_rea.drafting.classification.side_effects import SideEffects
from pytest_rea.drafting.classification.stored_evidence import StoredEvidence
from pytest_rea.drafting.classification.value_stability import ValueStability
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.texts import LOOSE_WAYS
from pytest_rea.grading.values import fingerprint
from pytest_rea.tasks.second_run import SecondRun

MAX_LOOSE_LEAVES = 5000


class Overrides(NamedTuple):
    """The adjustments to a classification that the labelled attempts of the capture require."""

    granted: Collection[Exemption] = ()
    revoked: Collection[Exemption] = ()
    # If False, heuristic exemptions are disabled, since they would cover every recorded change.
    may_guess: bool = True
    # Whether the whole file is exempt.
    is_free: bool = False
    # The causes of illegibility that a right attempt has.
    allowed_causes: Collection[str] = ()
    # The right attempts that no option fits.
    variants: Sequence[Variant] = ()


@dataclass
class DocumentClassification:
    """Every change that no exemption covers is required, and every other value is guarded."""

    versions: Versions
    overrides: Overrides
    chooser: Chooser
    second_run: SecondRun | None = None
    # For settings beside an edited document, the only changes that are required. The rest is not guarded.
    required_trails: Collection[KeyPath] | None = None

    @property
    def is_guarded(self) -> bool:
        return self.required_trails is None

    @property
    def literals(self) -> Literals:
        return self.chooser.suggester.literals

    def is_permitted(self, exemption: Exemption) -> bool:
        if exemption in self.overrides.revoked:
            return False
        return self.overrides.may_guess or exemption.reason in (
            ExemptionReason.DERIVED,
            ExemptionReason.UNSEEN_ORDER,
            ExemptionReason.RIGHT_ATTEMPT,
            ExemptionReason.SECOND_RUN,
        )

    def is_present(self, pattern: str) -> bool:
        documents = filter(None, (self.versions.end, self.versions.before))
        return any(list_values(document, pattern, limit=1) for document in documents)

    @cached_property
    def declared_exemptions(self) -> list[Exemption]:
        """The exemptions that the traits of the reading declare."""
        traits = self.versions.end.traits
        exemptions = [
            *(Exemption("order", pattern, ExemptionReason.UNSEEN_ORDER) for pattern in traits.unordered),
            *(Exemption("value", pattern, ExemptionReason.DERIVED) for pattern in traits.derived),
            *(Exemption("value", pattern, ExemptionReason.FORMAT) for pattern in traits.bookkeeping),
            *(Exemption("value", pattern, ExemptionReason.DERIVED, in_the_edit=False) for pattern in traits.results),
        ]
        for effect in traits.side_effects:
            exemptions += [Exemption("value", pattern, ExemptionReason.INCIDENTAL) for pattern in effect.patterns]
        return [
            exemption for exemption in exemptions if self.is_permitted(exemption) and self.is_present(exemption.pattern)
        ]

    @property
    def declared_options(self) -> dict[str, Any]:
        return convert_to_options(self.declared_exemptions, [])

    @cached_property
    def changes(self) -> list[ValueChange]:
        """The changes from the re-save to the end, with only the declared exemptions applied."""
        versions = self.versions
        if versions.before is None:
            root = Location(versions.end.view)
            return [ValueChange("added", None, root, (root, root))]
        near = self.tolerances
        return find_changes_between(versions.before, versions.end, versions.hosts, near=near, **self.declared_options)

    @cached_property
    def tolerances(self) -> dict[str, float]:
        return select_tolerances(self.versions, self.literals, self.declared_options)

    @cached_property
    def resave_changes(self) -> list[ValueChange]:
        """The changes from the re-save back to the seed, so that a location is the same as in `changes`."""
        versions = self.versions
        if not versions.resaved or not versions.seed:
            return []
        return find_changes_between(versions.resaved, versions.seed, versions.hosts, **self.declared_options)

    @cached_property
    def evidence(self) -> StoredEvidence | None:
        if self.versions.end.traits.is_all_content:
            return None
        return StoredEvidence(self.versions, self.literals, self.changes, self.resave_changes, self.declared_options)

    @cached_property
    def side_effects(self) -> SideEffects:
        return SideEffects(self.versions, self.evidence, self.chooser, self.compare_runs())

    def compare_runs(self) -> RunDifferences | None:
        """Return the comparison of the end with the second run, if that has a readable version of the file."""
        run, versions = self.second_run, self.versions
        replayed = readable_document(run.state, versions.file, versions.reading, versions.end.format) if run else None
        if run is None or replayed is None:
            return None
        options = convert_to_options((each for each in self.declared_exemptions if each.in_the_edit), [])
        is_state = run.case.capture.roles[versions.file] == "application_state"
        return RunDifferences(versions, replayed, options, run.typed_text, is_state)

    @property
    def families(self) -> list[IdGroup]:
        return self.evidence.families if self.evidence else []

    @cached_property
    def writers(self) -> WorkbookWriters | None:
        has_cells = self.versions.end.traits.has_cells
        return WorkbookWriters(self.versions, self.changes) if has_cells else None

    @property
    def writer_tolerances(self) -> dict[str, float]:
        return self.writers.tolerances if self.writers and self.overrides.may_guess else {}

    @cached_property
    def base_exemptions(self) -> list[Exemption]:
        """The exemptions that apply before the discoverers run."""
        exemptions = [
            *self.declared_exemptions,
            *(self.writers.exemptions if self.writers else ()),
            *self.overrides.granted,
            *self.side_effects.exemptions,
        ]
        exemptions += list_unused_setting_exemptions(self.chooser.prover.case, self.versions)
        exemptions += list_typing_exemptions(self.versions, self.changes)
        exemptions += list_joined_text_exemptions(self.changes)
        return list(filter(self.is_permitted, dict.fromkeys(exemptions)))

    @cached_property
    def uncovered_changes(self) -> list[ValueChange]:
        """The changes that `base_exemptions` do not cover."""
        versions = self.versions
        exemptions = [exemption for exemption in self.base_exemptions if exemption.in_the_rest]
        # A derived value that is not declared is in neither version.
        further = [
            each for each in exemptions if each not in self.declared_exemptions and each.reason.role != "derived"
        ]
        further += list_joined_text_exemptions(self.changes)
        if self.writers and not self.writers.exempts_a_change:
            further = [exemption for exemption in further if exemption.reason is not ExemptionReason.WRITER]
        are_effective = (exemption.kind != "value" or self.is_present(exemption.pattern) for exemption in further)
        if versions.before is None or (set(self.declared_exemptions) <= set(exemptions) and not any(are_effective)):
            return self.changes
        return self.compare_versions(exemptions)

    def compare_versions(self, exemptions: list[Exemption]) -> list[ValueChange]:
        """Return the changes of the edit that `exemptions` do not cover."""
        versions = self.versions
        assert versions.before
        options = convert_to_options(exemptions, self.families) | {"near": self.tolerances}
        comparison = compare_as_stored(versions.before, versions.end, versions.hosts, **options)
        # A member keeps one label on both sides, even where the edit changed it.
        families = [family for family in self.families if family.option in options.get("ids", ())]
        comparison.seed.labels = [
            {old_id: family.successor.get(old_id, f"gone {old_id}") for old_id in family.before} for family in families
        ]
        comparison.attempt.labels = [{new_id: new_id for new_id in family.after} for family in families]
        return find_changes_in(comparison)

    def build_edit(self, selectors: SelectorGenerator) -> Edit:
        return Edit(self.chooser.prover.case, self.versions, self.recorded_changes, selectors)

    def discover_and_choose(self, discoverers: Iterable[Discoverer], selectors: SelectorGenerator) -> list[Choice]:
        edit = self.build_edit(selectors)
        return self.chooser.choose_options(decision for discover in discoverers for decision in discover(edit))

    @cached_property
    def choices(self) -> list[Choice]:
        if not self.is_guarded:
            return []
        choices = [*self.side_effects.choices, *self.discover_and_choose(IDENTITY_DISCOVERERS, self.base_selectors)]
        selectors = self.build_selectors(list_exemptions(choices))
        later_choices = self.discover_and_choose(DISCOVERERS, selectors)
        decisions = [choice.decision for choice in (*choices, *later_choices)]
        discoverers: list[Discoverer] = [partial(discover_changed_values, decisions=decisions), discover_accidents]
        discoverers.append(partial(discover_variants, variants=self.overrides.variants))
        later_choices += self.discover_and_choose(discoverers, selectors)
        return choices + apply_precedence(choices, later_choices, self.literals)

    @cached_property
    def chosen_exemptions(self) -> list[Exemption]:
        return list_exemptions(self.choices)

    @cached_property
    def compared_patterns(self) -> list[str]:
        return [pattern for choice in self.choices for pattern in choice.option.compared_patterns]

    def remove_compared(self, exemptions: Iterable[Exemption]) -> list[Exemption]:
        """Return `exemptions` without those for the derived values that a chosen option compares."""
        compared = {*self.compared_patterns, *self.side_effects.stated_patterns}
        return [exemption for exemption in exemptions if exemption.pattern not in compared]

    @cached_property
    def required_changes(self) -> list[ValueChange]:
        """The recorded changes that the chosen options do not exempt."""
        chosen = [each for each in self.chosen_exemptions if each.in_the_rest and each.kind in ("value", "order")]
        chosen = [each for each in chosen if each not in self.base_exemptions]
        kept = self.remove_compared(self.base_exemptions)
        locations = {change.location.segments for change in self.recorded_changes}
        patterns = [parse_pointer(exemption.pattern) for exemption in chosen]
        may_cover = any(may_overlap(pattern, location) for pattern in patterns for location in locations)
        if self.versions.before is None or (kept == self.base_exemptions and not may_cover):
            return self.recorded_changes
        return self.select_required(self.compare_versions([each for each in kept if each.in_the_rest] + chosen))

    @cached_property
    def recorded_changes(self) -> list[ValueChange]:
        """The changes of the edit, whatever the answers are."""
        return self.select_required(self.uncovered_changes)

    def select_required(self, changes: list[ValueChange]) -> list[ValueChange]:
        changes = remove_tolerated(changes, self.writer_tolerances)
        if changes and self.resave_changes:
            # Where the end has the seed's value, the difference comes from the re-save alone.
            resave_keys = set(map(build_change_key, self.resave_changes))
            changes = [change for change in changes if build_change_key(change) not in resave_keys]
        if self.required_trails is not None:
            changes = [change for change in changes if change.location.trail in self.required_trails]
        return split_replaced_objects(changes, self.versions.end.traits)

    @cached_property
    def stability(self) -> ValueStability:
        return ValueStability(
            self.versions.end, self.evidence, self.side_effects, self.base_exemptions, self.uncovered_changes
        )

    def build_selectors(self, chosen: list[Exemption]) -> SelectorGenerator:
        """Return a generator of selectors that rely on no value that may differ, also by the `chosen` exemptions."""
        loose_leaves = [*self.equivalent_spellings, *self.list_loose_leaves(chosen)]
        return self.stability.build_selectors(self.literals, chosen, loose_leaves)

    @cached_property
    def base_selectors(self) -> SelectorGenerator:
        return self.build_selectors([])

    @cached_property
    def selectors(self) -> SelectorGenerator:
        return self.build_selectors(self.chosen_exemptions)

    def list_loose_leaves(self, exemptions: list[Exemption]) -> Iterator[tuple[Location, Exemption]]:
        """Yield each text that the edit wrote and that one of `exemptions` compares loosely, with that exemption."""
        coverages = {each: Coverage([each.pattern]) for each in exemptions if each.kind in LOOSE_WAYS}
        if not coverages:
            return
        written = (change.after for change in self.recorded_changes if change.after and change.kind != "moved")
        leaves = (leaf for location in written for leaf in location.leaves())
        for leaf in islice(leaves, MAX_LOOSE_LEAVES):
            for exemption, coverage in coverages.items():
                if isinstance(leaf.value, str) and coverage.covers(leaf):
                    yield leaf, exemption

    def is_covered(self, location: Location, kind: str) -> bool:
        exemptions = (*self.remove_compared(self.base_exemptions), *self.harmless_exemptions, *self.chosen_exemptions)
        return Coverage(each.pattern for each in exemptions if each.kind == kind).names(location)

    @cached_property
    def harmless_exemptions(self) -> list[Exemption]:
        return list(filter(self.is_permitted, find_harmless_changes(self.versions, self.uncovered_changes)))

    @cached_property
    def equivalent_spellings(self) -> list[tuple[Location, Exemption]]:
        exemptions = list_equivalent_spellings(self.versions, self.uncovered_changes)
        return [(leaf, exemption) for leaf, exemption in exemptions if self.is_permitted(exemption)]

    @cached_property
    def loose_leaves(self) -> list[tuple[Location, Exemption]]:
        return [*self.equivalent_spellings, *self.list_loose_leaves(self.chosen_exemptions)]

    @cached_property
    def new_item_exemptions(self) -> list[Exemption]:
        return list(filter(self.is_permitted, list_derived_exemptions(self.versions.end.traits, self.required_changes)))

    @cached_property
    def exemptions(self) -> list[Exemption]:
        loose_exemptions = [exemption for _, exemption in self.loose_leaves]
        exemptions = [*self.base_exemptions, *self.new_item_exemptions, *loose_exemptions, *self.harmless_exemptions]
        exemptions = [*self.remove_compared(exemptions), *self.chosen_exemptions]
        return list(dict.fromkeys([*exemptions, *extend_to_effects(exemptions, self.compared_patterns)]))


def list_exemptions(choices: Iterable[Choice]) -> list[Exemption]:
    return list(dict.fromkeys(exemption for choice in choices for exemption in choice.option.exemptions))


def build_change_key(change: ValueChange) -> tuple[Any, ...]:
    """Return a key that is equal for the same change to the same earlier document."""
    where = change.before.trail if change.before else (*change.within[0].trail, change.location.key)
    return change.kind, where, fingerprint(change.values[1]), change.location.key
