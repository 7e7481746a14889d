"""Writing text, code and formulas so that CommonMark reads none of them as markup."""

import re

_SPECIAL = re.compile(
    r"[\\`*\[\]<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"
    r"|\$(?=\S[^$]*(?<=\S)\$(?!\d))"  # many renderers take $this$ for a formula
)
_MAY_BE_SPECIAL = re.compile(r"[\\`*\[\]<~&_$]")  # ten times as quick to look for
# What would start a heading, a list, a quotation or a rule, or underline a heading or a table's.
_BLOCK_START = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[#>]|[-+](?: |$)|[-=:|][-=:| ]*$))", re.M)
_UNSAFE_IN_URL = re.compile(r"[ ()<>\\`|]")
# In TeX between bare dollar signs, CommonMark would take these for markup, or drop a backslash.
_MARKUP_IN_TEX = re.compile(
    r"[`*$]|~~|<[^ \d=]|<[^ ]*@|\][(:]|&#?\w+;|\\[^A-Za-z ]|\\$|(?<![^\W_])_|^\[|^~|~$"
)


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text) if _MAY_BE_SPECIAL.search(text) else text


def escape_line_starts(text: str) -> str:
    return _BLOCK_START.sub(r"\g<0>\\", text) if "\n" in text or _BLOCK_START.match(text) else text


def destination(url: str) -> str:
    url = _UNSAFE_IN_URL.sub(lambda found: f"%{ord(found[0]):02X}", url)
    return re.sub(r"&(?=#?\w+;)", r"\\&", url) if "&" in url else url


def code_span(code: str) -> str:
    if "`" not in code:
        return f"`{code}`"
    fence = _fence_for(code, 1)
    return f"{fence} {code} {fence}"


def fenced(code: str, language: str = "") -> str:
    fence = _fence_for(code, 3)
    return f"{fence}{language}\n{code}\n{fence}"


def formula(tex: str, is_display: bool) -> str:
    """Between dollar signs where that is safe; otherwise in GitHub's form, a code span in them."""
    if is_bare_safe(tex):
        return f"$${tex}$$" if is_display else f"${tex}$"
    return f"${code_span(tex)}$"


def is_bare_safe(tex: str) -> bool:
    return not _MARKUP_IN_TEX.search(tex) and tex.count("[") == tex.count("]") and "][" not in tex


def _fence_for(code: str, least: int) -> str:
    """More backticks than the code has in a row."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])
