"""One document of a filing, through the converter for its format."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from edgar_assets.filings.blocks import Layout
from edgar_assets.filings.drafts import Manuscript
from edgar_assets.filings.encoding import decode_text
from edgar_assets.filings.html.tokens import Tokens
from edgar_assets.filings.html.walk import Walk
from edgar_assets.filings.markdown import Places, write_markdown
from edgar_assets.filings.records import Document
from edgar_assets.filings.sgml.submission import body_bytes
from edgar_assets.filings.text import text_drafts
from edgar_assets.filings.xbrl.inline import InlineFacts
from edgar_assets.filings.xml.generic import generic_drafts
from edgar_assets.filings.xml.stylesheets import styled_html

LARGEST_STYLED_XML = 700_000  # a stylesheet needs the whole tree; larger forms are streamed


class Converted(NamedTuple):
    document: Document
    layout: Layout
    places: Places
    inline: InlineFacts


def convert(raw: bytes, document: Document, filed: date | None, stylesheets: Path | None) -> Converted:
    inline = InlineFacts()
    layout, places = write_markdown(_manuscript(raw, document, inline, filed, stylesheets))
    return Converted(document, layout, places, inline)


def _manuscript(
    raw: bytes, document: Document, inline: InlineFacts, filed: date | None, stylesheets: Path | None
) -> Manuscript:
    if document.format == "html":
        return Walk(inline).read(Tokens(decode_text(body_bytes(raw, document))))
    if document.format == "text":
        return Manuscript(list(text_drafts(decode_text(body_bytes(raw, document)))))
    body = body_bytes(raw, document)
    if document.format == "pdf":
        from edgar_assets.filings.pdf import pdf_drafts  # PyMuPDF is slow to import, and few filings need it

        return Manuscript(pdf_drafts(body))
    html = None
    if stylesheets and len(body) <= LARGEST_STYLED_XML:
        html = styled_html(body, document.type, filed, stylesheets)
    return Walk(inline).read(Tokens(html)) if html else Manuscript(generic_drafts(body))
