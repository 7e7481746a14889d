"""Celery, as coordinators and nodes both set it up. It carries jobs; replies go another way."""

from typing import Any

from celery import Celery
from celery.loaders.base import BaseLoader
from kombu.entity import Queue

from pagecrawl.cluster.broker import ANSWER_SECONDS, Broker

TASK = "pagecrawl.load_pages"


class _NoSettingsModule(BaseLoader):  # type: ignore[misc]
    def read_configuration(self, env: str = "") -> None:
        """CELERY_CONFIG_MODULE is meant for some other program."""


class _App(Celery):  # type: ignore[misc]
    """Celery would let another program's CELERY_BROKER_* variables overrule any setting."""

    def connection_for_read(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_read(self.conf["pagecrawl_broker"], **options)

    def connection_for_write(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_write(self.conf["pagecrawl_broker"], **options)


def make_app(broker: Broker) -> Any:
    app = _App("pagecrawl", loader=_NoSettingsModule, set_as_current=False, fixups=[])
    app.backend_cls = "disabled"  # unlike the setting, this does not yield to CELERY_RESULT_BACKEND
    app.conf.update(
        pagecrawl_broker=broker.secret_url,
        broker_use_ssl=broker.tls or None,
        broker_transport_options={
            "socket_timeout": ANSWER_SECONDS,
            "socket_connect_timeout": ANSWER_SECONDS,
            "socket_keepalive": True,
            "max_retries": 0,
            "priority_steps": [0],
            "ack_emulation": False,  # the coordinator, not Redis, sends a lost job again
        },
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        accept_content=["msgpack"],
        task_serializer="msgpack",
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_disable_rate_limits=True,
    )
    return app


def queue_of(node: str) -> Any:
    name = f"pagecrawl:jobs:{node}"
    # A declaration would stay in Redis for good.
    return Queue(name, routing_key=name, no_declare=True)  # type: ignore[no-untyped-call]
