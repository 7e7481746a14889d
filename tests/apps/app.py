"""What the applications share: a folder, ports, processes and a log of requests."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

START_SECONDS = 60
START_TRIES = 3
STOP_SECONDS = 10


class PortTaken(Exception):
    """Another process bound the port between our choosing and our using it."""


class LoggedRequest(NamedTuple):
    method: str
    path: str  # with the query, as requested
    status: int


class App:
    """Runs for the length of a `with`. A subclass gives `_start`."""

    scheme = "http"

    def __enter__(self):
        for _ in range(START_TRIES):
            with ExitStack() as self._cleanup, suppress(PortTaken):
                folder = tempfile.TemporaryDirectory(prefix="pagecrawl-app-")
                self.folder = Path(self._cleanup.enter_context(folder))
                self.folder.chmod(0o755)  # under root, servers run as another user
                self.port = free_port()
                self.access_log = self.folder / "access.log"
                self._forgotten = 0
                self._start()
                self._cleanup = self._cleanup.pop_all()
                return self
        raise PortTaken(f"{type(self).__name__} found no free port")

    def __exit__(self, *exception):
        self._cleanup.close()

    @property
    def origin(self):
        return f"{self.scheme}://127.0.0.1:{self.port}"

    def url(self, path="/"):
        return self.origin + path

    def requests(self):
        """From the server's own log, which gets each line just after the answer is sent."""
        lines = self.access_log.read_text(errors="replace").split("\n")[self._forgotten : -1]
        fields = (line.split() for line in lines)  # the status, then the request line
        return [LoggedRequest(each[1], each[2], int(each[0])) for each in fields if len(each) > 2]

    def request_count(self):
        return len(self.requests())

    def forget_requests(self):
        self._forgotten = self.access_log.read_bytes().count(b"\n")

    def _start(self):
        raise NotImplementedError

    def _launch(self, command, ready_file):
        """Start a server that stays in the foreground, and writes `ready_file` once it listens."""
        log = self.folder / f"{Path(command[0]).name}.log"
        with log.open("ab") as output:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._cleanup.callback(_stop, process)
        deadline = time.monotonic() + START_SECONDS
        while not ready_file.exists():
            if "already in use" in log.read_text():
                raise PortTaken
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.02)


def _stop(process):
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(STOP_SECONDS)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)  # the group that it leads, CGI programs included
    process.wait()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def run(*command, **options):
    """A command's output. If it fails, the error shows why."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def copy_tree(source, target, *left_out):
    """Follows links, since Debian spreads an application over /usr, /etc and /var."""
    for folder, folders, files in os.walk(source, followlinks=True):
        folders[:] = [name for name in folders if name not in left_out]
        copy = target / Path(folder).relative_to(source)
        copy.mkdir(parents=True, exist_ok=True)
        for name in files:
            if name not in left_out and os.access(Path(folder, name), os.R_OK):
                shutil.copyfile(Path(folder, name), copy / name)
