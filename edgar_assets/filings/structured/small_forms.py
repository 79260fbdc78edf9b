"""Form D, Form 144 and Schedules 13D and 13G."""

import re

from edgar_assets.filings.structured.content import FormContent, FormRows, Row
from edgar_assets.filings.structured.fields import Fields


def read_form_d(content: FormContent) -> FormRows:
    form = content.fields
    issuer, offered = form.within("primaryIssuer"), form.within("typesOfSecuritiesOffered")
    is_indefinite = form.text("totalOfferingAmount") == "Indefinite"
    content.common = _filing(form) | {"cik": issuer.count("cik"), "issuer_name": issuer.text("entityName")}
    offering = {
        "entity_type": issuer.text("entityType"),
        "jurisdiction": issuer.text("jurisdictionOfInc"),
        "industry": form.text("industryGroupType"),
        "fund_type": form.text("investmentFundType"),
        "revenue_range": form.text("revenueRange"),
        "exemptions": form.within("federalExemptionsExclusions").all("item"),
        "security_types": [
            found[1] for name in offered.texts if (found := re.fullmatch(r"is(\w+)Type", name)) and offered.flag(name)
        ],
        "first_sale_on": form.date("dateOfFirstSale"),
        "offering_amount_usd": None if is_indefinite else form.number("totalOfferingAmount"),
        "amount_sold_usd": form.number("totalAmountSold"),
        "minimum_investment_usd": form.number("minimumInvestmentAccepted"),
        "investors": form.count("totalNumberAlreadyInvested"),
        "related_persons": [
            {"name": _full_name(person), "roles": person.all("relationship")}
            for person in form.each("relatedPersonInfo")
        ],
    }
    return {"exempt_offerings": [offering]}


def read_form_144(content: FormContent) -> FormRows:
    form = content.fields
    content.common = _filing(form) | {
        "cik": form.count("issuerCik"),
        "issuer_name": form.text("issuerName"),
        "seller_name": form.text("nameOfPersonForWhoseAccountTheSecuritiesAreToBeSold"),
        "relationships": form.all("relationshipToIssuer"),
        "plan_adopted_on": form.date("planAdoptionDate"),
    }
    sales = [
        {
            "row_idx": index,
            "security_title": block.text("securitiesClassTitle"),
            "shares": block.number("noOfUnitsSold"),
            "market_value_usd": block.number("aggregateMarketValue"),
            "shares_outstanding": block.number("noOfUnitsOutstanding"),
            "sale_date": block.date("approxSaleDate"),
            "broker": block.text("name"),
            "exchange": block.text("securitiesExchangeName"),
        }
        for index, block in enumerate(form.each("securitiesInformation"))
    ]
    return {"proposed_sales": sales}


def read_schedule_13(content: FormContent) -> FormRows:
    form = content.fields
    content.common = _filing(form) | {
        "cik": form.count("issuerCik", "issuerCIK"),
        "issuer_name": form.text("issuerName"),
        "security_title": form.text("securitiesClassTitle"),
        "cusip": form.cusip("issuerCusipNumber", "issuerCusip", "issuerCUSIP"),
        "event_date": form.date("dateOfEvent", "eventDateRequiresFilingThisStatement"),
        "purpose": form.text("transactionPurpose"),
    }
    owners = [
        {
            "row_idx": index,
            "owner_cik": person.count("reportingPersonCIK", "reportingCik"),
            "owner_name": person.text("reportingPersonName"),
            "owner_types": person.all("typeOfReportingPerson"),
            "shares": person.number("aggregateAmountOwned", "reportingPersonBeneficiallyOwnedAggregateNumberOfShares"),
            "percent_of_class": person.real("percentOfClass", "classPercent"),
            "sole_voting": person.number("soleVotingPower"),
            "shared_voting": person.number("sharedVotingPower"),
            "sole_dispositive": person.number("soleDispositivePower"),
            "shared_dispositive": person.number("sharedDispositivePower"),
        }
        for index, person in enumerate(form.each("reportingPersonInfo", "coverPageHeaderReportingPersonDetails"))
    ]
    return {"beneficial_owners": owners}


def _filing(form: Fields) -> Row:
    return {"form": form.text("submissionType"), "amends_accession": form.text("previousAccessionNumber")}


def _full_name(person: Fields) -> str:
    """A firm has only a last name, and fills the others with dashes or dots."""
    parts = (person.text(name) or "" for name in ("firstName", "middleName", "lastName"))
    return " ".join(part for part in parts if part.strip("-."))
