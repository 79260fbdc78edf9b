"""What the benchmarks share: the user's filings, and the datasets built from them in one scratch folder."""

import csv
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from benchmarks.folder import Contents, Report, survey
from benchmarks.measure import Cost, edgar_assets
from benchmarks.report import LeftOutError
from edgar_assets.settings import Settings
from edgar_assets.store import Store

T = TypeVar("T")

with Path(__file__).with_name("search_questions.csv").open(newline="") as file:
    QUESTIONS = list(csv.DictReader(file))

TIMES = 10  # the large dataset is this many times the usual one, and that this many times the small one
VECTOR_CACHE = "cache/vectors.sqlite"


@dataclass
class Bench:
    folder: Path
    scratch: Path
    manifest: Path | None = None
    is_quick: bool = False
    has_peers: bool = True
    by_cpu_time: bool = False

    def size(self, full: T, *, quick: T) -> T:
        return quick if self.is_quick else full

    @cached_property
    def contents(self) -> Contents:
        shutil.rmtree(self.scratch / "unpacked", ignore_errors=True)
        return survey(self.folder, self.manifest, self.scratch / "unpacked", most=1000)

    def some(self, things: list[T], what: str) -> list[T]:
        """All of them or, in a quick run, a few from all through the list."""
        if not things:
            raise LeftOutError(f"the folder has no {what}")
        return self.size(things, quick=things[:: -(-len(things) // 6)])

    @property
    def reports(self) -> list[Report]:
        return self.some(self.contents.reports, "10-K or 10-Q in HTML")

    @property
    def usual_reports(self) -> list[Report]:
        """Those that the search questions ask about come first, then other 10-Ks."""
        asked = {question["accession"] for question in QUESTIONS}
        ranked = sorted(self.reports, key=lambda report: (report.accession not in asked, report.form))
        return ranked[: self.size(30, quick=2)]

    @property
    def small_files(self) -> Path:
        return self.kept("small-files", partial(write_submissions, self.usual_reports[::-TIMES]))

    @property
    def large_files(self) -> Path:
        copies = (report.copy(n) for n in range(self.size(TIMES, quick=2)) for report in self.usual_reports)
        return self.kept("large-files", partial(write_submissions, copies))

    @property
    def usual(self) -> Path:
        """A dataset of the usual reports, through every stage. The model runs here and for no other dataset."""

        def build(home: Path) -> None:
            files = self.kept("usual-files", partial(write_submissions, self.usual_reports))
            edgar_assets("ingest", files, home=self.with_vectors(home))
            shutil.copyfile(home / VECTOR_CACHE, self.scratch / "vectors.sqlite")

        return self.kept("usual", build)

    @property
    def small(self) -> Path:
        """A tenth of the usual reports."""
        return self.kept("small", lambda home: self.ingest_again(self.small_files, home))

    @property
    def large(self) -> Path:
        """The usual reports, each as filed by ten companies."""
        return self.kept("large", lambda home: self.ingest_again(self.large_files, home))

    @property
    def whole(self) -> Path:
        """Every filing and companyfacts file of the folder, with no vectors."""

        def build(home: Path) -> None:
            files = [
                *self.some(self.contents.filings, "filing"),
                *self.contents.companyfacts[: self.size(None, quick=1)],
            ]
            manifest = ["--manifest", self.manifest] if self.manifest else []
            edgar_assets("ingest", *files, *manifest, "--skip", "embeddings", home=home, statuses=(0, 1))

        return self.kept("whole", build)

    def ingest_again(self, files: Path, home: Path) -> Cost:
        """Ingest copies of the usual reports, whose vectors all come from the cache."""
        self.usual  # noqa: B018  # building it fills the cache
        return edgar_assets("ingest", files, home=self.with_vectors(home))

    def with_vectors(self, home: Path) -> Path:
        """A new data folder, whose cache holds the vectors that have been made so far."""
        if (vectors := self.scratch / "vectors.sqlite").exists():
            (home / VECTOR_CACHE).parent.mkdir(parents=True)
            shutil.copyfile(vectors, home / VECTOR_CACHE)
        return home

    def kept(self, name: str, build: Callable[[Path], object]) -> Path:
        """A folder that is built once."""
        if not ((self.scratch / name).exists() and (self.scratch / f"{name}.built").exists()):
            with self.building(name) as folder:
                build(folder)
        return self.scratch / name

    @contextmanager
    def building(self, name: str) -> Iterator[Path]:
        """An empty folder. It is marked when whole, so that one which was cut short is built again."""
        folder, mark = self.scratch / name, self.scratch / f"{name}.built"
        mark.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        yield folder
        mark.touch()

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.scratch, prefix="work-") as folder:
            yield Path(folder)

    @contextmanager
    def copy_of(self, home: Path) -> Iterator[Path]:
        with self.workspace() as work:
            yield Path(shutil.copytree(home, work / "data", symlinks=True))


def open_store(home: Path, **settings: object) -> Store:
    return Store(Settings(home=home, **settings), create=True)


def write_submissions(reports: Iterable[Report], folder: Path) -> None:
    for report in reports:
        (folder / f"{report.accession}.txt").write_bytes(report.submission())
