"""The home page, and the lists of companies, filings and projects."""

import polars as pl

from edgar_assets.dataset import Dataset
from edgar_assets.queries.companies import list_companies
from edgar_assets.queries.coverage import LAST_UPDATE, coverage_by_form
from edgar_assets.queries.filings import count_by_form, list_filings
from edgar_assets.queries.projects import list_projects
from edgar_assets.web.pages.page import Listing, Page

LATEST = 10
FORMS_SHOWN = 7


def home(data: Dataset) -> Page:
    filings, coverage, projects = list_filings.run(data), coverage_by_form.run(data), list_projects.run(data)
    others = coverage.slice(FORMS_SHOWN).sum().with_columns(form=pl.lit("Other forms"))
    context = {
        "companies": len(list_companies.run(data)),
        "filings": len(filings),
        "projects": len(projects),
        "updated_at": data.query(LAST_UPDATE).item(),
        "latest": filings.slice(0, LATEST).to_dicts(),
        "coverage": coverage.head(FORMS_SHOWN).to_dicts() + (others.to_dicts() if len(coverage) > FORMS_SHOWN else []),
        "recent_projects": projects.head(LATEST // 2).to_dicts(),
    }
    return Page("", "home.html", "Home", context)


def company_list(listing: Listing) -> Page:
    return Page("companies", "companies.html", "Companies", {"listing": listing})


def filing_list(data: Dataset, listing: Listing) -> Page:
    forms = count_by_form(data)["form"].drop_nulls().to_list()
    return Page("filings", "filings.html", "Filings", {"listing": listing, "forms": forms})


def project_list(data: Dataset, listing: Listing) -> Page:
    projects = list_projects.run(data)
    types, statuses = (sorted(projects[column].drop_nulls().unique()) for column in ("project_type", "status"))
    return Page("projects", "projects.html", "Projects", {"listing": listing, "types": types, "statuses": statuses})
