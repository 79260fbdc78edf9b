"""Which of a filing's stored versions is read, and how the SEC's corrections lie over it, in any order of arrival."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from edgar_assets.filings import read_header
from edgar_assets.filings.formats import content_format
from edgar_assets.filings.records import Header
from edgar_assets.filings.sgml.fields import first_text

_NEVER = datetime.min.replace(tzinfo=UTC)
_DIALECTS = ["document", "nc", "txt"]  # worst first
_PART, _WHOLE = "part", "whole"  # of a submission; they sort worst first too
_CORRECTED_FIELDS = ("form", "filing_date", "period_end", "parties", "items", "document_types")
_SEC_ADDRESS = re.compile(rb"(?:Washington|WASHINGTON)(?s:.{1,200}?)\b20549\b")


@dataclass(frozen=True)
class Version:
    sha256: str
    raw: bytes
    header: Header

    @classmethod
    def of(cls, sha256: str, raw: bytes) -> "Version":
        return cls(sha256, raw, read_header(raw))

    @property
    def corrected_at(self) -> datetime:
        return self.header.corrected_at or _NEVER

    @property
    def is_only_a_correction(self) -> bool:
        return self.header.is_deletion or (self.header.is_correction and b"<TEXT>" not in self.raw)

    @property
    def rank(self) -> tuple[datetime, int, str, tuple[bool, bool, bool, int], str]:
        # The SEC rewrites a file in its archive with a new "date as of change".
        changed = first_text(self.header.fields, "date_of_filing_date_change") or ""
        return self.corrected_at, _DIALECTS.index(self.header.dialect), changed, self._as_report, self.sha256

    @cached_property
    def is_a_side_file(self) -> bool:
        """A schema, linkbase or image, as lie beside a report in its folder."""
        return self.header.dialect == "document" and content_format(self.raw) in ("generated", "graphic", "binary")

    @property
    def _as_report(self) -> tuple[bool, bool, bool, int]:
        """Of several lone documents, the report has a cover page and is HTML. Failing that, it is the longest."""
        if self.header.dialect != "document":
            return False, False, False, 0
        has_cover = _SEC_ADDRESS.search(self.raw) is not None
        return not self.is_a_side_file, has_cover, content_format(self.raw) == "html", len(self.raw)


@dataclass(frozen=True)
class Revision:
    body: Version | None  # None when only corrections are held
    header: Header
    best_dialect: int
    unread: int  # other lone documents that were given the same accession

    @classmethod
    def of(cls, versions: Sequence[Version]) -> "Revision":
        ranked = sorted(versions, key=lambda version: version.rank)
        bodies = [version for version in ranked if not version.is_only_a_correction]
        body = bodies[-1] if bodies else None
        header = (body or ranked[0]).header
        for later in ranked:
            if later.is_only_a_correction and later.corrected_at >= (header.corrected_at or _NEVER):
                restated = {name: value for name in _CORRECTED_FIELDS if (value := getattr(later.header, name))}
                header = replace(
                    header, **restated, corrected_at=later.header.corrected_at, is_deletion=later.header.is_deletion
                )
        # Only a `.txt` has the acceptance time, and a corrected `.nc` can outrank it.
        accepted = (version.header.accepted_at for version in reversed(ranked) if version.header.accepted_at)
        header = replace(header, accepted_at=header.accepted_at or next(accepted, None))
        best_dialect = max(_DIALECTS.index(version.header.dialect) for version in versions)
        unread = sum(not each.is_a_side_file for each in bodies[:-1]) if header.dialect == "document" else 0
        return cls(body, header, best_dialect, unread)

    def order(self, processor_version: int) -> str:
        """Sorts as the merge must choose. Between equals, the merge takes the one that saw more versions."""
        corrected = (self.header.corrected_at or _NEVER).isoformat()
        is_whole = self.body and self.body.header.dialect != "document"
        return f"{corrected}|{self.best_dialect}|{processor_version:05}|{_WHOLE if is_whole else _PART}"


def is_of_a_lone_document(order: str) -> bool:
    """Whether the revision that sorts so was read from a lone document."""
    _, best_dialect, *_, last = order.split("|") if order else ("", "", "")
    return last == _PART or best_dialect == str(_DIALECTS.index("document"))  # format 1 tells only the second
