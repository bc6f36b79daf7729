"""A task's trials, grouped by the result that they left and graded by the current task."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pytest_rea.captures.capture import Attempt
from pytest_rea.grading.host_names import Host
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case, home_files
from pytest_rea.tasks.grades import Grade
from pytest_rea.tasks.hosts import read_hosts
from pytest_rea.trials.report.comparison import Changes, Comparer
from pytest_rea.trials.report.doubts import find_doubt, get_doubt_rank
from pytest_rea.trials.storage.blob_store import MissingArtifact
from pytest_rea.trials.storage.digests import compute_start_digest
from pytest_rea.trials.storage.results import Series
from pytest_rea.trials.storage.saved_runs import SavedRun, group_run_copies

MAX_CHANGES_IN_KEY = 5
# A home is compared with this many groups of its key, and with all whose differences have the same text.
MAX_CANDIDATE_GROUPS = 8


@dataclass(eq=False)
class Group:
    """The runs and the attempts that left one result. The first run's home stands for all."""

    state: FileViews
    hosts: Sequence[Host]
    grade: Grade
    from_end: Changes
    from_seed: Changes = field(default_factory=lambda: Changes([], []))
    runs: list[SavedRun] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)

    @cached_property
    def key(self) -> Hashable:
        """Equal for homes with the same result, and for few others."""
        files = []
        for file in self.from_end.files:
            changes = file.comparison.changes
            locations = tuple((change.kind, change.location.trail) for change in changes[:MAX_CHANGES_IN_KEY])
            files.append((file.kind, file.path, len(changes), locations))
        return tuple(verdict.outcome for verdict in self.grade.verdicts.values()), self.grade.score, tuple(files)

    @cached_property
    def content_key(self) -> Hashable:
        """Like `key`, but with the differing values. It may differ for one result, by an id or a time in those."""
        texts = [entry.text for file in self.from_end.files for entry in file.comparison.entries]
        digests = [file.new_entry.sha256 for file in self.from_end.files if file.kind == "added" and file.new_entry]
        return self.key, *texts, *digests

    @cached_property
    def doubt(self) -> str | None:
        return find_doubt(self.grade, self.from_end, self.from_seed, self.attempts)


class Grouping:
    """The groups of the runs of `all_series`.

    Attributes:
        groups: The most doubtful first, then misses before passes, then the largest.
        omitted_counts: The number of runs that are in no group, by reason.
    """

    def __init__(self, case: Case, all_series: Sequence[Series]) -> None:
        self.case = case
        self.comparer = Comparer(case)
        self.groups: list[Group] = []
        self.groups_by_key: defaultdict[Hashable, list[Group]] = defaultdict(list)
        self.omitted_counts = Counter[str]()
        if all_series:
            self.add_runs(all_series)
        if self.groups:
            self.add_attempts()
        self.groups.sort(key=lambda group: (get_doubt_rank(group.doubt), group.grade.passed, -len(group.runs)))

    def create_group(self, state: FileViews, *hosts: Host) -> Group:
        from_end = self.comparer.between(self.case.end, state, *hosts)
        return Group(state, hosts, self.case.grade_state(state, *hosts), from_end)

    def find_equal_group(self, new: Group, max_candidates: int | None) -> Group | None:
        for group in dict.fromkeys(
            [*self.groups_by_key[new.content_key], *self.groups_by_key[new.key][:max_candidates]]
        ):
            if not self.comparer.between(group.state, new.state, *group.hosts, *new.hosts):
                return group
        return None

    def add_home(self, state: FileViews, host: Host) -> Group:
        new = self.create_group(state, host)
        if group := self.find_equal_group(new, MAX_CANDIDATE_GROUPS):
            return group
        new.from_seed = self.comparer.between(self.case.seed, state, host)
        self.groups.append(new)
        self.groups_by_key[new.key].append(new)
        self.groups_by_key[new.content_key].append(new)
        return new

    def add_runs(self, all_series: Sequence[Series]) -> None:
        start_digest = compute_start_digest(self.case)
        groups_by_home: dict[str | None, Group] = {}
        for saved, *_ in group_run_copies(all_series):
            if not saved.run.is_counted:
                continue
            try:
                home = saved.open_home_for_grading(self.case, start_digest)
                if saved.run.home not in groups_by_home:
                    groups_by_home[saved.run.home] = self.add_home(FileViews(home, self.case.limits), home.host)
                groups_by_home[saved.run.home].runs.append(saved)
            except MissingArtifact as error:
                self.omitted_counts[str(error)] += 1

    def add_attempts(self) -> None:
        for attempt in self.case.capture.attempts:
            files = home_files(attempt.home, self.case.capture)
            new = self.create_group(FileViews(files, self.case.limits), *read_hosts(files, self.case.capture))
            if group := self.find_equal_group(new, max_candidates=None):
                group.attempts.append(attempt)
