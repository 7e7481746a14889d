import os
import socket
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.archives.viewer import Viewer
from tests.commands import wait_until
from tests.optional import program


@pytest.fixture(scope="package")
def viewer(tmp_path_factory):
    with closing(Viewer(tmp_path_factory.mktemp("profile"))) as opened:
        yield opened


@pytest.fixture
def pywb():
    """Starts pywb on an archive, with no way to the live web. Returns the prefix of its URLs."""
    wayback = program("wayback", "pywb", folder=os.environ.get("PAGECRAWL_PYWB"))

    def start(archive):
        for arguments in (["init", "site"], ["add", "site", archive]):
            manager = Path(wayback).resolve().with_name("wb-manager")
            subprocess.run([manager, *arguments], check=True, capture_output=True)
        Path("config.yaml").write_text("framed_replay: false")
        for banner in ("banner.html", "custom_banner.html"):
            Path("collections/site/templates", banner).touch()
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = [wayback, "--bind", "127.0.0.1", "--port", str(port)]
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        process = stack.enter_context(subprocess.Popen(command, **quiet))
        stack.callback(process.kill)
        wait_until(lambda: _is_open(port))
        return f"http://127.0.0.1:{port}/site/"

    with ExitStack() as stack:
        yield start


def _is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
