"""The outside datasets that were pulled, release by release."""

from edgar_assets.store.schema import Column, References, Stage, Table, View
from edgar_assets.store.tables.columns import RAW_SHA256

MAPPED = Stage("mapped_datasets", unit="release_id")

RELEASE_ID = Column("release_id", "VARCHAR", "owner/slug@n, where n is the first version that had these files.")
DATASET = Column("dataset", "VARCHAR", "The dataset's name at Kaggle: owner/slug.")
SOURCE_URL = Column("source_url", "VARCHAR", "The address of that version of the dataset.")
RELEASED_AT = Column("known_at", "TIMESTAMPTZ", "When that version of the dataset was published.")
OF_A_RELEASE: References = {("release_id",): "dataset_releases"}

DATASET_RELEASES = Table(
    name="dataset_releases",
    description="One row per pulled version of an outside dataset whose files differ from the version before.",
    stage=MAPPED,
    key=("release_id",),
    columns=(
        RELEASE_ID,
        DATASET,
        Column("version", "INTEGER", "The version's number at Kaggle."),
        Column("title", "VARCHAR", "The dataset's title."),
        Column("theme", "VARCHAR", "company, industry, market or economy."),
        Column("licence", "VARCHAR", "The SPDX id of its licence."),
        Column("precedence", "INTEGER", "From the allowlist; where claims disagree, the higher wins."),
        SOURCE_URL,
        RAW_SHA256,
        RELEASED_AT,
    ),
)

DATASETS = View(
    name="datasets",
    description="One row per outside dataset, in its latest release.",
    key=("dataset",),
    columns=DATASET_RELEASES.columns,
    sql="from dataset_releases qualify row_number() over (partition by dataset order by version desc) = 1",
)
