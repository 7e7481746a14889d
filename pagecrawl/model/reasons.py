"""Why a URL is skipped, fails or is partial: each reason, what it means, and what lifts it."""

from typing import Literal, NamedTuple

SLOW_DOWN_STATUSES = frozenset({429, 503})
TRANSIENT_STATUSES = SLOW_DOWN_STATUSES | {408, 500, 502, 504}
DENIALS = (301, 308, 404, 410)  # by which a site says that no page is at an address


class Reason(NamedTuple):
    words: str
    lifted_by: tuple[str, ...] = ()  # options; a resume with another value takes the URL up again
    # Of a failure that a later try may not meet: it pauses the whole host, concerns the one
    # request, or means that none was made.
    transient: Literal["host", "request", "unasked"] | None = None
    exit_status: int = 1  # where it befalls every seed


REASONS = {
    # Skips
    "off-site": Reason("On another site. A wider --scope includes it."),
    "outside-prefix": Reason("Outside the seed's folder. --scope site includes it."),
    "excluded": Reason("Matches an --exclude pattern."),
    "not-included": Reason("Matches no --include pattern."),
    "query": Reason("Has a query, which --no-query leaves out."),
    "filtered": Reason("The program's should_visit turned it down."),
    "max-depth": Reason("More links away from the seed than --max-depth allows."),
    "max-pages-per-host": Reason("Its host had reached --max-pages-per-host."),
    "robots": Reason(
        "The site's robots.txt forbids it.",
        lifted_by=("user_agent", "ignore_robots"),
        exit_status=5,
    ),
    "nofollow": Reason(
        "Every link to it is marked nofollow. --ignore-nofollow follows them.",
        lifted_by=("ignore_nofollow",),
    ),
    "invalid": Reason("What the link holds is no URL."),
    "binary-extension": Reason(
        "Its ending shows a file, not a page. --files stores such files.",
        lifted_by=("files",),
        exit_status=7,
    ),
    "content-type": Reason(
        "The server says that it is no page. --files stores such files.",
        lifted_by=("assets", "files"),
        exit_status=7,
    ),
    "sitemap": Reason("A sitemap, which was read for its URLs."),
    "no-sitemap": Reason("A sitemap was looked for here, and there is none."),
    "action": Reason(
        "Might change something on the site if requested. --follow-actions allows it.",
        lifted_by=("follow_actions",),
    ),
    "logout": Reason("Looks as if it would end the login."),
    "private-address": Reason(
        "Leads from a public site to a private address. --allow-private allows it.",
        lifted_by=("allow_private", "private_hosts"),
        exit_status=4,
    ),
    "trap": Reason(
        "Only pages without news lead to it, and they keep making URLs, as a calendar does. "
        "--resume --ignore-traps loads it."
    ),
    "duplicate": Reason(
        "Differs from a loaded page only by parameters that change nothing. --resume loads it."
    ),
    "budget": Reason("New, but --budget was spent. The next update loads it first."),
    "url-too-long": Reason("Longer than 2,048 characters."),
    "not-get": Reason("The archive holds the answer to another method than GET."),
    "robots-file": Reason("The archive's copy of robots.txt, which is no page."),
    # Failures
    "http": Reason("The server answered with an error status.", exit_status=6),
    "wall": Reason(
        "The site gave one answer in place of its pages, such as a refusal or a login form.",
        transient="host",
        exit_status=7,
    ),
    "soft-404": Reason(
        "The site answered with success, but as it does for a URL that cannot exist.",
        lifted_by=("ignore_traps", "no_trap"),
        exit_status=6,
    ),
    "dns": Reason("The host's name could not be looked up.", transient="host", exit_status=4),
    "connect": Reason(
        "The host could not be reached, or refused the connection.", transient="host", exit_status=4
    ),
    "tls": Reason(
        "No secure connection came about, often because of the certificate.",
        lifted_by=("insecure", "ca_bundle"),
        exit_status=4,
    ),
    "proxy": Reason(
        "The proxy could not be reached, or refused the request.",
        transient="request",
        exit_status=4,
    ),
    "timeout": Reason("No whole answer came within --timeout.", transient="host", exit_status=4),
    "reset": Reason("The server closed the connection early.", transient="request", exit_status=4),
    "truncated": Reason(
        "Only part of the body came, so it was not kept.", transient="request", exit_status=7
    ),
    "protocol": Reason("The answer was not valid HTTP, or could not be unpacked.", exit_status=7),
    "too-large": Reason(
        "The body is over the size limit, which --max-size sets.",
        lifted_by=("max_size",),
        exit_status=7,
    ),
    "redirect-loop": Reason("Its redirects go round in a circle.", exit_status=6),
    "bad-redirect": Reason("It redirects to no usable address.", exit_status=6),
    "too-many-redirects": Reason("More than 20 redirects in a row.", exit_status=6),
    "robots-unreachable": Reason(
        "Not requested, since the site's robots.txt could not be loaded.",
        transient="unasked",
        exit_status=5,
    ),
    "host-given-up": Reason(
        "Not requested, since its host kept failing. --resume tries again.",
        transient="unasked",
        exit_status=4,
    ),
    "not-cached": Reason(
        "Not in the cache, and --offline forbids a request.", transient="unasked", exit_status=4
    ),
    "worker-lost": Reason("Its worker died or hung at each try."),
    "internal": Reason("A bug in pagecrawl. status --url shows the error."),
    # Pages that were kept
    "too-many-links": Reason("It has more links than are read, so some were not followed."),
    "unsettled": Reason(
        "It was still changing in the browser at the deadline, and is kept as it stood."
    ),
    "render-incomplete": Reason(
        "A script or data did not arrive in the browser, so it may lack content."
    ),
    "render-failed": Reason("It could not be rendered, so only the server's answer is stored."),
    "browser": Reason("The browser could not be started, or refused an option."),
}
_UNKNOWN = Reason("")  # that a later version has recorded


def reason_of(name: str | None) -> Reason:
    return REASONS.get(name or "", _UNKNOWN)


def in_words(name: str) -> str:
    is_scheme = name.endswith(":")  # such as mailto:
    return "Not an http or https address." if is_scheme else reason_of(name).words


def is_transient(name: str | None, status: int | None) -> bool:
    """Whether a URL that failed so might load if it were asked for later."""
    return reason_of(name).transient is not None or status in TRANSIENT_STATUSES
