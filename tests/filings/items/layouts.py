"""Build a filing's documents from markdown, so that a test shows only the layout that it is about."""

import re
from datetime import date

from edgar_assets.filings.blocks import Block, Layout
from edgar_assets.filings.chunks import make_chunks
from edgar_assets.filings.items.sections import find_sections
from edgar_assets.filings.records import Document, Header


def layout_of(*parts):
    """Each part is a block. "[page 7]" ends a page with that number on it, and "**Words.** More" has a bold lead."""
    layout, texts, offset = Layout(), [], 0
    for part in parts:
        if page := re.fullmatch(r"\[page ?(.*)\]", part):
            layout.page_labels.append(page[1] or None)
            continue
        lead_in = re.match(r"\*\*(.*?)\*\*", part)
        text = part.replace("**", "")
        block = Block("paragraph", offset, offset + len(text), len(layout.page_labels) + 1)
        if marks := re.match(r"#+(?= )", text):
            block.kind, block.level = "heading", len(marks[0])
        elif text.startswith(("|", "```")):
            block.kind = "table" if text[0] == "|" else "preformatted"
            block.body_start = offset + len("".join(text.splitlines(keepends=True)[:2]))
        elif text.startswith("- "):
            block.kind = "list"
        elif lead_in:
            block.lead_in = len(lead_in[1])
        layout.blocks.append(block)
        texts.append(text)
        offset = block.end + 2
    layout.page_labels.append(None)
    layout.markdown = "\n\n".join(texts)
    return layout


def table(header, *rows):
    lines = [header, " | ".join("---" for _ in header.split("|")), *rows]
    return "\n".join(f"| {line} |" for line in lines)


def prose(marker, sentences=10):
    return f"{marker} " + "The company makes pumps and sells them to farms in many of the states. " * sentences + "End."


def statements():
    figures = table("(in millions) | 2023 | 2022", "Revenue | 1,200 | 1,100")
    return [
        "## Report of Independent Registered Public Accounting Firm", prose("AUDIT"),
        "## Consolidated Statements of Income", figures,
        "## Consolidated Balance Sheets", figures,
        "## Notes to Consolidated Financial Statements",
        "### Note 1. Accounting Policies", prose("POLICIES"),
        "### Note 2. Debt", prose("DEBT"),
        "### Note 3. Commitments and Contingencies",
        "#### Leases", prose("LEASES"),
        "#### Litigation", prose("LAWSUITS"),
        "### Note 4. Segments", prose("SEGMENTS"),
    ]  # fmt: skip


SIGNATURES = [
    "## SIGNATURES",
    "Pursuant to the requirements of the Securities Exchange Act of 1934, the registrant has duly caused this.",
]


def read(form, *parts, filed=date(2024, 3, 1), exhibits=None):
    layouts = {form: layout_of(*parts)} | {kind: layout_of(*blocks) for kind, blocks in (exhibits or {}).items()}
    return read_layouts(form, layouts, filed)


def read_layouts(form, layouts, filed=None):
    """The sections of a filing, once it is checked that their chunks give back every document."""
    documents = [
        (Document(number + 1, kind, None, None, "html", 0, 0, number, layout.markdown), layout)
        for number, (kind, layout) in enumerate(layouts.items())
    ]
    sections = find_sections(Header("document", form=form, filing_date=filed), documents)
    for document, layout in documents:
        chunks = make_chunks(document.number, layout, sections)
        assert "".join(chunk.text[chunk.prefix_length :] for chunk in chunks) == layout.markdown
    return sections


def markers(section):
    """The words in capitals with which `prose` opens its paragraphs."""
    return re.findall(r"([A-Z]+) The company makes", section.text)


def by_item(sections):
    return {section.item: section for section in sections if section.item}
