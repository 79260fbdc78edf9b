"""The dbt models that the pipeline builds as assets, and their tests as asset checks."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DbtProject, dbt_assets

from edgar_assets.defs.common import StoreParam, row_counts
from edgar_assets.defs.stages import asset_of, run_options
from edgar_assets.pipeline.builders import builders
from edgar_assets.pipeline.numbers.marts.build import failure_reason
from edgar_assets.pipeline.numbers.marts.project import MART_STAGES, read_project, selector
from edgar_assets.pipeline.outcome import Outcome
from edgar_assets.store.tables import RELATIONS, TABLES, needed_by, stages_under
from edgar_assets.store.tables.projects.marts import SUMMARIZED

_project = read_project()
_NODES = {key: node for stage in MART_STAGES for key, node in _project.nodes_of(stage).items()}
_STAGES = {node["name"]: stage for stage in reversed(MART_STAGES) for node in _project.nodes_of(stage).values()}


class Translator(DagsterDbtTranslator):
    def get_asset_spec(self, manifest: Mapping[str, Any], unique_id: str, project: DbtProject | None) -> dg.AssetSpec:
        """A model depends on the assets that fill the tables it reads."""
        spec = super().get_asset_spec(manifest, unique_id, project)
        if not (node := _NODES.get(unique_id)):
            return spec
        assets = set(map(asset_of, stages_under(*needed_by(_project.sources_of(node)))))
        of_projects = _STAGES[node["name"]] is SUMMARIZED
        return spec.replace_attributes(
            deps=[*sorted(assets), *(dep for dep in spec.deps if dep.asset_key.to_user_string() in _STAGES)],
            group_name="projects" if of_projects else "numbers",
            tags={"skip": "projects"} if of_projects else {},
        )

    def get_asset_check_spec(self, *args: Any, **kwargs: Any) -> dg.AssetCheckSpec | None:
        """Not blocking: a test holds back its own companies, and later assets go on with the others."""
        spec = super().get_asset_check_spec(*args, **kwargs)
        return spec and dg.AssetCheckSpec(spec.name, asset=spec.asset_key, metadata=spec.metadata)

    def get_description(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return str(dbt_resource_props["description"])


@dbt_assets(manifest=_project.manifest, exclude=selector(_project.unused_nodes), dagster_dbt_translator=Translator())
def marts(
    context: dg.AssetExecutionContext, store: StoreParam
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    models, checks = {key.path[-1]: key for key in context.selected_asset_keys}, context.selected_asset_check_keys
    chosen, outcome = {_STAGES[name] for name in (*models, *(check.name for check in checks))}, Outcome()
    for stage in (stage for stage in MART_STAGES if stage in chosen):
        outcome.counts += builders()[stage].run(store, **run_options(context)).counts
    store.publish()
    held_back = {stage: store.ledger.failures(stage) for stage in MART_STAGES}  # by earlier runs too
    outcome.failures = {unit.key: str(unit.reason) for units in held_back.values() for unit in units}
    if unused := ", ".join(node["name"] for node in _project.unused_nodes):
        outcome.notices.append(f"Not run here, only by `dbt build` in dbt_project: {unused}.")
    for node in _NODES.values():
        if node["name"] in models:
            table = TABLES.get(node["alias"])
            rows = row_counts(store, RELATIONS.get(node["name"], table)) if table else {}
            yield dg.MaterializeResult(asset_key=models[node["name"]], metadata=outcome.metadata | rows)
    for check in checks:
        stage = _STAGES[check.name]
        held = [unit.key for unit in held_back[stage] if failure_reason(check.name) in str(unit.reason)]
        states = store.ledger.states(stage)
        if held or states["done"] + states["failed"] > len(held_back[stage]):  # or it may never have run
            yield dg.AssetCheckResult(
                asset_key=check.asset_key,
                check_name=check.name,
                passed=not held,
                description=f"Held back from the marts: {', '.join(held[:20])}." if held else None,
                metadata={"failing_rows": outcome.counts[f"failing_rows/{check.name}"]},
            )
