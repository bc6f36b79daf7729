"""The `legible` check: a file has no illegible content apart from what the seed, the re-save or the end has too."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from pytest_rea.grading.diff.comparisons import Baseline, has_same_bytes, readable_document
from pytest_rea.grading.documents import file_entry, open_document
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.values import DeferredObject
from pytest_rea.grading.verdicts import Check, Failure, State

# One member of `items`, and the whole view, of the `legibility` reading.
IllegibleItem = Mapping[str, Any]
LegibilityView = Mapping[str, Any]

MAX_ILLEGIBLE_ITEMS_SHOWN = 4
# Programs round a column's width to a whole character, so a size may be less by both of these and count as equal.
SIZE_TOLERANCE_POINTS = 6.5
SIZE_TOLERANCE_RATIO = 0.2
# A picture is distorted if its aspect ratio differs from each recorded one by more than this factor.
MAX_STRETCH_FACTOR = 1.9


class PagedLegibility(DeferredObject):
    """A `legibility` view whose `items` can be computed page by page. Its `source_key` has that of each page."""

    DEFERRED_KEYS = ("items",)
    source_key: tuple[Hashable, ...]

    @abstractmethod
    def select_pages(self, indexes: Iterable[int]) -> dict[str, Any]:
        """Return the view of only the pages at `indexes`."""

    def compute_fields(self) -> dict[str, Any]:
        return self.select_pages(range(len(self.source_key)))


def remove_shared_pages(views: Sequence[LegibilityView], may_move: bool) -> list[LegibilityView]:
    """Return `views` without the pages that all non-empty ones have, at the same index unless `may_move`."""
    paged_views = [view for view in views if isinstance(view, PagedLegibility)]
    if len(paged_views) != sum(isinstance(view, PagedLegibility) or bool(view) for view in views):
        return list(views)

    def list_keys(view: PagedLegibility) -> Sequence[Hashable]:
        return view.source_key if may_move else list(enumerate(view.source_key))

    counts = [Counter(list_keys(view)) for view in paged_views]

    def select_own_pages(view: PagedLegibility) -> LegibilityView:
        keys = enumerate(list_keys(view))
        return view.select_pages(index for index, key in keys if len({each[key] for each in counts}) > 1)

    return [select_own_pages(view) if isinstance(view, PagedLegibility) else view for view in views]


def get_item_identity(item: IllegibleItem) -> Hashable:
    return item["cause"], item["content"], item["location"]


def get_item_content(item: IllegibleItem) -> Hashable:
    return item["cause"], item["content"]


def get_item_location(item: IllegibleItem) -> Hashable:
    return item["cause"], item["location"]


def subtract_items(
    items: Iterable[IllegibleItem], others: Iterable[IllegibleItem], get_key: Callable[[IllegibleItem], Hashable]
) -> list[IllegibleItem]:
    """Return `items` without one item for each of `others` that has an equal key."""
    unused_counts = Counter(map(get_key, others))
    remaining = []
    for item in items:
        key = get_key(item)
        if unused_counts[key]:
            unused_counts[key] -= 1
        else:
            remaining.append(item)
    return remaining


def list_unrecorded_items(
    items: list[IllegibleItem], end: LegibilityView, earlier: Sequence[LegibilityView]
) -> list[IllegibleItem]:
    """Return the `items` that no recorded item accounts for. Each recorded item accounts for one.

    An item matches one with the same cause and content in `end` or `earlier`, wherever that is. It also matches one
    with the same cause and location in `end`, since other checks may accept other content there.
    """
    # Where the recording has faint text, the task may accept a slightly fainter shade.
    faint_texts = set(end.get("faint", ()))
    items = [item for item in items if not (item.get("is_faint") and item["content"] in faint_texts)]
    unused: list[IllegibleItem] = list(end.get("items", ()))
    for get_key in (get_item_identity, get_item_content):
        items, unused = subtract_items(items, unused, get_key), subtract_items(unused, items, get_key)
    counted = list(end.get("items", ()))
    for view in earlier:
        additional = subtract_items(view.get("items", ()), counted, get_item_content)
        items = subtract_items(items, additional, get_item_content)
        counted += additional
    return subtract_items(items, unused, get_item_location)


def list_shrunk_items(items: list[IllegibleItem], recorded: Sequence[LegibilityView]) -> list[IllegibleItem]:
    """Return the clipped `items` whose column or row is smaller than it is in each of the `recorded` views.

    Text that is too long for a column that was left as it is, or widened, is not a fault of the attempt.
    """
    sizes_by_content: dict[Hashable, list[float]] = {}
    for view in recorded:
        for item in view.get("clipped", ()):
            sizes_by_content.setdefault(item["content"], []).append(item["size"])
    shrunk = []
    for item in items:
        sizes = [view.get("sizes", {}).get(item["container"], item["default_size"]) for view in recorded]
        smallest = min([*sizes, *sizes_by_content.get(item["content"], ())])
        if smallest - item["size"] > min(SIZE_TOLERANCE_POINTS, smallest * SIZE_TOLERANCE_RATIO):
            shrunk.append(item)
    return shrunk


def list_restacked_items(overlaps: Iterable[IllegibleItem], end: LegibilityView) -> list[IllegibleItem]:
    """Return the `overlaps` between two shapes that overlap in `end` too, but in the opposite order."""

    def get_order(overlap: IllegibleItem) -> Hashable:
        return overlap["page"], overlap["front"], overlap["back"]

    overlaps = list(overlaps)
    lost_orders = set(map(get_order, subtract_items(end.get("overlaps", ()), overlaps, get_order)))
    restacked: list[IllegibleItem] = []
    for overlap in subtract_items(overlaps, end.get("overlaps", ()), get_order):
        if (overlap["page"], overlap["back"], overlap["front"]) in lost_orders:
            detail = f"is in front of {preview(overlap['back'])}, and is behind it in the recorded end"
            restacked.append({**overlap, "cause": "restacked", "content": overlap["front"], "detail": detail})
    return restacked


def list_stretched_items(pictures: Iterable[IllegibleItem], recorded: Sequence[LegibilityView]) -> list[IllegibleItem]:
    """Return the `pictures` whose aspect ratio is far from each one that their image has in the `recorded` views."""
    ratios_by_image: dict[str, set[float]] = {}
    for view in recorded:
        for picture in view.get("pictures", ()):
            ratios_by_image.setdefault(picture["image"], set()).add(picture["aspect_ratio"])
    stretched: list[IllegibleItem] = []
    for picture in pictures:
        own_ratio, ratios = picture["aspect_ratio"], ratios_by_image.get(picture["image"], ())
        factor = min((max(own_ratio / ratio, ratio / own_ratio) for ratio in ratios), default=1)
        if factor > MAX_STRETCH_FACTOR:
            detail = f"is stretched by a factor of {factor:.1f} from its recorded proportions"
            stretched.append({**picture, "cause": "distorted", "content": "picture", "detail": detail})
    return stretched


def list_new_illegible_items(check: Check, state: State, baseline: Baseline) -> list[IllegibleItem]:
    """Return what is illegible in the file of `check` and not in the recording, including causes that it allows."""
    file, reading = check["file"], check["reading"]
    end_file, seed_file = check.get("end_file", file), check.get("seed_file", file)
    versions = [(baseline.end, end_file), (baseline.resaved, seed_file), (baseline.state, seed_file)]
    entry = file_entry(state, file)
    if entry is None or any(has_same_bytes(entry, recorded.get(path)) for recorded, path in versions):
        return []
    attempt = open_document(state, file, reading)
    assert attempt
    view = attempt.view
    if not isinstance(view, PagedLegibility) and not any(
        view.get(key) for key in ("items", "clipped", "overlaps", "pictures")
    ):
        return []
    end, resaved, seed = (readable_document(recorded, path, reading, "json") for recorded, path in versions)
    end_view = end.view if end else {}
    # A file that the seed lacks has default sizes and no items there.
    earlier_views: list[LegibilityView] = [seed.view if seed else {}, *([resaved.view] if resaved else [])]
    # The items of a page that the end has too are all accounted for, so that page need not be rendered.
    if isinstance(view, PagedLegibility) and isinstance(end_view, PagedLegibility):
        own_view, own_end_view = remove_shared_pages([view, end_view], may_move=True)
        if not subtract_items(own_view["items"], own_end_view["items"], get_item_content):
            return []
        view, end_view, *earlier_views = remove_shared_pages([view, end_view, *earlier_views], may_move=False)
    return [
        *list_unrecorded_items(view.get("items", []), end_view, earlier_views),
        *list_shrunk_items(view.get("clipped", []), [end_view, *earlier_views]),
        *list_restacked_items(view.get("overlaps", ()), end_view),
        *list_stretched_items(view.get("pictures", ()), [end_view, *earlier_views]),
    ]


def check_legible(check: Check, files: Sequence[str], state: State, baseline: Baseline) -> str:
    """Raise `Failure` if one of `files` has new illegible content. They are several if `check` has `any_file`."""
    messages = []
    for file in files:
        prefix = f"in {file}, " if check.get("any_file") else ""
        for item in list_new_illegible_items({**check, "file": file}, state, baseline):
            if item["cause"] not in check.get("allow", ()):
                content = f" {preview(item['content'])}" if item["content"] else ""
                messages.append(f"{prefix}{item['location']}{content} {item['detail']} ({item['cause']})")
    if len(messages) > MAX_ILLEGIBLE_ITEMS_SHOWN:
        messages[MAX_ILLEGIBLE_ITEMS_SHOWN:] = [f"and {len(messages) - MAX_ILLEGIBLE_ITEMS_SHOWN:,} more"]
    if messages:
        raise Failure("that " + ";\n".join(messages))
    return "nothing newly illegible"
