"""Why a URL was skipped, failed or is partial, in words. docs/limits.rst has the rules."""

_WORDS = {
    # Skips
    "off-site": "On another site. A wider --scope includes it.",
    "outside-prefix": "Outside the seed's folder. --scope site includes it.",
    "excluded": "Matches an --exclude pattern.",
    "not-included": "Matches no --include pattern.",
    "query": "Has a query, which --no-query leaves out.",
    "filtered": "The program's should_visit turned it down.",
    "max-depth": "More links away from the seed than --max-depth allows.",
    "max-pages-per-host": "Its host had reached --max-pages-per-host.",
    "robots": "The site's robots.txt forbids it.",
    "nofollow": "Every link to it is marked nofollow. --ignore-nofollow follows them.",
    "invalid": "What the link holds is no URL.",
    "binary-extension": "Its ending shows a file, not a page. --files stores such files.",
    "content-type": "The server says that it is no page. --files stores such files.",
    "sitemap": "A sitemap, which was read for its URLs.",
    "no-sitemap": "A sitemap was looked for here, and there is none.",
    "action": "Might change something on the site if requested. --follow-actions allows it.",
    "logout": "Looks as if it would end the login.",
    "private-address": "Leads from a public site to a private address. --allow-private allows it.",
    "trap": "Only pages without news lead to it, and they keep making URLs, as a calendar does."
    " --resume --ignore-traps loads it.",
    "duplicate": "Differs from a loaded page only by parameters that change nothing."
    " --resume loads it.",
    "url-too-long": "Longer than 2,048 characters.",
    "not-get": "The archive holds the answer to another method than GET.",
    "robots-file": "The archive's copy of robots.txt, which is no page.",
    # Failures
    "http": "The server answered with an error status.",
    "wall": "The site gave one answer in place of its pages, such as a refusal or a login form.",
    "soft-404": "The site answered with success, but as it does for a URL that cannot exist.",
    "dns": "The host's name could not be looked up.",
    "connect": "The host could not be reached, or refused the connection.",
    "tls": "No secure connection came about, often because of the certificate.",
    "proxy": "The proxy could not be reached, or refused the request.",
    "timeout": "No whole answer came within --timeout.",
    "reset": "The server closed the connection early.",
    "truncated": "Only part of the body came, so it was not kept.",
    "protocol": "The answer was not valid HTTP, or could not be unpacked.",
    "too-large": "The body is over the size limit, which --max-size sets.",
    "redirect-loop": "Its redirects go round in a circle.",
    "bad-redirect": "It redirects to no usable address.",
    "too-many-redirects": "More than 20 redirects in a row.",
    "robots-unreachable": "Not requested, since the site's robots.txt could not be loaded.",
    "host-given-up": "Not requested, since its host kept failing. --resume tries again.",
    "not-cached": "Not in the cache, and --offline forbids a request.",
    "worker-lost": "Its worker died or hung at each try.",
    "internal": "A bug in pagecrawl. status --url shows the error.",
    # Pages that were kept
    "too-many-links": "It has more links than are read, so some were not followed.",
    "unsettled": "It was still changing in the browser at the deadline, and is kept as it stood.",
    "render-incomplete": "A script or data did not arrive in the browser, so it may lack content.",
    "render-failed": "It could not be rendered, so only the server's answer is stored.",
}


def in_words(reason: str) -> str:
    """Empty for a reason that this version does not know."""
    if reason.endswith(":"):  # a scheme, such as mailto:
        return "Not an http or https address."
    return _WORDS.get(reason, "")
