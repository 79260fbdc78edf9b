"""The FRED client. FRED wants the key in the address, so no address with it is kept, logged or raised."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import httpx

from edgar_assets.errors import BadReplyError, ConfigurationError, MissingAtSourceError, SourceError, ThrottledError
from edgar_assets.sources.fred.replies import FIRST_DAY, LAST_DAY, Page, error_message, parse
from edgar_assets.sources.retries import retrying
from edgar_assets.store import Store

BUDGET = "fred-budget"

_KEY_IN_ADDRESS = re.compile(r"(?<=api_key=)[^&\s\"']+")


class TooManyVintagesError(SourceError):
    """The period asked for has more vintages than one request may cover."""


class NoVintagesError(SourceError):
    """FRED keeps only this series' latest values."""


@dataclass(frozen=True)
class Limits:
    requests: int = 110  # in any window; FRED allows 120 a minute, and clocks and transit times differ
    window_seconds: float = 60
    observations_a_page: int = 100_000
    dates_a_page: int = 1000
    vintages_a_request: int = 1990  # FRED's 2,000, less room for vintages that appear meanwhile
    attempts: int = 4
    backoff_seconds: float = 1
    timeout_seconds: float = 120


class Reply(NamedTuple):
    url: str  # without the key
    body: bytes


class Fred(AbstractContextManager["Fred"]):
    def __init__(self, store: Store, limits: Limits | None = None) -> None:
        key = store.settings.fred_api_key
        self._key = key.get_secret_value().strip() if key else ""
        if not self._key:
            raise ConfigurationError("FRED needs a key of your own. Set FRED_API_KEY.")
        self._state, self._base = store.state, f"{store.settings.fred_url}/fred/"
        self.limits = limits or Limits()
        self.requests = 0
        self._http = httpx.Client(timeout=self.limits.timeout_seconds)
        for logger in ("httpx", "httpcore.http11"):
            logging.getLogger(logger).addFilter(_hide_key)

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def series(self, series_id: str) -> Reply:
        return self._get("series", series_id=series_id)

    def vintages(self, series_id: str) -> list[Reply]:
        """The pages of every value that the series has ever had."""
        try:
            return self.observations(series_id, realtime_start=FIRST_DAY, realtime_end=LAST_DAY)
        except TooManyVintagesError:
            pages = self._pages("series/vintagedates", self.limits.dates_a_page, series_id=series_id)
            dates = [day for _, page in pages for day in page.vintage_dates]
        starts = [FIRST_DAY, *dates[:: self.limits.vintages_a_request][1:]]
        ends = [*(start - timedelta(days=1) for start in starts[1:]), LAST_DAY]
        return [
            reply
            for start, end in zip(starts, ends, strict=True)
            for reply in self.observations(series_id, realtime_start=start, realtime_end=end)
        ]

    def observations(self, series_id: str, **period: date) -> list[Reply]:
        """The pages of the values that held in a period, or else of today's."""
        pages = self._pages("series/observations", self.limits.observations_a_page, series_id=series_id, **period)
        return [reply for reply, _ in pages]

    def _pages(self, path: str, limit: int, **query: object) -> Iterator[tuple[Reply, Page]]:
        offset, count = 0, None
        while count is None or offset < count:
            reply = self._get(path, **query, limit=limit, offset=offset)
            page = parse(Page, reply.body)
            rows = len(page.observations or page.vintage_dates)
            if count not in (None, page.count) or (page.count and not rows):
                raise SourceError("FRED's pages do not add up; the series may have changed while it was read.")
            offset, count = offset + rows, page.count
            yield reply, page

    def _get(self, path: str, **query: object) -> Reply:
        url = httpx.URL(self._base + path, params={name: str(value) for name, value in query.items()})
        retry = retrying(self.limits.attempts, self.limits.backoff_seconds)
        return retry(self._send, url.copy_add_param("file_type", "json"))

    def _send(self, url: httpx.URL) -> Reply:
        self._wait_for_slot()
        try:
            response = self._http.get(url.copy_add_param("api_key", self._key))
        except httpx.HTTPError as error:
            raise BadReplyError(f"FRED cannot be reached: {self._without_key(repr(error))}") from None
        if response.status_code != 200:
            raise self._error_for(response.status_code, self._without_key(error_message(response.content)))
        return Reply(str(url), response.content)

    def _error_for(self, status: int, message: str) -> Exception:
        answer = f"FRED answered {status}: {message}"
        if status in (423, 429):
            with self._state.edit(BUDGET) as budget:  # every process waits out a whole window
                budget["sent"] = [time.time()] * self.limits.requests
            return ThrottledError(answer)
        if status >= 500:
            return BadReplyError(answer)
        if status == 400 and "api_key" in message:
            return ConfigurationError(f"FRED_API_KEY was refused. {answer}")
        if "number of vintage dates" in message:
            return TooManyVintagesError(answer)
        if "ALFRED" in message or "No vintage dates" in message:
            return NoVintagesError(answer)
        return MissingAtSourceError(answer) if "does not exist" in message else SourceError(answer)

    def _wait_for_slot(self) -> None:
        """The times of recent requests are in the catalog, so all its processes and machines share the limit."""
        window = self.limits.window_seconds
        while True:
            with self._state.edit(BUDGET) as budget:
                now = time.time()
                sent = budget["sent"] = [min(at, now) for at in budget.get("sent", []) if at > now - window]
                if len(sent) < self.limits.requests:
                    sent.append(now)
                    self.requests += 1
                    return
            time.sleep(min(sent) + window - now)

    def _without_key(self, text: str) -> str:
        return _KEY_IN_ADDRESS.sub("…", text).replace(self._key, "…")


def _hide_key(record: logging.LogRecord) -> bool:
    """httpx logs the address of every request, and httpcore that of a redirect."""
    if "api_key=" in (message := record.getMessage()):
        record.msg, record.args = _KEY_IN_ADDRESS.sub("…", message), None
    return True
