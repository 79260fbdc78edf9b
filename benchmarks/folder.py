"""What the user's folder holds, whatever its layout, and how its reports are filed again under other companies."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

from edgar_assets import read_filing
from edgar_assets.errors import FilingError
from edgar_assets.filings import payload
from edgar_assets.filings.records import Filing
from edgar_assets.pipeline.importing.local_files import find_files, unpack
from edgar_assets.pipeline.importing.manifest import Entry, Manifest

CIKS_PER_COPY = 10**7  # above every real CIK
FILED_AFTER = timedelta(days=45)  # its period, for a report with no filing date


@dataclass(frozen=True)
class Report:
    """The HTML of a 10-K or 10-Q, with what a header would say of it."""

    path: Path
    form: str
    company: str
    cik: int
    accession: str
    filed: date
    period_end: date | None

    def copy(self, number: int) -> "Report":
        """As filed by another company. Copy 0 is the report itself."""
        if not number:
            return self
        agent, year, serial = self.accession.split("-")
        offset = number * CIKS_PER_COPY
        accession = f"{int(agent) + offset:010}-{year}-{serial}"
        return replace(self, company=f"{self.company} {number}", cik=self.cik + offset, accession=accession)

    def submission(self) -> bytes:
        period = f"CONFORMED PERIOD OF REPORT:\t{self.period_end:%Y%m%d}\n" if self.period_end else ""
        header = (
            f"<SEC-DOCUMENT>\n<ACCEPTANCE-DATETIME>{self.filed:%Y%m%d}163000\nACCESSION NUMBER:\t{self.accession}\n"
            f"CONFORMED SUBMISSION TYPE:\t{self.form}\n{period}FILED AS OF DATE:\t{self.filed:%Y%m%d}\n"
            f"FILER:\n\tCOMPANY DATA:\n\t\tCOMPANY CONFORMED NAME:\t{self.company}\n"
            f"\t\tCENTRAL INDEX KEY:\t{self.cik}\n</SEC-HEADER>\n"
        )
        return header.encode() + sgml_document(self.form, 1, self.path.read_bytes()) + b"</SEC-DOCUMENT>\n"


def sgml_document(kind: str, sequence: int, body: bytes) -> bytes:
    return b"<DOCUMENT>\n<TYPE>%b\n<SEQUENCE>%d\n<TEXT>\n%b\n</TEXT>\n</DOCUMENT>\n" % (kind.encode(), sequence, body)


@dataclass(frozen=True)
class Submission:
    """A complete submission, as the archive serves it."""

    path: Path
    form: str
    accession: str


@dataclass
class Contents:
    filings: list[Path] = field(default_factory=list)  # every file that reads as a filing of a known form
    companyfacts: list[Path] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    submissions: list[Submission] = field(default_factory=list)


def survey(folder: Path, manifest_path: Path | None, out: Path, most: int) -> Contents:
    """Unpack the first `most` filings of the folder into `out`, under their own paths, so that a manifest holds."""
    manifest, contents, reports = Manifest(manifest_path), Contents(), {}
    for file in (file for path in find_files([folder]) for file in unpack(path)):
        copy = out / "files" / re.sub(r"\.(gz|zst)$|\.\./", "", str(file.path.relative_to(folder)))
        entry = manifest.entry(file.path) or Entry()
        try:
            raw = file.read()
            if re.match(rb'\s*\{\s*"cik".{,500}"facts"', raw, re.S):
                contents.companyfacts.append(_write(copy, raw))
                continue
            filing = read_filing(raw, entry.hints.form)
        except FilingError:
            continue
        header = filing.header
        if header.dialect == "document" and not header.form:
            continue
        contents.filings.append(_write(copy, raw))
        if header.dialect == "txt" and header.form and header.accession:
            contents.submissions.append(Submission(copy, header.form, header.accession))
        if header.form in ("10-K", "10-Q") and filing.documents and filing.documents[0].format == "html":
            report = _report(filing, entry, out / "reports" / f"{len(contents.filings):05}_{header.form}.htm")
            reports.setdefault(report.accession, report)
        if len(contents.filings) == most:
            break
    contents.reports = list(reports.values())
    return contents


def _report(filing: Filing, entry: Entry, path: Path) -> Report:
    """What neither the filing nor the manifest says is made up, the same way each time."""
    header, company = filing.header, filing.header.company
    name = (company and company.name) or path.stem
    cik = entry.hints.cik or (company and company.cik) or _number_for(name.lower().encode())
    filed = header.filing_date or entry.hints.filing_date or (header.period_end or date(2020, 1, 1)) + FILED_AFTER
    accession = header.accession or entry.accession or f"{cik:010}-{filed:%y}-{_number_for(filing.raw):06}"
    _write(path, payload(filing, filing.documents[0]))
    return Report(path, str(header.form), name, cik, accession, filed, header.period_end)


def _number_for(data: bytes) -> int:
    return int(hashlib.sha256(data).hexdigest(), 16) % 999_999 + 1


def _write(path: Path, data: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path
