"""Resolve pointers: Items that only refer to text elsewhere. The entry point is `resolve.resolve_pointers`.

1. `detection` decides whether an Item is a pointer, and `references` parses what each of its sentences cites.
2. `financial_pages` finds the MD&A and the financial statements first, since the other Items point into them.
3. `resolve` then tries notes (`notes`), titles (`cited_titles`), pages and exhibits (`exhibits`) for each of the rest.
"""
