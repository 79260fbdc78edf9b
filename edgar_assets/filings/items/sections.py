"""Put a filing's sections together, so that every character of every document has one home."""

from collections.abc import Sequence

from edgar_assets.filings.blocks import Layout
from edgar_assets.filings.items.catalog import form_named
from edgar_assets.filings.items.headings import find_marks
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.records import Document, Header, Section, Span


def find_sections(header: Header, documents: Sequence[tuple[Document, Layout]]) -> list[Section]:
    """The sections of the documents that have text, given with the primary one first."""
    sections: list[Section] = []
    form = form_named(header.form)
    for position, (document, layout) in enumerate(documents):
        assert document.number is not None
        last = {}
        if position == 0 and form:
            marks = find_marks(Outline(document.number, layout), form, header.filing_date)
            last = {h.items[0]: h.start for h in marks.headings if h.items and h.weight >= 4}
        cuts = sorted([(start, item) for item, start in last.items()], key=lambda cut: cut[0])
        if not cuts or cuts[0][0]:
            cuts.insert(0, (0, None))
        for (start, item), end in zip(cuts, [cut[0] for cut in cuts[1:]] + [len(layout.markdown)], strict=True):
            kind = "item" if item else "exhibit" if position else "cover" if last else "full_document"
            names = (item.part, item.number, item.title, item.topic) if item else (None, None, document.type, None)
            spans = [Span(document.number, start, end)]
            sections.append(Section(len(sections), kind, *names, "heading", layout.markdown[start:end], spans))
    return sections
