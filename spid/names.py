"""Finds proper names ("Denbury", "Vogtle"), as opposed to the words that any filing capitalizes."""

import re
from collections.abc import Iterable
from functools import lru_cache

from spid.dates import MONTHS
from spid.text import word_set, words_of

LEGAL_FORMS = word_set("""
    inc incorporated corp corporation co company companies llc lp llp ltd limited plc ag sa nv bv gmbh ab asa spa se pty
    holdings holding group
""")
FUNCTION_WORDS = word_set("""
    a an the this that these those we our us it its they their he she his her i in on at as by for from of to with and
    or but if when while after before during since until upon under through within without following see such each any
    all both some no not also however additionally further furthermore finally accordingly although because subsequent
    subsequently prior effective pursuant subject based including excluding given there s other another certain most
    many several one two three four five six first second third fourth recent recently currently previously separately
    approximately late early later earlier today will is are was were has have had be been about over due
""")
_BOILERPLATE = word_set("""
    registrant board directors director management committee chief executive officer president chairman ceo cfo parent
    subsidiary note notes item items part form exhibit section table report reports annual quarterly current statement
    statements consolidated condensed financial information data results discussion analysis overview summary outlook
    general risk risks factors liquidity capital resources cash flows flow balance sheet sheets income earnings net
    gross total revenue revenues sales cost costs expense expenses operating operations operation investing financing
    activities business businesses segment segments corporate product products service services property properties
    assets asset fiscal year years quarter date time period q1 q2 q3 q4 fy sec gaap non fasb asc asu sfas irs act law
    rule code securities exchange commission federal state states government u united america american americas
    international global worldwide north south east west european europe asia pacific eu emea latin domestic foreign eps
    ebitda ebit adjusted r d sg md ip ipr covid 19 fda epa doe ftc fcc ferc doj department agency court common preferred
    stock shares share class series senior credit loan term revolving agreement agreements contract amendment trust fund
    tax taxes acquisition acquisitions merger mergers transaction transactions separation distribution divestiture
    divestitures sale purchase offer closing spin off sub joint venture jv plan plans program programs project projects
    new restructuring charges charge facility facilities plant plants center centers construction development
    developments expansion production manufacturing research technology marketing administrative selling interest
    goodwill internet web ai matters events legal proceedings environmental regulation regulatory competition employees
    customers strategy growth increased increase decreased decrease higher lower changes change future additional
    significant critical accounting estimates policies commitments obligations contractual expenditures investments
    investment highlights update completed announced proposed pending planned phase unit units seller buyer purchaser
    person brands iprd strategic bitcoin mw gw kw mwh gwh employee content software platform systems monday tuesday
    wednesday thursday friday nasdaq nyse
""")
COMMON_WORDS = LEGAL_FORMS | FUNCTION_WORDS | _BOILERPLATE | {month.lower() for month in MONTHS}

_DEALS = {
    **dict.fromkeys(("acqu", "purc", "buy", "boug", "tend"), "acquisition"),
    **dict.fromkeys(("sale", "sell", "sold", "dive", "disp"), "sale"),
    "tran": "transfer",
    **dict.fromkeys(("inve", "cont", "paid"), "investment"),
    **dict.fromkeys(("spin", "spun", "sepa", "spli"), "separation"),
    **dict.fromkeys(("merg", "comb"), "merger"),
    "join": "joint venture",
}

_WORD = (
    r"(?:(?:[A-Z]\.){2,}|(?:St|Mt|Ft|Dr|[A-Z])\.(?= [A-Z])|(?:[A-ZÀ-Þ]|[a-z]{1,2}[A-Z]"
    r"|\d+[A-Z])[\w&+]*(?:[-/.:’'](?!s\b)\w+)*)"
)
_SUFFIX = r"(?:,? (?:(?:Inc|Corp|Co|Ltd)\b\.?|L\.?L\.?C\b|L\.?P\b|plc\b))"
NAME = (
    rf"(?<![\w&:]){_WORD}(?:(?:['’]s)? (?:(?:&|de|del|du|la) )?(?!Inc\b|Corp\b|Co\b|Ltd\b){_WORD}"
    rf"| \d{{1,3}}\b(?![,.]?\d|%)){{0,6}}{_SUFFIX}{{0,2}}"
)
# Generic names of drugs are in lower case, but end in a few fixed stems.
_DRUG_STEMS = (
    "mab", "nib", "cel", "tide", "vir", "stat", "parib", "ciclib", "lisib", "gene", "rsen", "siran", "xian", "cept",
    "mod", "igine", "flozin", "rasib", "gepant",
)  # fmt: skip
DRUG = rf"\b(?!cancel|parcel|concept|intercept|thermostat|peptide|nucleotide)[a-z]{{3,}}(?:{'|'.join(_DRUG_STEMS)})\b"
_DRUG = re.compile(DRUG)
_NAME = re.compile(rf"(?<![\w-]){NAME}")
_MARKS = '-•*“"( '
_CAPITALIZED = re.compile(r"[A-Z][A-Za-z0-9]+")


@lru_cache(maxsize=64)
def _common_words(filer: str) -> frozenset[str]:
    initials = "".join(word[0] for word in company_key(filer).split())
    return COMMON_WORDS | {*words_of(filer), initials}


def distinctive_words(name: str, filer: str = "") -> list[str]:
    common = _common_words(filer)
    return [word for word in words_of(name) if word not in common and not word.isdigit()]


def has_name(sentence: str, filer: str = "") -> bool:
    """Whether anything but the filer is named. The first word does not count: every sentence capitalizes it."""
    return not _common_words(filer).issuperset(
        map(str.lower, _CAPITALIZED.findall(sentence.lstrip(_MARKS).partition(" ")[2]))
    )


def has_drug(words: Iterable[str]) -> bool:
    return any(word.endswith(_DRUG_STEMS) and _DRUG.match(word) for word in words)


def find_names(text: str, filer: str = "") -> list[re.Match[str]]:
    return [name for name in _NAME.finditer(text) if distinctive_words(name[0], filer)]


def trim_name(name: str) -> str:
    """Drops the "In" or "The" that a name picks up at the start of a sentence."""
    name = name.removeprefix("Company’s ").removeprefix("Company's ")
    first, _, rest = name.partition(" ")
    return trim_name(rest) if rest and first.istitle() and first.lower() in FUNCTION_WORDS - {"first", "one"} else name


def short_name(name: str, text: str) -> str | None:
    """The term that `text` defines for `name`, as in "Cardiovascular Systems, Inc. (CSI)"."""
    core = re.sub(r" [a-z ]+$", "", name)
    defined = re.search(rf"{re.escape(core.partition(' (')[0])}(?: [a-z]+)? \((?:the )?[“\"]?({NAME})[”\"]?\)", text)
    return defined[1] if defined and distinctive_words(defined[1]) else None


def deal_kind(subject: str) -> str | None:
    """The kind of transaction that words such as "acquired" or "sale of" describe: acquisition, sale and so on."""
    words = (word for word in words_of(subject) if word not in ("transaction", "contract"))
    return next((_DEALS[word[:4]] for word in words if word[:4] in _DEALS), None)


def company_key(name: str) -> str:
    """A company's name without case, punctuation or legal form: "The Dow Chemical Co." is "dow chemical"."""
    words = words_of(re.sub(r"\s*/\w+/?$", "", name).replace(".", "").replace("&", " and "))
    while len(words) > 1 and words[-1] in (LEGAL_FORMS - {"holdings", "holding", "group"}) | {"and"}:
        words.pop()
    return " ".join(words).removeprefix("the ")
