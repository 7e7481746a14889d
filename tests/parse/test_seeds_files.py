import pytest

from pagecrawl.model.errors import UsageError
from pagecrawl.model.urls import seed_url
from pagecrawl.parse import seeds
from pagecrawl.parse.textfile import read_lines

SEEDS = ["http://a.test/", "http://b.test/x,y;z"]


def parse_seeds(*arguments):
    return list(map(seed_url, seeds.parse_seeds(*arguments)))


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines(codec, end):
    lines = ["# les cafés préférés de l'été", "", "a\tb\t"]
    assert read_lines((end.join(lines) + end).encode(codec)) == lines


@pytest.mark.parametrize(
    "text",
    [
        "a.test\nhttp://b.test/x,y;z\na.test",
        '# my "list, new\n\n  a.test  # home\n\t\nb.test/x,y;z\n',
        "'a.test'\n\"http://b.test/x,y;z\"",
        "“a.test”\n<http://b.test/x,y;z>",
        "URL\na.test\nb.test/x,y;z",
        "My sites\n\nwebsite\na.test\nb.test/x,y;z",
        "```\na.test\nb.test/x,y;z\n```",
        "\ta.test\nb.test/x,y;z\t",
        'name,url\n"A,\nInc.",a.test\nnone,\nB,"b.test/x,y;z"',
        'sep=;\nSites;;\nrank;Page URL;mail\n1,5;a.test;me@c.test\n2;"b.test/x,y;z";\n;;',
        "1\ta.test\n2\tb.test/x,y;z",
        'referrer,url\nhttp://c.test/,a.test\nhttp://c.test/,"b.test/x,y;z"',
        'http://a.test/,10\n"http://b.test/x,y;z",20',
        'http://a.test,A shop\n"http://b.test/x,y;z",B',
        '#,url\n1,a.test\n2,"b.test/x,y;z"',
        'name,url\nShop #1,a.test\nShop # 2,"b.test/x,y;z"',
    ],
)
def test_forms_of_the_same_list(text):
    assert parse_seeds(text.encode(), "seeds.txt") == SEEDS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("url,rank\nhttp://a.test/x,1", "http://a.test/x"),
        ("http://a.test/x,A shop", "http://a.test/x"),
        ("http://a.test/x,", "http://a.test/x"),
        ("http://a.test/x,1", "http://a.test/x,1"),
        ("http://a.test/?u=x,http://b.test/", "http://a.test/?u=x,http://b.test/"),
        ("http://a.test/;v=1", "http://a.test/;v=1"),
        ("localhost:8000", "http://localhost:8000/"),
    ],
)
def test_a_comma_parts_columns_only_in_a_table(text, expected):
    assert parse_seeds(text.encode(), "seeds.txt") == [expected]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("url\n", 1),
        ("a.test\n\nhttp://\n", 3),
        ("http://a.test/x http://b.test/", 1),
        ("http://a.test/x,http://b.test/", 1),
        ("http://a.test/x,y\nhttp://b.test/\nhttp://c.test/\tnote", 3),
        ("a.test\nTotal\n", 2),
        ("a.test\n42\n", 2),
        ("htp://me:secret@a.test\nb.test", 1),
        ("a.test\nftp://me:secret@b.test", 2),
        ('name,url\nA,a.test\n"B,b.test\nC,c.test', 3),
        ("name,url\nA,a.test\nb.test", 3),
        ("a.test\nhttp://b.test/ my blog", 2),
    ],
)
def test_a_bad_line_is_named(text, line):
    with pytest.raises(UsageError, match=rf"^seeds.txt, line {line}: ") as caught:
        parse_seeds(text.encode(), "seeds.txt")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(("data", "cause"), [(b"", "no URL"), (b"PK\x03\x04", "workbook")])
def test_a_useless_file_is_named(data, cause):
    with pytest.raises(UsageError, match=cause):
        parse_seeds(data, "seeds.txt")


@pytest.mark.parametrize(
    ("text", "codec", "line"),
    [
        ("a.test\nb.test/señor", "cp1252", 2),
        ("münchen.test\nb.test", "cp1252", 1),
        ("name,url\nA,a.test\nB,http://b.test/?q=é", "cp1252", 3),
        ("a.test\nb.test", "utf-16-le", 1),
        ("a.test\nb.test", "utf-32", 1),
    ],
)
def test_a_url_that_is_not_utf8_is_refused_by_line(text, codec, line):
    with pytest.raises(UsageError, match=f"line {line}: .*save the file as UTF-8"):
        parse_seeds(text.encode(codec), "seeds.txt")


def test_legacy_bytes_outside_the_urls_do_no_harm():
    text = '# été\nSociété;url\nCafé;a.test\nSeñor;"b.test/x,y;z"'
    assert parse_seeds(text.encode("cp1252"), "seeds.txt") == SEEDS


@pytest.mark.parametrize(
    ("first", "shown"), [("a..test", "a..test"), ("intranet", "intranet"), ("me:pw@wiki", "wiki")]
)
def test_a_first_line_that_is_passed_over_is_named(first, shown):
    told = []
    assert parse_seeds(f"\n{first}\na.test".encode(), "seeds.txt", told.append) == SEEDS[:1]
    assert told == [f"seeds.txt, line 2: passed over '{shown}' as a heading"]
