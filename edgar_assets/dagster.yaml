# The Dagster instance of one machine. The commands copy this into the data folder unless DAGSTER_HOME is set.
telemetry:
  enabled: false

python_logs:
  python_log_level: INFO

nux:
  enabled: false

# Room for the live run beside one backfill and one follow-up; each run has its own pool of workers.
concurrency:
  runs:
    max_concurrent_runs: 3

retention:
  schedule:
    purge_after_days: 30
  sensor:
    purge_after_days: 7
