import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgar_assets.errors import ConfigurationError
from edgar_assets.pipeline.numbers.marts.definitions import load_definitions


def formulas(folder, text):
    (folder / "metrics.toml").write_bytes(text.encode())
    return {row["metric"]: row for row in load_definitions(folder / "metrics.toml")["formulas"]}


def test_a_formula_s_operands_decide_its_periods(tmp_path):
    found = formulas(tmp_path, 'a = "revenue - cost_of_revenue"\nb = "cash / total_assets"\nc = "a / average(cash)"')
    assert [row["periods"] for row in found.values()] == ["flows", "balance_dates", "years"]
    assert [each["name"] for each in found["c"]["operands"]] == [
        "closing cash",
        "opening cash",
        "flow cost_of_revenue",
        "flow revenue",
    ]


def test_the_way_the_file_is_saved_makes_no_difference(tmp_path):
    typed = formulas(tmp_path, '\ufeff\r\nMargin = """ Net_Income /\r\n REVENUE"""\r\n')
    assert typed == formulas(tmp_path, 'margin = "net_income / revenue"')


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('x = "revenu / 2"', "try revenue"),
        ('x = "revenue /"', "invalid syntax"),
        ('x = "revenue ** 2"', "is not"),
        ("x = \"revenue + '; drop table facts'\"", "is not"),
        ('x = "average(revenue)"', "takes a balance"),
        ('x = "1 + 1"', "uses no line"),
        ('x = "days * cash"', "days needs a flow"),
        ("x = 3", "text in quotes"),
        ('"it\'s" = "revenue"', "its name"),
        ('revenue = "cash"', "its name"),
        ("x = revenue", "not valid TOML"),
        ("", "no formula"),
        ('a0 = "cash"\n' + "".join(f'a{n + 1} = "a{n} * a{n}"\n' for n in range(60)), "too long"),
    ],
    ids=range(13),
)
def test_a_bad_formula_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(ConfigurationError, match=cause):
        formulas(tmp_path, text)


@pytest.fixture(scope="module")
def expression(tmp_path_factory):
    return formulas(tmp_path_factory.mktemp("f"), 'x = "-(revenue - 2 * income_tax) / net_income"')["x"]["expression"]


@given(st.lists(st.none() | st.integers(-3, 9), min_size=3, max_size=3))
def test_a_missing_operand_or_a_divisor_that_is_not_positive_gives_null(expression, values):
    revenue, tax, income = values
    names = ["flow revenue", "flow income_tax", "flow net_income"]
    (found,) = duckdb.execute(
        f"select {expression} from (select map(?, ?::double[]) operand)", [names, values]
    ).fetchone()
    assert found == (None if None in values or income <= 0 else -(revenue - 2 * tax) / income)
