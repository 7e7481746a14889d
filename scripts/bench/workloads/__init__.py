"""The table of workloads. Each takes a harness.Bench, and its docstring opens with its title.

A workload for a pass over a crawl file looks like this:

    def count_words(bench: Bench) -> None:
        '''The commonest words of python3.11-doc.'''
        usage, output = bench.pagecrawl("top", bench.crawl_file("python3.11-doc"), "words")
        bench.record("seconds", usage.seconds, "under", 5)
"""

from collections.abc import Callable

from bench.harness import Bench
from bench.workloads import (
    archives,
    cluster,
    documentation,
    facts,
    focus,
    generated,
    interrupt,
    linkcheck,
    memory,
    passes,
    relevance,
    rendering,
    scale,
    searching,
    sharing,
    sitelist,
    slow,
    text,
    updates,
)

WORKLOADS: dict[str, Callable[[Bench], None]] = {
    "latency": generated.latency,
    "python-docs": documentation.python,
    "python-docs-0": documentation.python_at_once,
    "postgresql": documentation.postgresql,
    "throughput": generated.throughput,
    "one-page": generated.one_page,
    "hosts": generated.hosts,
    "site-list": sitelist.no_option,
    "subdomains": sharing.subdomains,
    "updates": updates.month,
    "slow": slow.slow_answers,
    "interrupt": interrupt.hostile_pages,
    "https": generated.https,
    "render": rendering.react,
    "text": text.quality,
    "facts": facts.quality,
    "export": text.export_time,
    "links": linkcheck.folder,
    "mirror": archives.mirror,
    "large-file": archives.large_file,
    "cluster": cluster.hosts,
    "cluster-nodes": cluster.nodes,
    "scale": scale.growth,
    "scale-depth": scale.depth_limit,
    "relevance": relevance.known_items,
    "questions": relevance.questions,
    "cranfield": relevance.cranfield,
    "about": focus.subjects,
    "after-crawl": passes.first_commands,
    "passes": passes.documentation,
    "passes-scale": passes.growth,
    "search": searching.small,
    "search-size": searching.size,
    "search-100k": searching.large,
    "ten-million": memory.known_urls,
    "million": scale.million,
}
