"""Celery, as coordinators and nodes both set it up."""

import time
from contextlib import suppress
from typing import Any

import redis
from celery import Celery
from celery.backends.redis import RedisBackend
from celery.loaders.base import BaseLoader
from kombu.entity import Queue

from pagecrawl.cluster.broker import ANSWER_SECONDS, Broker
from pagecrawl.model.version import VERSION

TASK = "pagecrawl.load_page"
QUEUE = f"pagecrawl:jobs:{VERSION}"  # so that no job reaches a worker of another version
RENDER_QUEUE = f"{QUEUE}:render"  # only nodes that have a browser take from it
LEFTOVER_SECONDS = 60  # how long Redis keeps what a stopped crawl left there
STORE_PAUSES = (0.0, 0.0, 0.5, 1.0, 1.0)


class Backend(RedisBackend):  # type: ignore[misc]
    """Announces a result without its content, so that a crawl needs only one subscription.

    Celery would subscribe for each job and publish every body a second time, and Redis drops a
    subscriber that falls a few large bodies behind.
    """

    def on_task_call(self, producer: Any, task_id: str) -> None:
        pass

    def store_result(self, *args: Any, **kwargs: Any) -> None:
        """Without Redis a result is dropped: its job is not at fault, and will be sent again."""
        for pause in STORE_PAUSES:
            time.sleep(pause)
            with suppress(redis.ConnectionError):
                super().store_result(*args, **kwargs)
                return

    def set(self, key: bytes, value: bytes, **_: Any) -> None:
        with self.client.pipeline(transaction=False) as commands:
            commands.set(key, value, ex=LEFTOVER_SECONDS).publish(key, b"").execute()


class _NoSettingsModule(BaseLoader):  # type: ignore[misc]
    def read_configuration(self, env: str = "") -> None:
        """CELERY_CONFIG_MODULE is meant for some other program."""


class _App(Celery):  # type: ignore[misc]
    """Celery would let another program's CELERY_BROKER_* variables overrule any setting."""

    def connection_for_read(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_read(self.conf["pagecrawl_broker"], **options)

    def connection_for_write(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_write(self.conf["pagecrawl_broker"], **options)


def make_app(broker: Broker, socket_timeout: float = ANSWER_SECONDS) -> Any:
    app = _App("pagecrawl", loader=_NoSettingsModule, set_as_current=False, fixups=[])
    # Unlike the result_backend setting, this does not yield to CELERY_RESULT_BACKEND.
    app.backend_cls = f"{__name__}:{Backend.__name__}+{broker.secret_url}"
    app.conf.update(
        pagecrawl_broker=broker.secret_url,
        broker_use_ssl=broker.tls or None,
        broker_transport_options={
            "socket_timeout": socket_timeout,
            "socket_connect_timeout": ANSWER_SECONDS,
            "socket_keepalive": True,
            "max_retries": 0,
            "priority_steps": [0],
            "ack_emulation": False,  # the coordinator, not Redis, sends a lost job again
        },
        redis_backend_use_ssl=broker.tls or None,
        redis_socket_timeout=socket_timeout,
        redis_socket_connect_timeout=ANSWER_SECONDS,
        result_backend_thread_safe=True,
        result_cache_max=-1,
        accept_content=["msgpack"],
        task_serializer="msgpack",
        result_serializer="msgpack",
        # A declaration would stay in Redis for good.
        task_queues=[
            Queue(name, routing_key=name, no_declare=True)  # type: ignore[no-untyped-call]
            for name in (QUEUE, RENDER_QUEUE)
        ],
        task_default_queue=QUEUE,
        task_publish_retry=False,
    )
    return app
