"""Henry coefficients, and the selectivity at low pressure."""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from random import Random

from pydantic import Field

from simulators.adsorption.force_field import CUTOFF_A, GUESTS, Cutoff, Gases, Temperature
from simulators.contract import Request, Result, SetupError, Simulator, UnusableError


def _outcome(gas: str) -> str:
    return f"henry_{gas}_mol_kg_Pa"


class Henry(Simulator):
    """Widom insertion of each gas into the rigid framework, with UFF."""

    gases: Gases
    temperature_K: Temperature
    cycles: int = Field(default=1000, ge=20, le=10_000_000)
    cutoff_A: Cutoff = CUTOFF_A
    shifted: bool = True
    block_pockets: bool = True

    def run(self, request: Request) -> Result:
        from simulators.adsorption.raspa import ENGINE

        if request.structure is None:
            return Result(status="failed", reason="it has no structure", engine=ENGINE)
        try:
            outcomes = self._measure(request.structure.read_text("utf-8"), request.seed)
        except UnusableError as error:
            return Result(status="failed", reason=str(error), engine=ENGINE)
        return Result(outcomes={**outcomes}, engine=ENGINE)

    def _measure(self, cif: str, seed: int) -> dict[str, float]:
        from simulators.adsorption.blocking import blocking_spheres
        from simulators.adsorption.host import Host
        from simulators.adsorption.raspa import henry_coefficient
        from simulators.crystal.standard import read_standard

        host = Host(read_standard(cif), self.temperature_K, self.cutoff_A, self.shifted)
        blocked = {
            gas: blocking_spheres(host.crystal, GUESTS[gas]) if self.block_pockets else []
            for gas in self.gases
        }
        seeds = Random(seed)  # one for each gas, so that their errors are independent
        outcomes: dict[str, float] = {}
        for gas in self.gases:
            value, sd = henry_coefficient(
                host, GUESTS[gas], blocked[gas], self.cycles, seeds.getrandbits(31)
            )
            if not value > 0:
                raise UnusableError(f"no insertion of {gas} found room in {self.cycles} cycles")
            outcomes |= {_outcome(gas): value, f"{_outcome(gas)}_sd": sd}
        if len(self.gases) > 1:
            first, second = names = [_outcome(gas) for gas in self.gases[:2]]
            ratio = outcomes[first] / outcomes[second]
            relative = math.hypot(*(outcomes[f"{name}_sd"] / outcomes[name] for name in names))
            outcomes |= {"selectivity": ratio, "selectivity_sd": ratio * relative}
        return outcomes

    def check(self, campaign: Path, columns: Sequence[str], structures: bool) -> None:
        if not structures:
            raise SetupError("henry needs CIFs. Set structures or library under [space].")
        if find_spec("raspalib") is None:
            raise SetupError("henry needs RASPA3. Install it with: pip install 'raspalib==3.1.*'")

    def outcomes(self) -> dict[str, str]:
        return {_outcome(gas): "mol/kg/Pa" for gas in self.gases} | dict.fromkeys(self.ratios(), "")

    def ratios(self) -> dict[str, str]:
        return {"selectivity": _outcome(self.gases[1])} if len(self.gases) > 1 else {}

    def logarithmic(self) -> set[str]:
        return set(self.outcomes())

    def stochastic(self) -> bool:
        return True

    def columns_read(self, columns: Sequence[str]) -> Sequence[str]:
        return []

    def descriptors(self) -> list[dict[str, object]]:
        # Without the histograms: a few dozen results cannot weigh that many columns.
        return [
            {"kind": "pores", "histogram": False},
            {"kind": "energy", "histogram": False, **self.model_dump(exclude={"cycles"})},
        ]
