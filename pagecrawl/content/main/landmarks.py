"""What a page's own markup says is content, by its tags and names, checked against its text."""

from collections.abc import Sequence
from functools import cached_property

from pagecrawl.content.blocks import Box
from pagecrawl.content.main.features import Evidence
from pagecrawl.content.main.names import GROUP_NUMBERS, groups_in, numbers_of, words_in

MIN_ARTICLE_LENGTH = 200  # of prose: with less, a page's comments are what it has to say
MIN_STORY_LENGTH = 300  # of prose: with more, a box that outweighs the page is no furniture

_NEVER_CONTENT = frozenset({"button", "dialog", "nav", "noscript", "search"})
_AROUND_CONTENT = frozenset({"aside", "footer", "header"})
_SECTIONS = frozenset({"article", "main", "section", "blockquote", "figure"})
_FURNITURE = numbers_of("related share appeal advert overlay")
_MENU, _SIDE, _FOOTER = (GROUP_NUMBERS[each] for each in ("menu", "side", "footer"))
_COMMENTS = GROUP_NUMBERS["comments"]
_TELLING = _FURNITURE | numbers_of("menu side footer header comments control noscript")
_FORUM_WORDS = frozenset({"forum", "topic", "question", "discussion"})


class Landmarks:
    """Each list has a flag for each block."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._headlines = [i for i, block in enumerate(evidence.blocks) if block.heading == 1]
        groups = {name: groups_in(name) for name in set(evidence.names)}
        telling = {name: each for name, each in groups.items() if each & _TELLING}
        named = zip(evidence.boxes, evidence.names, strict=True)
        self._named = [(box, telling[name]) for box, name in named if name in telling]

    @cached_property
    def furniture(self) -> list[bool]:
        suspects = [box for box, groups in self._named if self._is_suspect(box, groups)]
        flags = self._covered(self._without_stories(suspects))
        for index in self._headlines:  # a page's header often holds its headline
            path = self._evidence.blocks[index].box.path
            if "header" in path and _NEVER_CONTENT.isdisjoint(path):
                flags[index] = False
        return flags

    @cached_property
    def comments(self) -> list[bool]:
        """Those below an article. A forum's posts are not among them."""
        threads = [box for box, groups in self._named if _COMMENTS in groups]
        flags = self._covered([box for box in threads if not self._has_headline(box)])
        return flags if threads and self._is_article(flags) else self._covered([])

    def marked_content(self) -> list[bool]:
        """<main>, or else the articles, if they hold what they claim to; otherwise everything."""
        blocks = self._evidence.blocks
        rest = [not each for each in self.furniture]
        in_main = [ok and "main" in b.box.path for b, ok in zip(blocks, rest, strict=True)]
        outside = self._prose(rest) - self._prose(in_main)
        if any(in_main) and outside < max(MIN_ARTICLE_LENGTH, 2 * self._prose(in_main)):
            return in_main
        in_article = [ok and "article" in b.box.path for b, ok in zip(blocks, rest, strict=True)]
        if 2 * self._unlinked(in_article) <= self._unlinked(rest):
            return rest
        if not any(in_article[index] for index in self._headlines):
            for index in self._headlines:
                in_article[index] = rest[index]
        return in_article

    def _is_suspect(self, box: Box, groups: frozenset[int]) -> bool:
        tag = box.path[-1]
        if tag in _NEVER_CONTENT:
            return True
        is_in_text = not _SECTIONS.isdisjoint(box.path)
        if tag in _AROUND_CONTENT and not is_in_text:
            return True
        if tag in ("main", "pre", "td", "th") or self._has_headline(box):
            return False
        if not _FURNITURE.isdisjoint(groups):
            return True
        if _MENU in groups or _SIDE in groups or _FOOTER in groups:
            words = words_in(self._evidence.names[box.number])
            is_beside = not is_in_text and ("sidebar" in words or "footer" in words)
            is_note = tag == "aside" and "sidebar" not in words  # as footnotes are
            return is_beside or (not is_note and self._evidence.link_share(box) > 0.4)
        return False

    def _without_stories(self, suspects: list[Box]) -> list[Box]:
        """Some pages have their story in a <header>, an <aside> or a "modal"."""
        if not suspects:
            return []
        rest = self._unlinked([not each for each in self._covered(suspects)])
        prose, least = self._evidence.prose, max(MIN_STORY_LENGTH, 4 * rest)
        least = max(least, prose[-1] // 2)
        return [box for box in suspects if prose[box.end] - prose[box.start] < least]

    def _is_article(self, comments: Sequence[bool]) -> bool:
        """As opposed to a forum's thread, which is made of comments."""
        evidence = self._evidence
        own = [not (a or b) for a, b in zip(comments, self.furniture, strict=True)]
        wide = (box for box in evidence.boxes if 2 * evidence.length(box) > evidence.before[-1])
        is_forum = any(_FORUM_WORDS.intersection(words_in(evidence.names[b.number])) for b in wide)
        return not (is_forum or evidence.genre.forum) and self._prose(own) >= MIN_ARTICLE_LENGTH

    def _has_headline(self, box: Box) -> bool:
        first = self._headlines[0] if self._headlines else -1
        return box.start <= first < box.end

    def _covered(self, boxes: Sequence[Box]) -> list[bool]:
        flags = [False] * len(self._evidence.blocks)
        end = 0
        for box in boxes:
            if box.end > end:
                flags[box.start : box.end], end = [True] * (box.end - box.start), box.end
        return flags

    def _prose(self, flags: Sequence[bool]) -> int:
        prose = self._evidence.prose
        return sum([prose[index + 1] - prose[index] for index, on in enumerate(flags) if on])

    def _unlinked(self, flags: Sequence[bool]) -> int:
        pairs = zip(self._evidence.blocks, flags, strict=True)
        return sum([len(block.text) - block.linked_length for block, on in pairs if on])
