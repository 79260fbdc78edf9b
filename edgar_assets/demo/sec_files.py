"""The sample as the SEC would lay it out: the ticker list, submissions and companyfacts JSON, and the Archives."""

import json
from collections.abc import Sequence
from datetime import UTC
from typing import Any

from edgar_assets.demo import manager
from edgar_assets.demo.documents import NOTICE, RenderedFiling, rendered_filings, submissions
from edgar_assets.demo.sample import COMPANIES, Company, Filing

_Listed = Sequence[Filing | manager.HoldingsReport]


def sec_files() -> dict[str, bytes]:
    """Bodies by path."""
    tickers = [{"cik_str": each.cik, "ticker": each.ticker, "title": each.name} for each in COMPANIES]
    files = {"/files/company_tickers.json": _json(dict(enumerate(tickers)))}
    bodies = submissions()
    for company in COMPANIES:
        own = [each for each in rendered_filings() if each.filing.company is company]
        files |= _filer_files(company.cik, _header(company), [each.filing for each in own], bodies)
        files[f"/api/xbrl/companyfacts/CIK{company.cik:010}.json"] = _json(_companyfacts(company, own))
    return files | _filer_files(manager.CIK, {"name": manager.NAME, "entityType": "other"}, manager.REPORTS, bodies)


def _filer_files(cik: int, header: dict[str, Any], listed: _Listed, bodies: dict[str, bytes]) -> dict[str, bytes]:
    rows = [
        {
            "accessionNumber": each.accession,
            "filingDate": each.accepted.date().isoformat(),
            "reportDate": each.period_end.isoformat(),
            "acceptanceDateTime": f"{each.accepted.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
            "form": each.form,
            "size": len(bodies[each.accession]),
            "isXBRL": int(b"<XBRL>" in bodies[each.accession]),
            "primaryDocument": each.filename,
        }
        for each in reversed(listed)
    ]
    recent = {name: [row[name] for row in rows] for name in rows[0]}
    listing = {"cik": f"{cik:010}", "description": NOTICE, **header, "filings": {"recent": recent, "files": []}}
    return {f"/submissions/CIK{cik:010}.json": _json(listing)} | {
        f"/Archives/edgar/data/{cik}/{each.accession.replace('-', '')}/{each.accession}.txt": bodies[each.accession]
        for each in listed
    }


def _header(company: Company) -> dict[str, Any]:
    return {
        "name": company.name,
        "entityType": "operating",
        "sic": company.sic,
        "sicDescription": company.industry,
        "tickers": [company.ticker],
        "exchanges": ["NYSE"],
        "ein": "000000000",
        "category": "Large accelerated filer",
        "fiscalYearEnd": f"{company.quarter_end(3):%m%d}",
        "stateOfIncorporation": "DE",
        "addresses": {"business": {"city": company.city, "stateOrCountry": company.state}},
    }


def _companyfacts(company: Company, own: list[RenderedFiling]) -> dict[str, Any]:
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


def _json(document: object) -> bytes:
    return json.dumps(document).encode()
