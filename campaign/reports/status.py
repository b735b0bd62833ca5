"""A campaign's status, on one screen."""

from rich.table import Table

from campaign.reports.terminal import console, counted, number, say, text
from campaign.workspace.status import CampaignStatus, Leader, Value

_LEADERS, _TROUBLES, _FIELDS = 10, 5, 12


def print_status(status: CampaignStatus) -> None:
    say(f"Looking for {status['goal']}", "bold")
    say(f"{status['state'].capitalize()}{': ' if status['reason'] else ''}{status['reason']}")
    if spent := _budget(status):
        say(f"Budget: {spent}")
    for name, counts in status["simulators"].items():
        if listed := ", ".join(f"{count:,} {state}" for state, count in counts.items() if count):
            say(f"Trials of {name}: {listed}")
    if status["leaders"]:
        console.print()
        console.print(_leaders(status))
        console.print()
    elif status["trials"]["done"]:
        say("No result of the last simulator meets the goal yet.")
    for line in _outlook(status):
        say(line)
    for line in _trouble(status):
        say(line, "yellow")


def measured(value: Value) -> str:
    if value["measured"] is None:
        return ""
    sign = {-1: "<", 0: "", 1: ">"}[value["bound"]]
    error = "" if value["sd"] is None else f" ± {number(float(format(value['sd'], '.2g')))}"
    return f"{sign}{number(value['measured'])}{error}"


def leader_name(leader: Leader) -> str:
    fields = [*leader["fields"].items()][:_FIELDS]
    spelled = (f"{k}={number(v) if isinstance(v, float) else v}" for k, v in fields)
    return ", ".join(spelled) or leader["id"]


def _estimated(value: Value) -> str:
    if value["estimate"] is None or value["low"] is None or value["high"] is None:
        return ""
    return f"{number(value['estimate'])} ({number(value['low'])} to {number(value['high'])})"


def _budget(status: CampaignStatus) -> str:
    parts = []
    for name, budget in status["budget"].items():
        spent, limit = budget["spent"] or 0, budget["limit"]
        if limit is not None or (spent and name != "hours"):
            amount = number(spent) + ("" if limit is None else f" of {number(limit)}")
            parts.append(f"cost {amount}" if name == "cost" else f"{amount} {name}")
    return ", ".join(parts)


def _leaders(status: CampaignStatus) -> Table:
    leaders = status["leaders"][:_LEADERS]
    columns = {"trial": [str(leader["trial"]) for leader in leaders]}
    columns["candidate"] = [leader_name(leader) for leader in leaders]
    for name, unit in status["units"].items():
        values = [leader["outcomes"][name] for leader in leaders]
        title = f"{name} ({unit})" if unit else name
        columns[f"{title}\nmeasured"] = [measured(value) for value in values]
        if any(value["low"] != value["high"] for value in values):
            columns[f"{title}\nestimated (95%)"] = [_estimated(value) for value in values]
    if any(leader["replicates"] > 1 for leader in leaders):
        columns["runs"] = [str(leader["replicates"]) for leader in leaders]
    if any(leader["doubted"] for leader in leaders):
        columns[""] = ["outlier?" if leader["doubted"] else "" for leader in leaders]
    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in columns:
        table.add_column(
            text(title), justify="left" if title == "candidate" else "right", overflow="fold"
        )
    for row in zip(*columns.values(), strict=True):
        table.add_row(*map(text, row))
    return table


def _outlook(status: CampaignStatus) -> list[str]:
    lines = []
    if status["best"] is None and status["found"]:
        lines.append(f"Found so far: {counted(status['found'], 'candidate')}.")
    for name, forecast in status["forecasts"].items():
        lines.append(
            f"Model: {forecast['coverage']:.0%} of {counted(forecast['results'], 'result')} for "
            f"{name} fell in their 95% prediction; median error {number(forecast['median_error'])}."
        )
    if unfound := status["unfound"]:
        interval = f"{unfound['low']:.0f} to {unfound['high']:.0f}"
        lines.append(f"Still to find: about {unfound['mean']:.0f} ({interval}).")
    if status["chance_better"] is not None:
        lines.append(f"Chance that a better candidate remains: {status['chance_better']:.0%}.")
    if status["trials"]["done"]:
        unseen = status["unseen_results"]
        stale = f" (without {counted(unseen, 'result')}: add --refit)" if unseen else ""
        lines.append(f"Advice: {status['advice']}{stale}.")
    return lines + status["notes"]


def _trouble(status: CampaignStatus) -> list[str]:
    lines = [
        f"Outlier: trial {leader['trial']} is wildly far from the rest. Repeat or retract it."
        for leader in status["leaders"][:_LEADERS]
        if leader["doubted"]
    ]
    for entry in status["trouble"][:_TROUBLES]:
        log = f" ({entry['log']})" if entry["log"] and entry["status"] == "lost" else ""
        reason = entry["reason"].partition("\n")[0][:200] or "no reason given"
        lines.append(f"Trial {entry['trial']} ({entry['id']}) {entry['status']}: {reason}{log}")
    more = status["trials"]["lost"] + status["trials"]["failed"] + status["flagged"] - _TROUBLES
    if more > 0:
        lines.append(f"{more:,} more are lost, failed or flagged: `campaign export` lists them.")
    if status["set_aside"]:
        name, why = next(iter(status["set_aside_reasons"].items()))
        count = counted(status["set_aside"], "candidate")
        lines.append(
            f"Set aside: {count}, such as {name} ({why.rstrip('.')}). `campaign check` lists them."
        )
    return lines
