"""Every table and view of the dataset, declared once, by layer."""

import re
from functools import cache
from itertools import chain

from edgar_assets.store.schema import Relation, Stage, Table, View, declared_in
from edgar_assets.store.tables import acquisition, corpus, coverage, enrichment, numbers, projects, semantic, tickers

LAYERS: dict[str, tuple[Relation, ...]] = {
    "Corpus": declared_in(corpus, acquisition, tickers, coverage),
    "Numbers": (*numbers.RELATIONS, *enrichment.RELATIONS),
    "Semantic": declared_in(semantic),
    "Projects": projects.RELATIONS,
}


def _creation_order(relation: Relation) -> int:
    return int(bool(relation.known_with)) if isinstance(relation, Table) else 2


RELATIONS = {relation.name: relation for relation in sorted(chain(*LAYERS.values()), key=_creation_order)}
TABLES = {name: relation for name, relation in RELATIONS.items() if isinstance(relation, Table)}
STAGES = {table.stage.name: table.stage for table in TABLES.values()}


def add_relation(relation: Relation) -> None:
    """One of a plugin's, which `edgar_assets.plugins.register` has checked."""
    LAYERS["Plugins"] = (*LAYERS.get("Plugins", ()), relation)
    RELATIONS[relation.name] = relation
    if isinstance(relation, Table):
        TABLES[relation.name], STAGES[relation.stage.name] = relation, relation.stage


def stages_under(*relations: Relation) -> set[Stage]:
    """The stages whose tables these relations are, or select from."""
    return {each.stage for each in needed_by(" ".join(each.name for each in relations)) if isinstance(each, Table)}


def tables_of(stage: Stage) -> list[Table]:
    return [table for table in TABLES.values() if table.stage is stage]


def named_in(sql: str) -> list[Relation]:
    """The relations whose names occur in a query. A column of the same name only adds a harmless extra."""
    words = set(re.findall(r"\w+", sql.lower()))
    return [relation for name, relation in RELATIONS.items() if name in words]


@cache
def read_by(relation: Relation) -> list[Relation]:
    """What a view selects from, or what dates the rows of a log."""
    if isinstance(relation, Table):
        return [RELATIONS[name] for name in relation.known_with]
    assert isinstance(relation, View)
    position = list(RELATIONS).index
    return [each for each in named_in(relation.sql) if position(each.name) < position(relation.name)]


def needed_by(sql: str, *, dated: bool = False) -> list[Relation]:
    """What must exist for a query to run, in an order in which it can be created; if `dated`, under as_of."""
    needed = set(named_in(sql))
    for relation in reversed(RELATIONS.values()):
        if relation in needed and (dated or isinstance(relation, View)):
            needed.update(read_by(relation))
    return [relation for relation in RELATIONS.values() if relation in needed]
