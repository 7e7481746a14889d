"""Running a function over a stream of items, such as a crawl file's pages, on the Pool."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any, TypeVar

from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import Rendering, Response
from pagecrawl.pools.processes import ProcessPool, cores

Item = TypeVar("Item")
Value = TypeVar("Value")

CHUNK_SIZE = 8
CHUNK_BYTES = 2 * 2**20
MAX_SUBMITTED_BYTES = 48 * 2**20  # the chunk that passes this is the last to be submitted
SECONDS_BEFORE_POOL = 0.1
MAX_REBUILDS = 3

_function: Callable[[Any], Any]


def size_of(item: object) -> int:
    """The bytes of text in an item, or in the tuples and lists in it. Bodies count unpacked."""
    if isinstance(item, Response):
        return item.size + size_of(item.rendering)
    if isinstance(item, Rendering):
        return item.size
    if isinstance(item, tuple | list):
        return sum(map(size_of, item))
    return len(item) if isinstance(item, bytes | str) else 0


def map_on_pool(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    *,
    processes: int | None = None,
    progress: str | None = None,
    total: int | None = None,
) -> Iterator[Value]:
    """`map`, in order and in bounded memory.

    `function` must pickle, and reaches each worker once. `processes` is one a core by default,
    and 0 for none. `progress` labels a bar, shown if standard error is a terminal.
    """
    values = _map(function, iter(items), cores() if processes is None else processes)
    return with_progress(values, progress, total)


def with_progress(items: Iterable[Item], label: str | None, total: int | None) -> Iterator[Item]:
    """With a bar, if there is a label and standard error is a terminal."""
    if label is None or not (sys.stderr and sys.stderr.isatty()):
        return iter(items)
    from tqdm import tqdm  # a tenth of a command's start-up

    return iter(tqdm(items, label, total, unit=" pages", leave=False))


def batches(
    items: Iterable[Item], most: int, size: Callable[[Item], int], most_size: int
) -> Iterator[list[Item]]:
    """Each ends at `most` items, or with the one that brings it to `most_size`."""
    batch, filled = [], 0
    for item in items:
        batch.append(item)
        filled += size(item)
        if len(batch) == most or filled >= most_size:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


def _map(
    function: Callable[[Item], Value], items: Iterator[Item], processes: int
) -> Iterator[Value]:
    # A small pass is over before a Pool could start.
    pool_at = time.monotonic() + SECONDS_BEFORE_POOL
    for item in items:
        yield function(item)
        if processes and time.monotonic() > pool_at:
            yield from _map_chunks(function, items, processes)


def _map_chunks(
    function: Callable[[Item], Value], items: Iterator[Item], processes: int
) -> Iterator[Value]:
    chunks = batches(items, CHUNK_SIZE, size_of, CHUNK_BYTES)
    submitted: deque[tuple[list[Item], int, Any]] = deque()  # each with its size and its result
    rebuilds = 0

    def has_room() -> bool:
        held = sum(size for _, size, _ in submitted)
        return len(submitted) < 2 * pool.capacity and held < MAX_SUBMITTED_BYTES

    def submit(chunk: list[Item]) -> None:
        submitted.append((chunk, size_of(chunk), pool.apply_async(_apply, (chunk,))))

    # The readers that the first items took are imported once, and not by each worker.
    readers = [name for name in list(sys.modules) if name.startswith("pagecrawl.content.")]
    preload = (__name__, *readers)
    with closing(ProcessPool(processes, _start_worker, (function,), preload=preload)) as pool:
        while True:
            while has_room() and (chunk := next(chunks, None)):
                submit(chunk)
            if not submitted:
                return
            oldest, _, result = submitted[0]
            pool.wait(0 if result.ready() else 0.1)
            if result.ready():
                submitted.popleft()
                yield from result.get()
                rebuilds = 0
            elif pool.broken():
                if (rebuilds := rebuilds + 1) > MAX_REBUILDS:
                    raise PagecrawlError(f"a worker keeps dying near {oldest[0]!r:.200}")
                pool.rebuild()
                for _ in range(len(submitted)):
                    submit(submitted.popleft()[0])


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function


def _apply(chunk: list[Any]) -> list[Any]:
    return [_function(item) for item in chunk]
