"""Machines of a cluster as network namespaces, in a network that has no way out."""

import ctypes
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from pagecrawl.model.errors import PagecrawlError


@contextmanager
def closed_network(machines: int) -> Iterator[list[list[str]]]:
    """Moves this thread, and what it starts, to a hub with a veth link to each machine.

    Gives what to put before a command to run it on each. A machine has no loopback of its own, and
    reaches the hub's over its link, so servers listen where they always do.
    """
    if os.geteuid() != 0:
        raise PagecrawlError("only root may make network namespaces")
    if not shutil.which("ip"):
        raise PagecrawlError("ip is missing (on Debian: apt-get install iproute2)")
    hub, *others = (f"pagecrawl-{os.getpid()}-{number}" for number in range(machines + 1))
    with ExitStack() as stack:
        for name in (hub, *others):
            _ip(f"netns add {name}")
            stack.callback(_ip, f"netns delete {name}")
            with _inside(name):
                Path("/proc/sys/net/ipv4/conf/all/route_localnet").write_text("1")
        _ip(f"-n {hub} link set lo up")
        for number, name in enumerate(others):
            link, near, far = f"veth{number}", f"192.0.2.{2 * number}", f"192.0.2.{2 * number + 1}"
            _ip(f"-n {hub} link add {link} type veth peer name {link} netns {name}")
            for side, address in ((hub, near), (name, far)):
                _ip(f"-n {side} address add {address}/31 dev {link}")
                _ip(f"-n {side} link set {link} up")
            _ip(f"-n {name} route add 127.0.0.0/8 via {near}")
        with _inside(hub):
            yield [["ip", "netns", "exec", name] for name in others]


@contextmanager
def _inside(name: str) -> Iterator[None]:
    with open("/proc/thread-self/ns/net", "rb") as own, open(f"/run/netns/{name}", "rb") as other:
        _enter(other)
        try:
            yield
        finally:
            _enter(own)


def _enter(namespace: BinaryIO) -> None:
    if ctypes.CDLL(None).setns(namespace.fileno(), 0) != 0:  # os.setns needs Python 3.12
        raise PagecrawlError("this system does not let a process enter a network namespace")


def _ip(arguments: str) -> None:
    done = subprocess.run(["ip", *arguments.split()], capture_output=True, text=True)
    if done.returncode:
        raise PagecrawlError(f"ip {arguments} failed: {done.stderr.strip()}")
