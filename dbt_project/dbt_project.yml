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

# A failing test stops nothing: only the companies that its rows name are held back from the store.
data_tests:
  +severity: warn
