import multiprocessing.connection
import os
import signal
import sys
import threading
import time
import weakref
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from pagecrawl import PagecrawlError
from pagecrawl.model.config import START_METHODS, Config
from pagecrawl.pools import passes
from pagecrawl.pools.processes import ProcessPool
from pagecrawl.pools.threads import leave_slot
from pagecrawl.run.run import Run
from tests.commands import started, wait_until

each_start_method = pytest.mark.parametrize("start_method", START_METHODS)
# As a Pool's initializer and its arguments: each worker leaves a file that names it.
SIGNING_IN = exec, ("import os; open(f'{os.getpid()}.pid', 'w').close()",)


def signed_in(count):
    wait_until(lambda: len(list(Path().glob("*.pid"))) == count)
    return [int(path.stem) for path in Path().glob("*.pid")]


def is_alive(pid):
    try:
        os.kill(pid, 0)
        status = Path(f"/proc/{pid}/stat")
        return not status.exists() or ") Z " not in status.read_text()
    except OSError:
        return False


def square_or_die_once(marker, number):
    if number == 50 and not os.path.exists(marker):
        Path(marker).touch()
        os._exit(1)
    return number * number


@each_start_method
@pytest.mark.parametrize("kill", [False, True])
def test_closing_never_hangs_or_leaks_with_large_messages_under_way(start_method, kill):
    threads = set(threading.enumerate())
    with closing(ProcessPool(3, *SIGNING_IN, start_method=start_method, threads=2)) as pool:
        pids = signed_in(3)
        results = [pool.apply_async(bytes, (bytes(500_000),)) for _ in range(200)]
        results[3].wait()
        if kill:
            os.kill(pids[0], signal.SIGKILL)
            wait_until(pool.broken)
    assert not any(map(is_alive, pids))
    wait_until(lambda: set(threading.enumerate()) <= threads, 10)
    assert all(result.successful() for result in results if result.ready())


@each_start_method
def test_a_crawl_outlives_its_workers(site, start_method):
    seed = site.page("/", *(site.page(f"/{number}") for number in range(150)))
    loaded = []
    before = set(multiprocessing.active_children())
    with Run(seed, Config(processes=2, start_method=start_method)) as run:
        first = set(multiprocessing.active_children()) - before
        for visit in run.visits():
            loaded.append(visit.url)
            if len(loaded) == 1:
                victim = next(iter(first))
                os.kill(victim.pid, signal.SIGKILL)
                multiprocessing.connection.wait([victim.sentinel])
        assert first.isdisjoint(multiprocessing.active_children())
    assert len(loaded) == len(set(loaded)) == run.summary()["pages"] == 151


def test_a_slow_job_holds_up_no_other_thread_of_its_worker():
    with closing(ProcessPool(1, *SIGNING_IN, threads=2)) as pool:
        slow = pool.apply_async(time.sleep, (100,))
        assert pool.apply_async(os.getpid, ()).get(30) == signed_in(1)[0]
        assert not slow.ready()


def wait_for_file(name, leaves_slot):
    if leaves_slot:
        leave_slot()
    Path("waiting").touch()
    return wait_until(Path(name).exists)


def test_a_job_that_leaves_its_slot_lets_the_next_one_start():
    with closing(ProcessPool(1, os.getpid)) as pool:
        first = pool.apply_async(wait_for_file, ("second", True))
        pool.apply_async(os.mkdir, ("second",))
        assert first.get(30)


def test_a_job_that_keeps_its_slot_is_alone_in_its_worker():
    with closing(ProcessPool(1, os.getpid)) as pool:
        pool.apply_async(leave_slot, ()).get(30)
        first = pool.apply_async(wait_for_file, ("go", False))
        second = pool.apply_async(os.path.exists, ("go",))
        wait_until(Path("waiting").exists)
        second.wait(0.1)
        Path("go").touch()
        assert first.get(30) and second.get(30)


def test_jobs_that_never_leave_their_slot_run_on_the_main_thread():
    """Where a pass has the whole stack, and signals."""
    with closing(ProcessPool(2, os.getpid)) as pool:
        jobs = [pool.apply_async(signal.signal, (signal.SIGINT, signal.SIG_IGN)) for _ in range(20)]
        assert {job.get(30) for job in jobs} == {signal.SIG_IGN}


def test_a_result_is_not_kept_by_a_pool_that_nobody_waits_on():
    with closing(ProcessPool(1, os.getpid)) as pool:
        first = pool.apply_async(bytes, (100,))
        pool.apply_async(bytes, (100,)).get(30)
        gone = weakref.ref(first)
        del first
        assert gone() is None


def test_workers_that_cannot_start_are_one_error():
    with closing(ProcessPool(1, os._exit, (1,))) as pool:
        wait_until(pool.broken)
        with pytest.raises(PagecrawlError, match="die as they start"):
            pool.rebuild()


@each_start_method
def test_a_script_needs_no_main_guard_and_its_workers_die_with_it(start_method):
    Path("script.py").write_text(
        "import os, time\n"
        "from pagecrawl.pools.processes import ProcessPool\n"
        "print('top', flush=True)\n"
        f"pool = ProcessPool(2, exec, {SIGNING_IN[1]!r}, start_method={start_method!r})\n"
        "pool.apply_async(time.sleep, (100,))\n"
        "pool.apply_async(os.getpid, ()).get()\n"
        "print('ready', flush=True)\n"
        "time.sleep(100)\n"
    )
    with started(program=["script.py"]) as process:
        assert [process.stdout.readline(), process.stdout.readline()] == ["top\n", "ready\n"]
        pids = signed_in(2)
        assert [is_alive(pid) for pid in pids] == [True, True]
        process.kill()
        wait_until(lambda: not any(map(is_alive, pids)), 20)


def test_a_pass_keeps_its_order_and_survives_a_worker(monkeypatch, tmp_path):
    monkeypatch.setattr(passes, "SECONDS_BEFORE_POOL", -1)
    function = partial(square_or_die_once, str(tmp_path / "died"))
    squares = passes.map_on_pool(function, range(200), processes=2)
    assert list(squares) == [number * number for number in range(200)]
    assert (tmp_path / "died").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="batch scheduling is Linux's")
def test_workers_yield_the_cpu_and_the_parent_does_not():
    niceness, policy = os.nice(0), os.sched_getscheduler(0)
    with closing(ProcessPool(1, os.getpid)) as pool:
        assert pool.apply_async(os.nice, (0,)).get(30) == min(niceness + 10, 19)
        workers_policy = pool.apply_async(os.sched_getscheduler, (0,)).get(30)
    assert workers_policy == (os.SCHED_BATCH if policy == os.SCHED_OTHER else policy)
    assert (os.nice(0), os.sched_getscheduler(0)) == (niceness, policy)
