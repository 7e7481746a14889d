"""Amounts of money, and the one that a page shows as its product's price."""

import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from babel.numbers import list_currencies
from lxml.html import HtmlElement

from pagecrawl.content.facts.view import Row, View, is_within, names_of
from pagecrawl.content.locales import Region

ROWS_ABOVE, ROWS_BELOW = 8, 80
MAX_ROW_LENGTH = 120
MAX_WORDS = 10  # beside a price: with more, it is only mentioned

# A sign's currencies: the local one if it is among them, or else the first. "-" stands for none.
_SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU",
    "kr": "- SEK NOK DKK ISK",
    "rs": "INR PKR LKR NPR",
    **dict.fromkeys(("¥", "￥"), "JPY CNY"),
    "元": "CNY TWD",
    "€": "EUR",
    "euro": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₩": "KRW",
    "원": "KRW",
    "円": "JPY",
    "₽": "RUB",
    "руб": "RUB",
    "р": "RUB",
    "₴": "UAH",
    "грн": "UAH",
    "₺": "TRY",
    "tl": "TRY",
    "zł": "PLN",
    "kč": "CZK",
    "ft": "HUF",
    "lei": "RON",
    "лв": "BGN",
    "fr": "CHF",
    "₪": "ILS",
    "₫": "VND",
    "đ": "VND",
    "฿": "THB",
    "₱": "PHP",
    "₦": "NGN",
    "rp": "IDR",
    "rm": "MYR",
    "r$": "BRL",
    "us$": "USD",
    "c$": "CAD",
    "ca$": "CAD",
    "a$": "AUD",
    "au$": "AUD",
    "nz$": "NZD",
    "s$": "SGD",
    "hk$": "HKD",
    "nt$": "TWD",
    "mx$": "MXN",
}
_CODES = (
    "USD|EUR|GBP|CAD|AUD|NZD|CHF|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|BRL|MXN|ZAR"
    "|AED|SAR|SGD|HKD|KRW|IDR|MYR|THB|VND|ILS|EGP|PKR|NGN|KES|ARS|CLP|COP|TWD|KWD|QAR"
)
_iso_codes = cache(list_currencies)
_SYMBOL = rf"(?:(?:US|CA?|AU?|NZ|S|HK|NT|MX|R) ?)?\$|[€£¥￥₹₩₽₴₺₪₫฿₱₦]|{_CODES}|[Kk]r\.?"
_NUMBER = r"(?:\d{1,3}(?:(?:[.,]\d\d)?[ .,'’]\d{3}(?!\d)){1,4}|\d{1,9})(?:[.,] ?\d\d?(?!\d))?"
_MONEY = re.compile(
    rf"(?<![A-Za-z])(?P<before>{_SYMBOL}|Rs\.?|Rp\.?|RM|Fr\.) ?(?P<first>{_NUMBER})"
    rf"(?: ?(?P<code>{_CODES})\b)?"
    rf"|(?<![\d.,])(?P<second>{_NUMBER})(?:[.,][-–])? ?"
    rf"(?P<after>{_SYMBOL}|[円元원đ]|Euro|zł|Kč|Ft|lei|TL|руб|р\.|грн|лв)(?![A-Za-z])"
    r"(?:(?<=€)(?P<cents>\d\d)\b(?![.,])|(?!\d))"
)
_MONEY_SIGN = re.compile(rf"{_SYMBOL}|R[spM]|F[rt]|[円元원đ]|Euro|zł|Kč|lei|TL|руб|р\.|грн|лв")
_OLD_NAME = re.compile(
    r"(?<![a-z])(?:(?:old|was|original|list|retail|before|previous|former)[_-]*price|msrp|rrp|uvp"
    r"|price[_-]*(?:old|was|original|before|standard)|(?<!no-)strike\w*|line-through|crossed"
    r"|compare(?:[_-]*(?:at|price))|price[_-]*compare)(?![a-z])"
    r"|(?<!\S)(?:old|was)(?!\S)"
)
_PRICE_NAME = re.compile(r"price|preis|prix|precio|prezzo|prijs|preco|cena|amount|money")
_CURRENT_NAME = re.compile(r"(?<![a-z])(?:sale|special|current|final|now|new|our|offer)(?![a-z])")
_OTHER_NAME = re.compile(r"shipping|saving|(?<![a-z])save|unit|financ|instal?lment|add.?on|tier")
_LABEL_OF_OTHER = re.compile(
    r"\b(?:was|rrp|msrp|list price|retail|originally|compare at|save|savings?|over|above|under"
    r"|shipping|delivery|payments? of|low as|worth|used for|value|spend|orders?"
    r"|uvp|statt|sparen|versand\w*"
    r"|livraison|au lieu de|économisez|antes|envío|ahorras?|spedizione|frete"
    r"|доставка|\d+ ?x(?: de)?)"
    r"\W{0,3}$|(?:^|\s)[-−+=] ?$|(?:原价|定価|送料)\W?$",
    re.I,
)
_SUFFIX_OF_OTHER = re.compile(
    r"\+| ?(?:off|discount|credit|value|shipping|versand|rabatt|or more|[mb]illion|[kmb]\b"
    r"|(?:/|per |a |pro ) ?(?:mo|month|monat|mois|mes|yr|year|kg|l|100|oz|1 ?[kl]))\b",
    re.I,
)
_BETWEEN = re.compile(r" ?(?:[–—~]|to|bis|à)? ?")
_LABEL_OF_CURRENT = re.compile(r"\b(?:now|sale|our price|current price|jetzt|nur|ahora)\b", re.I)
_LABEL_OF_PRICE = re.compile(r"price|preis|prix|precio|prezzo|prijs|preço|cena|цена|价|価格", re.I)


class Price(NamedTuple):
    amount: float
    currency: str | None
    is_marked: bool  # as a price, by its label or its element's name
    distance: int  # in rows, from the headline
    is_alone: bool  # in its row
    has_rivals: bool  # other prices in the same markup, as in a list or a table of plans


def amount_of(value: object, currency: str | None = None) -> float | None:
    """Above zero: shops write 0 for a price that they do not tell."""
    if isinstance(value, str):
        from price_parser import Price as Parser  # 26 ms, and most pages have no price

        text = re.sub(r"(?<=\d)['’](?=\d)|(?<=\d[.,]) (?=\d)", "", value[:100])
        has_thousandths = currency in ("BHD", "JOD", "KWD", "OMR", "TND") or text.startswith("0.")
        value = Parser.fromstring(text, None, "." if has_thousandths else None).amount_float
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number and 0 < value < 1e15 else None  # type: ignore[arg-type,operator]


def currency_of(written: str, region: Region) -> str | None:
    """From a code, a sign, or an amount with either."""
    if money := _MONEY.search(written[:100]):
        written = money["code"] or money["before"] or money["after"]
    if written.upper() in _iso_codes():
        return written.upper()
    first, *others = _SIGNS.get(written.lower().replace(" ", "").rstrip("."), "-").split()
    if others and (local := region.currency()) in others:
        return local
    return None if first == "-" else first


def is_struck(element: HtmlElement) -> bool:
    """Whether it is shown as a former price."""
    return any(
        box.tag in ("del", "s", "strike")
        or "line-through" in box.get("style", "")
        or (_OLD_NAME.search(names_of(box)) and not _holds_two_prices(box))
        for box in (element, *islice(element.iterancestors(), 3))
    )


def shown_price(view: View, region: Region) -> Price | None:
    above = [(2 * n + 4, row) for n, row in enumerate(view.above[:ROWS_ABOVE])]
    found: list[tuple[float, str, Price]] = []
    for distance, row in (*enumerate(_joined(view.below[:ROWS_BELOW])), *above):
        for money, element, label, suffix in _amounts(row):
            if _LABEL_OF_OTHER.search(label) or _SUFFIX_OF_OTHER.match(suffix):
                continue
            if is_struck(element) or view.is_teaser(element) or _is_listed(row):
                continue
            names, words = view.names_around(element, 3), len(f"{label} {suffix}".split())
            is_marked = bool(_PRICE_NAME.search(names) or _LABEL_OF_PRICE.search(label))
            is_marked &= words < MAX_WORDS
            is_current = _CURRENT_NAME.search(names) or _LABEL_OF_CURRENT.search(label)
            score = 2 * is_marked + bool(is_current) - math.log2(distance + 4)
            score -= 3 * bool(_OTHER_NAME.search(names)) + min(words, MAX_WORDS) / 4
            currency = currency_of(money[0], region)
            cents = f",{money['cents']}" if money["cents"] else ""
            if amount := amount_of((money["first"] or money["second"]) + cents, currency):
                price = Price(amount, currency, is_marked, distance, not words, has_rivals=False)
                # Of two amounts side by side, the higher is a former price or the end of a range.
                if found and found[-1][2].distance == distance and _BETWEEN.fullmatch(label):
                    other_score, _, other = found.pop()
                    score = max(score, other_score)
                    price = min(price, other, key=lambda each: each.amount)
                found.append((score, f"{element.tag!s} {names} {bool(label)}", price))
    if not found:
        return None
    _, markup, best = max(found, key=lambda each: each[0])
    others = (price for _, each, price in found if each == markup and price.amount != best.amount)
    return best._replace(has_rivals=any(abs(each.distance - best.distance) > 1 for each in others))


def has_money(text: str) -> bool:
    return len(text) <= MAX_ROW_LENGTH and _MONEY.search(text) is not None


def _holds_two_prices(box: HtmlElement) -> bool:
    texts = islice(box.itertext(), 30)
    return len({each[0] for each in _MONEY.finditer(" ".join(map(str, texts))[:500])}) > 1


def _is_listed(row: Row) -> bool:
    """As in a list of links to other products, each with its price."""
    linked = _MONEY.sub("", row.linked_text())
    is_entry = is_within(row.element, "li", "a")
    return len(linked) > 2 and is_entry and not _LABEL_OF_PRICE.search(linked)


def _joined(rows: list[Row]) -> Iterator[Row]:
    """A label or a currency's sign that has a box of its own goes with the number after it."""
    for before, row in zip([None, *rows], rows, strict=False):
        text = before.text if before and len(before.text) < 20 else "0"
        is_label = text in _SIGNS or _LABEL_OF_PRICE.search(text) or _LABEL_OF_OTHER.match(text)
        if before and is_label and not re.search(r"\d", text):
            yield Row(f"{text} {row.text}", before.runs + row.runs)
        else:
            yield row


def _amounts(row: Row) -> Iterator[tuple[re.Match[str], HtmlElement, str, str]]:
    """Each with its element, and the text before and after it."""
    if len(row.text) > 2 * MAX_ROW_LENGTH or not _MONEY_SIGN.search(row.text):
        return
    runs, last = [], ""
    for run in row.runs:
        text = run.text.strip()
        is_cents = re.fullmatch(r"\d\d", text) and re.search(r"(?<![.,]\d)\d$", last)
        # Raised cents have no point before them, and two amounts may have no space between.
        gap = "." if is_cents else " " * (last[-1:].isalnum() and text[:1] not in ".,")
        runs.append(run._replace(text=gap + (text if is_cents else run.text)))
        last = text or last
    row = Row(" ".join("".join(run.text for run in runs).split()), runs)
    found = list(_MONEY.finditer(row.text))
    for number, money in enumerate(found):
        start = found[number - 1].end() if number else 0
        end = found[number + 1].start() if number + 1 < len(found) else None
        element = row.element_at(money.start("first" if money["first"] else "second"))
        yield money, element, row.text[start : money.start()], row.text[money.end() : end]
