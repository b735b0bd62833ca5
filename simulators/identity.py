"""Tells one process from every other: a later one with its pid, or one in a copied folder."""

import os
import socket
from pathlib import Path
from typing import NamedTuple

import psutil


class Identity(NamedTuple):
    host: str
    pid: int
    started_s: float  # after boot, which a change of the clock leaves alone
    inode: int  # of the folder it works in: a move keeps it, a copy does not

    @classmethod
    def of_this_process(cls, folder: Path) -> "Identity":
        started_s = _started_s(psutil.Process())
        return cls(socket.gethostname(), os.getpid(), started_s, folder.stat().st_ino)

    def is_running(self) -> bool:
        """Only its own host can tell."""
        try:
            process = psutil.Process(self.pid)
            same = abs(_started_s(process) - self.started_s) < 1.5  # boot time is in whole seconds
            return same and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def works_in(self, folder: Path) -> bool:
        return folder.stat().st_ino == self.inode


def _started_s(process: psutil.Process) -> float:
    return process.create_time() - psutil.boot_time()
