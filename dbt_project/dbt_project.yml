name: edgar_assets
profile: edgar_assets

flags:
  send_anonymous_usage_stats: false
  use_colors: false

models:
  edgar_assets:
    +materialized: table
    staging:
      +materialized: view

# A test's failing rows are kept, and only the companies that they name are held back from the store.
data_tests:
  +severity: warn
  +store_failures: true
