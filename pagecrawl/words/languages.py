"""What depends on the language: which words say little, and which are forms of one word."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib.metadata import version

import snowballstemmer

from pagecrawl.words.tokens import camel_parts, fold, words_of

DEFAULT_LANGUAGE = "en"
# Snowball's stemmers are in C, or in Python where PyStemmer has no build yet.
STEMMER_VERSION = version("PyStemmer" if sys.version_info < (3, 15) else "snowballstemmer")
_CODES_AND_NAMES = """
    ar arabic  ca catalan  cs czech  da danish  de german  el greek  en english  eo esperanto
    es spanish  et estonian  eu basque  fa persian  fi finnish  fr french  ga irish  hi hindi
    hu hungarian  hy armenian  id indonesian  it italian  lt lithuanian  ne nepali  nl dutch
    no norwegian  pl polish  pt portuguese  ro romanian  ru russian  sr serbian  st sesotho
    sv swedish  ta tamil  tr turkish  yi yiddish
""".split()  # noqa: SIM905
_NAMES = dict(zip(_CODES_AND_NAMES[::2], _CODES_AND_NAMES[1::2], strict=True))
# Question words are here too: pages seldom hold them, so they would pass for telling ones.
_FUNCTION_WORDS = {
    "en": """a about am an and any anyone are as at be been being but by can could did do does for
        from had has have how i if in into is it its me my of on or our should so some such than
        that the their them there these they this those to was we were what when where whether
        which who whom whose why will with would you your""",
    "de": """aber als am an auf aus bei bin da das dass dem den der des die diese du ein eine einem
        einen einer eines es für gibt habe haben hat ich ihr im in ist kann können man mein meine
        meinem meinen mich mir mit muss nach oder sich sie sind soll um und vom von wann warum was
        welche welchen welcher welches wenn wer werden wie wieso wir wird wo wurde zu zum zur""",
    "fr": """à ai au aux avec c ce ces cette combien comment d dans de des dois du elle en est et
        faut il ils j je l la le les ma mes mon ne nous on ou par peut peux pour pourquoi puis qu
        quand que quel quelle quelles quels qui quoi s sa se ses son sont sur un une vous y""",
    "es": """a al como con cual cuales cuando cuanto cuantos de debo del donde el en es esta este
        fue hay la las lo los me mi mis o para por porque puede puedo que quien se son su sus un
        una y yo""",
    "it": """a al alla che chi come con cosa da dei del della devo di dove e gli ha i il in io l la
        le lo mi mia mio nel nella o per perché posso può qual quale quali quando quanto si sono su
        un una uno""",
    "pt": """a ao as com como da das de devo do dos e em eu foi há meu minha na no o onde os ou para
        pode por porque posso quais qual quando quanto que quem são se seu sua um uma""",
    "nl": """aan als bij dat de die dit een en er heb heeft het hoe ik in is je kan met mijn moet
        naar of om op te van voor waar waarom wanneer wat welke wie worden wordt zijn""",
    "sv": "att av de den det en ett för har hur i jag kan man med min när och om på som till vad"
    " var varför vem vilka vilken är",
    "da": "af at de den der det en er et for har hvad hvem hvilke hvor hvordan hvorfor hvornår i"
    " jeg kan man med min og om på som til",
    "no": "av at de den det en er et for har hva hvem hvilke hvor hvordan hvorfor i jeg kan man med"
    " min når og om på som til å",
    "fi": "ei että ja jos kanssa kuin kuinka kuka kun mikä miksi milloin minä missä miten mitä oli"
    " on ovat se tai tämä voi voin",
    "pl": "a co czy dla dlaczego do gdzie i jak jaki jakie jest kiedy kto który mogę można na o od"
    " oraz po przez się są to w z że",
    "cs": "a co do jak jaké jaký je jsou k kde kdo kdy který mohu na nebo o od pro proč s se to v"
    " ve z že",
    "hu": "a az egy és ez hogy hogyan hol is ki lehet meg melyik mi miért mikor mit vagy van",
    "ro": "a care ce cine cu cum când de din este în la o pe pentru pot sau se sunt să un unde și",
    "tr": "bir bu da de hangi için ile kim mi mu nasıl ne neden nedir nerede olarak ve veya",
    "id": "adalah apa atau bagaimana dan dari dengan di ini itu kapan ke mengapa pada saya siapa"
    " untuk yang",
    "ru": """а бы был была были было в вы где для если за зачем и из или к как какая какие какой
        когда кто ли мне могу мой можно на о от по почему при с сколько такое то у что это я""",
    "el": "από για γιατί είναι η και με να ο οι ποιο ποιος πού πώς σε στην στο τα την της τι το του"
    " των",
    "ar": "أن أو أين إلى التي الذي على عن في كم كيف لماذا ما ماذا متى مع من هذا هذه هل هو هي",
    "fa": "آیا از است این با برای به چرا چه چگونه چیست در را کجا که و یک",
    "hi": "एक और कब कहाँ का किस की के कैसे को कौन क्या क्यों था ने पर में यह से है हैं",
}
# Japanese writes its grammar in hiragana; these do the same work in Chinese and Korean.
_GRAMMAR = re.compile(
    "[\u3041-\u3096]+|.?[的了吗嗎呢我什么麼怎哪何该該].?|[是在有]|.?[까요].?|어떻|떻게|무엇"
)
_ALIASES = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr"}
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
# Words of one or two letters belong to too many languages, and to formulas and code.
_SHORTEST_SIGN = 3
_SIGNS_TO_OVERRULE = 3


@lru_cache(maxsize=256)
def stemmer_for(language: str) -> Callable[[str], str] | None:
    try:
        stem: Callable[[str], str] = snowballstemmer.stemmer(_NAMES[language]).stemWord
    except KeyError:  # also where this version of Snowball lacks the language
        return None
    return stem


@cache
def function_words(language: str) -> frozenset[str]:
    return frozenset(words_of(_FUNCTION_WORDS.get(language, "")))


def is_grammar(characters: str) -> bool:
    """Whether one or two characters of a script without spaces say little of a subject."""
    return bool(_GRAMMAR.fullmatch(characters))


def language_of(declared: str | None, words: Iterable[str]) -> str:
    """The declared one, unless the text is plainly in another: many themes say "en" on any page."""
    code = (declared or "").lower().replace("_", "-").partition("-")[0]
    code = _ALIASES.get(code, code)
    if not stemmer_for(code):
        code = DEFAULT_LANGUAGE
    elif code not in _FUNCTION_WORDS:
        return code
    signs = _languages_by_sign()
    votes = Counter(language for word in signs.keys() & words for language in signs[word])
    votes[code] = 2 * votes[code] + (_SIGNS_TO_OVERRULE if declared else 1)
    return max([code, *sorted(votes)], key=votes.__getitem__)


@lru_cache(maxsize=2**16)
def stems_of(token: str, language: str) -> frozenset[str]:
    """A stemmer needs the accents, but people leave them out or spell them out: so, of each way."""
    spellings = {lower := unicodedata.normalize("NFC", token).lower()}
    if not token.isascii():
        spellings |= {fold(token), fold(lower.translate(_SPELLED_OUT))}
    stemmer = stemmer_for(language)
    assert stemmer
    return frozenset(fold(stemmer(each) or each) for each in spellings)


def stems_with_parts(token: str, language: str) -> set[str]:
    return {stem for each in (token, *camel_parts(token)) for stem in stems_of(each, language)}


@cache
def _languages_by_sign() -> dict[str, list[str]]:
    signs: dict[str, list[str]] = {}
    for language in filter(stemmer_for, _FUNCTION_WORDS):
        for word in function_words(language):
            if len(word) >= _SHORTEST_SIGN or not word.isascii():
                signs.setdefault(word, []).append(language)
    return signs
