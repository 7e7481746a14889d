"""Decompressing a body from any source, piece by piece, so that a bomb never fills the memory.

urllib3's own decoders take a cut stream for a whole one, and refuse a mislabelled body.
"""

import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import brotli  # type: ignore[import-untyped]

from pagecrawl.fetch.failures import Deadline, FetchError
from pagecrawl.fetch.sniffing import looks_binary
from pagecrawl.model.bodies import zstd  # type: ignore[attr-defined]

Pieces = Iterator[bytes]

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
MAX_CODINGS = 4
PIECE_SIZE = 256 * 1024

_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def decode(pieces: Pieces, header: str, deadline: Deadline | None = None) -> Pieces:
    """Undo the compression that a Content-Encoding or Transfer-Encoding header lists.

    Other labels, such as "chunked", "utf-8" and "none", are passed over. The first piece must be
    long enough to tell compressed data from a mislabelled body. Raises FetchError.
    """
    labels = [label.strip().removeprefix("x-") for label in header.lower().split(",")]
    codings = [label for label in labels if label in _DECODERS]
    if len(codings) > MAX_CODINGS:
        raise FetchError("protocol", f"the body is compressed {len(codings)} times over")
    for coding in reversed(codings):
        pieces = _undo(coding, pieces, deadline)
    return pieces


def _undo(coding: str, pieces: Pieces, deadline: Deadline | None) -> Pieces:
    head = next(pieces, b"")
    pieces = chain([head], pieces)
    try:
        for piece in _DECODERS[coding](head, pieces) if _is_compressed(head, coding) else pieces:
            if deadline:
                deadline.remaining()  # layers of compression can keep us busy with no read at all
            if piece:
                yield piece
    except EOFError:
        raise FetchError("truncated", f"the {coding} stream was cut short") from None
    except (zlib.error, brotli.error, zstd.ZstdError):
        raise FetchError("protocol", f"the body is not valid {coding} data") from None


def _is_compressed(head: bytes, coding: str) -> bool:
    if not head:
        return False
    if coding == "gzip":
        return _GZIP_MAGIC.startswith(head[:2])
    if coding == "zstd" and _ZSTD_MAGIC.startswith(head[:4]):
        return True
    # With no magic number to go by: compressed data does not go far without a control byte.
    return looks_binary(head) or (len(head) < 256 and not head.startswith(b"<"))


def _gzip(head: bytes, pieces: Pieces) -> Pieces:
    return _members(pieces, lambda: _Inflater(16 + zlib.MAX_WBITS), _GZIP_MAGIC)


def _deflate(head: bytes, pieces: Pieces) -> Pieces:
    """Some servers leave out the zlib wrapper (RFC 9110, section 8.4.1.2)."""
    wrapped = head[0] & 0x0F == 8 and int.from_bytes(head[:2]) % 31 == 0
    return _members(pieces, lambda: _Inflater(zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS), None)


def _zstd(head: bytes, pieces: Pieces) -> Pieces:
    return _members(pieces, zstd.ZstdDecompressor, _ZSTD_MAGIC)


def _brotli(head: bytes, pieces: Pieces) -> Pieces:
    decoder = brotli.Decompressor()
    for data in pieces:
        yield decoder.process(data, output_buffer_limit=PIECE_SIZE)
        while not decoder.is_finished():
            piece = decoder.process(b"", output_buffer_limit=PIECE_SIZE)
            if not piece and decoder.can_accept_more_data():
                break
            yield piece
    if not decoder.is_finished():
        raise EOFError


def _members(pieces: Pieces, new_decoder: Callable[[], Any], magic: bytes | None) -> Pieces:
    """Decode one stream, and each further one that begins with `magic`. Other bytes are junk."""
    decoder = new_decoder()
    for data in pieces:
        while data:
            if decoder.eof:
                if magic is None or not magic.startswith(data[: len(magic)]):
                    return
                decoder = new_decoder()
            yield decoder.decompress(data, PIECE_SIZE)
            while not (decoder.eof or decoder.needs_input):
                yield decoder.decompress(b"", PIECE_SIZE)
            data = decoder.unused_data
    if not decoder.eof:
        raise EOFError


class _Inflater:
    """zlib, with the interface of the standard library's other decompressors."""

    def __init__(self, window_bits: int) -> None:
        self._zlib = zlib.decompressobj(window_bits)
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        piece = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = len(piece) < max_length
        return piece


_DECODERS = {"gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
