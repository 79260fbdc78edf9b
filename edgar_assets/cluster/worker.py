"""The Celery app of a node: `celery -A edgar_assets.cluster.worker worker`."""

import multiprocessing.process

from celery.signals import worker_process_init
from dagster_celery.app import app

# One run at a time, since a run uses every core; each in a new process; and none reserved while another node is free.
app.conf.update(worker_concurrency=1, worker_max_tasks_per_child=1, worker_prefetch_multiplier=1)
app.conf.update(worker_disable_prefetch=True, broker_connection_max_retries=None, broker_transport_options={})
app.conf.update(worker_redirect_stdouts=False)  # or Dagster could not capture a run's output as its compute log

_main_process = multiprocessing.current_process()


def _allow_worker_pools(**_: object) -> None:
    """Celery poses to `multiprocessing` as a daemon, and a daemon may start no pool of readers."""
    multiprocessing.process._current_process = _main_process  # type: ignore[attr-defined]


worker_process_init.connect(_allow_worker_pools)
