import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from campaign import Campaign
from campaign.cli.ax import app
from campaign.core.errors import InputError
from campaign.lab.ax_exchange import export_experiment, import_experiment

ax = pytest.importorskip("ax")
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def saved(tmp_path):
    client = ax.Client()
    client.configure_experiment(
        [
            ax.RangeParameterConfig("a.x", (0, 1), "float"),
            ax.RangeParameterConfig("n", (1, 9), "int"),
            ax.RangeParameterConfig("rate", (1e-4, 1), "float", scaling="log"),
            ax.RangeParameterConfig("step", (0, 0.5), "float", step_size=0.1),
            ax.ChoiceParameterConfig("s", ["u", "v", "w"], "str"),
            ax.ChoiceParameterConfig("on", [True, False], "bool"),
        ],
        ["a.x + 0.1*n <= 1.5"],
    )
    client.configure_optimization("-loss, gain", ["cost <= 3"])
    point = {"a.x": 0.25, "n": 2, "rate": 0.01, "step": 0.1 * 3, "s": "v", "on": True}
    first, twin, failed, _ = (client.attach_trial(point | {"n": n}) for n in (2, 2, 3, 4))
    client.attach_data(first, {"loss": 9.0, "gain": 0.0, "cost": 1.0}, progression=1)
    client.complete_trial(first, {"loss": (1.0, 0.1), "gain": 2.0, "cost": 1.0}, progression=2)
    client.complete_trial(twin, {"loss": (2.0, 0.1), "gain": 2.0, "cost": 1.0}, progression=2)
    client.mark_trial_failed(failed)
    client.save_to_json_file(tmp_path / "ax.json")
    return tmp_path / "ax.json"


def test_an_experiment_comes_in_and_goes_back(saved, tmp_path):
    folder, back = tmp_path / "new", tmp_path / "back.json"
    said = CliRunner().invoke(app, ["import", str(saved), str(folder)], catch_exceptions=False)
    assert "3 trials" in said.output
    campaign = Campaign.open(folder)
    results = campaign.results()
    assert list(results.status) == ["done", "failed"]
    columns = ["a.x", "n", "step", "s", "on", "loss", "cost_", "replicates"]
    assert list(results.loc[0, columns]) == [0.25, 2, 0.3, "v", True, 1.5, 1.0, 2]
    batch = campaign.ask(20)
    assert (batch["a.x"] + 0.1 * batch.n <= 1.5 + 1e-9).all()

    CliRunner().invoke(app, ["export", str(folder), str(back)], catch_exceptions=False)
    client = ax.Client.load_from_json_file(str(back))
    summary = client.summarize()
    assert list(summary.trial_status[:4]) == ["COMPLETED", "COMPLETED", "FAILED", "RUNNING"]
    assert list(summary.loss[:2]) == [1.0, 2.0]
    assert list(summary.n[:3]) == [2, 2, 3]
    config = client._experiment.optimization_config
    assert dict(config.objective.metric_weights) == {"loss": -1, "gain": 1}
    assert [(c.metric_names, c.bound) for c in config.outcome_constraints] == [(["cost_"], 3)]
    [constraint] = client._experiment.search_space.parameter_constraints
    assert (constraint.constraint_dict, constraint.bound) == ({"a_x": 1, "n": 0.1}, 1.5)


def test_the_older_forms_of_an_ax_client_and_a_bare_experiment(tmp_path):
    from ax.service.ax_client import AxClient, ObjectiveProperties
    from ax.storage.json_store.decoder import object_from_json

    client = AxClient()
    client.create_experiment(
        [{"name": name, "type": "range", "bounds": [0.0, 1.0]} for name in "pq"],
        objectives={"y": ObjectiveProperties(minimize=True)},
    )
    client.complete_trial(client.attach_trial({"p": 0.2, "q": 0.5})[1], {"y": 4.0})
    snapshot = client.to_json_snapshot()
    old = json.loads(json.dumps(snapshot["experiment"]))
    metric = {"__type": "Metric", "name": "y", "lower_is_better": True, "properties": {}}
    old["optimization_config"]["objective"] = {
        "__type": "Objective",
        "metric": metric,
        "minimize": True,
    }
    old["search_space"]["parameter_constraints"] = [
        {"__type": "OrderConstraint", "lower_name": "p", "upper_name": "q"},
        {"__type": "ParameterConstraint", "constraint_dict": {"p": -2.0}, "bound": -0.1},
    ]
    assert object_from_json(json.loads(json.dumps(old))).optimization_config.objective.minimize
    for name, content in {"client": snapshot, "old": old}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
        import_experiment(tmp_path / f"{name}.json", tmp_path / name)
        campaign = Campaign.open(tmp_path / name)
        assert campaign.workspace.spec.goal.minimize == ("y",)
        assert campaign.results()[["p", "q", "y"]].to_numpy().tolist() == [[0.2, 0.5, 4.0]]
    batch = campaign.ask(10)
    assert ((batch.p <= batch.q) & (batch.p >= 0.05)).all()


def test_a_weighted_objective_becomes_a_formula(saved, tmp_path):
    content = json.loads(saved.read_text())
    content["experiment"]["optimization_config"]["objective"]["expression"] = "2*gain - loss"
    saved.write_text(json.dumps(content))
    import_experiment(saved, tmp_path / "new")
    assert Campaign.open(tmp_path / "new").results().objective[0] == 2.5


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:200], "not an Ax experiment"),
        (lambda text: "[1]", "not an Ax experiment"),
        (lambda text: text.replace('"is_fidelity": false', '"is_fidelity": true'), "a fidelity"),
        (lambda text: text.replace("* n <=", "* n * n <="), "not linear"),
    ],
)
def test_a_refused_file_leaves_nothing_behind(saved, tmp_path, edit, message):
    saved.write_text(edit(saved.read_text()))
    with pytest.raises(InputError, match=message):
        import_experiment(saved, tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_names_that_ax_cannot_read_are_changed_and_reported(tmp_path):
    space = {"parameters": {"halide": {"mixture": ["I", "Br", "Cl"], "step": 0.1}}}
    campaign = Campaign.create(tmp_path / "c", space=space, goal={"maximize": "yield"})
    campaign.tell(pd.DataFrame({"I": [0.52], "Br": [0.3], "Cl": [0.2], "yield": [7.0]}))
    notes = export_experiment(campaign, tmp_path / "out.json").notes
    assert {"I is called I_ in Ax.", "yield is called yield_ in Ax."} <= set(notes)
    client = ax.Client.load_from_json_file(str(tmp_path / "out.json"))
    assert client.summarize()[["I_", "yield_"]].to_numpy().tolist() == [[0.52, 7.0]]
    [point] = client.get_next_trials(1).values()
    assert sum(point.values()) == pytest.approx(1)
