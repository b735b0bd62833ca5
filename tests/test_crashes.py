"""Real managers and jobs, killed at random moments."""

import json
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress

import pandas as pd
import psutil
import pytest

from campaign import Campaign

SCRIPT = """
    import json, random, sys, time
    time.sleep(0.05)
    noise = random.Random(int(sys.argv[2])).gauss(0, 0.01)
    json.dump({"y": float(sys.argv[1]) + noise}, open("outcomes.json", "w"))
"""
SIMULATOR = {
    "kind": "command",
    "command": [sys.executable, "-S", "{dir}/run.py", "{y}", "{seed}"],
    "retries": 99,
}


def manager(folder):
    command = [sys.executable, "-m", "campaign", "resume", str(folder)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def kill_a_job(campaign, draw):
    """Its watcher, its worker or its script."""
    for attempt in campaign.workspace.store.snapshot().jobs[:1]:
        folder = campaign.workspace.job_folder(attempt)
        with suppress(OSError, ValueError, psutil.Error):
            watcher = psutil.Process(json.loads((folder / "claim.json").read_text())["pid"])
            if watcher.cwd() == str(folder):
                draw.choice([watcher, *watcher.children(recursive=True)]).kill()


@pytest.mark.parametrize("synchronous", [True, False])
def test_kills_lose_nothing_and_repeat_nothing(make_campaign, wait_until, synchronous):
    tables = {
        "files": {"run.py": SCRIPT},
        "simulator": SIMULATOR,
        "budget": {"evaluations": 21, "batch": 3},
        "run": {"workers": 2, "synchronous": synchronous},
    }
    campaign, draw = make_campaign("killed", **tables), random.Random(int(synchronous))
    folder, store, seen, kills = campaign.workspace.folder, campaign.workspace.store, {}, 0
    while campaign.status()["state"] != "finished":
        process, start = manager(folder), store.snapshot().revision
        if kills == 0:
            wait_until((folder / "campaign.db").exists)  # while the database is being made
        else:
            target = start + draw.randint(1, 14)
            wait_until(lambda: store.snapshot().revision >= target or process.poll() is not None)  # noqa: B023
            time.sleep(draw.uniform(0, 0.15))
            if draw.random() < 0.7:
                kill_a_job(campaign, draw)
                time.sleep(draw.uniform(0, 0.05))
        process.kill()
        output = process.communicate()[0]
        assert process.returncode in (0, -signal.SIGKILL), output
        kills += 1
        done = campaign.results().dropna(subset="y").set_index("trial").y.to_dict()
        assert seen.items() <= done.items()
        seen = done

    results = campaign.results()
    assert kills >= 4
    assert results.status.tolist() == ["done"] * 21
    finished = Counter(int(path.parent.name[:6]) for path in folder.glob("jobs/*/result.json"))
    assert finished == dict.fromkeys(range(1, 22), 1)
    if synchronous:
        calm = make_campaign("calm", **tables)
        calm.run()
        columns = ["trial", "id", "status", "y"]
        pd.testing.assert_frame_equal(results[columns], calm.results()[columns], check_exact=True)


@pytest.mark.usefixtures("hearing_ctrl_c")
def test_ctrl_c_leaves_jobs_running_and_a_campaign_that_resumes(make_campaign, wait_until):
    script = """until [ -e ../../go ]; do sleep 0.05; done; echo '{"y": 1}' > outcomes.json"""
    campaign = make_campaign(
        simulator={"kind": "command", "command": ["sh", "-c", script]}, budget={"evaluations": 1}
    )
    folder = campaign.workspace.folder
    process = manager(folder)
    wait_until(lambda: list(folder.glob("jobs/*/claim.json")))
    second = manager(folder)
    assert "already running" in second.communicate()[0]
    assert second.returncode == 1
    process.send_signal(signal.SIGINT)
    output = process.communicate()[0]
    assert "campaign resume" in output
    assert "Traceback" not in output
    (folder / "go").touch()
    wait_until(lambda: list(folder.glob("jobs/*/result.json")))
    Campaign.open(folder).run()
    assert (campaign.trial(1)["status"], len(campaign.trial(1)["attempts"])) == ("done", 1)
