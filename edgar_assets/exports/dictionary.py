"""The data dictionary, from the declarations. `python -m edgar_assets.exports.dictionary` prints all of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from edgar_assets.settings import load_settings
from edgar_assets.store.plugin_tables import load_plugins
from edgar_assets.store.schema import Relation, Table, View
from edgar_assets.store.tables import LAYERS, RELATIONS, read_by

_OPENING = """\
# Data dictionary

Generated from the table declarations. Types are DuckDB's, and times are UTC. NULL means not stated or not applicable,
unless the column says otherwise. "As of" says how a table is cut to what could have been known at a time."""

# The tables that most queries need, each with the one that it joins and on which columns.
MAIN: dict[str, tuple[str, ...]] = {
    "companies": (),
    "tickers": ("companies", "cik"),
    "filings": ("companies", "cik"),
    "coverage": ("filings", "accession"),
    "documents": ("filings", "accession"),
    "filing_sections": ("filings", "accession"),
    "filing_chunks": ("filing_sections", "accession", "section_idx"),
    "embeddings": ("filing_chunks", "document_id", "chunk_idx"),
    "item_changes": ("filing_sections", "accession", "section_idx"),
    "factor_panel": ("companies", "cik"),
    "facts": ("filings", "accession"),
    "fundamentals": ("companies", "cik"),
    "derived_metrics": ("companies", "cik"),
    "segments": ("companies", "cik"),
    "insider_transactions": ("companies", "cik"),
    "holdings": ("filings", "accession"),
    "projects": ("companies", "cik"),
    "project_mentions": ("projects", "project_id"),
    "project_timeline": ("projects", "project_id"),
    "series": (),
    "series_observations": ("series", "series_id"),
}
# Logs of our own work, and the stored rows behind views.
BOOKKEEPING = {
    *("fetch_outcomes", "parse_outcomes", "changes", "ticker_changes", "scopes", "company_profiles"),
    *("company_listings", "index_listings", "ticker_statements", "filing_facts", "company_facts"),
    *("companyfacts_filings", "backdated_filings", "matched_documents", "fundamental_versions"),
    *("derived_metric_versions", "insider_lines", "holding_lines", "filing_findings", "statement_findings"),
    *("dataset_releases", "fred_series", "fred_revisions", "dataset_series", "dataset_observations"),
    *("dataset_claims", "matched_claims", "filing_exposures", "project_candidates", "gated_sections"),
    *("extracted_sections", "extracted_mentions", "project_rejections", "resolved_mentions", "mention_assignments"),
    *("project_versions", "project_event_versions", "project_embedding_versions", "mention_links", "project_links"),
    *("project_count_changes", "project_overrun_versions"),
}


def data_dictionary(relations: Iterable[Relation] = RELATIONS.values()) -> str:
    """Markdown. The relations may be copies of the declared ones with fewer columns."""
    shown = {relation.name: relation for relation in relations}
    main, groups = [shown[name] for name in MAIN if name in shown], defaultdict(list)
    for layer, own in LAYERS.items():
        for name in (each.name for each in own if each.name in shown and each.name not in MAIN):
            groups["Bookkeeping" if name in BOOKKEEPING else f"More: {layer.lower()}"].append(name)
    rest = sorted(groups, key=lambda group: (group == "Bookkeeping", group))
    parts = [_OPENING, "## Start here", *_overview(main)] if main else [_OPENING]
    if rest:
        parts.append("The rest are for narrower questions. Bookkeeping holds logs, and the rows behind views.")
        parts.append(_table(("Group", "Tables"), [(group, ", ".join(map(_link, groups[group]))) for group in rest]))
    if main:
        parts += ["## Main tables", *(_entry(relation, shown) for relation in main)]
    for group in rest:
        parts += [f"## {group}", *(_entry(shown[name], shown) for name in groups[group])]
    return "\n\n".join(parts) + "\n"


def _entry(relation: Relation, shown: dict[str, Relation]) -> str:
    facts = "\n".join(f"- {fact}" for fact in _facts(relation, shown))
    columns = [(f"`{column.name}`", f"`{column.type}`", column.description) for column in relation.columns]
    table = _table(("Column", "Type", "Meaning"), columns)
    return "\n\n".join([f"### {relation.name}", relation.description, facts, table])


def _overview(main: list[Relation]) -> Iterator[str]:
    """Each main table's grain, and a diagram whose arrows carry the columns to join on."""
    yield _table(
        ("Table", "Holds"), [(_link(each.name), each.description.partition(". ")[0].rstrip(".")) for each in main]
    )
    joins = {each.name: MAIN[each.name] for each in main}
    arrows = [f"    {to[0]} -->|{', '.join(to[1:])}| {name}" for name, to in joins.items() if to and to[0] in joins]
    if arrows:
        yield "\n".join(["```mermaid", "flowchart LR", *arrows, "```"])


def _link(name: str) -> str:
    return f"[{name}](#{name})"


def _facts(relation: Relation, shown: dict[str, Relation]) -> Iterator[str]:
    yield f"Key: {_names(relation.key)}."
    for columns, target in relation.references.items():
        if target in shown:
            yield f"Joins `{target}` on {_names(columns)}."
    declared = RELATIONS[relation.name]
    if isinstance(declared, View):
        yield f"As of: computed from what was known of {_names(each.name for each in read_by(declared))}."
    elif isinstance(declared, Table) and declared.known_at:
        yield f"As of: the rows whose `{declared.known_at}` is not later."
    elif read_by(declared):
        yield "As of: today's rows for the filings that were known then."
    else:
        yield "As of: it has no history, and always shows today's rows."


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _table(heading: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (heading, ("---",) * len(heading), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    load_plugins(load_settings().plugins)
    print(data_dictionary(), end="")
