"""Picks a project's cost, spending, size, dates and partners out of the words that speak of it."""

import re

from spid.dates import DATE
from spid.names import NAME
from spid.quantities import CAPACITY, MONEY, is_range
from spid.records import Claim
from spid.rules.sentence import Sentence

_HEDGE = (
    r"(?:(?:approximately|about|roughly|nearly|over|more than|up to|around|between|an estimated|a total of|an?) )*$"
)
_COST_BEFORE = re.compile(
    r"(?:\b(?:invest|investing|spend|cost|to cost|valued at|paid|pay)|\b(?:costs?|investments?|price|consideration|value"
    r"|budget|estimate)(?: (?!savings|sales|revenue)[\w,’'-]+){0,12}? (?:of|is|was|be|at|to|totaling|totaled|total)"
    rf") {_HEDGE}",
    re.IGNORECASE,
)
_PRICE_BEFORE = re.compile(rf"\bfor (?:cash of |(?:net |cash )*proceeds of )?{_HEDGE}")
_CHARGES_BEFORE = re.compile(
    rf"(?:expect\w*|estimate\w*|anticipate\w*|total|cumulative) [^$]{{0,70}}(?:charges|costs|incur)[^$]{{0,40}} {_HEDGE}"
)
_COST_AFTER = re.compile(
    r" (?:[\w-]+,? ){0,4}?(?:investment|project|plant|facility|factory|expansion|program|center|acquisition|mill|campus)\b"
)
_SPENT_BEFORE = re.compile(rf"\b(?:spent|invested|incurred|capitalized|expended)(?: [a-z]+){{0,3}}? {_HEDGE}")
_SPENT_AFTER = re.compile(r" (?:(?:has|had|have) been |was )?(?:spent|invested|incurred|capitalized)\b")
_SO_FAR = re.compile(
    r"(?i)\b(?:to date|so far|through|as of|since|cumulative|ha(?:ve|s|d) (?:been )?(?:spent|inv|inc))"
)
_NOT_A_COST = re.compile(
    r" (?:per|a share|annual|a year|(?:in|of) (?:[\w-]+ ){0,2}(?:savings|revenues?|sales|debt|notes|goodwill|grants?)"
    r"|(?:[\w-]+ ){0,2}(?:gain|loss|charge|increase|decrease|impairment|loan|credit|grant|bond|notes)\b)"
)
_OTHER_MONEY = re.compile(
    r"(?i)\b(?:capital (?:expenditures|spending)|savings|(?:transaction|integration|related|legal|interest) costs"
    r"|cost of (?:sales|revenues?|goods)|fair value|carrying value|book value|(?:in|de)creased? (?:by|of))\b[^$]{0,60}$"
)
_REVISED = re.compile(rf"\b(?:from|previous\w*|original\w*|prior|earlier|initial\w*)\b(?: [a-z]+){{0,4}}? {_HEDGE}")

_START = re.compile(
    r"(?i)\b(?:(?:began|begin|begun|commenced?|start(?:ed)?) (?:the )?(?:construction|work|building)|br(?:oke|eak) ground"
    r"|(?:construction|work)(?: [\w,]+){0,9}? (?:began|begin|commenced?|start(?:ed)?))\b"
)
_FINISH = re.compile(
    r"(?i)\b(?:complet(?:e|ed|ion)|finish(?:ed)?|open(?:ed|ing)?|in[ -]service|into service|on-?line|operational|closed?"
    r"|(?:begin|began|commenced?|start(?:ed)?(?: of)?) (?:commercial |initial )?(?:production|operations?)|start-?up"
    r"|commercial operations?|(?:production|operations)(?: [a-z]+){0,4}? (?:begin|began|commenced?|start)|acquired|sold"
    r"|go(?:es)? live|went live|(?:delayed|postponed|pushed back)(?: [\w-]+){0,8}? (?:to|until))\b"
)
_PARTNER = re.compile(
    r"\b(?:(?:partner(?:ship|ed|ing)?|collaboration|venture|agreement|contract|together|jointly|alliance) with"
    rf"|(?:our|its) partners?,?) (?P<name>{NAME})"
)


def add_details(claim: Claim, text: str, sentence: Sentence) -> None:
    """Fills the fields of `claim` that are still empty from `text`, a part of `sentence`."""
    _add_amounts(claim, text)
    if claim.project_type not in ("transaction", "restructuring", "product_development", "technology_system"):
        capacity = None if claim.capacity else CAPACITY.search(text)
        claim.capacity = capacity[0] if capacity else claim.capacity
    _add_dates(claim, text)
    partners = (match["name"] for match in _PARTNER.finditer(text) if sentence.identifies(match["name"]))
    claim.partners = tuple(dict.fromkeys((*claim.partners, *partners)))


def _add_amounts(claim: Claim, text: str) -> None:
    for match in MONEY.finditer(text):
        end = match.end() if is_range(match) or not match["high"] else max(match.end("low"), match.end("low_scale"))
        before, amount = text[max(match.start() - 130, 0) : match.start()], text[match.start() : end]
        if match["both"] and is_range(match):
            amount = f"between {amount}" if before.endswith("between ") else amount
        if _NOT_A_COST.match(text, end) or _OTHER_MONEY.search(before):
            continue
        if before.endswith("from ") and is_range(match):  # "rose from $400 million to $450 million"
            before = before.removesuffix("from ") + "to "
        if _SPENT_BEFORE.search(before) or _SPENT_AFTER.match(text, end):
            if _SO_FAR.search(text):
                claim.spent_to_date = claim.spent_to_date or amount
        elif not _REVISED.search(before) and _is_total(claim.project_type, before, text[end:]):
            claim.total_cost = claim.total_cost or amount


def _is_total(project_type: str, before: str, after: str) -> bool:
    if project_type in ("restructuring", "closure"):
        return bool(_CHARGES_BEFORE.search(before))
    if project_type == "transaction" and _PRICE_BEFORE.search(before):
        return True
    is_for_a_period = re.match(r" (?:in|during) (?:fiscal |the )?(?:\d{4}|first|second|third|fourth|remainder)", after)
    return bool((_COST_BEFORE.search(before) and not is_for_a_period) or _COST_AFTER.match(after))


def _add_dates(claim: Claim, text: str) -> None:
    """A date belongs to the nearest event before it or, when it opens the sentence, to the first event after it."""
    starts = [(event.start(), event.end(), "start") for event in _START.finditer(text)]
    finishes = [(event.start(), event.end(), "completion") for event in _FINISH.finditer(text)]
    events = sorted(starts + finishes, key=lambda event: event[1])
    previous = 0
    for date in DATE.finditer(text) if events else ():
        lead = text[previous : date.start()].lower()
        earlier = [field for _, end, field in events if previous <= end <= date.start() < end + 110]
        if previous == 0 and re.fullmatch(r"(?:in|on|during|effective) (?:the )?", lead):
            earlier = [
                field for start, end, field in events[:1] if start < date.end() + 50 and _is_past(text[start:end])
            ]
        previous = date.end()
        is_beside_the_point = re.search(r"(?:from|as of|ended|announced|since|previously\b.*) (?:in )?(?:the )?$", lead)
        is_modifier = re.search(r"\b(?:the|our|its) $", lead) and not date["part"]
        if earlier and not is_beside_the_point and not is_modifier and getattr(claim, earlier[-1]) is None:
            setattr(claim, earlier[-1], date[0])


def _is_past(event: str) -> bool:
    return bool(re.search(r"ed\b|began|broke|sold|went", event))
