import json
import subprocess
import sys
import tomllib

import pandas as pd
import pytest
import tomli_w

from campaign.cli.main import main
from campaign.workspace.creating import examples


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["campaign", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        assert ended.value.code == status, out + err
        return out + err if status else out

    return run


def test_a_lab_campaign_from_worksheet_to_export(cli, make_campaign, pool):
    make_campaign("lab")
    assert "60 of 60" in cli("check", "lab")
    cli("ask", "lab", "-n", 8, "--out", "next.csv")
    sheet = pd.read_csv("next.csv")
    assert sheet.columns.tolist() == ["trial", "id", "simulator", "a", "b", "y", "status"]
    sheet["y"] = pool.set_index("id").y[sheet.id].to_numpy()
    sheet[:7].to_csv("next.csv", index=False)
    assert "not told yet" in cli("ask", "lab", "--out", "next.csv", status=2)
    assert "Nothing was changed" in cli("tell", "lab", "next.csv", "--dry-run")
    assert "7 stored" in cli("tell", "lab", "next.csv")
    assert cli("ask", "lab", "--pending").splitlines()[1].startswith(f"8,{sheet.id[7]},")
    cli("trial", "cancel", "lab", 8)
    cli("trial", "retract", "lab", 1, "--reason", "spilt")
    assert "reason spilt" in cli("trial", "show", "lab", 1)
    cli("trial", "retry", "lab", 1)
    best = sheet.id[sheet.y[1:7].idxmax()]
    assert best in cli("status", "lab")
    assert json.loads(cli("status", "lab", "--json"))["best"]["id"] == best
    cli("export", "lab", "out.xlsx")
    exported = pd.read_excel("out.xlsx", engine="calamine")
    assert exported.columns[:6].tolist() == ["trial", "id", "simulator", "status", "cost", "y"]
    assert exported.status.tolist() == ["queued", *["done"] * 6, "cancelled"]
    cli("predict", "lab", "p.csv")
    assert pd.read_csv("p.csv").columns.tolist() == ["id", "y_mean", "y_low", "y_high"]
    cli("describe", "lab", "d.csv")
    assert pd.read_csv("d.csv").equals(pool[["id", "a", "b"]])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["status", "nowhere"], "has no campaign.toml"),
        (["new", "xe-rk"], "Did you mean 'xe-kr'"),
        (["new", "xe-kr", "lab"], "not empty"),
        (["ask", "lab", "--out", "absent/next.csv"], "cannot be written"),
        (["ask", "lab", "-n", "0"], "from 1 to"),
        (["export", "lab", "lab/pool.csv"], "inputs"),
        (["tell", "lab", "absent.csv"], "does not exist"),
        (["trial", "show", "lab", "3"], "no trial 3"),
        (["predict", "lab", "p.csv"], "result"),
    ],
)
def test_a_mistake_gets_a_short_message_and_changes_nothing(cli, make_campaign, words, message):
    campaign = make_campaign("lab")
    output = cli(*words, status=2)
    assert message in output
    assert len(output.splitlines()) <= 2
    assert campaign.results().empty


def test_ids_stay_text_on_the_screen(cli, make_campaign, pool):
    pool.loc[0, "id"] = "[red]x\x1b[2J"
    make_campaign("lab").tell(pool[:1])
    assert "[red]x\ufffd[2J" in cli("status", "lab")


def test_try_runs_one_job_and_stores_nothing(cli, make_campaign):
    files = {"f.py": "def f(c):\n    return {'y': 1 / (c['id'] != 'm02'), 'y_sd': 0.5}"}
    campaign = make_campaign("own", files=files, simulator={"kind": "python", "function": "f.py:f"})
    assert "y 1 ± 0.5" in cli("check", "own", "--try", "m01")
    assert "ZeroDivisionError" in cli("check", "own", "--try", "m02", status=1)
    assert campaign.results().empty


def test_a_missing_program_is_found_before_any_trial(cli, make_campaign):
    make_campaign(
        "own",
        simulator={"kind": "command", "command": ["no-such-engine"]},
        budget={"evaluations": 1},
    )
    assert "cannot run 'no-such-engine'" in cli("start", "own", status=2)


@pytest.mark.parametrize(
    ("words", "barred"),
    [
        (["--help"], {"torch", "pandas", "numpy", "sqlalchemy"}),
        (["status", "lab"], {"torch", "pandas", "scipy", "alembic"}),
        (["tell", "lab", "lab/pool.csv"], {"torch", "sklearn"}),
        (["export", "lab", "out.csv"], {"torch", "sklearn"}),
    ],
)
def test_quick_commands_load_no_heavy_library(make_campaign, pool, tmp_path, words, barred):
    make_campaign("lab").tell(pool[:9])
    command = [sys.executable, "-X", "importtime", "-m", "campaign", *words]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert not barred & {line.rpartition("|")[2].strip() for line in log.splitlines()}


@pytest.mark.parametrize("name", [name for name in examples() if name != "xe-kr"])
def test_an_example_passes_its_check(cli, name):
    assert name in cli("new")
    cli("new", name)
    assert "Next:" in cli("check", name)


def test_the_demo_runs_raspa_on_real_mofs(cli, tmp_path):
    cli("new", "xe-kr", "demo")
    settings = tomllib.loads((tmp_path / "demo" / "campaign.toml").read_text())
    settings["space"]["where"].append("atoms < 50")
    settings["budget"]["evaluations"] = 6
    (tmp_path / "demo" / "campaign.toml").write_text(tomli_w.dumps(settings))
    assert "±" in cli("start", "demo")
    assert "Finished" in cli("resume", "demo")
    cli("export", "demo", "out.csv")
    done = pd.read_csv("out.csv").query("status == 'done'")
    assert len(done) >= 5
    ratio = done.henry_Xe_mol_kg_Pa / done.henry_Kr_mol_kg_Pa
    assert done.selectivity.tolist() == pytest.approx(ratio.tolist())
