"""The type of a body, by the WHATWG MIME Sniffing standard where the site names none."""

import re
from functools import lru_cache

SNIFF_SIZE = 1445

_UNKNOWN_TYPES = frozenset({"unknown/unknown", "application/unknown", "*/*"})
_MEDIA_TYPE = re.compile(r"(?:^|,)\s*([-\w.+*]+/[-\w.+*]+)", re.ASCII)
_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_HTML = re.compile(
    rb"\s*<(?:!--|(?:!doctype\s+html|html|head|script|iframe|h1|div|font|table|a|style|title"
    rb"|b|body|br|p|meta|link|frameset|ul)[\s/>])",
    re.IGNORECASE,
)
_SIGNATURES = {
    b"%PDF-": "application/pdf",
    b"%!PS-Adobe-": "application/postscript",
    b"GIF8": "image/gif",
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"\x1f\x8b": "application/gzip",
    b"PK\x03\x04": "application/zip",
}


@lru_cache(maxsize=64)
def declared_type(content_type: str) -> str:
    """The media type in a Content-Type header (the last, if several), or "" if it names none."""
    types = _MEDIA_TYPE.findall(content_type.lower())
    return next((each for each in reversed(types) if each not in _UNKNOWN_TYPES), "")


def sniffed_type(head: bytes) -> str:
    head = head[:SNIFF_SIZE].removeprefix(b"\xef\xbb\xbf")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "replace").encode()
    if _HTML.match(head):
        return "text/html"
    if head.lstrip().startswith(b"<?xml"):
        return "application/xhtml+xml" if b"<html" in head else "text/xml"
    for signature, media_type in _SIGNATURES.items():
        if head.startswith(signature):
            return media_type
    return "application/octet-stream" if looks_binary(head) else "text/plain"


def looks_binary(head: bytes) -> bool:
    return _BINARY.search(head, 0, SNIFF_SIZE) is not None


def is_text(media_type: str) -> bool:
    return media_type.startswith("text/") or media_type.endswith(("xml", "json", "javascript"))
