"""The examples of docs/extending.md, run by the command from a folder outside the checkout."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from edgar_assets import demo
from tests.commands import BIN, environment
from tests.pipeline.submissions import txt

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text()
EXAMPLES = dict(re.findall(r"Save this as `(\S+)`:\n\n```python\n(.*?)```", PAGE, re.S))
SKIP = ("--skip", "embeddings", "--skip", "projects")
FORM_C = b"""<XML><edgarSubmission xmlns="urn:c"><submissionType>C</submissionType><nameOfIssuer>Oat Cart</nameOfIssuer>
<offeringAmount>25000.50</offeringAmount><deadlineDate>04-30-2025</deadlineDate></edgarSubmission></XML>"""


class Folder:
    def __init__(self, path):
        self.path, self.plugins = path, ",".join(EXAMPLES)
        for name, code in EXAMPLES.items():
            (path / name).write_text(code)

    def run(self, *arguments, status=0, program=(BIN / "edgar-assets",)):
        variables = environment(self.path / "data", plugins=self.plugins)
        done = subprocess.run([*program, *arguments], cwd=self.path, env=variables, capture_output=True, text=True)
        assert done.returncode == status, done.stderr[-3000:]
        return done.stdout + done.stderr if status else done.stdout

    def rows(self, query, *options):
        return [tuple(row.values()) for row in json.loads(self.run("sql", query, "--format", "json", *options))]

    def edit(self, old, new):
        name, code = next((name, code) for name, code in EXAMPLES.items() if old in code)
        (self.path / name).write_text(code.replace(old, new))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The filings come first and the plugins later, as they do for most users."""
    folder = Folder(tmp_path_factory.mktemp("plugins"))
    (files := folder.path / "files").mkdir()
    for accession, body in demo.submissions().items():
        (files / f"{accession}.txt").write_bytes(body)
    form = txt().replace(b"8-K", b"C").replace(b"report.htm", b"form.xml")
    (files / "c.txt").write_bytes(form[: form.index(b"<html>")] + FORM_C + form[form.index(b"\n</TEXT>") :])
    plugins, folder.plugins = folder.plugins, ""
    folder.run("ingest", "files", *SKIP)
    folder.plugins = plugins
    waiting = {row["stage"]: row["waiting"] for row in json.loads(folder.run("status", "--format", "json"))}
    assert (waiting["parsed_filings"], waiting["risk_words"] > 1) == (1, True)
    folder.run("reprocess", *SKIP)
    return folder


@pytest.fixture
def copy(built, tmp_path):
    shutil.copytree(built.path / "data", tmp_path / "data", symlinks=True)
    return Folder(tmp_path)


def test_the_measure_is_right_and_follows_as_of(built):
    items = built.rows("select accession, text, filed_at < '2024-01-01' from filing_sections where item = '1A'")
    words = {accession: len(text.split()) for accession, text, _ in items}
    assert dict(built.rows("select accession, words from risk_words")) == words
    early = {accession for accession, _, is_early in items if is_early}
    assert {row[0] for row in built.rows("from risk_words", "--as-of", "2023-12-31")} == early
    assert 0 < len(early) < len(words)


@pytest.mark.parametrize("day", ["2023-12-31", "2100-01-01"])
def test_the_ranking_is_that_of_its_day(built, day):
    counted = "select company_id, count(*), rank() over (order by count(*) desc) from filings group by 1 order by all"
    assert built.rows("from busiest_filers order by all", "--as-of", day) == built.rows(counted, "--as-of", day) != []


def test_a_new_form_is_read_from_the_filings_that_are_held(built):
    query = "select form, issuer_name, target_usd, deadline, cik is not null from crowdfunding_offerings"
    assert built.rows(query) == [("C", "Oat Cart", 25000.5, "2025-04-30", True)]


def test_the_table_has_an_asset_a_dictionary_entry_and_a_place_in_snapshots(built):
    code = """from edgar_assets.defs import defs; import dagster as dg
graph = defs.resolve_asset_graph(); node = graph.get(dg.AssetKey("risk_words"))
print([key.path[0] for key in (*sorted(node.child_keys), *sorted(node.parent_keys))], len(node.check_keys))"""
    assert "['edgar_duckdb', 'merge', 'parsed_filings', 'raw_filings'] 1" in built.run(
        code, program=(sys.executable, "-c")
    )
    built.run("snapshot", "--out", "snapshot")
    assert "The number of words in Item 1A." in (built.path / "snapshot" / "data_dictionary.md").read_text()
    exported = pq.read_table(built.path / "snapshot" / "risk_words.parquet")
    assert len(exported) == len(built.rows("from risk_words"))


def test_an_edit_builds_again_and_a_filing_that_breaks_it_fails_alone(copy):
    (bad, before), *others = copy.rows("select accession, words from risk_words order by all")
    broken = f"assert {bad!r} not in batch.keys, 'not this one'"
    copy.edit("counted = items.with_columns(words=", f"{broken}\n        counted = items.with_columns(words=2 * ")
    assert re.search(rf"{bad}: .*AssertionError at risk_words.py:\d+: not this", copy.run("reprocess", *SKIP, status=1))
    doubled = [(accession, 2 * words) for accession, words in others]
    assert copy.rows("select accession, words from risk_words order by all") == [(bad, before), *doubled]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[offering]}", "[offering][1]}", r"raised IndexError at form_c.py:\d+"),
        ("[offering]}", "[offering, offering]}", "two rows of crowdfunding_offerings have the same accession"),
    ],
)
def test_a_reader_that_goes_wrong_fails_its_filing_and_keeps_its_rows(copy, old, new, message):
    copy.edit(old, new)
    assert re.search(message, copy.run("reprocess", *SKIP, status=1))
    assert re.search(message, copy.run("status"))
    assert len(copy.rows("from crowdfunding_offerings")) == 1


def test_without_its_plugin_a_table_is_safe_until_it_is_dropped(copy):
    rows, plugins = copy.rows("from risk_words order by all"), copy.plugins
    copy.plugins = ""
    assert copy.rows("select count(*) > 0 from filings") == [(True,)]
    with duckdb.connect(copy.path / "data" / "edgar.duckdb", read_only=True) as db:
        assert len(db.sql("from risk_words").fetchall()) == len(rows)
    assert "--drop crowdfunding_offerings --drop filing_counts --drop risk_words" in copy.run("reprocess", status=1)
    copy.run("backup", "--out", "all.tar.zst", "--with-raw")
    copy.run("restore", "all.tar.zst", "--force")
    assert "cannot be dropped" in copy.run("reprocess", "--drop", "filings", status=1)
    copy.run("reprocess", "--drop", "risk_words", "--drop", "filing_counts", "--drop", "crowdfunding_offerings", *SKIP)
    copy.plugins = plugins
    assert copy.rows("from risk_words") == []
    copy.run("reprocess", *SKIP)
    assert (copy.rows("from risk_words order by all"), len(copy.rows("from crowdfunding_offerings"))) == (rows, 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('known_at="filed_at"', "known_at=None", "`as_of` would show its rows too early"),
        ('key=("accession",)', 'key=("accession")', "its key must be a tuple"),
        ('name="risk_words"', 'name="filings"', "is taken"),
        ('name="risk_words"', 'name="Risk words"', "small letters"),
        ('"INTEGER"', '"WHOLE"', "a column's type"),
        ("(RISK_WORDS, RiskWordsBuilder)", "(RISK_WORDS)", "the builder or form that fills it"),
        ("(RISK_WORDS, RiskWordsBuilder)", "(RiskWordsBuilder)", "no table of the stage"),
        ("register(RISK_WORDS, RiskWordsBuilder)", "", "registers nothing"),
        ("inputs=(PARSED,)", "inputs=()", "inputs such as"),
        ("from filing_counts group", "from filing_count group", "busiest_filers: its SQL"),
        ("desc) as rank", "desc) as place", "busiest_filers: its SQL"),
        ('types=("C",)', 'types=("c",)', "in capitals"),
        ("STAGE = Stage", "STAGE = Step", "at line 3: NameError"),
    ],
)
def test_a_wrong_declaration_is_refused_in_a_sentence(tmp_path, old, new, message):
    (folder := Folder(tmp_path)).edit(old, new)
    said = folder.run("status", status=1)
    assert (message in said, len(said.splitlines())) == (True, 1), said
