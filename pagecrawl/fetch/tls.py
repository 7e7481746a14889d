"""The TLS settings that all of a process's connections share."""

import os
import ssl

from pagecrawl.config import Config
from pagecrawl.errors import UsageError
from pagecrawl.fetch.deadline import Deadline
from pagecrawl.fetch.failures import cause_of


class TlsSocket(ssl.SSLSocket):
    """Through an HTTPS proxy, one read of the site's TLS makes many calls of the proxy's recv."""

    deadline: Deadline | None = None

    def recv(self, buflen: int = 1024, flags: int = 0) -> bytes:
        if self.deadline:
            self.settimeout(self.deadline.remaining())
        return super().recv(buflen, flags)


def make_context(config: Config) -> ssl.SSLContext:
    """Slow, because it reads the whole list of authorities: make one and keep it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.sslsocket_class = TlsSocket
    context.hostname_checks_common_name = False
    if config.ca_bundle:
        _trust(context, os.path.expanduser(config.ca_bundle))
    elif not config.insecure:
        context.load_default_certs()
    if config.insecure:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context


def _trust(context: ssl.SSLContext, path: str) -> None:
    try:
        if os.path.isdir(path):
            context.load_verify_locations(capath=path)
        else:
            context.load_verify_locations(cafile=path)
    except ssl.SSLError:
        raise UsageError(f"--ca-bundle: {path} holds no certificate in PEM format") from None
    except OSError as error:
        raise UsageError(f"--ca-bundle: cannot read {path}: {cause_of(error)}") from None
