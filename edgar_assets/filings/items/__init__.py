"""Divide a filing's documents into sections: its Items, what they point to, and everything around them.

`sections.find_sections` runs two steps. `segmentation` cuts the primary document into Items; `pointers` then follows
each Item that only refers to text elsewhere. The other modules serve both: the Items of each form (`catalog`,
`topics`), a document's titles and pages (`outline`), and the parts of an annual report (`annual_report`).
"""
