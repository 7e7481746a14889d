"""The records of a WARC file, one after another, and past any damage.

warcio reads a record's header. Its own iterator is not used, because that ends at the first
damaged record, and takes a cut one for whole.
"""

import hashlib
import io
import re
import zlib
from base64 import b32encode
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, BinaryIO, NamedTuple

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

PIECE_SIZE = 256 * 1024
MAX_HEADER_SIZE = 2**20
WARC_MAGIC = b"WARC/"
GZIP_MAGIC = b"\x1f\x8b\x08"
_FIRST_LINE = re.compile(rb"WARC/\d\.\d+\r?\n")


class Damaged(Exception):
    """The record cannot be trusted."""


class Cut(Damaged):
    """The data ends within the record."""


class Block(io.RawIOBase):
    """A record's content."""

    def __init__(self, stream: BinaryIO, length: int, digest: str) -> None:
        self.left = length
        self._stream = stream
        algorithm, _, self._digest = digest.lower().rstrip("=").partition(":")
        self._hash = hashlib.new(algorithm) if algorithm in ("md5", "sha1", "sha256") else None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._stream.read(min(len(buffer), self.left))
        if self.left and not piece:
            raise Cut
        self.left -= len(piece)
        if self._hash:
            self._hash.update(piece)
        buffer[: len(piece)] = piece
        return len(piece)

    def finish(self) -> None:
        """Read the rest, and raise Damaged unless the record is as its header says."""
        while self.left:
            self.read(min(self.left, PIECE_SIZE))
        if self._stream.readline(2).strip(b"\r\n"):
            raise Damaged
        if self._hash:
            in_base32 = b32encode(self._hash.digest()).decode().lower().rstrip("=")
            spellings = {len(each): each for each in (in_base32, self._hash.hexdigest())}
            if spellings.get(len(self._digest), self._digest) != self._digest:
                raise Damaged


class Record(NamedTuple):
    type: str
    fields: dict[str, str]  # by name, in lower case
    block: Block
    concurrent: tuple[str, ...]  # the ids of the records that were made with it


class Flaws(NamedTuple):
    damaged: int
    is_cut: bool


def read_records(file: BinaryIO, take: Callable[[Record], None]) -> Flaws:
    """`take` must call `block.finish` before it acts on a record, and let Damaged pass."""
    damaged, is_cut = 0, False
    for stream in _sections(file):
        is_lost = False  # whether the way to the next record leads through damage
        while line := stream.readline(PIECE_SIZE):
            if is_lost:  # the record before may have broken off in the middle of a line
                line = line[max(0, line.rfind(WARC_MAGIC)) :]
            if not _starts_record(line):
                if line.strip(b"\r\n\0") and not is_lost:
                    damaged, is_cut, is_lost = damaged + 1, WARC_MAGIC.startswith(line[:5]), True
                continue
            start = stream.tell() if stream.seekable() else None
            try:
                take(_record_at(stream, line))
                is_cut = is_lost = False
            except Damaged as damage:
                damaged, is_cut, is_lost = damaged + 1, isinstance(damage, Cut), True
                if start is not None:  # a wrong length may have swallowed the next records
                    stream.seek(start)
    return Flaws(damaged - is_cut, is_cut)


def is_warc(file: BinaryIO) -> bool:
    """Whether a record starts in the first few sections or lines."""
    for _, stream in zip(range(3), _sections(file), strict=False):
        if any(map(_starts_record, stream.read(PIECE_SIZE).splitlines(keepends=True))):
            return True
    return False


def _starts_record(line: bytes) -> bool:
    return _FIRST_LINE.fullmatch(line) is not None


def _record_at(stream: BinaryIO, first_line: bytes) -> Record:
    header = bytearray(first_line)
    while (line := stream.readline(MAX_HEADER_SIZE)).strip():
        header += line
        if len(header) > MAX_HEADER_SIZE or _starts_record(line):
            raise Damaged
    if not line.endswith(b"\n"):
        raise Cut
    try:
        parsed = ArcWarcRecordLoader().parse_record_stream(
            io.BytesIO(header), known_format="warc", no_record_parse=True
        )
    except ArchiveLoadFailed:
        raise Damaged from None
    pairs = [(name.lower(), value) for name, value in parsed.rec_headers.headers]
    fields = dict(pairs)
    length = fields.get("content-length", "")
    if not (parsed.rec_type and length.isdecimal() and len(length) < 20):
        raise Damaged
    # wget gives a revisit the digest of an empty block, whatever it holds.
    digest = fields.get("warc-block-digest", "") if parsed.rec_type != "revisit" else ""
    concurrent = tuple(value for name, value in pairs if name == "warc-concurrent-to")
    return Record(parsed.rec_type, fields, Block(stream, int(length), digest), concurrent)


def _sections(file: BinaryIO) -> Iterator[BinaryIO]:
    """A plain file is one section. A gzipped one has one for each member that starts a record."""
    start = file.read(PIECE_SIZE)
    file.seek(0)
    if WARC_MAGIC in start and not start.startswith(GZIP_MAGIC):
        yield file
        return
    for _, pieces in groupby(_inflated(file), itemgetter(0)):
        yield io.BufferedReader(_Pieces(piece for _, piece in pieces))


def _inflated(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """The pieces of each member, with the number of their section."""
    section, is_lost = 0, False
    while start := file.read(len(GZIP_MAGIC)):
        position, head = file.seek(-len(start), io.SEEK_CUR), b""
        try:
            pieces = _member(file)
            if (head := next(pieces)) == WARC_MAGIC:
                section, is_lost = section + 1, False
            if is_lost:
                raise zlib.error("these bytes only look like the start of a member")
            yield section, head
            yield from ((section, piece) for piece in pieces)
        except zlib.error:
            if not (head or is_lost):
                section += 1
                yield section, WARC_MAGIC  # a stub, so that the lost record is counted
            is_lost = True
            _seek_member(file, position + 1)


def _seek_member(file: BinaryIO, position: int) -> None:
    """To the next bytes that may start a gzip member, or else to the end."""
    file.seek(position)
    while len(data := file.read(PIECE_SIZE)) >= len(GZIP_MAGIC):
        if (found := data.find(GZIP_MAGIC)) >= 0:
            file.seek(found - len(data), io.SEEK_CUR)
            return
        file.seek(1 - len(GZIP_MAGIC), io.SEEK_CUR)


def _member(file: BinaryIO) -> Iterator[bytes]:
    """First as many bytes as WARC_MAGIC has. The last piece comes only if the checksum holds."""
    inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
    held, is_first = b"", True
    while not inflater.eof:
        data = inflater.unconsumed_tail or file.read(io.DEFAULT_BUFFER_SIZE)
        piece = inflater.decompress(data, len(WARC_MAGIC) if is_first else PIECE_SIZE)
        if not (data or piece):
            if held:
                yield held  # of a file that is gzipped as a whole, this may be many records
            raise zlib.error("the member is cut short")
        if piece and is_first:
            yield piece
            is_first = False
        elif piece:
            yield held
            held = piece
    file.seek(-len(inflater.unused_data), io.SEEK_CUR)
    yield held


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
