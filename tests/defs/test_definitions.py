import json
import subprocess

import dagster as dg
import pytest
from dagster._core.code_pointer import ModuleCodePointer
from dagster._core.execution.asset_backfill import AssetBackfillData
from dagster._core.origin import JobPythonOrigin, RepositoryPythonOrigin

from edgar_assets import demo
from edgar_assets.defs import defs, recovery
from edgar_assets.defs.checks import CHECKED
from edgar_assets.defs.common import whole_graph
from edgar_assets.defs.recovery import dead_runs, run_heartbeat
from edgar_assets.errors import RunError
from edgar_assets.pipeline.checks import collapses, integrity_problems
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.tables import RELATIONS
from edgar_assets.store.tables.corpus import FETCH_OUTCOMES, FILING_CHUNKS, FILINGS, PARSE_OUTCOMES, RAW
from tests.commands import BIN, environment
from tests.store.units import filing_batch

GRAPH = defs.resolve_asset_graph()


def names(selection):
    return {key.to_user_string() for key in selection.resolve(GRAPH)}


def test_every_asset_is_ours_described_and_grouped():
    for node in GRAPH.asset_nodes:
        assert node.is_materializable, node.key
        assert node.description, node.key
        assert node.group_name != "default", node.key


def test_publishing_waits_for_every_stage():
    assert names(whole_graph()) - names(dg.AssetSelection.assets("edgar_duckdb").upstream()) == {"search_index"}


def test_skipping_embeddings_leaves_out_only_vectors_and_factors():
    skipped = names(whole_graph()) - names(whole_graph(skip=["embeddings"]))
    assert skipped == {"embeddings", "chunk_scores", "factor_panel"}


def test_every_relation_is_checked():
    assert sorted(each.name for relations in CHECKED.values() for each in relations) == sorted(RELATIONS)


def test_the_checks_find_a_repeated_key_and_a_dangling_reference(store):
    store.commit(*filing_batch({"a": 1}))
    with store.reading("") as db:
        assert integrity_problems(store, db, [FILINGS]) == []
        stage, units, rows = filing_batch({"b": 1})
        store.commit(stage, units, {FILINGS: rows[FILINGS].take([0, 0])})
        for _ in range(2):
            assert "1 repeated value" in integrity_problems(store, db, [FILINGS])[0]
        assert "not in documents" in integrity_problems(store, db, [FILING_CHUNKS])[0]


def test_a_form_that_stops_giving_text_is_a_collapse(store):
    stage, units, rows = filing_batch({f"a{n}": 1 for n in range(10)})
    outcomes = [{"accession": unit.key, "status": "parsed"} for unit in units]
    store.commit(RAW, units, {FETCH_OUTCOMES: FETCH_OUTCOMES.from_dicts(outcomes)})
    store.commit(stage, units, rows | {PARSE_OUTCOMES: PARSE_OUTCOMES.from_dicts(outcomes)})
    assert collapses(store) == ["10 of 10 1 filings gave no text"]


def test_a_run_is_dead_after_two_silent_ticks(store, monkeypatch):
    monkeypatch.setenv("EDGAR_ASSETS_HOME", str(store.home))
    with dg.instance_for_test() as instance:
        alive, dead, foreign = (
            instance.add_run(dg.DagsterRun("job", status=dg.DagsterRunStatus.STARTED)) for _ in range(3)
        )
        context, seen = dg.build_sensor_context(instance=instance), []
        with run_heartbeat(store, instance, dead):
            pass
        with run_heartbeat(store, instance, alive):
            for _ in range(2):
                dead_runs(context)
                seen.append([instance.get_run_by_id(run.run_id).status.value for run in (alive, dead, foreign)])
    assert seen == [["STARTED", "STARTED", "STARTED"], ["STARTED", "FAILURE", "STARTED"]]


@pytest.mark.parametrize("status", ["STARTING", "STARTED"])
def test_a_run_whose_worker_died_before_tagging_it_is_dead_too(store, monkeypatch, status):
    monkeypatch.setenv("EDGAR_ASSETS_HOME", str(store.home))
    origin = JobPythonOrigin("job", RepositoryPythonOrigin("python", ModuleCodePointer("edgar_assets.defs", "defs")))
    with dg.instance_for_test() as instance:
        ours, foreign = (
            instance.add_run(dg.DagsterRun("job", status=dg.DagsterRunStatus[status], job_code_origin=each))
            for each in (origin, None)
        )
        context, seen = dg.build_sensor_context(instance=instance), []
        for patience in (60, 0):
            monkeypatch.setattr(recovery, "SECONDS_TO_TAG", patience)
            monkeypatch.setattr(recovery, "SECONDS_TO_START", patience)
            dead_runs(context), dead_runs(context)
            seen.append([instance.get_run_by_id(run.run_id).status.value for run in (ours, foreign)])
    assert seen == [[status, status], ["FAILURE", status]]


def test_a_backfill_does_not_go_on_over_a_restore(store):
    with dg.instance_for_test() as instance:
        tags = {"dagster/backfill": "abc"}
        earlier = tags | {recovery.DATASET_TAG: "before the restore"}
        instance.add_run(dg.DagsterRun("job", tags=earlier, status=dg.DagsterRunStatus.SUCCESS))
        later = instance.add_run(dg.DagsterRun("job", tags=tags))
        with pytest.raises(RunError, match="restored"), run_heartbeat(store, instance, later):
            pass


@pytest.mark.parametrize("left_out", [None, "parsed_filings", "embeddings", "project_candidates"])
def test_a_backfill_of_some_shards_targets_those_of_every_selected_asset(left_out):
    keys = [key for key in GRAPH.materializable_asset_keys if key.to_user_string() != left_out]
    with dg.instance_for_test() as instance:
        target = AssetBackfillData.from_asset_partitions(GRAPH, ["1", "2"], keys, instance, 0.0, False).target_subset
    assert target.asset_keys == set(keys)
    assert {frozenset(each.get_partition_keys()) for each in target.partitions_subsets_by_asset_key.values()} == {
        frozenset("12")
    }


@pytest.fixture
def dagster_cli(tmp_path):
    def run(*arguments):
        (tmp_path / "dagster").mkdir(exist_ok=True)
        (tmp_path / "dagster" / "dagster.yaml").write_text("telemetry: {enabled: false}")
        variables = environment(tmp_path / "data", shards=2) | {"DAGSTER_HOME": str(tmp_path / "dagster")}
        result = subprocess.run([BIN / "dagster", *arguments], env=variables, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr[-3000:]

    return run


def test_dagsters_own_command_validates_and_materializes_the_graph(dagster_cli, tmp_path):
    with Store(Settings(home=tmp_path / "data"), create=True) as store:
        with store.state.edit("demo") as marker:
            marker["invented"] = True
        dagster_cli("definitions", "validate", "--workspace", "workspace.yaml")
        config = {"ops": {"universe": {"config": {"tickers": [demo.TICKERS[0]], "since": "2024-01-01"}}}}
        selection = ",".join(names(whole_graph()))
        arguments = ["--select", selection, "--partition-range", "0...1", "--config-json", json.dumps(config)]
        dagster_cli("asset", "materialize", "--module-name", "edgar_assets.defs", *arguments)
        counts = store.count(*(RELATIONS[name] for name in ("filings", "embeddings", "fundamentals", "kg_edges")))
    assert all(counts.values()), counts
