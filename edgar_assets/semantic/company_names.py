"""Compares a company name as a user types it with one as the SEC records it."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

_ABBREVIATIONS = {
    "corporation": "corp", "company": "co", "companies": "co", "cos": "co", "incorporated": "inc", "limited": "ltd",
    "holding": "holdings", "hldgs": "holdings", "international": "intl", "national": "natl", "financial": "finl",
    "manufacturing": "mfg", "services": "svcs", "brothers": "bros", "saint": "st",
}  # fmt: skip
# The last words of a name, which people often leave out.
_LEGAL_FORMS = {"inc", "corp", "co", "ltd", "plc", "llc", "llp", "lp", "na", "sa", "nv", "ag", "se"}
_ENDINGS = _LEGAL_FORMS | {"holdings", "group", "com"}
# EDGAR tells like names apart with a tag: FIRST BANCORP /PR/, QUALCOMM INC/DE. RE/MAX has none.
_TAG = re.compile(r"(?:\s|(?<=\binc)|(?<=\bcorp)|(?<=\bco)|(?<=\bltd)|\.)[/\\].*|[/\\]\w+[/\\]$")
_INITIALS = re.compile(r"(?<=\b[^\W\d]) (?=[^\W\d]\b)")


class Likeness(IntEnum):
    NONE = 0
    PART = 1  # "Smucker" for J M SMUCKER Co, or "Eli Lilly" for LILLY ELI & CO
    NAME = 2  # "J.M. Smucker"
    NAME_AND_ENDING = 3  # "The J.M. Smucker Company"


class Name(NamedTuple):
    words: tuple[str, ...]
    key: str  # the words run together, so that Wal-Mart is Walmart
    ending: frozenset[str]
    tag: str

    def likeness(self, recorded: "Name") -> Likeness:
        """An ending or a tag that was typed must fit: "Carnival plc" is not CARNIVAL CORP."""
        is_run = self.key in recorded.key
        if not self.key or not (is_run or self.words[0] in recorded.words):
            return Likeness.NONE
        if (recorded.ending and not self.ending <= recorded.ending) or self.tag not in ("", recorded.tag):
            return Likeness.NONE
        # One word is too little to tell MORGAN GROUP HOLDING CO from the other Morgans.
        if self.key == recorded.key and (len(self.words) > 1 or recorded.ending - self.ending <= _LEGAL_FORMS):
            return Likeness.NAME_AND_ENDING if self.ending and self.ending == recorded.ending else Likeness.NAME
        edges = [0, *accumulate(map(len, recorded.words))]
        is_run = is_run and any(recorded.key.startswith(self.key, at) and at + len(self.key) in edges for at in edges)
        is_part = is_run or set(self.words) <= set(recorded.words)
        # With an ending the name is complete: "Apple Inc" is not Apple Hospitality REIT, Inc.
        is_complete = recorded.words[-1] in self.words or recorded.key.endswith(self.key)
        return Likeness.PART if is_part and (is_complete or not self.ending) else Likeness.NONE


@lru_cache(maxsize=65_536)
def parse_name(text: str) -> Name:
    """Without case, accents or punctuation, and with initials joined."""
    text = re.sub(r"['’`\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    tag = "".join(_TAG.findall(text))
    plain = " ".join(word for word in re.findall(r"[^\W_]+", text.removesuffix(tag)) if word not in ("the", "and"))
    plain = re.sub(r" class [a-c]$", "", plain).replace("public ltd co", "plc")
    words, ending = [_ABBREVIATIONS.get(word, word) for word in _INITIALS.sub("", plain).split()], set()
    while len(words) > 1 and words[-1] in _ENDINGS:
        ending.add(words.pop())
    return Name(tuple(words), "".join(words), frozenset(ending), re.sub(r"\W", "", tag))
