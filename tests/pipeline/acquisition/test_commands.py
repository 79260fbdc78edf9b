import json
import subprocess

from tests.commands import BIN, edgar_assets, environment, sql
from tests.pipeline.acquisition.conftest import AGENT


def test_run_stops_before_any_request_without_a_user_agent(edgar, tmp_path):
    result = edgar_assets("run", "--tickers", "ACME", home=tmp_path / "data", status=1, **edgar.settings)
    assert "export EDGAR_ASSETS_USER_AGENT" in result.stderr
    assert not edgar.hits
    assert not (tmp_path / "data").exists()


def test_plan_run_and_coverage(edgar, settings):
    options = {"home": settings.home, "user_agent": AGENT, **edgar.settings}
    edgar.company(1, "BRK-B")
    held, lost = edgar.file(1, form="10-K"), edgar.file(1)
    edgar.faults[lost.accession].append("missing")

    assert "are a guess" in edgar_assets("plan", "--tickers", "brk.b", **options).stdout
    assert not edgar.hits
    assert not settings.home.exists()

    edgar_assets("run", "--tickers", "brk.b", "--skip", "embeddings", "--skip", "projects", status=1, **options)
    assert sql("select accession from filings", **options) == [{"accession": held.accession}]
    assert f"{lost.accession}: The SEC has no file" in edgar_assets("coverage", **options).stdout
    (record,) = json.loads(edgar_assets("coverage", "--key", held.accession, "--format", "json", **options).stdout)
    assert (record["bytes"], record["stale"]) == (len(held.txt()), False)
    planned = json.loads(edgar_assets("plan", "--format", "json", **options).stdout)
    assert {"what": "filings", "reused": 1, "revalidated": 0, "fetched": 1} in planned


def test_live_prints_each_filing_and_stops_cleanly(edgar, settings):
    edgar.company(1, "ACME")
    filing = edgar.file(1)
    variables = environment(settings.home, user_agent=AGENT, workers=1, **edgar.settings)
    command = [BIN / "edgar-assets", "live", "--tickers", "acme", "--minutes", "3"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        line = process.stdout.readline()
        process.terminate()
    assert (filing.accession in line, process.returncode) == (True, 0)
    assert sql("select distinct accession from filing_chunks", home=settings.home) == [{"accession": filing.accession}]
