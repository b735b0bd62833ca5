"""Words what `check`, `tell` and `trial show` found."""

from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from campaign.reports.terminal import counted, number, say
from campaign.store.records import Reading
from campaign.workspace.budget import Spending
from campaign.workspace.status import describe_goal
from campaign.workspace.workspace import Workspace

if TYPE_CHECKING:
    from campaign.workspace.checking import Checked
    from campaign.workspace.merging import Receipt

_SET_ASIDE_SHOWN = 20


def print_check(workspace: Workspace, checked: "Checked", everything: bool) -> None:
    spec, names = workspace.spec, checked.descriptors
    say(f"Goal: {describe_goal(spec.aim)}")
    if checked.size is None:
        say("Space: searched without listing it")
    else:
        say(
            f"Space: {checked.candidates:,} of {counted(checked.size, 'candidate')} may be proposed"
        )
    say(f"Descriptors ({len(names):,}): {', '.join(names[:12])}{', …' if len(names) > 12 else ''}")
    if spec.history:
        idle = checked.earlier_rows - checked.earlier
        left_out = f"; left out, without an outcome or a known candidate: {idle:,}" if idle else ""
        say(f"History: {counted(checked.earlier, 'earlier result')}{left_out}")
    kinds = (s.name if s.name == s.kind else f"{s.name} ({s.kind})" for s in spec.simulators)
    say(f"Simulators: {', '.join(kinds)}")
    say(f"Next: {_next_step(workspace)}")
    if checked.set_aside:
        say(f"Set aside: {counted(len(checked.set_aside), 'candidate')}", "yellow")
        shown = [*checked.set_aside.items()][: None if everything else _SET_ASIDE_SHOWN]
        for name, why in shown:
            say(f"  {name}: {why}")
        if len(shown) < len(checked.set_aside):
            say("  … and more, which --all lists")


def _next_step(workspace: Workspace) -> str:
    spec, budget = workspace.spec, workspace.spec.budget
    spending = Spending.of(spec, workspace.store.snapshot())
    if ending := spending.limit_reached(spec):
        return f"nothing new, since {ending}"
    if all(simulator.is_lab for simulator in spec.simulators):
        return "`campaign ask` gives a batch, and `campaign tell` takes its results"
    if not budget.has_limit:
        return "add a limit under [budget]; `campaign start` needs one"
    limits = [
        *([counted(left, "more evaluation")] if (left := spending.evaluations_left(spec)) else []),
        *([f"a cost of {budget.cost:g}"] if budget.cost else []),
        *([f"{budget.hours:g} hours"] if budget.hours else []),
        *(f"stop_when {limit}" for limit in budget.stop_when),
    ]
    jobs = any(simulator.runs_jobs for simulator in spec.simulators)
    how = f"{counted(workspace.workers, 'job')} at a time " if jobs else ""
    return f"`campaign start` runs {how}until {' or '.join(limits)}"


def print_receipt(receipt: "Receipt", dry_run: bool) -> None:
    parts = {
        "stored": receipt.stored,
        "of them never asked for": receipt.unasked,
        "corrected": receipt.corrected,
        "kept as replicates": receipt.replicates,
        "made otherwise than asked": receipt.deviating,
        "already known": receipt.unchanged,
        "blank": receipt.blank,
    }
    rows = ", ".join(f"{count:,} {what}" for what, count in parts.items() if count) or "none"
    say(f"{'Nothing was changed. Would be' if dry_run else 'Rows'}: {rows}.")
    say(f"Still pending: {counted(receipt.pending, 'trial')}.")
    if receipt.ignored_columns:
        ignored = ", ".join(receipt.ignored_columns[:20])
        say(
            f"Ignored columns: {ignored}. To keep one, name it in campaign.toml: [outcomes.NAME]",
            "yellow",
        )


def spell_readings(readings: Mapping[str, Reading]) -> str:
    return ", ".join(f"{name} {reading.with_error()}" for name, reading in readings.items())


def print_trial(trial: Mapping[str, Any]) -> None:
    say(f"Trial {trial['trial']}: {trial['id']}, by {trial['simulator']}", "bold")
    say(f"Status: {trial['status']}{': ' if trial['reason'] else ''}{trial['reason']}")
    say(f"Chosen because: {trial['why']}")
    for name, (mean, low, high) in trial["predicted"].items():
        say(f"Predicted {name}: {number(mean)} ({number(low)} to {number(high)})")
    for title in ("fields", "settings"):
        if pairs := [f"{key}={value}" for key, value in trial[title].items()]:
            say(f"{title.capitalize()}: {', '.join(pairs[:30])}{', …' if len(pairs) > 30 else ''}")
    story = [(event["time"], event["text"]) for event in trial["events"]]
    for attempt in trial["attempts"]:
        story.append((attempt["started"], f"started in {attempt['folder']}"))
        if attempt["mishap"]:
            story.append((attempt["ended"], f"lost: {attempt['mishap']}"))
    for result in trial["results"]:
        readings = {name: Reading(**reading) for name, reading in result["readings"].items()}
        keys = "replicate", "actual", "cost", "seed", "engine", "reason"
        extras = [f"{key} {result[key]}" for key in keys if result[key] not in (None, "", {})]
        line = "; ".join(filter(None, [spell_readings(readings), *extras]))
        story.append((result["time"], f"{result['kind']}: {line}"))
    for time, line in sorted(story, key=lambda entry: entry[0]):
        say(f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M:%S}  {line}")
