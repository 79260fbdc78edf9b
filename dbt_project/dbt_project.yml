name: edgar_assets
profile: edgar_assets

flags:
  send_anonymous_usage_stats: false

models:
  edgar_assets:
    +materialized: table
