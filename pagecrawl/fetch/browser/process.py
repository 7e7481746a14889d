"""Chromium as a process: cut off from the network, and gone when its owner is, profile and all."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import IO, cast

MAX_HEAP_MB = 1024

_NO_NETWORK = (
    # Whatever slips past interception finds no host, even by its address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    # WebRTC's UDP asks no resolver. The shell and the full browser spell this differently.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--block-new-web-contents",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-breakpad",
    "--disable-sync",
    "--no-pings",
)
_UNATTENDED = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-startup-window",
    "--disable-extensions",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--hide-scrollbars",
    "--disable-dev-shm-usage",  # containers have a tiny /dev/shm
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
)
_FRUGAL = (
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--disable-features=BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,"
    "SpareRendererForSitePerProcess,PaintHolding,MediaRouter,OptimizationHints,Translate,"
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable",  # these would change a page's origin
    f"--js-flags=--max-old-space-size={MAX_HEAP_MB}",
)
_NO_ASSETS = ("--blink-settings=imagesEnabled=false", "--disable-remote-fonts")

# Chromium wants the pipes as descriptors 3 and 4, which subprocess cannot arrange.
_LAUNCH = 'exec "$@" 3<&0 4>&1 </dev/null >&2'
# Its input ends when the owner does, however that comes about.
_JANITOR = 'read line; kill -s KILL -- "-$1"; rm -rf "$2" || { sleep 1; rm -rf "$2"; }'


class BrowserProcess:
    """Its profile is a new folder in `parent_folder`, or else among the temporary files."""

    def __init__(self, program: str, options: list[str], parent_folder: str | None) -> None:
        self._profile = Path(tempfile.mkdtemp(prefix="pagecrawl-", dir=parent_folder)).absolute()
        command = [program, *options, f"--user-data-dir={self._profile}"]
        with open(self._profile / "stderr", "wb") as stderr:
            self._browser = subprocess.Popen(
                ["/bin/sh", "-c", _LAUNCH, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=self._profile,
                # Chromium makes a socket there, and a socket's path may have only 107 bytes.
                env={**os.environ, "TMPDIR": "."},
                start_new_session=True,  # a group to kill as one, and out of reach of Ctrl-C
            )
        self._janitor = subprocess.Popen(
            ["/bin/sh", "-c", _JANITOR, "sh", str(self._browser.pid), self._profile],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,
        )
        self.commands = cast(IO[bytes], self._browser.stdin)
        self.messages = cast(BufferedReader, self._browser.stdout)

    def last_words(self) -> str:
        """The line of its error output that is most likely to say why it has ended."""
        lines = (self._profile / "stderr").read_text(errors="replace").strip().splitlines()
        telling = [line for line in lines if "FATAL" in line or "sandbox" in line] or lines[-1:]
        return telling[0].rpartition("] ")[2][:300] if telling else "it gave no reason"

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._browser.pid, signal.SIGKILL)
        self._janitor.communicate(b"\n")
        self._browser.wait()
        shutil.rmtree(self._profile, ignore_errors=True)


def browser_options(user_agent: str, loads_assets: bool) -> list[str]:
    return [
        *_NO_NETWORK,
        *_UNATTENDED,
        *_FRUGAL,
        *(() if loads_assets else _NO_ASSETS),
        *(("--no-sandbox",) if os.geteuid() == 0 else ()),  # as root it refuses to start with one
        f"--user-agent={user_agent}",
    ]
