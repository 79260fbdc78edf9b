"""Detect a document's format from its content. Its name and type decide only where the content cannot."""

import csv
import re

from edgar_assets.errors import FilingError
from edgar_assets.filings.encoding import decode_text
from edgar_assets.filings.sgml.parts import UU_BEGIN, SgmlPart, uu_decode

_SAMPLE = 16_384
_GRAPHICS = (b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"\x89PNG", b"II*\0", b"MM\0*")
_UTF16 = (b"\xff\xfe", b"\xfe\xff")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_PROLOG = r"(?>(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\])?\s*>)*)"
_ROOT = re.compile(_PROLOG + r"<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)([^>]*)", re.S | re.I)
# Plain-text filings use <TABLE>, <CAPTION>, <S>, <C> and <PAGE> too, so those say nothing.
_HTML = re.compile(r"<(?:!doctype html|html|body|div|p|font|br|t[dr]|h[1-6]|pre|span|center)(?:\s[^<>]*+)?/?>", re.I)
_HTML_ROOTS = frozenset({"html", "body", "div", "p", "table", "font", "pre", "span", "center", "h1", "h2", "head"})
_TEXT_MARKERS = frozenset({"page", "table", "caption", "article", "legend", "s", "c", "fn", "r"})
_GENERATED_NAME = re.compile(r"R\d+\.(?:htm|xml)|FilingSummary\.xml|MetaLinks\.json|Show\.js|report\.css", re.I)
_ERROR_PAGES = {
    "request rate threshold exceeded": "the SEC's page for too many requests",
    "undeclared automated tool": "the SEC's page for a client with no User-Agent",
    "file unavailable": "the SEC's page for an unavailable file",
}
_ERROR_TITLE = re.compile(
    r"<title>\s*((?:SEC\.gov \||[45]\d\d (?:bad|forbidden|not found|too many|internal|service|gateway)|Access Denied"
    r"|Service Unavailable|EDGAR Filing Documents|SEC EDGAR Submission)[^<]{0,80})",
    re.I,
)


def content_format(head: bytes) -> str:
    """The format of a document that starts with these bytes."""
    head = head[:_SAMPLE]
    if b"%PDF-" in head[:1024] and not head.lstrip().startswith(b"<"):
        return "pdf"
    if head.startswith(_GRAPHICS):
        return "graphic"
    if not head.startswith(_UTF16) and len(_CONTROL.findall(head, 0, 1024)) > min(len(head), 1024) // 32:
        return "binary"
    text = decode_text(head)
    if root := _ROOT.match(text):
        name = root[1].lower()
        if name == "xbrl":
            return "xbrl"
        if name in ("schema", "linkbase"):
            return "generated"
        if name == "html":
            return "html"
        declared = text.lstrip().startswith("<?xml") or "xmlns" in root[2]
        if name not in _HTML_ROOTS and (declared or (name not in _TEXT_MARKERS and not _HTML.search(text))):
            return "xml" if declared or root[1][0].islower() else "text"
    return "html" if _HTML.search(text) else "text"


def part_format(raw: bytes, part: SgmlPart) -> str:
    sample_end = min(part.end, part.start + _SAMPLE)
    if begin := UU_BEGIN.match(raw, part.start, sample_end):
        found = content_format(uu_decode(raw, begin.end(), min(sample_end, begin.end() + 1500)))
        return found if found in ("pdf", "graphic") else "binary"
    found = content_format(raw[part.start : sample_end])
    is_generated = (
        part.type.startswith(("EX-100.", "EX-101."))
        or (part.description or "").startswith("IDEA: XBRL")
        or (part.type in ("XML", "JSON") and _GENERATED_NAME.fullmatch(part.filename or ""))
    )
    if is_generated and found != "xbrl":
        return "generated"
    return "graphic" if part.type == "GRAPHIC" and found != "pdf" else found


def refuse_non_filing(raw: bytes) -> None:
    """Raise a `FilingError` that names the content, if it is something other than a filing."""
    if not raw or raw.isspace():
        raise FilingError("The file is empty.")
    if what := _describe_non_filing(raw[:_SAMPLE]):
        raise FilingError(f"This is not a filing: it is {what}.")


def _describe_non_filing(head: bytes) -> str | None:
    if head.startswith(b"PK\x03\x04"):
        return "a ZIP archive or an Office file"
    if head[257:262] == b"ustar":
        return "a tar archive"
    found = content_format(head)
    if found == "pdf":
        return None
    names = {"graphic": "an image", "binary": "binary data", "generated": "an XBRL schema or linkbase"}
    if found in names:
        return names[found]
    text = decode_text(head)
    if re.match(r'\s*(?:\{\s*["}]|\[\s*(?:[{\["]|-?[\d.]+\s*,|\]\s*$))', text):
        return "JSON"
    if re.match(r"Description: +[^\n]*Index of EDGAR", text):
        return "an EDGAR index"
    if found == "text":
        return "a CSV or other delimited table" if _is_delimited(text) else None
    if reply := re.search(r"<Error>\s*<Code>(\w{1,60})", text):
        return f"an error reply from the SEC ({reply[1]})"
    if (root := _ROOT.match(text)) and root[1] in ("feed", "rss", "svg", "stylesheet"):
        return {"svg": "an image", "stylesheet": "an XSL stylesheet"}.get(root[1], "a feed")
    if title := _ERROR_TITLE.search(text):
        words = " ".join(title[1].split())
        return next(
            (page for key, page in _ERROR_PAGES.items() if key in words.lower()), f'a web page titled "{words}"'
        )
    return None


def _is_delimited(text: str) -> bool:
    """Whether nearly every line has the same number of short fields."""
    lines = [line for line in text.splitlines()[:60] if line.strip()]
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader((line.strip(" ") for line in lines), delimiter=delimiter))
        except csv.Error:
            return False
        widths = [len(row) for row in rows]
        usual = max(widths, key=widths.count, default=0)
        # In prose, a space follows a comma and a tab opens a line.
        tight = sum(len(row) == usual and bool(row[0]) and not row[1].startswith(" ") for row in rows if len(row) > 1)
        if tight >= max(2, 0.75 * len(rows)):
            return True
    return False
