"""The data dictionary, from the declarations. `python -m edgar_assets.exports.dictionary` prints all of it."""

from collections.abc import Iterable, Iterator

from edgar_assets.store.schema import Relation, Table, View
from edgar_assets.store.tables import LAYERS, RELATIONS, read_by

_OPENING = """\
# Data dictionary

Generated from the table declarations. Types are DuckDB's, and times are UTC. NULL means not stated or not applicable,
unless the column says otherwise. "As of" says how a table is cut to what could have been known at a time."""


def data_dictionary(relations: Iterable[Relation] = RELATIONS.values()) -> str:
    """Markdown. The relations may be copies of the declared ones with fewer columns."""
    shown = {relation.name: relation for relation in relations}
    layers = {layer: [shown[each.name] for each in own if each.name in shown] for layer, own in LAYERS.items()}
    layers = {layer: own for layer, own in layers.items() if own}
    contents = [(layer, ", ".join(f"[{each.name}](#{each.name})" for each in own)) for layer, own in layers.items()]
    parts = [_OPENING, _table(("Layer", "Tables"), contents)]
    for layer, own in layers.items():
        parts.append(f"## {layer}")
        for relation in own:
            facts = "\n".join(f"- {fact}" for fact in _facts(relation, shown))
            columns = [(f"`{column.name}`", f"`{column.type}`", column.description) for column in relation.columns]
            parts += [
                f"### {relation.name}",
                relation.description,
                facts,
                _table(("Column", "Type", "Meaning"), columns),
            ]
    return "\n\n".join(parts) + "\n"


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
    print(data_dictionary(), end="")
