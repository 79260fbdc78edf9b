"""String helpers: normalizing white space, escaping markdown, and recognizing title case."""

import re

SUPERSCRIPT_MARK = "\x02"  # put before superscript text, and removed by `collapse_spaces`

_SPACES = [*range(9, 14), *range(28, 32), 0xA0, 0x1680, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000]
_INVISIBLE = [*range(32), 0x7F, 0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF]
# No filer means these control codes: they are the quotes and dashes of Windows-1252, once taken for Latin-1.
_PUNCTUATION = {code: bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}
_UNPRINTED = dict.fromkeys(_INVISIBLE, "") | dict.fromkeys(_SPACES, " ") | _PUNCTUATION
_SENTENCE_WORD = re.compile(r"\b(?!and|for|the|with|about|upon)[a-z]{3}|\bis\b").search
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\\(?=[^\w\s])|(?<=\])\(|`")


def normalize_characters(text: str) -> str:
    """Turn all white space into spaces, and drop the characters that take no room."""
    if text.isprintable():
        return text
    text = text.replace("\n", " ")
    return text if text.isprintable() else text.translate(_UNPRINTED)


def collapse_spaces(text: str) -> str:
    """Collapse and trim the spaces of text from `normalize_characters`, and remove its superscript marks."""
    if SUPERSCRIPT_MARK in text:
        # A raised digit gets a space, or the note mark in 2024¹ would change the number.
        first, *raised = text.split(SUPERSCRIPT_MARK)
        text = first + "".join(" " + run if run[:1].isdigit() else run for run in raised)
    while "  " in text:
        text = text.replace("  ", " ")
    return text.strip()


def normalize_text(text: str) -> str:
    return collapse_spaces(normalize_characters(text))


def escape(text: str) -> str:
    """Keep text from being read as a tag, a link, code or emphasis."""
    if "<" in text or "\\" in text or "]" in text or "`" in text:
        text = _MARKUP.sub(r"\\\g<0>", text)
    return text.replace("*", "\\*") if "*" in text and text.count("*") > 1 else text


def is_in_title_case(text: str) -> bool:
    """Whether a line that ends in punctuation is capitalized like a title."""
    return text.isupper() or (text[-1] == "." and not _SENTENCE_WORD(text))
