"""Lays out the graph around a project in three columns: what leads to it, the project, and what it names."""

import textwrap
from dataclasses import dataclass
from typing import NamedTuple

from edgar_assets.queries.graph import Graph
from edgar_assets.queries.registry import Row

WIDTH = 900
NODE_WIDTH, NODE_HEIGHT = 212, 54
_ROW = 68
_MAX_PER_COLUMN = 9


class Node(NamedTuple):
    x: float  # of its top left corner
    y: float
    lines: list[str]
    row: Row
    others: int  # how many other projects it is linked to


class Edge(NamedTuple):
    path: str
    label: str
    x: float  # of the label
    y: float


@dataclass(frozen=True)
class Picture:
    height: float
    nodes: list[Node]
    edges: list[Edge]
    left_out: int
    width: int = WIDTH
    node_width: int = NODE_WIDTH
    node_height: int = NODE_HEIGHT


def picture(graph: Graph, centre: str) -> Picture | None:
    linked = graph.edges_at(centre).to_dicts()
    if not linked:
        return None
    left = [edge for edge in linked if edge["target_id"] == centre]
    right = [edge for edge in linked if edge["source_id"] == centre]
    shown = sorted(sorted(right, key=lambda edge: -edge["mentions"])[:_MAX_PER_COLUMN], key=right.index)
    height = _ROW * max(len(left), len(shown)) + 8
    middle_x, middle_y = (WIDTH - NODE_WIDTH) / 2, height / 2
    project = left[0]["target"] if left else right[0]["source"]
    nodes = [Node(middle_x, middle_y - NODE_HEIGHT / 2, _wrapped(project), project, 0)]
    edges = []
    for column, x, start, end in (
        (left, 2, middle_x, 2 + NODE_WIDTH),
        (shown, WIDTH - NODE_WIDTH - 2, middle_x + NODE_WIDTH, WIDTH - NODE_WIDTH - 2),
    ):
        for index, edge in enumerate(column):
            y, bend = middle_y + _ROW * (index - (len(column) - 1) / 2), (start + end) / 2
            node = edge["source" if column is left else "target"]
            others = len(graph.positions[node["node_id"]]) - 1 if node["node_type"] != "company" else 0
            nodes.append(Node(x, y - NODE_HEIGHT / 2, _wrapped(node), node, others))
            path = f"M{start} {middle_y}C{bend} {middle_y} {bend} {y} {end} {y}"
            edges.append(
                Edge(path, edge["relation"].replace("_", " "), (bend + end) / 2 if y != middle_y else bend, y - 6)
            )
    return Picture(height, nodes, edges, len(right) - len(shown))


def _wrapped(node: Row) -> list[str]:
    label = node["label"] or node["node_id"]
    return textwrap.wrap(label, 22 if label.isupper() else 28, max_lines=2, placeholder="…")
