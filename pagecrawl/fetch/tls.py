"""The TLS settings that all of a process's connections share."""

import os
import ssl

from pagecrawl.fetch.failures import Deadline, cause_of
from pagecrawl.model.errors import UsageError

# Python's own choice, then the older suites that browsers still offer. All of them are AES or
# ChaCha20, and the order prefers those with forward secrecy.
_CIPHERS = (
    "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:DHE+CHACHA20:RSA+AESGCM:RSA+AES"
    ":!aNULL:!eNULL:!aDSS:!AESCCM:!PSK"
)
# For servers without RFC 5746. The ssl module has a name for it from Python 3.12 on.
_OP_LEGACY_SERVER_CONNECT = 0x4
_UNKNOWN_ISSUER = (2, 20, 21)  # OpenSSL's codes for a chain that ends before any authority


class TlsSocket(ssl.SSLSocket):
    """Through an HTTPS proxy, one read of the site's TLS makes many calls of the proxy's recv."""

    deadline: Deadline | None = None

    def recv(self, buflen: int = 1024, flags: int = 0) -> bytes:
        if self.deadline:
            self.deadline.bind(self)
        return super().recv(buflen, flags)


def make_context(
    ca_bundle: str | None, insecure: bool = False, offer_dhe: bool = True
) -> ssl.SSLContext:
    """Slow, because it reads the whole list of authorities: make one and keep it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.sslsocket_class = TlsSocket
    context.hostname_checks_common_name = False
    context.options |= _OP_LEGACY_SERVER_CONNECT | ssl.OP_NO_RENEGOTIATION
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # an intermediate may be trusted alone
    # Level 2 refuses keys under 2,048 bits and SHA-1 signatures, which only matters when verifying.
    level = 0 if insecure else 2
    context.set_ciphers(f"{_CIPHERS}{'' if offer_dhe else ':!kDHE'}:@SECLEVEL={level}")
    if ca_bundle:
        _trust(context, os.path.expanduser(ca_bundle))
    elif not insecure:
        context.load_default_certs()
    if insecure:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context


def advice_on(error: ssl.SSLCertVerificationError) -> str:
    if error.verify_code in _UNKNOWN_ISSUER:
        return (
            "either the server omits its intermediate certificate, which a browser would fetch by"
            " itself, or its authority is unknown; give the issuer's certificate with --ca-bundle,"
            " or use --insecure"
        )
    return "see --ca-bundle and --insecure"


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
