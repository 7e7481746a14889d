"""The few settings of a crawl that travel with its jobs. None of them names a file."""

import re
from urllib.parse import unquote

from pagecrawl.cache import MONGO_SCHEMES
from pagecrawl.cache.keys import DelegatedConfig, crawl_fingerprint
from pagecrawl.cache.mongo import public_uri
from pagecrawl.cluster.messages import pack, unpack
from pagecrawl.html.charset import check_label
from pagecrawl.model.config import Config, options_for
from pagecrawl.model.errors import UsageError
from pagecrawl.model.options import Use

MAX_BODY_BYTES = 500 * 2**20  # a value in Redis holds 512 MiB at most
_TRAVELLING = options_for(Use.TRAVELS)
# Others name files (tlsCAFile), or sign in with what the node has of its own (authMechanism).
_MONGO_OPTIONS = re.compile(
    r"(appName|authSource|compressors|directConnection|journal|loadBalanced|m(ax|in)PoolSize"
    r"|readPreference(Tags)?|readConcernLevel|replicaSet|retry(Reads|Writes)|ssl|tls|tlsInsecure"
    r"|tlsAllowInvalid(Certificates|Hostnames)|w|\w*TimeoutMS)=.*|authMechanism=SCRAM-SHA-\d+",
    re.IGNORECASE,
)


def check_travels(config: Config) -> None:
    if config.ca_bundle and not config.login:
        raise UsageError("with --broker, give --ca-bundle to each `pagecrawl worker` instead")
    if config.browser:
        raise UsageError("with --broker, give --browser to each `pagecrawl worker` instead")
    _check_cache(config.cache)


def pack_settings(config: Config) -> bytes:
    settings = {name: getattr(config, name) for name in _TRAVELLING}
    settings["max_size"] = min(config.max_size, MAX_BODY_BYTES)
    fingerprint = "" if config.cache is None else crawl_fingerprint(config)
    return pack({**settings, "fingerprint": fingerprint})


def unpack_settings(packed: bytes, ca_bundle: str | None, browser: str | None = None) -> Config:
    """The Config of a node's Loader. `ca_bundle` and `browser` are the node's own."""
    settings = unpack(packed)
    if not isinstance(settings, dict) or settings.keys() != {*_TRAVELLING, "fingerprint"}:
        raise UsageError("the message holds other settings than a worker takes")
    if not isinstance(settings["fingerprint"], str):
        raise UsageError("the setting fingerprint is not valid")
    config = DelegatedConfig(**settings, ca_bundle=ca_bundle, browser=browser)  # which checks them
    _check_cache(settings["cache"])
    if settings["encoding"]:
        check_label(settings["encoding"])
    return config


def _check_cache(cache: object) -> None:
    if cache is None:
        return
    if not (isinstance(cache, str) and cache.startswith(MONGO_SCHEMES)):
        raise UsageError("with --broker, --cache must be a mongodb:// URI: nodes share no folder")
    hosts = unquote(public_uri(cache).split("/")[2]).lower()
    if "/" in hosts or re.search(r"\.sock(?![-.\w])", hosts):
        raise UsageError("with --broker, the cache URI must name hosts, and no socket file")
    for option in filter(None, re.split("[&;]", cache.partition("?")[2])):
        if not _MONGO_OPTIONS.fullmatch(option):
            name = option.partition("=")[0]
            raise UsageError(f"with --broker, the cache URI may not have this option: {name}")
