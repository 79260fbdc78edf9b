"""The edges from a mention's project to companies, places, partners and technologies; and GraphML output."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from spid.industries import industry_of
from spid.names import company_key
from spid.places import fold_name
from spid.records import StoredMention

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


def links_of(mention: StoredMention) -> list[Link]:
    return list({link.node_id: link for link in _links(mention)}.values())


def _links(mention: StoredMention) -> Iterator[Link]:
    yield Link("undertakes", "company", mention.company_id, mention.company_name or mention.company_id)
    if industry := industry_of(mention.sic):
        yield Link("in_industry", "industry", f"{mention.sic}", f"{industry}, SIC {mention.sic}")
    if parts := [part for part in (mention.town, mention.region, mention.country) if part]:
        # A town of no known country may not be another company's town of the same name.
        folded = [fold_name(part) for part in parts]
        key = "/".join(reversed(folded)) if mention.country else f"{mention.company_id}/{folded[0]}"
        yield Link("located_in", "place", key, ", ".join(parts), mention.latitude, mention.longitude)
    for partner in mention.partners:
        if (key := company_key(partner)) and key != company_key(mention.company_name or ""):
            yield Link("has_partner", "partner", key, partner)
    for technology in mention.technologies:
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
