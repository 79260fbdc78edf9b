"""Reads amounts of money and capacities from a filing's words."""

import re

from spid.records import Capacity, Money

_SYMBOLS = {
    "$": "USD", "US$": "USD", "U.S.$": "USD", "C$": "CAD", "CA$": "CAD", "CAD$": "CAD", "Cdn$": "CAD", "CDN$": "CAD",
    "A$": "AUD", "AU$": "AUD", "AUD$": "AUD", "R$": "BRL", "HK$": "HKD", "S$": "SGD", "NT$": "TWD", "NZ$": "NZD",
    "MX$": "MXN", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "₩": "KRW", "RMB": "CNY",
}  # fmt: skip
_CODES = "USD|EUR|GBP|JPY|CAD|AUD|CHF|CNY|INR|BRL|MXN|SEK|NOK|DKK|KRW|ZAR|SGD|HKD|PLN"
_CURRENCY_WORDS = {
    "dollars": "USD", "u.s. dollars": "USD", "canadian dollars": "CAD", "australian dollars": "AUD", "euro": "EUR",
    "euros": "EUR", "yen": "JPY", "pounds sterling": "GBP", "swiss francs": "CHF", "yuan": "CNY", "renminbi": "CNY",
    "rupees": "INR", "reais": "BRL", "canadian": "CAD",
}  # fmt: skip
_SCALES = {
    "thousand": 10**3, "k": 10**3, "million": 10**6, "mm": 10**6, "m": 10**6, "mil": 10**6, "billion": 10**9,
    "bn": 10**9, "b": 10**9, "trillion": 10**12,
}  # fmt: skip
_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,6})?|\.\d{1,6}"
_SCALE = rf"(?i:{'|'.join(_SCALES)})\b"
_SIGN = rf"{'|'.join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)))}|{_CODES}"
_WORD = "|".join(map(re.escape, sorted(_CURRENCY_WORDS, key=len, reverse=True)))
MONEY = re.compile(
    rf"(?<![\w.,])(?:(?P<sign>{_SIGN}) ?|(?=[\d.,]+ {_SCALE} (?i:{_WORD}|{_CODES})\b))"
    rf"(?P<low>{_NUMBER})(?:[ -]?(?P<low_scale>{_SCALE}))?"
    rf"(?:(?: to | ?[-–] ?|(?P<both> and ))(?P<high_sign>{_SIGN})?(?P<high>{_NUMBER})(?:[ -]?(?P<scale>{_SCALE}))?)?"
    rf"(?: (?P<word>(?i:{_WORD})|{_CODES})\b)?"
)
# Below this, a bare figure is a price a share or an amount in a scale that the text does not state.
_SMALLEST_COST = 10_000
_LARGEST_COST = 10**15

_UNITS = {
    r"MWh|megawatt[- ]hours?": ("MWh", 1), r"GWh|gigawatt[- ]hours?": ("MWh", 1000),
    r"MW(?:ac|dc|e)?|megawatts?": ("MW", 1), r"GW|gigawatts?": ("MW", 1000), r"kW|kilowatts?": ("MW", 0.001),
    r"(?:rentable |gross )?(?:square[- ]f(?:ee|oo)t|sq\. ?ft)": ("square feet", 1),
    r"square[- ]met(?:er|re)s?": ("square meters", 1), r"(?:route[- ])?miles?": ("miles", 1),
    r"kmt": ("metric tons", 1000), r"metric[- ]tons?|tonnes?|mtpy": ("metric tons", 1), r"tons?": ("tons", 1),
    r"barrels[- ](?:per|a)[- ]day|bpd": ("barrels a day", 1), r"gallons?": ("gallons", 1), r"pounds?": ("pounds", 1),
    r"MMcf/d": ("MMcf a day", 1), r"Bcf/d": ("MMcf a day", 1000), r"beds?": ("beds", 1), r"rooms?": ("rooms", 1),
    r"(?:apartment )?(?:homes|units)|unit": ("units", 1), r"vehicles": ("vehicles", 1), r"acres?": ("acres", 1),
}  # fmt: skip
CAPACITY = re.compile(
    rf"(?<![\w$.,])(?!(?:19|20)\d\d (?:unit|veh|home|room))(?P<number>{_NUMBER})"
    rf"(?:[ -](?P<scale>thousand|million|billion))?[ -]?(?P<unit>{'|'.join(_UNITS)})\b",
    re.IGNORECASE,
)
_DECLARED_SCALE = re.compile(r"(?:[Dd]ollars?|[Aa]mounts|\$)[a-z ]{0,40} in (million|thousand)s")
_PROSE_AMOUNT = re.compile(r"[a-z] \\?\$[\d,.]+(\s+[mb]illion)?")


def _number(text: str) -> float:
    return float(text.replace(",", ""))


def is_range(match: re.Match[str]) -> bool:
    """Whether a match of MONEY holds two ends of one estimate, and not two amounts or an amount and a year."""
    if not match["high"] or not (match["scale"] or match["high_sign"]):
        return False
    return not match["both"] or match.string[: match.start()].endswith(("between ", "between approximately "))


def read_money(text: str, scale: int = 1) -> Money | None:
    """The first amount in `text`; of a range, the upper end. `scale` applies when the words give none."""
    match = MONEY.search(text)
    if match is None:
        return None
    if is_range(match):
        number, unit = match["high"], match["scale"]
    else:
        number, unit = match["low"], match["low_scale"]
    amount = round(_number(number) * (_SCALES[unit.lower()] if unit else scale), 2)
    if not _SMALLEST_COST <= amount <= _LARGEST_COST:
        return None
    word, sign = match["word"], match["sign"]
    currency = _CURRENCY_WORDS.get(word.lower(), word.upper()) if word and sign in (None, "$") else None
    return Money(amount, currency or _SYMBOLS.get(sign, sign))


def read_capacity(text: str) -> Capacity | None:
    match = CAPACITY.search(text)
    if match is None:
        return None
    unit, factor = next(unit for pattern, unit in _UNITS.items() if re.fullmatch(pattern, match["unit"], re.IGNORECASE))
    return Capacity(_number(match["number"]) * _SCALES.get((match["scale"] or "").lower(), 1) * factor, unit)


def prose_scale(text: str) -> int:
    """What a section's bare amounts are multiplied by.

    A heading such as "dollars in millions" often covers only the tables, so it counts only where the prose itself
    mostly leaves out "million" and "billion".
    """
    declared = _DECLARED_SCALE.search(text) if " in millions" in text or " in thousands" in text else None
    if declared is None:
        return 1
    units = _PROSE_AMOUNT.findall(text)
    return _SCALES[declared[1]] if units.count("") > 2 * len(units) / 3 else 1
