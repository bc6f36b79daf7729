"""What the searches for a right and for a wrong attempt share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_rea.captures.capture import Attempt
from pytest_rea.changes.value_changes import ValueChange, find_changes_between
from pytest_rea.decisions.discovery.variants import VARIANT_OPTION
from pytest_rea.decisions.questions import Choice, Decision, Option
from pytest_rea.drafting.classification.comparison_options import build_comparison_options
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.drafting.proposals import DraftSettings, Proposal, Proposer
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.grading.documents import Document


def list_open_choices(proposal: Proposal) -> list[Choice]:
    """Return the choices that an attempt may change."""
    return [choice for choice in proposal.choices if choice.source not in ("author", "agent")]


def get_option_index(decision: Decision, option: Option) -> int:
    """Return the rank of `option` among those of `decision`, from the narrowest. Its argument may be any."""
    option_ids = [each.id for each in decision.options]
    names = [each.name for each in decision.options]
    return option_ids.index(option.id) if option.id in option_ids else names.index(option.name)


@dataclass
class AttemptSearch:
    """Searches for settings under which `attempt` is graded as labelled, and each of `others` still is."""

    proposer: Proposer
    attempt: Attempt
    others: Sequence[Attempt]

    @property
    def other_right_attempts(self) -> list[Attempt]:
        return [other for other in self.others if other.is_right]

    def try_settings(self, settings: DraftSettings, attempts: Sequence[Attempt] = ()) -> Proposal | None:
        """Return the proposal for `settings` if it shows an edit, and grades `attempt` and `attempts` as labelled."""
        proposal = self.proposer.propose(settings)
        if not proposal.shows_an_edit:
            return None
        is_sound = all(self.proposer.grades_as_labelled(proposal, each) for each in (self.attempt, *attempts))
        return proposal if is_sound else None

    def list_differences(
        self, proposal: Proposal
    ) -> Iterator[tuple[DocumentClassification, Document, list[ValueChange]]]:
        """Yield each drafted file's version in the attempt, with its differences from the end that are not exempt."""
        classification = proposal.classification
        for file, document in (classification.documents | classification.settings).items():
            versions = document.versions
            if other := readable_document(
                self.proposer.homes[self.attempt], file, versions.reading, versions.end.format
            ):
                accepted = (choice.option for choice in document.choices if choice.option.id == VARIANT_OPTION)
                options = build_comparison_options(document, in_the_edit=None, excluded=next(accepted, None))
                if not self.attempt.is_right:
                    options = document.declared_options
                yield document, other, find_changes_between(versions.end, other, versions.hosts, **options)
