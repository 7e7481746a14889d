"""JSON as templates write it, made valid wherever its meaning is plain."""

import html
import json
import re

_CONSTANTS = {"True": "true", "False": "false", "None": "null", "undefined": "null"}
# A quote ends its string only if what follows makes sense. Any other belongs to the text.
_AFTER_A_STRING = (
    r"""\s*+(?:[:}\]]|/[/*]|\Z|,\s*+(?:["'{}\[\],/\d-]|true|false|null|[@\w]++\s*+:|\Z))"""
    r"""|[^\S\n]*+\n\s*+["']"""
)
_TOKEN = re.compile(
    rf"""(?P<nothing>[\s;\ufeff\u200b]++|<!\[CDATA\[|<!--|-->|\]\]>|//.*+|/\*(?s:.*?)(?:\*/|\Z))
    | "(?P<double>(?:[^"\\]++|\\(?s:.)|"(?!{_AFTER_A_STRING})|)++)"?
    | '(?P<single>(?:[^'\\]++|\\(?s:.)|'(?!{_AFTER_A_STRING})|)++)'?
    | (?P<key>[@$\w]++(?=\s*+:))
    | [\w.+-]++ | .""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r'\\(?:(["\\/bfnrt]|u[0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))|"', re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}


def repaired(source: str) -> str:
    """An array of the values in the source. What is beyond repair stays invalid."""
    if '"' not in source and "&" in source:  # a template has escaped it as HTML
        source = html.unescape(source)
    parts = ["["]
    unclosed: list[str] = []
    for found in _TOKEN.finditer(source):
        if found.lastgroup == "nothing":
            continue
        token = _string(found[found.lastgroup]) if found.lastgroup else found[0]
        if token in (",", "}", "]") and parts[-1] == ":":
            parts.append("null")
        if token in ("}", "]"):
            if unclosed:
                parts.append(token)
                unclosed.pop()
        elif token != ",":  # commas are put where they belong
            if token != ":" and parts[-1] not in ("{", "[", ":"):
                parts.append(",")
            parts.append(_CONSTANTS.get(token, token))
            if token in _CLOSERS:
                unclosed.append(_CLOSERS[token])
    if parts[-1] in ("}", "]"):  # or else the block may have been cut within a value
        parts += reversed(unclosed)
    return "".join(parts) + "]"


def _string(written: str) -> str:
    return f'"{_ESCAPE.sub(_escape, written)}"'


def _escape(found: re.Match[str]) -> str:
    if found[1] or found[2]:
        return found[0] if found[1] else "\\u00" + found[2]
    # Before a letter, as in a Windows path, the backslash is meant.
    return json.dumps(found[3] if found[3] and not found[3].isalnum() else found[0])[1:-1]
