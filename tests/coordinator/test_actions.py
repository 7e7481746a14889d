import pytest

from pagecrawl.parse.actions import is_edit_form, looks_like_an_action, with_orders_marked
from tests.commands import fate_of, pagecrawl, summary_of

ACTIONS = """
/post.php?post=1&action=trash /comment.php?c=1&action=spamcomment /x?do=Delete /x?task=item.publish
/x?_wpnonce=0a1b2c3d4e /x?csrfmiddlewaretoken=abcdefgh1 /x?sesskey=AbCdEf1234 /x?token=0123456789ab
/x?0123456789abcdef0123456789abcdef=1 /x?a=1;op=remove /x?_method=DELETE /cart?add-to-cart=5
/list?delete=3 /list?remove_item=ab /posts/3/delete /posts/3/delete/ /posts/delete/3 /unsubscribe
/newsletter/unsubscribe?user=3 /comments/9/approve /issues/4/close /delete.php?id=1 /deleteUser?id=1
/admin/user_delete.aspx /post-new.php /settings/delete-account /mail/7/mark-read /account/sign_out
/index.php?r=post/delete&id=1 /%64elete /beitrag/7/loeschen /beitrag/7/l%C3%B6schen /abmelden
/supprimer.php?id=7 /cart/add/7 /cart/add?id=7 /cart/add/blue-shirt /todo/complete/7 /cerrar-sesion
/x?aktion=entfernen /beitrag-loeschen?id=7 /wpis/7/usun /posts/7/удалить /删除?id=7 /api/delete?id=7
/help/tickets/7/close /se-deconnecter /complete.php?id=7
"""
PAGES = """
/ /blog/how-to-delete-a-file /blog/delete-files/ /docs/delete /sql-delete.html /api/delete.html
/tag/spam/ /wiki/Trash /search?q=delete /?s=trash /edit.php?post_status=trash /archive/2020
/comments.php?comment_status=spam /post.php?post=1&action=edit /x?action=history /list?deleted=1
/list?page_token=abcdefgh1234 /list?token=eth /new /products/new /2020/05/spam-filters-explained/
/update-core.php /list?action=deleted /reset.css /x?mode=list /votes /2024/01/stop-words
/hilfe/konto-loeschen /blog/dateien-sicher-loeschen /aide/supprimer /reference/sql/delete /wissen
/2020/05/spam-filters/ /docs/3.1/commands/remove /blog/delete-account /watch/7 /new?page=2 /add
/wiki/Löschen /complete-guide/7 /docs/delete?lang=en /archive?year=2020
"""


@pytest.mark.parametrize("path", ACTIONS.split())
def test_what_looks_like_an_action(path):
    assert looks_like_an_action("http://a.test" + path)


@pytest.mark.parametrize("path", PAGES.split())
def test_what_does_not(path):
    assert not looks_like_an_action("http://a.test" + path)


def is_marked(links):
    return b"data-method" in with_orders_marked(links.encode(), "http://a.test/")


@pytest.mark.parametrize(
    "label",
    [
        *("Delete", " DELETE ", "Delete this post", "Delete invoice", "Remove “Hello world”"),
        *("L&ouml;schen", "Rechnung löschen", "Supprimer l'article", "Eliminar", "Usuń", "Удалить"),
        *("删除", "删除评论", "コメントを削除する", "삭제하기", "حذف", "Log out", "Cerrar sesión"),
        *("Add to cart", "Mark as read", "Als gelesen markieren", "Complete", "🗑 <b>Delete</b>"),
        *(
            "<img src=x.png alt=Delete>",
            "<svg><title>Delete</title></svg>",
            "<i title=Delete>x</i>",
        ),
    ],
)
def test_a_label_that_gives_an_order(label):
    assert is_marked(f'<A class=x href="?op=3&amp;id=7">{label}</A>')


@pytest.mark.parametrize(
    ("href", "label"),
    [
        *(("?op=3&id=7", label) for label in ("How to delete a post", "Deleting files", "Archive")),
        *(("?op=3&id=7", label) for label in ("DELETE statement", "Spam filters", "Soft delete")),
        *(("?op=3&id=7", label) for label in ("Löschen von Dateien", "削除の方法", "Deleted", "")),
        ("/sql-delete.html", "DELETE"),
        ("/help/7", "Delete account"),
        ("/index.php?title=Delete", "Delete"),
        ("/list#remove", "remove"),
        ("/?p=12", "Delete files"),
        ("/mail?status=trash", "Trash (3)"),
        ("/membership", "Join"),
    ],
)
def test_a_label_that_names_a_page(href, label):
    assert not is_marked(f'<a href="{href}">{label}</a>')


def test_an_icon_shares_the_label_of_its_twin_and_a_title_outweighs_it():
    order = "<a href=/x/7>Cancel</a>"
    assert (
        with_orders_marked(f"<a href=/x/7></a>{order}".encode(), "http://a.test/").count(b"post")
        == 2
    )
    assert not is_marked(order + "<a href=/x/7>Hello world</a>")


EDIT_FORMS = """
/doku.php?id=start&do=edit /start?do=edit /w/index.php?title=A&action=edit /?task=article.edit
/node/7/edit /posts/edit/7 /edit?id=7 /tiki-editpage.php?page=Home /bin/edit/Main/WebHome
/beitrag/7/bearbeiten
"""
ABOUT_EDITING = """
/edit /docs/edit /docs/3/edit /wiki/Edit /2020/05/edit/ /?q=edit /?action=editorial /edit.html?x
/edit.php?post_type=page /credits/7 /edition/7 /doku.php?id=edit /7/edit-photos /tag/edit?page=2
/?action=edit-history /tag/edit/2
"""


def test_what_is_an_edit_form():
    paths = (EDIT_FORMS + ABOUT_EDITING).split()
    assert [path for path in paths if is_edit_form("http://a.test" + path)] == EDIT_FORMS.split()


@pytest.fixture
def seed(site):
    site.fallback = lambda request: ""
    site.redirect("/go", "/x?action=delete")
    marked = """<a href=/posts/1 data-method=delete rel=nofollow>Delete</a><a href=/posts/1>Show</a>
        <a href=/posts/2 data-turbo-method=post></a><a href=/tidy data-confirm="Sure?"></a>
        <a href=/tidy></a><a href=/old onclick="return confirm('Sure?')"></a>
        <a href=/posts/3 data-method=get></a><a href=/posts/4/trash rel=nofollow></a>
        <a href="/x?op=3&id=7">Löschen</a><a href=/posts/1>Cancel</a>"""
    return site.page("/", "/go", "/posts/1/delete", "/how-to-delete-a-post", body=marked)


HARMLESS = ["/", "/go", "/how-to-delete-a-post", "/posts/1", "/posts/3"]


@pytest.mark.parametrize(
    "credentials", [("--auth", "me:pw"), ("--header", "X-Key: 1"), ("--cookies", "cookies.txt")]
)
def test_no_action_is_requested_with_credentials(site, seed, credentials, tmp_path):
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\t1\n")
    summary = summary_of(seed, *credentials)
    assert (sorted(site.requested()), summary["skipped"]) == (HARMLESS, {"action": 7})
    assert [warning["code"] for warning in summary["warnings"]] == ["actions"]
    assert summary_of(seed, *credentials, "--resume")["skipped"] == {"action": 7}

    summary = summary_of(seed, *credentials, "--resume", "--follow-actions")
    assert "action" not in summary["skipped"]
    assert "/posts/1/delete" in site.requested()


def test_without_credentials_a_request_can_do_no_harm(site, seed):
    assert summary_of(seed)["skipped"] == {"nofollow": 1}


def test_credentials_added_on_a_resume_guard_what_was_pending(site, seed):
    summary_of(seed, "--max-pages", 1)
    summary_of(seed, "--resume", "--auth", "me:pw")
    assert fate_of(site.url("/posts/1/delete"))["reason"] == "action"
    assert sorted(site.requested()) == HARMLESS


def test_a_link_check_with_credentials_heeds_labels(site):
    site.page("/", body='<a href="/x?op=3&id=7">Delete</a><a href="/x?op=1&id=7">Show</a>')
    summary_of(site.url(), "--max-depth", 0)
    pagecrawl("links", "test.crawl", "--check", "--auth", "me:pw", "--sequential")
    assert set(site.requested()) == {"/", "/x?op=1&id=7"}


def test_edit_forms_are_left_alone_without_credentials_too(site):
    site.fallback = lambda request: request.full_path
    seed = site.page("/", *EDIT_FORMS.split(), "/docs/edit")
    assert summary_of(seed)["skipped"] == {"action": len(EDIT_FORMS.split())}
    pagecrawl("links", "test.crawl", "--check", "--sequential")
    assert site.requested() == ["/", "/docs/edit"]
    assert summary_of(seed, "--resume", "--follow-actions")["skipped"] == {}
