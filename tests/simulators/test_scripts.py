"""The simulators that run a user's own code."""

import json
import subprocess
import sys

import numpy as np
import pytest

from simulators.answers import to_result
from simulators.command import Command
from simulators.contract import Request, SetupError
from simulators.function import Function

ECHO = "import json, sys; json.dump({'reason': repr(sys.argv[1:])}, open('outcomes.json', 'w'))"


@pytest.fixture
def request_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return lambda name="m", **fields: Request(campaign=tmp_path, id=name, fields=fields, seed=7)


def test_placeholders_are_filled_once_and_stay_one_argument(request_for):
    words = ["{id}", "T={T (K)}", "{gap}", "{{id}}", "${id}", "{seed}"]
    request = request_for("a b; $(touch x) {seed}", **{"T (K)": 298, "gap": None})
    result = Command(command=[sys.executable, "-c", ECHO, *words]).run(request)
    assert result.reason == repr([request.id, "T=298", "", "{id}", "${id}", "7"])


def test_an_id_never_becomes_shell_code(request_for, tmp_path):
    with pytest.raises(SetupError, match="as code"):
        Command(command=["sh", "-ec", 'echo "{id}"']).run(request_for("$(touch made)"))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("written", "exit_status", "expected"),
    [
        ({"y": 2}, 0, "done"),
        ({"status": "failed", "reason": "not converged"}, 3, "failed"),
        ({"y": 2}, 3, "exited with status 3"),
        (None, 0, "wrote no outcomes.json"),
        ([1], 0, "must be like"),
    ],
)
def test_only_a_stated_failure_is_the_candidates(
    request_for, tmp_path, written, exit_status, expected
):
    if written:
        (tmp_path / "outcomes.json").write_text(json.dumps(written))
    simulator = Command(command=["sh", "-c", f"exit {exit_status}"])
    if expected in ("done", "failed"):
        assert simulator.run(request_for()).status == expected
    else:
        with pytest.raises(SetupError, match=expected):
            simulator.run(request_for())


@pytest.mark.parametrize(
    ("simulator", "message"),
    [
        (Command(command=["python", "{dir}/run.py", "{smile}"]), "none of: .*smiles"),
        (Command(command="python run.py"), r"\{dir\}/run.py"),
        (Command(command=["python", "{dir}/absent.py"]), "absent.py does not exist"),
        (Function(function="absent.py:f"), "does not exist"),
        (Function(function="run.py:g"), "no function 'g'"),
        (Function(function="no_such_module:f"), "no module"),
    ],
)
def test_check_names_the_mistake(tmp_path, simulator, message):
    (tmp_path / "run.py").write_text("def f(candidate): ...")
    with pytest.raises(SetupError, match=message):
        simulator.check(tmp_path, ["smiles"], structures=False)


def test_a_function_gets_the_candidate_and_a_seed_if_it_wants_one(request_for, tmp_path):
    (tmp_path / "own_code.py").write_text(
        "def f(c, seed): return {'y': c['a'] + seed, 'reason': c['id']}"
    )
    result = Function(function="own_code.py:f").run(request_for(a=2))
    assert (result.outcomes, result.reason) == ({"y": 9}, "m")


def test_answers_of_every_type():
    answer = {
        "y": np.float32(2),
        "ok": np.True_,
        "z": "<0.01",
        "n": float("nan"),
        "note": "fine",
        "v": [1, 2],
    }
    result = to_result({**answer, "cost": 3}, "f")
    assert (result.outcomes, result.undefined, result.cost) == (
        {"y": 2, "ok": 1, "z": "<0.01"},
        ["n"],
        3,
    )


def test_a_job_loads_none_of_the_managers_libraries():
    code = "import sys, simulators.job, simulators.worker, simulators.command; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"campaign", "numpy", "pandas", "torch", "sqlalchemy"} & set(loaded)
