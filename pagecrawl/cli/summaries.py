"""A run's summary, and what became of a URL, for a person."""

import time

from pagecrawl.model.records import Visit, problem_of
from pagecrawl.model.summary import Summary
from pagecrawl.model.terminal import printable

MAX_REASONS = 12
_HEADINGS = {
    "finished": "Finished in",
    "incomplete": "Ended incomplete after",
    "limit": "Stopped at a limit after",
    "interrupted": "Interrupted after",
    "running": "Running for",
}


def format_summary(summary: Summary) -> str:
    skipped = sum(summary["skipped"].values())
    oldest = time.strftime("%Y-%m-%d %H:%M", time.localtime(summary["oldest_carried"]))
    sources = {
        "unchanged": summary["unchanged"],
        "from the cache": summary["cached"],
        f"carried, the oldest from {oldest}": summary["carried"],
        "rendered": summary["rendered"],
    }
    rows = [
        (summary["pages"], "pages", {**sources, **summary["bounded"]}),
        (summary["files"], "files", {}),
        (summary["redirects"], "redirects", {}),
        (summary["failed"], "failed", summary["failures"]),
        (skipped, "skipped", summary["skipped"]),
        (summary["pending"], "pending", {}),
    ]
    total = sum(count for count, _, _ in rows)
    width = len(f"{total:,}") + 2
    is_thin = summary["state"] == "finished" and not summary["complete"]
    heading = (
        f"{_HEADINGS['incomplete' if is_thin else summary['state']]}"
        f" {summary['seconds']:,.1f} s:"
        f" {summary['pages_per_second']:,.1f} pages a second, {_size(summary['bytes'])}."
    )
    lines = [
        f"{count:{width},} {name.removesuffix('s') if count == 1 else name}{_breakdown(parts)}"
        for count, name, parts in rows
        if count
    ]
    warnings = [f"Warning: {printable(warning['message'])}" for warning in summary["warnings"]]
    return "\n".join([heading, *lines, f"{total:{width},} in all", *warnings])


def describe(visit: Visit) -> str:
    """What became of a URL, in one line."""
    status = str(visit.response.status) if visit.response else "-"
    line = f"{visit.state:8} {status:>3} {visit.url}"
    if visit.state == "redirect":
        return f"{line} -> {visit.location}"
    if visit.state in ("failed", "skipped"):
        return f"{line} ({problem_of(visit).removeprefix('skipped: ')})"
    note = visit.reason or (visit.response and visit.response.source)
    return f"{line} ({note})" if note not in (None, "network") else line


def _size(size: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:,.1f} GB"


def _breakdown(counts: dict[str, int]) -> str:
    parts = [(count, printable(reason)) for reason, count in counts.items() if count]
    if len(parts) > MAX_REASONS:
        parts[MAX_REASONS:] = [(sum(count for count, _ in parts[MAX_REASONS:]), "other")]
    return f" ({', '.join(f'{count:,} {reason}' for count, reason in parts)})" if parts else ""
