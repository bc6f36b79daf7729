"""One changed value, as the `rea_noise` hook is told of it."""

from typing import Any, NamedTuple

from pytest_rea.grading.values import is_element


class Change(NamedTuple):
    """One value before and after an edit, with its `file`, `trail` and `name`."""

    # The file's path under the home.
    file: str
    # Of the archive entry, where there is one, and otherwise of the file.
    format: str
    # The tags, keys, group or table on the way, outermost first. An element's own tag is the last.
    trail: tuple[str, ...]
    # The attribute, key or column. None for an element, its text, or a member of an array.
    name: str | None
    # A scalar, or an element, object or array that was added or removed whole. None at the end that lacks it.
    before: Any
    after: Any
    # The values of the name-like attributes and keys on the way.
    labels: tuple[str, ...] = ()
    # The archive entry's name.
    entry: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.trail if self.name is None else (*self.trail, self.name)

    @property
    def value(self) -> Any:
        """The later value. An element that holds one text and nothing else stands for that text."""
        value = self.before if self.after is None else self.after
        if is_element(value) and len(children := value["children"]) == 1 and type(children[0]) is str:
            return children[0]
        return value

    @property
    def fields(self) -> tuple[str, ...]:
        """What this very value is called: its attribute or tag, or the label of a `<property name="...">`."""
        is_generic = self.name is None or self.name.rpartition(":")[2].lower() in ("value", "val")
        return (*self.names[-1 - (self.name is not None) :], *self.labels[-1:]) if is_generic else self.names[-1:]
