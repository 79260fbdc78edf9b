"""The divisions of the Standard Industrial Classification."""

_DIVISIONS = {  # by their first code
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


def industry_of(sic: str | None) -> str | None:
    code = int(sic) if sic and sic.isdecimal() else 0
    return next((name for first, name in reversed(_DIVISIONS.items()) if code >= first), None)
