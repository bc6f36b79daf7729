"""Progress on stderr: a line for each finished run and, on a terminal, a bar and the active runs."""

import threading

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from pytest_rea.trials.execution.schedule import Trial
from pytest_rea.trials.storage.formats import Run
from pytest_rea.trials.terminal_text import one_line, run_line

STYLES = {"passed": "green", "missed": "yellow", "failed": "red"}


class ProgressDisplay:
    """A `ProgressReporter` for `trial_count` trials. The bars are shown while it is used as a context manager."""

    def __init__(self, trial_count: int) -> None:
        self.console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
        self.bars = Progress(*columns, console=self.console, transient=True, disable=not self.console.is_terminal)
        self.trial_count = trial_count
        self.finished_count = 0
        self.total_bar = self.bars.add_task(f"0 of {trial_count} trials", total=trial_count)
        self.active_bars: dict[int, TaskID] = {}
        self.lock = threading.Lock()

    def __enter__(self) -> ProgressDisplay:
        self.bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.bars.stop()

    def report_start(self, trial: Trial) -> None:
        self.active_bars[id(trial)] = self.bars.add_task(str(trial), total=None)

    def report_run(self, trial: Trial, run: Run, will_retry: bool) -> None:
        message = run_line(run)
        if will_retry:
            message += "; running it again"
        self.finish_bar(trial, message, STYLES[run.status], is_trial_finished=not will_retry)

    def report_not_run(self, trial: Trial, reason: str) -> None:
        self.finish_bar(trial, f"not run: {one_line(reason)}", None, is_trial_finished=True)

    def finish_bar(self, trial: Trial, message: str, style: str | None, is_trial_finished: bool) -> None:
        """Replace the bar of `trial` with a line that contains `message`."""
        with self.lock:
            if is_trial_finished:
                self.finished_count += 1
            self.bars.remove_task(self.active_bars.pop(id(trial)))
            description = f"{self.finished_count} of {self.trial_count} trials"
            self.bars.update(self.total_bar, completed=self.finished_count, description=description)
            self.console.print(f"[{self.finished_count}/{self.trial_count}] {trial}: {message}", style=style)
