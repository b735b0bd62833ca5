"""The commands that judge models and strategies."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from campaign.cli.options import Folder, working_on
from campaign.reports.terminal import say

Several = list[str] | None


def compare(
    folder: Folder,
    outcome: Annotated[str | None, Option(help="By default the goal's first.")] = None,
    descriptors: Annotated[
        Several, Option(help='A set to try, like "lcd_A,pld_A" or "estate(smiles)". Repeatable.')
    ] = None,
    model: Annotated[Several, Option(help="A kind to try; by default all. Repeatable.")] = None,
    features: Annotated[
        Several, Option(help='Transforms to try, like "variance,pca". Repeatable.')
    ] = None,
    folds: Annotated[int | None, Option(help="How many; by default 5.")] = None,
    group: Annotated[str | None, Option(help="Keep this column's groups whole.")] = None,
    clustered: Annotated[bool, Option("--clustered", help="Hold out whole clusters.")] = False,
    top: Annotated[int | None, Option(help="The k of top-k recall.")] = None,
    on: Annotated[str | None, Option(help="results, answers or history.")] = None,
    max_results: Annotated[int | None, Option(help="Use at most these; by default 5000.")] = None,
) -> None:
    """Cross-validate descriptors × models on the results so far."""
    with working_on(folder, "Comparing") as campaign:
        from campaign import evaluation
        from campaign.evaluation.options import descriptor_set, entries
        from campaign.reports.evaluation import (
            COMPARISON_FILES,
            check_files,
            print_comparison,
            save,
        )

        options = _given(
            outcome=outcome,
            descriptors=descriptors and {each: descriptor_set(each) for each in descriptors},
            models=model and entries(*model),
            features=features and [entries(each) for each in features],
            folds=folds,
            group=group,
            clustered=clustered or None,
            top=top,
            on=on,
            max_results=max_results,
        )
        check_files(campaign.workspace, COMPARISON_FILES)
        found = evaluation.compare(folder, progress=campaign.workspace.progress, **options)
        files = save(found, folder)
    print_comparison(found)
    _say_saved(files, folder)
    say("To use the winner, set these keys in campaign.toml:\n")
    say(found.lines)


def backtest(
    folder: Folder,
    acquisition: Annotated[Several, Option(help="Another one to replay. Repeatable.")] = None,
    model: Annotated[Several, Option(help="Another kind to replay. Repeatable.")] = None,
    seeds: Annotated[int | None, Option(help="Replays of each; by default 5.")] = None,
    evaluations: Annotated[int | None, Option(help="In place of the budget.")] = None,
    cost: Annotated[float | None, Option(help="In place of the budget.")] = None,
    batch: Annotated[int | None, Option(help="In place of the budget's.")] = None,
) -> None:
    """Replay strategies on known answers. The campaign itself does not change."""
    with working_on(folder, "Replaying") as campaign:
        from campaign import evaluation
        from campaign.evaluation.options import entries
        from campaign.reports.evaluation import BACKTEST_FILES, check_files, print_backtest, save

        options = _given(
            acquisitions=acquisition and entries(*acquisition),
            models=model and entries(*model),
            seeds=seeds,
            evaluations=evaluations,
            cost=cost,
            batch=batch,
        )
        check_files(campaign.workspace, BACKTEST_FILES)
        found = evaluation.backtest(folder, progress=campaign.workspace.progress, **options)
        files = save(found, folder)
    print_backtest(found)
    _say_saved(files, folder)


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _say_saved(files: list[str], folder: Path) -> None:
    say(f"Saved in {folder}: {', '.join(files)}")
