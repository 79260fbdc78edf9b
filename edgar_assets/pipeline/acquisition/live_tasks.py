"""What the live path does beside polling: companies' numbers, the search index, publishing and compaction."""

import logging
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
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
            publisher.wake()
            _rebuild_projects(store, companies)
            publisher.wake()

    with ExitStack() as stack:  # they end in the opposite order, so the last to write is published
        publisher = stack.enter_context(_BackgroundTask("Publishing", store.publish).running())
        others = (
            _BackgroundTask("Compacting", lambda: _compact(store), pause=SECONDS_BETWEEN_COMPACTIONS),
            _BackgroundTask("Indexing", index),
            _BackgroundTask("Building numbers", numbers),
        )
        tasks = [publisher, *(stack.enter_context(task.running()) for task in others)]

        def notify(companies: Collection[str]) -> None:
            with store.state.edit(STATE) as pending:
                for company in companies:
                    pending.pop(company, None)
                    pending[company] = uuid4().hex
            for task in tasks:
                task.wake()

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


@dataclass
class _BackgroundTask:
    """Runs an action in the background: at the start, once for any number of wakings, and at the end."""

    name: str
    action: Callable[[], object]
    pause: float = 0  # the least time between two runs

    def __post_init__(self) -> None:
        self._woken, self._ended = threading.Event(), threading.Event()

    def wake(self) -> None:
        self._woken.set()

    @contextmanager
    def running(self) -> Iterator["_BackgroundTask"]:
        thread = threading.Thread(target=self._repeat, name=self.name, daemon=True)
        thread.start()
        self.wake()
        try:
            yield self
        finally:
            self._ended.set()
            self.wake()
            thread.join()

    def _repeat(self) -> None:
        failures = 0
        while self._woken.wait():
            self._woken.clear()
            is_last = self._ended.is_set()
            failures = 0 if self._succeeds() else failures + 1
            if is_last:
                return
            if failures:
                self.wake()
            self._ended.wait(RETRY_SECONDS[min(failures, len(RETRY_SECONDS)) - 1] if failures else self.pause)

    def _succeeds(self) -> bool:
        try:
            self.action()
        except Exception as error:  # whatever went wrong, the next filing needs this thread
            is_a_bug = not isinstance(error, EdgarAssetsError)
            log.warning("%s failed, and will be tried again: %s", self.name, error, exc_info=is_a_bug)
            return False
        return True
