"""Shows long work as it goes: redrawn in a terminal, a line now and then in a log."""

import time
from types import TracebackType
from typing import Self

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table

from campaign.reports.status import leader_name, measured
from campaign.reports.terminal import duration, errors, say, text
from campaign.workspace.status import CampaignStatus

_QUIET_S = 1.0  # work that is over by then needs no progress


class Display:
    """Also a `Progress`."""

    def __init__(self, activity: str = "") -> None:
        spinner = Spinner("dots", text(activity)) if activity else ""
        self._live = Live(spinner, console=errors, transient=True, refresh_per_second=4)
        self._began = self._drawn = time.monotonic()
        self._line = ""
        self._first: dict[str, tuple[float, float]] = {}  # what -> when, and how far it was

    def __enter__(self) -> Self:
        if errors.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._live.stop()

    def due(self) -> bool:
        """A log gets a line a second at first, and fewer as the hours pass."""
        now = time.monotonic()
        pause = 0.25 if errors.is_terminal else min(_QUIET_S + (now - self._began) / 20, 60)
        return now - self._drawn >= pause

    def __call__(self, what: str, done: int, total: int) -> None:
        share = done / max(total, 1)
        self._first.setdefault(what, (time.monotonic(), share))
        if self.due():
            self._draw(what, f"{what}: {done:,} of {total:,}", share)

    def show_run(self, status: CampaignStatus) -> None:
        trials, budget = status["trials"], status["budget"]
        own = [*status["simulators"].values()][-1]
        spent = {name: each["spent"] or 0 for name, each in budget.items()}
        spent["evaluations"] -= own["queued"] + own["running"]
        limits = {name: each["limit"] for name, each in budget.items() if each["limit"]}
        share = max((spent[name] / (limit or 1) for name, limit in limits.items()), default=None)
        of = f" of {limits['evaluations']:,}" if "evaluations" in limits else ""
        line = f"{spent['evaluations']:,}{of} done, {trials['running']:,} running"
        line += "".join(
            f", {trials[state]:,} {state}" for state in ("failed", "lost") if trials[state]
        )
        if status["to_ask"]:
            line += f", {status['to_ask']:,} waiting for `campaign ask`"
        if best := status["best"]:
            name, value = next(iter(best["outcomes"].items()))
            line += f"; best {name} {measured(value)} ({leader_name(best)[:40]})"
        elif status["found"]:
            line += f"; {status['found']:,} found"
        if status["simulators"] and any(trials.values()):
            self._first.setdefault("run", (time.monotonic(), share or 0))
            self._draw("run", line, share)

    def _draw(self, what: str, line: str, share: float | None) -> None:
        self._drawn = now = time.monotonic()
        since, before = self._first[what]
        news, self._line = line != self._line, line
        if share is not None and before < share < 1:
            line += f"; {duration((now - since) * (1 - share) / (share - before))} left"
        if errors.is_terminal:
            row = Table.grid(padding=(0, 1))
            row.add_row(ProgressBar(None if share is None else 1, share or 0, width=20), text(line))
            self._live.update(row)
        elif news:
            say(line, to=errors)
