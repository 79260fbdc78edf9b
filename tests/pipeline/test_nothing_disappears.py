"""Rows of a revised or withdrawn filing go at once. All others stay until their replacement is ready."""

import shutil
from dataclasses import replace

import pytest
from hypothesis import Phase, example, given
from hypothesis import settings as examples
from hypothesis import strategies as st

from edgar_assets.pipeline import forms
from edgar_assets.pipeline.corpus import parse
from edgar_assets.pipeline.forms import FORMS
from edgar_assets.pipeline.numbers.companyfacts import import_companyfacts
from edgar_assets.pipeline.workers import Workers
from edgar_assets.semantic.search import search
from edgar_assets.settings import Settings
from edgar_assets.store import Store, upkeep
from edgar_assets.store.tables import TABLES
from edgar_assets.store.verify import verify
from tests.pipeline.filed import companyfacts
from tests.pipeline.new_versions import raise_version
from tests.pipeline.reports import Annual, event
from tests.pipeline.stages import LATER_STAGES, catch_up, read, stale, take_in
from tests.pipeline.submissions import ACCESSION, txt
from tests.semantic.samples import AI, FLOOD, submission
from tests.tables import contents

HELD = [Annual(1, 2021), Annual(1, 2022), Annual(1, 2023), Annual(2, 2022)]
ALL = [*HELD, Annual(1, 2024), Annual(2, 2023)]

# What a user would miss, each with the filings that it rests on by the way that the reports are written.
VISIBLE = """
    select 'chunks', [accession] from filing_chunks
    union select 'vectors', [accession] from embeddings
    union select 'scores', [accession] from chunk_scores
    union select 'exposure ' || factor, [accession] from factor_panel
    union select metric || period_end, [accession] from fundamental_versions
    union select 'latest ' || metric || period_end, [accession] from fundamentals
        where period_end = (select max(period_end) from fundamentals as own where own.cik = fundamentals.cik)
    union select 'ratio ' || metric || period_end, input_accessions from derived_metric_versions
    union select 'finding ' || finding || subject, [accession] from quality_findings
    union select 'change of ' || item, [accession, prior_accession] from item_changes
    union select 'paragraphs of ' || item, [accession, prior_accession] from paragraph_changes
    union select 'mention ' || name, [accession] from project_mentions
    union select what || name, [accession] from project_mentions join (
        select 'project ', project_id from projects
        union select 'timeline ', project_id from project_timeline
        union select 'edge ' || relation, source_id[9:] from kg_edges
        union select 'node ', node_id[9:] from kg_nodes
    ) as built(what, project_id) using (project_id) where name like '%plant'
    union select 'counted', [accession] from project_count_changes, unnest(input_accessions) as inputs(accession)
        where len(input_accessions) = 1
"""


@pytest.fixture(scope="module")
def patch():
    """The reader runs in this process, so that it can be changed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workers, "map", lambda self, jobs: ((job, self.function(job)) for job in jobs))
        yield patch


@pytest.fixture(scope="module")
def built(tmp_path_factory, patch):
    with Store(Settings(home=tmp_path_factory.mktemp("built")), create=True) as store:
        take_in(store, event(1), *(report.body() for report in HELD))
        catch_up(store)
    return store.home


def copy_of(home, folder):
    return Store(Settings(home=shutil.copytree(home, folder / "data", symlinks=True)))


@pytest.fixture
def store(built, tmp_path):
    with copy_of(built, tmp_path) as store:
        yield store


def visible(store):
    return {(what, tuple(filings)) for what, filings in store.query(VISIBLE).iter_rows()}


def tables_that_have(store, numbers):
    """Vectors and hashes can have any digits."""
    pattern = rf"\b({'|'.join(map(str, numbers))})0*\b"
    tables = [table for table in TABLES.values() if table.stage.inputs]
    cells = {each: ", ".join(f'"{c.name}"' for c in each.columns if c.name != "vector") for each in tables}
    found = (
        f"select '{each.name}' from {each.name} where regexp_matches(replace(concat_ws(' ', {row}), ',', ''), $1)"
        for each, row in cells.items()
    )
    return store.query(" union ".join(found), [pattern]).to_series().to_list() if numbers else []


filing = st.integers(0, len(ALL) - 1)
step = st.one_of(
    st.tuples(st.sampled_from(["arrive or revise", "withdraw"]), filing),
    st.tuples(st.just("raise"), st.sampled_from(["reader", "reader, with other output", "rules", "passages"])),
    st.tuples(st.just("run"), st.integers(0, len(LATER_STAGES) - 1)),
    st.tuples(st.just("run up to"), st.integers(0, len(LATER_STAGES) - 1)),
    st.tuples(st.just("compact"), st.none()),
)


@examples(max_examples=5, phases=[Phase.explicit, Phase.generate])
@given(st.lists(step, min_size=5, max_size=8))
@example([("withdraw", 0), ("compact", None), ("arrive or revise", 2), ("run", 9), ("run", 7), ("withdraw", 1)])
@example([("raise", "rules"), ("run", 6), ("withdraw", 1), ("raise", "reader, with other output"), ("run up to", 6)])
def test_no_read_lacks_an_unrelated_row_or_has_a_withdrawn_one(built, tmp_path_factory, steps):
    editions, withdrawn, gone = {each.accession: each for each in HELD}, set(), set()
    with copy_of(built, tmp_path_factory.mktemp("steps")) as store, pytest.MonkeyPatch.context() as patch:
        patch.setattr(upkeep, "SMALL_BATCHES_TOLERATED", 0)
        before = visible(store)

        def check(changed=None):
            """`latest` alone may give way, to a later year."""
            nonlocal before
            after = visible(store)
            lacking = {row for row in before - after if changed not in row[1]}
            assert not {row for row in lacking if not (changed is None and row[0].startswith(("latest", "counted")))}
            assert not [row for row in after if withdrawn.intersection(row[1])]
            assert tables_that_have(store, gone) == []
            before = after

        for action, which in steps:
            changed = None
            if action in ("arrive or revise", "withdraw"):
                changed = ALL[which].accession
                if old := editions.pop(changed, None):
                    gone.add(old.number)
                if action == "withdraw":
                    withdrawn.add(changed)
                    take_in(store, ALL[which].deletion())
                elif changed not in withdrawn:
                    editions[changed] = replace(old, edition=old.edition + 1) if old else ALL[which]
                    take_in(store, editions[changed].body())
            elif action == "raise":
                raise_version(patch, which)
                read(store)
            elif action == "compact":
                upkeep.compact(store)
            else:
                for stage in LATER_STAGES[0 if action == "run up to" else which : which + 1]:
                    stage(store)
            check(changed)
        catch_up(store)
        check()
        assert stale(store) == {}
        with Store(Settings(home=tmp_path_factory.mktemp("direct")), create=True) as direct:
            deletions = (each.deletion() for each in ALL if each.accession in withdrawn)
            take_in(direct, event(1), *(each.body() for each in editions.values()), *deletions)
            catch_up(direct)
            logs = {"fetch_outcomes", "coverage"}  # they name the files
            assert contents(store, logs) == contents(direct, logs)


def test_the_reports_fill_every_layer_that_the_property_reads(store):
    kinds = {what.split()[0] for what, _ in visible(store)}
    assert kinds >= {"vectors", "exposure", "ratio", "finding", "paragraphs", "timeline", "edge", "node", "counted"}
    assert {"fundamental_versions", "paragraph_changes", "project_versions", "project_overrun_versions"} <= set(
        tables_that_have(store, [HELD[1].number])
    )


def test_a_revised_8k_costs_its_company_no_other_row(store):
    before = contents(store)
    take_in(
        store,
        event(1, "We moved our annual meeting again.").replace(
            b"\n\nFILER", b"\nDATE AS OF CHANGE:\t20260101\n\nFILER"
        ),
    )
    after = contents(store)
    assert after["filing_chunks"] != before["filing_chunks"]
    for name in ("fundamentals", "derived_metrics", "quality_findings", "item_changes", "projects", "kg_edges"):
        assert after[name] == before[name], name
    assert stale(store).keys() >= {"statement_marts", "projects"}
    assert verify(store) == []


def test_a_withdrawal_leaves_the_views_agreeing_with_each_other(store):
    take_in(store, HELD[1].deletion())
    assert (
        store.query("select amount_usd from projects where name like 'Polaris%' and cik = 1").item()
        == HELD[0].number * 10
    )
    assert store.query("select sum(projects) from projects_by_type").item() == len(store.query("from projects"))
    assert store.query("from kg_edges anti join kg_nodes on node_id = source_id").is_empty()
    revenue = "select year(period_end), value::bigint // 1000 from fundamentals where cik = 1 and metric = 'revenue'"
    first, last = HELD[0].number, HELD[2].number
    assert dict(store.query(revenue).rows()) == {2020: first, 2021: first, 2022: last, 2023: last}
    assert verify(store) == []


def test_figures_from_companyfacts_go_with_a_deletion_for_every_registrant(store):
    deleted = Annual(3, 2024)
    for cik in (3, 4):
        rows = [
            ("Assets", "2023-12-31", 5, "other", "2024-03-01"),
            ("Assets", "2024-12-31", 6, deleted.accession, "2025-03-01"),
        ]
        import_companyfacts(store, companyfacts(cik, *rows))
    catch_up(store)
    assets = "select cik, value::integer from fundamentals where metric = 'total_assets' order by all"
    assert store.query(assets).rows() == [(3, 5), (3, 6), (4, 5), (4, 6)]
    take_in(store, deleted.deletion())
    assert store.query(assets).rows() == [(3, 5), (4, 5)]


def test_a_new_reader_with_equal_output_makes_nothing_stale(store, monkeypatch):
    changes = len(store.query("from changes"))
    raise_version(monkeypatch, "reader")
    assert stale(store) == {"parsed_filings": 5}
    assert read(store).counts == {"parsed": 5}
    assert store.query("select distinct processor_version from filings").item() == parse.PROCESSOR_VERSION
    assert (stale(store), len(store.query("from changes"))) == ({}, changes)


def test_a_new_version_of_the_forms_reads_only_those(store, monkeypatch):
    form = txt().replace(b"8-K", b"4").replace(b"report.htm", b"form.xml")
    take_in(
        store, form[: form.index(b"<html>")] + b"<XML><ownershipDocument/></XML>" + form[form.index(b"\n</TEXT>") :]
    )
    monkeypatch.setattr(parse, "FORMS", [FORMS[0], *(replace(each, version="next") for each in FORMS[1:])])
    assert parse.pending_filings(store) == []
    monkeypatch.setattr(forms, "FORMS", [replace(each, version="next") for each in FORMS])
    monkeypatch.setattr(parse, "FORMS", forms.FORMS)
    monkeypatch.setattr(Workers, "map", lambda self, jobs: ((job, self.function(job)) for job in jobs))
    assert [unit.key for unit in parse.pending_filings(store)] == [ACCESSION]
    read(store)
    assert parse.pending_filings(store) == []


def test_stale_vectors_find_the_chunk_that_now_has_their_words(store, monkeypatch):
    take_in(store, submission(3, 1, {"1": [*[FLOOD] * 8, AI]}))
    catch_up(store)
    (before,) = search("machine learning chips", mode="vector", limit=1, store=store)
    raise_version(monkeypatch, "reader, with other output")
    read(store)
    (after,) = search("machine learning chips", mode="vector", limit=1, store=store)
    assert (AI in after.text, after.chunk_idx > before.chunk_idx) == (True, True)
    assert verify(store) == []
