import pytest

from pagecrawl.parse.actions import looks_like_an_action
from tests.commands import fate_of, summary_of

ACTIONS = """
/post.php?post=1&action=trash /comment.php?c=1&action=spamcomment /x?do=Delete /x?task=item.publish
/x?_wpnonce=0a1b2c3d4e /x?csrfmiddlewaretoken=abcdefgh1 /x?sesskey=AbCdEf1234 /x?token=0123456789ab
/x?0123456789abcdef0123456789abcdef=1 /x?a=1;op=remove /x?_method=DELETE /cart?add-to-cart=5
/list?delete=3 /list?remove_item=ab /posts/3/delete /posts/3/delete/ /posts/delete/3 /unsubscribe
/newsletter/unsubscribe?user=3 /comments/9/approve /issues/4/close /delete.php?id=1 /deleteUser?id=1
/admin/user_delete.aspx /post-new.php /settings/delete-account /mail/7/mark-read /account/sign_out
/index.php?r=post/delete&id=1 /%64elete
"""
PAGES = """
/ /blog/how-to-delete-a-file /blog/delete-files/ /docs/delete /sql-delete.html /api/delete.html
/tag/spam/ /wiki/Trash /search?q=delete /?s=trash /edit.php?post_status=trash /archive/2020
/comments.php?comment_status=spam /post.php?post=1&action=edit /x?action=history /list?deleted=1
/list?page_token=abcdefgh1234 /list?token=eth /new /products/new /2020/05/spam-filters-explained/
/update-core.php /list?action=deleted /reset.css /x?mode=list /votes /2024/01/stop-words
"""


@pytest.mark.parametrize("path", ACTIONS.split())
def test_what_looks_like_an_action(path):
    assert looks_like_an_action("http://a.test" + path)


@pytest.mark.parametrize("path", PAGES.split())
def test_what_does_not(path):
    assert not looks_like_an_action("http://a.test" + path)


@pytest.fixture
def seed(site):
    site.fallback = lambda request: ""
    site.redirect("/go", "/x?action=delete")
    marked = """<a href=/posts/1 data-method=delete rel=nofollow>Delete</a><a href=/posts/1>Show</a>
        <a href=/posts/2 data-turbo-method=post></a><a href=/tidy data-confirm="Sure?"></a>
        <a href=/tidy></a><a href=/old onclick="return confirm('Sure?')"></a>
        <a href=/posts/3 data-method=get></a><a href=/posts/4/trash rel=nofollow></a>"""
    return site.page("/", "/go", "/posts/1/delete", "/how-to-delete-a-post", body=marked)


HARMLESS = ["/", "/go", "/how-to-delete-a-post", "/posts/1", "/posts/3"]


@pytest.mark.parametrize(
    "credentials", [("--auth", "me:pw"), ("--header", "X-Key: 1"), ("--cookies", "cookies.txt")]
)
def test_no_action_is_requested_with_credentials(site, seed, credentials, tmp_path):
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\t1\n")
    summary = summary_of(seed, *credentials)
    assert (sorted(site.requested()), summary["skipped"]) == (HARMLESS, {"action": 6})
    assert [warning["code"] for warning in summary["warnings"]] == ["actions"]
    assert summary_of(seed, *credentials, "--resume")["skipped"] == {"action": 6}

    summary = summary_of(seed, *credentials, "--resume", "--follow-actions")
    assert "action" not in summary["skipped"]
    assert "/posts/1/delete" in site.requested()


def test_without_credentials_a_request_can_do_no_harm(site, seed):
    assert summary_of(seed)["skipped"] == {"nofollow": 1}


def test_credentials_added_on_a_resume_guard_what_was_pending(site, seed):
    summary_of(seed, "--max-pages", 1)
    summary_of(seed, "--resume", "--auth", "me:pw")
    assert fate_of(site.url("/posts/1/delete"))["reason"] == "action"
    assert {"/tidy", "/old", "/posts/1/delete"}.isdisjoint(site.requested())
