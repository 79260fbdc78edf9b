"""The client of the model server: retries, one pause for all threads when it is busy, and readable errors."""

import re
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

import openai

from spid.errors import DefinitionError, ModelServerError

T = TypeVar("T")

ATTEMPTS = 8
LONGEST_PAUSE = 120.0
_NEVER_SENT = ("ConnectError", "ConnectTimeout")  # errors of the HTTP library inside openai
_GATEWAY_ERRORS = (502, 504, 520, 524)  # a gateway's; with any other, the server itself declined or failed
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class TooLongError(ModelServerError):
    """The request does not fit the model's context."""


class NotFoundError(ModelServerError):
    """The server does not have what was asked for."""


class Server:
    first_pause = 1.0  # seconds

    def __init__(self) -> None:
        """Connects to OPENAI_BASE_URL, or to OpenAI itself."""
        try:
            self.client = openai.OpenAI(max_retries=0)  # its own retries would wait for an exhausted quota too
        except openai.OpenAIError:
            raise DefinitionError(
                "The openai backend needs OPENAI_API_KEY; any value does for a local server."
            ) from None
        self._not_before = 0.0

    def call(
        self, request: Callable[[], T], attempts: int = ATTEMPTS, if_lost: Callable[[str], None] = lambda _: None
    ) -> T:
        """Repeats a request that failed for a transient reason.

        `if_lost` is told the problem with each attempt that the server may have worked on without giving its answer.
        """
        for attempt in range(attempts):
            while (wait := self._not_before - time.monotonic()) > 0:
                time.sleep(wait)
            pause = self.first_pause * 2**attempt
            try:
                return request()
            except openai.APIConnectionError as error:
                problem = f"Cannot reach the model server at {self.client.base_url.host}. Check OPENAI_BASE_URL."
                is_timeout = isinstance(error, openai.APITimeoutError)
                if type(error.__cause__).__name__ not in _NEVER_SENT:
                    problem = f"The model server {'did not answer in time' if is_timeout else 'broke the connection'}."
                    if_lost(problem)
                if is_timeout or attempt >= 2:
                    break
            except openai.APIStatusError as error:
                problem = self._describe(error)
                if error.status_code == 400 and re.search("context[ _](?:length|size|window)", problem):
                    raise TooLongError(problem) from None
                if error.status_code == 404:
                    raise NotFoundError(problem) from None
                if error.status_code in _GATEWAY_ERRORS:
                    if_lost(problem)
                is_transient = error.status_code in (408, 409, 429) or error.status_code >= 500
                if not is_transient or "insufficient_quota" in (error.code, error.type):
                    break
                pause = _retry_after(error.response.headers) or pause
            self._pause(pause)
        raise ModelServerError(problem)

    def note_limits(self, headers: Mapping[str, str], tokens: int) -> None:
        """Pauses before the limit is hit, if another request of this size would hit it."""
        for kind, needed in (("requests", 1), ("tokens", tokens)):
            remaining = headers.get(f"x-ratelimit-remaining-{kind}", "")
            if remaining.isdecimal() and int(remaining) < needed:
                parts = re.findall(r"(\d+(?:\.\d+)?)(ms|s|m|h)", headers.get(f"x-ratelimit-reset-{kind}", ""))
                self._pause(sum(float(number) * _SECONDS[unit] for number, unit in parts))

    def _pause(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + min(seconds, LONGEST_PAUSE))

    def _describe(self, error: openai.APIStatusError) -> str:
        detail = str(error.body.get("message", "") if isinstance(error.body, dict) else "")
        if error.status_code == 401:  # its message repeats part of the key
            detail = "Check OPENAI_API_KEY."
        detail = detail.replace(self.client.api_key, "***") if len(self.client.api_key) > 8 else detail
        return (
            f"The model server answered {error.status_code} ({error.code or error.type or 'no code'}). {detail[:300]}"
        )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    return None
