"""The values of a filter as users write them: one or several, and names from a fixed set."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import TypeAlias

from edgar_assets.errors import InputError

Values: TypeAlias = str | int | Iterable[str | int] | None

MAX_VALUES = 10_000
MAX_LENGTH = 200


def as_list(values: Values, item: str | None = None) -> list[str]:
    """Each value as text, without blanks. With `item`, a string is split into the parts that match that pattern."""
    given = [values] if isinstance(values, str) or not isinstance(values, Iterable) else [*values]
    strings = (str(value) for value in given if value is not None)
    parts = (part for string in strings for part in re.findall(item, string)) if item else strings
    texts = [text for each in parts if (text := each.strip())]
    if len(texts) > MAX_VALUES:
        raise InputError(f"A filter takes up to {MAX_VALUES:,} values.")
    if odd := [text for text in texts if not text.isprintable() or (item and len(text) > MAX_LENGTH)]:
        raise InputError(f"{odd[0][:100]!r} is too long for a filter, or has a control character.")
    return texts


def one_of(choices: Collection[str], typed: str, what: str) -> str:
    """The choice that was meant. A misspelt one is an error, where no rows would look like an answer."""
    by_name = {choice.lower(): choice for choice in choices}
    name = re.sub(r"[\s-]+", "_", typed.strip().lower())
    if choice := by_name.get(name) or by_name.get(name.replace("canceled", "cancelled")):
        return choice
    near = get_close_matches(name, by_name, 1, cutoff=0.75)
    cure = f"Did you mean {by_name[near[0]]}?" if near else f"Choose from {', '.join(by_name.values())}."
    raise InputError(f"{typed[:100]!r} is not a {what}. {cure}")


def code_key(code: str) -> str:
    """A form or exhibit type without case, spaces or hyphens, so that "Form 10-K" and "10k" are equal."""
    return re.sub("[ -]", "", code.upper()).removeprefix("FORM")
