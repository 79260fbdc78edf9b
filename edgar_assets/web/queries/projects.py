"""Projects, their timelines and quotes, and the graph around them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from edgar_assets.errors import NotFoundError
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import needed_by
from edgar_assets.web.dataset import Dataset
from edgar_assets.web.queries.choices import chosen
from spid.taxonomy import STATUSES, load_taxonomy

Row = dict[str, Any]

_TYPES = set(load_taxonomy().types)
_OTHER_INPUTS = " ".join(
    each.name for each in needed_by("kg_nodes kg_edges") if isinstance(each, Table) and each.name != "filing_parties"
)
_BYTES_PER_ROW = 600  # of a node or an edge, as a dict


def projects(data: Dataset) -> pl.DataFrame:
    return data.query("from projects order by last_reported_on desc nulls last, mentions desc, project_id")


def matching(
    data: Dataset, text: str | None, company_id: str | None, project_type: str | None, status: str | None
) -> pl.DataFrame:
    """`text` is words that must all be in the title, company or place."""
    frame = projects(data)
    conditions = [chosen(frame, "project_type", project_type, _TYPES), chosen(frame, "status", status, STATUSES)]
    conditions += [pl.col("company_id") == company_id] if company_id else []
    described = pl.concat_str("title", "company_name", "location", separator=" ", ignore_nulls=True).str.to_lowercase()
    conditions += [described.str.contains(word, literal=True) for word in (text or "").lower().split()]
    return frame.filter(conditions)


def find(data: Dataset, project_id: str) -> Row:
    """An id that was merged away gives the project that it now stands for."""
    found = projects(data).filter(pl.col("project_id") == project_id)
    if not found.is_empty():
        return found.row(0, named=True)
    merged = data.query("from project_redirects").filter(pl.col("project_id") == project_id)
    if merged.is_empty():
        raise NotFoundError(data.absent(f"project {project_id!r}"))
    return find(data, merged["merged_into"][0])


def timelines(data: Dataset, companies: Sequence[str]) -> pl.DataFrame:
    return data.query("from project_timeline order by project_id, event_idx", companies=companies)


def mentions(data: Dataset, companies: Sequence[str]) -> pl.DataFrame:
    query = "from project_mentions order by filed_at nulls last, reported_on, document_id, char_start, mention_id"
    return data.query(query, companies=companies)


@dataclass(frozen=True)
class Graph:
    nodes: dict[str, Row]
    edges: dict[str, list[Row]]  # by each of their two nodes

    def estimated_size(self) -> int:
        return _BYTES_PER_ROW * (len(self.nodes) + sum(map(len, self.edges.values())) // 2)

    def far_end(self, edge: Row, node_id: str) -> Row:
        return self.nodes[edge["target_id"] if edge["source_id"] == node_id else edge["source_id"]]


def graph(data: Dataset) -> Graph:
    """Every new filing adds to `filing_parties`, but only a new name there can change the graph."""
    names = data.query("select bit_xor(hash(party)) from (select distinct name, cik, role from filing_parties) party")
    return data.remember(("graph", names.item()), _OTHER_INPUTS, lambda: _read_graph(data))


def _read_graph(data: Dataset) -> Graph:
    with data.store.reading("kg_nodes kg_edges", as_of=data.as_of) as db:  # at one commit, so that they agree
        # Both are built on the links, and working those out is most of the cost.
        db.execute("create temporary table links as from project_links")
        db.execute("create or replace temporary view project_links as from links")
        nodes = {node["node_id"]: node for node in db.sql("from kg_nodes").pl().iter_rows(named=True)}
        stated = db.sql("from kg_edges order by relation, mentions desc, source_id, target_id").pl()
    edges = defaultdict(list)
    for edge in stated.iter_rows(named=True):
        if edge["source_id"] in nodes and edge["target_id"] in nodes:
            edges[edge["source_id"]].append(edge)
            edges[edge["target_id"]].append(edge)
    return Graph(nodes, dict(edges))
