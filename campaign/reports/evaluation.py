"""A comparison or a backtest, in the terminal and as files."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rich.table import Table

from campaign.evaluation import Backtest, Comparison
from campaign.reports.plots_backtest import plot_backtest
from campaign.reports.plots_compare import plot_importance, plot_parity, plot_scores
from campaign.reports.terminal import console, number, say, text
from campaign.spaces.writing import write_table
from campaign.workspace.workspace import Workspace

Writers = Mapping[str, Callable[[Any, Path], None]]  # by file name
COMPARISON_FILES: Writers = {
    "compare.csv": lambda found, path: write_table(found.table, path),
    "compare-predictions.csv": lambda found, path: write_table(found.predictions, path),
    "compare-importance.csv": lambda found, path: write_table(found.importance, path),
    "compare.png": plot_scores,
    "compare-parity.png": plot_parity,
    "compare-importance.png": plot_importance,
}
BACKTEST_FILES: Writers = {
    "backtest.csv": lambda found, path: write_table(found.table, path),
    "backtest-curves.csv": lambda found, path: write_table(found.curves, path),
    "backtest.png": plot_backtest,
}
_METRICS = {  # the heading and the format
    "rmse": ("RMSE", "#.3g"),
    "mae": ("MAE", "#.3g"),
    "median_error": ("median", "#.3g"),
    "marpd": ("MARPD", ".1f"),
    "r2": ("R²", ".2f"),
    "spearman": ("ρ", ".2f"),
    "recall": ("recall", ".0%"),
    "coverage": ("cover", ".0%"),
}
_SHOWN = 20


def check_files(workspace: Workspace, writers: Writers) -> None:
    """Refuses, before the work, what `save` could not or must not write."""
    for name in writers:
        if name.endswith(".csv"):
            workspace.check_output(workspace.folder / name)


def save(found: Comparison | Backtest, folder: str | Path) -> list[str]:
    """Writes its tables and plots into the folder, and gives their names."""
    writers = COMPARISON_FILES if isinstance(found, Comparison) else BACKTEST_FILES
    for name, write in writers.items():
        write(found, Path(folder) / name)
    return list(writers)


def print_comparison(comparison: Comparison) -> None:
    rows = comparison.table.to_dict("records")
    names = ["descriptors", "features", "model"]
    if set(comparison.table["features"]) == {"none"}:
        names.remove("features")
    table = _table(["", *names], [heading for heading, _ in _METRICS.values()])
    for row in rows[:_SHOWN]:
        figures = [_figure(row[name], form) for name, (_, form) in _METRICS.items()]
        cells = ["*" * row["tied"], *(row[name] for name in names), *figures]
        table.add_row(*map(text, cells), style="bold" if row is rows[0] else "")
    say(f"Predicting {comparison.scored}: {comparison.basis}", "bold")
    console.print(table)
    if len(rows) > _SHOWN:
        say(f"  and {len(rows) - _SHOWN} more.")
    say(
        f"* best or tied; recall: of the top {comparison.top}; cover: of 95% intervals; MARPD: %",
        "dim",
    )
    intervals = _table(["The winner"], ["", "95% interval"])
    for name, (heading, form) in _METRICS.items():
        value, low, high = (_figure(rows[0][name + end], form) for end in ("", "_low", "_high"))
        intervals.add_row(heading, value, f"{low} to {high}")
    console.print("", intervals, "")
    for note in comparison.notes:
        say(note, "yellow")


def print_backtest(backtest: Backtest) -> None:
    table = _table(
        ["strategy"], [backtest.score, "found all", f"{backtest.unit} spent", "speed-up"]
    )
    seeds = backtest.curves["seed"].nunique()
    form = ".1f" if backtest.is_rank else ".2f"
    for row in backtest.table.to_dict("records"):
        score = _figure(row["score"], form) + f" ± {_figure(row['score_sd'], form)}" * (seeds > 1)
        speed_up = _figure(row["speed_up"], ".1f").replace("-", "")
        cells = (
            score,
            f"{row['finished']} of {seeds}",
            number(row["spent"]),
            speed_up and speed_up + "×",
        )
        table.add_row(text(row["strategy"]), *cells)
    say(f"Replayed {backtest.basis}", "bold")
    console.print(table)
    say("speed-up: how many times more random search spends on average to do as well.", "dim")
    say("Random's own differs from 1 by luck alone; more --seeds bring it closer.", "dim")
    for note in backtest.notes:
        say(note, "yellow")


def _table(words: Sequence[str], figures: Sequence[str]) -> Table:
    table = Table(box=None, padding=(0, 1, 0, 0), pad_edge=False)
    for heading in words:
        table.add_column(heading)
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _figure(value: float, form: str) -> str:
    return "-" if np.isnan(value) else format(value, form).removesuffix(".")
