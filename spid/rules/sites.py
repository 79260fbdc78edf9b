"""Rules for things that are built, enlarged or closed: what is done to each site, and whether it is a project."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from spid.names import find_names
from spid.places import FoundPlace
from spid.rules.nouns import Noun, find_nouns, name_of
from spid.rules.sentence import RuleMatch, Sentence
from spid.rules.verbs import ACTION_AFTER, ACTIONS, NEW, is_interruption, kind_of
from spid.text import word_set

_REACH = 110  # characters from an action to its noun
# What may stand between an action and its noun: "closure of [one of the four potlines at] the smelter".
_DIRECT = re.compile(r" (?:(?:and|,) \w+ |work )?(?:(?:of|on|for|at) )?(?:the (?:\w+ ){1,2}of |approximately |about )?")
_INDIRECT = re.compile(r" (?:[\w$%.,()/’'-]+ ){0,10}?(?:of|at|to|in|for) ")
_CLAUSE_WORDS = word_set("""
    which that because due result while but was were is are has have had will compared from by as with including offset
    related sales revenue costs primarily
""")
_LIST_GAP = re.compile(r"(?:, which [^,]{1,50})?(?:[,;] |[,;]? and |,? as well as )(?:in |one in )?")
_PARTS_OF_A_SITE = ("line", "lines", "potline", "potlines", "furnace", "machine")
_COUNT = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten)\b")
_DECIDING = word_set("announced approved committed decided decision determined")
_OF_A_DEAL = re.compile(r"(?: of| on)? (?:the )?(?:sale|acquisition|purchase|transaction)")


class _Action(NamedTuple):
    kind: str
    start: int
    end: int


def find_sites(sentence: Sentence) -> Iterator[RuleMatch]:
    text = sentence.text
    last_noun, last_action = None, None
    for noun in find_nouns(sentence):
        action = _action_on(noun, text)
        if last_noun and last_action:
            if action and action.start == last_action.start:  # "installing scrubbers at the plant"
                noun.project_type = last_noun.project_type
            elif not action and _LIST_GAP.fullmatch(text, last_noun.reach, noun.lead):
                action = _Action(last_action.kind, noun.lead, noun.end)
        last_noun, last_action = noun, action
        if action and _is_actual_work(noun, action, sentence) and (hit := _site_match(noun, action, sentence)):
            yield from _each_site(hit, noun, action, sentence)


def _action_on(noun: Noun, text: str) -> _Action | None:
    before = _action_before(noun, text)
    after = ACTION_AFTER.match(text, noun.end) or ACTION_AFTER.match(text, noun.reach)
    modifiers = set((text[:1].lower() + text[1:])[noun.start : noun.head].replace(",", "").split())
    start = before.start() if before else noun.lead
    kind = before and before.lastgroup
    if after and after["noun"] and (kind is None or kind_of(after["noun"]) != "build"):
        kind = kind_of(after["noun"])
    if modifiers & NEW and kind not in ("closure", "trade"):
        kind = "build"
    if kind:
        return _Action(kind, start, noun.end)
    if after:
        is_of_a_closure = after["verb"].startswith("complet") and _follows("closure", noun)
        return _Action("closure" if is_of_a_closure else kind_of(after["verb"]), start, after.end())
    is_another = "second" in modifiers and text[noun.lead : noun.start] == "a "
    is_traded = text.endswith(", ", 0, noun.lead) and _follows("trade", noun)  # "acquired Vega, a wind project"
    is_called_one = noun.head_words.endswith(("project", "program", "development")) and not is_traded
    return _Action("build", start, noun.end) if is_another or is_called_one else None


def _actions_before(noun: Noun) -> list[re.Match[str]]:
    """The nearest first."""
    return list(ACTIONS.finditer(noun.text, max(noun.lead - _REACH, 0), noun.lead))[::-1]


def _follows(kind: str, noun: Noun) -> bool:
    return any(action.lastgroup == kind for action in _actions_before(noun))


def _action_before(noun: Noun, text: str) -> re.Match[str] | None:
    """The nearest action that has this noun as its object. "Completed the closure of" is a closure."""
    for action in _actions_before(noun):
        words, gap = action[0].lower(), text[action.end() : noun.lead]
        is_abstract = words == "development" and text.endswith(("and ", "business ", "product "), 0, action.start())
        if is_abstract or _OF_A_DEAL.match(gap) or (words.startswith("clos") and gap.startswith((" to ", " on "))):
            return None
        if words == "completed" and gap.startswith(" at "):  # some work there, not the site itself
            return None
        if _DIRECT.fullmatch(gap) and not (words == "building" and gap.startswith((" and the", " and a"))):
            return action
        if _acts_on_a_part(action, gap) and noun.project_type != "network_infrastructure":
            return action
    return None


def _acts_on_a_part(action: re.Match[str], gap: str) -> bool:
    """Closing, enlarging and constructing may be done to a part of the site, if no new clause starts on the way."""
    words = action[0].lower()
    is_of_a_part = action.lastgroup in ("closure", "expansion") or words.startswith(("construct", "install"))
    is_new_clause = not _CLAUSE_WORDS.isdisjoint(gap.split()) or (words.endswith("ed") and gap.startswith(" and "))
    return is_of_a_part and not (words.startswith("ramp") or is_new_clause) and bool(_INDIRECT.fullmatch(gap))


def _is_actual_work(noun: Noun, action: _Action, sentence: Sentence) -> bool:
    """Not "we may build a plant" or "closed for two weeks", but still "we may be unable to finish the Reno plant"."""
    if action.kind == "closure" and is_interruption(sentence.text, action.start, noun.reach):
        return False
    is_there = action.kind != "closure" and sentence.is_definite(noun.lead, noun.start)
    return is_there or not sentence.is_hypothetical(action.start)


def _site_match(noun: Noun, action: _Action, sentence: Sentence) -> RuleMatch | None:
    text, is_plural = sentence.text, noun.is_plural
    name, town = name_of(noun, sentence)
    place = noun.place or (None if name or is_plural else _only_place(sentence))
    location = sentence.location(place) or town
    is_in_town, is_in_region = bool(place and place.place.town), bool(place and place.place.region)
    is_constructing = not sentence.words.isdisjoint(("constructing", "construction"))
    is_being_built = action.kind == "build" and not place and is_constructing and sentence.is_ours
    is_counted = _COUNT.search(text, noun.start, noun.head) and sentence.words & _DECIDING
    is_withdrawal = action.kind == "closure" and (place or is_counted)
    if is_withdrawal and is_plural and not (name or place or noun.head_words.endswith(_PARTS_OF_A_SITE)):
        name = text[noun.start : noun.end]  # "40 underperforming stores"
    if (
        (is_plural and not (name or is_in_town or is_in_region or is_being_built or is_withdrawal))
        or (noun.is_vague and not (is_in_town or is_withdrawal))
        or (noun.head_words.startswith("operation") and action.kind != "closure")
        or (action.kind == "trade" and not (location or (name and sentence.is_definite(noun.lead, noun.start))))
    ):
        return None
    subject = text[action.start : action.end] if action.kind == "trade" else _subject(noun, place)
    return RuleMatch(action.start, max(noun.reach, action.end), _type_of(noun, action), name, subject, location)


def _subject(noun: Noun, place: FoundPlace | None) -> str:
    """The noun phrase without its place: "battery plant" of "our Reno, Nevada battery plant"."""
    start = min(place.end, noun.head) if place and noun.start <= place.start < noun.head else noun.start
    return noun.text[start : noun.end].lstrip(", ")


def _type_of(noun: Noun, action: _Action) -> str:
    if action.kind == "trade":
        return "transaction"
    if action.kind == "closure" and noun.project_type != "environmental":
        return "closure"
    is_enlarged = action.kind == "expansion" or noun.head_words.endswith(_PARTS_OF_A_SITE)
    return "facility_expansion" if noun.project_type == "new_facility" and is_enlarged else noun.project_type


def _each_site(hit: RuleMatch, noun: Noun, action: _Action, sentence: Sentence) -> Iterator[RuleMatch]:
    """One for each of "the Alpha and Beta smelters", or of "plants in Ohio and Texas"."""
    text = sentence.text
    names = find_names(text[noun.start : noun.head], sentence.filer)
    if noun.is_plural and len(names) > 1 and " and " in (hit.name or ""):
        for name in names:
            start = hit.start if name is names[0] else noun.start + name.start()
            town = name[0] if sentence.gazetteer.is_town(name[0]) else None
            subject = hit.subject if action.kind == "trade" else text[noun.head : noun.end]
            yield RuleMatch(start, noun.start + name.end(), hit.project_type, name[0], subject, town)
        return
    yield hit
    end = noun.place.end if noun.place and (noun.is_plural or action.kind == "closure") else len(text)
    for place in sentence.places:
        if place.start > end and _LIST_GAP.fullmatch(text, end, place.start):
            end = place.end
            yield replace(hit, start=place.start, end=end, location=text[place.start : end])


def _only_place(sentence: Sentence) -> FoundPlace | None:
    """A place away from the noun counts if it is the only one: "In Austin, Texas, we are building a plant"."""
    if len(sentence.places) == 1 and sentence.places[0].place.town:
        place = sentence.places[0]
        return place if sentence.text[: place.start].lower().endswith(("in ", "at ", "near ")) else None
    return None
