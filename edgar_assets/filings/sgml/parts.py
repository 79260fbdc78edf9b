"""Where each DOCUMENT of a submission lies. Nothing is copied or decoded."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from edgar_assets.errors import TruncatedFilingError
from edgar_assets.filings.encoding import decode_text

_OPENING = re.compile(rb"((?:\s*<(?!TEXT>|/DOCUMENT>)[^\r\n]*+(?:\s++[^<\s][^\r\n]*+)*+)*+)\s*+<(TEXT|/DOCUMENT)>")
_FIELD = re.compile(r"<(TYPE|SEQUENCE|FILENAME|DESCRIPTION)>([^\r\n]*)")
_WRAPPER = re.compile(rb"\s*<(XBRL|XML|PDF|JSON)>\s*")
_LINE_END = re.compile(rb"[ \t]*(?:\r\n?|\n)")
_END = re.compile(rb"</TEXT>\s*</DOCUMENT>")


class Part(NamedTuple):
    sequence: int
    type: str
    filename: str | None
    description: str | None
    start: int  # of the body, inside TEXT and any XBRL, XML or PDF wrapper
    end: int
    has_text: bool = True  # a correction lists its documents without their text


def find_parts(raw: bytes) -> Iterator[Part]:
    position = count = 0
    while (position := raw.find(b"<DOCUMENT>", position)) >= 0:
        count += 1
        opening = _OPENING.match(raw, position + len(b"<DOCUMENT>"))
        if not opening:
            raise TruncatedFilingError(f"The submission is cut off at the start of document {count}.")
        fields = {name: value.strip() for name, value in _FIELD.findall(decode_text(opening[1]))}
        start = end = position = opening.end()
        if opening[2] == b"TEXT":
            closing = _END.search(raw, start)
            if not closing:
                name = fields.get("FILENAME") or fields.get("TYPE") or "unnamed"
                raise TruncatedFilingError(f"The submission is cut off inside document {count} ({name}).")
            start, end = _unwrapped(raw, start, closing.start())
            position = closing.end()
        sequence = fields.get("SEQUENCE", "")
        yield Part(
            int(sequence) if sequence.isdecimal() and len(sequence) < 9 else count,
            fields.get("TYPE", ""),
            fields.get("FILENAME") or None,
            fields.get("DESCRIPTION") or None,
            start,
            end,
            has_text=opening[2] == b"TEXT",
        )


def _unwrapped(raw: bytes, start: int, end: int) -> tuple[int, int]:
    if wrapper := _WRAPPER.match(raw, start, end):
        closing = raw.rfind(b"</%b>" % wrapper[1], wrapper.end(), end)
        return wrapper.end(), closing if closing >= 0 else end
    line_end = _LINE_END.match(raw, start, end)
    return line_end.end() if line_end else start, end
