"""One text is built into a site by real generators; our Markdown must render to that text again."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.content.pages import ORIGIN, cells_of, page_of, rendered
from tests.optional import program

PROSE = """\
# Tide tables

The harbour office prints a **new table** for each month, and [the almanac](http://other.test/a) \
gives the rest of the year in `UTC`.

![A chart](http://other.test/chart.png)

## Comments

1. Find the day
2. Read the height

> Never trust one reading.

| Port | Height |
| --- | --- |
| Dover | 6.7 |
| Hull | 7.5 |

## See also

- [Currents](http://other.test/b)
- [Winds](http://other.test/c)
- [Moon](http://other.test/d)

"""
CODE = "h := height(day)\n\nif h > 6 {\n\twarn()\n}".expandtabs(4)
TEX = r"\frac{a_1}{b_2}"
RST = f"""\
Tide tables
===========

The harbour office prints a **new table** for each month, and `the almanac <http://other.test/a>`_
gives the rest of the year in ``UTC``.

.. image:: http://other.test/chart.png
   :alt: A chart

Comments
--------

1. Find the day
2. Read the height

..

   Never trust one reading.

===== ======
Port  Height
===== ======
Dover 6.7
Hull  7.5
===== ======

See also
--------

- `Currents <http://other.test/b>`_
- `Winds <http://other.test/c>`_
- `Moon <http://other.test/d>`_

.. code-block:: go
   :linenos:

   {CODE.replace(chr(10), chr(10) + "   ")}

So :math:`{TEX}` holds.
"""
MKDOCS = """\
site_name: Harbour
theme: {name: material, font: false, features: [navigation.footer, content.code.copy]}
markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.highlight: {linenums: true, linenums_style: STYLE, pygments_lang_class: true}
  - pymdownx.superfences
  - pymdownx.tabbed: {alternate_style: true}
  - pymdownx.tasklist: {custom_checkbox: true}
  - pymdownx.arithmatex: {generic: true}
"""
HUGO_LAYOUT = """<!doctype html><head>{{ hugo.Generator }}<title>Tide tables</title></head>
<div><a href="/">Harbour</a></div><main>{{ .Content }}</main><footer>Harbour office</footer>"""


def build(files, command, page):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return page_of(Path(page).read_bytes()).markdown


def facts(markdown):
    tree = rendered(markdown)
    return {
        "words": re.findall(r"\S+", tree.text_content()),
        "tags": [each.tag for each in tree.iter() if each.tag != "p"],
        "links": [url.removeprefix(ORIGIN) for url in tree.xpath(".//@href | .//@src")],
        "cells": cells_of(tree),
        "code": [(each.get("class"), each.text) for each in tree.xpath(".//pre/code")],
    }


@pytest.mark.parametrize("style", ["table", "inline", "pymdownx-inline"])
def test_mkdocs_material(style):
    pytest.importorskip("material")
    shared = f"{PROSE}```go\n{CODE}\n```\n\nSo ${TEX}$ holds.\n\n- [x] Print\n- [ ] Post\n\n"
    tabs = {"Linux": "apt install tides", "macOS": "brew install tides"}
    source = "".join(
        f'=== "{name}"\n\n    ```sh\n    {code}\n    ```\n\n' for name, code in tabs.items()
    )
    shown = "".join(f"{name}\n\n```sh\n{code}\n```\n\n" for name, code in tabs.items())
    files = {"docs/index.md": "# Home", "docs/tides.md": shared + source, "docs/z.md": "# Last"}
    files["mkdocs.yml"] = MKDOCS.replace("STYLE", style)
    markdown = build(files, [sys.executable, "-m", "mkdocs", "build"], "site/tides/index.html")
    assert facts(markdown) == facts(shared + shown)


@pytest.mark.parametrize("style", ["table", "inline"])
@pytest.mark.parametrize("inline_styles", ["true", "false"])
def test_hugo(style, inline_styles):
    program("hugo")
    source = f"{PROSE}```go\n{CODE}\n```\n\nWas ~~80~~ 70.\n\n- [x] Print\n- [ ] Post\n"
    files = {
        "config.toml": f"[markup.highlight]\nnoClasses = {inline_styles}\n",
        "layouts/_default/single.html": HUGO_LAYOUT,
        "content/tides.md": "---\n---\n" + source.replace("```go", f"```go {{linenos={style}}}"),
    }
    assert facts(build(files, ["hugo"], "public/tides/index.html")) == facts(source)


@pytest.mark.parametrize("theme", ["alabaster", "classic"])
def test_sphinx(theme):
    pytest.importorskip("sphinx")
    index = "Home\n====\n\n.. toctree::\n\n   tides\n"
    files = {"conf.py": f"html_theme = {theme!r}", "index.rst": index, "tides.rst": RST}
    markdown = build(files, [sys.executable, "-m", "sphinx", ".", "out"], "out/tides.html")
    assert facts(markdown) == facts(f"{PROSE}```go\n{CODE}\n```\n\nSo ${TEX}$ holds.\n")
