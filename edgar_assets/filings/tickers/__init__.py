"""The tickers that a filing states, with one module for each place that can state them. In doubt, each gives none."""
