"""Asset checks, from the keys and references that the tables declare."""

from collections import defaultdict
from collections.abc import Iterator

import dagster as dg
from dagster_duckdb import DuckDBResource

from edgar_assets.defs.common import DOWNLOAD_CHECK, FAILED_DOWNLOADS, StoreParam
from edgar_assets.defs.stages import asset_of
from edgar_assets.pipeline.builders import builders
from edgar_assets.pipeline.checks import collapses, integrity_problems
from edgar_assets.store.schema import Relation, Table
from edgar_assets.store.tables import RELATIONS


def _relations_by_asset() -> dict[str, list[Relation]]:
    """A table is checked after the asset that builds it. Views, and the tables of downloads, are checked last."""
    found = defaultdict(list)
    for relation in RELATIONS.values():
        stage = relation.stage if isinstance(relation, Table) else None
        found[asset_of(stage) if stage and stage in builders() else "edgar_duckdb"].append(relation)
    return found


CHECKED = _relations_by_asset()


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(
            "keys_and_references",
            asset=asset,
            description=f"Keys are unique and references hold in {', '.join(each.name for each in relations)}.",
        )
        for asset, relations in CHECKED.items()
    ],
    can_subset=True,
)
def keys_and_references(
    context: dg.AssetCheckExecutionContext, store: StoreParam, duckdb: DuckDBResource
) -> Iterator[dg.AssetCheckResult]:
    with duckdb.get_connection() as db:
        for key in context.selected_asset_check_keys:
            problems = integrity_problems(store, db, CHECKED[key.asset_key.to_user_string()])
            yield dg.AssetCheckResult(passed=not problems, asset_key=key.asset_key, description="; ".join(problems))


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(DOWNLOAD_CHECK, asset=asset, description="Everything that was last asked for has arrived.")
        for asset in ("universe", "inventory", "raw_filings", "raw_companyfacts", "raw_fred", "raw_kaggle")
    ],
    can_subset=True,
)
def downloads(context: dg.AssetCheckExecutionContext, store: StoreParam) -> Iterator[dg.AssetCheckResult]:
    """A failure stops nothing, and the next run asks again."""
    for key in context.selected_asset_check_keys:
        runs = set(map(tuple, store.state.get(FAILED_DOWNLOADS).get(key.asset_key.to_user_string(), {}).values()))
        failed, named = sum(run[0] for run in runs), sorted(problem for run in runs for problem in run[1:])
        yield dg.AssetCheckResult(
            passed=not failed, asset_key=key.asset_key, description="\n".join(named), metadata={"failed": failed}
        )


@dg.asset_check(asset="merge")
def no_collapse(store: StoreParam) -> dg.AssetCheckResult:
    """For every form and year, most of the fetched filings gave text."""
    found = collapses(store)
    return dg.AssetCheckResult(passed=not found, description="; ".join(found), severity=dg.AssetCheckSeverity.WARN)
