"""The third pool: `load_page` jobs go through Redis to Celery workers on other machines."""

from importlib.util import find_spec

from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError


def require_extra() -> None:
    if not all(map(find_spec, ("celery", "msgpack", "redis"))):
        raise PagecrawlError("the cluster extra is missing: pip install 'celery[msgpack,redis]'")


def check_cluster(config: Config) -> None:
    """Raise now for a crawl that no cluster could run. Nothing is contacted."""
    require_extra()
    from pagecrawl.cluster.broker import Broker
    from pagecrawl.cluster.settings import check_travels

    Broker(config.broker or "")
    check_travels(config)
