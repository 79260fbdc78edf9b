"""Picks a project's cost, spending, size, dates, partners and technologies out of the words that speak of it."""

import re
from collections.abc import Iterator

from spid.dates import DATE
from spid.names import NAME
from spid.quantities import CAPACITY
from spid.records import Claim
from spid.rules.amounts import add_amounts
from spid.rules.sentence import Sentence
from spid.text import words_of

_START = re.compile(
    r"(?i)\b(?:(?:began|begin|begun|commenced?|start(?:ed)?) (?:the )?(?:construction|work)|br(?:oke|eak) ground"
    r"|(?:construction|work)(?: [\w,]+){0,9}? (?:began|begin|commenced?|start(?:ed)?))\b"
)
_FINISH = re.compile(
    r"(?i)\b(?:complet(?:e|ed|ion)|finish(?:ed)?|open(?:ed|ing)?|in[ -]service|into service|on-?line|operational"
    r"|closed?|closure"
    r"|(?:begin|began|commenced?|start(?:ed)?(?: of)?) (?:commercial |initial )?(?:production|operations?)|start-?up"
    r"|commercial operations?|(?:production|operations)(?: [a-z]+){0,4}? (?:begin|began|commenced?|start)|acquired|sold"
    r"|enter(?:ed)? (?:commercial )?service|first (?:oil|gas|production)|commercial production|energiz(?:ed|ation)"
    r"|retired?|idled?|shut down|ceased? (?:production|operations)|go(?:es)? live|went live|(?:delayed"
    r"|pushed back)(?! construction)(?: \S+){0,16}? (?:to|until))\b"
)
_ADOPTED = re.compile(r"\b(?:announced|approved|initiated|committed|launched|adopted|began|commenced)\b")
_WITHOUT_SIZE = ("transaction", "restructuring", "product_development", "technology_system", "environmental")
_SIZE_TO_SUBJECT = 40  # characters; a size further ahead is that of something else
_A_CHANGE = re.compile(r"\b(?:from|by|reductions? of|increases? of)(?: approximately| about)? $")
_PARTNER = re.compile(
    r"\b(?:(?:partner(?:ship|ed|ing)?|collaboration|venture|agreement|contract|together|jointly|alliance) with"
    rf"|(?:our|its) partners?,?|with(?= {NAME} to (?:build|construct|develop)\b)) (?P<name>{NAME})"
)
_JOINT_SUBJECT = re.compile(rf"(\w+) and (?P<name>{NAME}) (?:have|will|are|plan|announced|agreed|began|opened)\b")


def add_details(claim: Claim, text: str, sentence: Sentence) -> None:
    """Fills the fields of `claim` that are still empty from `text`, a part of `sentence`."""
    add_amounts(claim, text)
    if claim.project_type not in _WITHOUT_SIZE:
        claim.capacity = next((size[0] for size in CAPACITY.finditer(text) if _is_its_size(size, claim)), None)
    _add_dates(claim, text)
    if claim.project_type == "restructuring" and not claim.start and _ADOPTED.search(text):
        claim.start = next((date[0] for date in DATE.finditer(text) if date[0] != claim.completion), None)
    technologies = sentence.taxonomy.technology_names.find(text)
    claim.technologies = tuple(text[start:end] for start, end, _ in technologies)
    claim.partners = tuple(dict.fromkeys((*claim.partners, *filter(sentence.identifies, _partners(text, sentence)))))


def _partners(text: str, sentence: Sentence) -> Iterator[str]:
    yield from (match["name"] for match in _PARTNER.finditer(text))
    joint = _JOINT_SUBJECT.search(text) if " and " in text else None
    if joint and joint[1].lower() in ("we", "company", *words_of(sentence.filer)[:1]):
        yield joint["name"]


def _is_its_size(size: re.Match[str], claim: Claim) -> bool:
    before = size.string[max(size.start() - 40, 0) : size.start()]
    if size[0] in (claim.subject or ""):
        return True
    is_far_before = size.string.find(claim.subject or "") - size.end() > _SIZE_TO_SUBJECT
    return not (is_far_before or _A_CHANGE.search(before))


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
        is_other_date = re.search(r"(?:from|as of|ended|announced|since|previously\b.*) (?:in )?(?:the )?$", lead)
        is_modifier = re.search(r"\b(?:the|our|its) $", lead) and not date["part"]
        if earlier and not is_other_date and not is_modifier and getattr(claim, earlier[-1]) is None:
            setattr(claim, earlier[-1], date[0])


def _is_past(event: str) -> bool:
    return bool(re.search(r"ed\b|began|broke|sold|went", event))
