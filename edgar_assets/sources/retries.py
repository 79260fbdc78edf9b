"""How the clients of outside services retry a request."""

import time
from collections.abc import Callable

import tenacity

from edgar_assets.errors import BadReplyError, ThrottledError


def retrying(attempts: int, backoff_seconds: float, sleep: Callable[[float], None] = time.sleep) -> tenacity.Retrying:
    """Retries a bad reply and throttling, with pauses that double, and then raises the last error."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((BadReplyError, ThrottledError)),
        stop=tenacity.stop_after_attempt(attempts),
        wait=tenacity.wait_exponential(multiplier=backoff_seconds),
        sleep=sleep,
        reraise=True,
    )
