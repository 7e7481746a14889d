"""Whether a URL looks as if requesting it changes something. This is a guess from its words."""

import re
from urllib.parse import parse_qsl, unquote

from pagecrawl.urls import path_of

MIN_TOKEN_LENGTH = 8

# These are orders wherever they stand alone.
_VERBS = frozenset(
    """
    activate approve ban cancel checkout clear deactivate decline del delete destroy disable
    discard dismiss downvote drop empty enable erase expunge flush kill logoff logout purge reboot
    reject remove reset restart restore revert revoke rollback shutdown signoff signout spam
    subscribe suspend terminate toggle trash truncate unapprove unban unblock undelete unfollow
    uninstall unlink unlock unpublish unspam unsubscribe untrash unwatch upvote vote wipe
    """.split()  # noqa: SIM905
)
# These are also nouns, or the names of forms. They are orders where the URL says that they are.
_MAY_BE_VERBS = _VERBS | frozenset(
    """
    accept add archive block buy clone close confirm copy create deny duplicate execute favorite
    flag follow hide import insert install join leave like lock mark merge move new pay publish
    rename reopen resend run save send set star start stop submit switch sync update upgrade watch
    """.split()  # noqa: SIM905
)
_ACTION_PARAMETER = re.compile(
    r"(?:\w*action\d?|a|act|do|op|operation|cmd|command|task|mode|_?method|event|func|function)"
)
_TOKEN_PARAMETER = re.compile(
    r"nonce|[cx]srf|sesskey|sectok|form_?key|securitytoken|verificationtoken|(?:^|[-_])token$"
)
_PAGING_PARAMETER = re.compile(r"page|next|prev|continu|cursor")
_HEX_NAME = re.compile(r"[0-9a-f]{32}")  # some forms make the token a parameter's name
_SCRIPT_ENDINGS = ("php", "asp", "aspx", "jsp", "cgi", "pl", "cfm", "do", "action")
_WHOLE_OBJECTS = frozenset(
    {"account", "all", "cache", "cart", "data", "everything", "me", "profile"}
)
# Below these, a verb is a topic.
_TOPIC_FOLDERS = frozenset({"categories", "category", "docs", "tag", "tags", "topics", "wiki"})
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_IDENTIFIER = re.compile(r"\d+|[0-9a-f-]{16,}")


def looks_like_an_action(url: str) -> bool:
    query = url.partition("?")[2].replace(";", "&")
    parameters = parse_qsl(query, keep_blank_values=True)
    segments = [unquote(segment) for segment in path_of(url).split("/") if segment]
    return _path_gives_order(segments, bool(query)) or any(
        _is_token(name.lower(), value) or _gives_order(name, value) for name, value in parameters
    )


def _is_token(name: str, value: str) -> bool:
    if _TOKEN_PARAMETER.search(name) and not _PAGING_PARAMETER.search(name):
        return len(value) >= MIN_TOKEN_LENGTH
    return value == "1" and _HEX_NAME.fullmatch(name) is not None


def _gives_order(name: str, value: str) -> bool:
    if _ACTION_PARAMETER.fullmatch(name.lower()):
        words = _words(value)
        # Run together, as in "deletecomment".
        joined = any(word.startswith(("delete", "trash", "approve", "spam")) for word in words)
        return not _MAY_BE_VERBS.isdisjoint(words) or (joined and not value.endswith("ed"))
    words = _words(name)
    if "/" in value and name.lower() in ("q", "r", "route", "path"):  # a path in a parameter
        return _path_gives_order(value.strip("/").split("/"), has_query=False)
    return bool(words) and (words[0] in _VERBS or words[:2] == ["add", "to"]) and value != "0"


def _path_gives_order(segments: list[str], has_query: bool) -> bool:
    """By the last segment, or by the one before an id, as in /posts/delete/12."""
    has_id = any(map(_IDENTIFIER.fullmatch, segments[-2:]))
    if segments and _IDENTIFIER.fullmatch(segments[-1]):
        segments = segments[:-1]
        may_be_verbs = _VERBS  # /archive/2020 is no order
    else:
        may_be_verbs = _MAY_BE_VERBS
    if not segments or (len(segments) > 1 and segments[-2].lower() in _TOPIC_FOLDERS):
        return False
    name, _, ending = segments[-1].partition(".")
    words = _words(name)
    if not words or (
        ending and ending not in _SCRIPT_ENDINGS and not (ending == "html" and has_query)
    ):
        return False
    if ending in _SCRIPT_ENDINGS and len(words) <= 3:
        return not _VERBS.isdisjoint(words) or (len(words) > 1 and words[-1] == "new")
    if "".join(words) in _VERBS or (len(words) == 1 and has_id and words[0] in may_be_verbs):
        return True
    # Two words may be an article's title, unless something says what they are to act on.
    has_object = has_id or has_query or words[-1] in _WHOLE_OBJECTS
    return len(words) == 2 and has_object and words[0] in _VERBS | {"mark"}


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]
