"""A node: Celery's worker takes its messages, a Pool runs their jobs, and a thread reports."""

import logging
import signal
import socket
import threading
import time
import uuid
import warnings
from contextlib import closing, suppress
from typing import Any

from kombu.transport.virtual.base import QoS

from pagecrawl.cluster import heartbeats
from pagecrawl.cluster.app import TASK, make_app, queue_of
from pagecrawl.cluster.broker import FAULTS, Broker, BrokerClock
from pagecrawl.cluster.connection import send_replies
from pagecrawl.cluster.messages import read_jobs
from pagecrawl.cluster.runner import JobRunner
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.version import VERSION

UPLOAD_SECONDS = 30.0
POLL_SECONDS = 0.1
GATHER_SECONDS_A_JOB = 0.00005  # the more jobs run, the more replies share a trip to Redis
MAX_GATHER_SECONDS = 0.005

log = logging.getLogger(__name__)


class Node:
    def __init__(self, broker: Broker, runner: JobRunner, has_browser: bool) -> None:
        self._broker = broker
        self._runner = runner
        mark = heartbeats.BROWSER_MARK if has_browser else ""
        self._name = f"{uuid.uuid4().hex[:12]}@{socket.gethostname()}{mark}"
        self._client = broker.client(UPLOAD_SECONDS)
        self._held: set[str] = set()
        self._heart = threading.Thread(target=self._send_heartbeats, daemon=True)
        self._ended = threading.Event()
        self._signals: list[int] = []

    def run(self) -> int:
        """Take jobs until a signal says to stop, and return it. A second one cuts the jobs off."""
        with self._broker.explaining_faults(), closing(self._broker.client()) as client:
            client.ping()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)
        consumer = threading.Thread(target=self._worker().start, daemon=True)
        consumer.start()
        try:
            while not self._signals or (self._runner.running and len(self._signals) == 1):
                if not consumer.is_alive():
                    raise PagecrawlError("Celery's worker stopped on an error")
                self._relay_replies()
        finally:
            self._ended.set()
            if self._heart.is_alive():
                self._heart.join()
        return self._signals[0]

    def _worker(self) -> Any:
        """Its one task only hands the jobs to the runner, so it needs no pool of its own."""
        app = make_app(self._broker)
        app.conf.update(task_queues=[queue_of(self._name)], task_acks_late=True)
        app.set_default()
        # Celery's log quotes messages, cookies and all, and its warnings name Celery's options.
        for name in ("celery", "kombu"):
            logging.getLogger(name).addHandler(logging.NullHandler())
        warnings.filterwarnings("ignore", module="celery")
        # On losing Redis, Celery would write the jobs in hand to a file.
        QoS.restore_at_shutdown = False
        for builtin in list(app.tasks):
            app.tasks.unregister(builtin)
        clock = BrokerClock(self._broker.client())

        def load_pages(settings: object, rows: object) -> None:
            # A message that this raises on is dropped, and a heartbeat tells its coordinator.
            settings, jobs = read_jobs(settings, rows)
            jobs = [job._replace(start_by=clock.to_local(job.start_by)) for job in jobs]
            self._held.update([job.id for job in jobs])
            self._runner.add(settings, jobs)

        app.task(load_pages, name=TASK, shared=False, lazy=False, ignore_result=True)
        return app.WorkController(
            hostname=self._name,
            pool="solo",
            ready_callback=lambda consumer: self._heart.start(),
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )

    def _relay_replies(self) -> None:
        self._runner.pool.wait(POLL_SECONDS)
        time.sleep(min(MAX_GATHER_SECONDS, GATHER_SECONDS_A_JOB * len(self._runner.running)))
        replies = self._runner.collect()
        with suppress(*FAULTS):  # their jobs are not at fault, and will be sent again
            send_replies(self._client, replies)
        self._held.difference_update(replies)

    def _on_signal(self, number: int, frame: object) -> None:
        self._signals.append(number)
        self._runner.is_stopping = True

    def _send_heartbeats(self) -> None:
        client = self._broker.client()
        clock = BrokerClock(client)
        slots, said = self._runner.pool.slots, None
        while True:
            try:
                now, held = clock.now(), list(self._held)
                beat = heartbeats.Heartbeat(VERSION, 0 if self._signals else slots, held, now)
                heartbeats.send(client, self._name, beat)
                news = f"ready: up to {slots} requests at once, for jobs from {self._broker.name}"
            except FAULTS as fault:
                news = f"{self._broker.explain(fault)}; trying again"
            if news != said:
                log.info("%s", said := news)
            if self._ended.wait(heartbeats.INTERVAL_SECONDS):
                break
        with suppress(*FAULTS):
            client.hdel(heartbeats.KEY, self._name)
