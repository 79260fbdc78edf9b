"""Data-quality findings about a filing's numbers, and the range of numbers that can be stored exactly."""

from decimal import Context, Decimal
from typing import NamedTuple

_PLACES = Decimal("1e-10")
_WIDE = Context(prec=60)


class Finding(NamedTuple):
    finding: str  # its kind
    subject: str
    explanation: str
    expected: Decimal | None = None
    found: Decimal | None = None


def storable(number: Decimal) -> Decimal | None:
    """The number to ten decimal places, or None if it has over 24 digits before them, which leaves room for sums."""
    return number.quantize(_PLACES, context=_WIDE) if number.is_finite() and number.adjusted() < 24 else None
