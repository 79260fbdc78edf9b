"""Cut the primary document into Items. `primary.divide` is the way in.

1. `headings` finds and weighs every line that opens like an Item heading; `numbering` says which Item it names.
2. `contents` sets aside the lines that only list an Item (`entries`), and `sequence` picks the headings from the rest.
3. A report with few headings is mapped through its index (`cross_reference`), or by its titles (`unlabelled`).
"""
