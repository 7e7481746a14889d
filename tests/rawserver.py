"""A loopback server that sends exactly the bytes it is told to, however wrong they are."""

import socket
import threading
from contextlib import suppress

CLOSE = object()  # in a script: end the connection here


def head(*headers, status="200 OK", content_type="text/html"):
    lines = [f"HTTP/1.1 {status}", *headers]
    if content_type:
        lines.append(f"Content-Type: {content_type}")
    return "\r\n".join([*lines, "", ""]).encode("latin-1")


def answer(body=b"<p>hello", *headers, **options):
    return head(f"Content-Length: {len(body)}", *headers, **options) + body


def drip(data, pause=0.02):
    """Steps that send `data` a byte at a time."""
    return [step for byte in data for step in (bytes([byte]), pause)]


class RawServer:
    """Answers a request target with its script. A step of a script is bytes to send, seconds
    to wait, CLOSE, or a function that takes the socket and returns more steps (or None)."""

    def __init__(self, ssl_context=None):
        self.requests = []  # each as received, with its body
        self.connections = 0
        self.fallback = [answer(b"not found", status="404 Not Found")]
        self._scripts = {}
        self._ssl_context = ssl_context
        self._sockets = []
        self._stopped = threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.port = self._listener.getsockname()[1]
        self.origin = f"{'https' if ssl_context else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def script(self, target, *steps):
        """Returns the target's URL."""
        self._scripts[target] = steps
        return self.origin + target

    def targets(self):
        return [request.split(b" ")[1].decode("latin-1") for request in self.requests]

    def stop(self):
        self._stopped.set()
        for sock in (self._listener, *self._sockets):
            with suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                sock, _ = self._listener.accept()
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.connections += 1
                threading.Thread(target=self._serve, args=(sock,), daemon=True).start()

    def _serve(self, sock):
        with suppress(OSError):
            if self._ssl_context:
                sock = self._ssl_context.wrap_socket(sock, server_side=True)
            self._sockets.append(sock)
            with sock, sock.makefile("rb") as reader:
                while request := _read_request(reader):
                    self.requests.append(request)
                    target = request.split(b" ")[1].decode("latin-1")
                    if not self._play(self._scripts.get(target, self.fallback), sock):
                        break

    def _play(self, steps, sock):
        """False if the connection is to end."""
        for step in steps:
            if step is CLOSE or self._stopped.is_set():
                return False
            if isinstance(step, bytes):
                sock.sendall(step)
            elif not callable(step):
                self._stopped.wait(step)
            elif not self._play(step(sock) or (), sock):
                return False
        return True


def _read_request(reader):
    if not reader.peek(1)[:1].isalpha():
        return None  # the end, or not HTTP: a TLS or SOCKS handshake, say
    request, length = b"", 0
    for line in reader:
        request += line
        if line.lower().startswith(b"content-length:"):
            length = int(line.partition(b":")[2])
        if line == b"\r\n":
            return request + reader.read(length)
    return None
