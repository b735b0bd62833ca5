import shutil
from collections import namedtuple

import numpy as np
import pytest

from campaign import Campaign, CampaignError, InputError
from campaign.workspace import jobs

TABLE = {"kind": "table"}


def shell(script, **resources):
    """A command whose $1 is the candidate's y and $2 its id."""
    return {"kind": "command", "command": ["sh", "-c", script, "sh", "{y}", "{id}"], **resources}


ANSWER = """echo '{"y":' $1 '}' > outcomes.json"""
HELD = f"until [ -e ../../go ]; do sleep 0.05; done; {ANSWER}"


def test_a_replay_finds_the_best_and_a_larger_budget_goes_on(make_campaign, pool):
    campaign = make_campaign(simulator=TABLE, budget={"evaluations": 12})
    assert "12 evaluations" in campaign.run()
    first = campaign.results()
    assert "12 evaluations" in campaign.run()
    make_campaign(simulator=TABLE, budget={"evaluations": 20})
    campaign.run()
    assert campaign.results()[:12].equals(first)
    assert campaign.status()["best"]["id"] == pool.id[pool.y.idxmax()]
    assert campaign.status()["state"] == "finished"


def test_a_separate_table_gives_renamed_outcomes_costs_and_failures(make_campaign, pool):
    answers = pool.assign(score=pool.y.mask(pool.a < 0.2), hours=2.0)[["id", "score", "hours"]]
    simulator = {**TABLE, "table": "a.csv", "columns": {"y": "score"}, "cost_column": "hours"}
    campaign = make_campaign(
        files={"a.csv": answers[1:].to_csv(index=False)},
        simulator=simulator,
        budget={"evaluations": 99, "batch": 30},
    )
    assert "used up" in campaign.run()
    results = campaign.results().set_index("id").loc[pool.id]
    assert results.status.tolist() == ["lost", *np.where(pool.a < 0.2, "failed", "done")[1:]]
    assert campaign.status()["budget"]["cost"]["spent"] == 118


@pytest.mark.parametrize(
    ("budget", "reason", "most"),
    [
        ({"cost": 21}, "cost", 11),
        ({"stop_when": "y >= 9.9"}, "y >= 9.9", 25),
        ({"hours": 1e-9}, "hours", 5),
    ],
)
def test_the_first_limit_ends_the_run(make_campaign, budget, reason, most):
    campaign = make_campaign(simulator={**TABLE, "cost": 2}, budget={"evaluations": 50, **budget})
    assert reason in campaign.run()
    assert len(campaign.results()) <= most


@pytest.mark.parametrize(
    ("tables", "message"),
    [({"simulator": TABLE}, "needs a limit"), ({"budget": {"evaluations": 1}}, "campaign ask")],
)
def test_a_run_that_cannot_be_is_refused(make_campaign, tables, message):
    with pytest.raises(InputError, match=message):
        make_campaign(**tables).run()


def test_a_function_runs_as_jobs_and_each_result_keeps_its_origin(make_campaign, pool):
    files = {"f.py": "def f(candidate):\n    return candidate['y']"}
    campaign = make_campaign(
        files=files, simulator={"kind": "python", "function": "f.py:f"}, budget={"evaluations": 3}
    )
    campaign.run()
    results = campaign.results()
    assert results.y.tolist() == pool.set_index("id").y[results.id].tolist()
    assert (results.cost > 0).all()
    assert len({campaign.trial(n)["results"][0]["seed"] for n in (1, 2, 3)}) == 3


def test_a_crash_is_retried_then_lost_but_a_failure_is_final(make_campaign):
    script = f"""case $PWD in
        */000001-*) exit 9;;
        */000002-*) echo '{{"status": "failed", "reason": "no gap"}}' > outcomes.json;;
        */000003-*) echo '{{"y": NaN}}' > outcomes.json;;
        *) mkdir ../../crashed && kill -9 $$; {ANSWER};; esac"""
    campaign = make_campaign(simulator=shell(script, retries=1), budget={"evaluations": 4})
    campaign.run()
    assert campaign.results().status.tolist() == ["lost", "failed", "failed", "done"]
    assert [len(campaign.trial(n)["attempts"]) for n in (1, 2, 3, 4)] == [2, 1, 1, 2]
    lost = campaign.status()["trouble"][0]
    assert "status 9" in lost["reason"]
    assert (campaign.workspace.folder / lost["log"]).is_file()


def test_a_broken_set_up_pauses_the_run_and_wastes_no_trial(make_campaign):
    budget = {"evaluations": 8}
    campaign = make_campaign(
        simulator=shell("""echo '{"z": 1}' > outcomes.json""", retries=0),
        budget=budget,
        run={"workers": 1},
    )
    with pytest.raises(CampaignError, match=r"paused: 4 trials .* has no 'y', only z"):
        campaign.run()
    assert campaign.status()["state"] == "paused"
    with pytest.raises(CampaignError, match="--resume"):
        campaign.step()
    make_campaign(simulator=shell(ANSWER), budget=budget)
    campaign.run()
    assert campaign.results().status.tolist() == ["done"] * 8


def test_an_outcome_that_never_comes_is_named(make_campaign):
    simulator = shell("""echo '{"Y": 1, "stabel": "yes", "status": "ok"}' > outcomes.json""")
    goal = {"maximize": "y", "require": "stable == yes"}
    campaign = make_campaign(simulator=simulator, goal=goal, budget={"evaluations": 1})
    with pytest.raises(CampaignError, match="has 'stable', which the goal needs"):
        campaign.run()
    assert campaign.results()[["y", "stabel"]].to_numpy().tolist() == [[1, 1]]


def test_a_full_disk_pauses_the_run_and_loses_no_trial(make_campaign, monkeypatch):
    campaign = make_campaign(simulator=shell(ANSWER), budget={"evaluations": 2})
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(0))
        with pytest.raises(CampaignError, match="is full"):
            campaign.run()
    campaign.run()
    assert campaign.results().status.tolist() == ["done"] * 2


def test_steps_carry_a_campaign_to_its_end(make_campaign, wait_until):
    folder = make_campaign(simulator=shell(ANSWER), budget={"evaluations": 3}).workspace.folder
    assert "3 evaluations" in wait_until(lambda: Campaign.open(folder).step())
    assert Campaign.open(folder).results().status.tolist() == ["done"] * 3


def test_an_intent_that_was_never_submitted_is_submitted_later(make_campaign, monkeypatch):
    campaign = make_campaign(simulator=shell(ANSWER), budget={"evaluations": 1})
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "submit", lambda *_: None)
        campaign.step()
    campaign.run()
    assert (campaign.trial(1)["status"], len(campaign.trial(1)["attempts"])) == ("done", 1)


def test_a_truncated_result_loses_only_the_attempt(make_campaign, wait_until):
    campaign = make_campaign(simulator=shell(ANSWER), budget={"evaluations": 1})
    campaign.step()
    [result] = wait_until(lambda: list(campaign.workspace.folder.glob("jobs/*/result.json")))
    result.write_bytes(result.read_bytes()[:20])
    campaign.run()
    assert [a["mishap"] for a in campaign.trial(1)["attempts"]] == [
        "its result.json is damaged",
        "",
    ]


def test_stop_lets_running_jobs_finish_and_starts_no_more(make_campaign):
    campaign = make_campaign(simulator=shell(HELD), budget={"evaluations": 9}, run={"workers": 2})
    folder = campaign.workspace.folder

    def stop_once_running():
        if campaign.status()["trials"]["running"] == 2:
            Campaign.open(folder).stop()
            (folder / "go").touch()

    assert "asked to stop" in campaign.run(stop_once_running)
    assert campaign.results().status.tolist() == ["done"] * 2


def test_stop_now_cancel_and_retry(make_campaign):
    campaign = make_campaign(
        simulator=shell(HELD, retries=0), budget={"evaluations": 2}, run={"workers": 2}
    )
    campaign.step()
    campaign.cancel(1, "too dear")
    campaign.stop(now=True)
    assert campaign.results().status.tolist() == ["cancelled", "queued"]
    campaign.retry(1)
    (campaign.workspace.folder / "go").touch()
    campaign.run()
    assert campaign.results().status.tolist() == ["done"] * 2


def test_a_copy_runs_its_own_jobs(make_campaign, tmp_path, wait_until):
    campaign = make_campaign(simulator=shell(HELD, retries=0), budget={"evaluations": 1})
    folder = campaign.workspace.folder
    campaign.step()
    wait_until(lambda: any(claim.stat().st_size for claim in folder.glob("jobs/*/claim.json")))
    copy = shutil.copytree(folder, tmp_path / "copy")
    for each in (copy, folder):
        (each / "go").touch()
        Campaign.open(each).run()
    assert [len(Campaign.open(each).trial(1)["attempts"]) for each in (folder, copy)] == [1, 2]
    assert {Campaign.open(each).trial(1)["status"] for each in (folder, copy)} == {"done"}


def test_a_manager_runs_the_cheap_simulator_beside_a_lab(make_campaign, pool):
    simulators = [{**TABLE, "name": "model", "cost": 0.1}, {"name": "bench", "cost": 5}]
    campaign = make_campaign(simulator=simulators, budget={"evaluations": 4, "batch": 2})
    chemist = Campaign.open(campaign.workspace.folder)

    def work_the_bench():
        if waiting := chemist.status()["simulators"]["bench"]["queued"]:
            chemist.tell(chemist.ask(waiting).merge(pool))

    campaign.run(work_the_bench)
    counts = campaign.status()["simulators"]
    assert counts["bench"]["done"] == 4
    assert counts["model"]["done"] > 0
