"""Check a crawled site against rules for links, titles, canonicals and more; exit 3 on an error."""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from pagecrawl.cli.crawlfile import crawl_file, open_crawl_file
from pagecrawl.cli.linkchecks import CHECK_OPTIONS, ForegroundCheck
from pagecrawl.export.rows import write_rows
from pagecrawl.model.options import Option
from pagecrawl.model.output import open_output
from pagecrawl.model.terminal import counted, printable, say
from pagecrawl.model.values import choice, texts
from pagecrawl.reports.audit import RULES, Finding, audit, open_site, rules_named
from pagecrawl.reports.junit import Case, write_junit

_ADVICE = {rule.name: rule.advice for rule in RULES}


ARGUMENTS = {
    **crawl_file(),
    "fail_on": Option(choice("error", "warning"), "the least that fails", "error"),
    "skip": Option(texts("RULE"), ", ".join(_ADVICE)),
    **CHECK_OPTIONS,
}


def run(args: argparse.Namespace) -> int:
    skip, check = rules_named(args.skip), ForegroundCheck(args)
    with open_crawl_file(args) as reader, open_output(args.output) as file:
        with open_site(reader, check) as site:
            findings = audit(site, skip)
            pages, has_sitemap = len(site.pages), bool(site.sitemap_urls)
        failing = {"error", args.fail_on}
        if check.format == "table":
            file.writelines(f"{printable(line)}\n".encode() for line in _table(findings))
        elif check.format == "junit":
            write_junit(file, "audit", _cases(findings, skip, failing))
        else:
            write_rows(file, check.format, Finding._fields, map(Finding._asdict, findings))
        file.flush()
    counts = Counter(finding.severity for finding in findings)
    found = f"{counted(counts['error'], 'error')}, {counted(counts['warning'], 'warning')}"
    say(f"{counted(pages, 'page')}: {found}.")
    if not (has_sitemap or reader.run.settings["sitemap"]):
        say("The rules on sitemaps need a crawl with --sitemap.")
    failed = {finding.rule for finding in findings if finding.severity in failing}
    if site.links.doubt:  # these then say nothing of the site
        failed -= {"incomplete-crawl", "unchecked-links"}
    return check.exit_status(bool(failed), None if "incomplete-crawl" in skip else site.links.doubt)


def _table(findings: list[Finding]) -> Iterator[str]:
    for (severity, rule), group in groupby(findings, lambda each: (each.severity, each.rule)):
        yield f"{severity:8}{rule}: {_ADVICE[rule]}"
        for finding in group:
            yield f"{'':8}{finding.url}"
            yield f"{'':12}{finding.detail.removeprefix(finding.url + ': ')}"


def _cases(findings: list[Finding], skip: set[str], failing: set[str]) -> Iterator[Case]:
    for rule, severity, url, detail in findings:
        message = f"{severity}: {detail}. {_ADVICE[rule]}"
        yield Case(rule, url, "failure" if severity in failing else "passed", message)
    found = {finding.rule for finding in findings}
    for rule in _ADVICE:
        if rule not in found:
            yield Case(rule, "every page", "skipped" if rule in skip else "passed")
