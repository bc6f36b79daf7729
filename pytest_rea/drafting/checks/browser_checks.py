"""Checks on a browser's open tabs and history. Any use of the browser changes both, so few recordings require them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_rea.captures.browser_profiles import TABS_FILE
from pytest_rea.decisions.discovery.edit import build_slug
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.grading.values import to_plain
from pytest_rea.grading.verdicts import State
from pytest_rea.readings.data.browser import HISTORY_READING, TABS_READING
from pytest_rea.tasks.case import Case

Fields = dict[str, Any]

# Above this count, the number of the remaining pages is guarded, and not each of them.
MAX_GUARDED_PAGE_COUNT = 40


class PageList(NamedTuple):
    """A list of objects with a `url`, in the seed and at the end."""

    # The `file` and the `reading` of a check.
    subject: Fields
    key: str
    seed_pages: list[Fields]
    end_pages: list[Fields]

    @property
    def seed_counts(self) -> Counter[str]:
        return Counter(page["url"] for page in self.seed_pages)

    @property
    def end_counts(self) -> Counter[str]:
        return Counter(page["url"] for page in self.end_pages)

    @property
    def added_urls(self) -> list[str]:
        return list(self.end_counts - self.seed_counts)

    @property
    def removed_urls(self) -> list[str]:
        return list(self.seed_counts - self.end_counts)

    def build_count_check(self, name: str, url: str | None, condition: str = "", **bound: int) -> Fields:
        """Return a check on the number of pages with `url` that meet `condition`. With None, any URL counts."""
        check = {"id": name, "kind": "member_count", **self.subject, "pointer": f"/{self.key}"}
        if url is None:
            return check | ({"matching": condition} if condition else {}) | bound
        check["id"] = f"{name}-{build_slug(url.partition('://')[2] or url)}"
        return check | {"matching": f"[url={url}]{condition}"} | bound

    def build_retention_guards(self) -> Iterator[Fields]:
        """Yield the guards that keep the seed's pages that the end has too."""
        retained_counts = self.seed_counts & self.end_counts
        if len(retained_counts) > MAX_GUARDED_PAGE_COUNT:
            yield self.build_count_check(f"guard-{self.key}-kept", None, at_least=retained_counts.total())
            return
        for url, count in retained_counts.items():
            yield self.build_count_check(f"guard-{self.key}-keep", url, equals=count)


def read_pages(state: State, file: str, reading: str, key: str) -> list[Fields]:
    document = readable_document(state, file, reading, "json") if file in state else None
    view = to_plain(document.view) if document else None
    pages = view.get(key) if isinstance(view, dict) else None
    if not isinstance(pages, list):
        return []
    return [page for page in pages if isinstance(page, dict) and isinstance(page.get("url"), str)]


def read_tab_list(case: Case) -> PageList:
    seed_pages, end_pages = (read_pages(state, TABS_FILE, TABS_READING, "tabs") for state in (case.seed, case.end))
    # A browser that was closed has no tabs to check.
    return PageList({"file": TABS_FILE, "reading": TABS_READING}, "tabs", seed_pages, end_pages or seed_pages)


def read_history_list(case: Case, file: str, key: str) -> PageList:
    """Return the list `key`, which is `history` or `downloads`, of the history database `file`."""
    seed_pages, end_pages = (read_pages(state, file, HISTORY_READING, key) for state in (case.seed, case.end))
    return PageList({"file": file, "reading": HISTORY_READING}, key, seed_pages, end_pages)


def list_flagged_urls(pages: list[Fields], flag: str) -> set[str]:
    return {page["url"] for page in pages if page.get(flag) is True}


def build_tab_checks(tabs: PageList) -> list[Fields]:
    """Return the checks for the change to `tabs`. A page that replaced another may also be opened beside it."""
    checks = [tabs.build_count_check("tab-open", url, equals=tabs.end_counts[url]) for url in tabs.added_urls]
    if len(tabs.end_pages) < len(tabs.seed_pages):
        checks += [tabs.build_count_check("tab-closed", url, equals=tabs.end_counts[url]) for url in tabs.removed_urls]
    seed_pinned, end_pinned = (list_flagged_urls(pages, "pinned") for pages in (tabs.seed_pages, tabs.end_pages))
    for url in sorted(end_pinned - seed_pinned):
        checks.append(tabs.build_count_check("tab-pinned", url, "[pinned#=true]", at_least=1))
    for url in sorted(seed_pinned - end_pinned):
        checks.append(tabs.build_count_check("tab-unpinned", url, "[pinned#=true]", equals=0))
    end_urls = [page["url"] for page in tabs.end_pages]
    if not checks and end_urls != [page["url"] for page in tabs.seed_pages]:
        members = [f"[url={url}]" for url in end_urls]
        checks.append({"id": "tab-order", "kind": "in_order", **tabs.subject, "pointer": "/tabs", "members": members})
    if not checks:
        for url in sorted(list_flagged_urls(tabs.end_pages, "active") - list_flagged_urls(tabs.seed_pages, "active")):
            checks.append(tabs.build_count_check("tab-active", url, "[active#=true]", at_least=1))
    if not checks:
        return []
    # Without a bound, an agent could open every candidate page.
    max_count = len(tabs.seed_pages) + (tabs.end_counts - tabs.seed_counts).total()
    checks.append(tabs.build_count_check("tab-count", None, at_most=max_count))
    pinned_count = sum(page.get("pinned") is True for page in tabs.end_pages)
    checks.append(tabs.build_count_check("pinned-tab-count", None, "[pinned#=true]", equals=pinned_count))
    return [*checks, *tabs.build_retention_guards()]


def build_history_checks(pages: PageList, prompt: str) -> list[Fields]:
    """Return the checks for the deletions from `pages`, or else for its additions. Other additions stay free."""
    if pages.removed_urls:
        checks = [pages.build_count_check(f"{pages.key}-deleted", url, equals=0) for url in pages.removed_urls]
        return [*checks, *pages.build_retention_guards()]
    stated_urls = [url for url in pages.added_urls if url.partition("://")[2].rstrip("/") in prompt]
    checks = [pages.build_count_check(f"{pages.key}-has", url, at_least=1) for url in stated_urls or pages.added_urls]
    return [*checks, *pages.build_retention_guards()] if checks else []
