"""Decide whether an Item is a pointer: one that only refers the reader to text elsewhere."""

import re
from typing import NamedTuple

from edgar_assets.filings.items.outline import Extent
from edgar_assets.filings.items.pointers.references import Reference
from edgar_assets.filings.sentences import split_sentences

LONGEST_POINTER = 6000
# Characters of its own that a pointer may have. The lower limit is for one that states facts or says "for more, see".
MAX_OWN_TEXT, MAX_OWN_TEXT_WITH_FACTS = 240, 60
LONGEST_SUBJECT = 250  # of a sentence that points, before its verb

_REFERRING_VERB = re.compile(
    r"\b(?:see|read|refer|reference|referred|incorporated|responsive|we (?:discuss|describe)|sets? (?:forth|out)"
    r"|(?:included|appears?|appearing|contained|found|presented|discussed|described|provided|located|listed|filed"
    r"|furnished|submitted|begins?|beginning|commenc\w+|attached|annexed|disclosed|reported|shown|summarized|indexed"
    r"|addressed|covered|detailed|explained|outlined|available(?= in (?:note|item|part)))"
    r"(?: \w+){0,2}? (?:in|on|under|at|as|within|with|elsewhere|here\w+|below|above|after|following)|follows?"
    r"|(?:is|are) (?:in|on|under|within)(?= (?:the )?(?:note|item|part|page|[^.]{,40} section of))"
    r"|describes|contains|discusses"
    r"|(?:provides|includes) (?:\w+ )?(?:information|a discussion|a description)|is part of)\b"
)
_DESTINATION = re.compile(
    r"\b(?:(?:foot)?notes?|items? \d+[a-k]?|pages?|section|(?:sub)?(?:heading|caption)s?|exhibits?|annual report|proxy"
    r"|index|md&a|financial statements|discussion and analysis|(?:en)?titled|information statement|10-k|part i+)\b"
    r"|(?:see|under|to|in) [\"“]|by reference|^see .{3,80} (?:above|below)"
)
_BARE_CITATION = re.compile(r"(?=.{,120}$).*\b(?:note|pages?) \d")  # so short and exact that it needs no verb
_FURTHER = re.compile(r"\b(?:further|additional|more|also|other information)\b")
_AMOUNT = re.compile(r"\$|\d,\d{3}\b")
_BOILERPLATE = ("forward-looking", "could differ materially", "omitted", "threshold", "deemed")
_FORMAL = re.compile(r"\s*(?:see|refer)|.*incorporated (?:\w+ ){0,7}?by (?:this )?reference", re.DOTALL)
_OWN_STATEMENT = re.compile(
    r"\b(?:no|not)\b.{0,80}\b(?:material|significant)|not (?:applicable|required)|no requirement"
    r"|\b(?:believes?|concluded|opinion of|smaller reporting|square f[eo]{2}t|headquarters|offices? (?:is|are))"
)


class _ClassifiedSentence(NamedTuple):
    reference: Reference | None = None
    own_length: int = 0  # characters that count as the Item's own text
    states_facts: bool = False  # it gives figures, premises, an opinion or a denial


def read_pointer(markdown: str, text: Extent, to_the_end: bool = False) -> tuple[bool, list[Reference]]:
    """Whether the text under an Item's heading is a pointer, and its sentences that refer elsewhere.

    Unless `to_the_end`, reading stops as soon as the Item has too much text of its own to be a pointer.
    """
    if text.size > LONGEST_POINTER:
        return False, []
    references: list[Reference] = []
    own_length, has_facts, in_list = 0, False, False
    sentences = (each.strip("\\*_ \n") for each in split_sentences(markdown[text.start : text.end]))
    for words in filter(None, sentences):
        if own_length > MAX_OWN_TEXT and not to_the_end:
            break
        sentence = _classify(words, in_list)
        own_length += sentence.own_length
        has_facts = has_facts or sentence.states_facts
        if sentence.reference:
            references.append(sentence.reference)
            in_list = in_list or ":\n" in sentence.reference.text
    if not references or own_length > MAX_OWN_TEXT:
        return False, references
    only_adds = has_facts or all(_FURTHER.search(reference.lower) for reference in references)
    return own_length <= MAX_OWN_TEXT_WITH_FACTS or not only_adds, references


def _classify(text: str, in_list: bool) -> _ClassifiedSentence:
    """After "Reference is made to the following:", the sentences of a list need no verb of their own."""
    lower = text.lower()
    verb = _REFERRING_VERB.search(lower)
    destination = _DESTINATION.search(lower) if verb or in_list else _BARE_CITATION.match(lower)
    points = destination is not None and "not applicable" not in lower

    if (aside := lower.find("in conjunction with")) >= 0:  # what follows is further reading
        return _ClassifiedSentence(Reference(text[:aside]) if points and verb and verb.start() < aside else None)
    if any(words in lower for words in _BOILERPLATE) and not (points and _FORMAL.match(lower)):
        return _ClassifiedSentence()
    if not points and len(text) > MAX_OWN_TEXT:
        return _ClassifiedSentence(own_length=len(text))

    has_figures = ("\n|" in text or "```" in text) and _AMOUNT.search(text) is not None
    states_facts = has_figures or bool(_OWN_STATEMENT.search(lower) and not lower.startswith(("see ", "refer ")))
    has_long_subject = verb and verb.start() > LONGEST_SUBJECT and not in_list and "information" not in lower[:40]
    own_length = len(text) if states_facts or has_long_subject or not points else 0
    return _ClassifiedSentence(Reference(text) if points else None, own_length, states_facts)
