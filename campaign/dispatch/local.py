"""Runs jobs as processes of this machine."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from campaign.dispatch.executor import Executor, JobState
from simulators.files import CLAIM, LOG, read_json
from simulators.identity import Identity

# A job on another host touches its claim as it lives. NFS may show that a minute late.
SILENCE_S = 180.0
_CLAIMING_S = 10.0  # between making the claim and filling it in
_THREAD_LIMITS = "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"


def available_cpus() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def search_path() -> str:
    """The user's PATH, and then this Python's own programs."""
    return os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])


class LocalExecutor(Executor):
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._children: dict[Path, subprocess.Popen[bytes]] = {}

    def submit(self, job: Path, cpus: int) -> None:
        limits = dict.fromkeys(_THREAD_LIMITS, str(cpus))
        with (job / LOG).open("ab") as log:
            self._children[job] = subprocess.Popen(
                [sys.executable, "-P", "-m", "simulators.job"],
                cwd=job,
                env={**os.environ, **limits, "PATH": search_path()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # out of reach of Ctrl-C and of a closed terminal
            )

    def poll(self, jobs: Sequence[Path]) -> list[JobState]:
        ended = {job for job, child in self._children.items() if child.poll() is not None}
        states = [self._state(job, job in ended) for job in jobs]
        for job in ended:
            del self._children[job]
        return states

    def _state(self, job: Path, child_ended: bool) -> JobState:
        if job in self._children and not child_ended:
            return JobState.ALIVE
        try:
            silent_s = time.time() - (job / CLAIM).stat().st_mtime
        except FileNotFoundError:
            return JobState.GONE if child_ended else JobState.UNSUBMITTED
        owner = _owner(job)
        if owner is None:
            return JobState.GONE if silent_s > _CLAIMING_S else JobState.UNKNOWN
        if not owner.works_in(job):
            return JobState.FOREIGN
        if owner.host != socket.gethostname():
            return JobState.GONE if silent_s > SILENCE_S else JobState.UNKNOWN
        return JobState.ALIVE if owner.is_running() else JobState.GONE

    def cancel(self, job: Path) -> None:
        if not job.is_dir():
            return
        with suppress(FileExistsError):  # a job that has yet to start will find it taken
            (job / CLAIM).touch(exist_ok=False)
            os.utime(job / CLAIM, (0, 0))
        owner = _owner(job)
        if owner is None or owner.host != socket.gethostname() or not owner.works_in(job):
            return
        running = owner.is_running()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                # Once the job's first process is dead, its pid may have gone to a stranger.
                if os.getsid(process.pid) == owner.pid and (
                    running or Path(process.cwd()).is_relative_to(job)
                ):
                    process.kill()

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        workers = min(self._workers, available_cpus(), len(items))
        if workers <= 1:
            return map(function, items)
        from joblib import Parallel, delayed

        tasks = (delayed(function)(item) for item in items)
        results: Iterator[Any] = Parallel(workers, return_as="generator", batch_size=1)(tasks)
        return results


def _owner(job: Path) -> Identity | None:
    claim = read_json(job / CLAIM)
    return Identity(**claim) if claim else None
