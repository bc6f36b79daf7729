"""Maps the absolute paths of REA's capture to paths under the home, through the symbolic links that it recorded."""

from posixpath import dirname, join, normpath
from typing import NamedTuple

from pytest_rea.captures.rea_models import CaptureFacts
from pytest_rea.captures.roles import is_under
from pytest_rea.views.formats import SIDECARS


class Alias(NamedTuple):
    """A state directory or selected path, as the user typed it and with its symbolic links resolved."""

    typed: str
    physical: str


def clean_path(path: str) -> str:
    """Return `path` without empty and `.` segments. `..` stays, since its meaning depends on symbolic links."""
    segments = [segment for segment in path.split("/") if segment not in ("", ".")]
    return ("/" if path.startswith("/") else "") + "/".join(segments)


def has_parent_segment(path: str) -> bool:
    return ".." in path.split("/")


def normalize_path(path: str) -> str:
    """Return `path` without empty, `.` and `..` segments."""
    return clean_path(normpath(path))


def replace_prefix(path: str, replacements: dict[str, str]) -> str | None:
    """Replace the longest key of `replacements` that is `path` or its ancestor. Return None if there is no such key."""
    prefix = path
    while prefix not in replacements:
        if prefix == dirname(prefix):
            return None
        prefix = dirname(prefix)
    return clean_path(join(replacements[prefix], path.removeprefix(prefix).lstrip("/")))


def list_aliases(result: CaptureFacts) -> list[Alias]:
    """Return the state directories, then the selected paths, so that the application's own name takes precedence."""
    pairs: list[tuple[str, str]] = []
    typed_directories = [directory.path for directory in result.application.state_directories]
    physical_directories = result.state.state_directories or []
    if len(typed_directories) == len(physical_directories):
        pairs += zip(typed_directories, physical_directories, strict=True)
    pairs += [(selected.path, selected.physical) for selected in result.state.selected_paths or []]
    return [Alias(clean_path(typed), normalize_path(physical)) for typed, physical in pairs]


class HomeMapping:
    """Gives each recorded path its path under the home of a bundle, where no symbolic link exists.

    A path under an alias takes the alias's typed name if that is under the home, and otherwise its physical name.
    The innermost alias applies.
    """

    def __init__(self, result: CaptureFacts) -> None:
        self.home = normalize_path(result.host.home)
        self.aliases = list_aliases(result)
        # Maps each absolute spelling of the home to the empty path.
        self.homes = {self.home: ""}
        for root in map(normalize_path, result.state.roots[:1]):
            if not is_under(self.home, [root]):
                self.homes[root] = ""
        for alias in self.aliases:
            self.add_implied_home(alias)
        self.home_paths = dict(self.homes)
        for alias in self.aliases:
            if (name := self.choose_name(alias)) is not None:
                self.home_paths.setdefault(alias.physical, name)
        self.physical_paths = {alias.typed: alias.physical for alias in reversed(self.aliases)}

    def add_implied_home(self, alias: Alias) -> None:
        """If /home/ada/.config/a resolves to HOME/.config/a, then /home/ada is a link to the home."""
        name = replace_prefix(alias.physical, self.homes)
        if name and replace_prefix(alias.typed, self.homes) is None and alias.typed.endswith(f"/{name}"):
            prefix = alias.typed.removesuffix(f"/{name}")
            if prefix and not is_under(self.home, [prefix]):
                self.homes[prefix] = ""

    def get_lexical_path(self, path: str) -> str | None:
        """Return `path` relative to the home without applying aliases, or None if it is outside the home."""
        return replace_prefix(normalize_path(path), self.homes)

    def choose_name(self, alias: Alias) -> str | None:
        typed_name = self.get_lexical_path(alias.typed)
        physical_name = self.get_lexical_path(alias.physical)
        if typed_name is None or (has_parent_segment(alias.typed) and physical_name is not None):
            return physical_name
        return typed_name

    def resolve_links(self, path: str) -> str:
        """Return the physical path of `path`, as far as the aliases show it."""
        path = clean_path(path)
        return normalize_path(replace_prefix(path, self.physical_paths) or path)

    def get_home_path(self, path: str) -> str | None:
        """Return the path under the home for a physical `path`: "" for the home, and None if it has no such path."""
        if "\0" in path:
            return None
        path = normalize_path(path)
        for suffix in SIDECARS:
            # A database that is itself an alias keeps its log beside it.
            database = path.removesuffix(suffix)
            if path not in self.home_paths and self.home_paths.get(database):
                return self.home_paths[database] + suffix
        return replace_prefix(path, self.home_paths)
