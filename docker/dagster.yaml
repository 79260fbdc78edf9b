# The Dagster instance of a cluster. Every node reads this same file; only the environment differs.
telemetry:
  enabled: false

nux:
  enabled: false

storage:
  postgres:
    postgres_url:
      env: DAGSTER_POSTGRES_URL

compute_logs:
  module: dagster_aws.s3
  class: S3ComputeLogManager
  config:
    bucket:
      env: DAGSTER_LOGS_BUCKET
    prefix: dagster-logs
    skip_empty_files: true

run_launcher:
  module: edgar_assets.cluster.launcher
  class: ClusterLauncher
  config:
    broker:
      env: CELERY_BROKER_URL
    backend:
      env: CELERY_RESULT_BACKEND

# Set the limit to the number of workers, so that runs wait in Dagster's queue, where the UI shows them.
concurrency:
  runs:
    max_concurrent_runs: 2
  pools:
    granularity: run

# Catches a run that no worker ever started. One that dies later is caught by its heartbeat.
run_monitoring:
  enabled: true
  start_timeout_seconds: 600

run_retries:
  enabled: true
  max_retries: 10
