"""The standard lines and the formulas: read from their files, checked, and handed to dbt as tables."""

import ast
import difflib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import duckdb
import pyarrow as pa
from pydantic import BaseModel

import dbt_project
from edgar_assets.errors import ConfigurationError
from edgar_assets.user_toml import read_toml

FOLDER = Path(dbt_project.__file__).parent
SCHEMA = "definitions"

Rows = list[dict[str, Any]]

_ROLES = ("concepts", "fallbacks", "confirmed_by", "gross_totals", "includes")
_TERM_SUFFIXES = "?*>!"
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_LONGEST_FORMULA = 1000
_LONGEST_EXPANSION = 20_000


class _StandardLine(BaseModel, extra="forbid"):
    """An entry of lines.toml, which explains the fields."""

    description: str
    unit: Literal["money", "per_share", "shares"] = "money"
    statement_only: bool = False
    max_rival_ratio: float | None = None
    concepts: list[str]
    fallbacks: list[str] = []
    confirmed_by: list[str] = []
    gross_totals: list[str] = []
    includes: list[str] = []


def load_definitions(metrics_file: Path | None = None) -> dict[str, Rows]:
    """The rows of each table of the dbt source `definitions`."""
    lines: Rows = []
    terms: Rows = []
    for statement, metrics in read_toml(FOLDER / "lines.toml", dict[str, dict[str, _StandardLine]]).items():
        for metric, entry in metrics.items():
            line = {"metric": metric, "statement": statement} | entry.model_dump(exclude={"description", *_ROLES})
            lines.append(line)
            sums = [(role, text) for role in _ROLES for text in getattr(entry, role)]
            for rank, (role, text) in enumerate(sums):
                terms += [line | {"role": role, "rank": rank} | term for term in _parse_terms(text)]
    formulas = _read_formulas(
        metrics_file or FOLDER / "metrics.toml", {line["metric"]: line["statement"] for line in lines}
    )
    return {"standard_lines": lines, "line_terms": terms, "formulas": formulas}


def create_in(db: duckdb.DuckDBPyConnection, tables: dict[str, Rows]) -> None:
    """Make the tables, and a macro that computes any formula from a map of its operands."""
    db.execute(f"create schema {SCHEMA}")
    for name, rows in tables.items():
        db.from_arrow(pa.Table.from_pylist(rows)).create(f"{SCHEMA}.{name}")
    cases = " ".join(f"when '{row['metric']}' then {row['expression']}" for row in tables["formulas"])
    db.execute(f"create macro {SCHEMA}.evaluate(formula, operand, days) as case formula {cases} end")


def _parse_terms(text: str) -> Iterator[dict[str, Any]]:
    words = ["+", *text.split()]
    required = sum(term[-1] not in _TERM_SUFFIXES for term in words[1::2])
    for term_idx, (sign, term) in enumerate(zip(words[::2], words[1::2], strict=True)):
        for choice, name in enumerate(term.rstrip(_TERM_SUFFIXES).split("|")):
            yield {
                "term_idx": term_idx,
                "choice": choice,
                "concept": name.replace("ifrs:", "ifrs-full:") if ":" in name else f"us-gaap:{name}",
                "sign": {"+": 1, "-": -1}[sign],
                "is_required": term[-1] not in _TERM_SUFFIXES,
                "needs_statement": term[-1] == "*",
                "must_be_larger": term[-1] == ">",
                "is_forbidden": term[-1] == "!",
                "required_terms": required,
                "is_single_concept": text == name,
            }


def _read_formulas(path: Path, statements: dict[str, str]) -> Rows:
    formulas: dict[str, _Formula] = {}
    for name, text in read_toml(path, dict[str, object]).items():
        try:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name.lower()) or name.lower() in (*statements, *formulas, "days"):
                raise ValueError("its name must be new, and made of letters, digits and underscores")
            if not isinstance(text, str) or len(text) > _LONGEST_FORMULA:
                raise ValueError(f"it must be text in quotes, of at most {_LONGEST_FORMULA:,} characters")
            formula = _Formula(statements, formulas)
            formula.sql = formula.translate(ast.parse(" ".join(text.lower().split()), mode="eval").body)
            if not formula.operands or len(formula.sql) > _LONGEST_EXPANSION:
                raise ValueError("it is too long once expanded" if formula.operands else "it uses no line")
            if re.search(r"\bdays\b", formula.sql) and formula.periods == "balance_dates":
                raise ValueError("days needs a flow or an opening balance beside it, to give the period")
            formulas[name.lower()] = formula
        except (SyntaxError, ValueError, OverflowError, RecursionError) as error:
            cause = error.msg if isinstance(error, SyntaxError) else error
            raise ConfigurationError(f"The formula {name!r} in {path} cannot be used: {cause}.") from None
    if not formulas:
        raise ConfigurationError(f'{path} has no formula. Write one as net_margin = "net_income / revenue".')
    return [formula.row(name) for name, formula in formulas.items()]


@dataclass
class _Formula:
    """Arithmetic in Python's syntax, turned into SQL. Nothing but known names and numbers reaches the SQL."""

    statements: dict[str, str]  # by line
    earlier: dict[str, "_Formula"]
    operands: set[tuple[str, str]] = field(default_factory=set)  # line, and flow, opening or closing
    sql: str = ""

    def translate(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(value=int() | float() as number) if math.isfinite(number):
                return f"{float(number)}::double"
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return f"(-{self.translate(operand)})"
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                return f"({self.translate(left)} / nullif(greatest({self.translate(right)}, 0), 0))"
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
                return f"({self.translate(left)} {_OPERATORS[type(operator)]} {self.translate(right)})"
            case ast.Call(func=ast.Name(id="opening" | "average" as function), args=[ast.Name(id=line)], keywords=[]):
                if self._timing(line) != "closing":
                    raise ValueError(f"{function}() takes a balance, and {line} is a flow")
                opening = self._use(line, "opening")
                return opening if function == "opening" else f"(({opening} + {self._use(line, 'closing')}) / 2)"
            case ast.Name(id="days"):
                return "days"
            case ast.Name(id=name) if name in self.earlier:
                self.operands |= self.earlier[name].operands
                return self.earlier[name].sql
            case ast.Name(id=line):
                return self._use(line, self._timing(line))
        raise ValueError(f"{ast.unparse(node)!r} is not + - * /, a number, a name, opening(line) or average(line)")

    @property
    def periods(self) -> str:
        timings = {timing for _, timing in self.operands}
        return "balance_dates" if timings == {"closing"} else "flows" if timings == {"flow"} else "years"

    def row(self, name: str) -> dict[str, Any]:
        operands = [{"name": f"{when} {line}", "line": line, "timing": when} for line, when in sorted(self.operands)]
        return {"metric": name, "expression": self.sql, "periods": self.periods, "operands": operands}

    def _timing(self, line: str) -> str:
        if self.statements.get(line, "cover") == "cover":
            near = difflib.get_close_matches(line, {*self.statements, *self.earlier} - {line}, n=1)
            raise ValueError(f"{line} is no line of the statements" + "".join(f"; try {each}" for each in near))
        return "closing" if self.statements[line] == "balance" else "flow"

    def _use(self, line: str, timing: str) -> str:
        self.operands.add((line, timing))
        return f"operand['{timing} {line}']"
