"""The command's way to start workers. Each test has a process of its own, with no threads."""

import os
import signal
import sys
from pathlib import Path

import pytest

from tests.commands import started, wait_until
from tests.pools.test_host_programs import output_of
from tests.pools.test_processes import SIGNING_IN, is_alive, signed_in

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")

OPENING = f"""
        import glob, os, signal, sys, time
        from pagecrawl import PagecrawlError
        from pagecrawl.pools.processes import ProcessPool

        def forked(processes, preload=()):
            arguments = processes, exec, {SIGNING_IN[1]!r}
            return ProcessPool(*arguments, start_method="fork", preload=preload)

        def until(condition):
            while not condition():
                time.sleep(0.01)
"""


def test_the_workers_modules_are_imported_once_and_not_by_the_parent():
    Path("heavy.py").write_text("print('imported', flush=True)")
    script = """
        sys.path.append(".")
        pool = forked(3, ["heavy"])
        jobs = [pool.apply_async(exec, ("import heavy",)) for _ in range(30)]
        print(len([job.get() for job in jobs]), "heavy" in sys.modules)
    """
    assert output_of(OPENING + script) == ["imported", "30", "False"]


def test_a_module_that_cannot_be_imported_is_named():
    script = """
        try:
            until(forked(2, ["no_such_module"]).broken)
        except PagecrawlError as error:
            print(error)
    """
    assert "'no_such_module'" in output_of(OPENING + script)


@pytest.mark.parametrize("victim", ["os.getpid", "os.getppid"], ids=["worker", "server"])
def test_any_death_breaks_the_pool_and_ends_its_workers(victim):
    script = f"""
        pool = forked(3)
        until(lambda: len(glob.glob("*.pid")) == 3)
        print(*glob.glob("*.pid"))
        os.kill(pool.apply_async({victim}, ()).get(), signal.SIGKILL)
        until(pool.broken)
    """
    assert len(output_of(OPENING + script)) == 3
    wait_until(lambda: not any(map(is_alive, signed_in(3))))


def test_a_worker_that_is_stuck_still_ends_with_the_parent():
    script = OPENING + "\n        pool = forked(1)\n        time.sleep(100)"
    with started(program=("-c", "if True:" + script)) as process:
        (worker,) = signed_in(1)
        os.kill(worker, signal.SIGSTOP)
        process.kill()
        wait_until(lambda: not is_alive(worker))
