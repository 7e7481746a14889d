"""multiprocessing.Pool, with the changes that need its private attributes. They stand only here.

Pool cannot be trusted after a worker's death (its job is lost, and it may have held a queue's
lock), and its terminate() can hang while results are in flight. So this Pool never replaces a
worker, says when one is gone, and can be torn down in any state.
"""

import multiprocessing.pool
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

JOIN_SECONDS = 1.0
NICENESS = 5  # where cores are scarce, the parent, which all workers wait for, goes first


class DisposablePool(multiprocessing.pool.Pool):
    _pool: list[Any]
    _cache: dict[int, Any]
    _inqueue: Any
    _outqueue: Any
    _change_notifier: Any
    _terminate: Any
    _worker_handler: Any
    _task_handler: Any
    _result_handler: Any

    def __init__(
        self,
        processes: int,
        threads: int,
        initializer: Callable[..., None],
        initargs: tuple[Any, ...],
        context: Any,
    ) -> None:
        self._threads = threads
        self._size = processes
        super().__init__(processes, initializer, initargs, context=context)

    def Process(self, context: Any, target: Any, args: tuple[Any, ...]) -> Any:  # type: ignore[override]
        return context.Process(target=_work, args=(target, self._threads, *args[:4]))

    def _repopulate_pool(self) -> None:
        super()._repopulate_pool()  # type: ignore[misc]
        self._workers = list(self._pool)
        self._processes = 0  # the number that Pool's supervising thread tops the workers up to

    def _get_sentinels(self) -> list[Any]:
        # Pool would also wake that thread for every result, to poll each worker for nothing.
        return [self._change_notifier._reader]

    def pids(self) -> list[int]:
        return [worker.pid for worker in self._workers]

    def lost_a_worker(self) -> bool:
        # The supervising thread waits on the workers' sentinels, and takes the dead off this list.
        return len(self._pool) < self._size

    def dispose(self) -> None:
        self._terminate.cancel()
        self._cache.clear()  # or a job that is half sent would become ready, with a broken pipe
        self._state = terminate = "TERMINATE"
        for worker in self._workers:
            worker.kill()
        self._task_handler._state = self._result_handler._state = terminate
        # With these ends closed too, a thread stuck in a half-sent message gets an error.
        self._inqueue._reader.close()
        self._outqueue._writer.close()
        self._worker_handler._state = terminate
        self._change_notifier.put(None)
        self._worker_handler.join(JOIN_SECONDS)
        for worker in self._workers:
            worker.join(JOIN_SECONDS)
        if self._outqueue._wlock is not None:
            with suppress(ValueError):  # nobody died holding it
                self._outqueue._wlock.release()
        self._task_handler.join(JOIN_SECONDS)
        self._result_handler.join(JOIN_SECONDS)


def _work(
    take_jobs: Callable[[Any, Any], None],
    threads: int,
    inqueue: Any,
    outqueue: Any,
    initializer: Callable[..., None],
    initargs: tuple[Any, ...],
) -> None:
    """A worker's life. Each thread runs Pool's own job loop, so no job waits for another."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # and so is whatever handler a fork brought along
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    # The job loop closes these as it starts, which two threads must not do at once.
    inqueue._writer.close()
    outqueue._reader.close()
    initializer(*initargs)

    def serve() -> None:
        try:
            take_jobs(inqueue, outqueue)
        finally:
            os._exit(1)  # the parent is gone, or must hear that this thread's job is

    for _ in range(threads - 1):
        threading.Thread(target=serve, daemon=True).start()
    serve()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
