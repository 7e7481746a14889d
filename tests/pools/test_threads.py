import os
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from pagecrawl.pools.processes import ProcessPool
from pagecrawl.pools.threads import SharedResults
from tests.commands import wait_until

WAIT_FOR_THE_OTHERS = "__import__('threading').meeting.wait(30)"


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


def test_a_widened_pool_runs_jobs_side_by_side_and_stays_wide_when_rebuilt():
    meet = "import threading; threading.meeting = threading.Barrier(3)"
    with closing(ProcessPool(1, exec, (meet,), threads=None)) as pool:
        for change in (pool.widen, pool.rebuild):
            change()
            jobs = [pool.apply_async(eval, (WAIT_FOR_THE_OTHERS,)) for _ in range(3)]
            assert {job.get(60) for job in jobs} == {0, 1, 2}


def test_every_job_ends_though_some_results_cannot_be_sent():
    with closing(ProcessPool(1, os.getpid, threads=8)) as pool:
        good = [pool.apply_async(bytes, (100_000,)) for _ in range(50)]
        bad = [pool.apply_async(memoryview, (b"",)) for _ in range(50)]
        for job in bad:
            with pytest.raises(RuntimeError, match=r"cannot send its results.*memoryview"):
                job.get(30)
        wait_until(lambda: all(job.ready() for job in good))
