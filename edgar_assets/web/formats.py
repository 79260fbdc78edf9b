"""Numbers, dates and names as people read them. Each function is also a template filter."""

from datetime import date, datetime, time

from edgar_assets.clock import EASTERN

MISSING = "–"
MINUS = "−"

_SCALES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K"))
_LABELS = {
    "ai": "AI",
    "trade_geopolitics": "Trade and geopolitics",
    "inflation_rates": "Inflation and rates",
    "regulation_litigation": "Regulation and litigation",
    "selling_general_administrative": "Selling, general and administrative",
    "consolidated_net_income": "Net income with minority interests",
    "short_term_investments": "Short-term investments",
    "short_term_debt": "Short-term debt",
    "long_term_debt": "Long-term debt",
    "share_based_compensation": "Share-based compensation",
    "eps_basic": "Earnings per share, basic",
    "eps_diluted": "Earnings per share, diluted",
    "shares_basic": "Average shares, basic",
    "shares_diluted": "Average shares, diluted",
    "property_plant_equipment": "Property, plant and equipment",
    "shareholders_equity": "Shareholders’ equity",
    "depreciation_amortization": "Depreciation and amortization",
}


def number(value: float | None, places: int = 4) -> str:
    """With thousands separators and no trailing zeros."""
    if value is None:
        return MISSING
    text = f"{value:,.{places}f}"
    return (text.rstrip("0").rstrip(".") if places else text).replace("-", MINUS)


def compact(value: float | None, digits: int = 3) -> str:
    """A few digits and a letter: 1.55B."""
    if value is None:
        return MISSING
    rounded = float(f"{value:.{digits}g}")
    scale, letter = next(((scale, letter) for scale, letter in _SCALES if abs(rounded) >= scale), (1, ""))
    return number(rounded / scale) + letter


def money(value: float | None, currency: str | None = "USD") -> str:
    if value is None:
        return MISSING
    sign, digits = MINUS * (value < 0), compact(abs(value))
    return f"{sign}${digits}" if currency == "USD" else f"{sign}{digits} {currency or ''}".rstrip()


def percent(value: float | None, places: int = 1) -> str:
    return MISSING if value is None else f"{value:,.{places}%}".replace("-", MINUS)


def day(moment: date | None) -> str:
    """An instant is shown as its Eastern day, as EDGAR dates it."""
    if moment is None:
        return MISSING
    if isinstance(moment, datetime):
        moment = moment.astimezone(EASTERN)
    return f"{moment:%b} {moment.day}, {moment.year}"


def minute(moment: datetime | None) -> str:
    """The last instant of a day stands for a date with no time."""
    if moment is None or moment.astimezone(EASTERN).time() == time.max:
        return day(moment)
    return f"{day(moment)}, {moment.astimezone(EASTERN):%H:%M} ET"


def label(name: str | None) -> str:
    """A snake_case name as words."""
    return _LABELS.get(name) or name.replace("_", " ").capitalize() if name else MISSING


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


FILTERS = {each.__name__: each for each in (number, compact, money, percent, day, minute, label, counted)}
