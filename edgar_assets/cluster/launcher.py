"""Dagster's Celery run launcher, with embedding sent to a queue of its own."""

from dagster import AssetKey
from dagster._core.launcher import LaunchRunContext
from dagster_celery.launcher import CeleryRunLauncher
from dagster_celery.tags import DAGSTER_CELERY_QUEUE_TAG

from edgar_assets.settings import load_settings


class ClusterLauncher(CeleryRunLauncher):
    def launch_run(self, context: LaunchRunContext) -> None:
        run, queue = context.dagster_run, load_settings().embedding_queue
        if queue and AssetKey("embeddings") in (run.asset_selection or ()):
            run = run.with_tags({DAGSTER_CELERY_QUEUE_TAG: queue, **run.tags})
        super().launch_run(context._replace(dagster_run=run))

    @property
    def supports_check_run_worker_health(self) -> bool:
        """Celery reports a killed worker's task as still running, so the `dead_runs` sensor judges instead."""
        return False
