"""The plots of `campaign compare`."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from campaign.evaluation import Comparison
from campaign.reports.plots import COLOURS, GREY, drawing, label_decades, shortened

_PANELS, _BARS, _ROWS = 6, 20, 60
_NAMES = ["descriptors", "features", "model"]


def plot_scores(comparison: Comparison, path: Path) -> None:
    """Each contender's RMSE with its interval, best on top."""
    table = comparison.table[:_ROWS]
    with drawing(path, 6.5, 1.2 + 0.19 * len(table)) as figure:
        axes = figure.subplots()
        for tied, colour, label in ((True, COLOURS[0], "best, or tied"), (False, GREY, "worse")):
            if len(rows := table[table["tied"] == tied]):
                axes.hlines(rows.index, rows["rmse_low"], rows["rmse_high"], colour)
                axes.plot(rows["rmse"], rows.index, "o", color=colour, ms=4, label=label)
        axes.set_yticks(table.index, _titles(table))
        axes.set(ylim=(len(table) - 0.3, -0.7), xlim=(0, None))
        axes.set_xlabel(f"RMSE of {shortened(comparison.scored, 50)}, with 95% interval")
        axes.grid()
        figure.legend(loc="outside upper right", ncols=2)


def plot_parity(comparison: Comparison, path: Path) -> None:
    """The best contender, then the best of each other descriptor set, then the runners-up."""
    table = comparison.table
    shown = table.assign(later=table.duplicated("descriptors")).sort_values("later", kind="stable")
    shown = shown[:_PANELS].sort_index()
    columns = min(len(shown), 2 if len(shown) == 4 else 3)
    rows = -(-len(shown) // columns)
    held = comparison.predictions[comparison.predictions["rank"].isin(shown.index + 1)]
    both = held[["measured", "predicted"]].to_numpy()
    outcome = comparison.outcome
    name = shortened(outcome.name) + (f" ({outcome.unit})" if outcome.unit else "")
    with drawing(path, 0.5 + 3 * columns, 0.4 + 3.25 * rows) as figure:
        for place, index in enumerate(shown.index):
            axes = figure.add_subplot(rows, columns, place + 1)
            _parity(axes, held[held["rank"] == index + 1], (both.min(), both.max()), outcome.log)
            chosen, features, model = (shortened(table[name][index], 30) for name in _NAMES)
            method = model if features == "none" else shortened(f"{features} · {model}", 34)
            axes.set_title(f"{index + 1}. {chosen}\n{method}", loc="left")
            figures = f"RMSE {table['rmse'][index]:.3g}\nR² {table['r2'][index]:.2f}"
            axes.text(0.05, 0.96, figures, transform=axes.transAxes, va="top")
        figure.supxlabel(f"measured {name}", size=10)
        figure.supylabel("predicted while held out", size=10)


def _parity(axes: Axes, held: pd.DataFrame, ends: tuple[float, float], log: bool) -> None:
    if log:
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            label_decades(axis, ends[1] / ends[0])
    axes.plot(ends, ends, color=GREY, lw=0.8, zorder=0)
    size, alpha = (
        np.interp(len(held), [30, 600, 4000], [22, 9, 4]),
        0.8 if len(held) < 100 else 0.45,
    )
    axes.scatter(held["measured"], held["predicted"], size, COLOURS[0], alpha=alpha, lw=0)
    axes.set_box_aspect(1)


def plot_importance(comparison: Comparison, path: Path) -> None:
    losses = comparison.importance[:_BARS]
    with drawing(path, 6.5, 1.2 + 0.22 * len(losses)) as figure:
        axes = figure.subplots()
        colours = [COLOURS[4] if whole else COLOURS[0] for whole in losses["family"]]
        axes.barh(losses.index, losses["r2_lost"], 0.7, color=colours)
        axes.set_yticks(losses.index, [shortened(name) for name in losses["descriptor"]])
        axes.set_ylim(len(losses) - 0.4, -0.6)
        axes.set_xlabel("R² lost on held-out results when shuffled")
        axes.set_title(f"What the winner relies on: {_titles(comparison.table)[0]}", loc="left")
        axes.grid(axis="x")


def _titles(table: pd.DataFrame) -> list[str]:
    parts = table[_NAMES].to_numpy()
    return [shortened(" · ".join(part for part in row if part != "none"), 48) for row in parts]
