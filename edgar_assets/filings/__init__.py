"""The filing reader: bytes in, records out. It uses no network and no store.

`reader` takes a filing through these steps:

1. `sgml` splits a submission into documents, and `documents` and `formats` say which are read, and as what.
2. `conversion` hands each to `html` (with `tables` and `xbrl`), `text`, `pdf` or `xml`. They all give `drafts`.
3. `markdown` writes the drafts as `blocks`, once `pages` and `headers_footers` have found and cleaned the pages.
4. `items` divides the markdown into sections, and `chunks` cuts the sections up.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edgar_assets.filings.encoding import decode_text, decompress
    from edgar_assets.filings.reader import read_filing
    from edgar_assets.filings.sgml.header import read_header
    from edgar_assets.filings.sgml.submission import check_submission, payload

__all__ = ["check_submission", "decode_text", "decompress", "payload", "read_filing", "read_header"]

# Imported on first use, so that code which needs only the records loads no parser.
_MODULES = {
    "check_submission": "sgml.submission",
    "decode_text": "encoding",
    "decompress": "encoding",
    "payload": "sgml.submission",
    "read_filing": "reader",
    "read_header": "sgml.header",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
