"""The benchmarks still run, at their smallest size on the demo. Nothing here asserts on a time."""

import gzip
import os
import re
import shlex
import shutil
import zipfile
from pkgutil import resolve_name
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from benchmarks import __main__ as runner
from benchmarks import features
from benchmarks.bench import Bench, open_store
from benchmarks.labelled_projects import main as score_labels
from benchmarks.report import LeftOutError, pasted, table
from edgar_assets import connect, demo, read_filing
from edgar_assets.cli import main as command

# What a part of its table must say. The rest need a peer, or start too many commands for a test.
EXPECTED = {
    "reading.speed": r"edgar-assets \| \d",
    "reading.splitting": r"edgar-assets \| \d",
    "reading.huge": r"One XML document \| \d",
    "reading.robustness": r"untyped error \| 0 of [1-9]",
    "reading.markdown": r"Numbers kept \| 100.000% .*XBRL context \| 100.00%",
    "ingest.shards": r"\| 4 \| \d",
    "numbers.accuracy": r"balance sheet balances \| ([1-9]\d*) of \1 ",
    "numbers.cross_sections": r"160,000 facts",
    "acquisition.refresh": r"Company lists \| 5 .*Filings \| 5 ",
    "embedding.reuse": r"from the cache \| [1-9]\d%",
    "search.queries": r"Company \| [^|]+ \| [^|]+ \| 1.00",
    "search.corrections": r"replaced \| 0 ",
    "projects.tokens": r"on a rebuild \| [1-9]\d*; 0 ",
    "projects.resolution": r"\| 600 \|",
    "web.api": r"publishes \|[^\n]* \| 0 \|",
    "web.site": r"\n\| 3 \| [1-9]",
}


def benchmark(name):
    return resolve_name(f"benchmarks.{runner.BENCHMARKS[name]}")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The demo's filings as a user might keep them: nested, compressed, archived, and among other files."""
    folder = tmp_path_factory.mktemp("filings")
    (folder / "2024" / "q1").mkdir(parents=True)
    (folder / "notes.txt").write_text("Ask about these.")
    (folder / "empty.htm").touch()
    with zipfile.ZipFile(folder / "older.zip", "w") as archive:
        for number, (accession, body) in enumerate(demo.submissions().items()):
            if number % 2:
                archive.writestr(f"{accession}.txt", body)
            else:
                (folder / "2024" / "q1" / f"{number}.gz").write_bytes(gzip.compress(body))
    return folder


@pytest.fixture(scope="module")
def bench(folder, demo_store, tmp_path_factory):
    """The demo's dataset stands for each of those that a real run would ingest."""
    bench = Bench(folder, tmp_path_factory.mktemp("scratch"), is_quick=True, has_peers=False)
    for name in ("usual", "large", "whole"):
        home = bench.kept(name, lambda home: shutil.copytree(demo_store.home, home, symlinks=True, dirs_exist_ok=True))
        with open_store(home) as store, store.state.edit("demo") as state:
            state.clear()
    return bench


@pytest.mark.parametrize("name", EXPECTED)
def test_a_benchmark_gives_its_table(bench, name):
    assert re.search(EXPECTED[name], benchmark(name)(bench), re.S)


@pytest.mark.parametrize("name", ["reading.items", "projects.accuracy", "search.ranking"])
def test_accuracy_is_left_out_of_a_folder_with_no_labels(bench, name):
    with pytest.raises(LeftOutError, match="the folder has no"):
        benchmark(name)(bench)


def test_every_benchmark_imports_and_has_its_place_on_the_page():
    assert all(callable(benchmark(name)) for name in runner.BENCHMARKS)
    assert re.findall(r"(?m)^<!-- (\S+) -->\n\|", runner.PAGE.read_text()) == list(runner.BENCHMARKS)


def test_every_timed_feature_is_a_command_query_or_call_that_works(bench, monkeypatch):
    monkeypatch.setenv("EDGAR_ASSETS_HOME", str(bench.usual))
    case = features.cases_for(bench.usual, bench.reports[0].path)[0]
    for feature in features.FEATURES:
        if feature.command:
            result = CliRunner().invoke(
                command, [case.fill(word) for word in shlex.split(feature.command)], catch_exceptions=False
            )
            assert result.exit_code == 0, result.output
        if feature.python:
            assert feature.python(case) is not None, feature.name
        if feature.sql:
            with connect() as db:
                assert db.sql(case.fill(feature.sql)).to_arrow_table(), feature.name


def test_a_folder_is_read_whatever_its_layout_and_a_copy_is_another_company_s(bench):
    assert len(bench.contents.filings) == len(bench.contents.submissions) == len(demo.submissions())
    report = bench.reports[0]
    original, copy = (read_filing(report.copy(number).submission()) for number in (0, 1))
    assert original.header.accession == report.accession != copy.header.accession
    assert original.header.company.cik == report.cik != copy.header.company.cik
    assert original.documents[0].markdown == copy.documents[0].markdown


def test_a_failure_stops_no_other_benchmark_and_shows_in_the_exit_status(folder, monkeypatch):
    monkeypatch.setitem(runner.BENCHMARKS, "reading.speed", "reading:missing")
    with patch.dict(os.environ):
        result = CliRunner().invoke(runner.main, [str(folder), "reading.speed", "reading.items", "ingest.shards"])
    assert result.exit_code == 1
    assert re.search(r"Failed.*Left out: it needs labelled items.*\| Shards \|", result.stdout, re.S)
    assert "These failed: reading.speed\n" in result.stderr


def test_a_result_replaces_only_its_own_table():
    page = "<!-- a -->\n| old |\n| --- |\n\nText.\n\n<!-- b -->\n| other |\n"
    assert pasted(page, "a", table(["new"], [["\\1"]])) == page.replace("| old |\n| --- |", "| new |\n| --- |\n| \\1 |")


def test_a_backend_is_scored_on_labelled_paragraphs(tmp_path):
    (labels := tmp_path / "labels.jsonl").write_text(
        '{"text": "We are building a $40 million plant in Reno, Nevada.", "projects": [{"amount": 40000000}]}\n'
        '{"text": "We may build plants abroad.", "projects": []}\n'
    )
    output = CliRunner().invoke(score_labels, [str(labels)], catch_exceptions=False).stdout
    assert "| Paragraph precision | 1 of 1 |" in output
    assert "| Right `amount` | 1 of 1 |" in output
