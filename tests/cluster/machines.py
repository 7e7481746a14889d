"""A real Redis server and real nodes, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.optional import program

PASSWORD = "s3cret;@/word"


def wait_until(condition, seconds=30):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "it did not happen in time"
        time.sleep(0.02)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Program:
    """It runs in a process group of its own, as if on a machine of its own."""

    def __init__(self, command, log, ready, **options):
        self.log = log
        self._ready = ready
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, start_new_session=True, **options
            )

    def wait_until_ready(self):
        wait_until(lambda: self._ready in self.said() or self.process.poll() is not None)
        assert self._ready in self.said()

    def said(self):
        return self.log.read_text()

    def signal_all(self, number):
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, number)

    def kill(self):
        self.signal_all(signal.SIGKILL)
        self.process.wait()


class Cluster:
    """Use it in a `with`. With a trustme authority, Redis speaks only TLS."""

    def __init__(self, authority=None):
        pytest.importorskip("celery")
        program("redis-server")
        self._temporary = tempfile.TemporaryDirectory(prefix="pagecrawl-cluster-")
        self.folder = Path(self._temporary.name)
        self._programs = []
        self.port = free_port()
        self._listening = ["--port", str(self.port)]
        self.url = f"redis://:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/3"
        if authority:
            self._use_tls(authority)

    def __enter__(self):
        self.start_redis()
        return self

    def __exit__(self, *exception):
        for started in self._programs:
            started.kill()
        self._temporary.cleanup()

    def start_redis(self):
        command = ["redis-server", "--bind", "127.0.0.1", *self._listening]
        command += ["--save", "", "--requirepass", PASSWORD]
        self.redis = self._start(command, "Ready to accept connections")
        self.redis.wait_until_ready()

    def add_nodes(self, count, *options, processes=2, threads=1, prelude=""):
        """`prelude` is Python that each process of a node runs first."""
        command = [sys.executable, "-m", "pagecrawl", "worker", *options]
        command += [f"--processes={processes}", f"--threads={threads}"]
        variables = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        variables["PAGECRAWL_BROKER"] = self.url
        if prelude:
            folder = tempfile.mkdtemp(dir=self.folder)
            Path(folder, "sitecustomize.py").write_text(prelude)
            paths = [folder, *filter(None, [os.environ.get("PYTHONPATH")])]
            variables["PYTHONPATH"] = os.pathsep.join(paths)
        nodes = [self._start(command, "ready: ", env=variables) for _ in range(count)]
        for node in nodes:
            node.wait_until_ready()
        return nodes

    def keys(self):
        from pagecrawl.cluster.broker import Broker

        with Broker(self.url).client() as client:
            return sorted(key.decode() for key in client.scan_iter())

    def _start(self, command, ready, **options):
        log = self.folder / f"{len(self._programs)}.log"
        self._programs.append(Program(command, log, ready, cwd=self.folder, **options))
        return self._programs[-1]

    def _use_tls(self, authority):
        self.ca_file, own = str(self.folder / "ca.pem"), str(self.folder / "redis.pem")
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own)
        self._listening = ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
        self._listening += ["--tls-cert-file", own, "--tls-key-file", own]
        self.url = f"{self.url.replace('redis', 'rediss', 1)}?ssl_ca_certs={self.ca_file}"
