"""Projects and their timelines. The tables keep every version, and the views show the latest one known."""

from edgar_assets.store.schema import Column, References, Stage, Table, View
from edgar_assets.store.tables.columns import ACCESSION, CIK, COMPANY_ID, FILED_AT, INPUT_ACCESSIONS
from edgar_assets.store.tables.corpus import OF_A_CHUNK
from edgar_assets.store.tables.projects.extraction import (
    COMPANY_NAME,
    EXTRACTED,
    EXTRACTED_MENTIONS,
    MENTION_ID,
    PARTICULARS,
    SIC,
)

RESOLVED = Stage("projects", unit="company_id", inputs=(EXTRACTED,))
PROJECTS_EMBEDDED = Stage("project_embeddings", unit="company_id", inputs=(RESOLVED,))

OF_A_PROJECT: References = {("project_id",): "projects"}
PROJECT_ID = Column("project_id", "VARCHAR", "p and the hash in the id of the project's earliest mention.")
STEP = Column("step", "INTEGER", "Counts the company's filings in order of time. Undated ones share the last step.")
KNOWN_AT = Column("known_at", "TIMESTAMPTZ", "When this became known; NULL if it rests on a filing with no time.")
HISTORY = Column("history", "INTEGER", "The step at which the timeline was last written anew, as it is after a merge.")
MERGED_INTO = Column("merged_into", "VARCHAR", "The project that this id now stands for.")
VECTOR = (
    Column("text", "VARCHAR", "The project's description, exactly as embedded."),
    Column("vector", "FLOAT[]", "Its embedding, of unit length."),
)
PROJECT_COLUMNS = (
    PROJECT_ID,
    CIK,
    COMPANY_ID,
    COMPANY_NAME,
    SIC,
    Column("industry", "VARCHAR", "The SIC division, such as Manufacturing."),
    Column("title", "VARCHAR", "A label made of the name, subject and place. Never NULL."),
    *PARTICULARS,
    Column("first_amount", "DOUBLE", "The first total cost that was stated in the same currency as amount."),
    Column("first_completion_by", "DATE", "The first completion_by that was stated."),
    Column("was_delayed", "BOOLEAN", "Whether a filing called it delayed, or moved its completion to a later period."),
    Column("mentions", "INTEGER", "The number of its mentions."),
    Column("filings", "INTEGER", "The number of filings that mention it."),
    Column("first_reported_on", "DATE", "reported_on of its first mention."),
    Column("last_reported_on", "DATE", "reported_on of its last mention."),
    Column("first_mention_id", "VARCHAR", "Its first mention."),
    KNOWN_AT,
)
EVENT_COLUMNS = (
    PROJECT_ID,
    Column("event_idx", "INTEGER", "The event's position in the project's timeline, from 0."),
    Column("event", "VARCHAR", "first_reported, or what changed: status, cost, spent, capacity, start or completion."),
    Column("old_value", "VARCHAR", "The value before; NULL when it is stated for the first time."),
    Column("new_value", "VARCHAR", "The value after; for first_reported, the status."),
    Column("status", "VARCHAR", "The project's status after the filing."),
    Column("amount_usd", "DOUBLE", "Its total cost in US dollars after the filing."),
    Column("completion_by", "DATE", "Its completion date after the filing."),
    MENTION_ID._replace(description="The mention that says so."),
    ACCESSION,
    Column("reported_on", "DATE", "The Eastern day of filed_at or, without one, the end of the filing's period."),
    Column("is_dated", "BOOLEAN", "False when the filing has no time, so that its place in the order is a guess."),
    FILED_AT,
)


def latest(table: str, key: str) -> str:
    return f"(from {table} qualify step = max(step) over (partition by {key}))"


# A copy, so that a company's mentions and its projects change in one commit when its filings are extracted again.
RESOLVED_MENTIONS = Table(
    name="resolved_mentions",
    description="One row per mention, as it was when its company's projects were last resolved.",
    stage=RESOLVED,
    key=("mention_id",),
    made_from=("accession",),
    columns=EXTRACTED_MENTIONS.columns,
)

MENTION_ASSIGNMENTS = Table(
    name="mention_assignments",
    description="One row per mention and project that it has belonged to. A merge adds rows.",
    stage=RESOLVED,
    key=("mention_id", "step"),
    references={("mention_id",): "extracted_mentions"},
    columns=(MENTION_ID, STEP, PROJECT_ID, COMPANY_ID, KNOWN_AT, INPUT_ACCESSIONS),
)

PROJECT_VERSIONS = Table(
    name="project_versions",
    description="One row per project and filing that mentioned or merged it: the project as it was known then.",
    stage=RESOLVED,
    key=("project_id", "step"),
    columns=(*PROJECT_COLUMNS, STEP, HISTORY, MERGED_INTO, INPUT_ACCESSIONS),
)

PROJECT_EVENT_VERSIONS = Table(
    name="project_event_versions",
    description="One row per event in each timeline that a project has had.",
    stage=RESOLVED,
    key=("project_id", "history", "event_idx"),
    columns=(*EVENT_COLUMNS, HISTORY, COMPANY_ID, KNOWN_AT, INPUT_ACCESSIONS),
)

PROJECT_EMBEDDING_VERSIONS = Table(
    name="project_embedding_versions",
    description="One row per project and description that it has had.",
    stage=PROJECTS_EMBEDDED,
    key=("project_id", "step"),
    rows_per_group=8192,
    columns=(PROJECT_ID, STEP, *VECTOR, COMPANY_ID, KNOWN_AT, INPUT_ACCESSIONS),
)

PROJECTS = View(
    name="projects",
    description="One row per project, with the latest that its mentions say of it.",
    key=("project_id",),
    columns=PROJECT_COLUMNS,
    sql=f"from {latest('project_versions', 'project_id')} where merged_into is null",
)

PROJECT_MENTIONS = View(
    name="project_mentions",
    description="One row per mention of a project in a filing, with its checked quote.",
    key=("mention_id",),
    references=OF_A_PROJECT | OF_A_CHUNK,
    columns=(PROJECT_ID, *EXTRACTED_MENTIONS.columns),
    # Projects that were resolved in format 1 have no copy of their mentions, and their assignments name no inputs.
    sql=f"""
        select project_id, mention.* from (
            from resolved_mentions
            union all
            from extracted_mentions
            semi join (from mention_assignments where input_accessions is null) using (mention_id)
        ) mention
        join {latest("mention_assignments", "mention_id")} using (mention_id)
    """,
)

PROJECT_REDIRECTS = View(
    name="project_redirects",
    description="One row per project id that was merged away.",
    key=("project_id",),
    columns=(PROJECT_ID, MERGED_INTO, KNOWN_AT),
    sql=f"from {latest('project_versions', 'project_id')} where merged_into is not null",
)

PROJECT_TIMELINE = View(
    name="project_timeline",
    description="One row per change in a project's status, cost, size or dates, in order of acceptance time.",
    key=("project_id", "event_idx"),
    references=OF_A_PROJECT | {("mention_id",): "extracted_mentions"},
    columns=EVENT_COLUMNS,
    sql=f"""
        select happened.* from project_event_versions happened
        join {latest("project_versions", "project_id")} latest using (project_id, history)
        where latest.merged_into is null
    """,
)

PROJECT_EMBEDDINGS = View(
    name="project_embeddings",
    description="One row per project, with a vector for finding similar ones.",
    key=("project_id",),
    references=OF_A_PROJECT,
    columns=(PROJECT_ID, *VECTOR),
    sql=f"from {latest('project_embedding_versions', 'project_id')} semi join projects using (project_id)",
)
