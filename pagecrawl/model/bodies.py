"""Bodies travel and rest compressed: a worker packs each one once."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

from pagecrawl.model.errors import PagecrawlError

LEVEL = 1  # level 3 saves a twentieth of the space, and takes half as long again


# Making a compressor costs more than packing a small page. Each serves one thread at a time.
_idle: list[zstd.ZstdCompressor] = []


def pack(body: bytes) -> bytes:
    try:
        compressor = _idle.pop()
    except IndexError:
        compressor = zstd.ZstdCompressor(LEVEL)
    packed = compressor.compress(body, compressor.FLUSH_FRAME)
    _idle.append(compressor)
    return packed


def unpack(packed: bytes) -> bytes:
    decompressor = zstd.ZstdDecompressor()
    try:
        body = decompressor.decompress(packed)
    except zstd.ZstdError as error:
        raise PagecrawlError(f"a stored body is damaged: {error}") from None
    if not decompressor.eof:
        raise PagecrawlError("a stored body is damaged: it is cut short")
    return body
