"""`edgar-assets search`."""

import re
import shutil
import textwrap
from dataclasses import asdict, fields
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from edgar_assets.cli.output import as_of_option, first_few, format_option, print_rows, printable
from edgar_assets.clock import EASTERN

if TYPE_CHECKING:
    from edgar_assets.semantic.hits import Hit

_filter = partial(click.option, multiple=True)


@click.command()
@click.argument("text", nargs=-1)
@click.option(
    "--mode",
    type=click.Choice(["hybrid", "keyword", "vector"], case_sensitive=False),
    default="hybrid",
    help="By words, by meaning, or by both, which is the default.",
)
@click.option("-n", "--limit", default=10, show_default=True, help="The most hits to show.")
@_filter("--company", "--tickers", "companies", metavar="A,B", help="CIKs, tickers or names.")
@_filter("--form", "--forms", "forms", metavar="10-K,8-K", help="Forms. An amendment is a form of its own.")
@_filter("--item", "items", metavar="1A,2.02", help="Items, such as 1A or II-1A, or topics, such as risk_factors.")
@_filter("--exhibit", "exhibits", metavar="EX-99", help="Exhibit types. EX-99 includes EX-99.1.")
@click.option("--from", "--since", "from_date", metavar="DATE", help="The first Eastern day of acceptance.")
@click.option("--to", "to_date", metavar="DATE", help="The last Eastern day of acceptance.")
@as_of_option
@click.option("--group/--no-group", default=True, help="Whether a repeated paragraph gives one hit.")
@click.option("--rebuild", is_flag=True, help="First build the index again from the tables.")
@format_option
def search(text: tuple[str, ...], rebuild: bool, output_format: str, **options: Any) -> None:
    """Find passages by keyword and meaning.

    Words in double quotes must match as they are: edgar-assets search '"going concern" doubt'
    """
    if not text and not rebuild:
        raise click.UsageError("Give some words to search for.")
    from edgar_assets.semantic.hits import Hit
    from edgar_assets.semantic.index import rebuild_index
    from edgar_assets.semantic.notes import missing_word_notes
    from edgar_assets.semantic.search import search as find
    from edgar_assets.store import Store

    with Store() as store:
        if rebuild:
            rebuild_index(store)
            click.echo("Built the index again.", err=True)
        if not text:
            return
        hits = find(query := " ".join(text), store=store, **options)
        notes = missing_word_notes(query, hits)
    if output_format != "table":
        print_rows([each.name for each in fields(Hit)], [list(asdict(hit).values()) for hit in hits], output_format)
    elif hits:
        click.echo("\n\n".join(_describe(rank, hit) for rank, hit in enumerate(hits, 1)))
        notes = ["", *notes, f"To read a document: edgar-assets show '{hits[0].document_id}'"]
    else:
        notes.insert(0, "Nothing matches.")
    for note in notes:
        click.echo(printable(note), err=True)


def _describe(rank: int, hit: "Hit") -> str:
    exhibit = hit.document_type if hit.document_type != hit.form else None
    period = f"period to {hit.period_end}" if hit.period_end else None
    day = str(hit.filed_at.astimezone(EASTERN).date()) if hit.filed_at else period
    title = [hit.company_name or hit.company_id, hit.form, exhibit, day, f"page {hit.page}" if hit.page else None]
    lines = [click.style(printable(" · ".join(filter(None, title))), bold=True)]
    if hit.heading_path:
        lines.append(click.style(printable(" › ".join(hit.heading_path)), dim=True))
    lines += _snippet_lines(hit)
    source = " ".join(filter(None, [hit.document_id, hit.source_document_url or hit.source_filing_url]))
    lines += [click.style(printable(line), dim=True) for line in (source, _repeats(hit)) if line]
    return f"{rank:2}. " + "\n    ".join(lines)


def _repeats(hit: "Hit") -> str:
    others = list(dict.fromkeys(each.document_id for each in hit.repeats if each.document_id != hit.document_id))
    return f"Also in {first_few(others)}" if others else ""


def _snippet_lines(hit: "Hit") -> list[str]:
    width = max(min(shutil.get_terminal_size().columns, 110) - 4, 20)
    blocks = re.split(r"\n\n|\n(?=\|)", re.sub(r"(?m)^#+ |^[-|: ]+$", "", hit.snippet))  # paragraphs and rows
    lines = [line for block in blocks for line in textwrap.wrap(printable(block), width)]
    words = sorted({word for start, end in hit.highlights for word in re.findall(r"\w+", hit.snippet[start:end])})
    matched = re.compile(rf"\b(?:{'|'.join(words)})\b")
    return [matched.sub(lambda word: click.style(word[0], fg="yellow"), line) for line in lines] if words else lines
