"""From seeds as people give them to URLs. A local folder stands at the address of --base-url."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pagecrawl.fetch.addresses import private_among
from pagecrawl.fetch.routes import Router
from pagecrawl.fetch.session import login_url
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.urls import canonical, host_of, names_scheme, seed_url

Seed = str | os.PathLike[str]

DEFAULT_BASE_URL = "http://localhost/"
# Anything else may be a host's name, whatever folders there are.
_LOCAL = re.compile(r"\.\.?(?:[/\\]|$)|/(?!/)|~/|[A-Za-z]:[/\\]|\\\\|file:", re.I)


def resolve_seeds(seeds: Seed | Iterable[Seed], config: Config) -> tuple[list[str], Config]:
    """The URLs, with their passwords, and the settings that a folder among the seeds brings."""
    given = [seeds] if isinstance(seeds, str | os.PathLike) else list(seeds)
    folders = [_folder_of(seed) for seed in given if is_local(seed)]
    written = [os.fspath(seed) for seed in given if not is_local(seed)]
    urls = [seed_url(seed, config.has_credentials) for seed in written]
    if not (config.has_credentials or all(map(names_scheme, written))):
        config = replace(config, http_assumed=True)
    if not folders:
        if config.base_url and not config.folder:
            raise UsageError("--base-url needs a folder as the seed, such as ./public")
        return urls, config
    if len(folders) > 1 or config.broker or config.cache is not None:
        raise UsageError("a crawl reads one folder at most, and then takes no --broker or --cache")
    base_url = canonical(seed_url(config.base_url or DEFAULT_BASE_URL)).partition("?")[0]
    base_url = base_url.removesuffix("/") + "/"
    scope = "prefix" if config.scope == "site" else config.scope
    config = replace(config, folder=folders[0], base_url=base_url, scope=scope)
    return [base_url, *urls], config


def with_private_seeds(seeds: Sequence[str], config: Config) -> Config:
    """A private seed opens its own host and port. If all are private, the rule is off."""
    remote = {seed for seed in seeds if seed != config.base_url}
    if config.allow_private or config.offline or not remote:
        return config
    login = [login_url(config)] if config.login else []
    router = Router(config.proxy)
    private = private_among([*login, *remote], may_look_up=lambda url: not router.hides_name(url))
    hosts = tuple(sorted(set(map(host_of, private))))
    return replace(config, private_hosts=hosts, allow_private=private >= remote)


def is_local(seed: Seed) -> bool:
    return isinstance(seed, os.PathLike) or _LOCAL.match(seed) is not None


def _folder_of(seed: Seed) -> str:
    path = os.path.expanduser(seed)
    if path.lower().startswith("file:"):
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        path = url2pathname(urlsplit(path).path)
    if not os.path.isdir(path):
        problem = (
            "is a file: give the folder that holds it" if os.path.exists(path) else "does not exist"
        )
        raise UsageError(f"the seed {os.fspath(seed)} is not a URL, and as a folder it {problem}")
    if not any(os.path.isfile(os.path.join(path, name)) for name in ("index.html", "index.htm")):
        raise UsageError(f"the folder {os.fspath(seed)} has no index.html to start from")
    return os.path.abspath(path)
