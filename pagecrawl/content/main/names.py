"""The words that sites everywhere use in classes and ids, and what each group of them means."""

import re
from functools import lru_cache

from pagecrawl.content.blocks import Box

# A word in angle brackets is a tag.
GROUPS = {
    "menu": "<nav> <search> nav navbar navigation navi menu menus submenu megamenu breadcrumb"
    " breadcrumbs crumbs pagination pager skip topbar toolbar navheader navfooter",
    "header": "<header> header masthead banner",
    "footer": "<footer> footer copyright colophon",
    "side": "<aside> sidebar aside widget widgets rail sidenav",
    "comments": "comment comments commentlist disqus respond kommentare commentaires comentarios",
    "related": "related recommended recommendations recirculation trending popular similar upsell"
    " upsells outbrain taboola morestories readnext",
    "share": "share sharing sharedaddy social socials addthis",
    "appeal": "newsletter subscribe subscription signup promo cta donate paywall login feedback",
    "advert": "ad ads advert adverts advertisement advertising sponsor sponsored adsbygoogle",
    "overlay": "<dialog> cookie cookies consent gdpr modal popup overlay onetrust drawer",
    "control": "<button> <form> <textarea> <label> <fieldset> btn button filter filters facet",
    "noscript": "<noscript>",
    "byline": "author byline meta date tags bio credit",
    "caption": "<figcaption> <figure> caption",
    "contents": "toc",
    "main": "<main> main",
    "article": "<article> article story entry",
    "content": "content body text prose description markdown",
    "post": "post message reply answer thread topic forum",
    "item": "card item teaser grid listing product products",
    "faq": "<details> <summary> faq faqs accordion",
    "review": "review reviews testimonial testimonials rating",
    "hidden": "hidden hide mobile",
    "list": "<ul> <ol> <dl>",
    "table": "<table>",
    "quote": "<blockquote> quote",
}
GROUP_NUMBERS = {group: number for number, group in enumerate(GROUPS)}

_GROUP_OF_WORD = {word: GROUP_NUMBERS[g] for g, words in GROUPS.items() for word in words.split()}
_GROUPED_WORDS = frozenset(_GROUP_OF_WORD)
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
# Such names tell of the page's subject, its state or its style, and not of the element.
_ASIDE_REMARKS = tuple(
    word + sign
    for word in ("has", "no", "not", "with", "without", "is", "tag", "category")
    for sign in "-_"
)
_ANCHORED_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "dt"})
_SECTION_CLASS = re.compile(r"(?:ref)?sect(?:ion|\d)|chapter")

Name = tuple[str, str]  # a tag, and the attributes that name the element


def numbers_of(groups: str) -> frozenset[int]:
    return frozenset(GROUP_NUMBERS[group] for group in groups.split())


def name_of(box: Box) -> Name:
    tag = box.path[-1]
    if tag == "body" or tag == "html":
        return tag, ""
    if not box.label or _is_named_after_its_heading(box, box.classes):
        return tag, box.classes
    return tag, box.classes + box.label


def _is_named_after_its_heading(box: Box, classes: str) -> bool:
    """A manual's section on comments or cookies has that word for its id."""
    if box.path[-1] == "section":
        return box.path[-2:] == ("section", "section") and not classes
    return box.path[-1] in _ANCHORED_TAGS or bool(_SECTION_CLASS.fullmatch(classes))


@lru_cache(maxsize=8192)
def words_in(name: Name) -> frozenset[str]:
    tag, attributes = name
    return frozenset([f"<{tag}>"]).union(*map(_words_in_token, attributes[:300].split()))


@lru_cache(maxsize=8192)
def groups_in(name: Name) -> frozenset[int]:
    return frozenset([_GROUP_OF_WORD[word] for word in words_in(name) & _GROUPED_WORDS])


@lru_cache(maxsize=16384)
def _words_in_token(token: str) -> list[str]:
    if ":" in token or "[" in token or token.startswith(_ASIDE_REMARKS):
        return []
    return [word.lower() for word in _WORD.findall(token)]
