"""Invented structured forms, read into rows with no store."""

from edgar_assets.filings.records import Document, Filing, Header
from edgar_assets.pipeline.forms import form_rows
from tests.pipeline.filed import identity


def filed(number, form, day, *bodies, kind="xml"):
    raw, documents = b"", []
    for body in bodies:
        end = len(raw) + len(body.encode())
        documents.append(Document(1, form, None, None, kind, len(raw), end, markdown=body))
        raw += body.encode()
    who = identity(7, number, form, day)
    return who, form_rows(Filing(Header("txt"), documents, [], [], raw), who)[1]


def table(filing, name):
    return next((rows.to_pylist() for each, rows in filing[1].items() if each.name == name), [])


def findings(filing):
    return [row["finding"] for row in table(filing, "filing_findings")]
