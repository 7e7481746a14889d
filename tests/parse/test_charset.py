import codecs
import json
import re

import pytest

from pagecrawl.html.charset import check_label, decode, detect_encoding, to_utf8
from pagecrawl.model.errors import UsageError

RUSSIAN = "Сегодня в городе хорошая погода, и мы решили пойти гулять в парк вместе с детьми. "
CHINESE = "今天天气很好，我们决定带着孩子们一起去公园散步，然后回家吃晚饭。"
JAPANESE = "今日は天気がとても良いので、子供たちと一緒に公園へ散歩に行くことにしました。"
FRENCH = "L'été dernier, nous étions à la plage près de la forêt, où les élèves déjeunaient. "


def text_of(body, header="text/html"):
    return decode(body, detect_encoding(body, header))


def test_html5lib_cases(conformance):
    cases = [
        case
        for path in sorted((conformance / "html5lib-encoding").glob("*.dat"))
        for case in re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", path.read_bytes(), re.S)
    ]
    misses = [
        (body[:200], label, detect_encoding(body, None))
        for body, label in cases
        if detect_encoding(body, None) != detect_encoding(b"", None, label.decode())
    ]
    assert len(cases) == 82
    assert misses == []


def test_every_label_is_read_and_decodes(conformance):
    groups = json.loads((conformance / "whatwg-encoding/encodings.json").read_bytes())
    for encoding in (each for group in groups for each in group["encodings"]):
        name = encoding["name"].lower()
        for label in encoding["labels"]:
            assert detect_encoding(b"", f"text/html; charset={label}") == name
        assert to_utf8(bytes(range(256)), name).decode()


@pytest.mark.parametrize(
    ("body", "header", "override", "expected"),
    [
        (codecs.BOM_UTF8 + b"x", "text/html; charset=windows-1251", None, "utf-8"),
        (b"<meta charset=gbk>", 'text/html; charset="UTF-8"; foo=bar', None, "utf-8"),
        (b"<meta charset=gbk>", "text/html; charset=no-such", None, "gbk"),
        (b"<meta charset=gbk>", "text/html; charset=utf-8", "latin1", "windows-1252"),
        (b"<!-- <meta charset=gbk> --><meta charset=koi8-r>", None, None, "koi8-r"),
        (b"<?xml version='1.0' encoding='EUC-JP'?><a/>", None, None, "euc-jp"),
        ("é".encode(), None, None, "utf-8"),
    ],
)
def test_order_of_evidence(body, header, override, expected):
    assert detect_encoding(body, header, override) == expected


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        *((RUSSIAN, codec) for codec in ("cp1251", "koi8-r", "utf-16")),
        *((JAPANESE, codec) for codec in ("shift_jis", "euc_jp", "iso2022_jp")),
        (CHINESE, "gbk"),
        (FRENCH, "cp1252"),
    ],
)
@pytest.mark.parametrize("script_lines", [0, 20_000])
def test_undeclared_text(text, codec, script_lines):
    page = f"<script>{'a = 1;' * script_lines}</script><p>{text * 3}</p>"
    assert text_of(page.encode(codec)) == page


def test_gb2312_is_read_as_its_superset():
    assert text_of("朱镕基 𠀀".encode("gb18030"), "text/html; charset=gb2312") == "朱镕基 𠀀"


@pytest.mark.parametrize("header", ["text/html; charset=utf-8", "text/html"])
def test_one_stray_byte_costs_one_character(header):
    body = RUSSIAN.encode() + b"\x96" + RUSSIAN.encode()
    assert text_of(body, header) == f"{RUSSIAN}\ufffd{RUSSIAN}"


def test_an_unknown_label_is_named():
    check_label("Latin1")
    with pytest.raises(UsageError, match="klingon"):
        check_label("klingon")
