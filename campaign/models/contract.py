"""What a model is given, and what it gives back. Only `fit` and `predict` are required."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

from campaign.core.arrays import Floats
from campaign.core.candidates import Descriptor
from simulators.contract import Settings

ModelState = Mapping[str, Any]  # plain JSON


@dataclass(frozen=True, eq=False)
class Data:
    """n ≥ 1 results of one outcome, ready to be learned from."""

    descriptors: tuple[Descriptor, ...]
    x: Floats  # (n, d) no gaps; numbers from about 0 to 1, categories as whole codes, bits 0 or 1
    y: Floats  # (n,) of about unit spread, or all equal
    variance: Floats  # (n,) of each result's known error; 0 where none is known
    seed: int = 0  # for every random draw
    complete: bool = False  # the descriptors are all there is to a candidate, as parameters are
    focus: int = 0  # +1 or -1 where only high or only low results have to be predicted well
    pool: Floats | None = None  # (P, d) a sample of the candidates, the same at every fit


class Prediction(NamedTuple):
    mean: Floats  # (N,)
    sd: Floats  # (N,) how far off the mean may be, less Fitted.noise


class Fitted(ABC):
    noise: float = 0.0  # the scatter of results that descriptors and known errors leave unexplained
    state: ModelState = {}  # handed to the next fit on the same descriptors

    @abstractmethod
    def predict(self, x: Floats) -> Prediction:
        """At encoded descriptors x (N, d), where N may be a million."""


class Model(Settings):
    """A kind of model. Its fields are keys of [model]; it imports its library only in `fit`."""

    def fit(self, data: Data, state: ModelState) -> Fitted:
        """`state` is empty, or that of an earlier fit to the same outcome and descriptors."""
        raise NotImplementedError


class Mapped(NamedTuple):
    """A fitted Transform."""

    descriptors: tuple[Descriptor, ...]  # the k columns that it gives, encoded like Data.x
    apply: Callable[[Floats], Floats]  # (N, d) -> (N, k)
    state: ModelState = {}  # handed to the next fit, whose descriptors or settings may differ


class Transform(Settings):
    """An entry of `features`. It is fitted together with the model, so that no fold leaks."""

    def fit(self, data: Data, state: ModelState) -> Mapped:
        raise NotImplementedError


@runtime_checkable
class Conditions(Protocol):
    def condition(self, x: Floats) -> Fitted:
        """As if x (k, d) had been measured at its predicted mean: same means, smaller sds."""


@runtime_checkable
class Bounds(Protocol):
    def bound(self, x: Floats) -> Prediction:
        """Cheaper than `predict`: the mean to single precision, and an sd that is no smaller."""


@runtime_checkable
class Covaries(Protocol):
    def covariance(self, a: Floats, b: Floats) -> Floats:
        """Between the errors of the predictions at a (N, d) and at b (M, d): (N, M)."""


@runtime_checkable
class LeavesOut(Protocol):
    def left_out(self) -> Prediction:
        """Each result of Data as all the others predict it, its own noise included."""
