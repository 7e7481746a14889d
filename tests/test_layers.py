"""Imports run one way, as docs/architecture.rst says."""

import ast
import subprocess
import sys
from pathlib import Path

import pagecrawl

PACKAGE = Path(pagecrawl.__file__).parent
LAYERS = [
    {"__main__", "__init__"},
    {"cli"},
    {"gui", "demo"},
    {"api"},
    {"reports", "export"},
    {"linkcheck", "archive", "search"},
    {"run", "selection"},
    {"cluster", "derived"},
    {"coordinator", "fetch", "store"},
    {"cache", "pools", "content"},
    {"parse", "words"},
    {"html"},
    {"model"},
]
LEVELS = {part: level for level, layer in enumerate(LAYERS) for part in layer}


def imports():
    """(part, imported module) for every import statement, lazy ones too."""
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, f"{node.module}.{alias.name}") for alias in node.names)


def test_a_part_imports_only_from_lower_layers():
    uses = {(part, name.split(".")[1]) for part, name in imports() if name.startswith("pagecrawl.")}
    assert len(uses) > 50
    upward = {(part, used) for part, used in uses if LEVELS.get(used, 0) <= LEVELS[part]}
    assert {(part, used) for part, used in upward if part != used} == set()


def test_only_the_window_imports_tkinter():
    assert {part for part, name in imports() if name.startswith("tkinter")} == {"gui"}


def test_a_coordinator_starts_without_what_it_does_not_need():
    code = "import sys, pagecrawl.cli.crawl, pagecrawl.coordinator.crawler; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pagecrawl.coordinator.crawler" in loaded
    assert not {"urllib3", "tqdm", "chardet", "celery", "pymongo"} & set(loaded)
