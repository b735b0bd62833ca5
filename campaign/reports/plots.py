"""What all plots share. They draw on a Figure of their own, so pyplot's state is never touched."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from campaign.spaces.writing import replacing

# Okabe and Ito's colours, which the colour-blind can tell apart
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
GREY = "#8a8a8a"
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a user's name stays a $
}


@contextmanager
def drawing(path: Path, width: float, height: float) -> Iterator[Figure]:
    """A figure of that many inches, saved as a PNG when the block ends."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, height), dpi=150, layout="constrained")
        yield figure
        with replacing(path) as draft:
            figure.savefig(draft, format="png")


def label_decades(axis: Axis, span: float) -> None:
    """Plain numbers on a logarithmic axis whose largest value is `span` times its smallest."""
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 300 else (1,), numticks=7))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def shortened(name: object, most: int = 40) -> str:
    spelled = " ".join(str(name).split())
    return spelled if len(spelled) <= most else f"{spelled[: most - 1]}…"
