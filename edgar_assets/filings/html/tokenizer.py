"""HTML as a stream of tokens, each a tag with the text that follows it.

A filing repeats a few hundred tags tens of thousands of times. Splitting on "<" and looking each piece up costs less
than half of walking lexbor's tree, holds no tree in memory, and reads XHTML's <empty/> elements as their authors meant.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from itertools import chain, islice

from edgar_assets.filings.html.tags import CELL, FACT, PRE, RESOURCES, RULE, SKIP, TEXT, Tag, read_tag
from edgar_assets.filings.strings import normalize_characters

Token = tuple[int, Tag, str]  # action, tag, text

_SEGMENT_SIZE = 1 << 16
_MAX_CACHED = 50_000
_LONGEST_CACHED_TAG = 1000
_LONGEST_CACHED_TEXT = 100
_ENTITY = re.compile(r"(&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,30});?)")
_MOST_PIECES_IN_TAG = 20
_WHOLE_TAG = re.compile(r"""((?>(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+'|(?!["'])))*))>""")
_FACT = re.compile(r"[\w-]+:(nonfraction|nonnumeric|continuation|exclude)\b", re.I)
_COMMENT_END = re.compile("--!?>")
_NO_TAG = Tag(TEXT)

_cached_tag = lru_cache(maxsize=16_384)(read_tag)


@lru_cache(maxsize=4096)
def _character(entity: str) -> str:
    return normalize_characters(unescape(entity))


def unescape_entities(source: str) -> str:
    """Resolve entities. Several times as fast as `html.unescape`, which works each one out anew."""
    runs = _ENTITY.split(source)
    runs[1::2] = map(_character, runs[1::2])
    return "".join(runs)


class Tokenizer(dict[str, Token | None]):
    """Splits HTML at "<" into pieces. As a dictionary, it caches the token of each piece seen so far."""

    def __init__(self, html: str) -> None:
        self._segments = _segments(html)
        self._segment: Iterator[str] = iter(())  # the pieces of the one being read
        self._pieces = chain.from_iterable(self._split())
        self._tags: dict[str, Tag] = {}  # by their source
        self._fact_tags: dict[str, Tag] = {}  # by how their pieces begin
        self.fact_source = ""  # of the inline XBRL tag just given; no two are alike, so none is kept

    def stream(self) -> Iterator[Token]:
        """The last token is a rule, which ends any paragraph left open."""
        return chain(filter(None, map(self.__getitem__, self._pieces)), [(RULE, Tag(RULE), "")])

    def source_until(self, name: str) -> tuple[str, str]:
        """Take the source up to the end tag of this name, and the text after that tag."""
        taken, end_tags = [""], (f"/{name}", f"/{name.upper()}", f"/{name.title()}")
        for piece in chain(self._segment, self._unsplit_segments(end_tags), self._pieces):
            if piece.startswith(end_tags):
                return "<".join(taken), _text(piece.partition(">")[2])
            taken.append(piece)
        return "<".join(taken), ""

    def _split(self) -> Iterator[Iterator[str]]:
        """One segment at a time stays in the processor's cache, and what has been read is freed."""
        while self._segments:
            self._segment = iter(self._segments.pop().split("<"))
            yield self._segment

    def _unsplit_segments(self, end_tags: tuple[str, ...]) -> Iterator[str]:
        """The next segments that hold none of the end tags, which need not be split."""
        while self._segments and not any(end_tag in self._segments[-1] for end_tag in end_tags):
            yield self._segments.pop()

    def __missing__(self, piece: str) -> Token | None:
        source, closed, text = piece.partition(">")
        if (tag := self._fact_tags.get(source[:15])) and source[-1] == '"':
            self.fact_source = source
            return FACT, tag, text and _text(text)
        if not (closed and (tag := self._tags.get(source))):
            return self._read(piece)
        token = _token(tag, text)
        if len(text) < _LONGEST_CACHED_TEXT and len(self) < _MAX_CACHED:
            self[piece] = token
        return token

    def _read(self, piece: str) -> Token | None:
        """Tokenize a piece whose tag is not cached."""
        source, closed, text = piece.partition(">")
        opener = source[:1]
        if source.startswith("!--"):
            return self._comment(piece)
        if opener != "/" and not (opener.isalpha() and opener.isascii()):
            return _token(_NO_TAG, text if opener in ("!", "?") else "<" + piece)
        if not closed:
            return self._tag_in_pieces(piece)
        if (source.count('"') & 1 or "='" in source) and (whole := _WHOLE_TAG.match(piece)):
            source, text = whole[1], piece[whole.end() :]  # a value may hold ">"
        if ":" in source[:12] and (fact := _FACT.match(source)):
            self.fact_source, tag = source, Tag(FACT, fact[1].lower())
            if fact.end() <= 15:
                self._fact_tags[source[:15]] = tag
            return FACT, tag, _text(text)
        tag = _cached_tag(source) if len(source) < _LONGEST_CACHED_TAG else read_tag(source)
        if tag.action in (SKIP, PRE, RESOURCES):
            return tag.action, tag, text
        if len(self._tags) < _MAX_CACHED and not source.count('"') & 1:
            self._tags[source] = tag
        return _token(tag, text)

    def _tag_in_pieces(self, piece: str) -> Token | None:
        """A tag with "<" inside it, or a "<" that opens no tag."""
        if "=" not in piece:
            return TEXT, _NO_TAG, _text("<" + piece)
        for later in islice(self._pieces, _MOST_PIECES_IN_TAG):
            piece += "<" + later
            if _WHOLE_TAG.match(piece):
                return self[piece]
        return TEXT, _NO_TAG, _text(" ".join(run.partition(">")[2] for run in piece.split("<")))

    def _comment(self, piece: str) -> Token:
        end = next(filter(None, map(_COMMENT_END.search, chain([piece], self._pieces))), None)
        return TEXT, _NO_TAG, _text(end.string[end.end() :]) if end else ""


def _token(tag: Tag, source: str) -> Token | None:
    """None if the converter has nothing to do for it."""
    text = source and _text(source)
    if text == " " and (tag.action >= CELL or tag.name == "td"):
        text = ""
    elif tag.is_blank:
        text = text and " "
    elif tag.symbols and (symbol := text.strip()) in tag.symbols:
        text = text.replace(symbol, tag.symbols[symbol])
    if tag.prefix and not text == tag.prefix == " ":
        text = tag.prefix + text
    return (tag.action, tag, text) if text or tag.action or tag.is_special else None


def _text(source: str) -> str:
    text = source if source.isprintable() else normalize_characters(source)
    if "&" in text:
        text = unescape_entities(text)
    return " " if text.isspace() else text


def _segments(html: str) -> list[str]:
    """The document cut into segments at some of its "<", the last segment first."""
    segments, end = [], len(html)
    while (start := html.rfind("<", 0, max(end - _SEGMENT_SIZE, 0))) >= 0:
        segments.append(html[start + 1 : end])
        end = start
    return [*segments, "!>" + html[:end]]
