"""Reproduces the figures in docs/benchmarks.md on any folder of filings: `python -m benchmarks FOLDER`.

A benchmark is a function that takes the `Bench` and returns a markdown table. `__main__` lists them all.
"""
