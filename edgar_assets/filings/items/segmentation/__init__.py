"""Cut the primary document into Items. The entry point is `primary.segment`.

1. `headings` finds and scores every line that opens like an Item heading; `numbering` says which Item it names.
2. `contents` sets aside the table of contents, and `selection` picks the headings from the rest.
3. A report with few headings is mapped through its index (`cross_reference`), or by its titles (`unlabelled`).
"""
