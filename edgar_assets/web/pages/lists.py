"""The home page, and the lists of companies, filings and projects."""

import polars as pl

from edgar_assets.web.dataset import Dataset
from edgar_assets.web.pages.page import Listing, Page
from edgar_assets.web.queries import companies, filings, projects

LATEST = 10
FORMS_SHOWN = 7


def home(data: Dataset) -> Page:
    latest, total = filings.newest(data, LATEST)
    coverage, known = companies.coverage(data), projects.projects(data)
    rest = coverage.slice(FORMS_SHOWN).sum().with_columns(form=pl.lit("Other forms")).filter(pl.col("total") > 0)
    context = {
        "companies": len(companies.directory(data).frame),
        "filings": total,
        "projects": len(known),
        "updated_at": companies.last_update(data),
        "latest": latest.to_dicts(),
        "coverage": coverage.head(FORMS_SHOWN).to_dicts() + rest.to_dicts(),
        "recent_projects": known.head(LATEST // 2).to_dicts(),
    }
    return Page("", "home.html", "Home", context)


def company_list(data: Dataset, offset: int, limit: int, q: str | None = None) -> Page:
    context = {"listing": Listing.of(companies.matching(data, q), offset, limit), "filters": {"q": q}}
    return Page("companies", "companies.html", "Companies", context)


def filing_list(data: Dataset, offset: int, limit: int, company: str | None = None, form: str | None = None) -> Page:
    rows, total = filings.newest(data, limit, offset, company and companies.identify(data, company), form)
    context = {
        "listing": Listing(rows.to_dicts(), total, offset, limit),
        "filters": {"company": company, "form": form},
        "forms": filings.by_form(data)["form"].drop_nulls().to_list(),
    }
    return Page("filings", "filings.html", "Filings", context)


def project_list(
    data: Dataset,
    offset: int,
    limit: int,
    q: str | None = None,
    company: str | None = None,
    project_type: str | None = None,
    status: str | None = None,
) -> Page:
    found = projects.matching(data, q, company and companies.identify(data, company), project_type, status)
    context = {
        "listing": Listing.of(found, offset, limit),
        "filters": {"q": q, "company": company, "project_type": project_type, "status": status},
        "types": sorted(projects.projects(data)["project_type"].drop_nulls().unique()),
        "statuses": sorted(projects.projects(data)["status"].drop_nulls().unique()),
    }
    return Page("projects", "projects.html", "Projects", context)
