"""Bringing the marts up to date: pending companies are built and tested in private, and only then committed."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

import duckdb
import pyarrow as pa

from edgar_assets.pipeline.numbers.marts.project import MART_STAGES, read_project
from edgar_assets.pipeline.numbers.marts.runner import Marts, Runner
from edgar_assets.pipeline.progress import progress
from edgar_assets.pipeline.versions import version_of
from edgar_assets.store import Store
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.ledger import Unit
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import needed_by

COMPANIES_PER_BUILD = 500
STORED_ROWS_PER_BUILD = 1_000_000  # forty companies with their whole history, which take about a gigabyte


@dataclass
class Outcome:
    companies: set[str] = field(default_factory=set)  # brought up to date
    held_back: set[str] = field(default_factory=set)  # companies that failed a test, or broke a model
    failing_rows: Counter[str] = field(default_factory=Counter)  # by the name of the test


@dataclass
class Built:
    marts: Marts = field(default_factory=dict)  # the rows of the companies that passed
    reasons: dict[str, str] = field(default_factory=dict)  # why each of the others failed
    failing_rows: Counter[str] = field(default_factory=Counter)  # by the name of the test


def build_marts(
    store: Store, names: Collection[str] | None = None, companies: Collection[str] | None = None
) -> Outcome:
    """Bring up to date the marts that use the dbt models of these names, or all.

    A company that failed is always tried again. A build of named companies does not wait for one of all.
    """
    project, outcome = read_project(), Outcome()
    with store.leases.hold("dbt") if companies is None else nullcontext():
        for stage in MART_STAGES:
            if names is not None and not any(node["name"] in names for node in project.nodes_of(stage).values()):
                continue
            runner, version = Runner(project, stage), version_of(stage, store.settings)
            pending = store.ledger.pending(stage, version, retry_failed=True, companies=companies)
            with progress("Building marts", len(pending)) as advance:
                for units in _batches(store, runner, pending):
                    built = build_companies(store, runner, [unit.key for unit in units])
                    passed = [unit for unit in units if unit.key not in built.reasons]
                    failed = [
                        replace(u, state="failed", reason=built.reasons[u.key]) for u in units if u.key in built.reasons
                    ]
                    store.commit(stage, passed + failed, built.marts)  # a failed company keeps the rows that it had
                    outcome.companies.update(unit.key for unit in passed)
                    outcome.held_back.update(built.reasons)
                    outcome.failing_rows += built.failing_rows
                    advance(len(units))
    return outcome


def build_companies(store: Store, runner: Runner, companies: Sequence[str]) -> Built:
    """Build these companies' marts, and say which of them failed and why. Nothing is committed."""
    try:
        marts, failures = runner.run(store, companies)
    except (duckdb.DataError, duckdb.OutOfMemoryException) as error:
        if len(companies) == 1:
            return Built(reasons={companies[0]: f"Its marts cannot be computed: {str(error).splitlines()[0]}"})
        return _build_halves(store, runner, companies)
    if not failures:
        return Built(marts)
    tests_failed, failing_rows = defaultdict(list), Counter[str]()
    for test, rows in failures.items():
        named = set(rows["company_id"].to_pylist()) if "company_id" in rows.column_names else set()
        if not (named and named <= set(companies)) and len(companies) > 1:
            return _build_halves(store, runner, companies)
        failing_rows[test] = len(rows)
        for company in named.intersection(companies) or companies:
            tests_failed[company].append(test)
    # dbt skips whatever comes after a failed test, so the other companies are built again.
    others = [company for company in companies if company not in tests_failed]
    built = build_companies(store, runner, others) if others else Built()
    reasons = {company: " ".join(map(failure_reason, sorted(tests))) for company, tests in tests_failed.items()}
    return Built(built.marts, built.reasons | reasons, built.failing_rows + failing_rows)


def failure_reason(test: str) -> str:
    return f"The dbt test {test} failed."


def _build_halves(store: Store, runner: Runner, companies: Sequence[str]) -> Built:
    """For a failure that does not name its company: halving ends with that company alone."""
    middle = len(companies) // 2
    one, other = (build_companies(store, runner, half) for half in (companies[:middle], companies[middle:]))
    parts = [half.marts for half in (one, other) if half.marts]
    marts = {table: pa.concat_tables(part[table] for part in parts) for table in runner.marts if parts}
    return Built(marts, one.reasons | other.reasons, one.failing_rows + other.failing_rows)


def _batches(store: Store, runner: Runner, pending: Sequence[Unit]) -> Iterator[Sequence[Unit]]:
    """As few as fit in memory, since planning the models' queries costs more than running them for one company."""
    tables = [each.name for each in needed_by(runner.sources) if isinstance(each, Table)]
    count = "select " + " + ".join(f"(select count(*) from {name})" for name in tables)
    for units in in_slices(pending, COMPANIES_PER_BUILD):
        with store.reading(count, companies=[unit.key for unit in units]) as db:
            builds = db.execute(count).fetchall()[0][0] // STORED_ROWS_PER_BUILD + 1
        yield from in_slices(units, math.ceil(len(units) / builds))
