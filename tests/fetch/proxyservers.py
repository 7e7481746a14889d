"""Real proxies on loopback."""

import select
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

from tests.optional import program

USER, PASSWORD = "me", "secret"


@contextmanager
def tinyproxy(folder):
    port = _free_port()
    settings = folder / "tinyproxy.conf"
    settings.write_text(f"Port {port}\nListen 127.0.0.1\nBasicAuth {USER} {PASSWORD}\n")
    with _running(["tinyproxy", "-d", "-c", settings], port):
        yield port


@contextmanager
def microsocks():
    port = _free_port()
    command = ["microsocks", "-i", "127.0.0.1", "-p", str(port), "-u", USER, "-P", PASSWORD]
    with _running(command, port):
        yield port


@contextmanager
def tls_front(context, port, pause=0.0):
    """TLS in front of a plain proxy makes an HTTPS proxy. With a pause, it drips."""

    def relay(client):
        with (
            suppress(OSError),
            context.wrap_socket(client, server_side=True) as outer,
            socket.create_connection(("127.0.0.1", port)) as inner,
        ):
            while data := (source := select.select([outer, inner], [], [])[0][0]).recv(65536):
                if source is outer:
                    inner.sendall(data)
                elif pause and not data.startswith(b"HTTP"):
                    for byte in data:
                        outer.sendall(bytes([byte]))
                        time.sleep(pause)
                else:
                    outer.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=relay, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]
        with suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


@contextmanager
def _running(command, port):
    command = [program(command[0]), *command[1:]]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while not _listens(port):
            assert process.poll() is None, f"{command[0]} did not start"
            time.sleep(0.01)
        yield
    finally:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as sock:
        return sock.connect_ex(("127.0.0.1", port)) == 0
