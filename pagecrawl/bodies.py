"""Bodies travel and rest compressed: a worker packs each one once."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

from pagecrawl.errors import PagecrawlError

LEVEL = 3


def pack(body: bytes) -> bytes:
    return zstd.compress(body, LEVEL)


def unpack(packed: bytes) -> bytes:
    try:
        return zstd.decompress(packed)
    except zstd.ZstdError as error:
        raise PagecrawlError(f"a stored body is damaged: {error}") from None
