"""`edgar-assets show`."""

import re
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from edgar_assets.cli.output import as_of_option, format_option, print_rows, printable
from edgar_assets.clock import EASTERN

if TYPE_CHECKING:
    from edgar_assets.queries.documents import Reference

TERMINAL_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
FILE_COLUMNS = ["document_id", "type", "filename", "format", "pages", "total_chunks", "description"]


@click.command()
@click.argument("id")
@click.option("--reference", "only_reference", is_flag=True, help="Describe a document, and leave out its text.")
@as_of_option
@format_option
def show(id: str, only_reference: bool, as_of: str | None, output_format: str) -> None:
    """List a filing's documents, or print one as markdown.

    ID is an accession, or a document_id from that list or from a search. Quote a document_id, since it has a |.
    """
    from edgar_assets.queries.documents import document_contents, document_reference
    from edgar_assets.store import Store

    with Store() as store:
        reference = document_reference(id, as_of=as_of, store=store)
        wants_text = reference.kind == "document" and not only_reference
        contents = document_contents(id, as_of=as_of, store=store) if wants_text else None
    if output_format != "table":
        row = asdict(reference) | (asdict(contents) if contents else {})
        print_rows(list(row), [list(row.values())], output_format)
    elif contents:
        click.echo(TERMINAL_CONTROLS.sub("", contents.markdown))
    else:
        _describe(reference)


def _describe(reference: "Reference") -> None:
    title = [reference.company_name, reference.form, reference.filing_id]
    click.secho(printable(" · ".join(filter(None, title))), bold=True)
    facts = {
        "CIK": reference.cik,
        "Filed": reference.filed_at and f"{reference.filed_at.astimezone(EASTERN):%Y-%m-%d %H:%M} Eastern",
        "Period": reference.period_end,
        "Source": reference.source_filing_url,
    }
    click.echo("".join(f"{name:8}{printable(str(value))}\n" for name, value in facts.items() if value))
    files = reference.documents or filter(None, [reference.document])
    print_rows(FILE_COLUMNS, [[getattr(file, name) for name in FILE_COLUMNS] for file in files])
    if reference.document_id:
        click.echo(f"\nTo read it: edgar-assets show '{printable(reference.document_id)}'", err=True)
