"""One crawl's dealings with Celery and Redis. Any of them may raise one of broker.FAULTS."""

import uuid
from contextlib import suppress
from itertools import count
from typing import Any

from pagecrawl.cluster import roster
from pagecrawl.cluster.app import LEFTOVER_SECONDS, QUEUE, RENDER_QUEUE, TASK, make_app
from pagecrawl.cluster.broker import FAULTS, Broker, BrokerClock


class ClusterConnection:
    def __init__(self, broker: Broker) -> None:
        self._client = broker.client()
        self.clock = BrokerClock(self._client)
        self._app = make_app(broker)
        self._task = self._app.signature(TASK)
        self._crawl = uuid.uuid4().hex
        self._numbers = count()
        self._announcements = self._client.pubsub()
        self._producer: Any = None
        self._spent: list[str] = []  # jobs whose results are yet to be removed

    def connect(self) -> None:
        self.disconnect()
        self._announcements.psubscribe(self._key(f"{self._crawl}.*"))
        self._producer = self._app.amqp.Producer(self._app.connection_for_write())

    def disconnect(self) -> None:
        self._announcements.reset()
        self._client.connection_pool.disconnect()
        self._app.backend.client.connection_pool.disconnect()
        if producer := self._producer:
            self._producer = None
            with suppress(*FAULTS):
                producer.connection.release()

    def new_job(self) -> Any:
        """Celery's AsyncResult for a job that is yet to be sent."""
        return self._app.AsyncResult(f"{self._crawl}.{next(self._numbers)}")

    def send(self, job: str, args: tuple[Any, ...], time_limit: float, renders: bool) -> None:
        self._task.apply_async(
            args,
            task_id=job,
            queue=RENDER_QUEUE if renders else QUEUE,
            producer=self._producer,
            time_limit=time_limit,
            # Each of these two would cost time for every job.
            argsrepr="",
            declare=[],
        )

    def announced(self, timeout: float) -> list[str]:
        """The jobs that are said to have ended. Sleeps until there is one, or for `timeout`."""
        jobs = []
        while message := self._announcements.get_message(timeout=timeout):
            timeout = 0
            if message["type"] == "pmessage":
                jobs.append(message["channel"].removeprefix(self._key("")).decode())
        return jobs

    def reports(self) -> dict[str, roster.Report]:
        return roster.read_reports(self._client, self.clock.now())

    def forget(self, job: str) -> None:
        self._spent.append(job)

    def tidy(self) -> None:
        """Remove the forgotten results, and see that no job stays queued for good."""
        with self._client.pipeline(transaction=False) as commands:
            if self._spent:
                commands.delete(*map(self._key, self._spent))
            for queue in (QUEUE, RENDER_QUEUE):
                commands.expire(queue, LEFTOVER_SECONDS)
            commands.execute()
        self._spent.clear()

    def close(self) -> None:
        self.disconnect()
        self._app.close()

    def _key(self, job: str) -> bytes:
        return bytes(self._app.backend.task_keyprefix) + job.encode()
