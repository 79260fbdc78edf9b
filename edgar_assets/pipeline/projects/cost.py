"""What extraction by a model would send and cost, without asking the server anything."""

from collections.abc import Mapping
from typing import NamedTuple

from edgar_assets.pipeline.projects.mentions import extraction_version, gated_filings, questions_of
from edgar_assets.project_definitions import as_our_errors, taxonomy_of
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.projects.extraction import EXTRACTED
from spid.llm.prompt import Prompt
from spid.llm.replies import ANSWERS
from spid.llm.spending import REPLY_TOKENS_PER_TOKEN, estimate, prices_of

# Mean tokens sent for a filing, by the start of its form, as the benchmarks measure them.
TOKENS_PER_FILING = {"10-K": 7300, "10-Q": 3000, "8-K": 1300}


class ExtractionEstimate(NamedTuple):
    model: str
    input_tokens: int
    output_tokens: int
    cost_usd: float


def estimate_extraction(
    settings: Settings, new_forms: Mapping[str, int], store: Store | None = None
) -> ExtractionEstimate:
    """For filings yet to be fetched, counted by form, and for those in `store` whose answers are not all held.

    It is what the `openai` backend would cost, whichever backend is chosen.
    """
    sent = sum(
        count * tokens
        for form, count in new_forms.items()
        for start, tokens in TOKENS_PER_FILING.items()
        if form.startswith(start)
    )
    received = round(sent * REPLY_TOKENS_PER_TOKEN)
    taxonomy = taxonomy_of(settings)
    with as_our_errors():
        prices = prices_of(settings.openai_model, settings.openai_prices, batch=settings.openai_batch)
    if store:
        prompt, seen = Prompt(taxonomy, settings.openai_model), set[str]()
        for units in in_slices(store.ledger.pending(EXTRACTED, [extraction_version(settings, by_model=True)])):
            questions = {
                prompt.key(each): each for each in questions_of(gated_filings(store, units, taxonomy)).values()
            }
            seen.update(store.cache.get(ANSWERS, list(questions)))
            needed = estimate(prompt, {key: question for key, question in questions.items() if key not in seen})
            seen.update(questions)
            sent, received = sent + needed.input_tokens, received + needed.output_tokens
    return ExtractionEstimate(settings.openai_model, sent, received, prices.cost(sent, received))
