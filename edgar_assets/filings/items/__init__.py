"""Divide a filing's documents into sections: its Items, what they point to, and everything around them.

`sections.find_sections` runs two steps. `dividing` cuts the primary document into Items; `pointing` then follows each
Item that only refers to text elsewhere. The modules beside them are what both know: the Items of each form
(`forms`, `catalog`, `topics`), a document's titles and pages (`outline`), and the parts of an annual report
(`annual_report`).
"""
