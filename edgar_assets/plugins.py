"""What a plugin imports to add its own tables, stages and forms. docs/extending.md has examples."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import duckdb

from edgar_assets.errors import DeclarationError
from edgar_assets.filings.structured.content import FormContent
from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import PLUGIN_BUILDERS, Builder
from edgar_assets.pipeline.forms import FORMS, Form
from edgar_assets.store.schema import Column, Relation, Stage, Table, View, scratch_database
from edgar_assets.store.snapshot import Snapshot
from edgar_assets.store.storage import Storage
from edgar_assets.store.tables import RELATIONS, STAGES, add_relation, needed_by, tables_of
from edgar_assets.store.tables.columns import ACCESSION, CIK, COMPANY_ID, FILED_AT, FORM
from edgar_assets.store.tables.corpus import PARSED

__all__ = [
    "ACCESSION",
    "CIK",
    "COMPANY_ID",
    "FILED_AT",
    "FORM",
    "PARSED",
    "STAGES",
    "Batch",
    "Builder",
    "Column",
    "Form",
    "FormContent",
    "Stage",
    "Table",
    "View",
    "register",
]

_NAME = re.compile(r"[a-z][a-z0-9_]*")
_BUILT_IN_STAGES = set(STAGES.values())


def register(*declarations: Relation | type[Builder] | Form) -> None:
    """Add tables and views in order, with the builder or form that fills each table."""
    relations = [each for each in declarations if isinstance(each, Relation)]
    builders = [each for each in declarations if isinstance(each, type) and issubclass(each, Builder)]
    forms = [each for each in declarations if isinstance(each, Form)]
    if len(relations) + len(builders) + len(forms) < len(declarations):
        raise DeclarationError("`register` takes tables, views, forms and subclasses of Builder, and no stage.")
    for relation in relations:
        _refuse(relation.name, _relation_problems(relation))
        if isinstance(relation, Table):
            _refuse(relation.name, _table_problems(relation, builders, forms))
            add_relation(relation)
        elif isinstance(relation, View):
            _refuse(relation.name, _view_problems(relation))
            add_relation(replace(relation, whole=True))  # it may compare companies
    for builder in builders:
        _refuse(builder.__name__, _builder_problems(builder))
        PLUGIN_BUILDERS.append(builder)
    for form in forms:
        _refuse(f"the form {form.types}", _form_problems(form))
        FORMS.append(form)


def _refuse(name: str, problems: Iterator[str]) -> None:
    for problem in problems:
        raise DeclarationError(f"Cannot register {name}: {problem}.")


def _relation_problems(relation: Relation) -> Iterator[str]:
    names = relation.column_names
    if odd := [name for name in (relation.name, *names) if not _NAME.fullmatch(name)]:
        yield f"the name {odd[0]!r} must be of small letters, digits and underscores"
    if relation.name in RELATIONS or len(set(names)) < len(names):
        yield "its name, or that of a column, is taken"
    if not relation.key or isinstance(relation.key, str) or not set(relation.key) <= set(names):
        yield 'its key must be a tuple of its columns\' names, such as ("accession",)'
    for columns, target in relation.references.items():
        if target not in RELATIONS or not set(columns) <= set(names) & set(RELATIONS[target].column_names):
            yield f"it refers to {target} by {columns}, which are not columns of both"
    columns_sql = ", ".join(f'null::{column.type} as "{column.name}"' for column in relation.columns)
    try:
        scratch_database().cursor().execute(f"with {relation.name} as (select {columns_sql}) from {relation.name}")
    except duckdb.Error as error:
        yield f"DuckDB does not accept its name or a column's type ({str(error).splitlines()[0]})"


def _table_problems(table: Table, builders: list[type[Builder]], forms: list[Form]) -> Iterator[str]:
    stage, types = table.stage, {column.name: column.type.upper() for column in table.columns}
    if STAGES.get(stage.name, stage) is not stage:
        yield f"another stage is named {stage.name}"
    if not (any(each.stage is stage for each in builders) or any(table in form.tables for form in forms)):
        yield "the builder or form that fills it must be registered in the same call"
    if stage.unit not in types:
        yield f"it needs the column {stage.unit}, which is the unit of its stage"
    if types.get(table.known_at or "") != "TIMESTAMPTZ":
        yield "`known_at` must name a TIMESTAMPTZ column, or `as_of` would show its rows too early"
    if not set(table.made_from) <= set(types):
        yield "`made_from` names a column that it lacks"


def _view_problems(view: View) -> Iterator[str]:
    """Every reader creates every view, so a mistake in one would break them all."""
    empty = Snapshot(Storage("."), defaultdict(list), {}, {})
    try:
        with scratch_database().cursor() as db:
            db.execute(";".join([*empty.views([*needed_by(view.sql), view], temporary=True), f"describe {view.name}"]))
    except duckdb.Error as error:
        yield f"its SQL must give its columns ({str(error).splitlines()[0]})"


def _builder_problems(builder: type[Builder]) -> Iterator[str]:
    stage = builder.stage
    if not tables_of(stage):
        yield f"no table of the stage {stage.name} is registered"
    if stage in _BUILT_IN_STAGES or any(each.stage is stage for each in PLUGIN_BUILDERS):
        yield f"the stage {stage.name} has a builder already"
    if not _NAME.fullmatch(stage.name) or stage.unit not in ("accession", "company_id") or not stage.inputs:
        yield 'its stage needs a plain name, the unit "accession" or "company_id", and inputs such as (PARSED,)'
    for each in stage.inputs:
        if STAGES.get(each.name) is not each:
            yield f"its input {each.name} is not registered"
        if not (each.per_filing or (each.per_company and stage.per_company)):
            yield f"it is kept by {stage.unit} and its input {each.name} by {each.unit}, so join the two in a view"


def _form_problems(form: Form) -> Iterator[str]:
    if (
        isinstance(form.types, str)
        or not form.types
        or any(name != name.upper().removesuffix("/A") for name in form.types)
    ):
        yield 'its types must be a tuple, in capitals and without amendments, such as ("C", "C-U")'
    if taken := {name for each in FORMS for name in each.types}.intersection(form.types):
        yield f"{min(taken)} has a reader already"
    for table in form.tables:
        if RELATIONS.get(table.name) is not table or table.stage is not PARSED:
            yield f"its table {table.name} must be registered, with stage=PARSED"
