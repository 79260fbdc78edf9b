import shutil
import sqlite3
from dataclasses import replace

import duckdb
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from edgar_assets.clock import instant
from edgar_assets.errors import DeclarationError, StoreError
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.catalog import metadata
from edgar_assets.store.schema import Column, Table, View
from edgar_assets.store.tables import LAYERS, RELATIONS, TABLES, read_by
from edgar_assets.store.tables.corpus import FILINGS
from tests.store.units import filing_batch, held, revisions_held


@pytest.mark.parametrize("relation", RELATIONS.values(), ids=RELATIONS)
def test_declarations_are_complete(relation):
    names = set(relation.column_names)
    assert relation.description.startswith("One row per")
    assert all(column.description for column in relation.columns)
    assert len(names) == len(relation.columns)
    assert relation.key
    assert set(relation.key) <= names
    for columns, target in relation.references.items():
        assert set(columns) <= names & set(RELATIONS[target].column_names)
    if isinstance(relation, View):
        assert read_by(relation)
    else:
        assert {relation.known_at, relation.stage.unit} - {None} <= names


def test_each_relation_is_in_one_layer():
    assert sorted(relation.name for layer in LAYERS.values() for relation in layer) == sorted(RELATIONS)


@pytest.mark.parametrize(
    ("names", "given", "known_at", "made_from"),
    [
        ("filed_at", {}, "filed_at", ()),
        ("filed_at known_at input_accessions", {}, "known_at", ("input_accessions",)),
        ("known_at input_accessions", {"known_at": None, "made_from": ("accession",)}, None, ("accession",)),
    ],
)
def test_a_table_takes_its_defaults_from_its_columns(names, given, known_at, made_from):
    columns = tuple(Column(name, "VARCHAR", "") for name in names.split())
    table = Table(name="t", description="", stage=FILINGS.stage, key=(), columns=columns, **given)
    assert (table.known_at, table.made_from) == (known_at, made_from)


def test_the_published_database_is_read_only_and_describes_every_column(store):
    path = store.publish()
    assert path.stat().st_mode & 0o777 == 0o444
    with duckdb.connect(store.home / "edgar.duckdb", read_only=True) as db:
        views = dict(db.execute("select view_name, comment from duckdb_views() where not internal").fetchall())
        assert views == {name: relation.description for name, relation in RELATIONS.items()}
        assert db.execute("from duckdb_columns() where not internal and comment is null").fetchall() == []
        for name in RELATIONS:
            db.execute(f"from {name}_as_of('2020-01-01')")


@pytest.mark.parametrize("as_of", [None, "2021-01-01"])
def test_a_connection_cannot_write_and_keeps_its_commit(any_store, as_of):
    any_store.commit(*filing_batch({"a": 1}))
    with any_store.connect(as_of) as before:
        any_store.commit(*filing_batch({"a": 2, "b": 1}))
        with any_store.connect(as_of) as after:
            assert (revisions_held(before), revisions_held(after)) == ({"a": 1}, {"a": 2, "b": 1})
        with pytest.raises(duckdb.Error, match="read-only"):
            before.execute("drop view filings")


@pytest.mark.parametrize(
    ("moment", "known"),
    [
        ("2019-12-31", False),
        ("2020-01-01", True),  # 00:00 UTC on the 2nd is 19:00 Eastern on the 1st
        ("2020-01-01 18:59", False),
        ("2020-01-01T19:00:00", True),
        ("2020-01-01T23:59:59Z", False),
        ("2020-01-02 01:00:00+01:00", True),
    ],
)
def test_python_and_the_macros_keep_one_clock(store, moment, known):
    store.commit(*filing_batch({"a": 1}))
    with store.connect(moment) as then, store.connect() as latest:
        assert bool(then.cursor().execute("from filings").fetchall()) is known
        assert bool(latest.execute("from filings_as_of(?)", [moment]).fetchall()) is known
        assert latest.execute("select as_of_instant(?)", [moment]).fetchone()[0] == instant(moment)


def test_the_logs_name_no_filing_before_it_was_public(store):
    store.commit(*filing_batch({"a": 1}))
    for moment, known in [("2019-12-31", []), ("2020-01-01", [("a",)])]:
        with store.connect(moment) as then, store.connect() as latest:
            assert then.execute("select accession from changes").fetchall() == known
            assert latest.execute("select accession from changes_as_of(?)", [moment]).fetchall() == known
        assert store.query("select accession from changes", as_of=moment).rows() == known


def test_a_query_can_be_narrowed_to_filings_or_companies(any_store):
    any_store.commit(*filing_batch({"a": 1, "b": 1}, company="1"))
    any_store.commit(*filing_batch({"c": 1}, company="2"))
    any_store.commit(*filing_batch({"a": 2}, company="1"))
    query = "select accession, form from filings order by 1"
    assert any_store.query(query, accessions=["a", "it's absent"]).rows() == [("a", "2")]
    assert any_store.query(query, companies=["1"]).rows() == [("a", "2"), ("b", "1")]
    assert any_store.query(query, companies=[]).rows() == []


def test_a_moved_folder_opens_and_is_published_again(store, tmp_path):
    with store:
        store.commit(*filing_batch({"a": 1}))
        store.publish()
    moved = shutil.move(store.home, tmp_path / "moved")
    with Store(Settings(home=moved)) as opened, opened.connect() as db:
        assert revisions_held(db) == {"a": 1}
    with duckdb.connect(moved / "edgar.duckdb", read_only=True) as db:
        assert revisions_held(db) == {"a": 1}


def test_files_from_before_a_column_was_declared_still_read(store, monkeypatch):
    store.commit(*filing_batch({"a": 1}))
    wider = replace(FILINGS, columns=(*FILINGS.columns, Column("extra", "INTEGER", "New.")))
    monkeypatch.setitem(RELATIONS, "filings", wider)
    monkeypatch.setitem(TABLES, "filings", wider)
    stage, units, _ = filing_batch({"b": 1})
    store.commit(stage, units, {wider: wider.from_dicts([{"accession": "b", "extra": 7}])})
    assert store.query("select accession, extra from filings order by 1").rows() == [("a", None), ("b", 7)]


def test_the_migrations_build_the_declared_catalog(any_store):
    with any_store.catalog.reading() as db:
        context = MigrationContext.configure(db, opts={"version_table": "format_version"})
        assert compare_metadata(context, metadata) == []


def test_a_store_in_a_newer_format_is_refused(any_store):
    with any_store.catalog.writing() as db:
        db.execute(sa.text("update format_version set version_num = '99'"))
    with pytest.raises(StoreError, match="format 99"):
        Store(any_store.settings)


def test_reading_creates_no_store(settings):
    with pytest.raises(StoreError, match="no dataset"):
        Store(settings)
    assert not settings.home.exists()


def test_a_foreign_catalog_file_is_named_as_the_cause(settings):
    settings.home.mkdir()
    (settings.home / "catalog.sqlite").write_text("not a database " * 100)
    with pytest.raises(StoreError, match="not a database"):
        Store(settings)


def test_reading_does_not_wait_for_a_writer(store):
    store.commit(*filing_batch({"a": 1}))
    writer = sqlite3.connect(store.home / "catalog.sqlite", isolation_level=None)
    writer.execute("begin immediate")
    assert held(store) == {"a": 1}
    writer.close()


def test_a_view_that_compares_companies_cannot_be_narrowed(store):
    with pytest.raises(DeclarationError, match="read whole"):
        store.query("from factor_panel", companies=["1"])


def test_a_read_only_folder_can_be_queried(store, monkeypatch):
    with store:
        store.commit(*filing_batch({"a": 1}))
    before = sorted(store.home.iterdir())
    monkeypatch.setattr("os.access", lambda *_: False)  # permissions do not bind root
    with Store(store.settings) as reader, reader.connect() as db:
        assert revisions_held(db) == {"a": 1}
        assert sorted(store.home.iterdir()) == before
