"""Starts a program in a process group of its own, and measures or kills that whole group."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from pagecrawl.model.errors import PagecrawlError

PAGECRAWL = (sys.executable, "-m", "pagecrawl")

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLING_SHARE = 0.005  # of one core, for adding up the group's memory
_FIRST_TOTAL_SECONDS = 0.5  # by then the workers are there
_GRACE_SECONDS = 2.0  # for children to follow their parent, before they are killed


class Usage(NamedTuple):
    """What a run cost. The main process of a pagecrawl run is its coordinator."""

    seconds: float
    cpu: float  # seconds, of every process in the group
    memory: int  # bytes at the peak, of the group, with shared memory counted once
    main_cpu: float
    main_memory: int
    meter_cpu: float  # what this process spent meanwhile


class Group:
    """A running program. No process of it outlives the `with` block."""

    def __init__(
        self, command: Sequence[str], folder: Path, timeout: float = 900, output: int | None = None
    ) -> None:
        """Run in `folder`. Standard output and error go to files there, or to the fd `output`."""
        _adopt_orphans()
        self._folder = folder
        self._memory = self._main_memory = 0
        self._ended = threading.Event()
        self._timed_out = False
        self.started = time.monotonic()
        with open(folder / "stdout", "wb") as stdout, open(folder / "stderr", "wb") as stderr:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env=_environment(folder),
                stdin=subprocess.DEVNULL,
                stdout=output or stdout,
                stderr=output or stderr,
                start_new_session=True,
            )
        self.pid = self._process.pid
        self._meter_start = time.process_time()
        threading.Thread(target=self._watch, args=(timeout,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._ended.set()
        if self._process.returncode is None:
            self.kill()
            self._reap()

    def is_running(self) -> bool:
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG) is None

    def members(self) -> dict[int, int]:
        """The group's living processes, each with its parent."""
        members = {}
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            with suppress(OSError):
                if os.getpgid(pid) == self.pid and (fields := _stat(pid))[0] != "Z":
                    members[pid] = int(fields[1])
        return members

    def workers(self) -> list[int]:
        """The forks of the main process or of a forkserver, which share their parent's command."""
        members = self.members()
        commands = {pid: _command(pid) for pid in members}
        return sorted(
            pid for pid in members if commands[pid] and commands[pid] == commands.get(members[pid])
        )

    def kill(self) -> None:
        os.killpg(self.pid, signal.SIGKILL)

    def wait_until_empty(self, timeout: float) -> float:
        """How long it took for every process to end; more than `timeout` if some did not."""
        start = time.monotonic()
        while self.members() and time.monotonic() - start <= timeout:
            time.sleep(0.01)
        return time.monotonic() - start

    def wait(self, statuses: Sequence[int] = (0,)) -> Usage:
        """Wait for the end. It is an error if the exit status is none of `statuses`."""
        os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT)
        seconds = time.monotonic() - self.started
        meter_cpu = time.process_time() - self._meter_start
        self._ended.set()
        main_cpu = sum(map(int, _stat(self.pid)[11:13])) / os.sysconf("SC_CLK_TCK")
        self.wait_until_empty(_GRACE_SECONDS)
        self.kill()
        cpu = self._reap()
        if self._timed_out:
            raise PagecrawlError(f"still running after {seconds:.0f} s")
        if self._process.returncode not in statuses:
            said = (self._folder / "stderr").read_text(errors="replace").strip().splitlines()
            raise PagecrawlError(f"exit status {self._process.returncode}: {''.join(said[-1:])}")
        memory = max(self._memory, self._main_memory)
        return Usage(seconds, cpu, memory, main_cpu, self._main_memory, meter_cpu)

    def output(self) -> str:
        return (self._folder / "stdout").read_text()

    def _reap(self) -> float:
        """Collect the group's dead; their CPU time includes that of the children they collected."""
        cpu = 0.0
        with suppress(ChildProcessError):
            while True:
                pid, status, usage = os.wait4(-self.pid, 0)
                cpu += usage.ru_utime + usage.ru_stime
                if pid == self.pid:
                    self._process.returncode = os.waitstatus_to_exitcode(status)
        return cpu

    def _watch(self, timeout: float) -> None:
        # ru_maxrss will not do: a child starts with the peak of the process that started it.
        now, next_total = self.started, self.started + _FIRST_TOTAL_SECONDS
        while not self._ended.wait(_sample_interval(now - self.started)):
            self._main_memory = max(self._main_memory, _bytes(self.pid, "status", "VmHWM:"))
            now = time.monotonic()
            if now >= next_total:
                before = time.thread_time()
                total = sum(_bytes(pid, "smaps_rollup", "Pss:") for pid in self.members())
                self._memory = max(self._memory, total)
                next_total = now + (time.thread_time() - before) / _SAMPLING_SHARE
            if now > self.started + timeout:
                self._timed_out = True
                self.kill()
                return


def _sample_interval(elapsed: float) -> float:
    """Short enough that little of a run comes after its last sample."""
    return min(max(elapsed / 20, 0.04), 0.25)


def _adopt_orphans() -> None:
    """A forkserver outlives the coordinator. Only its reaper learns what its workers cost."""
    if sys.platform != "linux":
        raise PagecrawlError("this script measures processes through /proc, and so needs Linux")
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise PagecrawlError("this system does not let a process adopt its orphans")


def _environment(folder: Path) -> dict[str, str]:
    """Without the user's proxies, broker and settings files, which could lead off loopback."""
    unwanted = ("PYTHONPATH", "PAGECRAWL_", "SCRAPY_", "CRAWLEE_", "WGET")
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(unwanted) and not name.lower().endswith("_proxy")
    }
    return kept | {"HOME": str(folder)}


def _stat(pid: int) -> list[str]:
    """The fields after the program's name; see proc_pid_stat(5)."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def _command(pid: int) -> bytes:
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    return b""  # the process has just ended


def _bytes(pid: int, file: str, label: str) -> int:
    with suppress(OSError, IndexError), open(f"/proc/{pid}/{file}") as stream:
        return int(stream.read().partition(label)[2].split(maxsplit=1)[0]) * 1024
    return 0  # the process has just ended
