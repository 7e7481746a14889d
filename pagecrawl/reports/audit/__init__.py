"""The audit: small, separate rules, each run over what a crawl found."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from pagecrawl.model.errors import UsageError
from pagecrawl.model.values import words
from pagecrawl.reports.audit.rules import RULES, Rule, Severity
from pagecrawl.reports.audit.site import AuditedSite, open_site

__all__ = ["RULES", "Finding", "audit", "open_site", "rules_named"]

PAGES_OF_A_TEMPLATE = 3  # one fault on this many pages is one finding
URLS_SHOWN = 10


class Finding(NamedTuple):
    rule: str
    severity: Severity
    url: str
    detail: str


def rules_named(names: object) -> set[str]:
    known = [rule.name for rule in RULES]
    for name in words(names):
        if name not in known:
            [nearest] = get_close_matches(name, known, 1, cutoff=0)
            raise UsageError(f"--skip: there is no rule {name}; did you mean {nearest}?")
    return set(words(names))


def audit(site: AuditedSite, skip: Collection[str] = ()) -> list[Finding]:
    """Errors first."""
    findings = [each for rule in RULES if rule.name not in skip for each in _findings(rule, site)]
    return sorted(findings, key=lambda finding: finding.severity != "error")


def _findings(rule: Rule, site: AuditedSite) -> Iterator[Finding]:
    urls_by_detail = defaultdict(list)
    for url, detail in rule.find(site):
        urls_by_detail[detail].append(url)
    for detail, urls in urls_by_detail.items():
        if len(urls) < (2 if rule.compares_pages else PAGES_OF_A_TEMPLATE):
            yield from (Finding(rule.name, rule.severity, url, detail) for url in urls)
        else:
            more = f" and {len(urls) - URLS_SHOWN:,} more" if len(urls) > URLS_SHOWN else ""
            listed = f"{len(urls):,} pages: {' '.join(urls[:URLS_SHOWN])}{more}"
            yield Finding(rule.name, rule.severity, urls[0], f"{detail}; {listed}")
