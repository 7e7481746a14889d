"""Which encoding a body is in, and its text. Names are those of the WHATWG Encoding Standard."""

import codecs
import re
from functools import cache, lru_cache

import webencodings

from pagecrawl.html import markup
from pagecrawl.model.errors import UsageError

DETECTION_BYTES = 64 * 1024  # searched for a declaration, and shown to the detector

_ASCII = bytes(range(128))
_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
_CHARSET = re.compile(r"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;,"'][^\s;,]*))""", re.I)
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([^"'>]*)""")
# The standard's prescan passes over a <meta> in a comment or a tag, but not one in a script.
_META = re.compile(
    rb"<(?:((?i:meta)%b%b[\t\n\f\r /]*+>)|%b|%b)"
    % (markup.NAME_END, markup.ATTRIBUTES, markup.COMMENT, markup.TAG),
    re.DOTALL,
)
# A declaration that was read as ASCII cannot be right about these.
_DECLARED_INSTEAD = {"utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": "windows-1252"}
# Browsers decode more than Python's codecs of the same name do.
_WIDER_CODECS = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}
_DETECTABLE = {
    **{f"cp{number}": f"windows-{number}" for number in (874, *range(1250, 1259))},
    **{f"iso8859-{number}": f"iso-8859-{number}" for number in (2, 5, 7, 8)},
    **{name: name for name in ("gb18030", "koi8-r", "koi8-u", "utf-8")},
    "big5hkscs": "big5",
    "cp866": "ibm866",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jis_2004": "euc-jp",
    "euc_kr": "euc-kr",
    "shift_jis_2004": "shift_jis",
}


def detect_encoding(
    body: bytes, content_type_header: str | None, override: str | None = None
) -> str:
    """By BOM, `override`, header, declaration in the body, strict UTF-8, and last by guessing."""
    return (
        bom_encoding(body)
        or (override and _name_of(override))
        or (content_type_header and _charset_parameter(content_type_header))
        or _declared_encoding(body[:DETECTION_BYTES])
        or guess_encoding(body)
    )


def bom_encoding(body: bytes) -> str | None:
    return _BOMS.get(body[:3]) or _BOMS.get(body[:2])


def guess_encoding(body: bytes) -> str:
    """The encoding of bytes that declare none."""
    if body.isascii():
        return "iso-2022-jp" if b"\x1b" in body and b"\x1b$B" in body else "windows-1252"
    if _is_utf8(body):
        return "utf-8"
    sample = _telling_text(body)
    if _is_mostly_utf8(sample):
        return "utf-8"
    import chardet

    guess = chardet.detect(sample, compat_names=False, include_encodings=_DETECTABLE)
    return _DETECTABLE.get(guess["encoding"] or "", "windows-1252")


def decode(body: bytes, encoding: str) -> str:
    """The text without its BOM. Bytes that the encoding does not allow become U+FFFD."""
    return _codec(encoding).decode(body, "replace")[0].removeprefix("\ufeff")


def encode(text: str, encoding: str) -> bytes:
    """A character that the encoding lacks becomes a character reference."""
    return _codec(encoding).encode(text, "xmlcharrefreplace")[0]


def to_utf8(body: bytes, encoding: str) -> bytes:
    """The same text as valid UTF-8 with no BOM."""
    if encoding in ("utf-8", "windows-1252") and body.isascii():
        return body
    if encoding == "utf-8" and _is_utf8(body):
        return body.removeprefix(codecs.BOM_UTF8)
    return decode(body, encoding).encode(errors="replace")


def check_label(label: str) -> None:
    if _name_of(label) in (None, "replacement"):
        raise UsageError(f"--encoding: {label!r} is not a web encoding such as utf-8 or shift_jis")


def _name_of(label: str) -> str | None:
    encoding = webencodings.lookup(label) if label.isascii() else None
    return encoding.name if encoding else None


@cache
def _codec(encoding: str) -> codecs.CodecInfo:
    if encoding in _WIDER_CODECS:
        return codecs.lookup(_WIDER_CODECS[encoding])
    return (webencodings.lookup(encoding) or webencodings.UTF8).codec_info


@lru_cache(maxsize=64)
def _charset_parameter(content_type: str) -> str | None:
    match = _CHARSET.search(content_type)
    return _name_of(match[1] or match[2] or match[3] or "") if match else None


def _declared_encoding(head: bytes) -> str | None:
    name = _meta_encoding(head) if b"charset" in head.lower() else None
    if not name and (match := _XML_DECLARATION.match(head)):
        name = _name_of(match[1].decode("latin-1"))
    return name and _DECLARED_INSTEAD.get(name, name)


def _meta_encoding(head: bytes) -> str | None:
    for found in _META.finditer(head):
        if not found[1]:
            continue
        tag = markup.Token(found.start(), found[0], b"meta")
        attributes = {
            key: value.decode("latin-1").lower() for key, value in markup.attributes_of(tag).items()
        }
        name = _name_of(attributes.get(b"charset", ""))
        if not name and attributes.get(b"http-equiv") == "content-type":
            name = _charset_parameter(attributes.get(b"content", ""))
        if name:
            return name
    return None


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True


def _telling_text(body: bytes) -> bytes:
    """The runs of text that are not ASCII. Markup and scripts only mislead the detector."""
    sample = bytearray()
    for run in re.finditer(rb"[^<>\n]+", body):
        if not run[0].isascii():
            first = len(run[0]) - len(run[0].lstrip(_ASCII))
            sample += run[0][max(0, first - 100) :] + b"\n"
            if len(sample) > DETECTION_BYTES:
                break
    return bytes(sample[:DETECTION_BYTES])


def _is_mostly_utf8(sample: bytes) -> bool:
    """True of UTF-8 with a stray byte: few sequences of other encodings are valid by chance."""
    text = sample.decode(errors="replace")
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") * 10 <= non_ascii
