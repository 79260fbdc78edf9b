"""The bundles of series that ship with the product, and those that the operator writes."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from edgar_assets.errors import ConfigurationError
from edgar_assets.settings import Settings
from edgar_assets.user_toml import read_toml

BUILT_IN = Path(__file__).with_name("bundles.toml")

Scope = Literal["domestic_us", "us_proxy", "country", "global"]
SeriesId = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^\w{1,64}$")]


class Group(BaseModel, extra="forbid", frozen=True):
    publisher: str  # FRED's terms ask that it be cited
    scope: Scope | None = None
    series: tuple[SeriesId, ...]


def chosen_series(settings: Settings) -> dict[str, Group]:
    """Each series of the chosen bundles, with the group that describes it."""
    bundles = read_toml(BUILT_IN, dict[str, list[Group]])
    if settings.fred_bundles_file:
        bundles |= read_toml(settings.fred_bundles_file, dict[str, list[Group]])
    for name in settings.fred_bundles:
        if name not in bundles:
            raise ConfigurationError(f"There is no FRED bundle named {name!r}. There are: {', '.join(bundles)}.")
    return {series: group for name in settings.fred_bundles for group in bundles[name] for series in group.series}
