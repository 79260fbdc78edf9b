"""Find the byte range of each DOCUMENT of a submission, without copying it, and decode one that is UU-encoded."""

import binascii
import io
import re
from typing import NamedTuple

import stringzilla

from edgar_assets.errors import FilingError, TruncatedFilingError
from edgar_assets.filings.encoding import decode_text

_OPENING = re.compile(
    rb"<DOCUMENT>(?P<fields>[^<]*+(?>(?:<(?!TEXT>|/?DOCUMENT>)[^<]*+){0,100}))"
    rb"(?:(?P<end></DOCUMENT>)|<TEXT>(?:\s*<(?P<wrapper>XBRL|XML|PDF|JSON)>\s*|[ \t]*(?:\r\n?|\n))?)"
)
_FIELD = re.compile(r"<([A-Z]++)>[ \t]*+([^\r\n]*\S)")
_USUAL_CLOSING = b"</TEXT>\n</DOCUMENT>"
_NEXT_DOCUMENT = re.compile(rb"<DOCUMENT>\s*<TYPE>")
UU_BEGIN = re.compile(rb"\s*begin [0-7]{3,4} [^\r\n]*(?:\r\n?|\n)")
_LINE = re.compile(rb"[^\r\n]+")


class SgmlPart(NamedTuple):
    sequence: int
    type: str
    filename: str | None
    description: str | None
    start: int  # of the body, inside TEXT and any XBRL, XML or PDF wrapper
    end: int
    has_text: bool = True  # a correction lists its documents without their text


def find_parts(raw: bytes) -> list[SgmlPart]:
    openings: list[bytes] = []
    bodies: list[tuple[int, int, bool]] = []
    position = 0
    while (position := raw.find(b"<DOCUMENT>", position)) >= 0:
        if not (opening := _OPENING.match(raw, position)):
            raise TruncatedFilingError(f"The submission is cut off at the start of document {len(bodies) + 1}.")
        opening_fields, has_ended, wrapper = opening.groups()
        start = end = position = opening.end()
        if not has_ended:
            if not (closing := _closing(raw, start)):
                raise TruncatedFilingError(f"The submission is cut off inside document {len(bodies) + 1}.")
            end, position = closing
            if wrapper and (wrapper_end := raw.rfind(b"</%b>" % wrapper, start, end)) >= 0:
                end = wrapper_end
        openings.append(opening_fields)
        bodies.append((start, end, not has_ended))
    parts: list[SgmlPart] = []
    for text, body in zip(decode_text(b"<DOCUMENT>".join(openings)).split("<DOCUMENT>"), bodies, strict=False):
        fields = dict(_FIELD.findall(text))
        sequence = fields.get("SEQUENCE", "")
        number = int(sequence) if sequence.isdecimal() and len(sequence) < 9 else len(parts) + 1
        parts.append(SgmlPart(number, fields.get("TYPE", ""), fields.get("FILENAME"), fields.get("DESCRIPTION"), *body))
    return parts


def _closing(raw: bytes, start: int) -> tuple[int, int] | None:
    """Where </TEXT> starts and </DOCUMENT> ends, unless the next document or the end of the file comes first."""
    while (at := stringzilla.find(raw, b"DOCUMENT>", start)) >= 0:
        if raw.endswith(_USUAL_CLOSING, start, end := at + len(b"DOCUMENT>")):
            return end - len(_USUAL_CLOSING), end
        if raw.startswith(b"</", at - 2):
            text_end = raw.rfind(b"</TEXT>", max(start, at - 4096), at)
            if text_end >= 0 and not raw[text_end + len(b"</TEXT>") : at - 2].strip():
                return text_end, end
        elif _NEXT_DOCUMENT.match(raw, at - 1):
            break
        start = at + 1
    return None


def uu_decode(raw: bytes, start: int, end: int) -> bytes:
    """Decode the lines from `start`, just after the `begin` line, trusting each line's length byte.

    EDGAR strips trailing spaces, leaves junk in the padding of a short line, and may double a leading dot.
    """
    decoded = io.BytesIO()
    for match in _LINE.finditer(raw, start, end):
        line = match[0]
        if line.rstrip() == b"end":
            break
        length = (line[0] - 32) & 63
        width = 1 + (length + 2) // 3 * 4
        if line.startswith(b"..") and len(line) != width:
            line = line[1:]
        whole_groups = bytes([32 + (length + 2) // 3 * 3]) + line[1:width]
        try:
            decoded.write(binascii.a2b_uu(whole_groups)[:length])
        except binascii.Error as error:
            raise FilingError(f"A UU-encoded document is damaged at byte {match.start():,}.") from error
    return decoded.getvalue()
