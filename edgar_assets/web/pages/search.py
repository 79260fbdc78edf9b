"""The search page, which only the app has."""

from edgar_assets.errors import InputError, NotFoundError
from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.notes import notes_on
from edgar_assets.web.dataset import Dataset
from edgar_assets.web.pages.page import Page
from edgar_assets.web.queries import filings, search

HITS_PER_PAGE = 10


def search_page(data: Dataset, text: str, filters: search.Filters, offset: int) -> Page:
    """A filter that cannot be used is shown as `problem`, above the form that lets it be corrected."""
    found: list[Hit] = []
    notes: list[str] = []
    has_more, problem = False, None
    try:
        if text.strip():
            found, has_more = search.hits(data, text, filters, offset, HITS_PER_PAGE)
            notes = notes_on(text, found)
    except (InputError, NotFoundError) as error:
        problem = error
    context = {
        "q": text,
        "filters": filters,
        "hits": found,
        "offset": offset,
        "limit": HITS_PER_PAGE,
        "has_more": has_more,
        "problem": problem,
        "notes": notes,
        "is_empty": filings.by_form(data).is_empty(),
    }
    return Page("search", "search.html", f"{text} – Search" if text else "Search", context)
