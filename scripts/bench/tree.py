"""tree.py RESULT COMMAND...: run a command, and write what all its descendants cost, as JSON.

A browser leaves its parent's process group, so processes.Group alone would not count it.
"""

import ctypes
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
SAMPLE_SECONDS = 1.0


def descendants(pid: int) -> list[int]:
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
    found = [pid]
    for each in found:
        found += [child for child, parent in parents.items() if parent == each]
    return found[1:]


def memory_of(pid: int) -> int:
    """In bytes, with what processes share divided among them."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) * 1024
    return 0


def main(result: str, *command: str) -> int:
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    samples: list[int] = []

    def sample() -> None:
        while True:
            time.sleep(SAMPLE_SECONDS)
            samples.append(sum(map(memory_of, descendants(os.getpid()))))

    start = time.monotonic()
    process = subprocess.Popen(command)
    threading.Thread(target=sample, daemon=True).start()
    status = process.wait()
    seconds = time.monotonic() - start
    with suppress(ChildProcessError):
        while True:
            os.wait()
    times = os.times()
    cpu = times.children_user + times.children_system
    Path(result).write_text(json.dumps({"seconds": seconds, "cpu": cpu, "memory": samples}))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
