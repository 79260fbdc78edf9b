"""`read_filing`: from a file or its bytes to a header, documents, sections, chunks and facts."""

import os
import re
from bisect import bisect_right
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from edgar_assets.errors import FilingError, InputError, LimitError, TruncatedFilingError
from edgar_assets.filings.blocks import Layout
from edgar_assets.filings.chunks import make_chunks
from edgar_assets.filings.cover import header_from_cover, header_from_xml
from edgar_assets.filings.drafts import Manuscript
from edgar_assets.filings.encoding import check_size, decode_text, decompress
from edgar_assets.filings.formats import refuse_foreign
from edgar_assets.filings.html.walk import Walk
from edgar_assets.filings.items import find_sections
from edgar_assets.filings.markdown import Places, write_markdown
from edgar_assets.filings.records import Document, Fact, Filing
from edgar_assets.filings.routing import route
from edgar_assets.filings.sgml.header import read_header
from edgar_assets.filings.sgml.parts import Part, find_parts
from edgar_assets.filings.sgml.submission import body_bytes, split_submission
from edgar_assets.filings.text import text_drafts
from edgar_assets.filings.xbrl.inline import InlineFacts
from edgar_assets.filings.xbrl.instance import instance_facts
from edgar_assets.filings.xbrl.resources import Context
from edgar_assets.filings.xml.generic import generic_drafts
from edgar_assets.filings.xml.stylesheets import styled_html

_LARGEST_STYLED_XML = 700_000
_WRAPPED = re.compile(rb"(?:\xef\xbb\xbf)?\s*<DOCUMENT>")
_HTML_END = re.compile(rb"</(?:\w+:)?(?:html|body)\s*>", re.I)


class _Converted(NamedTuple):
    document: Document
    layout: Layout
    places: Places
    inline: InlineFacts


def read_filing(
    source: str | os.PathLike[str] | bytes, form: str | None = None, *, stylesheets: Path | None = None
) -> Filing:
    """Read a complete submission or a lone HTML, text, XML or PDF document, compressed or not.

    `form` says what a lone document is, in case its cover page does not. `stylesheets` is a folder of the SEC's XSL
    files. Input that is empty, cut off or no filing raises a `FilingError`.
    """
    raw = decompress(bytes(source) if isinstance(source, bytes | bytearray | memoryview) else _load(Path(source)))
    header = read_header(raw)
    is_lone = header.dialect == "document"
    parts = _lone_parts(raw) if is_lone else split_submission(raw, header)
    documents = route(raw, [part for part in parts if part.end > part.start or not header.is_correction], header.form)
    form = form.strip().upper() if form else None
    if is_lone and documents[0].format == "xml":
        opening = raw[documents[0].raw_start : documents[0].raw_start + 100_000]
        header = header_from_xml(decode_text(opening))
        documents[0].type = documents[0].type or form or header.form or ""

    converted = _convert_all(raw, documents, stylesheets, is_lone)
    shown = _inline_facts(converted)
    facts = [fact for fact_list in shown for fact, _, _ in fact_list] or _instance_facts(raw, documents, is_lone)
    if is_lone:
        if documents[0].format != "xml":
            header = header_from_cover(documents[0].markdown, facts)
        header.form = form or documents[0].type or header.form
        documents[0].type = documents[0].type or header.form or ""
        if isinstance(source, str | os.PathLike) and not documents[0].filename:
            documents[0].filename = Path(source).name.removesuffix(".gz").removesuffix(".zst")

    sections = find_sections(header, [(each.document, each.layout) for each in converted if each.layout.markdown])
    for each, fact_list in zip(converted, shown, strict=True):
        if each.document.number is not None:
            each.document.chunks = make_chunks(each.document.number, each.layout, sections)
            _link(fact_list, each)
    return Filing(header, documents, sections, facts, raw)


def _load(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {str(path)[:200]}: {error.strerror}.") from error


def _lone_parts(raw: bytes) -> list[Part]:
    """The archive serves a single document either bare or in its DOCUMENT wrapper."""
    if _WRAPPED.match(raw):
        parts = list(find_parts(raw))
        if len(parts) == 1:
            refuse_foreign(raw[parts[0].start : min(parts[0].end, parts[0].start + 20_000)])
        return parts
    refuse_foreign(raw)
    if raw.startswith(b"-----BEGIN PRIVACY"):
        raise TruncatedFilingError("The submission is cut off before its header.")
    opens_html = re.search(rb"<html[\s>]", raw[:4096], re.I)
    if opens_html and not _HTML_END.search(raw, max(len(raw) - 65_536, 0)):
        # Hand-written HTML may leave out its last end tags, but it ends with some tag, and XHTML never leaves them out.
        if b"xmlns" in raw[:4096] or (len(raw) > 4096 and not raw[-200:].rstrip().endswith(b">")):
            raise TruncatedFilingError("The HTML is cut off before its end.")
    return [Part(1, "", None, None, 0, len(raw))]


def _convert_all(raw: bytes, documents: list[Document], stylesheets: Path | None, is_lone: bool) -> list[_Converted]:
    converted: list[_Converted] = []
    count = 0
    for document in documents:
        if document.note:
            continue
        inline = InlineFacts()
        try:
            layout, places = write_markdown(_manuscript(raw, document, inline, stylesheets))
        except FilingError as error:
            if is_lone or isinstance(error, LimitError):
                raise
            document.note = str(error)  # one damaged exhibit does not cost the filing its other documents
            continue
        document.markdown, document.pages = layout.markdown, len(layout.page_labels)
        if layout.markdown:
            document.number, count = count, count + 1
        else:
            document.note = "a PDF with no text layer, such as a scan" if document.format == "pdf" else "it has no text"
        converted.append(_Converted(document, layout, places, inline))
    return converted


def _manuscript(raw: bytes, document: Document, inline: InlineFacts, stylesheets: Path | None) -> Manuscript:
    if document.format == "html":
        return Walk(inline).read(inline.take_resources(decode_text(body_bytes(raw, document))))
    body = body_bytes(raw, document)
    if document.format == "text":
        return Manuscript(list(text_drafts(decode_text(body))))
    if document.format == "pdf":
        from edgar_assets.filings.pdf import pdf_drafts  # PyMuPDF is slow to import, and few filings need it

        return Manuscript(pdf_drafts(body))
    if stylesheets and len(body) <= _LARGEST_STYLED_XML and (html := styled_html(body, document.type, stylesheets)):
        return Walk(inline).read(html)
    return Manuscript(generic_drafts(body))


def _inline_facts(converted: list[_Converted]) -> list[list[tuple[Fact, int, str]]]:
    """A report in several files keeps its contexts in one of them, while a fee exhibit has its own."""
    all_contexts: dict[str, Context] = {}
    all_units: dict[str, str] = {}
    for each in reversed(converted):
        all_contexts |= each.inline.resources.contexts
        all_units |= each.inline.resources.units
    found = []
    for each in converted:
        own = each.inline.resources
        contexts: Mapping[str, Context] = own.contexts if len(converted) == 1 else ChainMap(own.contexts, all_contexts)
        found.append(
            list(each.inline.facts(contexts, ChainMap(own.units, all_units) if len(converted) > 1 else own.units))
        )
    return found


def _instance_facts(raw: bytes, documents: list[Document], is_lone: bool) -> list[Fact]:
    facts = []
    for document in documents:
        if document.format == "xbrl":
            try:
                facts += instance_facts(body_bytes(raw, document))
            except FilingError as error:
                if is_lone:
                    raise
                document.note = str(error)
    return facts


def _link(facts: list[tuple[Fact, int, str]], converted: _Converted) -> None:
    """Point each visible fact at the chunk that shows it."""
    document = converted.document
    starts = [chunk.start for chunk in document.chunks]
    markdown = document.markdown
    for fact, place, shown in facts:
        if place < 0:
            continue
        offset = converted.places.offset(place)
        chunk = document.chunks[bisect_right(starts, offset) - 1]
        if markdown.find("\n", offset, chunk.end) < 0:  # a long paragraph runs on into the next chunks
            offset = max(offset, markdown.find(shown[:40], offset, offset + 20_000))
            chunk = document.chunks[bisect_right(starts, offset) - 1]
        fact.document, fact.chunk = document.number, chunk.index
