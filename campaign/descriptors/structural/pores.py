"""The sizes of a structure's pores, defined as in Zeo++."""

import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats
from campaign.descriptors.family import Family
from simulators.crystal.standard import read_standard
from simulators.pores.grid import pore_grid
from simulators.pores.sizes import size_distribution
from simulators.pores.surface import areas_A2

_NAMES = (
    "lcd_A", "pld_A", "void_fraction", "density_g_cm3",
    "accessible_area_m2_g", "accessible_volume_cm3_g", "closed_area_m2_g", "closed_volume_cm3_g",
)  # fmt: skip
_DIAMETERS_A = (0, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 32, 48)


class Pores(Family):
    probe_radius_A: float = Field(default=1.86, ge=0.5, le=10)  # nitrogen, as in BET measurements
    histogram: bool = True  # the pore size distribution

    def names(self) -> list[str]:
        return [*_NAMES, *(f"pores_from_{size}_A" for size in _DIAMETERS_A if self.histogram)]

    def compute(self, source: str) -> Floats:
        crystal, probe = read_standard(source), self.probe_radius_A
        grid, density = pore_grid(crystal), crystal.density_g_cm3
        void, fits, reachable = (
            grid.clearance_A > 0,
            grid.clearance_A > probe,
            grid.reachable(probe),
        )
        open_area, closed_area = 1e4 * np.array(areas_A2(grid, probe)) / crystal.volume_A3  # m²/cm³
        per_cm3 = [open_area, (fits & reachable).mean(), closed_area, (fits & ~reachable).mean()]
        values = [grid.lcd_A, grid.pld_A, void.mean(), density, *np.divide(per_cm3, density)]
        if self.histogram:
            values.extend(size_distribution(grid, _DIAMETERS_A))
        return np.array(values)
