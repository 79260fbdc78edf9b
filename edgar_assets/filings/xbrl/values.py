"""The value of a fact from the text that shows it. A format that is not known is reported, never guessed."""

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache

_PLAIN = re.compile(r"(?:\d+\.?\d*|\.\d+)", re.A).fullmatch
_SIGNED = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?", re.A).fullmatch
_UNIT_DECIMAL = re.compile(r"(\d[\d.,' ]*?)[^\d.,' ][^\d]*(?:(\d{1,2})\D*)?", re.A).fullmatch
_DOT_DECIMAL = frozenset({"numdotdecimal", "numcommadot", "numspacedot", "numdotdecimalin", "numdotdecimalapos"})
_COMMA_DECIMAL = frozenset({"numcommadecimal", "numdotcomma", "numspacecomma", "numcomma", "numcommadecimalapos"})
_ZERO = frozenset({"fixedzero", "zerodash", "numdash"})
_FIXED = {
    **dict.fromkeys(("fixedtrue", "booleantrue"), "true"),
    **dict.fromkeys(("fixedfalse", "booleanfalse"), "false"),
    **dict.fromkeys(("fixedempty", "nocontent"), ""),
}
_BALLOTS = {"☐": False, "☑": True, "☒": True}
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **dict.fromkeys(("no", "none", "nil"), 0),
}
_POWERS = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DATE_PART = re.compile(r"day|month|year")


class UnreadableNumberError(ValueError):
    """The text is not a number in its format."""


@lru_cache(maxsize=256)
def format_name(qualified: str) -> str:
    """One spelling for all versions of the registry: "ixt:num-dot-decimal" and "ixt:numdotdecimal" are the same."""
    return qualified.rpartition(":")[2].replace("-", "").lower()


def inline_number(shown: str, format_: str, scale: str, sign: str) -> Decimal:
    """Apply the format, then the scale, then the sign, in exact decimals."""
    digits = shown.replace(",", "") if format_ in _DOT_DECIMAL else ""
    if not (digits.isdigit() and digits.isascii()):
        digits = _digits(shown, format_)
    try:
        power = int(scale) if scale else 0
    except ValueError:
        power = 1000
    if abs(power) > 99 or len(digits) > 200:
        raise UnreadableNumberError(f"the scale {scale[:20]!r} or the length of the number is out of range")
    if power > 0:
        whole, _, fraction = digits.partition(".")
        digits = f"{whole}{fraction[:power].ljust(power, '0')}.{fraction[power:]}"
    elif power:
        digits = f"{digits}E{power}"
    value = Decimal(digits)
    return value.copy_negate() if sign == "-" and value else value


def instance_number(text: str) -> Decimal:
    if len(text) > 200 or not _SIGNED(text):
        raise UnreadableNumberError(f"{text[:40]!r} is not a number")
    return Decimal(text)


@lru_cache(maxsize=256)
def precision(decimals: str | None) -> int | None:
    return int(decimals) if decimals and len(decimals) < 5 and decimals.removeprefix("-").isdecimal() else None


def inline_text(shown: str, format_: str) -> str:
    """Truth values and whole dates in their standard form; other text, such as a duration, as it is shown."""
    if format_ in _FIXED:
        return _FIXED[format_]
    if format_ == "boolballotbox" and shown in _BALLOTS:
        return "true" if _BALLOTS[shown] else "false"
    if format_ == "yesnoballotbox" and shown in _BALLOTS:
        return "Yes" if _BALLOTS[shown] else "No"
    return (_iso_date(shown, format_) or shown) if format_.startswith("date") else shown


def _digits(shown: str, format_: str) -> str:
    if format_ in _ZERO:
        return "0"
    if format_ in _DOT_DECIMAL:
        digits = shown.replace(",", "").replace(" ", "").replace("'", "").replace("’", "")
    elif format_ in _COMMA_DECIMAL:
        digits = re.sub(r"[. '’]", "", shown).replace(",", ".")
    elif format_.startswith("numunitdecimal"):
        parts = _UNIT_DECIMAL(shown[:200])
        digits = re.sub(r"\D", "", parts[1]) + "." + (parts[2] or "").zfill(2) if parts else ""
    elif format_ == "numwordsen":
        digits = _from_words(shown[:200])
    elif format_:
        raise UnreadableNumberError(f"the format {format_!r} is not known")
    else:
        digits = shown
    if len(digits) > 200 or not _PLAIN(digits):
        raise UnreadableNumberError(f"{shown[:40]!r} is not a number in the format {format_ or 'plain'!r}")
    return digits


def _from_words(shown: str) -> str:
    total = group = 0
    words = [word for word in re.split(r"[\s,\-‐‑–]+", shown.lower()) if word not in ("", "and")]
    for word in words:
        if word in _WORDS:
            group += _WORDS[word]
        elif word == "hundred":
            group *= 100
        elif word in _POWERS:
            total, group = total + group * _POWERS[word], 0
        else:
            return ""
    return str(total + group) if words else ""


def _iso_date(shown: str, format_: str) -> str | None:
    order, parts = _DATE_PART.findall(format_), re.findall(r"\d{1,4}(?=st|nd|rd|th|\b)|[a-z]{3,}", shown[:60].lower())
    if sorted(order) != ["day", "month", "year"] or len(parts) != 3:
        return None
    named = dict(zip(order, parts, strict=True))
    try:
        month = int(named["month"]) if named["month"].isdigit() else _MONTHS.index(named["month"][:3]) + 1
        year = int(named["year"])
        return date(year + 2000 if year < 100 else year, month, int(named["day"])).isoformat()
    except ValueError:
        return None
