"""From stored readings to outcomes: formulas applied, doubtful values flagged. Needs only numpy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.formula import Series, near_zero
from campaign.spec.spec import Spec
from campaign.store.records import Reading, Trial

Readings = Mapping[str, Reading]
_MISSING = Reading(np.nan)


@dataclass(frozen=True)
class Measurements:
    """n records of every outcome."""

    series: dict[str, Series]
    flags: dict[tuple[int, str], str]  # (record, outcome) -> why it sets no record

    @classmethod
    def of(cls, spec: Spec, records: Sequence[Readings]) -> "Measurements":
        names = dict.fromkeys([*spec.outcome_names, *(name for r in records for name in r)])
        return cls.derive(spec, {name: _series(records, name) for name in names})

    @classmethod
    def derive(cls, spec: Spec, measured: Mapping[str, Series]) -> "Measurements":
        series, flags = dict(measured), {}
        logarithmic = {name for name in series if spec.outcome(name).log}
        ratios = {k: v for s in spec.simulators for k, v in s.science.ratios().items()}

        def flag(name: str, where: Bools, why: str) -> None:
            flags.update({(int(record), name): why for record in np.flatnonzero(where)})
            series[name] = series[name]._replace(flagged=series[name].flagged | where)

        for name in [*(name for name in series if name not in spec.formulas), *spec.formulas]:
            if name in spec.formulas:
                computed = spec.formulas[name].apply(series, logarithmic)
                # A table may give the outcome itself, without the ones it is computed from.
                absent = np.isnan(computed.values) & ~computed.flagged
                pairs = zip(series[name], computed, strict=True)
                series[name] = Series(*(np.where(absent, given, own) for given, own in pairs))
                why = "it divides by almost nothing, is undefined, or uses a flagged value"
                flag(name, computed.flagged, why)
            values, outcome = series[name].values, spec.outcome(name)
            if name in ratios:
                doubtful = near_zero(series[ratios[name]], ratios[name] in logarithmic)
                flag(name, doubtful & ~np.isnan(values), f"{ratios[name]} is within noise of zero")
            if outcome.valid:
                low, high = outcome.valid
                flag(name, (values < low) | (values > high), f"outside valid = [{low:g}, {high:g}]")
        return cls(series, flags)

    def stack(self, names: Iterable[str]) -> tuple[Floats, Floats, Ints, Bools]:
        """Values, sd, bound and flagged, each (n, m)."""
        values, sd, bound, flagged = zip(*(self.series[name] for name in names), strict=True)
        return np.stack(values, 1), np.stack(sd, 1), np.stack(bound, 1), np.stack(flagged, 1)

    def pooled(self, groups: Ints, count: int, keep: Bools | None = None) -> dict[str, Series]:
        """Each outcome's mean over each of `count` groups of records, with the mean's error."""
        kept = np.ones(len(groups), bool) if keep is None else keep
        return {name: _pool(series, groups, count, kept) for name, series in self.series.items()}


def records_of(trials: Sequence[Trial]) -> tuple[list[Readings], Ints]:
    """One record for each replicate, or an empty one; and the index of each record's trial."""
    each = [list(trial.replicates.values()) or [{}] for trial in trials]
    owner = np.repeat(np.arange(len(trials)), [len(records) for records in each])
    return [record for records in each for record in records], owner


def _series(records: Sequence[Readings], name: str) -> Series:
    readings = [part for record in records for part in record.get(name, _MISSING)]
    values, sd, bound = np.array(readings, float).reshape(-1, 3).T
    return Series(values, sd, bound.astype(np.int8), np.zeros(len(records), bool))


def _pool(series: Series, groups: Ints, count: int, keep: Bools) -> Series:
    present = keep & ~np.isnan(series.values)

    def total(weights: Floats | Ints | Bools) -> Floats:
        return np.bincount(groups[present], weights[present], count).astype(float)

    with np.errstate(all="ignore"):
        n = total(present)
        mean = total(series.values) / n
        stated = np.sqrt(total(series.sd**2)) / n
        scatter = np.sqrt(total((series.values - mean[groups]) ** 2) / (n * (n - 1)))
    bound = np.sign(total(series.bound)).astype(np.int8)
    flagged = np.bincount(groups, keep & series.flagged, count) > 0
    return Series(mean, np.fmax(stated, np.where(n > 1, scatter, np.nan)), bound, flagged)
