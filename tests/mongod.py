"""A real MongoDB server on loopback, in a temporary folder."""

import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest

from tests.optional import program

START_SECONDS = 60


class Mongod:
    """Use it in a `with`. It skips the test if mongod or pymongo is not installed."""

    def __init__(self, *options):
        pytest.importorskip("pymongo")
        mongod = program("mongod", "mongodb")
        self._folder = tempfile.TemporaryDirectory(prefix="pagecrawl-mongod-")
        self._log = Path(self._folder.name, "mongod.log")
        self.port = _free_port()
        command = [mongod, "--dbpath", self._folder.name, "--nounixsocket"]
        command += ["--bind_ip", "127.0.0.1", "--port", str(self.port)]
        command += ["--wiredTigerCacheSizeGB", "0.25", *options]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        try:
            self._wait_until_ready()
        except BaseException:
            self.stop()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def uri(self):
        """The URI of a database that nobody has used yet."""
        return f"mongodb://127.0.0.1:{self.port}/test_{uuid.uuid4().hex}"

    def stop(self):
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()

    def _wait_until_ready(self):
        # The log, unlike the port, cannot be another server's.
        deadline = time.monotonic() + START_SECONDS
        while b"Waiting for connections" not in (log := self._log.read_bytes()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"mongod did not start:\n{log[-2000:].decode(errors='replace')}")
            time.sleep(0.05)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
