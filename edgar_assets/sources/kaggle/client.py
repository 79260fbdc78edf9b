"""Kaggle's own client, behind the few calls that we make.

It is `kagglesdk`, on which the `kaggle` package is built. That package signs in as it is imported, and hides a failed
upload.
"""

import base64
import hashlib
import os
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from edgar_assets.errors import BadReplyError, ConfigurationError, MissingAtSourceError, SourceError, ThrottledError
from edgar_assets.settings import Settings
from edgar_assets.sources.retries import retrying

try:
    import requests
    from kagglesdk import KaggleClient, KaggleEnv
    from kagglesdk.blobs.types import blob_api_service as blobs
    from kagglesdk.datasets.types import dataset_api_service as api
except ImportError:
    raise ConfigurationError("Kaggle needs the `kaggle` extra of edgar-assets: pip install '.[kaggle]'") from None

MAX_DOWNLOAD_BYTES = 8 << 30
TIMEOUT_SECONDS = 300

T = TypeVar("T")


@dataclass(frozen=True)
class RetryPolicy:
    attempts: int = 4
    backoff_seconds: float = 2
    poll_seconds: float = 2
    processing_seconds: float = 1800


@dataclass(frozen=True)
class Listing:
    """What Kaggle's page says of a dataset."""

    version: int
    title: str
    licence: str  # as Kaggle shows it
    description: str
    is_private: bool
    updated_at: datetime | None


class Kaggle(AbstractContextManager["Kaggle"]):
    def __init__(self, settings: Settings, retries: RetryPolicy | None = None) -> None:
        self.retries = retries or RetryPolicy()
        # The client finds a token or kaggle.json by itself, but not these.
        username, key = os.environ.get("KAGGLE_USERNAME"), os.environ.get("KAGGLE_KEY")
        self._client = KaggleClient(KaggleEnv.PROD, username=username, password=key, user_agent="edgar-assets")
        self._datasets = self._client.datasets.dataset_api_client
        http = self._client.__enter__().http_client()
        # It has no setting for either of these.
        http._endpoint = settings.kaggle_url or http._endpoint
        for scheme in ("http://", "https://"):
            http._session.mount(scheme, _TimeoutAdapter())

    def __exit__(self, *_: object) -> None:
        self._client.__exit__(None, None, None)

    def listing(self, slug: str) -> Listing:
        found = self._retrying(self._datasets.get_dataset, _request_for(slug, api.ApiGetDatasetRequest))
        updated_at = found.last_updated and found.last_updated.replace(tzinfo=found.last_updated.tzinfo or UTC)
        version = found.current_version_number
        return Listing(version, found.title, found.license_name, found.description, found.is_private, updated_at)

    def download(self, slug: str, version: int, target: Path, file_name: str | None = None) -> None:
        """A ZIP of the whole version, or one of its files."""
        request = _request_for(slug, api.ApiDownloadDatasetRequest, dataset_version_number=version, file_name=file_name)
        self._retrying(lambda request: _save(self._datasets.download_dataset(request), target), request)

    def upload(self, path: Path) -> str:
        """Returns the token by which a version names the file."""
        return self._retrying(self._upload, path)

    def create(self, slug: str, tokens: Sequence[str], *, title: str, description: str, licence: str) -> None:
        """A new dataset, which is private."""
        owner, name = slug.split("/")
        fields = {"title": title, "description": description, "license_name": licence, "is_private": True}
        request = _build(api.ApiCreateDatasetRequest, owner_slug=owner, slug=name, files=_files(tokens), **fields)
        _check_created(_call(self._datasets.create_dataset, request))

    def add_version(self, slug: str, tokens: Sequence[str], notes: str) -> None:
        """Never retried, since a reply that was lost would mean a second version."""
        body = _build(api.ApiCreateDatasetVersionRequestBody, version_notes=notes, files=_files(tokens))
        request = _request_for(slug, api.ApiCreateDatasetVersionRequest, body=body)
        _check_created(_call(self._datasets.create_dataset_version, request))

    def is_ready(self, slug: str, version: int) -> bool:
        """Wait while Kaggle processes that version. False if it failed."""
        request = _request_for(slug, api.ApiGetDatasetStatusRequest)
        deadline = time.monotonic() + self.retries.processing_seconds
        while time.monotonic() < deadline:
            try:
                status = self._retrying(self._datasets.get_dataset_status, request)
                if status.status.name in ("FAILED", "DELETED"):
                    return False
                if status.status.name == "READY" and self.listing(slug).version >= version:
                    return True
            except MissingAtSourceError:
                pass  # a new dataset takes a moment to appear
            time.sleep(self.retries.poll_seconds)
        raise SourceError(f"Kaggle is still processing version {version} of {slug}. Try again later.")

    def _upload(self, path: Path) -> str:
        fields = {"name": path.name, "content_length": path.stat().st_size}
        fields["last_modified_epoch_seconds"] = int(path.stat().st_mtime)
        request = _build(blobs.ApiStartBlobUploadRequest, type=blobs.ApiBlobType.DATASET, **fields)
        blob = self._client.blobs.blob_api_client.start_blob_upload(request)
        with path.open("rb") as file:
            requests.put(blob.create_url, data=file, timeout=TIMEOUT_SECONDS).raise_for_status()
        return str(blob.token)

    def _retrying(self, call: Callable[[Any], T], request: object) -> T:
        return retrying(self.retries.attempts, self.retries.backoff_seconds)(lambda: _call(call, request))


class _TimeoutAdapter(requests.adapters.HTTPAdapter):
    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        return super().send(request, *args, **options | {"timeout": TIMEOUT_SECONDS})


def _call(call: Callable[[Any], T], request: object) -> T:
    """Raises our errors in place of the client's, whose text can hold a signed address."""
    try:
        return call(request)
    except requests.RequestException as error:
        if isinstance(error, requests.HTTPError) and error.response is not None:
            raise _error_for(error.response) from None
        raise BadReplyError(f"Kaggle cannot be reached ({type(error).__name__}).") from None
    except (ValueError, TypeError, KeyError):
        raise SourceError("Kaggle's reply cannot be read.") from None


def _error_for(response: requests.Response) -> Exception:
    """The code can be in the body of an HTTP 200."""
    try:
        body = response.json()
        code, message = int(body["code"]), str(body["message"])
    except (ValueError, TypeError, KeyError):
        code, message = response.status_code, response.reason
    answer = f"Kaggle answered {code}: {message.rstrip('.')}."
    if code == 401:
        return ConfigurationError(f"{answer} Set KAGGLE_API_TOKEN, or KAGGLE_USERNAME and KAGGLE_KEY.")
    if code in (403, 404):
        return MissingAtSourceError(f"{answer} It does not exist, or these credentials do not reach it.")
    if code == 429:
        return ThrottledError(answer)
    return BadReplyError(answer) if code >= 500 else SourceError(answer)


def _check_created(reply: Any) -> None:
    if reply.error or reply.status.lower() == "error":
        raise SourceError(f"Kaggle refused the upload: {reply.error or 'it gave no reason'}")


def _save(response: requests.Response, target: Path) -> None:
    md5 = hashlib.md5(usedforsecurity=False)
    with response, target.open("wb") as file:
        for piece in response.iter_content(1 << 20):
            md5.update(piece)
            file.write(piece)
            if max(file.tell(), int(response.headers.get("content-length", 0))) > MAX_DOWNLOAD_BYTES:
                raise SourceError(f"The download is over the limit of {MAX_DOWNLOAD_BYTES >> 30} GB.")
    stated = response.headers.get("x-goog-hash", "")
    is_checkable = "md5=" in stated and "content-encoding" not in response.headers
    if is_checkable and f"md5={base64.b64encode(md5.digest()).decode()}" not in stated:
        raise BadReplyError("The download does not match its checksum.")


def _request_for(slug: str, kind: type, **fields: object) -> Any:
    owner, name = slug.split("/")
    return _build(kind, owner_slug=owner, dataset_slug=name, **fields)


def _files(tokens: Sequence[str]) -> list[Any]:
    return [_build(api.ApiDatasetNewFile, token=token) for token in tokens]


def _build(kind: type, **fields: object) -> Any:
    request = kind()
    for name, value in fields.items():
        setattr(request, name, value)
    return request
