"""Projects, with their timelines and quotes."""

from typing import Annotated

import polars as pl
from pydantic import Field

from edgar_assets.dataset import Dataset
from edgar_assets.errors import NotFoundError
from edgar_assets.project_definitions import taxonomy_of
from edgar_assets.queries.parameters import Companies, Several, has_words, is_chosen, is_of_companies
from edgar_assets.queries.registry import Row, RowSchema, described, query
from edgar_assets.store.schema import Column
from spid.places import Gazetteer
from spid.taxonomy import STATUSES

ProjectId = Annotated[str, described("An id that was merged away gives the project that took it in.")]

TIMELINES = "from project_timeline order by project_id, event_idx"
MENTIONS = "from project_mentions order by filed_at nulls last, reported_on, document_id, char_start, mention_id"

_PROJECTS = "from projects order by last_reported_on desc nulls last, mentions desc, project_id"
_SIMILAR_COLUMNS = ("project_id", "company_name", "title", "project_type", "status")
_SIMILAR = f"""
    select {", ".join(_SIMILAR_COLUMNS)}, round(similarity::double, 3) as similarity
    from (
        select project_id, list_dot_product(vector, (select vector from project_embeddings where project_id = $1))
            as similarity
        from project_embeddings where project_id <> $1
    )
    join projects using (project_id)
    where similarity is not null order by similarity desc, project_id
"""
_SIMILARITY = Column("similarity", "DOUBLE", "The cosine between the two projects' descriptions.")
_HISTORY = {"timeline": [RowSchema("Event", "project_timeline")], "quotes": [RowSchema("Mention", "project_mentions")]}


@query("/projects", RowSchema("Project", "projects"))
def list_projects(
    data: Dataset,
    q: Annotated[str | None, described("Words in the title, company or place.")] = None,
    company: Companies = (),
    project_type: Annotated[Several, Field(description="Only these types.", examples=["new_facility"])] = (),
    status: Annotated[Several, Field(description="Only these statuses.", examples=["delayed"])] = (),
    slipped: Annotated[bool, Field(description="Only those ever delayed, or whose completion moved later.")] = False,
    place: Annotated[str | None, described("A town, a state, or a country or its two-letter code.")] = None,
) -> pl.DataFrame:
    """Projects, the most recently reported first."""
    frame = data.query(_PROJECTS)
    return frame.filter(
        has_words(q, "title", "company_name", "location"),
        is_of_companies(data, company),
        is_chosen(frame, "project_type", project_type, taxonomy_of(data.store.settings).types if project_type else ()),
        is_chosen(frame, "status", status, STATUSES),
        pl.col("was_delayed") if slipped else True,
        _is_at(place.strip()) if place and place.strip() else True,
    )


def _is_at(place: str) -> pl.Expr:
    is_named = pl.any_horizontal(pl.col("town", "region", "country", "location").str.to_lowercase() == place.lower())
    area = Gazetteer().area(place)
    return is_named | (pl.col("country") == area.country) if area and not area.region else is_named


@query("/projects/{project_id}", RowSchema("ProjectInFull", "projects", nested=_HISTORY))
def get_project(data: Dataset, project_id: ProjectId) -> Row:
    """One project, with its timeline and quotes."""
    project = find_project(data, project_id)
    for name, sql in (("timeline", TIMELINES), ("quotes", MENTIONS)):
        rows = data.query(sql, companies=[project["company_id"]])
        project[name] = rows.filter(project_id=project["project_id"]).to_dicts()
    return project


@query("/projects/{project_id}/similar", RowSchema("SimilarProject", "projects", [_SIMILARITY], _SIMILAR_COLUMNS))
def similar_projects(data: Dataset, project_id: ProjectId) -> pl.DataFrame:
    """Other projects, of any company, with those most like this one first."""
    return data.query(_SIMILAR, find_project(data, project_id)["project_id"])


def find_project(data: Dataset, project_id: str) -> Row:
    """An id that was merged away gives the project that it now stands for."""
    is_it = pl.col("project_id") == project_id.strip().lower()
    if len(found := data.query(_PROJECTS).filter(is_it)):
        return found.row(0, named=True)
    if len(merged := data.query("from project_redirects").filter(is_it)):
        return find_project(data, merged["merged_into"][0])
    raise NotFoundError(f"No project has the id {project_id!r}{data.as_of_phrase}.")
