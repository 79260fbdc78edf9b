"""Work on a store that was restored from a backup with no raw objects."""

import pytest

from edgar_assets.exports.backup import write_backup
from edgar_assets.exports.restore import restore_backup
from edgar_assets.pipeline.corpus.parse import Parser
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.pipeline.repair import repair
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from tests.pipeline.submissions import correction, txt

FILED = [("8-K", True)]


@pytest.fixture
def ingest(tmp_path):
    def ingest(store, body):
        (tmp_path / "filing.txt").write_bytes(body)
        import_files(store, [tmp_path / "filing.txt"])
        Parser.run(store)
        store.merge()

    return ingest


@pytest.fixture(params=["as restored", "repaired"])
def restored(request, store, ingest, tmp_path):
    ingest(store, txt())
    settings = Settings(home=tmp_path / "restored", workers=1)
    restore_backup(write_backup(store).path, settings)
    with Store(settings) as restored:
        if request.param == "repaired":
            repair(restored)
        yield restored


def shown(store, text="The archive's copy."):
    return store.query("select form, bool_or(contains(text, ?)) from filing_chunks group by all", [text]).rows()


def test_a_header_correction_costs_no_rows_and_applies_once_the_filing_is_back(restored, ingest):
    ingest(restored, correction())
    assert shown(restored) == FILED
    ingest(restored, txt())
    assert shown(restored) == [("8-K/A", True)]


def test_a_deletion_applies(restored, ingest):
    ingest(restored, correction(deletion=True))
    assert shown(restored) == []


def test_a_newer_copy_is_read(restored, ingest):
    ingest(restored, txt("A newer copy.", changed="20240401"))
    assert shown(restored, "A newer copy.") == FILED
