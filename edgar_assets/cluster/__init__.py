"""What a cluster adds to Dagster: the run launcher and the Celery worker. Needs the `cluster` extra."""
