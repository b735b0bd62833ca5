"""Editing a campaign is normal. Only a change of what results mean halts it."""

import pytest

from campaign import InputError

SCRIPT = {"run.py": "def f(candidate):\n    return candidate['a']\n"}
PYTHON = {"kind": "python", "function": "run.py:f"}


@pytest.fixture
def begin(make_campaign, pool):
    def begin(**tables):
        campaign = make_campaign(files=SCRIPT, **{"simulator": PYTHON, **tables})
        campaign.tell(pool[:3])
        return campaign

    return begin


def test_resources_budgets_goals_and_new_candidates_halt_nothing(begin, make_campaign, pool):
    campaign = begin()
    resources = {**PYTHON, "timeout": 9, "cpus": 2, "retries": 0, "cost": 3}
    make_campaign(simulator=resources, goal={"minimize": "y"}, budget={"evaluations": 99})
    grown = pool[::-1].assign(notes="new", y=0)
    grown.loc[99] = ["extra", 0.5, 0.5, 0, ""]
    grown.to_csv(campaign.workspace.folder / "pool.csv", index=False)
    assert campaign.check().candidates == 61
    assert campaign.status()["best"]["id"] == pool.id[pool.y[:3].idxmin()]


def test_an_edited_script_halts_until_the_results_are_kept(begin):
    campaign = begin()
    (campaign.workspace.folder / "run.py").write_text("def f(candidate):\n    return 1\n")
    with pytest.raises(InputError, match=r"run.py has changed.*\n.*--keep-results.*--set-apart"):
        campaign.ask(1)
    assert campaign.keep_results() == 3
    assert len(campaign.ask(1)) == 1
    assert campaign.trial(1)["events"][0]["text"] == "kept: the file run.py has changed"


def test_a_changed_candidate_is_set_apart_alone_and_may_be_tried_again(begin, pool):
    campaign = begin()
    pool.loc[1, "a"] = 5
    pool.to_csv(campaign.workspace.folder / "pool.csv", index=False)
    with pytest.raises(InputError, match="a of 'm01' has changed"):
        campaign.check()
    assert campaign.set_results_apart() == 1
    assert campaign.results().status.tolist() == ["done", "apart", "done"]
    assert campaign.results().y.tolist() == pool.y[:3].tolist()
    assert campaign.status()["budget"]["evaluations"]["spent"] == 2
    assert "m01" in set(campaign.ask(60).id)


def test_a_changed_setting_is_named(begin, make_campaign):
    campaign = begin(simulator={"kind": "command", "command": ["echo", "298"]})
    make_campaign(simulator={"kind": "command", "command": ["echo", "273"]})
    with pytest.raises(InputError, match=r"command has changed from .*298.* to .*273"):
        campaign.ask(1)


def test_a_log_that_the_jobs_write_is_no_input(begin):
    campaign = begin(simulator={"kind": "command", "command": ["echo", "x", "{dir}/calls.txt"]})
    for line in "ab":
        (campaign.workspace.folder / "calls.txt").write_text(line)
        campaign.tell(campaign.ask(1).assign(y=1))
    assert len(campaign.results()) == 5


def test_changed_answers_halt_a_replay(make_campaign, pool):
    campaign = make_campaign(simulator={"kind": "table"}, budget={"evaluations": 3})
    campaign.run()
    pool.assign(y=pool.y + 1).to_csv(campaign.workspace.folder / "pool.csv", index=False)
    with pytest.raises(InputError, match="the known y of"):
        campaign.run()


def test_a_renamed_simulator_inherits_when_asked(begin, make_campaign):
    campaign = begin()
    make_campaign(simulator=[{**PYTHON, "name": "cheap"}, {"name": "bench"}])
    with pytest.raises(InputError, match="for 'cheap'"):
        campaign.ask(1)
    campaign.keep_results()
    assert set(campaign.results().simulator) == {"cheap"}


def test_a_candidate_outside_new_bounds_stays_stored_but_cannot_lead(begin, make_campaign, pool):
    campaign = begin()
    best = pool.loc[pool.y[:3].idxmax()]
    make_campaign(
        simulator=PYTHON,
        space={"table": "pool.csv", "descriptors": ["a", "b"], "where": [f"a != {best.a}"]},
    )
    campaign.ask(1)
    assert best.id in set(campaign.results().id)
    assert campaign.status()["best"]["id"] != best.id


@pytest.mark.parametrize(
    ("keys", "edited", "halts"),
    [
        ({"command": ["sh", "-c", "sh {dir}/run.py {id} > out"]}, "run.py", True),
        ({"command": ["sh", "-c", "sh {dir}/run.py >> {dir}/ff/a"]}, "ff/a", False),
        ({"command": ["sh", "{dir}/run.py"], "inputs": ["ff"]}, "ff/a", True),
        ({"command": ["sh", "{dir}/run.py", "{dir}/pool.csv"]}, "pool.csv", False),
    ],
)
def test_which_files_give_results_their_meaning(begin, tmp_path, keys, edited, halts):
    (tmp_path / "campaign" / "ff").mkdir(parents=True)
    (tmp_path / "campaign" / "ff" / "a").write_text("1")
    campaign = begin(simulator={"kind": "command", **keys})
    with (campaign.workspace.folder / edited).open("a") as file:
        file.write("extra,1,1,1\n")
    assert campaign.keep_results() == (3 if halts else 0)
