"""The plot of `campaign backtest`."""

from itertools import cycle
from pathlib import Path

import numpy as np

from campaign.evaluation import Backtest
from campaign.evaluation.backtesting import RANDOM
from campaign.reports.plots import COLOURS, GREY, drawing, label_decades


def plot_backtest(backtest: Backtest, path: Path) -> None:
    """Each strategy's mean over the seeds, in a band that holds the middle half of them."""
    with drawing(path, 7.5, 4.2) as figure:
        axes, colours = figure.subplots(), cycle(COLOURS)
        for name, speed_up in backtest.table[["strategy", "speed_up"]].to_numpy():
            own = backtest.curves[backtest.curves["strategy"] == name].groupby("spent")["score"]
            mean, low, high = own.mean(), own.quantile(0.25), own.quantile(0.75)
            colour = GREY if name == RANDOM else next(colours)
            label = name if name == RANDOM or np.isnan(speed_up) else f"{name} ({speed_up:.1f}×)"
            axes.step(mean.index, mean, where="post", color=colour, label=label)
            axes.fill_between(mean.index, low, high, step="post", color=colour, alpha=0.13, lw=0)
        if backtest.is_rank:
            worst = backtest.curves["score"].max()
            axes.set(yscale="log", ylim=(worst, 0.85))
            label_decades(axes.yaxis, worst)
        else:
            axes.set_ylim(bottom=0)
        axes.set(xlabel=backtest.unit, ylabel=backtest.score, xlim=(0, None))
        figure.suptitle(backtest.basis, size=9)
        axes.grid()
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
