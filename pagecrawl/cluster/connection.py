"""One crawl's dealings with Celery and Redis. Any of them may raise one of broker.FAULTS.

Replies do not wait for the Celery task that brought their jobs: a node appends each to the crawl's
list, and announces that on a channel of the same name. The channel carries no replies, since Redis
drops a subscriber that falls a few large bodies behind.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from pagecrawl.cluster import heartbeats
from pagecrawl.cluster.app import TASK, make_app, queue_of
from pagecrawl.cluster.broker import FAULTS, Broker, BrokerClock
from pagecrawl.cluster.messages import Job

LEFTOVER_SECONDS = 60  # how long Redis keeps what a stopped crawl left there


class ClusterConnection:
    def __init__(self, broker: Broker) -> None:
        self._client = broker.client()
        self.clock = BrokerClock(self._client)
        self._app = make_app(broker)
        crawl = uuid.uuid4().hex[:16]
        self.job_ids = (f"{crawl}.{number}" for number in count())
        self._replies = _replies_key(crawl)
        self._announcements = self._client.pubsub()
        self._producer: Any = None
        self._queues: dict[str, Any] = {}  # by node; those that may hold jobs of this crawl

    def connect(self) -> None:
        self._disconnect()
        self._announcements.subscribe(self._replies)
        self._producer = self._app.amqp.Producer(self._app.connection_for_write())

    def send(self, node: str, settings: bytes, jobs: Sequence[Job]) -> None:
        if node not in self._queues:
            self._queues[node] = queue_of(node)
        self._app.send_task(
            TASK,
            (settings, jobs),
            queue=self._queues[node],
            producer=self._producer,
            ignore_result=True,
            # Each of these two would cost time for every message.
            argsrepr="",
            declare=[],
        )

    def await_replies(self, timeout: float) -> bool:
        """Whether some are announced. Sleeps until that is so, or for `timeout`."""
        announced = False
        while self._announcements.get_message(timeout=0 if announced else timeout):
            announced = True
        return announced

    def take_replies(self) -> list[bytes]:
        with self._client.pipeline() as commands:
            return list(commands.lrange(self._replies, 0, -1).delete(self._replies).execute()[0])

    def read_heartbeats(self) -> dict[str, heartbeats.Heartbeat]:
        return heartbeats.read(self._client, self.clock.now())

    def expire_queues(self, living: Iterable[str]) -> None:
        """See that no job stays queued for good."""
        with self._client.pipeline(transaction=False) as commands:
            for node in self._queues.keys() - living:
                commands.delete(self._queues.pop(node).name)
            for queue in self._queues.values():
                commands.expire(queue.name, LEFTOVER_SECONDS)
            commands.execute()

    def close(self) -> None:
        self._disconnect()
        self._app.close()

    def _disconnect(self) -> None:
        self._announcements.reset()
        self._client.connection_pool.disconnect()
        if producer := self._producer:
            self._producer = None
            with suppress(*FAULTS):
                producer.connection.release()


def send_replies(client: Any, by_job: Mapping[str, bytes]) -> None:
    """A node's side of `take_replies`."""
    by_key = defaultdict(list)
    for job, reply in by_job.items():
        by_key[_replies_key(job.partition(".")[0])].append(reply)
    with client.pipeline(transaction=False) as commands:
        for key, replies in by_key.items():
            commands.rpush(key, *replies).expire(key, LEFTOVER_SECONDS).publish(key, b"")
        commands.execute()


def _replies_key(crawl: str) -> str:
    return f"pagecrawl:replies:{crawl}"
