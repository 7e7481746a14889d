"""Whether a link looks as if requesting it changes something. This is a guess from its words."""

import re
import unicodedata
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from pagecrawl.html import markup
from pagecrawl.model.urls import canonical, is_web, path_of, resolve
from pagecrawl.parse.action_words import WORDS

MIN_TOKEN_LENGTH = 8
MAX_LABEL_LENGTH = 200
MAX_LINK_BYTES = 20_000  # in which a link's label is looked for; an icon may be a long <svg>

_WORD = re.compile(r"[^\W\d_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_UNDECOMPOSED = str.maketrans("łıđø", "lido")
_GERMAN = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def _words(text: str) -> list[str]:
    text = _HUMP.sub(" ", text).casefold()
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text).translate(_UNDECOMPOSED)
        text = "".join(each for each in letters if unicodedata.category(each)[0] != "M")
    return _WORD.findall(text)


def _vocabulary(*parts: str, without: str = "") -> frozenset[str]:
    lists = (
        words for part in parts for language, words in WORDS[part].items() if language != without
    )
    text = " ".join(lists)
    return frozenset("".join(_words(each)) for each in f"{text} {text.translate(_GERMAN)}".split())


_REMOVALS = _vocabulary("removal")
_ORDERS = _vocabulary("removal", "order")
_MAY_COME_LAST = _vocabulary("removal", "order", without="en")  # after their object
_VERBS = _ORDERS | _vocabulary("verb")
_MAY_BE_VERBS = _VERBS | _vocabulary("noun")
_EDITS = _vocabulary("edit")
_WHOLES = _vocabulary("whole")
_FILLERS = _WHOLES | _vocabulary("filler")
_MANUALS = _vocabulary("manual")
_INDEXES = _vocabulary("index")
# Chinese and Japanese leave no spaces. Korean may.
_UNSPACED = re.compile(
    "|".join(sorted((w for w in _VERBS | _FILLERS if w >= "\u1100"), key=len, reverse=True))
    + r"|.+"
)

_ACTION_PARAMETER = re.compile(
    r"\w*action\d?|a|act|do|op|operation|cmd|command|task|mode|_?method|event|func|function"
    r"|aktion|actie|accion|acao|azione|akcja"
)
_ROUTE_PARAMETERS = ("q", "r", "route", "path")
_TOKEN_PARAMETER = re.compile(
    r"nonce|[cx]srf|sesskey|sectok|form_?key|securitytoken|verificationtoken|(?:^|[-_])token$"
)
_PAGING_PARAMETER = re.compile(r"page|next|prev|continu|cursor")
_HEX_NAME = re.compile(r"[0-9a-f]{32}")  # some forms make the token a parameter's name
_SCRIPT_ENDINGS = ("php", "asp", "aspx", "jsp", "cgi", "pl", "cfm", "ashx", "do", "action")
_IDENTIFIER = re.compile(r"\d+|[0-9a-f-]{16,}")
_DATE = re.compile(r"/(?:19|20)\d\d/\d\d(?:/\d\d|)(?=/)")
_QUOTED = re.compile(r"[\"“„«「(].*[\"”“»」)]")
_END_OF_LINK = re.compile(rb"(?i:</?a)" + markup.NAME_END)
_LABELLING_ATTRIBUTES = (b"aria-label", b"title", b"alt")


class _Address(NamedTuple):
    segments: list[str]
    parameters: list[tuple[str, str]]

    @classmethod
    def of(cls, url: str) -> "_Address":
        query = url.partition("?")[2].replace(";", "&")
        segments = _DATE.sub("/date", path_of(url)).split("/")
        return cls([unquote(each) for each in segments if each], parse_qsl(query, True))

    @property
    def has_id(self) -> bool:
        values = (value for name, value in self.parameters if not _PAGING_PARAMETER.search(name))
        return any(map(_IDENTIFIER.fullmatch, (*self.segments[-2:], *values)))

    @property
    def ending(self) -> str:
        return "".join("".join(self.segments[-1:]).split(".")[1:][-1:]).lower()

    @property
    def is_static(self) -> bool:
        return self.ending not in ("", *_SCRIPT_ENDINGS, *(["html"] if self.parameters else []))

    @property
    def is_about(self) -> bool:
        """Whether it lies in a folder of pages about things."""
        folders = [each.lower() for each in self.segments[:-1]]
        return not (_MANUALS.isdisjoint(folders) and _INDEXES.isdisjoint(folders[-1:]))


def looks_like_an_action(url: str) -> bool:
    address = _Address.of(url)
    return _path_gives_order(address) or any(
        _is_token(name.lower(), value) or _gives_order(name, value)
        for name, value in address.parameters
    )


def is_edit_form(url: str) -> bool:
    """Only where the URL says what to edit: /docs/edit and ?q=edit are pages."""
    address = _Address.of(url)
    for name, value in address.parameters:
        words = _words(value.rpartition(".")[2])  # as in task=article.edit
        if _ACTION_PARAMETER.fullmatch(name.lower()) and "".join(words) in _EDITS:
            return True
    segments = [each.lower() for each in address.segments]
    if "/bin/edit/" in url:  # TWiki and Foswiki
        return True
    if not segments or address.is_static or address.is_about or _INDEXES & set(segments[-3:-2]):
        return False
    name, _, ending = segments[-1].partition(".")
    if ending:  # a script, as in tiki-editpage.php?page=Home; edit.php?post_type=page is a list
        names_a_page = not {"id", "page", "title"}.isdisjoint(dict(address.parameters))
        return names_a_page and name.rpartition("-")[2] in _EDITS
    has_id = any(map(_IDENTIFIER.fullmatch, segments[-2:])) or "id" in dict(address.parameters)
    return has_id and not _EDITS.isdisjoint(segments[-2:])


def all_give_orders(labels: set[str], url: str) -> bool:
    """Of the links to one URL. An icon without a label says nothing either way."""
    return any(labels) and all(_label_gives_order(label, url) for label in labels if label)


def _label_gives_order(label: str, url: str) -> bool:
    """A label such as "Delete", on a link that is not to a page of that name."""
    words = [part for word in _words(_QUOTED.sub("", label)) for part in _UNSPACED.findall(word)]
    telling = [word for word in words if word not in _FILLERS] or words
    phrases = {"".join(words), "".join(telling)}
    is_bare = not _VERBS.isdisjoint(phrases)
    if not (is_bare or _is_removal_of_something(telling)):
        return False
    address = _Address.of(url)
    named = " ".join([*address.segments[-1:], *(value for _, value in address.parameters)])
    is_its_name = set(telling) <= set(_words(named)) or not phrases.isdisjoint(_words(named))
    if is_its_name and not (is_bare and address.has_id):
        return False
    if (address.is_static or address.is_about) and len(address.parameters) < 2:
        return False
    if not is_bare:  # it may be the title of an article, which one number is enough to find
        return len(address.parameters) > 1
    return address.has_id or bool(address.parameters) or not _ORDERS.isdisjoint(phrases)


def with_orders_marked(page: bytes, url: str) -> bytes:
    """Of HTML in UTF-8. Links that are labelled as orders then say that they send a POST.

    Such a link counts for nothing, so "Cancel" costs no page that another link leads to.
    """
    links = list(_labelled_links(page))
    labels: dict[bytes, set[str]] = {}
    for _, href, label in links:
        labels.setdefault(href, set()).add(label)
    orders = {href for href, each in labels.items() if _is_order(href, each, url)}
    ends = [start + len(b"<a") for start, href, _ in links if href in orders]
    parts = (page[start:end] for start, end in zip([0, *ends], [*ends, len(page)], strict=True))
    return b" data-method=post".join(parts)


def _is_order(href: bytes, labels: set[str], base: str) -> bool:
    url = resolve(base, unescape(href.decode(errors="replace")))
    if not url or not is_web(url) or url.partition("#")[2]:  # a section is part of a page
        return False
    return all_give_orders(labels, canonical(url))


def _labelled_links(page: bytes) -> Iterator[tuple[int, bytes, str]]:
    """Where each link starts, its href, and its words or what stands in for them."""
    for tag in markup.tokens(page, only=rb"[aA]" + markup.NAME_END):
        attributes = markup.attributes_of(tag)
        if b"href" not in attributes:
            continue
        end = _END_OF_LINK.search(page, tag.end, tag.end + MAX_LINK_BYTES)
        inside = page[tag.end : end.start() if end else tag.end + MAX_LINK_BYTES]
        texts, stand_ins, position = [], [attributes], 0
        for inner in markup.tokens(inside):
            texts += [inside[position : inner.start], inner.text if inner.name == b"title" else b""]
            stand_ins.append(markup.attributes_of(inner))
            position = inner.end
        candidates = [b" ".join([*texts, inside[position:]])]
        candidates += [each.get(name, b"") for each in stand_ins for name in _LABELLING_ATTRIBUTES]
        said = (unescape(each.strip().decode(errors="replace")) for each in candidates)
        label = next(filter(re.compile(r"[^\W\d_]{2}").search, said), "")
        yield tag.start, attributes[b"href"], " ".join(label.split())[:MAX_LABEL_LENGTH]


def _is_removal_of_something(words: list[str]) -> bool:
    if len(words) != 2 or not _MANUALS.isdisjoint(words):
        return False
    return words[0] in _REMOVALS or (words[1] in _REMOVALS and words[1] in _MAY_COME_LAST)


def _is_token(name: str, value: str) -> bool:
    if _TOKEN_PARAMETER.search(name) and not _PAGING_PARAMETER.search(name):
        return len(value) >= MIN_TOKEN_LENGTH
    return value == "1" and _HEX_NAME.fullmatch(name) is not None


def _gives_order(name: str, value: str) -> bool:
    if _ACTION_PARAMETER.fullmatch(name.lower()):
        words = _words(value)
        # Run together, as in "deletecomment".
        joined = any(word.startswith(("delete", "trash", "approve", "spam")) for word in words)
        is_verb = not _MAY_BE_VERBS.isdisjoint([*words, "".join(words)])
        return is_verb or (joined and not value.endswith("ed"))
    if "/" in value and name.lower() in _ROUTE_PARAMETERS:
        return _path_gives_order(_Address(value.strip("/").split("/"), []))
    words = _words(name)
    return bool(words) and (words[0] in _ORDERS or words[:2] == ["add", "to"]) and value != "0"


def _path_gives_order(address: _Address) -> bool:
    """By the last segment, or by the one before an id, as in /posts/delete/12."""
    segments, verbs = address.segments, _MAY_BE_VERBS
    has_own_id = any(map(_IDENTIFIER.fullmatch, segments[-2:]))
    if len(segments) > 2 and segments[-3].lower() in _WHOLES and segments[-2].lower() in _VERBS:
        return True  # as in /cart/add/blue-shirt
    if segments and _IDENTIFIER.fullmatch(segments[-1]):
        segments, verbs = segments[:-1], _VERBS
    elif not has_own_id:
        verbs = _VERBS
    name, _, ending = "".join(segments[-1:]).partition(".")
    words = _words(name)
    if not words or address.is_static or (address.is_about and not address.has_id):
        return False
    if ending in _SCRIPT_ENDINGS and len(words) <= 3:
        is_form = len(words) > 1 and words[-1] == "new"
        is_verb = len(words) == 1 and address.has_id and words[0] in _VERBS
        return is_form or is_verb or not _ORDERS.isdisjoint([*words, "".join(words)])
    if "".join(words) in _ORDERS or (len(words) == 1 and address.has_id and words[0] in verbs):
        return True
    # Two words may be an article's title, unless something says what they are to act on.
    has_object = has_own_id or bool(address.parameters) or not _WHOLES.isdisjoint(words)
    has_verb = words[0] in _ORDERS or words[0] == "mark" or words[-1] in _MAY_COME_LAST
    return len(words) == 2 and has_object and has_verb
