"""The default model's settings."""

from pydantic import Field

from campaign.models.contract import Data, Fitted, Model, ModelState


class GaussianProcess(Model):
    max_results: int = Field(4000, ge=20)  # it learns from a subset of any more

    def fit(self, data: Data, state: ModelState) -> Fitted:
        from campaign.models.gp_fit import fit_process

        return fit_process(data, state, self.max_results)
