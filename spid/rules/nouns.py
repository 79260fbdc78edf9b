"""Finds the noun phrases that stand for a site, each with its place and its name."""

import re
from dataclasses import dataclass

from spid.names import FUNCTION_WORDS, NAME, distinctive_words, find_names, trim_name
from spid.places import FoundPlace
from spid.records import Place
from spid.rules.sentence import Sentence
from spid.rules.verbs import ACTIONS, NEW
from spid.text import word_set

_DETERMINERS = word_set("a an the our its their this these company's company’s corporation's corporation’s")
_NOT_MODIFIERS = (FUNCTION_WORDS - word_set("one two three four five six first second third fourth")) | word_set(
    "which include includes near into between own owns owned operate operates lease leases leased than per using"
)
_NOT_A_SITE = re.compile(
    r"\b(?:(?:credit|loan|revolving|debt|financing|liquidity|securitization|repurchase|paper|bridge|term|bank|secured"
    r"|abl"
    r"|borrowing|receivables?|warehouse|year|day) facilit\w+|(?:property,|web|internet|online|app|cost|profit|post"
    r"|patent|trademark|talent|discontinued|continuing|comparable|same|box|back|executive|trial|clinical) \w+)$",
    re.IGNORECASE,
)
_AS_MODIFIER = re.compile(
    r"[ -](?:sales|traffic|costs?|expenses?|revenues?|business|segment|customers?|market|products?|services|count|level"
    r"|of the|and equipment|equipment|space|technology|leases?|the|an?|our|its|employees|personnel|based|operators?"
    r"|formats?|infrastructure|concept)\b"
)
_ANOTHER_OWNER = re.compile(r"(?:competitor|customer|supplier)s?['’]|third.party|neighboring")
_AFTER_A_BUILDING = re.compile(r"[.,]| (?:in|at|is|was|will|located)\b| of (?:approximately |about )?\d")
_REAL_NETWORK = re.compile(r"(?i)fiber|fios|[345]G|LTE|wireless|broadband|charging|cable|satellite|rail|band")
_REAL_PIPELINE = re.compile(r"(?i:gas|oil|crude|NGL|mile|inch|water|liquids|CO2|hydrogen|interstate)|[A-Z]")
_TO_PLACE = re.compile(
    r"(?:, located)?(?: (?!(?:and|but|which|while|was|is|as|from|compared|including)\b)[\w$.,()“”\"-]+){0,7}?,? "
    r"(?:in|at|near|outside(?: of)?|offshore) (?:the (?:(?:\w+ )?(?:city|Kingdom|Republic|State|province) of )?"
    r"|downtown |(?:north|south|east|west|central)\w* )?"
)
_TRAILING_NAME = re.compile(rf" (?:(?:Units? )?\d\b(?![,.]?\d)|{NAME})(?: and \d\b(?![,.]?\d))?")
_REST_OF_A_NAME = re.compile(rf" ({NAME})")
_LISTED_NAME = re.compile(rf"(?:(?<=the )|(?<=our )|(?<=its )){NAME}(?:, {NAME})*(?:,? and) $")
_NAMED_BEFORE = re.compile(rf"(?<= )(?:the )?({NAME}(?: (?:at|on) {NAME})?), $")
_IN_A_TOWN = re.compile(r" in ([A-Z][a-z]\w+)(?=[,.;]| [a-z])")
_CALLED = re.compile(rf",? \(?(?:known as|called|named) (?:the )?[“\"]?({NAME})")


@dataclass(slots=True)
class Noun:
    """A noun phrase for a site, such as "our new Austin battery plant"."""

    text: str  # of its sentence
    lead: int  # where its determiner starts
    start: int  # of its modifiers
    head: int
    end: int
    project_type: str
    described_to: int = 0  # the end of what explains it, as in "the Vega Project, a solar farm"
    name: str | None = None  # given before it, as in "Vega, a solar farm"
    place: FoundPlace | None = None

    @property
    def head_words(self) -> str:
        return self.text[self.head : self.end].lower()

    @property
    def is_plural(self) -> bool:
        return self.head_words.endswith("s") and not self.head_words.endswith(("campus", "headquarters"))

    @property
    def is_vague(self) -> bool:
        """A "Program Office" or an "App Store" is a site only if it is in a town."""
        is_in_town = bool(self.place and self.place.place.town)
        return self.head_words in ("office", "store", "hub", "operation", "operations") and not is_in_town

    @property
    def reach(self) -> int:
        return max(self.end, self.described_to, self.place.end if self.place else 0)


def find_nouns(sentence: Sentence) -> list[Noun]:
    text = sentence.text
    found: list[Noun] = []
    for start, end, label in sentence.assets:
        if label == "technology_system":
            continue
        if found and re.fullmatch(r" (?:and (?!new)(?:[a-z]+ )?)?", text[found[-1].end : start]):
            found[-1].end = end  # "plant and distribution center" is one site
            _refine(found[-1], label)
        elif not (_is_verb(text, start, end) or _is_inside_a_name(sentence, start, end)):
            found.append(Noun(text, *_phrase_start(sentence, start), start, end, label))
    nouns: list[Noun] = []
    for noun in found:
        is_apposed = text[noun.lead : noun.start] in ("a ", "an ", "our ") and text[noun.head].islower()
        called = _NAMED_BEFORE.search(text, max(noun.lead - 80, 0), noun.lead) if is_apposed else None
        if called and nouns and nouns[-1].end == called.end(1):
            nouns[-1].described_to = noun.end
            _refine(nouns[-1], noun.project_type)
        elif _is_site(noun, text):
            if called and sentence.identifies(called[1]) and all(p.end != called.end(1) for p in sentence.places):
                noun.lead, noun.name = called.start(), called[1]
            nouns.append(noun)
    for noun in nouns:
        noun.place = _place_of(noun, sentence)
    return nouns


def name_of(noun: Noun, sentence: Sentence) -> tuple[str | None, str | None]:
    """The site's own name, and the town in it if it has one, as "Millen plant" does."""
    text = sentence.text
    if noun.name:
        return noun.name, None
    if called := _CALLED.match(text, noun.reach) or _CALLED.match(text, noun.end):
        return called[1], None
    is_proper = text[noun.head].isupper() and noun.head > 0
    trailing = _TRAILING_NAME.match(text, noun.end) if is_proper else None
    end = trailing.end() if trailing else noun.end
    if noun.place and noun.place.start < noun.head:
        return None, None
    for name in find_names(text[noun.start : noun.head], sentence.filer):
        words = re.sub(r"^(?:[MG]W|MMcf/d|Bcf/d) ", "", trim_name(name[0]))
        is_initial = noun.start + name.start() == 0 and words == name[0] and " " not in words and not is_proper
        is_acronym = words.isupper() and len(words) <= 4 and noun.project_type != "network_infrastructure"
        is_owner = text.startswith(("'s", "’s", ")"), noun.start + name.end()) and not is_proper  # or an aside
        is_owner |= words.endswith(("-owned", "-operated", "-based"))
        if not (is_initial or is_acronym or is_owner) and sentence.identifies(words):
            town = words if sentence.gazetteer.is_town(words) else None
            return text[noun.start + name.end() - len(words) : end], town
    is_named = trailing and (sentence.identifies(trailing[0]) or sentence.gazetteer.area(trailing[0].strip()))
    return (text[noun.head : end], None) if is_named else (None, None)


def _refine(noun: Noun, project_type: str) -> None:
    if noun.project_type == "new_facility":
        noun.project_type = project_type


def _is_verb(text: str, start: int, end: int) -> bool:
    return text[start:end].lower() == "building" and not _AFTER_A_BUILDING.match(text, end)


def _is_inside_a_name(sentence: Sentence, start: int, end: int) -> bool:
    """As in "Site Security Plan" or "Mill Creek". One word, a number or an area names it: "Plant Vogtle"."""
    if sentence.text[start].islower() or not (rest := _REST_OF_A_NAME.match(sentence.text, end)):
        return False
    if sentence.gazetteer.area(rest[1]) or re.search(r"\d|^(?:Project|Expansion|Phase|I+)\b", rest[1]):
        return False
    is_first = not re.search(r"[A-Z]\w+ $", sentence.text[1:start].replace("Our ", ""))
    is_named_by_it = is_first and " " not in rest[1] and not rest[1].endswith("ing")
    is_compound = any(asset.start == end + 1 for asset in sentence.assets)
    return not (is_named_by_it or is_compound) or sentence.gazetteer.is_town(sentence.text[start : rest.end()])


def _phrase_start(sentence: Sentence, head: int) -> tuple[int, int]:
    """Walks back from a noun over its modifiers, to where its determiner starts and where it ends."""
    text, start = sentence.text, head
    for _ in range(9):
        if start < 2 or text[start - 1] not in " -":
            break
        if place := next((place for place in sentence.places if _is_modifier(place, text, start)), None):
            start = place.start
            continue
        before = text.rfind(" ", 0, start - 1) + 1
        word = text[before : start - 1].lower().removeprefix("(")
        if start < head and text[start].isupper() and (listed := _LISTED_NAME.search(text, max(start - 40, 0), start)):
            start = listed.start()
            continue
        if word in _DETERMINERS or (word.endswith(("'s", "’s")) and not distinctive_words(word, sentence.filer)):
            return before - 4 * text.endswith("the ", 0, before), start
        is_action = ACTIONS.fullmatch(word) and word != "development" and not text.endswith("-", 0, start)
        is_mark = word in ("-", "•", "|", "o") or re.fullmatch(r"\d{4}\.", word)
        if word in _NOT_MODIFIERS or is_action or is_mark or (word.endswith((",", ";", ":")) and word[:-1] not in NEW):
            break
        start = before
    return start, start


def _is_modifier(place: FoundPlace, text: str, start: int) -> bool:
    """ "Our Reno, Nevada, plant" has its place inside it, but "in Reno, Nevada, plants are" does not."""
    gap = text[place.end : start]
    return gap == " " or (gap == ", " and not text.endswith(("in ", "at ", "near "), 0, place.start))


def _is_site(noun: Noun, text: str) -> bool:
    head, modifiers = noun.head_words, text[noun.start : noun.head]
    if _NOT_A_SITE.search(text, max(noun.head - 16, 0), noun.end):
        return False
    if _AS_MODIFIER.match(text, noun.end) or _ANOTHER_OWNER.search(modifiers):
        return False
    if head.startswith(("network", "spectrum")):
        return bool(_REAL_NETWORK.search(modifiers))
    if head.startswith("pipeline"):
        return bool(_REAL_PIPELINE.search(text, noun.start, noun.head + 1))
    return head != "complex" or not re.match(r" (?!in\b|at\b|near\b|is\b|was\b|will\b)[a-z]", text[noun.end :])


def _place_of(noun: Noun, sentence: Sentence) -> FoundPlace | None:
    inside, end = None, max(noun.end, noun.described_to)
    if unlisted := _unlisted_town(sentence, end):
        return unlisted
    for place in sentence.places:
        if noun.start <= place.start < noun.head or sentence.text[place.end : noun.lead] == " for ":
            inside = place
        elif place.start > end and not (inside and inside.place.town):
            gap = sentence.text[end : place.start]
            if gap == " " or (_TO_PLACE.fullmatch(gap) and not ACTIONS.search(gap.replace("under construction", ""))):
                return place
    return inside


def _unlisted_town(sentence: Sentence, position: int) -> FoundPlace | None:
    """A plant "in McCalla" is in a town, though it is too small for the gazetteer."""
    town = _IN_A_TOWN.match(sentence.text, position)
    if town and sentence.identifies(town[1]) and not any(each.start == town.start(1) for each in sentence.places):
        return FoundPlace(*town.span(1), Place(town=town[1]))
    return None
