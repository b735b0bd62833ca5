"""`python -m simulators.job`, in a job's folder: claims it, and watches over the worker.

The worker is a process of its own because engines hold the GIL, crash and hang. The job needs no
manager: it keeps its own limits, and leaves its result in a file.
"""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from simulators.files import CLAIM, MISHAP, REQUEST, RESULT, write_durably
from simulators.identity import Identity

HEARTBEAT_S = 10.0
_WATCH_S = 0.5


def _claim() -> bool:
    """Only the first submission of an attempt gets to run."""
    identity = Identity.of_this_process(Path())._asdict()
    try:
        with Path(CLAIM).open("x", encoding="utf-8") as file:
            json.dump(identity, file)
    except FileExistsError:
        return False
    return True


def _worker_command(setup: list[str]) -> list[str]:
    worker = [sys.executable, "-P", "-m", "simulators.worker"]
    if not setup:
        return worker
    # A login shell, because that is where clusters define `module`. It resets the PATH, though.
    path = f"PATH={shlex.quote(os.environ['PATH'])}:$PATH"
    return ["bash", "-lec", "\n".join([path, *setup, 'exec "$@"']), "setup", *worker]


def _memory_bytes(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        worker = psutil.Process(pid)
        for process in [worker, *worker.children(recursive=True)]:
            total += process.memory_info().rss
    return total


def _watch(worker: subprocess.Popen[bytes], resources: dict[str, Any]) -> str:
    """Waits for the worker to end or to pass a limit, and says which."""
    timeout_s, memory = resources["timeout"], resources["memory"]
    began = beat = time.monotonic()
    while True:
        with suppress(subprocess.TimeoutExpired):
            return f"the job {describe_exit(worker.wait(_WATCH_S))}"
        now = time.monotonic()
        if timeout_s and now - began > timeout_s:
            return f"it passed its timeout of {timeout_s:g} s"
        if memory and _memory_bytes(worker.pid) > memory:
            return f"it passed its memory of {memory / 1e9:g} GB"
        if now - beat > HEARTBEAT_S:
            Path(CLAIM).touch()
            beat = now


def describe_exit(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def main() -> None:
    if not _claim():
        return
    resources = json.loads(Path(REQUEST).read_bytes())["resources"]
    began = time.monotonic()
    worker = subprocess.Popen(_worker_command(resources["setup"]), process_group=0)
    ending = _watch(worker, resources)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(worker.pid, signal.SIGKILL)
    if not Path(RESULT).exists() and not Path(MISHAP).exists():
        hours = (time.monotonic() - began) / 3600
        write_durably(Path(MISHAP), {"reason": ending, "cost": hours * resources["cpus"]})


if __name__ == "__main__":
    main()
