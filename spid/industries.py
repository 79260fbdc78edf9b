"""The divisions of the Standard Industrial Classification."""

from bisect import bisect_right

_DIVISIONS = {
    100: "Agriculture, forestry and fishing",
    1000: "Mining",
    1500: "Construction",
    2000: "Manufacturing",
    4000: "Transportation, communications and utilities",
    5000: "Wholesale trade",
    5200: "Retail trade",
    6000: "Finance, insurance and real estate",
    7000: "Services",
    9100: "Public administration",
    9900: "Nonclassifiable",
}
_STARTS = list(_DIVISIONS)


def industry_of(sic: str | None) -> str | None:
    if not (sic and sic.isdecimal() and int(sic) >= _STARTS[0]):
        return None
    return _DIVISIONS[_STARTS[bisect_right(_STARTS, int(sic)) - 1]]
