"""The model's prediction for every candidate."""

import pandas as pd

from campaign.planning.plan import predict
from campaign.workspace.history import gather
from campaign.workspace.proposing import order_for
from campaign.workspace.workspace import Workspace


def predictions_frame(workspace: Workspace) -> pd.DataFrame:
    """NAME_mean, NAME_low and NAME_high: 95% for a new measurement by the last simulator."""
    spec, snapshot, described = workspace.spec, workspace.store.snapshot(), workspace.described
    workspace.meaning.confirm(snapshot)
    history, order = gather(workspace, snapshot).history, order_for(workspace, snapshot, 0)
    state = snapshot.planner_state
    predicted = predict(described.candidates, history, spec.aim, state, order, spec.model)
    columns = {
        f"{name}_{part}": values
        for name, interval in predicted.items()
        for part, values in zip(("mean", "low", "high"), interval, strict=True)
    }
    return described.names().reset_index(drop=True).assign(**columns)
