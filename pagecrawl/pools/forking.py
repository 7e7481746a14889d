"""The quick way to start a Pool's workers: from a fork server that is itself forked.

It imports what only workers need, and forks them, while the parent imports its own modules and
opens the crawl file. The standard fork server has to start a new Python first, which makes the
`postgresql` workload take 18% longer.
"""

import multiprocessing
from collections.abc import Callable, Sequence
from importlib import import_module
from multiprocessing.connection import Pipe, wait
from multiprocessing.context import ForkProcess

from pagecrawl.pools.starting import children_allowed, leave_signals_to_parent

STOP_SECONDS = 1.0
# A crawl begins with one request at a time, and the first worker makes those sooner while no
# others are being forked.
HEAD_START_SECONDS = 0.03


class ForkedServer(ForkProcess):
    """To the Pool it stands for all the workers, for it ends with the first of them that does."""

    def __init__(
        self,
        work: Callable[[], None],
        count: int,
        preload: Sequence[str],
        report_fault: Callable[[Exception], None],
    ) -> None:
        super().__init__()
        self._work = work
        self._count = count
        self._preload = preload
        self._report_fault = report_fault
        self._told_to_stop, self._tell_to_stop = Pipe(duplex=False)

    def run(self) -> None:
        leave_signals_to_parent()
        parent = multiprocessing.parent_process()
        assert parent is not None
        workers: list[ForkProcess] = []
        try:
            for module in self._preload:
                import_module(module)
            with children_allowed():
                workers.append(self._start_worker())
                self._told_to_stop.poll(HEAD_START_SECONDS)
                while len(workers) < self._count and not self._told_to_stop.poll():
                    workers.append(self._start_worker())
            wait([self._told_to_stop, parent.sentinel, *(each.sentinel for each in workers)])
        except Exception as error:
            self._report_fault(error)
        for worker in workers:
            worker.kill()
        for worker in workers:
            worker.join()

    def _start_worker(self) -> ForkProcess:
        worker = ForkProcess(target=self._work, daemon=True)
        worker.start()
        return worker

    def terminate(self) -> None:
        self._tell_to_stop.send_bytes(b"")

    def kill(self) -> None:
        """The workers first, since one that is stuck would not notice that its parent is gone."""
        self.terminate()
        self.join(STOP_SECONDS)
        super().kill()
