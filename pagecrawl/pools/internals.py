"""multiprocessing.Pool, with the changes that need its private attributes. They stand only here.

Pool cannot be trusted after a worker's death (its job is lost, and it may have held a queue's
lock), and its terminate() can hang while results are in flight. So this Pool never replaces a
worker, says when one is gone, and can be torn down in any state.
"""

import multiprocessing.pool
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from typing import Any, NamedTuple

from pagecrawl.model.errors import shortage_behind
from pagecrawl.pools.starting import leave_cpu_to_parent, leave_signals_to_parent
from pagecrawl.pools.threads import SharedJobs, SharedResults

JOIN_SECONDS = 1.0


class _Setup(NamedTuple):
    """What a worker needs besides the arguments that Pool gives it."""

    threads: int
    most_threads: int
    widening: Any  # a pipe, which becomes readable when the workers may have `most_threads`
    environment: dict[str, str]  # a fork server has the variables of the time when it started
    fault_pipe: Any  # for the reason why the worker cannot start

    def report_fault(self, error: Exception) -> None:
        cause = shortage_behind(error) or f"{type(error).__name__}: {error}"
        self.fault_pipe.send(f"a worker process cannot start: {cause:.300}")


class DisposablePool(multiprocessing.pool.Pool):
    _pool: list[Any]
    _ctx: Any
    _cache: dict[int, Any]
    _inqueue: Any
    _outqueue: Any
    _change_notifier: Any
    _terminate: Any
    _worker_handler: Any = None
    _task_handler: Any = None
    _result_handler: Any = None

    def __init__(
        self,
        processes: int,
        threads: int,
        most_threads: int,
        initializer: Callable[..., None],
        initargs: tuple[Any, ...],
        preload: Sequence[str],
        context: Any,
    ) -> None:
        self._size = processes
        self._preload = preload
        self._fault: str | None = None
        self._fault_reader, fault_writer = context.Pipe(duplex=False)
        widening, self._widener = context.Pipe(duplex=False)
        self._setup = _Setup(threads, most_threads, widening, dict(os.environ), fault_writer)
        self._workers: list[Any] = []
        try:
            super().__init__(processes, initializer, initargs, context=context)
        except BaseException:
            if self._workers:  # they started, but one of Pool's threads could not
                self.dispose()
            raise
        self._terminate.cancel()  # or terminate() would run when the interpreter exits

    def Process(self, context: Any, target: Any, args: tuple[Any, ...]) -> Any:  # type: ignore[override]
        work = partial(_work, target, self._setup, *args[:4])
        if context.get_start_method() != "fork":
            return context.Process(target=work)
        from pagecrawl.pools.forking import ForkedServer

        return ForkedServer(work, self._size, self._preload, self._setup.report_fault)

    def _setup_queues(self) -> None:
        super()._setup_queues()  # type: ignore[misc]
        self._quick_get = self._receive_result
        self._received: deque[Any] = deque()

    def _receive_result(self) -> Any:
        try:
            while not self._received:
                message = self._outqueue._reader.recv()
                self._received += message if isinstance(message, list) else [message]
            return self._received.popleft()
        except MemoryError as error:
            self._fault = shortage_behind(error)
            raise EOFError from None  # on which Pool's thread ends without a traceback

    def _repopulate_pool(self) -> None:
        if self._ctx.get_start_method() == "fork":
            self._processes = 1  # the server, which forks the workers
        super()._repopulate_pool()  # type: ignore[misc]
        self._workers = list(self._pool)
        self._processes = 0  # the number that Pool's supervising thread tops the workers up to

    def _get_sentinels(self) -> list[Any]:
        # Pool would also wake that thread for every result, to poll each worker for nothing.
        return [self._change_notifier._reader]

    def widen(self) -> None:
        self._widener.send_bytes(b"!")

    def jobs_out(self) -> int:
        return len(self._cache)

    def lost_a_worker(self) -> bool:
        # The supervising thread waits on the workers' sentinels, and takes the dead off this list.
        return len(self._pool) < len(self._workers) or self._fault is not None

    def lasting_fault(self) -> str | None:
        """Why new workers would fare no better than these, if that is known."""
        if self._fault is None and self._fault_reader.poll():
            self._fault = self._fault_reader.recv()
        return self._fault

    def dispose(self) -> None:
        handlers = self._worker_handler, self._task_handler, self._result_handler
        running = [thread for thread in handlers if thread and thread.is_alive()]
        if threading.current_thread() in running:  # the garbage collector runs on any thread
            threading.Thread(target=self.dispose, daemon=True).start()
            return
        self._cache.clear()  # or a job that is half sent would become ready, with a broken pipe
        self._state = "TERMINATE"
        for worker in self._workers:
            worker.kill()
        for thread in reversed(running):
            thread._state = self._state
        # With these ends closed too, a thread stuck in a half-sent message gets an error.
        self._inqueue._reader.close()
        self._outqueue._writer.close()
        self._change_notifier.put(None)
        if self._worker_handler in running:
            self._worker_handler.join(JOIN_SECONDS)
        for worker in self._workers:
            worker.join(JOIN_SECONDS)
        if self._outqueue._wlock is not None:
            with suppress(ValueError):  # nobody died holding it
                self._outqueue._wlock.release()
        for thread in running:
            thread.join(JOIN_SECONDS)
        self.__dict__.pop("_quick_get", None)  # a cycle, which would keep the pipes open


def _work(
    take_jobs: Callable[[Any, Any], None],
    setup: _Setup,
    inqueue: Any,
    outqueue: Any,
    initializer: Callable[..., None],
    initargs: tuple[Any, ...],
) -> None:
    """A worker's life. `take_jobs` is Pool's job loop."""
    leave_signals_to_parent()
    if os.environ != setup.environment:
        os.environ.clear()
        os.environ.update(setup.environment)
    leave_cpu_to_parent()
    # The job loop closes these as it starts, which two threads must not do at once.
    inqueue._writer.close()
    outqueue._reader.close()
    # On Windows the queue has no write lock, and two threads cannot write to one pipe at once.
    outqueue._wlock = outqueue._wlock or threading.Lock()

    def serve() -> None:
        try:
            take_jobs(jobs, results)
        finally:
            os._exit(1)  # so that the parent sees a lost worker, and submits the job again

    jobs, results = SharedJobs(inqueue, setup.threads, serve), SharedResults(outqueue)
    try:
        threading.Thread(target=_follow_parent, args=(setup, jobs), daemon=True).start()
        initializer(*initargs)
    except Exception as error:
        setup.report_fault(error)
        os._exit(1)
    jobs.open()
    serve()


def _follow_parent(setup: _Setup, jobs: SharedJobs) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    if parent.sentinel not in wait([parent.sentinel, setup.widening]):
        jobs.widen(setup.most_threads)
        parent.join()
    os._exit(1)
