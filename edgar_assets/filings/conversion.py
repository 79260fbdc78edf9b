"""Convert one document of a filing to markdown, and link its inline facts to the chunks that show them."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from edgar_assets.filings.blocks import Layout
from edgar_assets.filings.drafts import DraftDocument
from edgar_assets.filings.encoding import decode_text
from edgar_assets.filings.html.converter import HtmlConverter
from edgar_assets.filings.html.tokenizer import Tokenizer
from edgar_assets.filings.markdown import OffsetMap, write_markdown
from edgar_assets.filings.records import Document
from edgar_assets.filings.sgml.submission import body_bytes
from edgar_assets.filings.text import text_drafts
from edgar_assets.filings.xbrl.inline import InlineFacts, LocatedFact
from edgar_assets.filings.xml.generic import generic_drafts
from edgar_assets.filings.xml.stylesheets import styled_html

LARGEST_STYLED_XML = 700_000  # a stylesheet needs the whole tree; larger forms are streamed
_LONGEST_PARAGRAPH = 20_000


class ConvertedDocument(NamedTuple):
    document: Document
    layout: Layout
    offset_of: OffsetMap
    inline: InlineFacts


def convert(raw: bytes, document: Document, filed: date | None, stylesheets: Path | None) -> ConvertedDocument:
    inline = InlineFacts()
    layout, offset_of = write_markdown(_draft_document(raw, document, inline, filed, stylesheets))
    return ConvertedDocument(document, layout, offset_of, inline)


def _draft_document(
    raw: bytes, document: Document, inline: InlineFacts, filed: date | None, stylesheets: Path | None
) -> DraftDocument:
    if document.format == "html":
        return HtmlConverter(inline).read(Tokenizer(decode_text(body_bytes(raw, document))))
    if document.format == "text":
        return DraftDocument(list(text_drafts(decode_text(body_bytes(raw, document)))))
    body = body_bytes(raw, document)
    if document.format == "pdf":
        from edgar_assets.filings.pdf import pdf_drafts  # PyMuPDF is slow to import, and few filings need it

        return DraftDocument(pdf_drafts(body))
    html = None
    if stylesheets and len(body) <= LARGEST_STYLED_XML:
        html = styled_html(body, document.type, filed, stylesheets)
    return HtmlConverter(inline).read(Tokenizer(html)) if html else DraftDocument(generic_drafts(body))


def link_to_chunks(facts: Sequence[LocatedFact], converted: ConvertedDocument) -> None:
    document, offset_of = converted.document, converted.offset_of
    markdown, chunks = document.markdown, document.chunks
    starts = [chunk.start for chunk in chunks]
    for fact, position, shown in facts:
        if position < 0:
            continue
        offset = offset_of(position)
        index = bisect_right(starts, offset) - 1
        if markdown[chunks[index].end - 1] != "\n":  # the chunk ends inside a paragraph, which may be this one
            offset = max(offset, markdown.find(shown[:40], offset, offset + _LONGEST_PARAGRAPH))
            index = bisect_right(starts, offset) - 1
        fact.document, fact.chunk = document.number, index
