"""The two things done to a filing's words: white space is tidied, and markup is escaped."""

import re

RAISED = "\x02"  # stands before raised text until it is tidied

_INVISIBLE = dict.fromkeys([*range(9), *range(14, 28), 0x7F, 0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF])
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\\(?=[^\w\s])|(?<=\])\(|`")


def tidy(text: str) -> str:
    """Collapse white space and drop the characters that take no room."""
    if text.isprintable():
        return " ".join(text.split()) if "  " in text else text.strip()
    text = " ".join(text.split())
    if text.isprintable():
        return text
    if RAISED in text:
        # A raised digit gets a space, or the note mark in 2024¹ would change the number.
        first, *raised = text.split(RAISED)
        text = first + "".join(" " + run if run[:1].isdigit() else run for run in raised)
    return " ".join(text.translate(_INVISIBLE).split())


def escape(text: str) -> str:
    """Keep text from being read as a tag, a link, code or emphasis."""
    if "<" in text or "\\" in text or "]" in text or "`" in text:
        text = _MARKUP.sub(r"\\\g<0>", text)
    return text.replace("*", "\\*") if "*" in text and text.count("*") > 1 else text
