"""Forms 3, 4 and 5. Owners have their own table, so that a trade reported by several of them counts once."""

from edgar_assets.store.schema import Column, View
from edgar_assets.store.tables.columns import ACCESSION, COMPANY_ID, FILED_AT, FORM
from edgar_assets.store.tables.corpus import filing_table
from edgar_assets.store.tables.numbers.facts import EXACT

ISSUER = (
    Column("cik", "BIGINT", "The issuer's Central Index Key, as the form gives it."),
    COMPANY_ID,
    Column("issuer_name", "VARCHAR", "The issuer's name, as the form gives it."),
)

_KEY = ("accession", "is_derivative", "row_idx")
_LINE = (
    ACCESSION,
    Column("is_derivative", "BOOLEAN", "Whether the row is in Table II, of options and other derivatives."),
    Column("row_idx", "INTEGER", "The row's position in its table, from 0."),
    *ISSUER,
    Column("ticker", "VARCHAR", "The issuer's symbol, as the form gives it."),
    FORM,
    Column("owner_cik", "BIGINT", "The first reporting owner; insider_owners lists them all."),
    Column("owner_name", "VARCHAR", "That owner's name."),
    Column("is_holding", "BOOLEAN", "Whether the row only states a position, as every row of a Form 3 does."),
    Column("security_title", "VARCHAR", "The security."),
    Column("transaction_date", "DATE", "The day of the transaction."),
    Column("transaction_code", "VARCHAR", "P purchase, S sale, A award, M exercise, F tax withholding, G gift, ..."),
    Column("acquired_disposed", "VARCHAR", "A if acquired, D if disposed of."),
    Column("shares", EXACT, "The number of securities in the transaction."),
    Column("price_per_share", EXACT, "The price of each; NULL if the form gives none."),
    Column("total_value", EXACT, "The amount, for a security that is counted in money and not in shares."),
    Column("shares_owned_after", EXACT, "The number held after the transaction, or held."),
    Column("value_owned_after", EXACT, "The amount held, for a security that is counted in money."),
    Column("direct_indirect", "VARCHAR", "D if held directly, I if indirectly."),
    Column("nature_of_ownership", "VARCHAR", "Through whom an indirect position is held."),
    Column("exercise_price", EXACT, "A derivative's conversion or exercise price."),
    Column("exercisable_on", "DATE", "When a derivative can first be exercised."),
    Column("expires_on", "DATE", "When a derivative expires."),
    Column("underlying_title", "VARCHAR", "The security that a derivative converts into."),
    Column("underlying_shares", EXACT, "The number of those securities."),
    Column("is_10b5_1_plan", "BOOLEAN", "The form's box for trades under a plan; NULL before it existed, in 2023."),
    Column("footnotes", "STRUCT(field VARCHAR, text VARCHAR)[]", "The row's footnotes, each with the field it is on."),
    Column("period_end", "DATE", "The form's date of earliest transaction, of the event, or of the year's end."),
    Column("filing_date", "DATE", "The official filing date."),
    Column("amends_filing_of", "DATE", "For an amendment, the filing date of the original."),
    FILED_AT,
)

INSIDER_LINES = filing_table(
    name="insider_lines",
    description="One row per line of a Form 3, 4 or 5 as filed, including lines that an amendment has replaced.",
    key=_KEY,
    columns=_LINE,
)

_IS_AMENDMENT = "(form like '%/A' or amends_filing_of is not null)"

# An amendment need only repeat the lines that it corrects, and does not say which those are. The date that it gives
# for the original is often the trade's; where no form was filed on it, the dates in the lines must do.
_AMENDS = """
    amended.cik = line.cik and amended.owner_cik = line.owner_cik and amended.form[1] = line.form[1]
    and amended.is_derivative = line.is_derivative
    and if(
        line.is_amendment,
        (amended.filed_at, amended.accession) > (line.filed_at, line.accession),
        (amended.filed_at >= line.filed_at) is not false
    )
    and if(
        amended.names_its_original,
        amended.amends_filing_of = coalesce(line.amends_filing_of, line.filing_date),
        not line.is_holding or amended.period_end = line.period_end
    )
    and case (lower(amended.security_title) is not distinct from lower(line.security_title))::integer
        + (amended.transaction_date is not distinct from line.transaction_date)::integer
        + (amended.transaction_code is not distinct from line.transaction_code)::integer
        -- With fewer such lines than before, it replaces only those that agree in a number too.
        when 3 then amended.lines_alike >= line.lines_alike or amended.shares = line.shares
            or amended.price_per_share = line.price_per_share or amended.shares_owned_after = line.shares_owned_after
        -- It corrects the title, the date or the code itself.
        when 2 then amended.shares = line.shares and amended.shares_owned_after = nullif(line.shares_owned_after, 0)
            and amended.exercise_price is not distinct from line.exercise_price
    end
"""

# Unrelated insiders can trade alike, as directors in an offering do, so equal numbers are not enough. The forms must
# have one owner, or the notes of one must name the owner of the other, as a partner's do the fund.
_REPEATS = """
    (later.filed_at, later.accession) > (first.filed_at, first.accession) and (
        later.owner_cik = first.owner_cik
        or list_has_all(later.noted_words, first.name_words) or list_has_all(first.noted_words, later.name_words)
    )
"""


def _counted(lines: str) -> str:
    return f"""
        select *, {_IS_AMENDMENT} as is_amendment, count(*) over (
            partition by cik, owner_cik, if(is_amendment, accession, filing_date::varchar), is_derivative,
                lower(security_title), transaction_date, transaction_code
        ) as lines_alike
        from {lines}
    """


def _in_force(lines: str) -> str:
    return f"from ({_counted(lines)}) as line anti join amendments as amended on {_AMENDS}"


def _words(text: str) -> str:
    """Those of three letters or more, so that initials and "L.P." do not count. NULL if there are none."""
    return f"nullif(regexp_extract_all(lower(replace({text}, '.', '')), '\\w{{3,}}'), [])"


INSIDER_TRANSACTIONS = View(
    name="insider_transactions",
    description="One row per transaction or position on a Form 3, 4 or 5, with amended lines replaced. A purchase "
    "or sale that a fund and its partner each report is one row.",
    key=_KEY,
    columns=(
        *_LINE,
        Column("also_reported_in", "VARCHAR[]", "Later forms with the same purchase or sale; NULL if there are none."),
    ),
    # Few days have trades that are alike, so repeats are sought on those days alone.
    sql=f"""
        with amendments as (
            select *, exists (
                from insider_lines as original
                where original.cik = line.cik and original.owner_cik = line.owner_cik
                    and original.filing_date = line.amends_filing_of and original.form not like '%/A'
            ) as names_its_original
            from ({_counted(f"(from insider_lines where {_IS_AMENDMENT})")}) as line
        ), days as (
            select cik, transaction_date from insider_lines where transaction_code in ('P', 'S')
            group by cik, transaction_date, shares, shares_owned_after having count(*) > 1
        ), trades as (
            select *, concat_ws(' ', nature_of_ownership, [note.text for note in footnotes]::varchar) as notes,
                {_words("notes")} as noted_words, {_words("owner_name")} as name_words
            from ({_in_force("(from insider_lines semi join days using (cik, transaction_date))")})
            where transaction_code in ('P', 'S')
        ), repeats as (
            select is_derivative, first.accession, first.row_idx,
                later.accession as later_accession, later.row_idx as later_row_idx
            from trades as first join trades as later using (
                cik, is_derivative, transaction_date, transaction_code, shares, price_per_share, shares_owned_after
            )
            where {_REPEATS}
        )
        from ({_in_force("insider_lines")}) as kept
        anti join repeats on later_accession = kept.accession and later_row_idx = kept.row_idx
            and repeats.is_derivative = kept.is_derivative
        left join (
            select accession, is_derivative, row_idx,
                list(distinct later_accession order by later_accession) as also_reported_in
            from repeats group by all
        ) using (accession, is_derivative, row_idx)
    """,
)

INSIDER_OWNERS = filing_table(
    name="insider_owners",
    description="One row per reporting owner of a Form 3, 4 or 5.",
    key=("accession", "owner_idx"),
    columns=(
        ACCESSION,
        Column("owner_idx", "INTEGER", "The owner's position on the form, from 0."),
        *ISSUER,
        Column("owner_cik", "BIGINT", "The owner's Central Index Key."),
        Column("owner_name", "VARCHAR", "The owner's name."),
        Column("is_director", "BOOLEAN", "Whether the owner is a director."),
        Column("is_officer", "BOOLEAN", "Whether the owner is an officer."),
        Column("is_ten_percent_owner", "BOOLEAN", "Whether the owner holds over 10% of a class."),
        Column("officer_title", "VARCHAR", "The officer's title."),
        Column("other_relationship", "VARCHAR", "Any other relationship to the issuer."),
        FILED_AT,
    ),
)
