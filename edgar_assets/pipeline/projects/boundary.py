"""What the project stages share: `spid`'s errors as ours, and a way to work on filings that isolates each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from edgar_assets.errors import ConfigurationError, FilingError
from edgar_assets.pipeline.workers import Workers
from edgar_assets.settings import Settings
from spid.errors import DefinitionError

Job = TypeVar("Job")
Result = TypeVar("Result")

FILINGS_WORTH_A_POOL = 500  # starting workers costs as much as gating a few hundred filings
NOTICES_SHOWN = 10


@dataclass
class Outcome:
    """What a stage did, for its asset's metadata."""

    counts: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)

    def fail(self, accession: str, error: FilingError) -> None:
        self.counts["failed"] += 1
        self.notices.append(f"{accession}: {error}")

    @property
    def metadata(self) -> dict[str, float | str]:
        notice = {"notice": "\n".join(islice(self.notices, NOTICES_SHOWN))} if self.notices else {}
        return {**self.counts, **notice}


@contextmanager
def as_our_errors() -> Iterator[None]:
    try:
        yield
    except DefinitionError as error:
        raise ConfigurationError(str(error)) from None


def each_filing(
    function: Callable[[Job], Result], jobs: Iterable[Job], count: int, settings: Settings
) -> Iterator[tuple[Job, Result | FilingError]]:
    if count >= FILINGS_WORTH_A_POOL and settings.workers > 1:
        with Workers(function, settings) as workers:
            yield from workers.map(jobs)
        return
    for job in jobs:
        try:
            result: Result | FilingError = function(job)
        except Exception as error:  # noqa: BLE001 - one filing's text must not stop the rest
            result = FilingError(f"Reading it met a bug in edgar-assets ({type(error).__name__}: {error}).")
        yield job, result
