load_from:
  - python_module:
      module_name: edgar_assets.defs
      location_name: edgar_assets
