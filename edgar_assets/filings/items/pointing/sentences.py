"""Whether an Item only points elsewhere, judged sentence by sentence."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from edgar_assets.filings.items.extents import Extent
from edgar_assets.filings.items.pointing.references import Reference

LONGEST_POINTER = 6000
# How much an Item may say for itself and still be a pointer: beside "see", and beside "for more, see".
PREAMBLE, BARE_PREAMBLE = 240, 60
LONGEST_SUBJECT = 250  # of a sentence that points, before its verb

_SENTENCE_END = re.compile(
    r"[.\"”](?:\n\n|(?<=\d\.) (?=(?:The|We|Our|See|Refer|For|In|It|All|There|Such|This|These|Also|Forward)\b)"
    r"|(?:(?<=\.)(?<!\b[A-Z]\.)(?<!Inc\.)(?<![NC]o\.)(?<!Corp\.)(?<!\b\d\.)(?<!\b\d\w\.)|(?<=\.[\"”])) (?=[A-Z(]))"
)
_POINTS = re.compile(
    r"\b(?:see|read|refer|reference|referred|incorporated|responsive|we (?:discuss|describe)|sets? (?:forth|out)"
    r"|(?:included|appears?|appearing|contained|found|presented|discussed|described|provided|located|listed|filed"
    r"|furnished|submitted|begins?|beginning|commenc\w+|attached|annexed|disclosed|reported|shown|summarized|indexed"
    r"|addressed|covered|detailed|explained|outlined|available(?= in (?:note|item|part)))"
    r"(?: \w+){0,2}? (?:in|on|under|at|as|within|with|elsewhere|here\w+|below|above|after|following)|follows?"
    r"|(?:is|are) (?:in|on|under|within)(?= (?:the )?(?:note|item|part|page|[^.]{,40} section of))"
    r"|describes|contains|discusses"
    r"|(?:provides|includes) (?:\w+ )?(?:information|a discussion|a description)|is part of)\b"
)
_PLACE = re.compile(
    r"\b(?:(?:foot)?notes?|items? \d+[a-k]?|pages?|section|(?:sub)?(?:heading|caption)s?|exhibits?|annual report|proxy"
    r"|index|md&a|financial statements|discussion and analysis|(?:en)?titled|information statement|10-k|part i+)\b"
    r"|(?:see|under|to|in) [\"“]|by reference|^see .{3,80} (?:above|below)"
)
_ADDRESS = re.compile(r"(?=.{,120}$).*\b(?:note|pages?) \d")  # so short and exact that it needs no verb
_FURTHER = re.compile(r"\b(?:further|additional|more|also|other information)\b")
_AMOUNT = re.compile(r"\$|\d,\d{3}\b")
_BOILERPLATE = ("forward-looking", "could differ materially", "omitted", "threshold", "deemed")
_FORMAL = re.compile(r"\s*(?:see|refer)|.*incorporated (?:\w+ ){0,7}?by (?:this )?reference", re.DOTALL)
_CLAIM = re.compile(
    r"\b(?:no|not)\b.{0,80}\b(?:material|significant)|not (?:applicable|required)|no requirement"
    r"|\b(?:believes?|concluded|opinion of|smaller reporting|square f[eo]{2}t|headquarters|offices? (?:is|are))"
)


class _Sentence(NamedTuple):
    reference: Reference | None = None
    own_words: int = 0  # how many characters the Item says for itself in it
    is_claim: bool = False  # it gives figures, premises, an opinion or a denial


def read_pointer(markdown: str, text: Extent, to_the_end: bool = False) -> tuple[bool, list[Reference]]:
    """Whether the text under an Item's heading only points elsewhere, and its sentences that point.

    Unless `to_the_end`, reading stops as soon as the Item has said too much to be a pointer.
    """
    if text.size > LONGEST_POINTER:
        return False, []
    references: list[Reference] = []
    own_words, has_claim, in_list = 0, False, False
    for words in _sentences(markdown, text):
        if own_words > PREAMBLE and not to_the_end:
            break
        sentence = _read_sentence(words, in_list)
        own_words += sentence.own_words
        has_claim = has_claim or sentence.is_claim
        if sentence.reference:
            references.append(sentence.reference)
            in_list = in_list or ":\n" in sentence.reference.text
    if not references or own_words > PREAMBLE:
        return False, references
    only_adds = has_claim or all(_FURTHER.search(reference.lower) for reference in references)
    return own_words <= BARE_PREAMBLE or not only_adds, references


def _read_sentence(text: str, in_list: bool) -> _Sentence:
    """After "Reference is made to the following:", the sentences of a list need no verb of their own."""
    lower = text.lower()
    verb = _POINTS.search(lower)
    place = _PLACE.search(lower) if verb or in_list else _ADDRESS.match(lower)
    points = place is not None and "not applicable" not in lower

    if (aside := lower.find("in conjunction with")) >= 0:  # what follows is further reading
        return _Sentence(Reference(text[:aside]) if points and verb and verb.start() < aside else None)
    if any(words in lower for words in _BOILERPLATE) and not (points and _FORMAL.match(lower)):
        return _Sentence()
    if not points and len(text) > PREAMBLE:
        return _Sentence(own_words=len(text))

    has_figures = ("\n|" in text or "```" in text) and _AMOUNT.search(text) is not None
    is_claim = has_figures or (_CLAIM.search(lower) is not None and not lower.startswith(("see ", "refer ")))
    rambles = verb is not None and verb.start() > LONGEST_SUBJECT and not in_list and "information" not in lower[:40]
    own_words = len(text) if is_claim or rambles or not points else 0
    return _Sentence(Reference(text) if points else None, own_words, is_claim)


def _sentences(markdown: str, text: Extent) -> Iterator[str]:
    start = text.start
    for end in chain((found.end() for found in _SENTENCE_END.finditer(markdown, *text)), [text.end]):
        if sentence := markdown[start:end].strip("\\*_ \n"):
            yield sentence
        start = end
