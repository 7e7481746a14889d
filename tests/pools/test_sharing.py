import os
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from pagecrawl.pools.processes import ProcessPool
from pagecrawl.pools.sharing import SharedResults
from tests.commands import wait_until


def test_results_that_are_left_during_a_send_go_with_the_next_and_nobody_waits():
    sent, sending, may_go_on = [], threading.Event(), threading.Event()

    def send(message):
        sending.set()
        assert may_go_on.wait(10)
        sent.append(message)

    results = SharedResults(SimpleNamespace(put=send))
    first = threading.Thread(target=results.put, args=("a",))
    first.start()
    assert sending.wait(10)
    results.put("b")
    results.put("c")
    may_go_on.set()
    first.join()
    assert sent == [["a"], ["b", "c"]]


def test_every_job_ends_though_some_results_cannot_be_sent():
    with closing(ProcessPool(1, os.getpid, threads=8)) as pool:
        good = [pool.apply_async(bytes, (100_000,)) for _ in range(50)]
        bad = [pool.apply_async(memoryview, (b"",)) for _ in range(50)]
        for job in bad:
            with pytest.raises(RuntimeError, match=r"cannot send its results.*memoryview"):
                job.get(30)
        wait_until(lambda: all(job.ready() for job in good))
