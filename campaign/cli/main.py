"""The `campaign` command."""

import atexit
import gc
import sys

import typer

from campaign.cli import ax, evaluation, running, tables, trial
from campaign.core.errors import CampaignError
from campaign.reports.terminal import errors, say

app = typer.Typer(
    help="Decides which candidates to simulate or make next, runs them, and keeps every result.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(running.new)
app.command()(running.check)
app.command()(running.start)
app.command("resume", help="Go on after an interruption, or say that it is over.")(running.start)
app.command()(running.stop)
app.command()(running.step)
app.command()(running.status)
app.command()(tables.ask)
app.command()(tables.tell)
app.command()(tables.export)
app.command()(tables.predict)
app.command()(tables.describe)
app.command()(evaluation.compare)
app.command()(evaluation.backtest)
app.add_typer(trial.app, name="trial")
app.add_typer(ax.app, name="ax")


def main() -> None:
    # Imports and snapshots make many objects and no garbage, and the default keeps rescanning them.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        app()
    except CampaignError as error:
        say(f"Error: {error}", to=errors)
        sys.exit(error.exit_status)
    except OSError as error:  # a full disk, a quota, a permission
        say(f"Error: {error}. Nothing stored was lost.", to=errors)
        sys.exit(1)
