"""Dagster's Celery run launcher, with embedding sent to a queue of its own."""

from typing import Any

from dagster import AssetKey
from dagster_celery.launcher import CeleryRunLauncher

from edgar_assets.settings import load_settings


class ClusterLauncher(CeleryRunLauncher):
    def launch_run(self, context: Any) -> None:  # Dagster does not export its type
        run, queue = context.dagster_run, load_settings().embedding_queue
        if queue and AssetKey("embeddings") in (run.asset_selection or ()):
            run.tags.setdefault("dagster-celery/queue", queue)
        super().launch_run(context)

    @property
    def supports_check_run_worker_health(self) -> bool:
        """Celery reports a killed worker's task as still running, so the `dead_runs` sensor judges instead."""
        return False
