"""Which fragments lead somewhere, by the HTML Standard's "select the indicated part"."""

from urllib.parse import unquote

_DIRECTIVE = ":~:"  # what follows, such as text=..., is for the browser and names no element
_ROUTES = ("!", "/")  # what follows is for the page's script


def anchor_of(fragment: str) -> str:
    """The part of a fragment that must name an element; empty if there is none."""
    anchor = fragment.partition(_DIRECTIVE)[0]
    return "" if anchor.startswith(_ROUTES) or unquote(anchor).lower() == "top" else anchor


def spellings(anchor: str) -> tuple[str, str]:
    """The ids that a browser looks for."""
    return anchor, unquote(anchor)
