"""The content of <pre>: a plain-text filing, with its SGML markers and perhaps some markup and inline facts."""

import re
from collections.abc import Iterator

from edgar_assets.filings.drafts import DraftBlock
from edgar_assets.filings.html.tokenizer import unescape_entities
from edgar_assets.filings.strings import normalize_characters
from edgar_assets.filings.text import text_drafts
from edgar_assets.filings.xbrl.inline import InlineFacts

_BREAKS = re.compile(r"<(?:br|p|div|tr|li|h[1-6])\b[^<>]*>", re.I)
_CELLS = re.compile(r"<t[dh]\b[^<>]*>", re.I)
_MARKUP = re.compile(
    r"<(?:!--|/?(?:[biua]|font|span|[hbt]r|t[dht]|p|div|su[bp]|strong|em|small|big|center|h[1-6]|[uo]l|li|img|html"
    r"|t?body|pre|\w+:\w+)(?=[\s/>]))[^<>]*>",
    re.I,
)
_FACT_TAG = re.compile(r"<(/?\w+:(nonfraction|nonnumeric|continuation|exclude)\b[^<>]*)>", re.I)


def preformatted_drafts(source: str, facts: InlineFacts, runs: list[str]) -> Iterator[DraftBlock]:
    """Text inside a fact is also appended to `runs`. The lines have no positions, so such a fact gets no chunk."""
    read_to = 0
    for tag in _FACT_TAG.finditer(source):
        runs.append(normalize_characters(_visible_text(source[read_to : tag.start()])))
        read_to = tag.end()
        if tag[1].startswith("/"):
            facts.close(tag[2].lower())
        else:
            facts.open(tag[2].lower(), tag[1], runs, is_shown=False)
    if facts.is_open:
        runs.append(normalize_characters(_visible_text(source[read_to:])) + " ")
    return text_drafts(_visible_text(source))


def _visible_text(source: str) -> str:
    return unescape_entities(_MARKUP.sub("", _CELLS.sub("     ", _BREAKS.sub("\n", source))))
