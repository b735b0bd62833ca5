"""Drives raspalib, which checks little: every argument is passed, and what it built is verified."""

import math
import os
from collections.abc import Sequence
from typing import Any

import gemmi
import numpy as np

from simulators.adsorption.blocking import Sphere
from simulators.adsorption.force_field import Guest, framework_site
from simulators.adsorption.host import Host

os.environ.setdefault("RASPALIB_QUIET", "1")  # it warns on import where there is no OpenCL
import raspalib

ENGINE = f"raspalib {raspalib.__version__}"
# Errors come from the scatter between blocks of cycles. RASPA reports them as 95% intervals, which
# are Student's t for one fewer degrees of freedom times the standard error.
_BLOCKS, _STUDENT_T = 20, 2.093


def henry_coefficient(
    host: Host, guest: Guest, blocked: Sequence[Sphere], cycles: int, seed: int
) -> tuple[float, float]:
    """By Widom insertion: mol/kg/Pa, and its one-sigma error. Raises UnusableError."""
    moves = raspalib.MCMoveProbabilities(widom_probability=1.0)
    simulation = raspalib.MonteCarlo(
        number_of_cycles=_BLOCKS * math.ceil(cycles / _BLOCKS),
        number_of_initialization_cycles=0,
        systems=[_system(host, guest, blocked, moves)],
        random_seed=seed,
        number_of_blocks=_BLOCKS,
    )
    simulation.run()
    weight, interval = simulation.systems[0].components[0].average_rosenbluth_weights.result()
    return host.henry_mol_kg_Pa(weight), host.henry_mol_kg_Pa(interval / _STUDENT_T)


def _system(host: Host, guest: Guest, blocked: Sequence[Sphere], moves: Any) -> Any:
    present, types = np.unique(host.crystal.numbers, return_inverse=True)
    force_field = _force_field(host, [gemmi.Element(number) for number in present.tolist()], guest)
    framework = raspalib.Framework(
        force_field=force_field,
        component_name="host",
        simulation_box=raspalib.SimulationBox(*host.crystal.lengths_A, *host.crystal.angles_rad),
        space_group_hall_number=1,
        defined_atoms=[
            raspalib.Atom(position=position, charge=0.0, type=kind)
            for position, kind in zip(host.crystal.fractional.tolist(), types.tolist(), strict=True)
        ],
        number_of_unit_cells=host.repeats,
    )
    component = raspalib.Component(
        force_field=force_field,
        component_name=guest.name,
        critical_temperature=guest.critical_temperature_K,
        critical_pressure=guest.critical_pressure_Pa,
        acentric_factor=guest.acentric_factor,
        defined_atoms=[raspalib.Atom(position=(0, 0, 0), charge=0.0, type=len(present))],
        number_of_blocks=_BLOCKS,
        particle_probabilities=moves,
        blocking_pockets=blocked,
    )
    system = raspalib.System(
        force_field=force_field,
        external_temperature=host.temperature_K,
        framework_components=framework,
        components=[component],
        initial_number_of_molecules=[0],
        number_of_blocks=_BLOCKS,
    )
    built = np.array([system.framework_mass(), system.simulation_box.volume])
    meant = math.prod(host.repeats) * np.array([host.crystal.mass_Da, host.crystal.volume_A3])
    if not np.allclose(built, meant, rtol=1e-6):
        raise RuntimeError(f"{ENGINE} built a framework of mass and volume {built}, not {meant}")
    return system


def _force_field(host: Host, elements: Sequence[gemmi.Element], guest: Guest) -> Any:
    """Its types are the framework's elements and then the guest."""
    sites = [*(framework_site(element.name) for element in elements), guest.site]
    return raspalib.ForceField(
        pseudo_atoms=[
            *(
                raspalib.PseudoAtom(
                    name=f"{element.name}_", framework_type=True, mass=element.weight, charge=0.0
                )
                for element in elements
            ),
            raspalib.PseudoAtom(
                name=guest.name, framework_type=False, mass=guest.mass_Da, charge=0.0
            ),
        ],
        parameters=[raspalib.VDWParameters(site.epsilon_K, site.sigma_A) for site in sites],
        mixing_rule=raspalib.ForceField.MixingRule(0),  # Lorentz-Berthelot
        cutoff_framework_vdw=host.cutoff_A,
        cutoff_molecule_vdw=host.cutoff_A,
        shifted=host.shifted,
        tail_corrections=False,
        use_charge=False,
    )
