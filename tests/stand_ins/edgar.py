"""EDGAR and iShares on loopback, with the real ones' quirks. Every company and filing in it is invented."""

import gzip
import hashlib
import io
import json
import re
import tarfile
import threading
import time
import zipfile
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from edgar_assets.clock import EASTERN, now
from edgar_assets.demo.loopback import Reply, listening

SAME_DAY_FORMS = ("3", "4", "5", "144")
LONG_AGO = datetime(2024, 3, 4, 10, tzinfo=EASTERN)


def _page(title, status):
    body = f"<!DOCTYPE html><html><head><title>SEC.gov | {title}</title></head><body>Sorry.</body></html>"
    return Reply(body.encode(), status, "text/html")


THROTTLED = _page("Request Rate Threshold Exceeded", 403)
UNDECLARED = _page("Your Request Originates from an Undeclared Automated Tool", 403)
UNAVAILABLE = _page("File Unavailable", 503)
ACCESS_DENIED = Reply(b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', 403, "application/xml")
NO_SUCH_KEY = Reply(b'<?xml version="1.0"?>\n<Error><Code>NoSuchKey</Code></Error>', 404, "application/xml")


def _stall(reply):
    time.sleep(0.8)
    return reply


# What each fault makes of the true reply.
FAULTS = {
    "throttle": lambda _: THROTTLED,
    "throttle as 200": lambda _: replace(THROTTLED, status=200),
    "429": lambda _: Reply(status=429),
    "503": lambda _: UNAVAILABLE,
    "missing": lambda _: ACCESS_DENIED,
    "empty": lambda _: Reply(),
    "web page": lambda _: _page("Home", 200),
    "cut": lambda true: Reply(true.body[: len(true.body) // 2], headers={"Content-Length": str(len(true.body))}),
    "cut unannounced": lambda true: Reply(true.body[: len(true.body) // 2]),
    "stall": _stall,
}


class Hit(NamedTuple):
    at: float
    path: str
    status: int


@dataclass
class Filing:
    accession: str
    ciks: tuple[int, ...]
    form: str
    accepted: datetime
    text: str
    changed: date | None = None
    has_acceptance_line: bool = True
    in_json: bool = True
    on_feed: bool = True
    updated: datetime | None = None
    raw: bytes | None = None

    @property
    def day(self):
        """Most forms accepted after 17:30 are dated the next weekday."""
        day = self.accepted.date()
        if (self.accepted.hour, self.accepted.minute) >= (17, 30) and self.form not in SAME_DAY_FORMS:
            day += timedelta(days=7 - day.weekday() if day.weekday() >= 4 else 1)
        return day

    def txt(self):
        accepted = f"<ACCEPTANCE-DATETIME>{self.accepted:%Y%m%d%H%M%S}\n" * self.has_acceptance_line
        filers = "".join(
            f"\nFILER:\n\n\tCOMPANY DATA:\t\n\t\tCOMPANY CONFORMED NAME:\t\t\tINVENTED {cik} CORP\n"
            f"\t\tCENTRAL INDEX KEY:\t\t\t{cik:010}\n"
            for cik in self.ciks
        )
        text = (
            f"<SEC-DOCUMENT>{self.accession}.txt : {self.day:%Y%m%d}\n<SEC-HEADER>{self.accession}.hdr.sgml\n{accepted}"
            f"ACCESSION NUMBER:\t\t{self.accession}\nCONFORMED SUBMISSION TYPE:\t{self.form}\n"
            f"PUBLIC DOCUMENT COUNT:\t\t1\nFILED AS OF DATE:\t\t{self.day:%Y%m%d}\n"
            f"DATE AS OF CHANGE:\t\t{self.changed or self.day:%Y%m%d}\n{filers}</SEC-HEADER>\n"
            f"{self._document()}</SEC-DOCUMENT>\n"
        )
        return self.raw or text.encode()

    def nc(self):
        return f"<SUBMISSION>\n{self._tags()}{self._document()}</SUBMISSION>\n".replace("\n", "\r").encode()

    def correction(self, at, *, deletes=False):
        marks = "<CORRECTION>\n" + "<DELETION>\n" * deletes + f"<TIMESTAMP>{at:%Y%m%d:%H%M%S}\n"
        return f"<SUBMISSION>\n{marks}{self._tags()}</SUBMISSION>\n".encode()

    def _tags(self):
        return (
            f"<ACCESSION-NUMBER>{self.accession}\n<TYPE>{self.form}\n<PUBLIC-DOCUMENT-COUNT>1\n"
            f"<FILING-DATE>{self.day:%Y%m%d}\n<FILER>\n<COMPANY-DATA>\n<CONFORMED-NAME>INVENTED {self.ciks[0]} CORP\n"
            f"<CIK>{self.ciks[0]:010}\n</COMPANY-DATA>\n</FILER>\n"
        )

    def _document(self):
        return (
            f"<DOCUMENT>\n<TYPE>{self.form}\n<SEQUENCE>1\n<FILENAME>main.htm\n<TEXT>\n<html><body>"
            f"<p><b>Item 8.01 Other Events</b></p><p>{self.text}</p></body></html>\n</TEXT>\n</DOCUMENT>\n"
        )


@dataclass
class Edgar:
    address: str = ""
    recent_rows: int = 1000
    page_rows: int = 2000
    latency: float = 0
    transit: Callable[[], float] = float  # how long the next request takes to arrive
    has_bulk: bool = True
    tickers: dict[str, int] = field(default_factory=dict)
    by_company: dict[int, list[Filing]] = field(default_factory=dict)
    filings: dict[str, Filing] = field(default_factory=dict)
    files: dict[str, bytes | Reply] = field(default_factory=dict)  # served in place of anything else
    refusals: dict[str, Reply] = field(default_factory=dict)  # for every path with this part
    faults: dict[str, deque[str]] = field(default_factory=lambda: defaultdict(deque))  # by part of a path
    unpublished: set[date] = field(default_factory=set)  # days whose index is late
    corrections: dict[date, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    feed_entries: list[bytes] | None = None  # recorded ones, newest first, in place of the filings' own
    hits: list[Hit] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def company(self, cik, *tickers):
        self.by_company.setdefault(cik, [])
        self.tickers |= dict.fromkeys(tickers, cik)

    def file(self, *ciks, form="8-K", accepted=None, text="An invented event.", accession=None, **quirks):
        accession = accession or f"0009999999-24-{len(self.filings) + 1:06}"
        accepted = (accepted or LONG_AGO + timedelta(seconds=len(self.filings))).astimezone(EASTERN)
        filing = self.filings[accession] = Filing(
            accession, ciks, form, accepted.replace(microsecond=0), text, **quirks
        )
        for cik in ciks:
            self.by_company.setdefault(cik, []).append(filing)
        return filing

    def asked(self, part):
        return [hit.path for hit in self.hits if part in hit.path]

    def peak(self):
        """The most requests that arrived in any one second."""
        times = sorted(hit.at for hit in self.hits)
        return max((sum(at <= other < at + 1 for other in times[n : n + 50]) for n, at in enumerate(times)), default=0)

    @property
    def settings(self):
        return dict.fromkeys(("sec_url", "sec_data_url", "ishares_url"), self.address)

    def respond(self, request):
        time.sleep(self.transit())
        arrived = time.monotonic()
        reply = self._reply(request)
        with self._lock:
            fault = next((due.popleft() for part, due in self.faults.items() if due and part in request.path), None)
        if reply.status == 200 and not fault and "gzip" in request.headers.get("Accept-Encoding", ""):
            marked = {"ETag": reply.headers["ETag"][:-1] + '-gzip"'} if "ETag" in reply.headers else {}
            headers = {**reply.headers, **marked, "Content-Encoding": "gzip"}
            reply = replace(reply, body=gzip.compress(reply.body, 1), headers=headers)
        query = "".join(f"?start={value}" for name, value in request.query.items() if name == "start")
        self.hits.append(Hit(arrived, request.path + query, 0 if fault else reply.status))
        time.sleep(self.latency)
        return FAULTS[fault](reply) if fault else reply

    def _reply(self, request):
        path = request.path
        if "@" not in request.headers.get("User-Agent", "") and not path.startswith("/us/products/"):
            return UNDECLARED
        if refusal := next((reply for part, reply in self.refusals.items() if part in path), None):
            return refusal
        if path == "/cgi-bin/browse-edgar":
            return self._feed(int(request.query["start"]), min(int(request.query["count"]), 100))
        body = self.files[path] if path in self.files else self.body(path)
        if isinstance(body, Reply):
            return body
        if body is None:
            return ACCESS_DENIED if path.startswith("/Archives/") else NO_SUCH_KEY
        if not path.endswith(".txt"):  # the JSON has no validators
            return Reply(body)
        tag = hashlib.md5(body).hexdigest()
        if tag in request.headers.get("If-None-Match", ""):
            return Reply(status=304)
        return Reply(body, headers={"ETag": f'"{tag}"', "Last-Modified": "Mon, 04 Mar 2024 15:00:00 GMT"})

    def body(self, path):
        name = path.rpartition("/")[2]
        if match := re.fullmatch(r"/Archives/edgar/data/(\d+)/\d{18}/(.*)\.txt", path):
            filing = self.filings.get(match[2])
            return filing.txt() if filing and int(match[1]) in filing.ciks else None
        if path == "/files/company_tickers.json":
            rows = [{"cik_str": c, "ticker": t, "title": f"Invented {c} Corp"} for t, c in self.tickers.items()]
            return json.dumps(dict(enumerate(rows))).encode()
        if match := re.fullmatch(r"/(submissions|api/xbrl/companyfacts)/CIK(\d{10}).*", path):
            return self._json_files(match[1].rpartition("/")[2], int(match[2])).get(name)
        if name in ("submissions.zip", "companyfacts.zip") and self.has_bulk:
            return self.bulk(name.removesuffix(".zip"))
        if match := re.fullmatch(r"master\.(\d{8})\.idx", name):
            return self._daily_index(date.fromisoformat(match[1]))
        if match := re.fullmatch(r"(\d{8})\.nc\.tar\.gz", name):
            return self._daily_archive(date.fromisoformat(match[1]))
        return None

    def bulk(self, kind):
        with zipfile.ZipFile(body := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for cik in self.by_company:
                for name, member in self._json_files(kind, cik).items():
                    archive.writestr(name, member)
        return body.getvalue()

    def _json_files(self, kind, cik):
        if cik not in self.by_company:
            return {}
        listed = sorted((each for each in self.by_company[cik] if each.in_json), key=lambda each: each.accepted)
        documents = self._submissions(cik, listed[::-1]) if kind == "submissions" else _companyfacts(cik, listed)
        return {name: json.dumps(document).encode() for name, document in documents.items()}

    def _submissions(self, cik, listed):
        starts = range(self.recent_rows, len(listed), self.page_rows)
        pages = {
            f"CIK{cik:010}-submissions-{n:03}.json": listed[at : at + self.page_rows] for n, at in enumerate(starts, 1)
        }
        files = [
            {"name": name, "filingCount": len(rows), "filingFrom": str(rows[-1].day), "filingTo": str(rows[0].day)}
            for name, rows in pages.items()
        ]
        tickers = [ticker for ticker, owner in self.tickers.items() if owner == cik]
        main = {
            "cik": f"{cik:010}",
            "name": f"Invented {cik} Corp",
            "sic": "3674",
            "tickers": tickers,
            "exchanges": ["NYSE"] * len(tickers),
            "fiscalYearEnd": "1231",
            "stateOfIncorporation": "DE",
            "formerNames": [{"name": "Old Co", "from": "2001-01-02T00:00:00.000Z", "to": "2009-03-04T00:00:00.000Z"}],
            "filings": {"recent": _arrays(cik, listed[: self.recent_rows]), "files": files},
        }
        return {f"CIK{cik:010}.json": main} | {name: _arrays(cik, rows) for name, rows in pages.items()}

    def _feed(self, start, count):
        if start > 5000:
            return UNAVAILABLE
        if (entries := self.feed_entries) is None:
            shown = [each for each in list(self.filings.values()) if each.on_feed]
            shown.sort(key=lambda each: each.updated or each.accepted, reverse=True)
            entries = [_entry(filing, cik) for filing in shown[: start + count] for cik in filing.ciks]
        opening = b'<?xml version="1.0" encoding="ISO-8859-1" ?>\n<feed xmlns="http://www.w3.org/2005/Atom">\n'
        return Reply(opening + b"".join(entries[start : start + count]) + b"</feed>", 200, "application/atom+xml")

    def _daily_index(self, day):
        if day in self.unpublished or day.weekday() > 4 or now() < datetime(*day.timetuple()[:3], 22, tzinfo=EASTERN):
            return None
        rows = [
            f"{cik}|INVENTED {cik} CORP|{filing.form}|{day:%Y%m%d}|edgar/data/{cik}/{filing.accession}.txt\n"
            for filing in self.filings.values()
            if filing.day == day
            for cik in filing.ciks
        ]
        heading = "Description: Daily Index\n\nCIK|Company Name|Form Type|Date Filed|File Name\n" + "-" * 80 + "\n"
        return (heading + "".join(rows)).encode()

    def _daily_archive(self, day):
        members = {f"{each.accession}.nc": each.nc() for each in self.filings.values() if each.day == day}
        members |= {f"{n}.corr01": body for n, body in enumerate(self.corrections[day])}
        with tarfile.open(fileobj=(body := io.BytesIO()), mode="w:gz") as archive:
            for name, member in members.items():
                info = tarfile.TarInfo(name)
                info.size = len(member)
                archive.addfile(info, io.BytesIO(member))
        return body.getvalue()


def _arrays(cik, filings):
    # The Z is true for some filers, and stands on Eastern digits for others.
    zone = UTC if cik % 2 else EASTERN
    return {
        "accessionNumber": [each.accession for each in filings],
        "filingDate": [str(each.day) for each in filings],
        "reportDate": [""] * len(filings),
        "acceptanceDateTime": [f"{each.accepted.astimezone(zone):%Y-%m-%dT%H:%M:%S}.000Z" for each in filings],
        "form": [each.form for each in filings],
        "size": [700 + len(each.text) for each in filings],
        "isXBRL": [int(each.form.startswith("10-")) for each in filings],
        "primaryDocument": ["main.htm"] * len(filings),
    }


def _companyfacts(cik, filings):
    rows = [
        {"end": str(each.day), "val": 5, "accn": each.accession, "form": each.form, "filed": str(each.day)}
        for each in filings
        if each.form.startswith("10-")
    ]
    facts = {"cik": cik, "entityName": "Invented", "facts": {"us-gaap": {"Assets": {"units": {"USD": rows}}}}}
    return {f"CIK{cik:010}.json": facts} if rows else {}


def _entry(filing, cik):
    folder = f"https://www.sec.gov/Archives/edgar/data/{cik}/{filing.accession.replace('-', '')}"
    return (
        f"<entry><title>{filing.form} - Société {cik} ({cik:010}) (Filer)</title>"
        f'<link rel="alternate" type="text/html" href="{folder}/{filing.accession}-index.htm"/>'
        f'<summary type="html">&lt;b&gt;Filed:&lt;/b&gt; {filing.day} &lt;b&gt;AccNo:&lt;/b&gt;</summary>'
        f"<updated>{(filing.updated or filing.accepted).isoformat()}</updated>"
        f'<category label="form type" term="{filing.form}"/>'
        f"<id>urn:tag:sec.gov,2008:accession-number={filing.accession}</id></entry>\n"
    ).encode("latin-1")


def holdings_file(tickers, day="Oct 08, 2026"):
    """As iShares writes it, with the lines that are not companies."""
    rows = [(ticker, "Equity", "NYSE") for ticker in tickers]
    rows += [("-", "Equity", "NYSE"), ("GONE", "Equity", "NO MARKET (E.G. UNLISTED)"), ("USD", "Cash", "-")]
    lines = "".join(f'"{ticker}","A NAME","{kind}","1,234.50","{exchange}"\n' for ticker, kind, exchange in rows)
    title = f'\ufeffAn Invented ETF\nFund Holdings as of,"{day}"\nStock,"-"\n\xa0\n'
    return f'{title}Ticker,Name,Asset Class,Market Value,Exchange\n{lines}\xa0\n"Legal, text."\n'.encode()


@contextmanager
def serving(**options):
    edgar = Edgar(**options)
    with listening(edgar.respond) as edgar.address:
        yield edgar
