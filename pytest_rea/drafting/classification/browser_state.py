"""Selects the parts of a browser's profile that hold the edit."""

from collections.abc import Mapping
from dataclasses import replace
from posixpath import basename
from typing import NamedTuple

from pytest_rea.captures.browser_profiles import BOOKMARKS, HISTORY, LOCAL_STATE, PREFERENCES
from pytest_rea.decisions.discovery.stored.files import name_uniquely
from pytest_rea.decisions.discovery.stored.kept_parts import join_names, list_kept_names
from pytest_rea.decisions.discovery.stored.side_effects import Guess, build_side_effects_decision
from pytest_rea.decisions.questions import Answer, Decision, Option, Part
from pytest_rea.drafting.checks import browser_checks
from pytest_rea.drafting.checks.browser_checks import Fields
from pytest_rea.drafting.choices import Chooser
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.grading.aspects import Aspect

DECISION_ID = "browser/side-effects"
# The readings of these files show only what a person has changed.
CONTENT_NAMES = (BOOKMARKS, LOCAL_STATE, PREFERENCES)


class BrowserEdit(NamedTuple):
    """The files that are drafted like any settings file, and the checks on tabs and history."""

    documents: dict[str, DocumentClassification]
    checks: list[Fields]


class SideEffect(NamedTuple):
    """A recorded change that may be the edit, or a result of making it."""

    file: str
    description: str
    edit: BrowserEdit
    # Whether merely browsing does not cause it, as it does not delete history.
    is_deliberate: bool = False
    aspects: tuple[Aspect, ...] = ()


def holds_edit(document: DocumentClassification) -> bool:
    """Return whether a person changed `document`. The browser creates its settings files by itself."""
    if document.versions.before is None:
        return basename(document.versions.file) == BOOKMARKS
    return bool(document.recorded_changes)


def list_side_effects(
    documents: Mapping[str, DocumentClassification], chooser: Chooser, has_other_edit: bool
) -> list[tuple[str, SideEffect]]:
    """Return each side effect of the recording with its name, the most likely edit first."""
    case, effects = chooser.prover.case, []
    tabs = browser_checks.read_tab_list(case)
    if checks := browser_checks.build_tab_checks(tabs):
        description = join_names(page["url"] for page in tabs.end_pages)
        # Beside another edit, a tab that only went to another page shows where that edit was made.
        is_rearranged = len(tabs.seed_pages) != len(tabs.end_pages) or not tabs.removed_urls
        aspects = (Aspect.BROWSER_TAB,) if is_rearranged or not has_other_edit else ()
        effect = SideEffect(tabs.subject["file"], f"open at the end: {description}", BrowserEdit({}, checks))
        effects.append(("tabs", effect._replace(aspects=aspects)))
    for file, document in documents.items():
        if basename(file) == HISTORY:
            for key in ("history", "downloads"):
                pages = browser_checks.read_history_list(case, file, key)
                if checks := browser_checks.build_history_checks(pages, chooser.suggester.literals.text):
                    verb, urls = ("deleted", pages.removed_urls) if pages.removed_urls else ("added", pages.added_urls)
                    aspects = (Aspect.HISTORY,) if key == "history" and not has_other_edit else ()
                    edit = BrowserEdit({}, checks)
                    effect = SideEffect(file, f"{verb} {join_names(urls)}", edit, bool(pages.removed_urls), aspects)
                    effects.append((key, effect))
        elif basename(file) not in CONTENT_NAMES and document.recorded_changes:
            effects.append((basename(file), SideEffect(file, "the file changed", BrowserEdit({file: document}, []))))
    return effects


def choose_option(decision: Decision, chooser: Chooser) -> Option:
    """Return the chosen option. A prompt that is not English gets the default, since `exact` fails most right work."""
    if decision.id in chooser.answers or chooser.suggester.is_english:
        return chooser.choose_option(decision).option
    answer = Answer(decision.get_option(decision.default or "exact").id, "default")
    chooser.choices[decision.id] = chooser.resolve_answer(decision, answer)
    return chooser.choices[decision.id].option


def choose_browser_edit(
    documents: Mapping[str, DocumentClassification], chooser: Chooser, has_other_edit: bool
) -> BrowserEdit:
    """Return what a draft requires of the browser.

    Args:
        documents: The files of the browser that the recording wrote.
        chooser: It gets one decision, about the side effects.
        has_other_edit: Whether a document or a service's records changed.
    """
    edited = {file: each for file, each in documents.items() if basename(file) in CONTENT_NAMES and holds_edit(each)}
    has_other_edit = has_other_edit or bool(edited)
    effects = name_uniquely(list_side_effects(documents, chooser, has_other_edit))
    if not effects:
        return BrowserEdit(edited, [])
    default_names = [name for name, effect in effects.items() if effect.is_deliberate]
    if not default_names and not has_other_edit:
        default_names = list(effects)[:1]
    guesses = [
        Guess(Part(name, effect.aspects, is_default=name in default_names), [], effect.description)
        for name, effect in effects.items()
    ]
    decision = build_side_effects_decision("the browser", guesses)
    decision = replace(decision, id=DECISION_ID, file=next(iter(effects.values())).file)
    checks = []
    for name in list_kept_names(choose_option(decision, chooser), effects):
        edited |= effects[name].edit.documents
        checks += effects[name].edit.checks
    return BrowserEdit(edited, checks)
