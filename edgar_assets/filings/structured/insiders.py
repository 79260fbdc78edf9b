"""Forms 3, 4 and 5."""

from lxml import etree

from edgar_assets.errors import FilingError
from edgar_assets.filings.records import Filing
from edgar_assets.filings.structured.content import FormContent, FormRows, Row, xml_documents
from edgar_assets.filings.structured.fields import Fields
from edgar_assets.filings.xml.parsing import local_name, parse_xml


def read_insider_form(content: FormContent) -> FormRows:
    form, rows = content.fields, []
    owners = [_owner(owner) for owner in form.each("reportingOwner")]
    content.common = {
        **_issuer(form),
        "form": form.text("documentType"),
        "period_end": form.date("periodOfReport"),
        "amends_filing_of": form.date("dateOfOriginalSubmission"),
        "is_10b5_1_plan": form.flag("aff10b5One"),
        **{name: owner[name] for owner in owners[:1] for name in ("owner_cik", "owner_name")},
    }
    notes = {note.text("footnote@id"): note.text("footnote") for note in form.each("footnote")}
    for table in ("nonDerivative", "derivative"):
        # The first schema, of 2003, has no tables and calls each row a security.
        lines = form.each(f"{table}Transaction", f"{table}Holding", f"{table}Security")
        for index, line in enumerate(lines):
            rows.append(_line(line, notes) | {"is_derivative": table == "derivative", "row_idx": index})
    return {"insider_lines": rows, "insider_owners": [owner | {"owner_idx": at} for at, owner in enumerate(owners)]}


def read_issuer(filing: Filing) -> Row | None:
    """Only the issuer of a Form 3, 4 or 5. None for any other filing, and for a form that cannot be read."""
    body = next((body for kind, body in xml_documents(filing) if kind == "ownershipDocument"), None)
    try:
        return _issuer(Fields(parse_xml(body).find(".//{*}issuer"), [])) if body else None
    except (FilingError, etree.XMLSyntaxError):
        return None


def _issuer(form: Fields) -> Row:
    return {
        "cik": form.count("issuerCik"),
        "issuer_name": form.text("issuerName"),
        "ticker": form.text("issuerTradingSymbol"),
    }


def _owner(owner: Fields) -> Row:
    return {
        "owner_cik": owner.count("rptOwnerCik"),
        "owner_name": owner.text("rptOwnerName"),
        "is_director": bool(owner.flag("isDirector")),
        "is_officer": bool(owner.flag("isOfficer")),
        "is_ten_percent_owner": bool(owner.flag("isTenPercentOwner")),
        "officer_title": owner.text("officerTitle"),
        "other_relationship": owner.text("otherText"),
    }


def _line(line: Fields, notes: dict[str | None, str | None]) -> Row:
    assert line.element is not None
    return {
        "is_holding": not line.text("transactionDate", "transactionCode"),
        "security_title": line.text("securityTitle"),
        "transaction_date": line.date("transactionDate"),
        "transaction_code": line.text("transactionCode"),
        "acquired_disposed": line.text("transactionAcquiredDisposedCode"),
        "shares": line.number("transactionShares"),
        "price_per_share": line.number("transactionPricePerShare"),
        "total_value": line.number("transactionTotalValue"),
        "shares_owned_after": line.number("sharesOwnedFollowingTransaction"),
        "value_owned_after": line.number("valueOwnedFollowingTransaction"),
        "direct_indirect": line.text("directOrIndirectOwnership"),
        "nature_of_ownership": line.text("natureOfOwnership"),
        "exercise_price": line.number("conversionOrExercisePrice"),
        "exercisable_on": line.date("exerciseDate"),
        "expires_on": line.date("expirationDate"),
        "underlying_title": line.text("underlyingSecurityTitle"),
        "underlying_shares": line.number("underlyingSecurityShares"),
        "footnotes": [
            {"field": local_name(next(mark.iterancestors()).tag), "text": notes.get(mark.get("id"))}
            for mark in line.element.iter("{*}footnoteId")
        ],
    }
