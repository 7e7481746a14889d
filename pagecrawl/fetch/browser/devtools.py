"""A client for Chromium's DevTools protocol: JSON messages over a pipe, each ended by a NUL."""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from io import BufferedReader
from itertools import count
from typing import IO, Any

Message = dict[str, Any]

log = logging.getLogger(__name__)


class BrowserGone(Exception):
    """The pipe has closed."""


class CommandFailed(Exception):
    """The browser answered with an error, or the command's tab crashed."""


class DevTools:
    """For any number of threads. `on_event` runs on the thread that reads, so it must not wait."""

    def __init__(
        self, commands: IO[bytes], messages: BufferedReader, on_event: Callable[[Message], None]
    ) -> None:
        self.is_open = True
        self._commands = commands
        self._messages = messages
        self._on_event = on_event
        self._numbers = count(1)
        self._awaited: dict[int, tuple[str | None, Future[Message]]] = {}
        self._writing = threading.Lock()
        threading.Thread(target=self._read, name="pagecrawl-devtools", daemon=True).start()

    def call(self, method: str, session: str | None, seconds: float, **params: Any) -> Message:
        """The command's result, or TimeoutError. `session` is a tab's, or None for the browser."""
        number, result = next(self._numbers), Future[Message]()
        self._awaited[number] = session, result
        try:
            self._write(number, method, session, params)
            return result.result(max(0.0, seconds))
        finally:
            self._awaited.pop(number, None)

    def send(self, method: str, session: str | None, **params: Any) -> None:
        """For a command whose failure does not matter."""
        with suppress(BrowserGone):
            self._write(next(self._numbers), method, session, params)

    def _write(self, number: int, method: str, session: str | None, params: Message) -> None:
        command = {"id": number, "method": method, "params": params}
        if session:
            command["sessionId"] = session
        encoded = json.dumps(command).encode() + b"\0"
        with self._writing:
            if not self.is_open:
                raise BrowserGone
            try:
                self._commands.write(encoded)
                self._commands.flush()
            except OSError:
                raise BrowserGone from None

    def _read(self) -> None:
        try:
            for encoded in _split(self._messages):
                self._dispatch(json.loads(encoded.decode(errors="replace")))
        except Exception:
            log.debug("cannot follow the browser's messages", exc_info=True)
        self._messages.close()
        with self._writing, suppress(OSError):
            self.is_open = False
            self._commands.close()
        self._fail(BrowserGone())

    def _dispatch(self, message: Message) -> None:
        if "id" not in message:
            if message["method"] == "Inspector.targetCrashed":  # its commands get no answer
                self._fail(CommandFailed("the tab crashed"), message["sessionId"])
            self._on_event(message)
        elif awaited := self._awaited.pop(message["id"], None):
            if "error" in message:
                awaited[1].set_exception(CommandFailed(message["error"]["message"]))
            else:
                awaited[1].set_result(message["result"])

    def _fail(self, error: Exception, only_session: str | None = None) -> None:
        for number, (session, result) in self._awaited.copy().items():
            if only_session in (None, session):
                self._awaited.pop(number, None)
                result.set_exception(error)


def _split(stream: BufferedReader) -> Iterator[bytes]:
    pieces: list[bytes] = []
    while chunk := stream.read1(2**16):
        *ends, rest = chunk.split(b"\0")
        for end in ends:
            yield b"".join([*pieces, end])
            pieces.clear()
        pieces.append(rest)
