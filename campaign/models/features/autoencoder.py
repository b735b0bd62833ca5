"""A variational autoencoder's latent space, in place of the descriptors."""

import base64
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats
from campaign.models.contract import Data, Mapped, ModelState, Transform
from campaign.models.features.pool import once, reference
from campaign.models.features.projection import Project, projected


class Autoencoder(Transform):
    """Trained on the pool's descriptors. Its encoder is kept in the state until they change."""

    components: int = Field(8, ge=1, le=64)
    width: int = Field(64, ge=4, le=512)  # of the one hidden layer on each side
    steps: int = Field(1000, ge=10, le=100_000)

    def fit(self, data: Data, state: ModelState) -> Mapped:
        return once(self, data, lambda key: self._fit(data, state, key))

    def _fit(self, data: Data, state: ModelState, key: str) -> Mapped:
        kept: dict[str, Any] = dict(state) if state.get("key") == key else {"key": key}

        def learn(x: Floats) -> Project:
            centre, spread = x.mean(axis=0), np.sqrt(x.var(axis=0).mean())
            if "encoder" not in kept:
                from campaign.models.features.autoencoder_fit import train

                layers = train((x - centre) / spread, self.components, self.width, self.steps)
                kept["encoder"] = [_packed(array) for array in layers]
            first, shift, second = (_unpacked(array) for array in kept["encoder"])
            return lambda rows: np.tanh((rows - centre) / spread @ first + shift) @ second

        return projected("vae", data, reference(data), learn)._replace(state=kept)


def _packed(array: Floats) -> dict[str, Any]:
    return {
        "shape": list(array.shape),
        "half": base64.b64encode(array.astype("<f2").tobytes()).decode(),
    }


def _unpacked(packed: Mapping[str, Any]) -> Floats:
    values = np.frombuffer(base64.b64decode(packed["half"]), "<f2")
    return values.reshape(packed["shape"]).astype(np.float32)
