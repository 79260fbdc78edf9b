"""Build a filing's sections, so that every character of every document belongs to exactly one."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from edgar_assets.filings.blocks import Layout
from edgar_assets.filings.items.catalog import Form, form_named
from edgar_assets.filings.items.drafts import SectionDraft
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.pointers.exhibits import Exhibits, link_press_releases
from edgar_assets.filings.items.pointers.resolve import resolve_pointers
from edgar_assets.filings.items.segmentation.primary import segment, split_off_back_pages
from edgar_assets.filings.records import Document, Header, Section, Span

TIME_TO_FILE = timedelta(days=60)

_TITLES = {"cover": "Cover", "signatures": "Signatures", "other": "Other pages"}


def find_sections(header: Header, documents: Sequence[tuple[Document, Layout]]) -> list[Section]:
    """The sections of the documents that have text, which are given with the primary one first."""
    outlines = [(d, Outline(d.number, layout)) for d, layout in documents if d.number is not None]
    if not outlines:
        return []
    (document, primary), *others = outlines
    form = form_named(header.form)
    exhibits = Exhibits((other.type, outline) for other, outline in others)
    drafts = _drafts(header, form, primary, exhibits) if form and not _is_exhibit(document) else []

    sources = {outline.number: outline.markdown for _, outline in outlines}
    sections: list[Section] = []
    for draft in drafts:
        sections += _sections_of(draft, primary, len(sections), sources)
    for whole, outline in others if drafts else outlines:
        kind = "exhibit" if _is_exhibit(whole) else "full_document"
        method = "document"
        if whole is document and kind != "exhibit":
            method = "unsegmented" if form else "no_item_list"
        spans = [Span(outline.number, *outline.whole)]
        title = whole.description or whole.type
        sections.append(Section(len(sections), kind, None, None, title, None, method, sources, spans))
    return sections


def _drafts(header: Header, form: Form, primary: Outline, exhibits: Exhibits) -> list[SectionDraft]:
    drafts = segment(primary, form, _filed(header, form), amended=(header.form or "").upper().endswith("A"))
    if form.name == "8-K":
        link_press_releases(primary, drafts, exhibits)
        return drafts
    resolve_pointers(form, primary, drafts, exhibits)
    return split_off_back_pages(primary, drafts)


def _filed(header: Header, form: Form) -> date | None:
    """The filing date, which for a lone document is estimated from its period."""
    if header.filing_date or header.period_end is None or form.name == "8-K":
        return header.filing_date or header.period_end
    return min(header.period_end, date.max - TIME_TO_FILE) + TIME_TO_FILE


def _is_exhibit(document: Document) -> bool:
    return document.type.upper().startswith("EX-")


def _sections_of(draft: SectionDraft, primary: Outline, index: int, sources: Mapping[int, str]) -> list[Section]:
    """One section, or one for each Item of a combined heading, of which the first owns the chunks."""
    spans = [Span(primary.number, *extent) for extent in draft.extents]
    targets = [Span(outline.number, *extent) for outline, extent in draft.targets]
    if not draft.items:
        return [Section(index, draft.kind, None, None, _TITLES[draft.kind], None, draft.method, sources, spans)]
    method = "combined_heading" if len(draft.items) > 1 and draft.method == "heading" else draft.method
    return [
        Section(
            index=index + position,
            kind="item",
            part=item.part,
            item=item.number,
            title=item.title,
            topic=item.topic,
            method=method,
            sources=sources,
            spans=list(spans),
            targets=list(targets),
            is_pointer=draft.is_pointer,
            combined_with=index if position else None,
        )
        for position, item in enumerate(draft.items)
    ]
