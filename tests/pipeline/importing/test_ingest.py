import gzip
import io
import tarfile
import zipfile
from datetime import UTC, date, datetime
from itertools import count, permutations

import pytest
import zstandard

from edgar_assets.errors import InputError
from edgar_assets.pipeline.corpus import parse
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.pipeline.importing.manifest import Manifest
from edgar_assets.store import Store
from edgar_assets.store.tables.corpus import PARSED
from tests.pipeline.submissions import ACCESSION, correction, nc, txt

LONE = b"<html><body><p>An annual report of a company that is not named.</p></body></html>"


@pytest.fixture
def ingest(store, tmp_path):
    """Writes each named body into a new folder, and ingests that."""
    folders = (tmp_path / f"files{n}" for n in count())

    def ingest(files, manifest=None, into=store):
        folder = next(folders)
        folder.mkdir()
        for name, body in files.items():
            (folder / name).write_bytes(body)
        if manifest:
            (folder / "manifest.csv").write_text(manifest)
        imported = import_files(into, [folder], manifest and folder / "manifest.csv")
        parse.Parser.run(into)
        into.merge()
        return imported

    return ingest


def text_of(store):
    return "".join(store.query("select text from filing_chunks")["text"])


def coverage(store):
    return {row["origin"]: row for row in store.query("from coverage").to_dicts()}


def test_a_filing_traces_to_its_bytes_and_a_second_ingest_changes_nothing(store, ingest):
    ingest({"a.txt": txt()})
    (filing,) = store.query("from filings").to_dicts()
    assert (filing["accession"], filing["cik"], filing["items"]) == (ACCESSION, 9900001, ["8.01"])
    assert (filing["filed_at"], filing["filed_at_source"]) == (datetime(2024, 3, 1, 21, 30, tzinfo=UTC), "header")
    assert filing["source_url"].endswith(f"/data/9900001/000990000124000001/{ACCESSION}-index.htm")
    assert store.raw.get(filing["raw_sha256"]) == txt()
    changed = store.ledger.last_change(PARSED)
    ingest({"another name.txt.gz": gzip.compress(txt())})
    assert store.ledger.last_change(PARSED) == changed


def test_with_only_a_date_a_filing_is_known_at_the_end_of_the_eastern_day(store, ingest):
    ingest({"a.nc": nc()})
    assert store.query("select filed_at, filed_at_source from filings").rows() == [
        (datetime(2024, 3, 2, 4, 59, 59, 999999, tzinfo=UTC), "date")
    ]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_order_of_arrival_plays_no_part(store, ingest, order):
    bodies = [txt(), nc(), correction(cik=9900002)]
    for index in order:
        ingest({"file": bodies[index]})
    assert store.query("select form, cik, filed_at_source from filings").rows() == [("8-K/A", 9900002, "header")]
    assert store.query("select distinct form, cik from filing_chunks").rows() == [("8-K/A", 9900002)]
    assert "archive's copy" in text_of(store)


def test_the_later_of_two_archive_copies_wins(store, ingest):
    ingest({"a.txt": txt("Rewritten.", changed="20240401")})
    ingest({"a.txt": txt()})
    assert "Rewritten." in text_of(store)


@pytest.mark.parametrize("order", list(permutations(range(2))))
def test_a_deletion_withdraws_the_filing(store, ingest, order):
    for index in order:
        ingest({"file": [txt(), correction(deletion=True)][index]})
    assert store.query("from filings").is_empty()
    assert text_of(store) == ""
    assert coverage(store)["file"]["status"] == "withdrawn"


def test_bad_files_are_recorded_and_the_rest_are_read(store, ingest):
    other = "0009900001-24-000002"
    bad = {
        "empty.txt": (b"", "empty"),
        "cut.txt": (txt(accession=other)[:-60], "cut off"),
        "cut.txt.gz": (gzip.compress(txt())[:-20], "cut off"),
        "picture.png": (b"\x89PNG\r\n\x1a\n" + bytes(200), "not a filing"),
        "other.json": (b'{"some": "json"}', "neither"),
        "broken.zip": (b"PK\x03\x04 no more", "cannot be read"),
    }
    ingest({"good.txt": txt()} | {name: body for name, (body, _) in bad.items()})
    found = coverage(store)
    assert found["good.txt"]["status"] == "parsed"
    for name, (_, cause) in bad.items():
        assert found[name]["status"] == "failed"
        assert cause in found[name]["reason"]
    ingest({"whole.txt": txt(accession=other)})
    assert "cut.txt" not in coverage(store)


def test_a_cut_off_copy_does_not_hide_a_whole_one(store, ingest):
    ingest({"a.txt": txt()})
    assert ingest({"a.txt": txt()[:-60]}).failures
    assert coverage(store)["a.txt"]["status"] == "parsed"


def test_archives_are_read_in_place(store, ingest):
    bodies = [txt(accession=f"0009900001-24-00000{n}") for n in range(4)]
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("day/a.txt", bodies[0])
        archive.writestr("day/b.txt.gz", gzip.compress(bodies[1]))
        archive.writestr("__MACOSX/day/._a.txt", b"junk")
    with tarfile.open(fileobj=tarred, mode="w:gz") as archive:
        member = tarfile.TarInfo("./c.txt")
        member.size = len(bodies[2])
        archive.addfile(member, io.BytesIO(bodies[2]))
    files = {"a.zip": zipped.getvalue(), "b.tar.gz": tarred.getvalue(), "d.txt.zst": zstandard.compress(bodies[3])}
    assert ingest(files | {".DS_Store": b"junk"}).counts == {"submissions": 4}
    assert len(store.query("from filings")) == 4


def test_a_lone_document_has_an_id_from_its_hash_and_no_time(store, ingest):
    ingest({"report.htm": LONE})
    (filing,) = store.query("from filings").to_dicts()
    assert filing["accession"] == filing["company_id"] == f"sha256-{filing['raw_sha256'][:24]}"
    assert store.query("from filings", as_of="2100-01-01").is_empty()


@pytest.mark.parametrize("manifest_first", [True, False])
def test_a_manifest_names_a_lone_document_whenever_it_comes(store, ingest, manifest_first):
    manifest = (
        f"Holdings of the library\n\nPath;CIK;Accession;Form;Filed\nREPORT.htm;0000000042;{ACCESSION};10-k;1 Mar 2024\n"
    )
    for given in [manifest, None] if manifest_first else [None, manifest]:
        ingest({"report.htm": LONE}, given)
    rows = store.query("select accession, cik, form, filing_date from filings").rows()
    assert rows == [(ACCESSION, 42, "10-K", date(2024, 3, 1))]
    assert store.query("select source_url from documents").rows() == [(None,)]


def test_a_manifest_saved_by_r_says_nothing_with_na(store, ingest):
    ingest({"report.htm": LONE}, '"","path","cik","accession","form","filed"\n"1","report.htm",42,NA,NA,NA')
    (filing,) = store.query("from filings").to_dicts()
    assert (filing["cik"], filing["accession"][:7], filing["filed_at"]) == (42, "sha256-", None)
    assert filing["form"] != "NA"


def test_two_lone_documents_under_one_accession_are_reported(store, ingest):
    ingest(
        {"a.htm": LONE, "b.htm": LONE.replace(b"annual", b"other")},
        f"path,accession\na.htm,{ACCESSION}\nb.htm,{ACCESSION}",
    )
    assert "not read" in store.ledger.failures(PARSED)[0].reason


def test_of_a_filings_folder_the_report_is_read(store, ingest):
    linkbase = b'<?xml version="1.0"?><link:linkbase xmlns:link="http://www.xbrl.org/2003/linkbase">'
    files = {"report.htm": LONE, "exhibit.htm": b"<html>x</html>"}
    files |= {f"{number}_lab.xml": linkbase + b" " * (10_000 + number) + b"</link:linkbase>" for number in range(5)}
    ingest(files, "path,accession\n" + "".join(f"{name},{ACCESSION}\n" for name in files))
    assert store.query("select raw_bytes from filings").rows() == [(len(LONE),)]
    assert store.ledger.failures(PARSED)[0].reason.startswith("1 more lone document")


def test_a_short_report_is_read_rather_than_its_long_exhibit(store, ingest):
    report = LONE.replace(b"<p>", b"<p>Washington, D.C.&#160;20549<p>")
    files = {"8-k.htm": report, "release.htm": LONE.replace(b"annual", b"annual " * 50)}
    ingest(files, "path,accession\n" + "".join(f"{name},{ACCESSION}\n" for name in files))
    assert store.query("select raw_bytes from filings").rows() == [(len(report),)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,cik\na.htm,1", "column path"),
        ("path,cik\na.htm,3.2E+05", "line 2: cik"),
        ("path,accession\na.htm,3.20193E+13", "line 2: accession"),
        ("path,filed\na.htm,03/04/2024", "day or month"),
        ("path,cik\na.htm,1\na.htm,2", "listed twice"),
    ],
)
def test_a_bad_manifest_names_the_cause(tmp_path, text, cause):
    (tmp_path / "manifest.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        Manifest(tmp_path / "manifest.csv")


def test_a_new_processor_version_reads_stored_bytes_again(store, ingest, monkeypatch):
    ingest({"a.txt": txt()})
    assert not parse.Parser.run(store).counts
    monkeypatch.setattr(parse, "PROCESSOR_VERSION", parse.PROCESSOR_VERSION + 1)
    assert parse.Parser.run(store).counts == {"parsed": 1}
    assert store.merge() == 1


def test_changing_the_number_of_shards_rebuilds_nothing(store, ingest):
    ingest({"a.txt": txt()})
    with Store(store.settings.model_copy(update={"shards": 3})) as resharded:
        assert not parse.Parser.run(resharded).counts


def test_real_filings_never_join_the_demo(store, ingest):
    with store.state.edit("demo") as marker:
        marker["invented"] = True
    with pytest.raises(InputError, match="invented demo"):
        ingest({"a.txt": txt()})


def test_two_copies_of_a_lone_document_are_one_filing(store, ingest):
    imported = ingest({"a.htm": LONE, "a copy.htm": LONE}, f"path,accession\na.htm,{ACCESSION}")
    assert store.query("select accession from filings").rows() == [(ACCESSION,)]
    (notice,) = imported.notices
    assert notice.startswith("The manifest has no row for 1 document(s)")
    assert notice.endswith("/a copy.htm.")


def test_linked_folders_are_followed_once_and_the_store_is_not_read(store, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "a.txt").write_bytes(txt())
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "2024").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "files" / "loop").symlink_to(tmp_path)
    assert import_files(store, [tmp_path / "files"]).counts == {"submissions": 1}
    with pytest.raises(InputError, match="data folder itself"):
        import_files(store, [store.home])
