"""Five parameter spaces with known minima. `loss` is minimized; `excess` must not pass 0."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Point = Mapping[str, Any]


@dataclass(frozen=True)
class Problem:
    parameters: dict[str, dict[str, Any]]  # as under [space.parameters]
    measure: Callable[[Point], dict[str, float]]
    minimum: float
    evaluations: int
    limited: bool = False  # whether it has the outcome `excess`

    def regrets(self, results: list[dict[str, float]]) -> list[float]:
        """After each result: how far the best admissible one is from the minimum, or inf."""
        losses = [one["loss"] if one.get("excess", 0) <= 0 else np.inf for one in results]
        return (np.minimum.accumulate(losses) - self.minimum).tolist()


def branin(point: Point) -> dict[str, float]:
    a, b = point["x1"], point["x2"]
    bowl = (b - 5.1 / (4 * np.pi**2) * a**2 + 5 / np.pi * a - 6) ** 2
    return {"loss": float(bowl + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10)}


_DEPTHS = np.array([1.0, 1.2, 3.0, 3.2])
_SHARPNESS = np.array(
    [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
)
_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


def hartmann6(point: Point) -> dict[str, float]:
    x = np.array([point[f"x{i}"] for i in range(1, 7)])
    return {"loss": float(-_DEPTHS @ np.exp(-(_SHARPNESS * (x - _CENTRES) ** 2).sum(axis=1)))}


def gramacy(point: Point) -> dict[str, float]:
    """As BoTorch's ConstrainedGramacy, with the larger of its two constraints as one outcome."""
    a, b = point["x1"], point["x2"]
    wave = 1.5 - a - 2 * b - 0.5 * np.sin(2 * np.pi * (a**2 - 2 * b))
    return {"loss": float(a + b), "excess": float(max(wave, a**2 + b**2 - 1.5))}


# Made up: each catalyst's activity, and the temperature at which half of it has decomposed.
_CATALYSTS = {"P": (0.3, 150), "Q": (1.0, 70), "R": (0.6, 105), "S": (0.1, 120), "T": (2.0, 45)}
# Made up: how each solvent speeds the wanted step, and the unwanted one.
_SOLVENTS = {"water": (1.3, 2.5), "toluene": (0.5, 0.6), "DMF": (1.0, 0.8)}


def reaction(point: Point) -> dict[str, float]:
    """The share of A that does not end as B in A → B → C, plus a charge for the catalyst."""
    activity, decomposes_C = _CATALYSTS[point["catalyst"]]
    wanted, unwanted = _SOLVENTS[point["solvent"]]
    warmth = 1 / 353.15 - 1 / (point["temperature_C"] + 273.15)
    alive = 1 / (1 + np.exp((point["temperature_C"] - decomposes_C) / 10))
    first = 0.02 * activity * wanted * alive * point["loading"] * np.exp(6000 * warmth)
    second = 0.004 * unwanted * np.exp(4000 * warmth)
    time = point["time_min"]
    made = first / (second - first) * (np.exp(-first * time) - np.exp(-second * time))
    return {"loss": float(1 - made + 0.015 * point["loading"])}


COMPONENTS = ["a", "b", "c", "d", "e"]
_BLENDS = np.array([[0.1, 0.45, 0, 0.3, 0.15], [0.55, 0, 0.3, 0.05, 0.1], [0, 0.1, 0.2, 0, 0.7]])


def blend(point: Point) -> dict[str, float]:
    """Made up: a linear blending law and three wells, the deepest on a face of the simplex."""
    x = np.array([point[name] for name in COMPONENTS])
    wells = np.exp(-((x - _BLENDS) ** 2).sum(axis=1) / np.array([0.12, 0.2, 0.15]))
    return {"loss": float(x @ [0.1, 0.0, 0.3, 0.2, 0.1] - wells @ [1.0, 0.8, 0.6])}


_UNIT = {"range": [0.0, 1.0]}
PROBLEMS = {
    "branin": Problem(
        {"x1": {"range": [-5.0, 10.0]}, "x2": {"range": [0.0, 15.0]}}, branin, 0.39788736, 25
    ),
    "hartmann6": Problem({f"x{i}": _UNIT for i in range(1, 7)}, hartmann6, -3.32236801, 50),
    "mixed": Problem(
        {
            "catalyst": {"choices": list(_CATALYSTS)},
            "solvent": {"choices": list(_SOLVENTS)},
            "loading": {"range": [1, 10], "integer": True},
            "temperature_C": {"range": [30.0, 130.0]},
            "time_min": {"range": [1.0, 300.0], "log": True},
        },
        reaction,
        0.21839060,
        30,
    ),
    "constrained": Problem({"x1": _UNIT, "x2": _UNIT}, gramacy, 0.59978805, 25, limited=True),
    "mixture": Problem({"blend": {"mixture": COMPONENTS}}, blend, -0.98251793, 30),
}
