"""Read the numbers of a heading, and say which Items of the form they stand for."""

import re
from datetime import date, timedelta

from edgar_assets.filings.items.catalog import Form, Item

GRACE = timedelta(days=365)

_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv"
_VALUES = {name: value for names in (_WORDS, _NUMERALS) for value, name in enumerate(names.split(), 1)}
_SPELLED = re.compile(rf"(?ai)(?!i\b)(?:{'|'.join(_VALUES)})\b")
# A typist's "I" or "l" stands for 1.
_NUMBER = re.compile(
    rf"(?ai)(?P<digits>\d\d?(?!\d)|[il](?=[abc]?\b)|(?:{'|'.join(_VALUES)})\b)"
    r"(?:(?: ?\. ?0|\.)(?P<decimals>\d)(?![\d\-]))?"
    r"(?P<letter>[a-k](?=t?\b|risk|unresolved|cyber|quant|controls|other|disclosure)|[ .\-]{1,2}[a-k](?![a-z'’&])"
    r"|\.? ?\([a-k]\))?(?:\.? ?\(t\)|t\b)?(?:\([a-z\d]\))*"
)
_JOINER = re.compile(
    r"(?i)\.?(?: ?,? (?:and|&) | ?[,&/] ?|(?P<through> (?:through|thru|to) | ?[-–] ?))(?:items? )?(?=\d)"
)
# Titles so distinctive that they outweigh a wrong number.
_UNMISTAKABLE = re.compile(
    r"managements discussion and|quantitative and qualitative|risk factors$|controls and procedures$"
    r"|legal proceedings$|financial statements(?: and supplementary data)?$"
)


def read_numbers(text: str, at: int, form: Form) -> tuple[list[str], int]:
    """The numbers of "7A", "1 and 2" or "10 through 14", and where they end. A doubtful letter is in lower case."""
    numbers: list[str] = []
    through = False
    end = at
    while (found := _NUMBER.match(text, at)) and len(numbers) < len(form.by_number):
        number = str(int(found["digits"]) if found["digits"].isdigit() else _VALUES.get(found["digits"].lower(), 1))
        if found["decimals"]:  # in any form but the 8-K this only cites an Item of an 8-K
            number += ".0" + found["decimals"]
        elif letter := found["letter"]:
            number += letter.upper() if len(letter) == 1 else letter.strip(" .-()").lower()
        if through:
            known = list(form.by_number)
            if numbers[-1] not in known or number not in known[known.index(numbers[-1]) + 1 :]:
                break
            numbers += known[known.index(numbers[-1]) + 1 : known.index(number)]
        numbers.append(number)
        end = found.end()
        joiner = _JOINER.match(text, end)
        if joiner is None:
            break
        at, through = joiner.end(), bool(joiner["through"])
    return numbers, end


def is_unusual_number(text: str, at: int) -> bool:
    """Whether it is written like "Item Two", "Item VII" or "Item (4)", which contracts and agendas use more."""
    return text[at - 1] == "(" or _SPELLED.match(text, at) is not None


def identify_item(form: Form, day: date | None, part: str | None, number: str, words: str) -> Item | None:
    """The Item that a number stands for: by its title if that is one it has had, else by the date and the Part."""
    candidates = form.by_number.get(number.upper(), [])
    if titled := [item for item in candidates if item.matches_title(words)]:
        return next((item for item in titled if item.in_force(day)), titled[0])
    if number[-1].islower():  # "Item 1(a)" and "Item 14(c)" are parts of Items 1 and 14
        return identify_item(form, day, part, number[:-1], words)
    if form.name == "10-Q":
        in_part = [item for item in candidates if item.part == (part or "I")]
        candidates = in_part or [item for item in candidates if item.part == "II"]
    current = next((item for item in candidates if item.in_force(day)), None)
    if current is None and form.name == "8-K":  # filers were slow to change their numbering
        return next((item for item in candidates[::-1] if day is None or day - item.until < GRACE), None)
    return current


def misnumbered_item(form: Form, day: date | None, number: str, words: str) -> Item | None:
    """The Item that a heading such as "Item 7. Quantitative and Qualitative Disclosures" means."""
    if form.name not in ("10-K", "10-Q") or not _UNMISTAKABLE.match(words):
        return None
    digits = float(number.rstrip("abcdefghijkABCDEFGHIJK"))
    # Some quarterly reports number on through Part II.
    near = (item for item in form.items if abs(form.rank(item)[1] - digits) <= 2 or form.name == "10-Q")
    return next((item for item in near if item.in_force(day) and item.matches_title(words)), None)
