"""The SEC client: every request goes through the budget, and every reply is classified by its body and validated."""

import io
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

import httpx

from edgar_assets.errors import (
    BadReplyError,
    ConfigurationError,
    LimitError,
    MissingAtSourceError,
    ThrottledError,
)
from edgar_assets.filings.limits import MAX_FILING_BYTES
from edgar_assets.settings import Settings
from edgar_assets.sources.budget import RequestBudget
from edgar_assets.sources.retries import retrying
from edgar_assets.store import Extract, Store

MAX_ARCHIVE_BYTES = 64 << 30
ERROR_PAGE_BYTES = 16384

_WEB_PAGE = re.compile(rb"\s*<(!doctype|html|head|title|\?xml[^>]*>\s*<Error)", re.IGNORECASE)
_OPTIONAL_PATHS = re.compile(r"/(api|cgi-bin|files|daily-index|Feed)/|-index\.htm$")  # a run can do without these
_SENT_OR_UNSENDABLE = (
    "send_request_headers.complete",
    "send_request_headers.failed",
    "connect_tcp.failed",
    "start_tls.failed",
)

T = TypeVar("T")


class RefusedError(MissingAtSourceError):
    """A 403 that gives no reason. The file cannot be had now, but that does not show that there is none."""


@dataclass(frozen=True)
class RetryPolicy:
    """How often to try a request, and how many seconds to wait."""

    attempts: int = 4
    backoff: float = 0.5
    timeout: float = 30
    after_throttle: float = 600  # a block lasts ten minutes, and a request during it starts them again
    after_unavailable: float = 65


@dataclass(frozen=True)
class Reply(Generic[T]):
    url: str
    headers: httpx.Headers
    body: bytes
    value: T

    @property
    def fields(self) -> dict[str, Any]:
        """What the extract catalog keeps of a reply."""
        names = {"content_type": "content-type", "etag": "etag", "last_modified": "last-modified"}
        return {"url": self.url} | {field: self.headers.get(name) for field, name in names.items()}


def user_agent(settings: Settings) -> str:
    agent = settings.user_agent.get_secret_value().strip() if settings.user_agent else ""
    if not re.search(r"[^\s@]@[^\s@]+\.\w\w", agent) or not agent.isprintable():
        raise ConfigurationError(
            "The SEC requires a User-Agent with your name and a contact address. "
            'Set it with: export EDGAR_ASSETS_USER_AGENT="Your Name you@example.com"'
        )
    return agent


class Sec(AbstractContextManager["Sec"]):
    """A client that threads may share. Paths that start with /submissions or /api go to the data host."""

    def __init__(
        self,
        store: Store,
        settings: Settings | None = None,
        retries: RetryPolicy | None = None,
        budget: RequestBudget | None = None,
    ) -> None:
        self.settings = settings or store.settings
        self.retries = retries or RetryPolicy()
        self._http = http_client(self.settings.sec_url, user_agent(self.settings), self.retries.timeout)
        self._http.event_hooks["request"].append(self._wait_for_slot)  # a hook, so that redirects are counted too
        self.budget = budget or RequestBudget.for_store(store, self.settings.sec_url)

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def url(self, path: str) -> str:
        is_data = path.startswith(("/submissions/", "/api/"))
        return (self.settings.sec_data_url if is_data else self.settings.sec_url) + path

    def get(self, path: str, read: Callable[[bytes], T], *, live: bool = False, paging: bool = False) -> Reply[T]:
        """`read` raises BadReplyError for a partial body. While paging, "File Unavailable" means the end."""
        reply = self.get_if_changed(path, read, None, live=live, paging=paging)
        assert reply
        return reply

    def get_if_changed(
        self, path: str, read: Callable[[bytes], T], held: Extract | None, *, live: bool = False, paging: bool = False
    ) -> Reply[T] | None:
        """None if the SEC answers that what we hold is current."""
        validators = {"If-None-Match": held.etag, "If-Modified-Since": held.last_modified} if held else {}
        headers = {name: value for name, value in validators.items() if value}

        def attempt() -> Reply[T] | None:
            body = io.BytesIO()
            response = self._send(path, headers, body, MAX_FILING_BYTES, live=live, paging=paging)
            if response.status_code == 304:
                return None
            return Reply(self.url(path), response.headers, body.getvalue(), read(body.getvalue()))

        return self._retrying(attempt)

    def download(self, path: str, target: Path, read: Callable[[Path], T]) -> Reply[T]:
        """Stream a large file to `target`, which changes only when the whole file has passed `read`."""
        partial = target.with_name(target.name + ".part")

        def attempt() -> Reply[T]:
            with partial.open("w+b") as file:
                response = self._send(path, {}, file, MAX_ARCHIVE_BYTES)
            return Reply(self.url(path), response.headers, b"", read(partial))

        try:
            reply = self._retrying(attempt)
            partial.replace(target)
            return reply
        finally:
            partial.unlink(missing_ok=True)

    def _retrying(self, attempt: Callable[[], T]) -> T:
        return retrying(self.retries.attempts, self.retries.backoff, self.budget.sleep)(attempt)

    def _send(
        self,
        path: str,
        headers: Mapping[str, str],
        sink: IO[bytes],
        limit: int,
        *,
        live: bool = False,
        paging: bool = False,
    ) -> httpx.Response:
        url = self.url(path)
        with transport_errors(url), self._http.stream("GET", url, headers=headers, extensions={"live": live}) as reply:
            if reply.status_code == 429:  # before its body, which may be slow or cut off
                self.budget.cool_down(self.retries.after_throttle)
            copy_body(reply, sink, limit)
        if not (reply.status_code == 304 and headers):
            sink.seek(0)
            self._raise_for_error(url, reply, sink.read(ERROR_PAGE_BYTES), paging)
        return reply

    def _raise_for_error(self, url: str, reply: httpx.Response, start: bytes, paging: bool) -> None:
        status = reply.status_code
        # A filing can quote any of these phrases, so a 200 is judged only if it is a web page.
        page = start if status != 200 or _WEB_PAGE.match(start) else b""
        if status == 429 or b"Request Rate Threshold Exceeded" in page:
            asked = reply.headers.get("retry-after", "")
            self.budget.cool_down(max(self.retries.after_throttle, min(int(asked), 3600) if asked.isdecimal() else 0))
            raise ThrottledError(
                "The SEC keeps limiting requests from this address. Stop other programs that use it, check that "
                "EDGAR_ASSETS_USER_AGENT has a real contact address, and try again in ten minutes."
            )
        if b"Undeclared Automated Tool" in page:  # second, because one throttle page says this too
            raise ConfigurationError(
                "The SEC refused the User-Agent. Set EDGAR_ASSETS_USER_AGENT to your name and a real contact address."
            )
        if (
            status in (404, 410)
            or re.search(rb"<Code>(AccessDenied|NoSuchKey)</Code>", page)
            or (paging and b"File Unavailable" in page)
        ):
            raise MissingAtSourceError(f"The SEC has no file at {url}.")
        if status == 403 and _OPTIONAL_PATHS.search(reply.url.path):
            raise RefusedError(f"The SEC answered 403 for {url}, and gave no reason.")
        if status == 503:
            self.budget.cool_down(self.retries.after_unavailable)
        if status != 200:
            raise BadReplyError(f"The SEC answered {status} for {url}.")

    def _wait_for_slot(self, request: httpx.Request) -> None:
        token = self.budget.acquire(live=request.extensions["live"])
        sent_at = time.monotonic()

        def trace(event: str, _: object) -> None:
            nonlocal sent_at
            if event.endswith(_SENT_OR_UNSENDABLE):
                self.budget.mark_sent(token)
                sent_at = time.monotonic()
            elif event.endswith("receive_response_headers.complete"):
                self.budget.mark_answered(token, time.monotonic() - sent_at)

        request.extensions["trace"] = trace


def http_client(address: str, agent: str, timeout: float) -> httpx.Client:
    return httpx.Client(
        headers={"User-Agent": agent.encode(), "Accept-Encoding": b"gzip, deflate"},  # type: ignore[arg-type]
        timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
        follow_redirects=True,
        max_redirects=3,
        trust_env=httpx.URL(address).host not in ("127.0.0.1", "localhost", "::1"),  # a proxy cannot reach loopback
    )


def copy_body(reply: httpx.Response, sink: IO[bytes], limit: int) -> None:
    for block in reply.iter_bytes():
        if sink.tell() + len(block) > limit:
            raise LimitError(f"{reply.url} holds more than {limit:,} bytes, which is the limit.")
        sink.write(block)


@contextmanager
def transport_errors(url: str) -> Iterator[None]:
    try:
        yield
    except httpx.HTTPError as error:
        raise BadReplyError(f"No whole reply from {url}: {str(error).rstrip('.') or type(error).__name__}.") from error
