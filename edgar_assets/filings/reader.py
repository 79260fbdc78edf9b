"""`read_filing`: from a file or its bytes to a header, documents, sections, chunks and facts."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edgar_assets.errors import ConfigurationError, FilingError, InputError, LimitError
from edgar_assets.filings.chunks import make_chunks
from edgar_assets.filings.conversion import ConvertedDocument, convert, link_to_chunks
from edgar_assets.filings.cover import header_from_cover, header_from_xml
from edgar_assets.filings.documents import list_documents, lone_parts
from edgar_assets.filings.encoding import check_size, decompress
from edgar_assets.filings.items.sections import find_sections
from edgar_assets.filings.records import Document, Fact, Filing, Header
from edgar_assets.filings.sgml.header import read_header
from edgar_assets.filings.sgml.submission import body_bytes, split_submission
from edgar_assets.filings.xbrl.inline import inline_facts
from edgar_assets.filings.xbrl.instance import instance_facts


def read_filing(
    source: str | os.PathLike[str] | bytes,
    form: str | None = None,
    *,
    stylesheets: Path | None = None,
    header: Header | None = None,
) -> Filing:
    """Read a complete submission or a lone HTML, text, XML or PDF document, compressed or not.

    `form` says what a lone document is, in case its cover page does not. `stylesheets` is a folder of the SEC's XSL
    files. `header` replaces the filing's own, as after a correction. Input that is empty, cut off or no filing raises
    a `FilingError`.
    """
    if stylesheets and not (stylesheets := Path(stylesheets)).is_dir():
        raise ConfigurationError(f"The stylesheet folder {stylesheets} does not exist.")
    if isinstance(source, str | os.PathLike):
        raw, name = decompress(_load(Path(source))), Path(source).name.removesuffix(".gz").removesuffix(".zst")
    else:
        raw, name = decompress(bytes(source)), None
    own_header = read_header(raw)
    if own_header.dialect == "document":
        return _read_lone(raw, name, form.strip().upper() if form else None, stylesheets, header)
    header = header or own_header
    documents = list_documents(raw, split_submission(raw, own_header), header)
    return _read(raw, header, documents, stylesheets)


def _load(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {str(path)[:200]}: {error.strerror}.") from error


def _read_lone(
    raw: bytes, name: str | None, form: str | None, stylesheets: Path | None, given: Header | None
) -> Filing:
    documents = list_documents(raw, lone_parts(raw), Header("document"))
    if not documents:
        raise FilingError("The document has no text.")
    primary = documents[0]
    primary.filename = primary.filename or name
    header = header_from_xml(body_bytes(raw, primary)) if primary.format == "xml" else Header("document")
    header.form = (given.form if given else None) or form or primary.type or header.form
    primary.type = primary.type or header.form or ""
    return _read(raw, given or header, documents, stylesheets, is_lone=True)


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Reading makes many small objects and no cycles, so garbage collection would only waste time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_gc_paused()
def _read(
    raw: bytes, header: Header, documents: list[Document], stylesheets: Path | None, is_lone: bool = False
) -> Filing:
    converted = _convert_all(raw, header, documents, stylesheets, is_lone)
    shown = inline_facts([each.inline for each in converted])
    facts = [fact for own in shown for fact, _, _ in own] or _instance_facts(raw, documents, is_lone)
    if is_lone and documents[0].format != "xml":
        header = header_from_cover(header, documents[0].markdown, facts)
        documents[0].type = documents[0].type or header.form or ""
    sections = find_sections(header, [(each.document, each.layout) for each in converted if each.layout.markdown])
    for each, own in zip(converted, shown, strict=True):
        if each.document.number is not None:
            each.document.chunks = make_chunks(each.document.number, each.layout, sections)
            link_to_chunks(own, each)
    return Filing(header, documents, sections, facts, raw)


def _convert_all(
    raw: bytes, header: Header, documents: list[Document], stylesheets: Path | None, is_lone: bool
) -> list[ConvertedDocument]:
    converted: list[ConvertedDocument] = []
    count = 0
    for document in documents:
        if document.note:
            continue
        try:
            converted.append(each := convert(raw, document, header.filing_date, stylesheets))
        except FilingError as error:
            _note_or_raise(document, error, is_lone or document is documents[0])
            continue
        document.markdown, document.pages = each.layout.markdown, len(each.layout.page_labels)
        if document.markdown:
            document.number, count = count, count + 1
        else:
            document.note = "a PDF with no text layer, such as a scan" if document.format == "pdf" else "it has no text"
    return converted


def _instance_facts(raw: bytes, documents: list[Document], is_lone: bool) -> list[Fact]:
    facts = []
    for document in documents:
        if document.format == "xbrl":
            try:
                facts += instance_facts(body_bytes(raw, document))
            except FilingError as error:
                _note_or_raise(document, error, is_lone)
    return facts


def _note_or_raise(document: Document, error: FilingError, is_essential: bool) -> None:
    """Record a damaged exhibit's error as its note, so that the filing's other documents are still read."""
    if is_essential or isinstance(error, LimitError):
        raise error
    document.note = str(error)
