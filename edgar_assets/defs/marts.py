"""The dbt models as assets, and their tests as asset checks."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DbtProject, dbt_assets

from edgar_assets.defs.common import PROJECTS, StoreParam, row_counts
from edgar_assets.pipeline.numbers.marts.project import load_project
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import RELATIONS, needed_by
from edgar_assets.store.tables.corpus import PARSED

_project = load_project()
_MODELS = {model.id: model for model in _project.models}


class Translator(DagsterDbtTranslator):
    def get_asset_spec(self, manifest: Mapping[str, Any], unique_id: str, project: DbtProject | None) -> dg.AssetSpec:
        """A model depends on the assets that fill the tables it reads, which bear the names of their stages."""
        spec = super().get_asset_spec(manifest, unique_id, project)
        if not (model := _MODELS.get(unique_id)):
            return spec
        read = needed_by(" ".join(source.name for source in model.sources))
        stages = {"merge" if table.stage is PARSED else table.stage.name for table in read if isinstance(table, Table)}
        of_projects = model.folder == "projects"
        return spec.replace_attributes(
            deps=[*sorted(stages), *(parent.name for parent in model.parents)],
            group_name="projects" if of_projects else "numbers",
            tags=PROJECTS if of_projects else {},
        )

    def get_description(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return str(dbt_resource_props["description"])


@dbt_assets(manifest=_project.manifest, dagster_dbt_translator=Translator())
def marts(
    context: dg.AssetExecutionContext, store: StoreParam
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    from edgar_assets.pipeline.numbers.marts.build import build_marts, failure_reason

    models = [model for model in _project.models if dg.AssetKey(model.name) in context.selected_asset_keys]
    outcome = build_marts(store, [model.name for model in models])
    store.publish()
    summary = {"companies": len(outcome.companies), "failed": len(outcome.held_back)}
    for model in models:
        rows = row_counts(store, RELATIONS.get(model.name, model.table)) if model.table else {}
        yield dg.MaterializeResult(asset_key=model.name, metadata=summary | rows)
    # A company that an earlier build held back keeps its test failing until it has been rebuilt.
    stages = {model.table.stage for model in _project.models if model.table}
    failed = [unit for stage in stages for unit in store.ledger.failures(stage)]
    for check in context.selected_asset_check_keys:
        held = [unit.key for unit in failed if unit.reason == failure_reason(check.name)]
        yield dg.AssetCheckResult(
            asset_key=check.asset_key,
            check_name=check.name,
            passed=not held,
            description=f"Held back from the marts: {', '.join(held[:20])}." if held else None,
            metadata={"failing_rows": outcome.failing_rows[check.name]},
        )
