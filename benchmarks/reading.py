"""The filing reader: speed beside its peers, splitting SGML, memory and time at scale, and fuzzing.

    python benchmarks/reading.py speed CORPUS --doc2dict PYTHON --edgartools PYTHON [--every 4]
    python benchmarks/reading.py split CORPUS --edgartools PYTHON
    python benchmarks/reading.py scale CORPUS [--megabytes 300]
    python benchmarks/reading.py fuzz CORPUS [--seconds 150]

CORPUS has `documents/NAME_FORM_YEAR.htm` and `submissions/`, plain or `.zst`. The peers' pins clash, so each PYTHON is
the interpreter of an environment with that peer and `zstandard`. Every measurement is the CPU time of one pass in a
fresh process, with the input already in memory.
"""

import argparse
import binascii
import io
import itertools
import json
import logging
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import zstandard

HEADER = b"<SEC-DOCUMENT>\nACCESSION NUMBER:\t0000000001-24-000001\nCONFORMED SUBMISSION TYPE:\t10-K\n"
HANG_SECONDS = 10


def load(path: Path) -> bytes:
    data = path.read_bytes()
    return zstandard.ZstdDecompressor().decompressobj().decompress(data) if path.suffix == ".zst" else data


def body(raw: bytes) -> bytes:
    inside = re.search(rb"(?s)<TEXT>\s*(?:<XBRL>\s*)?(.*?)(?:</XBRL>\s*)?</TEXT>", raw)
    return inside[1] if inside else raw


def reports(corpus: Path) -> list[Path]:
    return sorted(corpus.glob("documents/*_10-[KQ]_*.htm*"))


def reader(name: str) -> Callable[[bytes, str], object]:
    """Each reader does all that it can of markdown, Items, chunks and facts."""
    if name == "doc2dict":
        from doc2dict import flatten_dict, html2dict
        from doc2dict.mapping_dicts.sec_html_mapping_dicts import dict_10k_html

        return lambda raw, _: flatten_dict(html2dict(raw.decode(errors="replace"), dict_10k_html), format="markdown")
    if name == "edgartools":
        from edgar.documents import HTMLParser, ParserConfig

        def read(raw: bytes, form: str) -> object:
            document = HTMLParser(ParserConfig(form=form)).parse(raw.decode(errors="replace"))
            return document.to_markdown(), [section.text() for section in document.sections.values()]

        return read
    from edgar_assets import read_filing

    return read_filing


def splitter(name: str) -> Callable[[bytes], object]:
    """Each gives the header and every document's fields and undecoded body."""
    if name == "edgartools":
        from edgar.sgml import FilingSGML

        return lambda raw: FilingSGML.from_text(raw.decode(errors="replace"))
    from edgar_assets.filings.sgml.header import read_header
    from edgar_assets.filings.sgml.submission import split_submission

    return lambda raw: split_submission(raw, read_header(raw))


def measure(job: str, name: str, path: Path, every: int) -> dict[str, float]:
    """Runs in the fresh process."""
    logging.disable(logging.CRITICAL)
    sys.addaudithook(lambda event, _: sys.exit("A reader used the network.") if event == "socket.connect" else None)
    work: Callable[..., object]
    inputs: list[tuple[Any, ...]]
    if job == "speed":
        work, inputs = reader(name), [(body(load(p)), p.name.split("_")[1]) for p in reports(path)[::every]]
    elif job == "split":
        work, inputs = splitter(name), [(load(p),) for p in sorted(path.glob("submissions/*.txt*"))]
    else:
        work, inputs = reader(name), [(path.read_bytes(), "10-K")]
    size = seconds = 0.0
    for arguments in inputs:
        started = time.process_time()
        work(*arguments)
        size, seconds = size + len(arguments[0]) / 1e6, seconds + time.process_time() - started
    status = Path("/proc/self/status")  # unlike getrusage, it does not count the parent's peak
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return {"megabytes": size, "seconds": seconds, "peak": int(peak[1]) * 1024 / 1e6 if peak else float("nan")}


def in_fresh_process(python: str, job: str, name: str, path: Path, every: int = 1) -> dict[str, float]:
    command = [python, __file__, job, str(path), "--every", str(every), "--measure", name]
    result: dict[str, float] = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    return result


def compare(options: argparse.Namespace) -> None:
    pythons = {"edgar-assets": sys.executable, "doc2dict": options.doc2dict, "edgartools": options.edgartools}
    ours = 0.0
    for name, python in pythons.items():
        if python and (options.job, name) != ("split", "doc2dict"):
            result = in_fresh_process(python, options.job, name, options.corpus, options.every)
            rate = result["megabytes"] / result["seconds"]
            ours = ours or rate
            print(
                f"{name:13} {rate:8.1f} MB per CPU second on {result['megabytes']:.0f} MB; ours is {ours / rate:.1f}x"
            )
    if options.job == "split":
        check_archives(options.corpus)


def check_archives(corpus: Path) -> None:
    from edgar_assets.filings import payload, read_filing

    filings = map(read_filing, sorted(corpus.glob("submissions/*")))
    payloads = (payload(filing, each) for filing in filings for each in filing.documents if each.format == "binary")
    sound = [zipfile.ZipFile(io.BytesIO(data)).testzip() is None for data in payloads if data.startswith(b"PK")]
    print(f"{sum(sound)} of {len(sound)} decoded ZIP files pass their CRC")


def large_bodies(shape: str, corpus: Path, size: int) -> Iterator[bytes]:
    """The documents of a submission of about this many bytes."""
    html = (body(load(path)) for path in itertools.cycle(reports(corpus)))
    if shape == "reports and images":
        image = b"\xff\xd8\xff" + random.Random(0).randbytes(45 * 8000 - 3)
        lines = b"".join(binascii.b2a_uu(image[at : at + 45]) for at in range(0, len(image), 45))
        yield from itertools.chain.from_iterable((each, b"begin 644 a.jpg\n" + lines + b"\nend") for each in html)
    elif shape == "one HTML document":
        report = body(load(min(reports(corpus), key=lambda path: abs(path.stat().st_size - 100_000))))
        yield report * (size // len(report) + 1)
    elif shape == "one table":
        cell = b'<td style="padding:2px 1pt;text-align:right;vertical-align:bottom"><font size="2">%b</font></td>'
        row = b"<tr>" + cell % b"Holding %d" + (cell % b"$" + cell % b"%d" + cell % b"&#160;") * 2 + b"</tr>\n"
        yield b"<html><table>%b</table></html>" % b"".join(row % (n, n * 7, n * 13) for n in range(size // len(row)))
    else:
        fields = b"".join(b"<reportingPeriodAmount%d>%%(n)d.25</reportingPeriodAmount%d>\n" % (n, n) for n in range(40))
        record = b"<assets>\n" + fields + b"</assets>\n"
        records = b"".join(record % {b"n": n} for n in range(size // len(record)))
        yield b'<?xml version="1.0"?>\n<assetData>\n' + records + b"</assetData>"


def scale(options: argparse.Namespace) -> None:
    for shape in ("reports and images", "one HTML document", "one table", "one XML document"):
        results = []
        for size in (options.megabytes * 100_000, options.megabytes * 1_000_000):
            with tempfile.NamedTemporaryFile(suffix=".txt") as file:
                file.write(HEADER)
                for number, text in enumerate(large_bodies(shape, options.corpus, size), 1):
                    kind = b"EX-99" if number > 1 else b"10-K"
                    file.write(b"<DOCUMENT>\n<TYPE>%b\n<SEQUENCE>%d\n<TEXT>\n" % (kind, number))
                    file.writelines([text, b"\n</TEXT>\n</DOCUMENT>\n"])
                    if file.tell() >= size:
                        break
                file.write(b"</SEC-DOCUMENT>\n")
                file.flush()
                results.append(in_fresh_process(sys.executable, "scale", "edgar-assets", Path(file.name)))
        small, large = results
        print(
            f"{shape:19} {large['megabytes']:4.0f} MB in {large['seconds']:5.1f} s, "
            f"peak memory {large['peak'] / large['megabytes']:.1f}x its size; "
            f"{large['megabytes'] / small['megabytes']:.1f}x the input takes "
            f"{large['seconds'] / small['seconds']:.1f}x the time"
        )


def mutate(raw: bytes, chance: random.Random) -> bytes:
    tags = re.findall(rb"<[^<>]{1,300}>", raw) or [b"<"]
    odd = [
        b"<",
        b">",
        b'"',
        b"&#0;",
        b"&#x110000;",
        b"<!--",
        b"\0",
        b"\xff",
        b"<table>",
        b"<pre>",
        b"<PAGE>",
        b"\n",
        b"-",
    ]
    odd += [b"<td colspan=999999999 rowspan=99999>", b"<sup>", b"<ol><li>", b"9" * 5000, b"</table>", b"|", b"Item 7. "]
    data = bytearray(raw)
    for _ in range(chance.choice([1, 3, 10, 100])):
        at = chance.randrange(chance.choice([min(len(data), 1500), len(data)]) + 1)
        piece = chance.choice([b"", chance.choice(tags), chance.choice(odd), chance.randbytes(2)])
        repeats = chance.choice([1] * 30 + [50_000 // (len(piece) + 1)])
        data[at : at + chance.choice([0, 0, 1, 20, 300])] = piece * repeats
    return bytes(data)


def fuzz(options: argparse.Namespace) -> None:
    from edgar_assets import read_filing
    from edgar_assets.errors import FilingError

    def hang(*_: object) -> None:
        raise TimeoutError(f"no result in {HANG_SECONDS} s")

    signal.signal(signal.SIGALRM, hang)
    paths = [*options.corpus.glob("submissions/*"), *options.corpus.glob("documents/*")]
    seeds = [raw for raw in map(load, sorted(paths)) if len(raw) < 250_000]
    tried = refused = failed = 0
    while time.process_time() < options.seconds:
        chance = random.Random(tried := tried + 1)
        data = mutate(chance.choice(seeds), chance)
        signal.alarm(HANG_SECONDS)
        try:
            read_filing(data)
        except FilingError:
            refused += 1
        except Exception:  # an untyped error is what fuzzing looks for
            failed += 1
            logging.exception("Input %d", tried)
        signal.alarm(0)
    print(f"{tried:,} damaged filings: {refused:,} refused with a typed error, {failed} hangs or untyped errors")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["speed", "split", "scale", "fuzz"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--doc2dict", metavar="PYTHON")
    parser.add_argument("--edgartools", metavar="PYTHON")
    parser.add_argument("--every", type=int, default=4, help="read every Nth 10-K and 10-Q")
    parser.add_argument("--megabytes", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=150)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(options.job, options.measure, options.corpus, options.every)))
    else:
        {"speed": compare, "split": compare, "scale": scale, "fuzz": fuzz}[options.job](options)


if __name__ == "__main__":
    main()
