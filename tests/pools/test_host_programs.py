"""The pool inside other people's programs, and on a machine that is short of something."""

import multiprocessing.queues
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import pytest
import werkzeug

from pagecrawl import PagecrawlError, crawl
from pagecrawl.model.records import Response, Visit
from pagecrawl.pools import passes
from pagecrawl.pools.processes import ProcessPool
from tests.commands import pagecrawl, started, wait_until
from tests.pools.test_processes import SIGNING_IN, each_start_method, is_alive, signed_in

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory limits")


def output_of(script, *arguments):
    Path("script.py").write_text(dedent(script))
    done = subprocess.run(
        [sys.executable, "script.py", *arguments], capture_output=True, text=True, timeout=100
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@pytest.mark.parametrize(
    "module, pool",
    [
        ("multiprocessing", "multiprocessing.get_context('fork').Pool(1)"),
        ("multiprocessing", "multiprocessing.get_context('spawn').Pool(1)"),
        ("concurrent.futures", "concurrent.futures.ProcessPoolExecutor(1)"),
        ("billiard", "billiard.Pool(1)"),  # what runs Celery's tasks
    ],
)
def test_a_crawl_runs_in_another_pools_worker_after_one_in_its_parent(site, module, pool):
    pytest.importorskip(module)
    script = f"""
        import sys, {module}, pagecrawl

        def count(url):
            return len(list(pagecrawl.crawl(url, processes=2)))

        if __name__ == "__main__":
            print(count(sys.argv[1]), flush=True)
            with {pool} as pool:
                print(*pool.map(count, sys.argv[1:]))
    """
    assert output_of(script, site.page("/", site.page("/a"))) == ["2", "2"]


def test_a_proxy_variable_set_between_two_crawls_is_used(site, make_site, monkeypatch):
    seed, proxy = site.page("/", body="direct"), make_site()
    assert len(list(crawl(seed, processes=1))) == 1
    proxy.fallback = lambda request: werkzeug.Response("proxied", content_type="text/html")
    monkeypatch.setenv("http_proxy", proxy.origin)
    assert ["proxied" in page.html for page in crawl(seed, processes=1)] == [True]


def test_the_programs_own_pools_are_as_they_would_have_been():
    script = """
        import multiprocessing, os, signal, sys

        def state():
            return len(signal.pthread_sigmask(signal.SIG_BLOCK, [])), os.environ["LATE"]

        if __name__ == "__main__":
            from pagecrawl.pools.processes import ProcessPool

            ProcessPool(1, os.getpid).close()
            os.environ["LATE"] = "seen"
            multiprocessing.set_start_method("forkserver")
            with multiprocessing.Pool(1) as pool:
                print(*pool.apply(state))
    """
    assert output_of(script) == ["0", "seen"]


def test_a_dropped_pool_leaves_no_process_even_with_a_job_under_way():
    pool = ProcessPool(2, *SIGNING_IN)
    pool.apply_async(signal.pause, ())
    pids = signed_in(2)
    del pool
    assert not any(map(is_alive, pids))


@each_start_method
def test_the_interpreter_exits_over_an_open_pool_with_results_under_way(start_method):
    script = f"""
        import glob, time
        from pagecrawl.pools.processes import ProcessPool

        pool = ProcessPool(2, exec, {SIGNING_IN[1]!r}, start_method={start_method!r}, threads=2)
        while len(glob.glob("*.pid")) < 2:
            time.sleep(0.01)
        results = [pool.apply_async(bytes, (500_000,)) for _ in range(200)]
        results[3].wait()
    """
    assert output_of(script) == []
    assert not any(map(is_alive, signed_in(2)))


def test_threads_share_a_result_queue_that_has_no_write_lock_as_on_windows(monkeypatch):
    get_state = multiprocessing.queues.SimpleQueue.__getstate__
    monkeypatch.setattr(
        multiprocessing.queues.SimpleQueue, "__getstate__", lambda q: (*get_state(q)[:3], None)
    )
    with closing(ProcessPool(1, os.getpid, threads=8)) as pool:
        results = [pool.apply_async(bytes, (300_000,)) for _ in range(100)]
        assert {len(result.get(20)) for result in results} == {300_000}


def test_a_pass_reads_few_large_pages_ahead_however_well_they_compress(monkeypatch):
    monkeypatch.setattr(passes, "SECONDS_BEFORE_POOL", -1)
    page = Visit("http://a.test/", "page", response=Response(200, packed=b"x", size=30_000_000))
    read = []
    pages = (read.append(page) or page for _ in range(24))
    ahead = [len(read) - done for done, _ in enumerate(passes.map_on_pool(len, pages, processes=2))]
    assert (len(ahead), max(ahead)) == (24, 2)


@pytest.mark.parametrize("allowed", [0, 1, 2])
def test_a_pool_whose_own_threads_cannot_start_leaves_nothing(monkeypatch, allowed):
    children, start, turns = multiprocessing.active_children(), threading.Thread.start, [allowed]

    def start_or_refuse(thread):
        turns[0] -= 1
        if turns[0] < 0:
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_or_refuse)
    with pytest.raises(PagecrawlError, match=r"no more threads.*processes=0"):
        ProcessPool(2, os.getpid)
    assert set(multiprocessing.active_children()) <= set(children)


def test_a_worker_that_is_refused_more_threads_goes_on_with_those_that_it_has():
    refuse = "import threading; threading.stack_size(2**60)"
    with closing(ProcessPool(1, exec, (refuse,), threads=8)) as pool:
        jobs = [pool.apply_async(threading.get_ident, ()) for _ in range(20)]
        assert len({job.get(30) for job in jobs}) == 1


@linux_only
def test_a_result_that_does_not_fit_in_memory_is_an_error_and_no_hang():
    script = """
        import os, resource
        from pagecrawl import PagecrawlError
        from pagecrawl.pools.processes import ProcessPool

        pool = ProcessPool(1, os.getpid)
        pool.apply_async(os.getpid, ()).get()
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**24, used + 2**24))
        pool.apply_async(bytes, (2**27,))
        try:
            while not pool.broken():
                pool.wait(0.01)
        except PagecrawlError as error:
            print(error)
    """
    assert output_of(script) == ["out", "of", "memory"]


def test_a_command_that_runs_out_of_memory_says_so_in_one_line(monkeypatch):
    monkeypatch.setattr("pagecrawl.cli.cache.run", lambda args: bytes(2**62))
    assert pagecrawl("cache", "info", "folder") == (1, "", "pagecrawl: out of memory\n")


def test_a_closed_terminal_leaves_no_half_written_file():
    stalled_export = """
        import os, sys, time
        import pagecrawl.cli.cache
        from pagecrawl.model.output import open_output
        from pagecrawl.pools.processes import ProcessPool

        def run(args):
            pool = ProcessPool(1, os.getpid)
            with open_output("out/pages.jsonl"):
                print(pool.apply_async(os.getpid, ()).get(), flush=True)
                while True:  # a signal just before one long sleep would wait for its end
                    time.sleep(0.01)

        pagecrawl.cli.cache.run = run
        sys.exit(pagecrawl.cli.main())
    """
    os.mkdir("out")
    with started("cache", "info", "folder", program=("-c", dedent(stalled_export))) as process:
        worker = int(process.stdout.readline())
        assert os.listdir("out")
        os.killpg(process.pid, signal.SIGHUP)
        assert process.communicate() == ("", "")
    assert (process.returncode, os.listdir("out")) == (129, [])
    wait_until(lambda: not is_alive(worker))
