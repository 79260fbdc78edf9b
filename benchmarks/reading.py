"""The filing reader: its speed beside its peers, its time and memory on huge filings, and fuzzing."""

import binascii
import io
import random
import re
import signal
import time
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.folder import Report, sgml_document
from benchmarks.peers import OURS, one_pass, title
from benchmarks.report import figure, table, tally
from edgar_assets import read_filing
from edgar_assets.errors import FilingError
from edgar_assets.filings import payload

HEADER = b"<SEC-DOCUMENT>\nACCESSION NUMBER:\t0000000001-24-000001\nCONFORMED SUBMISSION TYPE:\t10-K\n"
HANG_SECONDS = 10
DAMAGE = (
    *b'< > " &#0; &#x110000; <!-- \0 \xff - | <table> </table> <pre> <PAGE> <sup> <ol><li>'.split(),
    *(b"\n", b"Item 7. ", b"9" * 5000, b"<td colspan=999999999 rowspan=99999>"),
)


def speed(bench: Bench) -> str:
    """Reports are spread through the folder, since the slowest peer would take minutes on them all."""
    reports = bench.reports[:: len(bench.reports) // bench.size(18, quick=2) or 1]
    return _race(bench, "read", [report.path for report in reports], "reports", ("doc2dict", "edgartools"))


def splitting(bench: Bench) -> str:
    submissions = bench.some(bench.contents.submissions, "complete submission")
    return _race(bench, "split", [each.path for each in submissions], "submissions", ("edgartools",))


def _race(bench: Bench, job: str, files: list[Path], what: str, peers: tuple[str, ...]) -> str:
    passes = {name: one_pass(name, job, files) for name in (OURS, *peers * bench.has_peers)}
    ours = passes[OURS]
    rows = (
        [title(name), figure(each.rate), "" if name == OURS else figure(ours.rate / each.rate)]
        for name, each in passes.items()
    )
    return table([f"{len(files)} {what}, {figure(ours.megabytes)} MB", "MB a CPU second", "Times slower"], rows)


def reports_and_images(reports: list[Report], size: int) -> Iterator[bytes]:
    image = b"\xff\xd8\xff" + random.Random(0).randbytes(45 * 8000 - 3)
    lines = b"".join(binascii.b2a_uu(image[at : at + 45]) for at in range(0, len(image), 45))
    for report in cycle(reports):
        yield report.path.read_bytes()
        yield b"begin 644 a.jpg\n" + lines + b"\nend"


def one_html_document(reports: list[Report], size: int) -> Iterator[bytes]:
    usual = sorted((report.path for report in reports), key=lambda path: path.stat().st_size)[len(reports) // 2]
    yield usual.read_bytes() * (size // usual.stat().st_size + 1)


def prose(reports: list[Report], size: int) -> Iterator[bytes]:
    """One curly quote makes Python keep two bytes for every character, so this is the worst case for memory."""
    sentence = "We make and sell things, and the Company’s results depend on what buyers will pay. ".encode()
    paragraph = b"<p>Note %d. " + sentence * 8 + b"\n"
    yield b"<html>%b</html>" % b"".join(paragraph % n for n in range(size // len(paragraph) + 1))


def one_table(reports: list[Report], size: int) -> Iterator[bytes]:
    cell = b'<td style="padding:2px 1pt;text-align:right;vertical-align:bottom"><font size="2">%b</font></td>'
    row = b"<tr>" + cell % b"Holding %d" + (cell % b"$" + cell % b"%d" + cell % b"&#160;") * 2 + b"</tr>\n"
    yield b"<html><table>%b</table></html>" % b"".join(row % (n, n * 7, n * 13) for n in range(size // len(row)))


def one_xml_document(reports: list[Report], size: int) -> Iterator[bytes]:
    fields = b"".join(b"<reportingPeriodAmount%d>%%(n)d.25</reportingPeriodAmount%d>\n" % (n, n) for n in range(40))
    record = b"<assets>\n" + fields + b"</assets>\n"
    records = b"".join(record % {b"n": n} for n in range(size // len(record)))
    yield b'<?xml version="1.0"?>\n<assetData>\n' + records + b"</assetData>"


SHAPES = {
    "Real reports and images": reports_and_images,
    "One HTML document": one_html_document,
    "One document of bare prose": prose,
    "One table": one_table,
    "One XML document": one_xml_document,
}


def huge(bench: Bench) -> str:
    size, rows = bench.size(300_000_000, quick=1_000_000), []
    with bench.workspace() as work:
        for name, shape in SHAPES.items():
            files = (_submission(work / "huge.txt", shape(bench.reports, each), each) for each in (size // 10, size))
            tenth, whole = (one_pass(OURS, "read", [file], watch=True) for file in files)
            memory, slowing = whole.peak_mb / whole.megabytes, tenth.rate / whole.rate
            rows.append([name, figure(whole.cpu_seconds), figure(memory), figure(slowing)])
    holding = f"A submission of {size // 10**6} MB, holding"
    return table([holding, "CPU seconds", "Peak memory over size", "Time a byte, over that at a tenth"], rows)


def _submission(path: Path, bodies: Iterator[bytes], size: int) -> Path:
    with path.open("wb") as file:
        file.write(HEADER)
        for sequence, body in enumerate(bodies, 1):
            file.write(sgml_document("10-K" if sequence == 1 else "EX-99", sequence, body))
            if file.tell() >= size:
                break
        file.write(b"</SEC-DOCUMENT>\n")
    return path


def robustness(bench: Bench) -> str:
    paths = bench.some(bench.contents.filings, "filing")
    smallest = sorted(paths, key=lambda path: path.stat().st_size)[: len(paths) // 2 + 1]
    fuzzed = _fuzz([path.read_bytes() for path in smallest], seconds=bench.size(20, quick=0.5))
    archives = [zipfile.ZipFile(io.BytesIO(data)).testzip() is None for data in _zip_files(paths)]
    rows = [
        ["Decoded ZIP files that pass their CRC", tally(archives)],
        ["Damaged filings that hang or raise an untyped error", f"{fuzzed['faults']} of {fuzzed.total():,}"],
    ]
    return table(["Check", "Result"], rows)


def _zip_files(paths: list[Path]) -> Iterator[bytes]:
    for filing in (read_filing(raw) for raw in map(Path.read_bytes, paths) if b".zip" in raw or b".xlsx" in raw):
        payloads = (payload(filing, document) for document in filing.documents if document.format == "binary")
        yield from (data for data in payloads if data.startswith(b"PK"))


def _fuzz(seeds: list[bytes], seconds: float) -> Counter[str]:
    def hang(*_: object) -> None:
        raise TimeoutError(f"no result in {HANG_SECONDS} s of CPU")

    signal.signal(signal.SIGPROF, hang)
    outcomes, until = Counter[str](), time.process_time() + seconds
    while time.process_time() < until:
        chance = random.Random(number := outcomes.total())
        damaged = _damaged(chance.choice(seeds), chance)
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        try:
            read_filing(damaged)
            outcomes["read"] += 1
        except FilingError:
            outcomes["refused"] += 1
        except Exception as error:  # noqa: BLE001  # what fuzzing looks for
            outcomes["faults"] += 1
            print(f"Damaged filing {number}: {error!r}")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return outcomes


def _damaged(raw: bytes, chance: random.Random) -> bytes:
    """Half of the damage is near the start, where the header is."""
    tags, data = re.findall(rb"<[^<>]{1,300}>", raw) or [b"<"], bytearray(raw)
    for _ in range(chance.choice([1, 3, 10, 100])):
        at = chance.randrange(chance.choice([min(len(data), 1500), len(data)]) + 1)
        piece = chance.choice([b"", chance.choice(tags), chance.choice(DAMAGE), chance.randbytes(2)])
        repeats = chance.choice([1] * 30 + [50_000 // (len(piece) + 1)])
        data[at : at + chance.choice([0, 0, 1, 20, 300])] = piece * repeats
    return bytes(data)
