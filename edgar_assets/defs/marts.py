"""The dbt models as assets, and their tests as asset checks."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DbtProject, dbt_assets

from edgar_assets.defs.common import PROJECTS, StoreParam
from edgar_assets.pipeline.marts.project import load_project
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import needed_by
from edgar_assets.store.tables.corpus import PARSED

_project = load_project()
_DBT_ID = "dagster_dbt/unique_id"


class Translator(DagsterDbtTranslator):
    def get_asset_spec(self, manifest: Mapping[str, Any], unique_id: str, project: DbtProject | None) -> dg.AssetSpec:
        """A model depends on the assets that fill the tables it reads, which bear the names of their stages."""
        spec = super().get_asset_spec(manifest, unique_id, project)
        if unique_id not in manifest["nodes"]:
            return spec
        node, parents = manifest["nodes"][unique_id], manifest["parent_map"][unique_id]
        read = needed_by(" ".join(source.name for source in _project.sources(parents)))
        stages = {table.stage for table in read if isinstance(table, Table)}
        deps = {"merge" if stage is PARSED else stage.name for stage in stages}
        deps |= {manifest["nodes"][parent]["name"] for parent in parents if parent in manifest["nodes"]}
        of_projects = "projects" in node["fqn"][1:-1]
        return spec.replace_attributes(
            deps=sorted(deps), group_name="projects" if of_projects else "numbers", tags=PROJECTS if of_projects else {}
        )

    def get_description(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return str(dbt_resource_props["description"])


@dbt_assets(manifest=_project.manifest, dagster_dbt_translator=Translator())
def marts(
    context: dg.AssetExecutionContext, store: StoreParam
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    from edgar_assets.pipeline.marts.build import build_marts

    models = {context.assets_def.get_asset_spec(key).metadata[_DBT_ID]: key for key in context.selected_asset_keys}
    outcome = build_marts(store, models)
    store.publish()
    summary = {"companies": len(outcome.companies), "failed": len(outcome.held_back)}
    for model in sorted(models, key=lambda each: len(_project.upstream([each]))):  # parents first, as Dagster requires
        table = _project.marts.get(model)
        rows = {"dagster/row_count": store.count(table)[table.name]} if table else {}
        yield dg.MaterializeResult(asset_key=models[model], metadata=summary | rows)
    # A company that an earlier build held back keeps its test failing until it has been rebuilt.
    stages = {table.stage for table in _project.marts.values()}
    failed = [unit for stage in stages for unit in store.ledger.failures(stage)]
    for check in context.assets_def.check_specs:
        if check.key in context.selected_asset_check_keys:
            held = [unit.key for unit in failed if f" {check.name} " in (unit.reason or "")]
            yield dg.AssetCheckResult(
                asset_key=check.asset_key,
                check_name=check.name,
                passed=not held,
                description=f"Held back from the marts: {', '.join(held[:20])}." if held else None,
                metadata={"failing_rows": outcome.failures[check.metadata[_DBT_ID]]},
            )
