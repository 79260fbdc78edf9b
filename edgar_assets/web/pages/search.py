"""The search page, which only the app has."""

from edgar_assets.dataset import Dataset
from edgar_assets.errors import InputError, NotFoundError
from edgar_assets.queries.filings import count_by_form
from edgar_assets.queries.search import SearchRequest, page_of_hits
from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.notes import missing_word_notes
from edgar_assets.web.pages.page import Page


def search_page(data: Dataset, form: SearchRequest) -> Page:
    """A filter that cannot be used is shown as `problem`, above the form that lets it be corrected."""
    found: list[Hit] = []
    notes: list[str] = []
    text, has_more, problem = form.q, False, None
    try:
        if text.strip():
            found, has_more = page_of_hits(data, form)
            notes = missing_word_notes(text, found)
    except (InputError, NotFoundError) as error:
        problem = error
    context = {
        "q": text,
        "filters": form,
        "hits": found,
        "offset": form.offset,
        "limit": form.limit,
        "has_more": has_more,
        "problem": problem,
        "notes": notes,
        "is_empty": count_by_form(data).is_empty(),
    }
    return Page("search", "search.html", f"{text} – Search" if text else "Search", context)
