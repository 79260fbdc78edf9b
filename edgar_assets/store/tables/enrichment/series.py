"""Macro series with their revisions, and the rule for which of them may leave the machine."""

from edgar_assets.settings import Settings
from edgar_assets.store.schema import Column, Stage, Table, View
from edgar_assets.store.tables.columns import RAW_SHA256
from edgar_assets.store.tables.enrichment.datasets import MAPPED, OF_A_RELEASE, RELEASE_ID, RELEASED_AT

FRED = Stage("fred_series", unit="series_id")

# FRED's terms require these words wherever its data is shown.
FRED_NOTICE = (
    "This product uses the FRED® API but is not endorsed or certified by the Federal Reserve Bank of St. Louis."
)
FRED_TERMS = "https://fred.stlouisfed.org/docs/api/terms_of_use.html"


def may_leave(source: str, series_id: str, settings: Settings) -> bool:
    """Whether a series may go into a snapshot, an upload or a static site.

    FRED's terms restrict passing its data on, so the operator must clear each series. Other datasets are pulled only
    under a licence that allows it.
    """
    return source != "fred" or series_id in {cleared.strip().upper() for cleared in settings.fred_cleared_series}


SERIES_ID = Column("series_id", "VARCHAR", "FRED's id, or owner/slug:indicator:country for an outside dataset.")
SOURCE = Column("source", "VARCHAR", "fred or kaggle.")
DATE = Column("date", "DATE", "The day observed, or the first day of the month, quarter or year.")
VALUE = Column("value", "DOUBLE", "In the series' units; NULL if the source gives none or has withdrawn it.")
KNOWN_AT = Column("known_at", "TIMESTAMPTZ", "When this value became known: for FRED, the end of its vintage's day.")

DESCRIPTION = (
    SERIES_ID,
    Column("title", "VARCHAR", "The series' title. FRED's is today's, with no history."),
    Column("units", "VARCHAR", "Its units. FRED's are today's: an older vintage of an index can have another base."),
    Column("frequency", "VARCHAR", "Daily, Monthly, Quarterly, Annual, ..."),
    Column("seasonal_adjustment", "VARCHAR", "How it is seasonally adjusted; NULL if the source does not say."),
    Column("scope", "VARCHAR", "What it describes: domestic_us, us_proxy, country or global."),
    Column("country", "VARCHAR", "The ISO 3166 two-letter code; NULL for a region or the world."),
    Column("publisher", "VARCHAR", "Who made the figures, and is to be cited."),
    Column("notes", "VARCHAR", "The source's notes."),
    Column("source_url", "VARCHAR", "The series' page at its source."),
)

FRED_SERIES = Table(
    name="fred_series",
    description="One row per FRED series, as FRED describes it today.",
    stage=FRED,
    key=("series_id",),
    known_at=None,
    columns=DESCRIPTION,
)

FRED_REVISIONS = Table(
    name="fred_revisions",
    description="One row per value that FRED has ever given for a series and date.",
    stage=FRED,
    key=("series_id", "date", "known_at"),
    references={("series_id",): "fred_series"},
    columns=(SERIES_ID, DATE, VALUE, KNOWN_AT, RAW_SHA256),
)

DATASET_SERIES = Table(
    name="dataset_series",
    description="One row per series in a release of an outside dataset.",
    stage=MAPPED,
    key=("release_id", "series_id"),
    references=OF_A_RELEASE,
    columns=(RELEASE_ID, *DESCRIPTION, RELEASED_AT),
)

DATASET_OBSERVATIONS = Table(
    name="dataset_observations",
    description="One row per value of a series in a release of an outside dataset.",
    stage=MAPPED,
    key=("release_id", "series_id", "date"),
    references={("release_id", "series_id"): "dataset_series"},
    columns=(RELEASE_ID, SERIES_ID, DATE, VALUE, RELEASED_AT, RAW_SHA256),
)

SERIES = View(
    name="series",
    description="One row per macro series, from FRED or an outside dataset.",
    key=("series_id",),
    columns=(SERIES_ID, SOURCE, *DESCRIPTION[1:]),
    sql="""
        select *, 'fred' as source from fred_series semi join fred_revisions using (series_id)
        union all by name
        select *, 'kaggle' as source from dataset_series semi join datasets using (release_id)
    """,
)

SERIES_OBSERVATIONS = View(
    name="series_observations",
    description="One row per series and date, with its latest known value.",
    key=("series_id", "date"),
    references={("series_id",): "series"},
    columns=(SERIES_ID, SOURCE, DATE, VALUE, KNOWN_AT, RAW_SHA256),
    sql="""
        select *, 'fred' as source from fred_revisions
        qualify row_number() over (partition by series_id, date order by known_at desc) = 1
        union all by name
        select *, 'kaggle' as source from dataset_observations semi join datasets using (release_id)
    """,
)
