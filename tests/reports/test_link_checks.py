import signal
import subprocess
import sys
import threading
from itertools import pairwise

from werkzeug import Response

from tests.reports.test_link_report import crawl, found, links, report


def images(*paths):
    return "".join(f'<img src="{path}">' for path in paths)


def test_check_asks_once_for_what_the_crawl_did_not(site, capsys):
    resources = '<script src="/a.js"></script><link rel=stylesheet href="/a.css">'
    site.page("/", "/a.zip", body=images("/ok.png", "/no.png", "/moved.png", "/a.gif") + resources)
    site.serve("/ok.png", content_type="image/png")
    site.handle("/a.js", lambda request: Response(status=405 if request.method == "HEAD" else 200))
    site.redirect("/moved.png", "/lost.png")
    site.redirect("/a.gif", "/b.gif")
    site.redirect("/b.gif", "/a.gif")
    crawl(site.url())
    assert links(capsys)[0] == 0
    site.log.clear()

    status, out, err = links(capsys, "--check", "--processes", "2")
    assert (status, "0 unchecked" in err) == (3, True)
    broken = {("broken", path, 404) for path in ("/no.png", "/moved.png", "/a.css", "/a.zip")}
    assert found(site) == {*broken, ("loop", "/a.gif", 302)}
    assert [hit.method for hit in site.log if hit.path == "/ok.png"] == ["HEAD"]
    assert "/" not in site.requested()

    site.log.clear()
    site.serve("/no.png", content_type="image/png")
    assert links(capsys, "--check")[:2] == (3, out)
    assert site.log == []
    assert "/no.png" not in links(capsys, "--recheck")[1]


def test_only_external_goes_to_other_hosts_and_without_credentials(site, make_site, capsys):
    other = make_site()
    other.page("/page", "/further")
    site.page("/", other.url("/page#part"), body=images("/away.png", other.url("/no.png")))
    site.redirect("/away.png", other.url("/lost.png"))
    crawl(site.url())
    assert links(capsys, "--check")[0] == 0
    assert (other.log, report().unchecked) == ([], {"off-site": 3})

    assert links(capsys, "--external", "--recheck", "--auth", "me:secret")[0] == 3
    assert found(site) == {("broken", "/away.png", 404), ("broken", other.url("/no.png"), 404)}
    assert report().unchecked == {"anchor-in-unread-page": 1}
    assert set(other.requested()) == {"/page", "/no.png", "/lost.png"}
    assert "Authorization" in site.log[-1].headers
    assert not any("Authorization" in hit.headers for hit in other.log)


def test_external_goes_on_where_a_redirect_left_the_site(site, make_site, capsys):
    other = make_site()
    site.page("/", "/away")
    site.redirect("/away", other.url("/lost"))
    crawl(site.url())
    assert links(capsys, "--external")[0] == 3
    assert found(site) == {("broken", "/away", 404)}


def test_a_refusal_is_unchecked_and_not_broken(site, capsys):
    site.robots("User-agent: *\nDisallow: /private")
    site.page("/", "/logout", body=images("/private.png", "/busy.png"))
    site.serve("/busy.png", status=429)
    crawl(site.url(), "--exclude", "logout")
    assert links(capsys, "--check")[:2] == (8, "")
    assert report().unchecked == {"robots": 1, "rate-limited": 1, "excluded": 1}
    assert site.requested() == ["/", "/busy.png"]
    site.log.clear()
    links(capsys, "--check")
    assert site.log == []


def test_a_crawls_licence_to_ignore_robots_stays_on_its_site(site, make_site, capsys):
    other = make_site()
    other.robots("User-agent: *\nDisallow: /")
    site.page("/", other.url("/page"))
    crawl(site.url(), "--ignore-robots")
    links(capsys, "--external")
    assert (other.requested(), report().unchecked) == ([], {"robots": 1})


def test_politeness_is_the_crawls_unless_given_again(site, capsys):
    site.page("/", body=images("/a.png", "/b.png"))
    crawl(site.url(), "--delay", "0.1", "--user-agent", "first")
    site.log.clear()
    links(capsys, "--check")
    assert {hit.headers["User-Agent"] for hit in site.log} == {"first"}
    firsts = [hit for hit in site.log if hit.method == "HEAD"]
    assert [b.time - a.time >= 0.1 for a, b in pairwise(firsts)] == [True]
    links(capsys, "--recheck", "--user-agent", "second", "--delay", "0")
    assert site.log[-1].headers["User-Agent"] == "second"


def test_a_stopped_check_keeps_its_answers(site, capsys):
    paths = [f"/{number}.png" for number in range(20)]
    site.page("/", body=images(*paths))
    crawl(site.url())
    reached, signalled = threading.Event(), threading.Event()

    def answer(request):
        if len(site.requested()) == 5:
            reached.set()
            signalled.wait(30)
        return Response()

    site.fallback = answer
    site.log.clear()
    command = [sys.executable, "-m", "pagecrawl", "links", "site.crawl", "--check", "--delay=.01"]
    with subprocess.Popen(command) as process:
        assert reached.wait(60)
        process.send_signal(signal.SIGINT)
        signalled.set()
    assert process.returncode == 130
    left = report().unchecked["not-a-page"]
    assert 10 <= left <= 17
    site.log.clear()
    assert links(capsys, "--check")[0] == 0
    assert (len(site.requested()), report().unchecked) == (left, {})


def test_a_host_that_is_down_is_broken(site, make_site, capsys):
    other = make_site()
    site.page("/", other.url("/page"))
    crawl(site.url())
    other.stop()
    assert links(capsys, "--external")[0] == 3
    assert found(site) == {("broken", other.url("/page"), None)}


ACTIONS = """<a href=/posts/1 data-method=delete rel=nofollow></a><a href=/posts/1 rel=nofollow></a>
    <a href=/posts/2 data-method=delete rel=nofollow></a><a href=/posts/3/trash rel=nofollow></a>
    <a href=/tidy data-confirm="Sure?" rel=nofollow></a><a href=/tidy rel=nofollow></a>"""


def test_a_check_with_credentials_asks_for_no_action_unless_told_to(site, capsys):
    crawl(site.page("/", body=ACTIONS))
    site.log.clear()
    assert "3 action" in links(capsys, "--check", "--auth", "me:pw")[2]
    assert set(site.requested()) == {"/posts/1"}
    links(capsys, "--check", "--auth", "me:pw", "--follow-actions")
    assert set(site.requested()) == {"/posts/1", "/posts/2", "/posts/3/trash", "/tidy"}


def test_what_the_crawl_skipped_as_an_action_is_never_checked(site, capsys):
    crawl(site.page("/", body=ACTIONS), "--auth", "me:pw")
    site.log.clear()
    links(capsys, "--check")
    links(capsys, "--recheck")
    assert set(site.requested()) <= {"/posts/1"}


def test_the_crawl_of_a_folder_is_checked_in_that_folder(site, tmp_path, capsys):
    (tmp_path / "public").mkdir()
    (tmp_path / "public" / "index.html").write_text(images("here.png", "lost.png"))
    (tmp_path / "public" / "here.png").write_bytes(b"")
    crawl("./public", "--base-url", site.url())
    assert links(capsys, "--check")[0] == 3
    assert (found(site), site.log) == ({("broken", "/lost.png", 404)}, [])
