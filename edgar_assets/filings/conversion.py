"""Convert one document of a filing to markdown, with the converter for its format."""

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
from edgar_assets.filings.xbrl.inline import InlineFacts
from edgar_assets.filings.xml.generic import generic_drafts
from edgar_assets.filings.xml.stylesheets import styled_html

LARGEST_STYLED_XML = 700_000  # a stylesheet needs the whole tree; larger forms are streamed


class ConvertedDocument(NamedTuple):
    document: Document
    layout: Layout
    offset_map: OffsetMap
    inline: InlineFacts


def convert(raw: bytes, document: Document, filed: date | None, stylesheets: Path | None) -> ConvertedDocument:
    inline = InlineFacts()
    layout, offset_map = write_markdown(_draft_document(raw, document, inline, filed, stylesheets))
    return ConvertedDocument(document, layout, offset_map, inline)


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
