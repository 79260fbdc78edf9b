edgar_assets:
  target: whole_dataset
  outputs:
    whole_dataset: {type: duckdb, path: marts.duckdb, plugins: [{module: edgar_assets.dbt}]}
    # For pipeline/numbers/marts/runner.py, which opens this database first and attaches a few companies' sources.
    pipeline:
      type: duckdb
      path: ":memory:pipeline"
      keep_open: false
      database: marts
      attach: [{path: ":memory:", alias: marts}]
