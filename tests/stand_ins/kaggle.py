"""Kaggle on loopback: its calls, its redirects and blob uploads, slow processing, and errors inside an HTTP 200."""

import base64
import hashlib
import io
import json
import zipfile
from dataclasses import dataclass, field

import pytest

from edgar_assets.demo.loopback import Reply, listening
from edgar_assets.sources.kaggle.client import RetryPolicy

TOKEN = "KGAT_planted_kaggle_token"
QUICK_RETRIES = RetryPolicy(backoff_seconds=0, poll_seconds=0, processing_seconds=20)


@dataclass
class Version:
    files: dict
    day: str
    notes: str = ""
    polls_left: int = 0  # until it is processed
    outcome: str = "READY"


@dataclass
class Dataset:
    title: str = "An invented dataset"
    licence: str = "CC0: Public Domain"
    description: str = ""
    is_private: bool = False
    versions: list = field(default_factory=list)


@dataclass
class KaggleStandIn:
    url: str = ""
    datasets: dict = field(default_factory=dict)
    faults: dict = field(default_factory=dict)  # by call, the replies to give first
    outcome: str = "READY"  # of the versions that are uploaded
    calls: list = field(default_factory=list)
    blobs: list = field(default_factory=list)  # [name, bytes]

    def release(self, slug, files, day="2025-03-01", **about):
        files = {name: body.encode() if isinstance(body, str) else body for name, body in files.items()}
        self.datasets.setdefault(slug, Dataset(**about)).versions.append(Version(files, day))

    def __call__(self, request):
        _, kind, *rest = request.path.split("/")
        call = rest[-1] if kind == "v1" else kind
        self.calls.append(call)
        if self.faults.get(call):
            return self.faults[call].pop(0)
        if kind == "put":
            self.blobs[int(rest[0])][1] = request.body
            return Reply()
        if kind == "get":
            return self._bytes(**request.query)
        accepted = (f"Bearer {TOKEN}", "Basic " + base64.b64encode(f"someone:{TOKEN}".encode()).decode())
        if request.headers["Authorization"] not in accepted:
            return reply({"code": 401, "message": "Unauthenticated"}, 401)
        body = json.loads(request.body)
        if call == "StartBlobUpload":
            self.blobs.append([body["name"], None])
            return reply({"token": str(len(self.blobs) - 1), "createUrl": f"{self.url}/put/{len(self.blobs) - 1}"})
        slug = f"{body['ownerSlug']}/{body.get('datasetSlug') or body['slug']}"
        if call == "CreateDataset":
            if slug in self.datasets:
                return reply({"status": "error", "error": "The slug is already in use."})
            self.datasets[slug] = Dataset(body["title"], body["licenseName"], body["description"], body["isPrivate"])
            return self._new_version(slug, body)
        if slug not in self.datasets:
            return reply({"code": 403, "message": "Permission 'datasets.get' was denied"}, 403)
        if call == "CreateDatasetVersion":
            return self._new_version(slug, body["body"])
        return self._read(call, slug, body)

    def _read(self, call, slug, body):
        dataset = self.datasets[slug]
        latest = dataset.versions[-1]
        if call == "GetDatasetStatus":
            latest.polls_left -= 1
            return reply({"status": "BLOBS_RECEIVED" if latest.polls_left >= 0 else latest.outcome})
        if call == "DownloadDataset":
            number, name = body.get("datasetVersionNumber", len(dataset.versions)), body.get("fileName", "")
            if name and name not in dataset.versions[number - 1].files:
                return reply({"code": 404, "message": "Not found"}, 404)
            return Reply(status=302, headers={"Location": f"{self.url}/get?slug={slug}&number={number}&name={name}"})
        assert call == "GetDataset"
        about = {"ref": slug, "title": dataset.title, "licenseName": dataset.licence, "isPrivate": dataset.is_private}
        about |= {"currentVersionNumber": len(dataset.versions), "lastUpdated": f"{latest.day}T12:00:00.123Z"}
        return reply(about | {"description": dataset.description})

    def _bytes(self, slug, number, name=None):
        files = self.datasets[slug].versions[int(number) - 1].files
        body = files[name] if name else zipped(files, 2000 + int(number))  # the same files give another ZIP
        md5 = base64.b64encode(hashlib.md5(body).digest()).decode()
        return Reply(body, content_type="application/octet-stream", headers={"x-goog-hash": f"crc32c=AA==,md5={md5}"})

    def _new_version(self, slug, body):
        if len(body["files"]) > 50:
            return reply({"status": "error", "error": "A dataset may have 50 files at its top level."})
        files = {}
        for name, blob in (self.blobs[int(file["token"])] for file in body["files"]):
            if name.endswith(".zip"):
                with zipfile.ZipFile(io.BytesIO(blob)) as archive:
                    files |= {member: archive.read(member) for member in archive.namelist()}
            else:
                files[name] = blob
        self.datasets[slug].versions.append(Version(files, "2025-06-01", body.get("versionNotes", ""), 2, self.outcome))
        return reply({"ref": slug, "status": "Ok"})


def zipped(files, year=2025):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, body in files.items():
            archive.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), body, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def reply(body, status=200):
    return Reply(json.dumps(body).encode(), status, "application/json")


@pytest.fixture
def kaggle(monkeypatch):
    """The stand-in, which the settings and any command point at before a token is set."""
    stand_in = KaggleStandIn()
    with listening(stand_in) as stand_in.url:
        monkeypatch.setenv("EDGAR_ASSETS_KAGGLE_URL", stand_in.url)
        monkeypatch.setenv("KAGGLE_API_TOKEN", TOKEN)
        yield stand_in
