"""Keeps text from running as a formula when a CSV file is opened in a spreadsheet."""

import re

# Valid in Python and in Polars and DuckDB, for exports that escape whole columns.
FORMULA_START = r"^\s*[=+\-@]"
PLAIN_NUMBER = r"^[+-]?[0-9][0-9,]*(\.[0-9]+)?$"


def as_text_sql(cell: str) -> str:
    """`as_text` for a DuckDB expression."""
    is_formula = f"regexp_matches({cell}, '{FORMULA_START}') and not regexp_matches({cell}, '{PLAIN_NUMBER}')"
    return f"if({is_formula}, chr(39) || {cell}, {cell})"


def as_text(cell: str) -> str:
    return f"'{cell}" if re.match(FORMULA_START, cell) and not re.match(PLAIN_NUMBER, cell) else cell
