"""Follow the Items that only point elsewhere. `resolve.resolve_pointers` is the way in.

1. `sentences` tells whether an Item is a pointer, and `references` reads what each of its sentences names.
2. `main_parts` finds the MD&A and the financial statements first, since the other Items point into them.
3. `resolve` then tries notes (`notes`), titles (`naming`), pages and exhibits (`exhibits`) for each of the rest.
"""
