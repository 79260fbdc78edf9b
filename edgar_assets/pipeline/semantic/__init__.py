"""Passage vectors, theme scores, and changes from one report to the next."""
