"""What the crawls have learnt of each host's noise, applied to two versions of a page."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from html import unescape

from pagecrawl.derived.edits import IsNoise
from pagecrawl.html.fingerprint import lines_of, source_of, without_noise
from pagecrawl.model.recorder import NOISE_NOTE
from pagecrawl.model.records import Visit
from pagecrawl.store.reader import CrawlReader


def noise_by_host(reader: CrawlReader) -> defaultdict[str, set[int]]:
    noise = defaultdict[str, set[int]](set)
    for key, note in reader.rows("SELECT key, value FROM notes WHERE key GLOB ?", NOISE_NOTE + "*"):
        noise[key.removeprefix(NOISE_NOTE)].update(json.loads(note))
    return noise


def noise_test(noise: set[int], versions: Callable[[], Sequence[Visit]]) -> IsNoise:
    """`versions` gives the two with their bodies, and is called only if there is need."""

    @cache
    def rests() -> list[dict[str, bytes]]:
        return [_rests_of_noisy_lines(visit, noise) for visit in versions()]

    def is_noise(was: str, now: str) -> bool:
        before, after = rests() if noise else ({}, {})
        rest = before.get(_squeezed(was))
        return rest is not None and rest == after.get(_squeezed(now))

    return is_noise


def _rests_of_noisy_lines(visit: Visit, noise: set[int]) -> dict[str, bytes]:
    response = visit.response
    lines = lines_of(source_of(response), response.content_type) if response else []
    pairs = ((line.text, without_noise(line, noise)) for line in lines)
    return {_squeezed(unescape(text.decode())): rest for text, rest in pairs if rest != text}


def _squeezed(text: str) -> str:
    return "".join(text.split())
