"""Small datasets for the front ends, built by the real stages without Dagster, and a server for them."""

import socket
from contextlib import contextmanager
from datetime import UTC, date, datetime
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn

from edgar_assets.pipeline.corpus.parse import Parser
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.pipeline.projects.candidates import CandidateBuilder
from edgar_assets.pipeline.projects.companies import ProjectBuilder
from edgar_assets.pipeline.projects.mentions import MentionBuilder
from edgar_assets.pipeline.semantic.item_changes import ItemChangeBuilder
from edgar_assets.semantic.index import update_index
from edgar_assets.store.ledger import ALL_SHARDS, Unit
from edgar_assets.store.tables.enrichment.series import FRED, FRED_REVISIONS, FRED_SERIES
from edgar_assets.web.app import create_app

SCRIPT = "<script>alert(1)</script>"
IMAGE = '"><img src=x onerror=alert(2)>'
LINK = "[press here](javascript:alert(3))"
NAME = f"=1+2 {IMAGE}"
HOSTILE_CIK = 9900666
HOSTILE_REPORT = "0009900666-24-000001"


@contextmanager
def serving(store):
    server = uvicorn.Server(uvicorn.Config(create_app(store), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        yield address
        server.should_exit = True
        thread.join()


def ingest(store, bodies):
    with TemporaryDirectory() as folder:
        for number, body in enumerate(bodies):
            Path(folder, f"{number}.txt").write_bytes(body)
        import_files(store, [Path(folder)])
    Parser.run(store, ALL_SHARDS)
    store.merge()


def _hostile_report(year):
    words = escape(f"{SCRIPT} {IMAGE} {LINK}")
    risk = f"Our widgets {words} may fail." if year == 24 else "Our widgets may fail."
    html = f"""<html><body>{SCRIPT}
        <p><b>PART I</b></p><p><b>Item 1. Business</b></p><p><b>Overview {words}</b></p>
        <p>We make widgets for many customers in many countries, and we have done so for a long time.
        <a href="javascript:alert(4)">Our history</a> is told elsewhere.</p>
        <p>We plan to build a new {words} widget plant in Toledo, Ohio, at a total cost of $50 million.</p>
        <table><tr><td>Item</td><td>2023</td></tr><tr><td>{words}</td><td>=SUM(A1:A9)</td></tr></table>
        <p><b>Item 1A. Risk Factors</b></p><p>{risk}</p>
        <p><b>Item 2. Properties</b></p><pre>{words}\n{words}</pre></body></html>"""
    accession = f"{HOSTILE_CIK:010}-{year}-000001"
    return (
        f"<SEC-DOCUMENT>{accession}.txt\n<SEC-HEADER>\n<ACCEPTANCE-DATETIME>20{year}0301163000\n"
        f"ACCESSION NUMBER:\t\t{accession}\nCONFORMED SUBMISSION TYPE:\t10-K\n"
        f"CONFORMED PERIOD OF REPORT:\t20{year - 1}1231\nFILED AS OF DATE:\t\t20{year}0301\n\nFILER:\n\n"
        f"\tCOMPANY DATA:\n\t\tCOMPANY CONFORMED NAME:\t\t\t{NAME}\n\t\tCENTRAL INDEX KEY:\t\t\t{HOSTILE_CIK:010}\n"
        f"</SEC-HEADER>\n<DOCUMENT>\n<TYPE>10-K\n<SEQUENCE>1\n<FILENAME>javascript:alert(5).htm\n"
        f"<DESCRIPTION>{IMAGE}\n<TEXT>\n{html}\n</TEXT>\n</DOCUMENT>\n</SEC-DOCUMENT>\n"
    ).encode()


def add_hostile_filings(store):
    """Two annual reports, and a lone document whose company is known only by a name that looks like a path."""
    cover = (
        b"<html><body><p>UNITED STATES SECURITIES AND EXCHANGE COMMISSION</p><p>FORM 8-K</p><p>../../Up/Here Inc</p>"
        b"<p>(Exact name of registrant as specified in its charter)</p><p>Item 8.01 Other Events</p></body></html>"
    )
    ingest(store, [_hostile_report(23), _hostile_report(24), cover])
    for stage in (ItemChangeBuilder.run, CandidateBuilder.run, MentionBuilder.run, ProjectBuilder.run, update_index):
        stage(store)


def add_series(store):
    """Two invented FRED series. January's value was first given as 1 and revised to 2."""
    first, revised = datetime(2024, 2, 2, tzinfo=UTC), datetime(2024, 3, 8, tzinfo=UTC)
    values = [(date(2024, 1, 1), 1.0, first), (date(2024, 1, 1), 2.0, revised), (date(2024, 2, 1), 3.0, revised)]
    for id in ("CLEARED", "PRIVATE"):
        about = {"series_id": id, "title": f"{id} {SCRIPT}", "notes": IMAGE, "source_url": "javascript:alert(6)"}
        rows = {
            FRED_SERIES: FRED_SERIES.from_dicts([about]),
            FRED_REVISIONS: FRED_REVISIONS.from_tuples((id, *value, None) for value in values),
        }
        store.commit(FRED, [Unit(id)], rows)
