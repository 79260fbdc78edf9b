"""Every table and view of the dataset, declared once, by layer."""

import re
from functools import cache

from edgar_assets.store.schema import Relation, Stage, Table, View
from edgar_assets.store.tables import acquisition, corpus, enrichment, meaning, numbers, projects

LAYERS: dict[str, tuple[Relation, ...]] = {
    "Corpus": (*corpus.RELATIONS, *acquisition.RELATIONS),
    "Numbers": (*numbers.RELATIONS, *enrichment.RELATIONS),
    "Meaning": meaning.RELATIONS,
    "Projects": projects.RELATIONS,
}
RELATIONS = {relation.name: relation for layer in LAYERS.values() for relation in layer}
TABLES = {name: relation for name, relation in RELATIONS.items() if isinstance(relation, Table)}
STAGES = {table.stage.name: table.stage for table in TABLES.values()}


def tables_of(stage: Stage) -> list[Table]:
    return [table for table in TABLES.values() if table.stage is stage]


def named_in(sql: str) -> list[Relation]:
    """The relations whose names occur in a query. A column of the same name only adds a harmless extra."""
    words = set(re.findall(r"\w+", sql.lower()))
    return [relation for name, relation in RELATIONS.items() if name in words]


@cache
def read_by(view: View) -> list[Relation]:
    position = list(RELATIONS).index
    return [relation for relation in named_in(view.sql) if position(relation.name) < position(view.name)]


def needed_by(sql: str) -> list[Relation]:
    """What must exist for a query to run, in an order in which it can be created."""
    needed = set(named_in(sql))
    for relation in reversed(RELATIONS.values()):
        if relation in needed and isinstance(relation, View):
            needed.update(read_by(relation))
    return [relation for relation in RELATIONS.values() if relation in needed]
