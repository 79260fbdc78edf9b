"""What the asset checks look for: broken keys and references, and forms that have stopped reading."""

from collections.abc import Sequence

import duckdb

from edgar_assets.store import Store
from edgar_assets.store.integrity import names_needed, row_problems
from edgar_assets.store.schema import Relation, View
from edgar_assets.store.tables import needed_by, stages_under

FEW_COMPANIES = 200  # up to this many changed ones are checked alone, which spares reading the whole table
COLLAPSE_MIN_FILINGS = 10


def integrity_problems(store: Store, db: duckdb.DuckDBPyConnection, relations: Sequence[Relation]) -> list[str]:
    """Only what has changed since a relation last passed is checked again."""
    seq, passed, problems = store.ledger.seq(), store.state.get("checks_passed"), []
    for relation in relations:
        needed = needed_by(names_needed(relation))
        stages = stages_under(*needed)
        since = passed.get(relation.name, 0)
        if stages := {stage for stage in stages if not stage.unit or store.ledger.last_change(stage) > since}:
            by_company = since and all(stage.per_filing or stage.per_company for stage in stages)
            whole = any(isinstance(each, View) and each.whole for each in needed)
            companies = store.ledger.companies_changed(stages, since) if by_company and not whole else []
            few = 0 < len(companies) <= FEW_COMPANIES
            # A reference can lead to another company, so a problem among the few is confirmed on the whole.
            is_suspect = not few or row_problems(store, db, relation, companies)
            if is_suspect and (found := row_problems(store, db, relation)):
                problems += found
                continue
        passed[relation.name] = seq
    with store.state.edit("checks_passed") as record:
        record.update({each.name: passed[each.name] for each in relations if each.name in passed})
    return problems


def collapses(store: Store) -> list[str]:
    """Forms and years of which most fetched filings failed or gave no text, as after a change in EDGAR's format."""
    query = """
        select coalesce(filings.form, got.form) as form_type, year(filing_date) as year, count(*) as fetched,
            count(*) filter (document_id is null) as empty
        from fetch_outcomes as got join parse_outcomes as outcome using (accession) left join filings using (accession)
        where outcome.status in ('parsed', 'partial', 'failed') and form_type is not null
        group by form_type, rollup (year)  -- a filing that failed has no year, so it counts for its form as a whole
        having fetched >= $least and 2 * empty > fetched and (year is not null or grouping(year) = 1)
        order by all
    """
    return [
        f"{empty:,} of {fetched:,} {form} filings{f' of {year}' if year else ''} gave no text"
        for form, year, fetched, empty in store.query(query, {"least": COLLAPSE_MIN_FILINGS}).rows()
    ]
