"""Files that a well-known theme's script loads on every page, by names that it puts together.

A mirror keeps the site's layout, so the script finds them there too and nothing is rewritten.
"""

import re
from collections.abc import Iterator

from pagecrawl.content.assets.places import Place

_MATERIAL_SETTINGS = re.compile(rb'<script id="?__config\b[^>]*>([^<]*)')
_MATERIAL_SEARCH_BOX = re.compile(rb'data-md-component="?search\b')
_MATERIAL_PATH = re.compile(rb'"(base|search)": ?"([\w./-]+)"')


def theme_places(html: bytes) -> Iterator[Place]:
    """The search worker and index of Material for MkDocs."""
    if (settings := _MATERIAL_SETTINGS.search(html)) and _MATERIAL_SEARCH_BOX.search(html):
        for name, path in _MATERIAL_PATH.findall(settings[1]):
            href = path.decode()
            yield Place(
                0, 0, f"{href.rstrip('/')}/search/search_index.json" if name == b"base" else href
            )
