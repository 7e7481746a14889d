"""Running a function over a stream of items, such as a crawl file's pages, on the Pool."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any, TypeVar

from pagecrawl.errors import PagecrawlError

Item = TypeVar("Item")
Value = TypeVar("Value")

CHUNK_SIZE = 8
SECONDS_BEFORE_POOL = 0.1
MAX_REBUILDS = 3

_function: Callable[[Any], Any]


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
    values = _map(function, iter(items), _cores() if processes is None else processes)
    if progress is None:
        return values
    from tqdm import tqdm

    return iter(tqdm(values, progress, total, unit=" pages", leave=False, disable=None))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
    from pagecrawl.pools.processes import ProcessPool

    chunks = iter(lambda: list(islice(items, CHUNK_SIZE)), [])
    submitted: deque[tuple[list[Item], Any]] = deque()
    rebuilds = 0
    with closing(ProcessPool(processes, _start_worker, (function,))) as pool:
        while True:
            for chunk in islice(chunks, 2 * pool.capacity - len(submitted)):
                submitted.append((chunk, pool.apply_async(_apply, (chunk,))))
            if not submitted:
                return
            pool.wait(0 if submitted[0][1].ready() else 0.1)
            if submitted[0][1].ready():
                yield from submitted.popleft()[1].get()
                rebuilds = 0
            elif pool.broken():
                if (rebuilds := rebuilds + 1) > MAX_REBUILDS:
                    raise PagecrawlError(f"a worker keeps dying near {submitted[0][0][0]!r:.200}")
                pool.rebuild()
                submitted = deque(
                    (chunk, pool.apply_async(_apply, (chunk,))) for chunk, _ in submitted
                )


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function


def _apply(chunk: list[Any]) -> list[Any]:
    return [_function(item) for item in chunk]
