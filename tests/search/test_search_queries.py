import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pagecrawl import UsageError, open_crawl
from tests.commands import pagecrawl
from tests.properties import seeded
from tests.search.conftest import links
from tests.sites import Site

TEXTS = {
    "apt": "Run apt-get install, then os.path.join and pg_dump.",
    "apart": "Get an apt path for your os.",
    "cpp": "Written in C++ for $20.",
    "c": "Written in C for 20 people.",
    "sharp": "Written in C#.",
    "it": "L’utente beve un CAFFÈ in der Straße von Łódź.",
    "ru": "Ёжик и мой Поиск.",
    "ru2": "Это мои книги.",
    "zh": "我们在北京学习Python编程，猫很可爱。",
    "zh2": "他来自河北，京剧很好。",
    "ja": "東京でガラスの猫を見ました。",
    "ko": "서울에서 만나요",
    "th": "ฉันรักภาษาไทย",
    "hi": "हिन्दी भाषा",
    "soft": "hy&shy;phen cafe\u0301 ﬁsh ＷＩＤＥ",
    "fox": "the quick brown fox AND NOT or near",
    "dog": "the brown quick dog",
    "camel": "Use a FerryTimetableReader or an HTTPServer.",
    "fa": "\u06a9\u0634\u062a\u06cc \u06f1\u06f4\u06f0\u06f2",
    "ar": "إِلَى المدرسة",
    "uk": "м\u02bcяч Ґанок",
    "de": "Herr Müller",
    "long": "x" * 40_000 + " needle " + "-" * 2000 + " end",
}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    path, site = tmp_path_factory.mktemp("queries") / "words.crawl", Site()
    site.page("/", body=links(*TEXTS))
    for name, text in TEXTS.items():
        site.page(f"/{name}", body=f"<p>{text}</p>")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        pagecrawl(site.url(), "--sequential", "--db", path)
    site.stop()
    with open_crawl(path) as file:
        yield file


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("brown quick", "fox dog"),
        ("fox dog", ""),
        ('"quick brown"', "fox"),
        ("“quick brown”", "fox"),
        ('"quick brown', "fox"),
        ("quick -fox", "dog"),
        ('quick -"brown quick"', "fox"),
        ("quick -do* -zebra", "fox"),
        ("quick - fox", "fox"),
        ("-fox", ""),
        ("qui*", "fox dog"),
        ("qui", ""),
        ('"quick bro"*', "fox"),
        ("AND NOT OR NEAR", "fox"),
        ("apt-get", "apt"),
        ("apt get", "apt apart"),
        ("os.path", "apt"),
        ("pg_dump", "apt"),
        ("--install", "apt"),
        ("C++", "cpp"),
        ("c", "c"),
        ("c#", "sharp"),
        ("$20", "cpp"),
        ("20", "cpp c"),
        ("l'utente", "it"),
        ("utente caffe STRASSE lodz", "it"),
        ("поиск ежик", "ru"),
        ("МОЙ", "ru"),
        ("北京", "zh"),
        ("猫", "zh ja"),
        ("python 编程", "zh"),
        ("猫，北京", "zh"),
        ("東京", "ja"),
        ("ｶﾞﾗｽ", "ja"),
        ("カラス", ""),
        ("서울", "ko"),
        ("ภาษา", "th"),
        ("हिन्दी", "hi"),
        ("ह", ""),
        ("hyphen café fish wide", "soft"),
        ("needle", "long"),
        ("end", "long"),
    ],
)
def test_with_all_words_a_query_finds_its_pages_and_marks_its_words(crawl, query, names):
    hits = crawl.search(query, all_words=True)
    assert {hit.url.rpartition("/")[2] for hit in hits} == set(names.split())
    assert all(hit.count and hit.highlights and len(hit.snippet) < 410 for hit in hits)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("fox dog", "fox dog"),
        ("fox zebra", "fox"),
        ("the zebra", ""),
        ("the", "fox dog"),
        ('"quick brown" dog', "fox"),
        ('"zebra" dog', ""),
        ("fox dog -near", "dog"),
        ("fo* dog", "fox dog cpp c apart"),
        ("apt-get", "apt"),
        ("get-path", "apt apart"),
        ("installed", "apt"),
        ('"installed"', ""),
        ("installe*", ""),
        ("timetables", "camel"),
        ("server http", "camel"),
        ("ferrytimetablereader", "camel"),
        ("BrownFox", "fox dog"),
        ("\u0643\u0634\u062a\u064a", "fa"),
        ("1402", "fa"),
        ("المدرسه", "ar"),
        ("м'яч", "uk"),
        ("ганок", "uk"),
        ("mueller", "de"),
        ("がらす", "ja"),
        ("北京", "zh"),
        ("borwn", "fox dog"),
        ("hyphn", "soft"),
        ("timetablereader", ""),
        ('"borwn"', ""),
        ("fax", ""),
        ("1403", ""),
    ],
)
def test_a_page_need_not_hold_every_word_nor_each_as_typed(crawl, query, names):
    hits = crawl.search(query)
    assert {hit.url.rpartition("/")[2] for hit in hits} == set(names.split())
    assert all(hit.count and hit.highlights for hit in hits)


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("How can I install something with apt?", "apt"),
        ("在哪里可以学习编程？", "zh"),
        ("ガラスの猫はどこで見ましたか", "ja"),
        ("서울은 어디입니까", "ko"),
    ],
)
def test_a_question_finds_its_answer_first(crawl, question, name):
    assert crawl.search(question)[0].url.endswith("/" + name)


@pytest.mark.parametrize("sort", ["count", "position"])
def test_two_sorts_require_every_term(crawl, sort):
    assert [hit.url[-3:] for hit in crawl.search("quick fox", sort)] == ["fox"]


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("caffe l'utente", ["L’utente", "CAFFÈ"]),
        ("北京", ["北京"]),
        ("c++ $20", ["C++", "$20"]),
        ('"quick brown" "brown fox"', ["quick brown fox"]),
        ("inst*", ["install"]),
        ("needle", ["needle"]),
        ("why is the fox quick", ["quick", "fox"]),
        ("installing", ["install"]),
        ("timetable", ["FerryTimetableReader"]),
    ],
)
def test_highlights_cover_the_words_as_the_page_spells_them(crawl, query, marked):
    hit = crawl.search(query)[0]
    assert [hit.snippet[start:end] for start, end in hit.highlights] == marked


@given(st.text() | st.text("\"'*-+^:(){}_$#\\%; \0\ud800ca北、é\u0301"))
@example("'; DROP TABLE urls; --")
@example("x" * 40_000)
@example(" ".join(f"w{n} -v{n}" for n in range(1500)))
@seeded(200)
def test_no_query_is_an_error(crawl, query):
    assert all(hit.url.startswith("http://") for hit in crawl.search(query))
    assert all(hit.url.startswith("http://") for hit in crawl.search(query, all_words=True))


@pytest.mark.parametrize("options", [{"sort": "date"}, {"limit": 0}])
def test_a_bad_sort_or_limit_is_refused(crawl, options):
    with pytest.raises(UsageError):
        crawl.search("fox", **options)
