"""The features that only read, and how each is asked for through each interface that has it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from benchmarks.bench import open_store
from edgar_assets import connect, document_contents, read_filing, search

WORDS = ("supply chain risk", "interest rates", "new plant", "income tax audit")
SUBJECTS = """
    select cik, min(filings.accession) || '|0', coalesce(min(project_id), '') as project
    from filings left join projects using (cik) group by cik order by project = '', hash(cik)
"""


@dataclass(frozen=True)
class Case:
    """What one call asks for. Each call has its own, so that no cache of answers is timed."""

    report: Path
    cik: int
    document: str
    project: str
    words: str
    as_of: str

    def fill(self, template: str, escape: Callable[[str], str] = str) -> str:
        return template.format_map({name: escape(str(value)) for name, value in vars(self).items()})


@dataclass(frozen=True)
class Feature:
    name: str
    command: str = ""
    python: Callable[[Case], object] | None = None
    sql: str = ""
    http: str = ""


def query(name: str, sql: str, *, http: str = "", with_as_of: bool = False) -> Feature:
    """A plain client has macros in place of the `as_of` option."""

    def in_python(case: Case) -> object:
        with connect(case.as_of if with_as_of else None) as db:
            return db.sql(case.fill(sql)).pl()

    command = f'sql "{sql}" --format csv' + " --as-of {as_of}" * with_as_of
    plain = sql.replace("from fundamentals", "from fundamentals_as_of('{as_of}')") if with_as_of else sql
    return Feature(name, command, in_python, plain, http)


def searching(mode: str) -> Feature:
    return Feature(
        f"Search, {mode}",
        command=f"search {{words}} --mode {mode}",
        python=lambda case: search(case.words, mode=mode),
        http=f"/api/v1/documents/search?q={{words}}&mode={mode}",
    )


STATEMENTS = "select * from fundamentals where cik = {cik} and is_annual"
STATEMENTS_CALL = "/api/v1/fundamentals?company={cik}&period=annual"
FEATURES = (
    Feature("`--help`", "--help"),
    Feature("Read a report", "convert {report}", lambda case: read_filing(case.report)),
    query("A company's filings", "select * from filings where cik = {cik}", http="/api/v1/filings?company={cik}"),
    query("Its fundamentals", STATEMENTS, http=STATEMENTS_CALL),
    query("The same, as of a date", STATEMENTS, http=STATEMENTS_CALL + "&as_of={as_of}", with_as_of=True),
    query("Every fact", "select * from facts"),
    query("Every chunk", "select * from filing_chunks"),
    query("Its factors", "select * from factor_panel where cik = {cik}", http="/api/v1/factors?company={cik}"),
    *map(searching, ("keyword", "vector", "hybrid")),
    Feature(
        "Show a document",
        command="show {document}",
        python=lambda case: document_contents(case.document),
        sql="select markdown from documents where document_id = '{document}'",
        http="/api/v1/documents/contents?id={document}",
    ),
    Feature("A company's page", http="/companies/{cik}"),
    Feature("Coverage", "coverage", sql="select form, status, count(*) from coverage group by all"),
    Feature("Status", "status"),
    Feature("Verify", "status --verify"),
    Feature(
        "A company's projects",
        command="projects list --company {cik}",
        sql="select * from projects where cik = {cik}",
        http="/api/v1/projects?company={cik}",
    ),
    Feature("A project", "projects show {project}", http="/api/v1/projects/{project}"),
    Feature(
        "The graph's edges",
        command="projects export edges",
        sql="select * from kg_edges",
        http="/api/v1/graph?node=project:{project}",
    ),
)


def cases_for(home: Path, report: Path) -> list[Case]:
    with open_store(home) as store:
        subjects = store.query(SUBJECTS).rows()
    return [
        Case(report, *subject, words, as_of=f"2026-01-{day:02}")
        for day, (words, subject) in enumerate(zip(WORDS, cycle(subjects)), 1)
    ]
