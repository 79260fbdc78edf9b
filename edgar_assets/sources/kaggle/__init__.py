"""Kaggle: the allowlist of datasets, their licences, the client, and the mappings from their files to our rows."""

# In the description and the manifest of whatever we publish, so that it is never pulled back in as evidence.
SNAPSHOT_MARK = "edgar-assets snapshot"


def version_url(slug: str, version: int) -> str:
    return f"https://www.kaggle.com/datasets/{slug}/versions/{version}"
