"""The sample as the SEC would lay it out: ticker lists, submissions and companyfacts JSON, and the Archives."""

import json
from datetime import UTC
from typing import Any

from edgar_assets.demo.documents import NOTICE, Written, written
from edgar_assets.demo.sample import COMPANIES, Company


def sec_files() -> dict[str, bytes]:
    """Bodies by path."""
    documents: dict[str, Any] = {
        "/files/company_tickers.json": {
            str(index): {"cik_str": company.cik, "ticker": company.ticker, "title": company.name}
            for index, company in enumerate(COMPANIES)
        },
        "/files/company_tickers_exchange.json": {
            "fields": ["cik", "name", "ticker", "exchange"],
            "data": [[company.cik, company.name, company.ticker, "NYSE"] for company in COMPANIES],
        },
    }
    files = {}
    for company in COMPANIES:
        own = [each for each in written() if each.filing.company is company]
        documents[f"/submissions/CIK{company.cik:010}.json"] = _submissions(company, own)
        documents[f"/api/xbrl/companyfacts/CIK{company.cik:010}.json"] = _companyfacts(company, own)
        for filing, body, _ in own:
            folder, name = f"/Archives/edgar/data/{company.cik}", f"{filing.accession}.txt"
            files[f"{folder}/{name}"] = files[f"{folder}/{filing.accession.replace('-', '')}/{name}"] = body
    return files | {path: json.dumps(document).encode() for path, document in documents.items()}


def _submissions(company: Company, own: list[Written]) -> dict[str, Any]:
    rows = [
        {
            "accessionNumber": filing.accession,
            "filingDate": filing.day.isoformat(),
            "reportDate": filing.period_end.isoformat(),
            "acceptanceDateTime": f"{filing.accepted.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
            "act": "" if filing.trade else "34",
            "form": filing.form,
            "fileNumber": "",
            "filmNumber": "",
            "items": ",".join(filing.items),
            "core_type": filing.form,
            "size": len(body),
            "isXBRL": int(not filing.trade),
            "isInlineXBRL": int(not filing.trade),
            "primaryDocument": f"xslF345X05/{filing.filename}" if filing.trade else filing.filename,
            "primaryDocDescription": filing.form,
        }
        for filing, body, _ in reversed(own)
    ]
    address = {"street1": "1 Sample Way", "city": company.city, "stateOrCountry": company.state, "zipCode": "00000"}
    return {
        "cik": f"{company.cik:010}",
        "entityType": "operating",
        "sic": company.sic,
        "sicDescription": company.industry,
        "name": company.name,
        "tickers": [company.ticker],
        "exchanges": ["NYSE"],
        "ein": "000000000",
        "lei": None,
        "description": NOTICE,
        "category": "Large accelerated filer",
        "fiscalYearEnd": f"{company.quarter_end(3):%m%d}",
        "stateOfIncorporation": "DE",
        "addresses": {"mailing": address, "business": address},
        "formerNames": [],
        "filings": {"recent": {name: [row[name] for row in rows] for name in rows[0]}, "files": []},
    }


def _companyfacts(company: Company, own: list[Written]) -> dict[str, Any]:
    concepts: dict[str, Any] = {}
    for filing, _, facts in own:
        for concept, (start, end, segment), unit, value in facts:
            if segment is None:  # as at the SEC, facts with dimensions are only in the filings
                units = concepts.setdefault(concept, {"label": concept, "description": NOTICE, "units": {}})["units"]
                units.setdefault(unit, []).append(
                    {
                        **({"start": start.isoformat()} if start else {}),
                        "end": end.isoformat(),
                        "val": float(value) if unit == "USD/shares" else int(value),
                        "accn": filing.accession,
                        "fy": filing.fiscal_year,
                        "fp": filing.fiscal_period,
                        "form": filing.form,
                        "filed": filing.day.isoformat(),
                    }
                )
    return {"cik": company.cik, "entityName": company.name, "facts": {"us-gaap": concepts}}
