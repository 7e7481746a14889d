"""What a node's process does with a job."""

import logging
from time import monotonic

from celery.exceptions import Ignore

from pagecrawl.cluster.broker import FAULTS, Broker, BrokerClock
from pagecrawl.cluster.messages import pack_reply, unpack_requests
from pagecrawl.cluster.roster import REPORT_SECONDS
from pagecrawl.cluster.settings import unpack_settings
from pagecrawl.fetch.loader import Loader
from pagecrawl.model.errors import PagecrawlError, UsageError
from pagecrawl.model.records import Result

MAX_LOADERS = 8
# By then the coordinator has seen from the reports that the job did not start.
UNWANTED_SECONDS = 4 * REPORT_SECONDS

log = logging.getLogger(__name__)


class JobRunner:
    def __init__(self, broker: Broker, ca_bundle: str | None, browser: str | None = None) -> None:
        self._clock = BrokerClock(broker.client())
        self._ca_bundle = ca_bundle
        self._browser = browser
        self._loaders: dict[bytes, Loader] = {}  # by settings, least recently used first

    def load_page(self, settings: bytes, requests: bytes, start_by: float) -> bytes:
        """The Celery task. `start_by` is on the broker's clock."""
        try:
            return pack_reply(self._load_page(settings, requests, start_by))
        except PagecrawlError as error:
            log.warning("refused a job: %s", error)
            return pack_reply(str(error))

    def _load_page(self, settings: bytes, requests: bytes, start_by: float) -> list[Result]:
        if not (isinstance(settings, bytes) and isinstance(start_by, float)):
            raise UsageError("the message is not a job")
        try:
            start_by = self._clock.to_local(start_by)
        except FAULTS:
            return []
        if monotonic() > start_by + UNWANTED_SECONDS:
            raise Ignore  # store no result: nobody would remove it
        unpacked = unpack_requests(requests)
        if self._browser is None and any(request.render for request in unpacked):
            raise UsageError("this worker has no browser")
        return self._loader(settings).load_page(unpacked, start_by)

    def _loader(self, settings: bytes) -> Loader:
        loader = self._loaders.pop(settings, None)
        if loader is None:
            config = unpack_settings(settings, self._ca_bundle, self._browser)
            loader = Loader(config, workers=config.processes)
        self._loaders[settings] = loader
        if len(self._loaders) > MAX_LOADERS:
            self._loaders.pop(next(iter(self._loaders))).close()
        return loader
