sources:
  - name: definitions
    description: The contents of lines.toml and metrics.toml.
    database: edgar
    tables: [{name: standard_lines}, {name: line_terms}, {name: formulas}]

models:
  - name: stg_facts
    description: One row per fact that the standard lines can use, which is about a fifth of all.
  - name: stg_statement_facts
    description: One row per company-wide number in a report with financial statements.
  - name: statement_reports
    description: One row per filing with statements, with its period, its fiscal year end and its currency.
  - name: line_candidates
    description: One row per concept, or sum of concepts, that could stand for a standard line in a filing and period.
  - name: chosen_lines
    description: One row per standard line, filing and period, with the concept chosen for it.
  - name: mistagged_lines
    description: One row per chosen line that its own statement shows to be tagged wrongly.
  - name: partial_debts
    description: Figures of debt that miss some of their filing's borrowings.
  - name: reported_figures
    description: One row per chosen line, placed in the fiscal calendar and compared with its previous version.
  - name: share_bases
    description: One row per filing with statements, with a label that changes at each split of the shares.
  - name: derived_figures
    description: One row per quarter or trailing year that a pair of filings lets us compute.
