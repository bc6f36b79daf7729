"""Selects a narrower option, or revokes an exemption, so that a wrong attempt fails."""

from collections.abc import Iterator

from pytest_rea.decisions.exemptions import ExemptionReason
from pytest_rea.drafting.attempt_search.base import AttemptSearch, get_option_index, list_open_choices
from pytest_rea.drafting.proposals import DraftSettings, Proposal

MAX_EXEMPTIONS_TRIED = 30


class NarrowingSearch(AttemptSearch):
    """Tries one narrower setting at a time."""

    def list_narrowed_settings(self, proposal: Proposal) -> Iterator[DraftSettings]:
        """Yield settings with one narrower option, the widest first, and then with one exemption fewer."""
        settings = proposal.settings
        for choice in list_open_choices(proposal):
            decision = choice.decision
            for option in decision.options[get_option_index(decision, choice.option) :: -1]:
                if option.id != choice.option.id:
                    yield settings.with_options({decision.id: option.id})
        for document, _, differences in self.list_differences(proposal):
            revocable = [each for each in document.exemptions if each.reason is not ExemptionReason.DECISION]
            # The least certain come first.
            revocable.sort(key=lambda exemption: not exemption.reason.is_guess)
            for exemption in revocable[:MAX_EXEMPTIONS_TRIED] if differences else ():
                overrides = document.overrides._replace(revoked=[*document.overrides.revoked, exemption])
                yield settings.with_overrides({document.versions.file: overrides})

    def tighten(self, original: Proposal) -> Proposal | None:
        proposals = (self.try_settings(settings, self.others) for settings in self.list_narrowed_settings(original))
        return next(filter(None, proposals), None)
