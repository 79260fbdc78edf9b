"""Paragraphs, sentences and words of a filing's markdown."""

import re
from collections.abc import Iterator

_BLOCK = re.compile(r"^(?:#|\|).*|^[^\n]*\S.*(?:\n(?!#|\||\s*[-•] )[^\n]*\S.*)*", re.MULTILINE)
_STOP = re.compile(r"""[.!?]["”’')*]*\s+(?=["“(*]*[A-Z0-9])""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|St|Ste|Mt|Ft|Nos?|[Aa]pprox|vs?|[ap]\.m|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
    r"|\b(Inc|Corp|Co|Ltd|Cos|Bros|Jr|Calif|Mich|Tenn|Fla|Ill|Ind|Ky|Ga|Pa|Va|[A-Z]\.[A-Z]))$"
)
_OPENER = re.compile(r"(?:The|This|These|That|We|Our|It|Its|In|On|As|At|An?|For|During|Under|See|Upon|If|However)\b")
_TO_SPACES = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256)).lower()
_ESCAPE = re.compile(r"\\(?=[^\w\s])")
_LINE_BREAK = re.compile(r"<br\s*/?>")


def paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Each paragraph, list item, heading and table row, with its offset."""
    return ((block.start(), block[0]) for block in _BLOCK.finditer(text))


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence."""
    spans = []
    start = len(text) - len(text.lstrip())
    for stop in _STOP.finditer(text):
        short = _ABBREVIATION.search(text, max(stop.start() - 7, 0), stop.start())
        if short and not (short[1] and _OPENER.match(text, stop.end())):
            continue
        spans.append((start, stop.start() + len(stop[0].rstrip())))
        start = stop.end()
    end = len(text.rstrip())
    return [*spans, (start, end)] if end > start else spans


def words_of(text: str) -> list[str]:
    """The runs of ASCII letters and digits, in lower case. Several times faster than a regular expression."""
    return text.encode("ascii", "replace").translate(_TO_SPACES).decode().split()


def strip_markdown(text: str) -> str:
    """The text on one line, without markdown's emphasis and escapes."""
    if "\\" in text or "<" in text:
        text = _ESCAPE.sub("", _LINE_BREAK.sub(" ", text))
    return " ".join(text.replace("*", "").replace("®", "").replace("™", "").split())


def estimate_tokens(text: str) -> int:
    """Four characters a token, the usual figure for English prose."""
    return (len(text) + 3) // 4


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def verb_forms(verbs: str) -> frozenset[str]:
    """Each with its regular endings. The few that come out misspelt, such as "stoped", match nothing."""
    stems = {verb: verb.removesuffix("e") for verb in verbs.split()}
    return frozenset(form for verb, stem in stems.items() for form in (verb, f"{verb}s", f"{stem}ed", f"{stem}ing"))
