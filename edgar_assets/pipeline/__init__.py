"""The stages as plain functions. Each asks the store what is missing or stale, and does only that."""
