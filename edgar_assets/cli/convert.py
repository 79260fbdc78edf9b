"""`edgar-assets convert`."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edgar_assets.cli.output import format_option_of, print_rows, printable
from edgar_assets.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from edgar_assets.filings.records import Filing, Section

COLUMNS = {
    "documents": "number sequence type filename format pages note",
    "items": "kind part item title topic method is_pointer text",
    "chunks": "document chunk part item page heading_path start end text",
    "facts": "concept period_start period_end value unit decimals dimensions text document chunk problem",
}


@click.command()
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--to", type=click.Choice(["markdown", *COLUMNS], case_sensitive=False), default="markdown", help="What to print."
)
@click.option("--item", "items", multiple=True, metavar="ITEM", help="Only this Item, such as 1A or II-1A, or topic.")
@click.option("--all", "every_document", is_flag=True, help="Give the markdown of the exhibits too.")
@click.option("--form", help="The form of a lone document whose cover page does not name it.")
@format_option_of("json", "csv", "table", default="json", help="For everything but markdown.")
def convert(
    file: Path, to: str, items: tuple[str, ...], every_document: bool, form: str | None, output_format: str
) -> None:
    """Print one filing as markdown, Items, chunks or facts. It needs no store; - reads standard input."""
    from edgar_assets.filings import read_filing

    if items and to in ("documents", "facts"):
        raise InputError(f"--item selects markdown, items or chunks, not {to}.")
    filing = read_filing(sys.stdin.buffer.read() if str(file) == "-" else file, form, stylesheets=_stylesheets())
    sections = [section for item in items for section in _sections(filing, item)] if items else filing.sections
    if to == "markdown" and not items:
        _write_documents(filing, every_document)
    elif to == "markdown":
        _write([section.text for section in sections])
    else:
        print_rows(COLUMNS[to].split(), _rows(filing, to, sections), output_format)
    for section in sections if items else ():
        if section.is_pointer and not section.targets and len(section.spans) == 1:
            click.echo(f"Item {_name(section)} only points to text that was not found in this file.", err=True)


def _stylesheets() -> Path | None:
    # Validating the settings takes longer than reading a 10-K, so it is done only when they can matter.
    if not Path("edgar-assets.toml").exists() and "EDGAR_ASSETS_STYLESHEETS" not in os.environ:
        return None
    from edgar_assets.settings import load_settings

    return load_settings().stylesheets


def _name(section: "Section") -> str:
    return f"{section.part}-{section.item}" if section.part else str(section.item)


def _sections(filing: "Filing", item: str) -> list["Section"]:
    known = [section for section in filing.sections if section.item]
    if found := [section for section in known if section.topic == re.sub("[ -]", "_", item.lower())]:
        return found
    wanted = _item_key(item)
    found = [section for section in known if wanted in (_item_key(str(section.item)), _item_key(_name(section)))]
    if len({section.part for section in found}) > 1:
        raise InputError(f"Item {found[0].item} is in more than one Part. Ask for {' or '.join(map(_name, found))}.")
    if not found:
        names = ", ".join(map(_name, known)) or f"none that a form {filing.header.form or 'of unknown type'} defines"
        raise NotFoundError(f"The filing has no Item {printable(item)}. Its Items: {names}.")
    return found


def _item_key(name: str) -> str:
    """An Item's name without its labels and punctuation, so that "II-1A" equals "Part II, Item 1(a)"."""
    return re.sub(r"PART|ITEM|\W", "", name.upper())


def _rows(filing: "Filing", to: str, sections: list["Section"]) -> list[list[Any]]:
    if to == "chunks":
        return list(_chunk_rows(filing, sections))
    records: dict[str, Sequence[object]] = {"documents": filing.documents, "items": sections, "facts": filing.facts}
    return [[getattr(record, column) for column in COLUMNS[to].split()] for record in records[to]]


def _chunk_rows(filing: "Filing", sections: list["Section"]) -> Iterator[list[Any]]:
    """The chunks of these sections, and of the text that they point to."""
    own_sections = {section.index if section.combined_with is None else section.combined_with for section in sections}
    targets = [span for section in sections for span in section.targets]
    for document in filing.documents:
        pointed_to = [range(span.start, span.end) for span in targets if span.document == document.number]
        for chunk in document.chunks:
            if chunk.section in own_sections or any(chunk.start in span for span in pointed_to):
                owner = filing.sections[chunk.section]
                place = [chunk.page, chunk.heading_path, chunk.start, chunk.end]
                yield [document.number, chunk.index, owner.part, owner.item, *place, chunk.text]


def _write_documents(filing: "Filing", every_document: bool) -> None:
    readable = [document.markdown for document in filing.documents if document.markdown]
    if not readable:
        why = filing.documents[0].note if filing.documents else "it is only a header"
        raise InputError(f"The filing has no text to print: {why}.")
    _write(readable if every_document else readable[:1])
    if len(readable) > 1 and not every_document:
        click.echo(f"The filing has {len(readable) - 1} more to read; --all prints every document.", err=True)


def _write(texts: list[str]) -> None:
    """As UTF-8, whatever the terminal's or the pipe's own encoding."""
    sys.stdout.buffer.write("\n\n---\n\n".join(text.strip() for text in texts).encode() + b"\n")
    sys.stdout.buffer.flush()
