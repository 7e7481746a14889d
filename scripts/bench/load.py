"""A plain client that parses nothing, to show how fast the server can go."""

import asyncio
import itertools
import re
import ssl
import time
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

_CONNECTIONS = 10
_SECONDS = 1.0


def answers_a_second(origin: str, paths: Sequence[str], ca_bundle: str | None) -> float:
    tls = ssl.create_default_context(cafile=ca_bundle) if ca_bundle else None
    return asyncio.run(_load(origin, itertools.cycle(paths), tls))


async def _load(origin: str, paths: Iterator[str], tls: ssl.SSLContext | None) -> float:
    start = time.monotonic()
    clients = [_ask_until(start + _SECONDS, origin, paths, tls) for _ in range(_CONNECTIONS)]
    return sum(await asyncio.gather(*clients)) / (time.monotonic() - start)


async def _ask_until(
    end: float, origin: str, paths: Iterator[str], tls: ssl.SSLContext | None
) -> int:
    address = urlsplit(origin)
    reader, writer = await asyncio.open_connection(address.hostname, address.port, ssl=tls)
    answers = 0
    while time.monotonic() < end:
        writer.write(f"GET {next(paths)} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.findall(rb"Content-Length: (\d+)", head)[0]))
        answers += 1
    writer.close()
    await writer.wait_closed()
    return answers
