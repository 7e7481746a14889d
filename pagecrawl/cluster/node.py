"""A node: Celery's worker, with one task, and a thread that reports on it."""

import logging
import signal
import socket
import threading
import uuid
import warnings
from contextlib import closing, suppress
from typing import Any

from celery import signals
from celery.worker import state
from kombu.transport.virtual.base import QoS

import pagecrawl.fetch.transport  # noqa: F401 (once, and not in each process during its first job)
from pagecrawl.cluster import roster
from pagecrawl.cluster.app import QUEUE, RENDER_QUEUE, TASK, make_app
from pagecrawl.cluster.broker import FAULTS, Broker, BrokerClock
from pagecrawl.cluster.runner import JobRunner
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.version import VERSION

UPLOAD_SECONDS = 30.0

_WORKER_SETTINGS = {
    # Together: take a job only for a process that is free, and leave the rest to other nodes.
    "task_acks_late": True,
    "worker_prefetch_multiplier": 1,
    "worker_enable_prefetch_count_reduction": False,
    "worker_enable_remote_control": False,
    "worker_disable_rate_limits": True,
    "worker_lost_wait": 1.0,
    "broker_connection_retry_on_startup": True,
    "broker_connection_max_retries": None,
}

log = logging.getLogger(__name__)


class Node:
    """`browser` is the path of its Chromium, if it has one."""

    def __init__(
        self, broker: Broker, processes: int, ca_bundle: str | None, browser: str | None = None
    ) -> None:
        self._broker = broker
        self._processes = processes
        self._ca_bundle = ca_bundle
        self._browser = browser
        mark = roster.BROWSER_MARK if browser else ""
        self._name = f"{uuid.uuid4().hex[:12]}@{socket.gethostname()}{mark}"
        self._reporter = threading.Thread(target=self._report, daemon=True)
        self._ended = threading.Event()
        self._stopped_by: signal.Signals | None = None

    def run(self) -> signal.Signals:
        """Take jobs until a signal says to stop, and return that signal."""
        with self._broker.explaining_faults(), closing(self._broker.client()) as client:
            client.ping()
        signals.setup_logging.connect(_leave_logging_alone)
        signals.task_failure.connect(_log_failure)
        signals.worker_ready.connect(self._on_ready)
        signals.worker_shutting_down.connect(self._on_signal)
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", module="celery")  # they name Celery's options
                self._worker().start()
        finally:
            self._ended.set()
            if self._reporter.is_alive():
                self._reporter.join()
        if self._stopped_by is None:
            raise PagecrawlError("Celery's worker stopped on an error that it cannot recover from")
        return self._stopped_by

    def _worker(self) -> Any:
        app = make_app(self._broker, UPLOAD_SECONDS)
        app.conf.update(_WORKER_SETTINGS)
        app.set_current()
        # On losing Redis, Celery would write the jobs in hand, cookies and all, to a file.
        QoS.restore_at_shutdown = False
        for builtin in list(app.tasks):
            app.tasks.unregister(builtin)
        runner = JobRunner(self._broker, self._ca_bundle, self._browser)

        def load_page(settings: bytes, requests: bytes, start_by: float) -> bytes:
            return runner.load_page(settings, requests, start_by)

        app.task(load_page, name=TASK, shared=False, lazy=False)
        return app.Worker(
            hostname=self._name,
            concurrency=self._processes,
            queues=[QUEUE, RENDER_QUEUE] if self._browser else [QUEUE],
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )

    def _on_ready(self, **_: object) -> None:
        self._reporter.start()

    def _on_signal(self, sig: str, **_: object) -> None:
        self._stopped_by = signal.Signals[sig]

    def _report(self) -> None:
        client = self._broker.client()
        clock = BrokerClock(client)
        said = None
        while True:
            try:
                now = clock.now()
                processes = 0 if self._stopped_by else self._processes
                report = roster.Report(VERSION, processes, list(state.requests), now)
                roster.write_report(client, self._name, report)
                news = f"ready: {self._processes} processes take jobs from {self._broker.name}"
            except FAULTS as fault:
                news = f"{self._broker.explain(fault)}; trying again"
            if news != said:
                log.info("%s", said := news)
            if self._ended.wait(roster.REPORT_SECONDS):
                break
        with suppress(*FAULTS):
            roster.withdraw_report(client, self._name)


def _leave_logging_alone(**_: object) -> None:
    """With this connected, Celery prints no log. Its log quotes messages, cookies and all."""


def _log_failure(exception: BaseException, **_: object) -> None:
    log.warning("a job failed: %s", type(exception).__name__)
