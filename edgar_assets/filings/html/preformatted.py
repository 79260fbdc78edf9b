"""What stands inside <pre>: a plain-text filing, with its markers and perhaps some markup and inline facts."""

import re
from collections.abc import Iterator

from edgar_assets.filings.drafts import Draft
from edgar_assets.filings.html.tokens import plain_text
from edgar_assets.filings.strings import clean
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


def preformatted_drafts(source: str, facts: InlineFacts, runs: list[str]) -> Iterator[Draft]:
    """The text also goes to `runs` where a fact needs it. Its lines have no places, so such a fact gets no chunk."""
    read_to = 0
    for tag in _FACT_TAG.finditer(source):
        runs.append(clean(_shown(source[read_to : tag.start()])))
        read_to = tag.end()
        if tag[1].startswith("/"):
            facts.close(tag[2].lower())
        else:
            facts.open(tag[2].lower(), tag[1], runs, is_shown=False)
    if facts.is_open:
        runs.append(clean(_shown(source[read_to:])) + " ")
    return text_drafts(_shown(source))


def _shown(source: str) -> str:
    return plain_text(_MARKUP.sub("", _CELLS.sub("     ", _BREAKS.sub("\n", source))))
