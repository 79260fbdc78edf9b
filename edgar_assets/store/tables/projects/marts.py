"""The project marts. dbt builds each company's changes, and the views add up those that were known at the time."""

from edgar_assets.store.schema import Column, Stage, Table, View
from edgar_assets.store.tables.columns import CIK, COMPANY_ID, INPUT_ACCESSIONS
from edgar_assets.store.tables.projects.resolution import (
    KNOWN_AT,
    OF_A_PROJECT,
    PROJECT_COLUMNS,
    PROJECT_ID,
    RESOLVED,
    STEP,
    latest,
)

SUMMARIZED = Stage("project_marts", unit="company_id", inputs=(RESOLVED,))

_COLUMN = {column.name: column for column in PROJECT_COLUMNS}
_GROUP_COLUMN = _COLUMN | {"year": Column("year", "INTEGER", "The year in which the projects were first reported.")}
_DIMENSIONS = ("country", "region", "industry", "project_type", "year", "status")
_STATUSES = ("planned", "in_progress", "completed", "delayed", "cancelled")
_DETAILS = (
    PROJECT_ID,
    CIK,
    *(_COLUMN[name] for name in ("company_name", "title", "project_type", "status")),
)
_DELAY = (
    *(_COLUMN[name] for name in ("first_completion_by", "completion_by")),
    Column("days_late", "INTEGER", "From first_completion_by to completion_by; NULL if no later date was given."),
)
_COST = (
    *(_COLUMN[name] for name in ("currency", "first_amount", "amount")),
    Column("growth", "DOUBLE", "amount over first_amount, less one: 0.25 is a quarter more."),
)

PROJECT_COUNT_CHANGES = Table(
    name="project_count_changes",
    description="One row per filing, project and group of projects whose count or amount the filing changed.",
    stage=SUMMARIZED,
    key=("company_id", "step", "change_idx"),
    columns=(
        COMPANY_ID,
        STEP,
        Column("change_idx", "INTEGER", "The row's position in its step, from 0."),
        *(_GROUP_COLUMN[name] for name in _DIMENSIONS),
        Column("project_change", "INTEGER", "1 if the project joined the group, -1 if it left, or else 0."),
        Column("priced_change", "INTEGER", "The same for the projects that have an amount in US dollars."),
        Column("amount_change", "DECIMAL(38, 2)", "The change in the sum of those amounts."),
        KNOWN_AT,
        PROJECT_ID,
        INPUT_ACCESSIONS,
    ),
)

PROJECT_OVERRUN_VERSIONS = Table(
    name="project_overrun_versions",
    description="One row per version of a project from the filing at which it was first late or changed in cost.",
    stage=SUMMARIZED,
    key=("project_id", "step"),
    columns=(
        *_DETAILS,
        _COLUMN["was_delayed"],
        *_DELAY,
        *_COST,
        COMPANY_ID,
        STEP,
        KNOWN_AT,
        INPUT_ACCESSIONS,
    ),
)


def _totals(name: str, grain: str, *dimensions: str) -> View:
    return View(
        name=f"projects_by_{name}",
        description=f"One row per {grain}, with the number of projects and their stated cost.",
        key=dimensions,
        columns=(
            *(_GROUP_COLUMN[dimension] for dimension in dimensions),
            Column("projects", "BIGINT", "The number of projects."),
            *(Column(status, "BIGINT", f"Those whose status is {status}.") for status in _STATUSES),
            Column("priced", "BIGINT", "Those with an amount in US dollars."),
            Column("amount_usd", "DOUBLE", "The sum of those amounts, cancelled projects included."),
        ),
        sql=f"""
            select
                {", ".join(dimensions)}, sum(project_change) as projects,
                {", ".join(f"sum(if(status = '{status}', project_change, 0)) as {status}" for status in _STATUSES)},
                sum(priced_change) as priced, if(sum(priced_change) > 0, sum(amount_change), null) as amount_usd
            from project_count_changes group by all having sum(project_change) > 0
        """,
    )


PROJECTS_BY_PLACE = _totals("place", "country and state or province, NULL where none is known", "country", "region")
PROJECTS_BY_INDUSTRY = _totals("industry", "SIC division, NULL where none is known", "industry")
PROJECTS_BY_TYPE = _totals("type", "project type", "project_type")
PROJECTS_BY_YEAR = _totals("year", "year of first report and project type", "year", "project_type")

PROJECT_DELAYS = View(
    name="project_delays",
    description="One row per project that a filing called delayed, or whose completion moved to a later period.",
    key=("project_id",),
    references=OF_A_PROJECT,
    columns=(*_DETAILS, *_DELAY),
    sql=f"from {latest('project_overrun_versions', 'project_id')} where was_delayed",
)

PROJECT_COST_GROWTH = View(
    name="project_cost_growth",
    description="One row per project whose stated total cost has changed.",
    key=("project_id",),
    references=OF_A_PROJECT,
    columns=(*_DETAILS, *_COST),
    sql=f"from {latest('project_overrun_versions', 'project_id')} where growth <> 0",
)
