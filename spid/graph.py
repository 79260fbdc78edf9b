"""The things that a mention links its project to, and the graph as GraphML."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from spid.industries import industry_of
from spid.names import company_key
from spid.places import fold
from spid.records import Report

GRAPH_VERSION = 1

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NODE_KEYS = {"node_type": "string", "label": "string", "cik": "long", "latitude": "double", "longitude": "double"}
_EDGE_KEYS = {"relation": "string", "mentions": "int", "mention_id": "string", "accession": "string"}


class Link(NamedTuple):
    relation: str
    node_type: str
    key: str
    label: str
    latitude: float | None = None
    longitude: float | None = None

    @property
    def node_id(self) -> str:
        return f"{self.node_type}:{self.key}"


def links_of(report: Report) -> list[Link]:
    return list({link.node_id: link for link in _links(report)}.values())


def _links(report: Report) -> Iterator[Link]:
    yield Link("undertakes", "company", report.company_id, report.company_name or report.company_id)
    if industry := industry_of(report.sic):
        yield Link("in_industry", "industry", f"{report.sic}", f"{industry}, SIC {report.sic}")
    if parts := [part for part in (report.town, report.region, report.country) if part]:
        # A town of no known country may not be another company's town of the same name.
        key = "/".join(map(fold, reversed(parts))) if report.country else f"{report.company_id}/{fold(parts[0])}"
        yield Link("located_in", "place", key, ", ".join(parts), report.latitude, report.longitude)
    for partner in report.partners:
        if (key := company_key(partner)) and key != company_key(report.company_name or ""):
            yield Link("has_partner", "partner", key, partner)
    for technology in report.technologies:
        yield Link("uses", "technology", technology.lower(), technology)


def write_graphml(nodes: Iterable[Mapping[str, Any]], edges: Iterable[Mapping[str, Any]], out: IO[str]) -> None:
    """Writes rows of `kg_nodes` and `kg_edges` as they come, so the graph need not fit in memory."""
    out.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for owner, keys in (("node", _NODE_KEYS), ("edge", _EDGE_KEYS)):
        for key, kind in keys.items():
            out.write(f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>\n')
    out.write('<graph edgedefault="directed">\n')
    for node in nodes:
        out.write(f"<node id={_attribute(node['node_id'])}>{_data(node, _NODE_KEYS)}</node>\n")
    for edge in edges:
        ends = f"source={_attribute(edge['source_id'])} target={_attribute(edge['target_id'])}"
        out.write(f"<edge {ends}>{_data(edge, _EDGE_KEYS)}</edge>\n")
    out.write("</graph>\n</graphml>\n")


def _attribute(text: str) -> str:
    return quoteattr(_NOT_IN_XML.sub(" ", text))


def _data(row: Mapping[str, Any], keys: Iterable[str]) -> str:
    values = ((key, _NOT_IN_XML.sub(" ", str(row[key]))) for key in keys if row[key] is not None)
    return "".join(f'<data key="{key}">{escape(value)}</data>' for key, value in values)
