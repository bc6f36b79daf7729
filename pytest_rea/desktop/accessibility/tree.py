"""Reads the visible elements of every application, within limits of time and size."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_rea.desktop.accessibility.bus import AccessibilityBus, Call, Reference
from pytest_rea.desktop.accessibility.elements import HEADER, MAX_FIELD_LENGTH, Element, Rectangle, State, format_row
from pytest_rea.desktop.session import Session

# A reference as a reply holds it, or None if the call failed.
type Address = tuple[str, str] | None

REGISTRY = Reference("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
NULL_PATH = "/org/a11y/atspi/null"
SCREEN_COORDINATES = 0
TIMEOUT_SECONDS = 10
MAX_ELEMENTS = 50_000
MAX_TREE_LENGTH = 200_000
# Beyond these counts, the visible children are found by hit testing. A spreadsheet has billions of children.
MAX_LISTED_CHILDREN = 10_000
MAX_LISTED_MANAGED_CHILDREN = 300
HIT_TEST_STEP_PIXELS = 8
# Elements are read in batches, so that a timeout loses only the last one.
BATCH_SIZE = 200
# Only these are asked for the character at a point. In a long web page, that blocks Chromium for many seconds.
TEXT_VIEW_ROLES = {"terminal", "text"}
POPUP_ROLES = {"menu", "popup menu", "tool tip", "window"}


def read_accessibility_tree(session: Session) -> str | None:
    """Return a header and one tab-separated row per visible element, starting with the active window.

    If the result is incomplete, its last row has the tag `truncated` and gives the reason in the name column.
    The result is None if `session` was launched without accessibility.
    """
    if session.accessibility_bus is None:
        return None
    reader = TreeReader(session.accessibility_bus, Rectangle(0, 0, *session.display.screen_size))
    try:
        windows = reader.list_windows()
        if reader.activate_applications(windows):
            session.wait_until_idle()
        reader.read_descendants(windows)
    except OSError:
        return f"{HEADER}\n{format_truncation_row('the accessibility bus is closed')}"
    rows = [HEADER]
    length = len(HEADER)
    reason = reader.get_truncation_reason()
    for element in iterate_uncovered_elements(windows):
        if row := format_row(element):
            length += len(row) + 1
            if length > MAX_TREE_LENGTH:
                reason = f"the tree exceeds {MAX_TREE_LENGTH} characters"
                break
            rows.append(row)
    if reason:
        rows.append(format_truncation_row(reason))
    return "\n".join(rows)


def format_truncation_row(reason: str) -> str:
    return f"truncated\t{reason}\t\t\t\t(0, 0)\t(0, 0)"


def iterate_uncovered_elements(windows: Sequence[Element]) -> Iterator[Element]:
    """Yield the elements of `windows` in document order, except those whose center is behind the active window."""
    active_areas = [window.area for window in windows if window.has_state(State.ACTIVE)]
    for window in sorted(windows, key=lambda window: not window.has_state(State.ACTIVE)):
        is_on_top = window.has_state(State.ACTIVE) or window.role in POPUP_ROLES
        stack = [window]
        while stack:
            element = stack.pop()
            for child in reversed(element.children):
                # Chromium repeats an element's text in a child.
                if child.role != "static" or child.text != element.text:
                    stack.append(child)
            if is_on_top or not any(area.contains_center(element.area) for area in active_areas):
                yield element


class TreeReader:
    """One breadth-first traversal. The calls for many elements are pipelined, since each needs a round trip."""

    def __init__(self, bus: AccessibilityBus, screen: Rectangle) -> None:
        self._bus = bus
        self._screen = screen
        self._deadline = time.monotonic() + TIMEOUT_SECONDS
        self._unresponsive_names: set[str] = set()
        self._visited_references: set[Reference] = set()

    def list_windows(self) -> list[Element]:
        """Return the top-level windows of all applications."""
        (applications,) = self._call_all([Call(REGISTRY, "Accessible.GetChildren", "a(so)")])
        calls = [Call(Reference(*address), "Accessible.GetChildren", "a(so)") for address in applications or ()]
        windows = []
        for addresses in self._call_all(calls):
            windows += [Element(reference, self._screen) for reference in self._select_unvisited(addresses or ())]
        return windows

    def activate_applications(self, windows: Sequence[Element]) -> bool:
        """Make each application that is new build its tree, and return whether there was one.

        Chromium builds it in the background, once a client has requested what a screen reader would.
        """
        new_windows = [window for window in windows if window.reference.bus_name not in self._bus.activated_names]
        self._call_each(new_windows, "Accessible.GetAttributes", "a{ss}")
        self._call_each(new_windows, "Accessible.GetRelationSet", "a(ua(so))")
        self._bus.activated_names.update(window.reference.bus_name for window in new_windows)
        return bool(new_windows)

    def read_descendants(self, windows: Sequence[Element]) -> None:
        """Fill in `windows` and their visible descendants."""
        self._deadline = time.monotonic() + TIMEOUT_SECONDS
        queue = list(windows)
        while queue and time.monotonic() < self._deadline:
            elements = self._select_visible(queue[:BATCH_SIZE])
            del queue[:BATCH_SIZE]
            self._read_properties(elements)
            self._read_children(elements)
            for element in elements:
                queue += element.children

    def get_truncation_reason(self) -> str | None:
        if self._unresponsive_names:
            return "an application is not responding"
        if time.monotonic() >= self._deadline:
            return f"reading exceeded {TIMEOUT_SECONDS} s"
        if len(self._visited_references) >= MAX_ELEMENTS:
            return f"the tree exceeds {MAX_ELEMENTS} elements"
        return None

    def _call_all(self, calls: Sequence[Call]) -> list[Any]:
        return self._bus.call_all(calls, self._deadline, self._unresponsive_names)

    def _call_each(self, elements: Sequence[Element], method: str, reply_signature: str) -> list[Any]:
        return self._call_all([Call(element.reference, method, reply_signature) for element in elements])

    def _get_each(self, elements: Sequence[Element], name: str, signature: str) -> list[Any]:
        return self._call_all([Call(element.reference, name, signature, is_property=True) for element in elements])

    def _select_unvisited(self, addresses: Sequence[Address]) -> list[Reference]:
        """Return a reference for each address that is not null and has not been visited, up to `MAX_ELEMENTS`."""
        references = []
        for address in filter(None, addresses):
            reference = Reference(*address)
            is_new = reference.path != NULL_PATH and reference not in self._visited_references
            if is_new and len(self._visited_references) < MAX_ELEMENTS:
                self._visited_references.add(reference)
                references.append(reference)
        return references

    def _select_visible(self, elements: Sequence[Element]) -> list[Element]:
        """Read the states, roles and areas of `elements`, and return those that may have a visible part."""
        for element, words in zip(elements, self._call_each(elements, "Accessible.GetState", "au"), strict=True):
            element.states = words[0] if words else 0
        elements = [element for element in elements if element.has_state(State.SHOWING)]
        roles = self._call_each(elements, "Accessible.GetRoleName", "s")
        all_extents = self._call_all([build_extents_call(element.reference) for element in elements])
        visible_elements = []
        for element, role, extents in zip(elements, roles, all_extents, strict=True):
            element.role = role or ""
            if element.role in POPUP_ROLES:
                element.viewport = self._screen
            if extents:
                element.set_extents(Rectangle(*extents))
            # A container without extents can have visible children. A menu bar without them is hidden.
            if not element.area.is_empty or (element.extents.is_empty and element.role != "menu bar"):
                visible_elements.append(element)
        return visible_elements

    def _read_properties(self, elements: Sequence[Element]) -> None:
        names = self._get_each(elements, "Accessible.Name", "s")
        descriptions = self._get_each(elements, "Accessible.Description", "s")
        child_counts = self._get_each(elements, "Accessible.ChildCount", "i")
        for element, name, description, child_count in zip(elements, names, descriptions, child_counts, strict=True):
            element.name, element.description, element.child_count = name or "", description or "", child_count or 0
        # A toolkit logs a warning for each call of an interface that the object does not implement.
        interface_lists = self._call_each(elements, "Accessible.GetInterfaces", "as")
        text_elements = []
        for element, interfaces in zip(elements, interface_lists, strict=True):
            if "org.a11y.atspi.Text" in (interfaces or ()):
                text_elements.append(element)
        self._read_texts(text_elements)
        for element in elements:
            if element.role == "combo box":
                element.text = self._read_selected_name(element.reference) or element.text

    def _read_selected_name(self, combo_box: Reference) -> str:
        """Return the name of the selected item. GTK keeps the selection in the box, and Chromium in its hidden menu."""
        (menu,) = self._call_all([Call(combo_box, "Accessible.GetChildAtIndex", "(so)", "i", (0,))])
        owners = [combo_box, Reference(*menu)] if menu else [combo_box]
        items = self._call_all([Call(owner, "Selection.GetSelectedChild", "(so)", "i", (0,)) for owner in owners])
        calls = [Call(Reference(*item), "Accessible.Name", "s", is_property=True) for item in items if item]
        return next(filter(None, self._call_all(calls)), "")

    def _read_texts(self, elements: Sequence[Element]) -> None:
        """Read the text of each element. A long text view is read from its first visible character."""
        nonempty_elements, calls = [], []
        for element, length in zip(elements, self._get_each(elements, "Text.CharacterCount", "i"), strict=True):
            if not length:
                continue
            start = 0
            if length > MAX_FIELD_LENGTH and element.role in TEXT_VIEW_ROLES:
                point = (element.area.x + 1, element.area.y + 1, SCREEN_COORDINATES)
                (offset,) = self._call_all([Call(element.reference, "Text.GetOffsetAtPoint", "i", "iiu", point)])
                start = max(0, offset or 0)
            end = min(length, start + MAX_FIELD_LENGTH + 1)
            nonempty_elements.append(element)
            calls.append(Call(element.reference, "Text.GetText", "s", "ii", (start, end)))
        for element, text in zip(nonempty_elements, self._call_all(calls), strict=True):
            element.text = text or ""

    def _read_children(self, elements: Sequence[Element]) -> None:
        parents = []
        for element in elements:
            if needs_hit_testing(element):
                element.children = list(map(element.create_child, self._select_unvisited(self._hit_test_grid(element))))
            elif element.child_count:
                parents.append(element)
        for parent, addresses in zip(parents, self._call_each(parents, "Accessible.GetChildren", "a(so)"), strict=True):
            parent.children = list(map(parent.create_child, self._select_unvisited(addresses or ())))

    def _hit_test_grid(self, parent: Element) -> list[Address]:
        """Return the addresses of the children on screen, row by row, assuming that they form a grid."""
        area = parent.area
        if area.is_empty:
            return []
        # Two scan lines on each axis, since one alone can cross a merged cell or an empty margin.
        xs: set[int] = set()
        ys: set[int] = set()
        for y in (area.y + HIT_TEST_STEP_PIXELS, area.y + area.height // 2):
            points = [(x, y) for x in range(area.x + 1, area.x + area.width, HIT_TEST_STEP_PIXELS)]
            xs.update(cell.x + cell.width // 2 for cell in self._find_child_areas(parent, points))
        for x in (area.x + HIT_TEST_STEP_PIXELS, area.x + area.width // 2):
            points = [(x, y) for y in range(area.y + 1, area.y + area.height, HIT_TEST_STEP_PIXELS)]
            ys.update(cell.y + cell.height // 2 for cell in self._find_child_areas(parent, points))
        return self._hit_test(parent, [(x, y) for y in sorted(ys) for x in sorted(xs)])

    def _find_child_areas(self, parent: Element, points: Sequence[tuple[int, int]]) -> list[Rectangle]:
        """Return the visible areas of the children of `parent` at `points`."""
        references = {Reference(*address) for address in self._hit_test(parent, points) if address}
        calls = [build_extents_call(reference) for reference in references if reference.path != NULL_PATH]
        all_extents = [Rectangle(*extents) for extents in self._call_all(calls) if extents]
        areas = [extents.translate(parent.offset).intersect(parent.area) for extents in all_extents]
        return [area for area in areas if not area.is_empty]

    def _hit_test(self, parent: Element, points: Sequence[tuple[int, int]]) -> list[Address]:
        calls = []
        for x, y in points:
            arguments = (x - parent.offset[0], y - parent.offset[1], SCREEN_COORDINATES)
            calls.append(Call(parent.reference, "Component.GetAccessibleAtPoint", "(so)", "iiu", arguments))
        return self._call_all(calls)


def build_extents_call(reference: Reference) -> Call:
    return Call(reference, "Component.GetExtents", "(iiii)", "u", (SCREEN_COORDINATES,))


def needs_hit_testing(element: Element) -> bool:
    """Return whether `element` has too many children to list. A count that overflows 32 bits can be 0 or negative."""
    if element.has_state(State.MANAGES_DESCENDANTS):
        return not 0 < element.child_count <= MAX_LISTED_MANAGED_CHILDREN
    return not 0 <= element.child_count <= MAX_LISTED_CHILDREN
