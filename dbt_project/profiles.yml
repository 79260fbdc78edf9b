edgar_assets:
  target: private
  outputs:
    private:
      type: duckdb
      path: marts.duckdb # in the working folder, which each build makes for itself
      threads: 1
      settings:
        memory_limit: 2GB # beyond it, work spills to the working folder
        TimeZone: UTC
        autoinstall_known_extensions: false
