"""What the reader of a structured form is given, and what it returns."""

import re
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from edgar_assets.filings.findings import Finding
from edgar_assets.filings.records import Filing
from edgar_assets.filings.structured.fields import Fields
from edgar_assets.filings.xml.parsing import parse_xml

Row = dict[str, Any]  # by the name of the column
FormRows = dict[str, list[Row]]  # by the name of the table

_HEAD_BYTES = 8192
_KIND = re.compile(rb"<(?:[\w.-]+:)?(?:(ownershipDocument|informationTable)[\s>/]|submissionType>\s*([^<]*?)\s*<)")


class NoXmlError(Exception):
    """The form was filed as free text."""


class XmlDocument(NamedTuple):
    kind: str | None  # its submissionType without "/A", or "ownershipDocument" or "informationTable"
    body: bytes


@dataclass
class FormContent:
    filing: Filing
    form: str  # with any "/A"; empty if it is not known
    filing_date: date | None
    xml: list[XmlDocument]
    findings: list[Finding] = field(default_factory=list)  # for the `quality_findings` view
    common: Row = field(default_factory=dict)  # what the form says once and every row repeats, such as its issuer

    @property
    def body(self) -> bytes:
        """The first XML document."""
        if not self.xml:
            raise NoXmlError
        return self.xml[0].body

    @cached_property
    def fields(self) -> Fields:
        return Fields(parse_xml(self.body), self.findings)

    @property
    def text(self) -> str:
        """Every document's markdown."""
        return "\n".join(document.markdown for document in self.filing.documents)


def xml_documents(filing: Filing) -> list[XmlDocument]:
    bodies = (filing.raw[each.raw_start : each.raw_end].lstrip() for each in filing.documents if each.format == "xml")
    return [XmlDocument(_kind(body), body) for body in bodies]


def _kind(body: bytes) -> str | None:
    found = _KIND.search(body, 0, _HEAD_BYTES)
    return (found[1] or found[2]).decode("latin-1").removesuffix("/A") if found else None
