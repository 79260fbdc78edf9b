"""UU-encoded payloads, as EDGAR writes them."""

import binascii
import io
import re

from edgar_assets.errors import FilingError

UU_BEGIN = re.compile(rb"\s*begin [0-7]{3,4} [^\r\n]*(?:\r\n?|\n)")
_LINE = re.compile(rb"[^\r\n]+")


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
