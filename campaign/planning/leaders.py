"""The last simulator's results, as the model estimates them."""

from dataclasses import dataclass

import numpy as np

from campaign.core.arrays import Floats, Ints
from campaign.core.history import Fate
from campaign.core.proposal import Estimate
from campaign.models.contract import Prediction
from campaign.planning.aim import Aim, Forecast
from campaign.planning.knowledge import SUCCESS, Knowledge
from campaign.planning.standing import undominated

_LISTED = 300
_REPLICATE_SHARE = 0.1  # of the last simulator's trials


@dataclass(frozen=True, eq=False)
class Leaders:
    """k candidates with usable results, the best first and the acceptable before the rest."""

    knowledge: Knowledge
    records: Ints  # (k,) each one's first record in History
    values: Forecast  # (k,) by column
    acceptable: int  # how many meet `require`
    merits: Floats  # (k, objectives)

    @classmethod
    def of(cls, knowledge: Knowledge, aim: Aim) -> "Leaders":
        history = knowledge.history
        at = np.flatnonzero(
            (history.simulator == knowledge.truth)
            & np.isin(history.fate, (Fate.PENDING, Fate.DONE))
            & np.isfinite(history.values).any(axis=1)
            & knowledge.eligible()
            & ~knowledge.unusable()
        )
        at = at[np.unique(knowledge.who[at], return_index=True)[1]]
        values = {
            column: belief.values(knowledge.x[at], knowledge.who[at])
            for column, belief in knowledge.beliefs.items()
        }
        means = {column: value.mean for column, value in values.items()}
        accepted = aim.accepts(means)
        merits = aim.merits(means) if aim.directions else np.empty((len(at), 0))
        in_front = undominated(np.where(accepted[:, None], merits, np.nan))
        order = np.lexsort((-merits.sum(axis=1), ~in_front, ~accepted))
        ranked = {c: Prediction(mean[order], sd[order]) for c, (mean, sd) in values.items()}
        return cls(knowledge, at[order], ranked, int(accepted.sum()), merits[order])

    def estimates(self) -> dict[int, dict[str, Estimate]]:
        """For every record of the first few hundred, of the outcomes that were measured."""
        knowledge = self.knowledge
        place = {who: k for k, who in enumerate(knowledge.who[self.records[:_LISTED]].tolist())}
        found: dict[int, dict[str, Estimate]] = {}
        for column, belief in knowledge.beliefs.items():
            if column == SUCCESS or belief.evidence is None:
                continue
            ends = np.transpose(knowledge.interval(column, belief, self.values[column])).tolist()
            index = belief.evidence.index
            for record, who in zip(index.tolist(), knowledge.who[index].tolist(), strict=True):
                if who in place:
                    name = knowledge.goal.outcomes[column].name
                    found.setdefault(record, {})[name] = Estimate(*ends[place[who]])
        return found

    def to_replicate(self, aim: Aim) -> int | None:
        """A record worth a second seed: one that measures best or is estimated best, was run only
        once, and is wild or within noise of its rival."""
        knowledge = self.knowledge
        stochastic = knowledge.order.fidelities[-1].stochastic
        if not stochastic or len(aim.directions) != 1 or self.acceptable < 2:
            return None
        true_runs = knowledge.who[knowledge.history.simulator == knowledge.truth]
        if len(true_runs) - len(np.unique(true_runs)) >= _REPLICATE_SHARE * len(true_runs) - 1:
            return None
        (direction,) = aim.directions
        belief = knowledge.beliefs[direction.column]
        if belief.evidence is None:
            return None
        records = self.records[: self.acceptable]
        values = knowledge.history.values[records, direction.column]
        measured = np.nan_to_num(direction.merit(belief.scale.forward(values)), nan=-np.inf)
        sd = self.values[direction.column].sd
        for k in (int(measured.argmax()), 0):
            rival = int(k == 0)
            lead = self.merits[k, 0] - self.merits[rival, 0]
            doubtful = (
                lead < 2 * np.hypot(sd[k], sd[rival]) or records[k] in belief.evidence.doubted
            )
            if doubtful and (true_runs == knowledge.who[records[k]]).sum() == 1:
                return int(records[k])
        return None
