"""Reads an Ax experiment's JSON as plain data.

Ax's own loader evaluates the file's expressions as Python, and fails on the custom runners and
metrics that many experiments name. Neither is needed to learn what was tried.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from campaign.core.errors import InputError
from campaign.spaces.parameters.settings import spelling
from campaign.spec.spec import TRIAL_COLUMNS

Json = Mapping[str, Any]
_STATUSES = {"COMPLETED": "done", "FAILED": "failed", "ABANDONED": "cancelled"}


class AxFile:
    """`settings` are the tables of campaign.toml, and `results` is a table for `tell`.

    Raises InputError for what a campaign cannot express, and LookupError, TypeError,
    AttributeError or ValueError for JSON of another shape.
    """

    def __init__(self, saved: Json, source: str) -> None:
        self.notes: list[str] = []
        self._source = source
        experiment = saved.get("experiment", saved)  # a Client's or an AxClient's, or bare
        space, config = experiment["search_space"], experiment["optimization_config"]
        if config is None:
            raise self._refusal("has no objective. Configure one in Ax, and save it again.")
        measured = _measurements(experiment)
        metrics = {name for outcomes in measured.values() for name in outcomes}
        metrics |= {metric["name"] for metric in experiment.get("tracking_metrics") or ()}
        self._known = sorted({*metrics, *(each["name"] for each in space["parameters"])})
        self._outcomes: dict[str, Json] = {self._name(name): {} for name in sorted(metrics)}
        self._parameters = {
            each["name"]: written
            for each in space["parameters"]
            if (written := self._parameter(each)) is not None
        }
        self.settings = {
            "space": {
                "parameters": {self._name(name): p for name, p in self._parameters.items()},
                "constraints": [*map(self._constraint, space["parameter_constraints"])] or None,
            },
            "goal": self._goal(config),
            "outcomes": self._outcomes,
        }
        self.results = pd.DataFrame(self._rows(experiment["trials"], measured))

    def _refusal(self, why: str) -> InputError:
        return InputError(f"{self._source} {why}")

    def _name(self, name: str) -> str:
        if name.lower() not in TRIAL_COLUMNS:
            return name
        if (note := f"{name} is called {name}_, since every trial has a {name}.") not in self.notes:
            self.notes.append(note)
        return f"{name}_"

    def _parameter(self, saved: Json) -> Json | None:
        name, kind = saved["name"], saved["__type"]
        special = {"is_fidelity": "a fidelity", "is_task": "a task", "dependents": "hierarchical"}
        for key, what in special.items():
            if saved.get(key):
                raise self._refusal(f"cannot be imported: its parameter {name} is {what}.")
        if kind == "DerivedParameter":
            self.notes.append(f"{name} is left out, since it follows from other parameters.")
            return None
        if kind == "FixedParameter":
            return {"choices": [saved["value"]]}
        log = saved.get("log_scale") or None
        if kind == "ChoiceParameter":
            words = saved["parameter_type"]["name"] in ("INT", "FLOAT") and not saved["is_ordered"]
            return {"choices": [_tidy(v, words) for v in saved["values"]], "log": log}
        integer = saved["parameter_type"]["name"] == "INT" or None
        step = None if integer or saved.get("digits") is None else 10.0 ** -saved["digits"]
        return {
            "range": [saved["lower"], saved["upper"]],
            "log": log,
            "integer": integer,
            "step": step,
        }

    def _constraint(self, saved: Json) -> str:
        if saved["__type"] == "OrderConstraint":
            text = f"{saved['lower_name']} <= {saved['upper_name']}"
        elif saved["__type"] == "SumConstraint":
            relation = "<=" if saved["is_upper_bound"] else ">="
            text = f"{' + '.join(saved['parameter_names'])} {relation} {saved['bound']}"
        elif "constraint_dict" in saved:
            text = f"{_weighted(saved['constraint_dict'].items())} <= {saved['bound']}"
        else:
            text = saved.get("inequality") or saved["equality"]
        return self._quoted(text)

    def _quoted(self, expression: str) -> str:
        """With each name as ours, in backticks if it is no plain word."""

        def quote(match: re.Match[str]) -> str:
            name = self._name(match[0])
            return name if name.isidentifier() else f"`{name}`"

        names = "|".join(map(re.escape, sorted(self._known, key=len, reverse=True)))
        return re.sub(rf"(?<![\w.])({names})(?!\w)", quote, expression)

    def _goal(self, config: Json) -> Json:
        goal: dict[str, list[str]] = {}
        for expression in _objectives(config["objective"]):
            name = expression.removeprefix("-").strip()
            lone = name in self._known or name.isidentifier()
            direction = "minimize" if lone and name != expression else "maximize"
            outcome = self._name(name) if lone else self._formula("objective", expression)
            goal.setdefault(direction, []).append(outcome)
        for limit in [*config["outcome_constraints"], *(config.get("objective_thresholds") or ())]:
            if limit["relative"]:
                self.notes.append("A limit relative to the status quo is left out: see require.")
                continue
            if "metrics" in limit:
                outcome = self._formula("limited", _combination(limit))
            else:
                outcome = self._name(limit["metric"]["name"])
            relation = {"GEQ": ">=", "LEQ": "<="}[limit["op"]["name"]]
            goal.setdefault("require", []).append(f"{outcome} {relation} {limit['bound']}")
        return goal

    def _formula(self, name: str, expression: str) -> str:
        while name in self._outcomes or name in self._known:
            name += "_"
        self._outcomes[name] = {"formula": self._quoted(expression)}
        return name

    def _rows(self, trials: Json, measured: Mapping[tuple[int, str], Json]) -> list[Json]:
        rows, skipped = [], 0
        for index, trial in sorted(trials.items(), key=lambda pair: int(pair[0])):
            dropped = trial.get("abandoned_arms_metadata") or {}
            for name, values in _arms(trial).items():
                status = "cancelled" if name in dropped else _STATUSES.get(trial["status"]["name"])
                outcomes = measured.get((int(index), name), {}) if status == "done" else {}
                complete = all(values.get(each) is not None for each in self._parameters)
                if not (complete and status) or (status == "done" and not outcomes):
                    skipped += 1
                    continue
                row = {self._name(each): values[each] for each in self._parameters}
                for metric, (mean, sem) in outcomes.items():
                    row |= {self._name(metric): mean, f"{self._name(metric)}_sd": sem}
                rows.append(row | {"status": status})
        if skipped:
            self.notes.append(f"Trials left out, as unfinished or without a result: {skipped}.")
        # A point that failed and was tried again counts by its results alone.
        points = [tuple(row[self._name(each)] for each in self._parameters) for row in rows]
        answered = {p for p, row in zip(points, rows, strict=True) if row["status"] == "done"}
        last = dict(zip(points, rows, strict=True))
        return [
            row
            for point, row in zip(points, rows, strict=True)
            if row["status"] == "done" or (point not in answered and last[point] is row)
        ]


def _tidy(value: Any, as_word: bool) -> Any:
    """Ax spells a step of 0.1 out as 0.30000000000000004."""
    value = float(f"{value:.12g}") if isinstance(value, float) else value
    return spelling(value) if as_word else value


def _weighted(terms: Any) -> str:
    return " + ".join(f"{weight} * {name}" for name, weight in terms)


def _combination(saved: Json) -> str:
    return _weighted(
        zip((each["name"] for each in saved["metrics"]), saved["weights"], strict=True)
    )


def _objectives(saved: Json) -> list[str]:
    """Expressions to maximize."""
    if "expression" in saved:
        return [part.strip() for part in saved["expression"].split(",")]
    if "objectives" in saved:
        return [part for each in saved["objectives"] for part in _objectives(each)]
    expression = f"({_combination(saved)})" if "metrics" in saved else saved["metric"]["name"]
    return [f"-{expression}" if saved["minimize"] else expression]


def _arms(trial: Json) -> dict[str, Json]:
    runs = trial.get("generator_runs") or trial.get("generator_run_structs") or [trial]
    runs = [run.get("generator_run", run) for run in runs]
    arms = [arm for run in runs if run for arm in run.get("arms", ())]
    return {arm["name"]: arm["parameters"] for arm in [*arms, trial.get("status_quo")] if arm}


def _measurements(experiment: Json) -> dict[tuple[int, str], dict[str, tuple[float, Any]]]:
    """By trial and arm, each metric's mean and standard error: the latest, at the last step."""
    measured: dict[tuple[int, str], dict[str, tuple[float, Any]]] = {}
    for row in sorted(_data_rows(experiment), key=lambda row: row.get("step") or 0):
        if row["mean"] is not None:
            outcomes = measured.setdefault((int(row["trial_index"]), str(row["arm_name"])), {})
            outcomes[row["metric_name"]] = row["mean"], row.get("sem")
    return measured


def _data_rows(experiment: Json) -> Iterator[Json]:
    for attached in experiment["data_by_trial"].values():
        for _, data in attached["value"]:
            columns = json.loads(data["df"]["value"])
            for info in (data.get("map_key_infos") or ())[:1]:  # the step had any name, once
                columns["step"] = columns[info["key"]]
            for row in columns.get("mean", ()):
                yield {name: cells[row] for name, cells in columns.items()}
