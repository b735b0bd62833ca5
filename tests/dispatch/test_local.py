import json
import os
import shutil
import time

import psutil
import pytest

from campaign.dispatch.executor import JobState
from campaign.dispatch.local import SILENCE_S, LocalExecutor
from simulators.files import CLAIM, MISHAP, REQUEST, RESULT, read_json

FINISH = """echo '{"y": 1}' > outcomes.json"""
HANG = "echo $$ > pid; sleep 600"


@pytest.fixture
def executor():
    return LocalExecutor(2)


@pytest.fixture
def make_job(tmp_path, executor):
    def make(script, **resources):
        job = tmp_path / "campaign" / "jobs" / "1"
        job.mkdir(parents=True)
        request = {
            "candidate": {"id": "m"},
            "simulator": "simulators.command:Command",
            "settings": {"command": ["sh", "-c", script]},
            "resources": {"cpus": 1, "timeout": None, "memory": None, "setup": [], **resources},
        }
        (job / REQUEST).write_text(json.dumps(request))
        return job

    yield make
    for job in tmp_path.glob("*/jobs/1"):
        executor.cancel(job)


@pytest.fixture
def finish(executor, wait_until):
    return lambda job: wait_until(lambda: executor.poll([job]) == [JobState.GONE])


@pytest.fixture
def script_of(wait_until):
    def find(job):
        return psutil.Process(
            int(wait_until(lambda: (job / "pid").exists() and (job / "pid").read_text()))
        )

    return find


def dead(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_job_submitted_twice_runs_once(make_job, executor, finish):
    job = make_job(f"echo ran >> calls; {FINISH}")
    assert executor.poll([job]) == [JobState.UNSUBMITTED]
    LocalExecutor(1).submit(job, 1)
    executor.submit(job, 1)
    finish(job)
    assert (job / "calls").read_text() == "ran\n"
    assert read_json(job / RESULT)["outcomes"] == {"y": 1}


def test_a_timeout_ends_the_whole_job_without_a_manager(make_job, executor, finish):
    job = make_job(HANG, timeout=0.2)
    LocalExecutor(1).submit(job, 1)
    finish(job)
    assert "timeout" in read_json(job / MISHAP)["reason"]
    assert not (job / RESULT).exists()


def test_a_job_past_its_memory_is_ended(make_job, executor, finish):
    job = make_job(HANG, memory=1000)
    executor.submit(job, 1)
    finish(job)
    assert "memory" in read_json(job / MISHAP)["reason"]


def test_setup_lines_reach_the_command(make_job, executor, finish):
    job = make_job(
        """echo '{"y":' $LOADED '}' > outcomes.json; echo $PATH > path""", setup=["export LOADED=7"]
    )
    executor.submit(job, 1)
    finish(job)
    assert read_json(job / RESULT)["outcomes"] == {"y": 7}
    assert (job / "path").read_text().startswith(os.environ["PATH"])


def test_cancel_ends_even_the_orphans_of_a_killed_job(
    make_job, executor, finish, script_of, wait_until
):
    job = make_job(HANG)
    executor.submit(job, 1)
    script = script_of(job)
    psutil.Process(read_json(job / CLAIM)["pid"]).kill()
    finish(job)
    assert not dead(script)
    LocalExecutor(1).cancel(job)
    wait_until(lambda: dead(script))


def test_a_copy_neither_adopts_nor_cancels_but_a_move_does(
    make_job, executor, script_of, tmp_path, wait_until
):
    job = make_job(f"echo $$ > pid; until [ -e go ]; do sleep 0.05; done; {FINISH}")
    executor.submit(job, 1)
    script, later = script_of(job), LocalExecutor(1)
    copy = shutil.copytree(tmp_path / "campaign", tmp_path / "copy") / "jobs" / "1"
    assert later.poll([copy]) == [JobState.FOREIGN]
    later.cancel(copy)
    moved = (tmp_path / "campaign").rename(tmp_path / "moved") / "jobs" / "1"
    assert later.poll([moved]) == [JobState.ALIVE]
    assert not dead(script)
    (moved / "go").touch()
    assert wait_until(lambda: read_json(moved / RESULT))["outcomes"] == {"y": 1}


def test_a_reused_pid_is_not_the_job(make_job, executor):
    job = make_job(FINISH)
    claim = {"host": os.uname().nodename, "pid": os.getpid(), "started_s": -9.0}
    (job / CLAIM).write_text(json.dumps({**claim, "inode": job.stat().st_ino}))
    assert executor.poll([job]) == [JobState.GONE]


def test_a_job_on_another_host_is_unknown_until_it_falls_silent(make_job, executor):
    job = make_job(FINISH)
    claim = {"host": "elsewhere", "pid": 1, "started_s": 0.0, "inode": job.stat().st_ino}
    (job / CLAIM).write_text(json.dumps(claim))
    assert executor.poll([job]) == [JobState.UNKNOWN]
    os.utime(job / CLAIM, (0, time.time() - SILENCE_S - 1))
    assert executor.poll([job]) == [JobState.GONE]


def test_map_keeps_the_order(executor):
    assert list(executor.map(abs, [-3, 2, -1])) == [3, 2, 1]
