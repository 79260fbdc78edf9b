"""Finds projects: by filters, by an id that may have been merged away, or by likeness to another."""

import re
from collections.abc import Collection, Sequence

import duckdb

from edgar_assets.errors import InputError, NotFoundError
from edgar_assets.pipeline.projects.definitions import as_our_errors
from edgar_assets.semantic.companies import company_ids
from edgar_assets.store import Store
from spid.places import Gazetteer
from spid.taxonomy import STATUSES, load_taxonomy

_MOST_ROWS = 2**31  # DuckDB refuses a limit much larger

_LIST = """
    select project_id, company_name, title, project_type, status, amount::decimal(18, 2) as amount, currency,
        partners, completion_by, was_delayed, last_reported_on
    from projects
    where ($text is null or contains(lower(title), lower($text)))
        and (len($types::varchar[]) = 0 or list_contains($types::varchar[], project_type))
        and (was_delayed or not $slipped)
        and ($status is null or status = $status)
        and ($place is null or lower($place) in (lower(town), lower(region), lower(country)) or country = $country
            or lower($place) = lower(location))
        and (len($companies::varchar[]) = 0 or list_contains($companies::varchar[], company_id))
    order by last_reported_on desc nulls last, amount_usd desc nulls last, project_id
    limit $limit
"""

_SIMILAR = """
    select project_id, company_name, title, project_type, status, round(similarity::double, 3) as similarity
    from (
        select project_id, list_dot_product(vector, (select vector from project_embeddings where project_id = $id))
            as similarity
        from project_embeddings where project_id <> $id
    )
    join projects using (project_id)
    where similarity is not null order by similarity desc, project_id limit $limit
"""


def find_projects(
    store: Store,
    limit: int,
    as_of: str | None = None,
    *,
    text: str | None = None,
    companies: Sequence[str] = (),
    project_types: Sequence[str] = (),
    slipped: bool = False,
    status: str | None = None,
    place: str | None = None,
) -> tuple[list[str], list[tuple[object, ...]]]:
    """The column names, and the rows."""
    with as_our_errors():
        types = load_taxonomy(store.settings.taxonomy_file).types
    place = place and place.strip()
    area = Gazetteer().area(place) if place else None
    parameters = {
        "text": text,
        "types": [_one_of(types, typed, "type") for typed in _listed(project_types)],
        "slipped": slipped,
        "status": _one_of(STATUSES, status, "status"),
        "place": place,
        "country": area.country if area and not area.region else None,
        "companies": company_ids(store, _listed(companies), as_of),
        "limit": min(limit, _MOST_ROWS),
    }
    with store.reading(_LIST, as_of=as_of) as db:
        found = db.sql(_LIST, params=parameters)
        return found.columns, found.fetchall()


def _listed(values: Sequence[str]) -> list[str]:
    """Each value may be a list with commas, but the comma of "Tesla, Inc." parts nothing."""
    parts = (part.strip() for value in values for part in re.split(r"(?i),(?! ?(?:inc|corp|ltd|llc|l\.?p)\b)", value))
    return [part for part in parts if part]


def _one_of(choices: Collection[str], typed: str | None, what: str) -> str | None:
    value = typed and re.sub(r"[ -]+", "_", typed.strip().lower()).replace("canceled", "cancelled")
    if value is not None and value not in choices:
        raise InputError(f"{typed!r} is not a project {what}. Choose from {', '.join(choices)}.")
    return value


def current_id(db: duckdb.DuckDBPyConnection, project_id: str) -> str:
    """The id itself or, if it was merged away, the id that it now stands for. Needs `project_versions`."""
    query = "select coalesce(merged_into, project_id) from project_versions where project_id = ? order by step desc"
    found = db.execute(query, [project_id.strip().lower()]).fetchall()
    if not found:
        raise NotFoundError(f"No project has the id {project_id!r}. `edgar-assets projects list` shows the ids.")
    return str(found[0][0])


def similar_projects(db: duckdb.DuckDBPyConnection, project_id: str, limit: int = 10) -> duckdb.DuckDBPyRelation:
    """The projects whose descriptions are nearest to this one's. Needs `project_embeddings`."""
    return db.sql(_SIMILAR, params={"id": current_id(db, project_id), "limit": min(limit, _MOST_ROWS)})
