import pytest

from pagecrawl.html.outline import matches, outline_of

SCRIPT = b"<script src='/static/app.1f3a.js'></script>"


def test_data_in_a_script_element_is_no_script():
    assert outline_of(b'<script type="application/ld+json">{}</script><div id=a></div>') is None


def test_ids_and_build_hashes_do_not_tell_pages_apart():
    other = b"<script src='../app.9c2e.js'></script><div id=post-7></div><p>Other text"
    assert outline_of(SCRIPT + b"<div id=post-12></div>") == outline_of(other)
    assert outline_of(SCRIPT + b"<div id=reviews></div>") != outline_of(other)


@pytest.mark.parametrize(
    ("markup", "is_hint"),
    [
        (b'<div data-url="/api"></div>', True),
        (b"<section>Loading...</section>", True),
        (b"<script>fetch('/api')</script>", True),
        (b'<div data-src="/photo.jpg"></div>', False),
        (b'<div class="clear"></div>', False),
    ],
)
def test_hints(markup, is_hint):
    assert bool(outline_of(SCRIPT + markup).hints) is is_hint


def test_a_selector_that_only_a_browser_knows_may_match():
    assert not matches(b"<p>", "button.more") and matches(b"<button class=more>", "button.more")
    assert matches(b"<p>", "p:popover-open")
