"""What the ownership readers return."""

from dataclasses import dataclass, field
from typing import Any

from edgar_assets.filings.findings import Finding

Row = dict[str, Any]  # by column name; a column that is left out is NULL


@dataclass(slots=True)
class Ownership:
    common: Row = field(default_factory=dict)  # what the form says once and every row repeats, such as its issuer
    insider_lines: list[Row] = field(default_factory=list)
    insider_owners: list[Row] = field(default_factory=list)
    holding_reports: list[Row] = field(default_factory=list)
    holding_lines: list[Row] = field(default_factory=list)
    exempt_offerings: list[Row] = field(default_factory=list)
    proposed_sales: list[Row] = field(default_factory=list)
    beneficial_owners: list[Row] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
