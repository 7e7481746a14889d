"""Text from a site, made safe to print."""

from pagecrawl.patterns import late_pattern

# C0 and C1 controls, and the characters that break lines or reorder the text around them.
_UNSAFE = late_pattern("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object, keep: str = "") -> str:
    """`text` with each control character spelled out, except those in `keep`."""
    return _UNSAFE.sub(
        lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], str(text)
    )
