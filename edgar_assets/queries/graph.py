"""The knowledge graph of companies, projects, places, partners and technologies."""

from dataclasses import dataclass
from typing import Annotated

import polars as pl

from edgar_assets.dataset import Dataset
from edgar_assets.queries.registry import RowSchema, described, query
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import needed_by

_NODE = RowSchema("Node", "kg_nodes")
_EDGES = """
    select edge.*, source, target from kg_edges as edge
    join nodes as source on source.node_id = source_id join nodes as target on target.node_id = target_id
    order by relation, mentions desc, source_id, target_id
"""
_BYTES_PER_NODE = 300


@dataclass(frozen=True)
class Graph:
    edges: pl.DataFrame  # each with its `source` and `target` nodes
    positions: dict[str, list[int]]  # of each node's edges

    def estimated_size(self) -> float:
        return self.edges.estimated_size() + _BYTES_PER_NODE * len(self.positions)

    def edges_at(self, node_id: str) -> pl.DataFrame:
        return self.edges[self.positions.get(node_id, [])]


@query("/graph", RowSchema("EdgeAndNodes", "kg_edges", nested={"source": _NODE, "target": _NODE}))
def graph_edges(
    data: Dataset,
    node: Annotated[str, described("A node_id: company: and a CIK, project: and a project_id, or one from an edge.")],
) -> pl.DataFrame:
    """The edges at one node of the knowledge graph, each with its two nodes and the mention that states it."""
    graph = load_graph(data)
    if node not in graph.positions:
        raise data.not_found(f"node {node!r}")
    return graph.edges_at(node)


def load_graph(data: Dataset) -> Graph:
    """Every new filing adds to `filing_parties`, but only a new name there can change the graph."""
    names = data.query("select bit_xor(hash(party)) from (select distinct name, cik, role from filing_parties) party")
    tables = [each.name for each in needed_by("kg_nodes kg_edges") if isinstance(each, Table)]
    others = " ".join(name for name in tables if name != "filing_parties")
    return data.cached(("graph", names.item()), others, lambda: _read_graph(data))


def _read_graph(data: Dataset) -> Graph:
    with data.store.reading("kg_nodes kg_edges", as_of=data.as_of) as db:  # at one commit, so that they agree
        # Both are built on the links, and working those out is most of the cost.
        db.execute("create temporary table links as from project_links")
        db.execute("create or replace temporary view project_links as from links")
        db.execute("create temporary table nodes as from kg_nodes")
        positions: dict[str, list[int]] = {node: [] for (node,) in db.sql("select node_id from nodes").fetchall()}
        edges = db.sql(_EDGES).pl()
    for position, ends in enumerate(edges.select("source_id", "target_id").iter_rows()):
        for node in ends:
            positions[node].append(position)
    return Graph(edges, positions)
