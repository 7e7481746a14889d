import re
from pathlib import Path

from tests.commands import pagecrawl, summary_of


def test_a_mirror_has_what_modules_import(site):
    scripts = {
        "/js/app.js": "import {menu} from './menu.js?v=2' // é",
        "/js/menu.js?v=2": "export * from '/lib/deep.js'",
        **dict.fromkeys(("/lib/deep.js", "/inline.js", "/mapped.js"), "1"),
    }
    for path, script in scripts.items():
        site.serve(path, script, content_type="text/javascript")
    body = """<script type=importmap>{"imports": {"m": "/mapped.js"}}</script>
    <script type=module src="./js/app.js"></script>
    <script type=module>import "/inline.js"</script>"""
    assert summary_of(site.page("/", body=body), "--assets")["files"] == 5
    pagecrawl("export", "test.crawl", "--format", "mirror", "-o", "copy")
    files = [*Path("copy").glob("*/*.html"), *Path("copy").rglob("*.js")]
    named = [
        file.parent / name
        for file in files
        for name in re.findall(r"""["']((?:\.\.?/|js/)[^"']*)""", file.read_text("utf-8"))
    ]
    assert len(named) == 5 and all(map(Path.exists, named))
