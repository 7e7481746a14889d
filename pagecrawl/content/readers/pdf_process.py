"""A program that reads a PDF from standard input, and writes a line of JSON for each page.

PDFium is native code, and a bad file can hang or crash it: so it runs apart from its caller.
The first line describes the document. The arguments are the limits, in seconds and in bytes.
"""

import ctypes
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pypdfium2
from pypdfium2 import raw


def main() -> None:
    _limit(seconds=int(sys.argv[1]), size=int(sys.argv[2]))
    try:
        document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
    except pypdfium2.PdfiumError as error:
        _write(encrypted="password" in str(error).lower() or "security" in str(error).lower())
        return
    info = {}
    with suppress(UnicodeError):
        info = document.get_metadata_dict(skip_empty=True)
    _write(pages=len(document), info=info, outline=dict(_outline(document)))
    for number in range(len(document)):
        try:
            page = document[number]
            text = page.get_textpage().get_text_range()
        except pypdfium2.PdfiumError:
            continue
        is_scan = not text.strip() and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        _write(text=text, links=list(_links(document, page)), is_scan=is_scan)
        page.close()


def _limit(seconds: int, size: int) -> None:
    """The limit on time also ends this program if its caller has been killed."""
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds + 1, seconds + 1))
        resource.setrlimit(resource.RLIMIT_AS, (size, size))


def _outline(document: Any) -> Iterator[tuple[str, int]]:
    """The title and level of each bookmark."""
    with suppress(UnicodeError):
        for mark in document.get_toc():
            yield " ".join(mark.get_title().split()), min(mark.level + 1, 6)


def _links(document: Any, page: Any) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if action and (size := raw.FPDFAction_GetURIPath(document, action, None, 0)):
            buffer = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(document, action, buffer, size)
            yield buffer.value.decode(errors="replace")


def _write(**fields: Any) -> None:
    print(json.dumps(fields), flush=True)


if __name__ == "__main__":
    main()
