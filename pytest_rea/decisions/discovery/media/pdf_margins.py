"""The options for text that an edit added in the top or the bottom margin of a PDF, such as page numbers."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import reduce
from operator import and_
from typing import Any

from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.option_parts import build_exemptions, get_file_name
from pytest_rea.decisions.questions import Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.reading_keys import get_reading_options

# As a share of the page's height.
MARGIN_SHARE = 0.15
MAX_EXTRA_WORD_COUNT = 4
REST_PATTERNS = ("/pages/*/likeness", "/pages/*/detail")
# A prompt that mentions one of these determines more than the margin.
SPECIFIC_ASPECTS = (
    *(Aspect.ALIGNMENT, Aspect.CORNER, Aspect.LENGTH, Aspect.FONT, Aspect.FONT_SIZE, Aspect.COLOUR),
    *(Aspect.BOLD, Aspect.ITALIC, Aspect.LOOK),
)


def list_margin_regions(edit: Edit) -> list[dict[str, Any]]:
    """Return the margin that contains each edited region, or nothing if one is in no margin."""
    margins = []
    for region in get_reading_options(str(edit.versions.reading)).get("regions", ()):
        number, (_, top, _, bottom) = region.get("page", 1), region["box"]
        page = edit.versions.end.view["pages"][number - 1]
        depth = round(MARGIN_SHARE * page["height"])
        if bottom > depth and top < page["height"] - depth:
            return []
        span = (0, depth) if bottom <= depth else (page["height"] - depth, page["height"])
        margins.append({"page": number, "box": [0, span[0], page["width"], span[1]]})
    return margins


def build_word_checks(edit: Edit, source_texts: Collection[str]) -> Iterator[dict[str, Any]]:
    """Yield checks that each page has its source's text, and the added words that differ between pages."""
    texts = [page["text"] for page in edit.versions.end.view["pages"]]
    earlier_texts = [max((old for old in source_texts if old in text), key=len, default="") for text in texts]
    additions = [Counter(text.replace(old, " ", 1).split()) for text, old in zip(texts, earlier_texts, strict=True)]
    common_words = reduce(and_, filter(None, additions))
    for index, (text, old, addition) in enumerate(zip(texts, earlier_texts, additions, strict=True)):
        name, scope = f"page {index + 1} words", [f"/pages/{index}/text"]
        max_word_count = len(text.split()) + MAX_EXTRA_WORD_COUNT * bool(addition)
        yield edit.build_check(name, "every", scope=scope, meets=f"[words(.)<={max_word_count}][.*={old}]")
        for word in (addition - common_words) or addition:
            is_absent = f"[.!^={word} ][.!*= {word} ][.!$= {word}]"
            if word in old.split():
                # Only a second occurrence, next to the source's text, is the added one.
                is_absent = f"[.!^={word} {old}][.!*= {word} {old}][.!*={old} {word}]"
            yield edit.build_check(name, "none", scope=scope, meets=is_absent)


def list_margin_options(edit: Edit, source_texts: Collection[str], words_check: dict[str, Any]) -> list[Option]:
    """Return the options that accept any position in the same margin. `words_check` requires the recorded words."""
    end, margins = edit.versions.end, list_margin_regions(edit)
    if not margins or any("][" in text for text in source_texts):
        return []
    fields = {
        "reading_options": {"detail": True, "allows_shift": True, "ignored_regions": margins},
        "scope": list(REST_PATTERNS),
        "near": {pattern: end.traits.near[pattern] for pattern in REST_PATTERNS},
    }
    rest_check = edit.build_check(f"{get_file_name(edit)} rest", "matches_end", **fields)
    exemptions = build_exemptions(end, [*REST_PATTERNS, "/pages/*/regions", "/pages/*/text"])
    description = "The added words may be anywhere in the same top or bottom margin, in any legible font."
    any_wording = (
        'As same-margin. Only the added words that differ between pages are required, so "Page 3" passes for "3".'
    )
    return [
        Option(
            "same-margin",
            f"{description} The rest must look as recorded.",
            exemptions,
            checks=[words_check, rest_check],
            cues=(Aspect.TOP, Aspect.BOTTOM),
            vetoes=SPECIFIC_ASPECTS,
        ),
        Option(
            "same-margin-any-wording",
            any_wording,
            exemptions,
            checks=[*build_word_checks(edit, source_texts), rest_check],
        ),
    ]
