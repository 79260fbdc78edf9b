from pathlib import Path

from edgar_assets.pipeline.acquisition import extract_records as records
from edgar_assets.pipeline.acquisition.companyfacts import acquire_companyfacts
from edgar_assets.pipeline.corpus.parse import PROCESSOR_VERSION
from edgar_assets.pipeline.numbers.companyfacts import CompanyFactsBuilder
from tests.pipeline.acquisition.steps import backfill, of


def test_an_object_is_stale_until_the_present_version_has_read_it(store, sec, edgar, monkeypatch):
    def states():
        found = records.extract_records(store, [filing.accession, "1"])
        return {each.kind: (each.processor_version, each.stale) for each in found}

    filing = edgar.file(1, form="10-K")
    backfill(store, sec, of(1), parse=False)
    acquire_companyfacts(store, sec, of(1))
    assert states() == {"filing": (None, True), "companyfacts": (None, True)}
    backfill(store, sec, of(1))
    CompanyFactsBuilder.run(store)
    assert states() == {
        "filing": (str(PROCESSOR_VERSION), False),
        "companyfacts": (CompanyFactsBuilder.code_version(), False),
    }
    monkeypatch.setattr("edgar_assets.pipeline.corpus.parse.PROCESSOR_VERSION", PROCESSOR_VERSION + 1)
    assert states() == {
        "filing": (str(PROCESSOR_VERSION), True),
        "companyfacts": (CompanyFactsBuilder.code_version(), False),
    }
    assert all(Path(each.locations[0]).is_file() for each in records.extract_records(store))
