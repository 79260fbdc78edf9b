"""What the live path does beside polling: companies' numbers, the search index, publishing and compaction."""

import logging
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Literal
from uuid import uuid4

from edgar_assets.errors import EdgarAssetsError
from edgar_assets.pipeline.numbers.marts.build import ProjectMartBuilder, StatementMartBuilder
from edgar_assets.pipeline.numbers.marts.project import load_project
from edgar_assets.store import Store
from edgar_assets.store.tables.acquisition import INDEX_LISTED
from edgar_assets.store.tables.corpus import CHANGE_LOG, PARSED, RAW
from edgar_assets.store.tables.numbers.marts import MARTS
from edgar_assets.store.tables.projects.resolution import RESOLVED
from edgar_assets.store.upkeep import clean_up, compact

STATE = "live_numbers"  # the companies whose numbers are pending, oldest first, each with its last request's token
COMPANIES_PER_BUILD = 10
SECONDS_BETWEEN_COMPACTIONS = 10.0
RETRY_SECONDS = (1, 2, 5, 15, 60)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Update:
    what: Literal["numbers", "search_index"]
    count: int  # of companies or of filings


OnUpdate = Callable[[Update], None]


@contextmanager
def background_tasks(store: Store, on_update: OnUpdate) -> Iterator[Callable[[Collection[str]], None]]:
    """Yields a function to call with the companies of each filing that is processed."""
    from edgar_assets.semantic.index import update_index

    def index() -> None:
        if filings := update_index(store):
            on_update(Update("search_index", filings))

    def numbers() -> None:
        while companies := _build_numbers(store, on_update):
            wake_publishing()
            _rebuild_projects(store, companies)
            wake_publishing()

    with (  # they end in the opposite order, so the last to write is published
        _in_background("Publishing", store.publish) as wake_publishing,
        _in_background("Compacting", lambda: _compact(store), pause=SECONDS_BETWEEN_COMPACTIONS) as wake_compaction,
        _in_background("Indexing", index) as wake_indexing,
        _in_background("Building numbers", numbers) as wake_numbers,
    ):

        def notify(companies: Collection[str]) -> None:
            with store.state.edit(STATE) as pending:
                for company in companies:
                    pending.pop(company, None)
                    pending[company] = uuid4().hex
            for wake in (wake_publishing, wake_compaction, wake_indexing, wake_numbers):
                wake()

        yield notify


def _build_numbers(store: Store, on_update: OnUpdate) -> list[str]:
    """The latest few companies that are pending, so that a backlog does not hold up what has just been filed."""
    load_project()  # before the first filing has to wait for it
    if not (latest := dict(islice(reversed(store.state.get(STATE).items()), COMPANIES_PER_BUILD))):
        return []
    outcome = StatementMartBuilder.run(store, companies=list(latest))
    for company, reason in outcome.failures.items():
        log.warning("The numbers of company %s were not brought up to date. %s", company, reason)
    if built := outcome.counts["companies"]:
        on_update(Update("numbers", built))
    with store.state.edit(STATE) as pending:
        for company in (company for company, token in latest.items() if pending.get(company) == token):
            del pending[company]
    return list(latest)


def _rebuild_projects(store: Store, companies: Sequence[str]) -> None:
    """Rebuild from the other filings those projects that were retracted with the filing that first named them."""
    if retracted := store.ledger.retracted_from(RESOLVED, companies):
        from edgar_assets.pipeline.projects.companies import ProjectBuilder, ProjectEmbeddingBuilder

        ProjectBuilder.run(store, companies=retracted)
        ProjectEmbeddingBuilder.run(store, companies=retracted)
        ProjectMartBuilder.run(store, companies=retracted)


def _compact(store: Store) -> None:
    if not store.leases.is_held("compaction") and compact(store, [INDEX_LISTED, RAW, PARSED, CHANGE_LOG, MARTS]):
        clean_up(store)


@contextmanager
def _in_background(name: str, action: Callable[[], object], pause: float = 0) -> Iterator[Callable[[], None]]:
    """Runs an action at the start, once for any number of calls of the yielded function, and at the end.

    `pause` is the least time between two runs.
    """
    woken, ended = threading.Event(), threading.Event()

    def repeat() -> None:
        failures = 0
        while woken.wait():
            woken.clear()
            is_last = ended.is_set()
            try:
                action()
                failures = 0
            except Exception as error:  # whatever went wrong, the next filing needs this thread
                is_a_bug = not isinstance(error, EdgarAssetsError)
                log.warning("%s failed, and will be tried again: %s", name, error, exc_info=is_a_bug)
                failures += 1
                woken.set()
            if is_last:
                return
            ended.wait(RETRY_SECONDS[min(failures, len(RETRY_SECONDS)) - 1] if failures else pause)

    thread = threading.Thread(target=repeat, name=name, daemon=True)
    thread.start()
    woken.set()
    try:
        yield woken.set
    finally:
        ended.set()
        woken.set()
        thread.join()
