edgar_assets:
  target: private
  outputs:
    private:
      type: duckdb
      path: ":memory:"
