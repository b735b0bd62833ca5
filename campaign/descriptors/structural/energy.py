"""What a gas would feel in a structure: a quick estimate of what a simulation will find."""

import numpy as np

from campaign.core.arrays import Bools, Floats
from campaign.descriptors.family import Family
from simulators.adsorption.energy import energies_K
from simulators.adsorption.force_field import (
    CUTOFF_A,
    GAS_CONSTANT,
    GUESTS,
    Cutoff,
    Gases,
    Guest,
    Temperature,
)
from simulators.adsorption.host import Host
from simulators.crystal.standard import read_standard
from simulators.pores.grid import PoreGrid, pore_grid

_NAMES = (
    "grid_log_henry_{}",
    "mean_energy_{}_kJ_mol",
    "voronoi_energy_{}_kJ_mol",
    "closed_share_{}",
)
_DEPTHS_KT = range(16)
_KJ_MOL_PER_KELVIN = GAS_CONSTANT / 1000
# A structure with no room at all takes this mean Boltzmann factor for every gas, so that it is not
# an outlier, and its selectivity is not a ratio of next to nothing.
_NO_ROOM = 1e-4


class Energy(Family):
    """Its settings mean what they do in the `henry` simulator."""

    gases: Gases
    temperature_K: Temperature
    cutoff_A: Cutoff = CUTOFF_A
    shifted: bool = True
    block_pockets: bool = False  # as published; `henry` passes its own setting
    histogram: bool = True

    def names(self) -> list[str]:
        wells = [f"wells_{{}}_from_{depth}_kT" for depth in _DEPTHS_KT if self.histogram]
        names = [name.format(gas) for gas in self.gases for name in (*_NAMES, *wells)]
        return names + ["grid_log_selectivity"] * (len(self.gases) > 1)

    def compute(self, source: str) -> Floats:
        host = Host(read_standard(source), self.temperature_K, self.cutoff_A, self.shifted)
        grid, guests = pore_grid(host.crystal), [GUESTS[gas] for gas in self.gases]
        room = grid.clearance_A > min(guest.squeezed_radius_A for guest in guests)
        # Where a gas cannot enter there is no result to estimate. `closed_share` tells of that.
        block = self.block_pockets and all(grid.pld_A >= 2 * guest.radius_A for guest in guests)
        rows = []
        for guest, energy in zip(guests, energies_K(host, guests, grid.points(room)), strict=True):
            reachable = grid.reachable(guest.radius_A)
            counted = reachable | (not block)
            depth = -energy.astype(float) / self.temperature_K
            factor = np.exp(depth) / room.size
            total = factor @ counted[room] + _NO_ROOM
            row = [
                np.log10(host.henry_mol_kg_Pa(total)),
                _KJ_MOL_PER_KELVIN * (factor * energy) @ counted[room] / total,
                _KJ_MOL_PER_KELVIN * _voronoi_energy_K(host, grid, guest, counted),
                factor @ ~reachable[room] / factor.sum() if reachable.any() else 1.0,
            ]
            if self.histogram:
                row.extend(np.histogram(depth[counted[room]], [*_DEPTHS_KT, np.inf])[0] / room.size)
            rows.append(row)
        selectivity = [rows[0][0] - rows[1][0]] if len(rows) > 1 else []
        return np.concatenate([*rows, selectivity])


def _voronoi_energy_K(host: Host, grid: PoreGrid, guest: Guest, counted: Bools) -> float:
    """The mean over the centres of the pores that hold the guest, or 0 if none does.

    Each counts by its room, since how a long channel divides into pores depends on the grid.
    """
    fits = counted & (grid.clearance_A >= guest.radius_A)
    pores, room = np.unique(grid.pore[fits], return_counts=True)
    return float(energies_K(host, [guest], grid.centres[pores])[0] @ room / max(room.sum(), 1))
