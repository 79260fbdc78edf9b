"""The dbt models as assets, and their tests as asset checks."""

from collections.abc import Iterator

import dagster as dg

from edgar_assets.defs.common import PROJECTS, StoreParam
from edgar_assets.pipeline.marts.project import Model, load_project
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import needed_by
from edgar_assets.store.tables.corpus import PARSED

_project = load_project()


def _spec(model: Model) -> dg.AssetSpec:
    """A model depends on the assets that fill the tables it reads, which bear the names of their stages."""
    read = needed_by(" ".join(source.name for source in model.sources))
    stages = {"merge" if table.stage is PARSED else table.stage.name for table in read if isinstance(table, Table)}
    of_projects = model.folder == "projects"
    return dg.AssetSpec(
        model.name,
        description=model.description,
        deps=[*sorted(stages), *(parent.name for parent in model.parents)],
        group_name="projects" if of_projects else "numbers",
        tags=PROJECTS if of_projects else {},
        kinds={"dbt", "duckdb"},
        metadata={"sql": dg.MetadataValue.md(f"```sql\n{model.sql.strip()}\n```")},
    )


@dg.multi_asset(
    specs=[_spec(model) for model in _project.models],
    check_specs=[dg.AssetCheckSpec(check.name, asset=check.model.name) for check in _project.checks],
    can_subset=True,
)
def marts(
    context: dg.AssetExecutionContext, store: StoreParam
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    from edgar_assets.pipeline.marts.build import build_marts, failure_reason

    models = [model for model in _project.models if dg.AssetKey(model.name) in context.selected_asset_keys]
    outcome = build_marts(store, [model.name for model in models])
    store.publish()
    summary = {"companies": len(outcome.companies), "failed": len(outcome.held_back)}
    totals = store.count(*(model.table for model in models if model.table))
    for model in models:
        rows = {"dagster/row_count": totals[model.table.name]} if model.table else {}
        yield dg.MaterializeResult(asset_key=model.name, metadata=summary | rows)
    # A company that an earlier build held back keeps its test failing until it has been rebuilt.
    stages = {model.table.stage for model in _project.models if model.table}
    failed = [unit for stage in stages for unit in store.ledger.failures(stage)]
    for check in _project.checks:
        if dg.AssetCheckKey(dg.AssetKey(check.model.name), check.name) in context.selected_asset_check_keys:
            held = [unit.key for unit in failed if unit.reason == failure_reason(check)]
            yield dg.AssetCheckResult(
                asset_key=check.model.name,
                check_name=check.name,
                passed=not held,
                description=f"Held back from the marts: {', '.join(held[:20])}." if held else None,
                metadata={"failing_rows": outcome.failing_rows[check.name]},
            )
