"""The filing reader, and the page of what changed in a report since the year before."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from edgar_assets.dataset import Dataset
from edgar_assets.queries import filings
from edgar_assets.queries.registry import Row
from edgar_assets.web.links import PASSAGE, document_path
from edgar_assets.web.pages.page import Grouped, Page, rows_by
from edgar_assets.web.prose import Mark, to_html

_NUMBER = re.compile(r"(?<![\d,.])\d[\d,]*(?:\.\d+)?(?![\d,]*\d)")
_ITEM_LABEL = re.compile(r"^\W*items?\s*[\dA-Z.]+\W*", re.I)


class FilingPages:
    """The pages of a batch of filings."""

    def __init__(self, data: Dataset, accessions: Sequence[str]) -> None:
        self.data, self.accessions = data, accessions
        self.filings = {row["accession"]: row for row in data.query(filings.FILINGS, accessions=accessions).to_dicts()}
        if missing := set(accessions) - set(self.filings):
            raise data.not_found(f"filing {min(missing)!r}")
        self.companies = sorted({filing["company_id"] for filing in self.filings.values()})
        self.files = Grouped(data.query(filings.FILES, accessions=accessions), "accession")
        self.sections = Grouped(data.query(filings.SECTIONS, accessions=accessions), "accession")
        self.changed_items = Grouped(data.query(filings.CHANGED_ITEMS, companies=self.companies), "accession")

    @cached_property
    def _texts(self) -> dict[str, str]:
        return dict(self.data.query(filings.TEXTS, accessions=self.accessions).iter_rows())

    @cached_property
    def _chunks(self) -> Grouped:
        return Grouped(self.data.query(filings.CHUNK_OFFSETS, accessions=self.accessions), "document_id")

    @cached_property
    def _quotes(self) -> Grouped:
        return Grouped(self.data.query(filings.QUOTES, accessions=self.accessions), "document_id")

    @cached_property
    def _paragraphs(self) -> Grouped:
        changed = self.data.query(filings.CHANGED_PARAGRAPHS, tuple(self.accessions), companies=self.companies)
        return Grouped(changed, "accession")

    def all(self) -> Iterator[Page]:
        for accession, filing in self.filings.items():
            yield self.reader(accession)
            for document_id in self.files[accession]["document_id"].drop_nulls():
                if document_id != filing["document_id"]:
                    yield self.reader(accession, document_id)
            if not self.changed_items[accession].is_empty():
                yield self.changes(accession)

    def reader(
        self,
        accession: str,
        document_id: str | None = None,
        *,
        passage: tuple[int, int] | None = None,
        figure: tuple[int, float] | None = None,
    ) -> Page:
        """`passage` is a span of characters to highlight, and `figure` a chunk and a value that is printed in it."""
        context = self._heading_and_sidebar(accession)
        document_id = document_id or self.filings[accession]["document_id"]
        if document_id and document_id not in self._texts:
            raise self.data.not_found(f"document {document_id}")
        context |= {"document_id": document_id, "body": None}
        if document_id:
            markdown, chunks = self._texts[document_id], self._chunks[document_id].to_dicts()
            anchors = [(chunk["char_start"], f"c{chunk['chunk_idx']}") for chunk in chunks]
            own = (section for section in context["outline"] if section["document_id"] == document_id)
            anchors += [(section["char_start"], f"s{section['section_idx']}") for section in own]
            quoted = self._quotes[document_id].select("char_start", "char_end", "mention_id", "quote").rows()
            # A stale mention's offsets are those of an earlier reading.
            marks = [Mark(start, end, id, "quote") for start, end, id, quote in quoted if markdown[start:end] == quote]
            if figure and (chunk := next((each for each in chunks if each["chunk_idx"] == figure[0]), None)):
                passage = _find_value(markdown, chunk["char_start"], chunk["char_end"], figure[1])
                anchors += [] if passage else [(chunk["char_start"], PASSAGE)]
            context["body"] = to_html(markdown, anchors, marks + ([Mark(*passage, PASSAGE)] if passage else []))
        return Page(document_path(accession, document_id), "filing.html", _title(context["filing"]), context)

    def changes(self, accession: str) -> Page:
        context = self._heading_and_sidebar(accession)
        paragraphs = rows_by(self._paragraphs[accession].to_dicts(), "section_idx")
        context |= {"document_id": None, "paragraphs": paragraphs}
        return Page(f"filings/{accession}/changes", "changes.html", f"Changes in {_title(context['filing'])}", context)

    def _heading_and_sidebar(self, accession: str) -> Row:
        changes = {row["section_idx"]: row for row in self.changed_items[accession].iter_rows(named=True)}
        outline = [
            section
            | {"title": _ITEM_LABEL.sub("", section["title"] or ""), "change": changes.get(section["section_idx"])}
            for section in self.sections[accession].iter_rows(named=True)
            if section["item"]
        ]
        return {"filing": self.filings[accession], "files": self.files[accession].to_dicts(), "outline": outline}


def _title(filing: Row) -> str:
    return f"{filing['company_name'] or filing['company_id']} {filing['form'] or ''}".strip()


def _find_value(markdown: str, start: int, end: int, value: float) -> tuple[int, int] | None:
    """Where a value is printed, in units, thousands, millions or billions. If it could be several, the longest."""
    spans = [
        found.span()
        for found in _NUMBER.finditer(markdown, start, end)
        if any(abs(float(found[0].replace(",", "")) * 1000**power - abs(value)) < 1e-4 for power in range(4))
    ]
    return max(spans, key=lambda span: span[1] - span[0], default=None) if value else None
