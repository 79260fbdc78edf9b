"""Decompress stored bytes, and decode bytes to text."""

import gzip
import io
import zlib
from collections.abc import Iterator

import zstandard
from charset_normalizer import from_bytes

from edgar_assets.errors import FilingError, LimitError, TruncatedFilingError
from edgar_assets.filings.limits import MAX_FILING_BYTES

_GZIP = b"\x1f\x8b"
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def decode_text(data: bytes) -> str:
    """Read UTF-8, UTF-16 with its byte order mark, Windows-1252 or Latin-1."""
    # Sampling one character leaves validity alone to decide: tables of figures look like noise to the detector.
    matches = from_bytes(
        data, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    return str(matches.best())


def decompress(data: bytes, limit: int = MAX_FILING_BYTES) -> bytes:
    """Undo gzip or Zstandard compression; any other bytes come back as they are."""
    if not data.startswith((_GZIP, _ZSTANDARD)):
        check_size(len(data), limit)
        return data
    plain = io.BytesIO()
    try:
        for block in _gunzip(data) if data.startswith(_GZIP) else _unzstd(data):
            check_size(plain.tell() + len(block), limit)
            plain.write(block)
    except EOFError as error:
        raise TruncatedFilingError("The compressed file is cut off before its end.") from error
    except (gzip.BadGzipFile, zlib.error, zstandard.ZstdError) as error:
        raise FilingError(f"The compressed file is damaged: {error}") from error
    return plain.getvalue()


def check_size(size: int, limit: int = MAX_FILING_BYTES) -> None:
    if size > limit:
        raise LimitError(f"The file holds more than {limit:,} bytes, which is the limit.")


def _gunzip(data: bytes) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        while block := stream.read(1 << 22):
            yield block


def _unzstd(data: bytes) -> Iterator[bytes]:
    # The library's stream reader cannot tell a cut-off frame from a whole one. Four bytes can stand for 128 KB, so
    # small steps keep a refusal from overshooting the limit by much.
    step, position = 4096, 0
    decompressor = zstandard.ZstdDecompressor()
    while position < len(data):
        frame = decompressor.decompressobj()
        while not frame.eof:
            if position >= len(data):
                raise EOFError
            yield frame.decompress(data[position : position + step])
            position = min(position + step, len(data))
        position -= len(frame.unused_data)
