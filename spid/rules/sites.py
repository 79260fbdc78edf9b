"""Rules for things that are built, enlarged or closed: find the noun, then what is done to it, then which one it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from spid.names import FUNCTION_WORDS, NAME, distinctive_words, find_names, trim_name
from spid.places import FoundPlace
from spid.rules.sentence import Sentence, Sighting
from spid.taxonomy import Taxonomy
from spid.text import word_set

_ACTIONS = re.compile(
    r"\b(?:(?P<closure>clos(?:e|es|ed|ing|ures?)|shut(?:ting)?[ -]?down|shutter(?:ed|ing)?|idl(?:e|ed|ing)"
    r"|curtail(?:ed|ing|ments?)?|mothball(?:ed|ing)?|retir(?:e|ed|ing|ement)|decommission(?:ed|ing)?|exit(?:ed|ing)?"
    r"|(?:ceas(?:e|ed|ing)|cessation of|discontinu(?:e|ed|ing)|end(?:ed|ing)?|suspend(?:ed)?) (?:all )?(?:\w+ )?"
    r"(?:production|operations|manufacturing)|wind(?:ing)?[ -]down)"
    r"|(?P<trade>acquir(?:e|ed|ing)|acquisition|purchase[d]?|sale|sell|sold|divest(?:ed|iture)?)"
    r"|(?P<expansion>expan(?:d|ds|ded|ding|sions?)|renovat(?:e|ed|ing|ions?)|remodel(?:ed|ing)?|retrofit(?:ting)?"
    r"|moderniz(?:e|ed|ing|ation)|upgrad(?:e|es|ed|ing)|restart(?:ed|ing)?|retool(?:ed|ing)?|reopen(?:ed|ing)?"
    r"|conver(?:t|ted|ting|sion)|ramp(?:s|ing)?(?:[ -]up)?|rebuild(?:ing)?|debottlenecking"
    r"|(?:add|adding|increase|double) (?:[\w,-]+ ){0,4}capacity)"
    r"|(?P<build>build(?:ing)?[ -]?out|build|building|built|construct(?:ed|ing|ion)?|(?:re)?develop(?:ing|ment)?"
    r"|open(?:s|ed|ing)?|establish(?:ed|ing|ment)?|install(?:ed|ing|ation)?|deploy(?:ing|ment)?|roll(?:ing)?[ -]?out"
    r"|commission(?:ed|ing)|sanction(?:ed)?|phase (?:\d|I{1,3}|one|two)|br(?:oke|eak|oken|eaking) ground|groundbreaking|start-?up|relocat(?:e|ed|ing|ion)"
    r"|complet(?:e|ed|ing|ion)|cancel(?:l?ed|lation)?|abandon(?:ed)?|postpon(?:e|ed)|delay(?:ed)?|paused?"
    r"|(?:began|begin|commenced?|started|achieved) (?:commercial |initial )?(?:production|operations?)"
    r"|placed (?:in|into) service))\b",
    re.IGNORECASE,
)
# What may stand between an action and its noun: "closure of [one of the four potlines at] the smelter".
_DIRECT = re.compile(r" (?:(?:and|,) \w+ |work )?(?:(?:of|on|for|at) )?(?:the (?:\w+ ){1,2}of )?")
_INDIRECT = re.compile(r" (?:[\w$%.,()/’'-]+ ){0,10}?(?:of|at|to|in|for) ")
_CLAUSE_WORDS = word_set("""
    which that because due result while but was were is are has have had will compared from by as with including offset
    related sales revenue costs primarily
""")
_AFTER = re.compile(
    r",? (?:(?P<noun>expansions?|closures?|closings?|shutdown|construction|retrofit|renovation|modernization|restart"
    r"|conversion|build-?out|deployment|rollout|project)\b"
    r"|(?:\([^)]{1,40}\),? |\()?(?:which |that )?(?:(?:is|are|was|were|will|has|have|had|be|been|being|currently|now"
    r"|permanently|temporarily|expected|scheduled|planned|remains?|still|to|officially|successfully) ){0,5}"
    r"(?P<verb>under (?:construction|development)|built|constructed|completed?|open(?:ed)?(?= in| on| during|[.,])"
    r"|closed?|shut down|idled|retired|mothballed|expanded|delayed|postponed|cancell?ed|on hold|placed (?:in|into) service"
    r"|(?:began|begin|commenced?|started|achieved|entered|enter) (?:commercial )?(?:production|operations?|service)"
    r"|c[ao]me on-?line|became operational)\b)"
)
_NEW = word_set("new future planned proposed greenfield replacement")
_DETERMINERS = word_set("a an the our its their this these company's company’s corporation's corporation’s")
_NOT_MODIFIERS = (FUNCTION_WORDS - word_set("one two three four five six first second third fourth")) | word_set(
    "which include includes near into between own owns owned operate operates lease leases leased than per using"
)
_NOT_A_SITE = re.compile(
    r"(?:credit|loan|revolving|debt|financing|liquidity|securitization|repurchase|paper|bridge|term|bank|secured|abl"
    r"|borrowing|receivables?|warehouse(?= facil)|property,|web|internet|online|app|cost|profit|post|patent|trademark"
    r"|year|day|talent|competitors?['’]s?|customers?['’]s?|suppliers?['’]s?|discontinued|continuing|comparable|same|box|back|executive|microsoft|trial|clinical|and) $",
    re.IGNORECASE,
)
_AS_MODIFIER = re.compile(
    r"[ -](?:sales|traffic|costs?|expenses?|revenues?|business|segment|customers?|market|products?|services|count|level"
    r"|of the|and equipment|equipment|space|technology|leases?|the|an?|our|its|employees|personnel|based|operators?|formats?)\b"
)
_REAL_NETWORK = re.compile(r"(?i)fiber|fios|[345]G|LTE|wireless|broadband|charging|cable|satellite|rail|band")
_REAL_PIPELINE = re.compile(r"(?i:gas|oil|crude|NGL|mile|inch|water|liquids|CO2|hydrogen|interstate)|[A-Z]")
_TO_PLACE = re.compile(
    r"(?: (?!(?:and|but|which|while|was|is|as|from|compared|including)\b)[\w$.,()“”\"-]+){0,7}?,? "
    r"(?:in|at|near|outside(?: of)?|offshore) (?:the |downtown |(?:north|south|east|west|central)\w* )?"
)
_LIST_GAP = re.compile(r"(?:, which [^,]{1,50})?(?:[,;] |[,;]? and |,? as well as )(?:in |one in )?")
_TRAILING_NAME = re.compile(rf" (?:(?:Units? )?\d\b(?![,.]?\d)|{NAME})(?: and \d\b(?![,.]?\d))?")
_LISTED_NAME = re.compile(rf"(?:(?<=the )|(?<=our )|(?<=its )){NAME}(?:, {NAME})*(?:,? and) $")
_FOR_A_WHILE = re.compile(r"temporar|\bfor (?:\w+ ){1,2}(?:days|weeks)\b")
_NAMED_BEFORE = re.compile(rf"(?<= )(?:the )?({NAME}(?: (?:at|on) {NAME})?), $")
_CALLED = re.compile(rf",? \(?(?:known as|called|named) (?:the )?[“\"]?({NAME})")
_PARTS_OF_A_SITE = ("line", "lines", "potline", "potlines", "furnace", "machine")


@dataclass(slots=True)
class _Noun:
    """A noun phrase for a site, such as "our new Austin battery plant"."""

    lead: int  # where its determiner starts
    start: int  # of its modifiers
    head: int
    end: int
    project_type: str
    place: FoundPlace | None = None
    action: str | None = None
    action_at: int = 0
    action_end: int = 0  # of an action that follows it
    name: str | None = None  # given before it, as in "Vega, a solar farm"

    @property
    def reach(self) -> int:
        return max(self.end, self.place.end if self.place else 0)


def find_sites(sentence: Sentence, taxonomy: Taxonomy) -> Iterator[Sighting]:
    previous: _Noun | None = None
    for noun in _nouns(sentence, taxonomy):
        noun.place = _place_of(noun, sentence)
        _find_action(noun, previous, sentence)
        previous = noun
        if noun.project_type == "new_facility" and sentence.text[noun.head : noun.end] == "Facility":
            noun.project_type = _described_type(noun, sentence, taxonomy)
        if noun.action is None or _is_hypothetical(noun, sentence):
            continue
        if noun.action == "closure" and _FOR_A_WHILE.search(
            sentence.text, max(noun.action_at - 20, 0), noun.reach + 50
        ):
            continue
        sighting = _sighting(noun, sentence)
        if sighting is None:
            continue
        is_plural = sentence.text[noun.end - 1] == "s"
        names = find_names(sentence.text[noun.start : noun.head], sentence.filer)
        if is_plural and sighting.name and " and " in sighting.name and len(names) > 1:  # "the A and B smelters"
            for name in names:
                at = noun.start + name.start()
                town = name[0] if sentence.gazetteer.is_town(name[0]) else None
                start = sighting.start if name is names[0] else at
                subject = sentence.text[noun.head : noun.end]
                yield replace(
                    sighting, start=start, end=at + len(name[0]), name=name[0], subject=subject, location=town
                )
            continue
        yield sighting
        if noun.place and (is_plural or noun.action == "closure"):
            for place in _listed_after(noun.place, sentence):
                yield replace(
                    sighting, start=place.start, end=place.end, location=sentence.text[place.start : place.end]
                )


def _described_type(noun: _Noun, sentence: Sentence, taxonomy: Taxonomy) -> str:
    """ "The Vega Facility, our second data center" is a data center."""
    rest = sentence.text[noun.end : noun.end + 110]
    labels = (found.label for found in taxonomy.assets.find(rest) if rest.startswith((", a ", ", our ")))
    return next(labels, noun.project_type)


def _nouns(sentence: Sentence, taxonomy: Taxonomy) -> list[_Noun]:
    text = sentence.text
    nouns: list[_Noun] = []
    for start, end, label in taxonomy.assets.find(text):
        if label == "technology_system":
            continue
        if nouns and re.fullmatch(r" (?:and (?!new)(?:[a-z]+ )?)?", text[nouns[-1].end : start]):
            nouns[-1].end = end  # "plant and distribution center" is one site
            if nouns[-1].project_type == "new_facility":
                nouns[-1].project_type = label
        elif not _is_verb(text, start, end):
            nouns.append(_Noun(*_phrase_start(sentence, start), start, end, label))
    for noun in nouns:
        is_described = text[noun.lead : noun.start] in ("a ", "an ", "our ") and text.endswith(", ", 0, noun.lead)
        called = _NAMED_BEFORE.search(text, max(noun.lead - 80, 0), noun.lead) if is_described else None
        is_taken = called and any(called.start() <= other.head < noun.lead for other in nouns)
        if (
            called
            and sentence.identifies(called[1])
            and not is_taken
            and all(p.end != called.end(1) for p in sentence.places)
        ):
            noun.lead, noun.name = called.start(), called[1]
    return [noun for noun in nouns if _is_site(noun, text)]


def _is_verb(text: str, start: int, end: int) -> bool:
    return text[start:end].lower() == "building" and not re.match(r"[.,]| (?:in|at|is|was|will|located)\b", text[end:])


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
        word = text[before : start - 1].lower()
        if start < head and text[start].isupper() and (listed := _LISTED_NAME.search(text, max(start - 40, 0), start)):
            start = listed.start()
            continue
        if word in _DETERMINERS or (word.endswith(("'s", "’s")) and not distinctive_words(word, sentence.filer)):
            return before - 4 * text.endswith("the ", 0, before), start
        is_action = _ACTIONS.fullmatch(word) and word != "development" and not text.endswith("-", 0, start)
        if word in _NOT_MODIFIERS or is_action or (word.endswith((",", ";", ":")) and word[:-1] not in _NEW):
            break
        start = before
    return start, start


def _is_modifier(place: FoundPlace, text: str, start: int) -> bool:
    """ "Our Reno, Nevada, plant" has its place inside it, but "in Reno, Nevada, plants are" does not."""
    gap = text[place.end : start]
    return gap == " " or (gap == ", " and not text.endswith(("in ", "at ", "near "), 0, place.start))


def _is_site(noun: _Noun, text: str) -> bool:
    head, modifiers = text[noun.head : noun.end].lower(), text[noun.start : noun.head]
    if _NOT_A_SITE.search(text, max(noun.head - 16, 0), noun.head) and not modifiers.endswith("and "):
        return False
    if _AS_MODIFIER.match(text, noun.end) or re.search(r"(?:competitor|customer|supplier)s?['’]", modifiers):
        return False
    if head.startswith("network"):
        return bool(_REAL_NETWORK.search(modifiers))
    if head.startswith("pipeline"):
        return bool(_REAL_PIPELINE.search(text, noun.start, noun.head + 1))
    return head != "complex" or not re.match(r" (?!in\b|at\b|near\b|is\b|was\b|will\b)[a-z]", text[noun.end :])


def _place_of(noun: _Noun, sentence: Sentence) -> FoundPlace | None:
    inside = None
    for place in sentence.places:
        if noun.start <= place.start < noun.head:
            inside = place
        elif place.start > noun.end and not (inside and inside.place.town):
            gap = sentence.text[noun.end : place.start]
            if gap == " " or (_TO_PLACE.fullmatch(gap) and not _ACTIONS.search(gap)):
                return place
    return inside


def _find_action(noun: _Noun, previous: _Noun | None, sentence: Sentence) -> None:
    text = sentence.text
    modifiers = set((text[:1].lower() + text[1:])[noun.start : noun.head].replace(",", "").split())
    noun.action_at = noun.lead
    after = _AFTER.match(text, noun.end) or _AFTER.match(text, noun.reach)
    if after and after["noun"]:
        noun.action = _kind_of(after["noun"])
    if noun.action in (None, "build") and (before := _action_before(noun, text)):
        noun.action, noun.action_at = before.lastgroup, before.start()
        if previous and previous.action and previous.action_at == noun.action_at:  # "installing scrubbers at the plant"
            noun.project_type = previous.project_type
    if modifiers & _NEW and noun.action not in ("closure", "trade"):
        noun.action = "build"
    elif noun.action is None and after:
        noun.action, noun.action_end = _kind_of(after["verb"]), after.end()
    elif noun.action is None and previous and _LIST_GAP.fullmatch(text, previous.reach, noun.lead):
        noun.action = previous.action
    if noun.action is None and text[noun.head : noun.end].lower().endswith(("project", "program", "development")):
        noun.action = "build"
    if noun.action is None and "second" in modifiers:
        noun.action = "build" if text[noun.end - 1] != "s" and text[noun.lead : noun.start] == "a " else None


def _kind_of(words: str) -> str:
    action = _ACTIONS.match(words.replace("closings", "closing"))
    return action.lastgroup or "build" if action else "build"


def _action_before(noun: _Noun, text: str) -> re.Match[str] | None:
    """The nearest action that has this noun as its object. "Completed the closure of" is a closure."""
    for action in reversed(list(_ACTIONS.finditer(text, max(noun.lead - 110, 0), noun.lead))):
        gap = text[action.end() : noun.lead]
        is_abstract = text.endswith(("and ", "business ", "product "), 0, action.start()) and "evelopment" in action[0]
        if is_abstract or re.match(r" (?:to|on) |(?: of)? (?:the )?(?:sale|acquisition|purchase|transaction)", gap):
            if action.lastgroup != "build" and action[0].lower().startswith("clos"):
                return None
            if is_abstract or not gap.startswith((" to ", " on ")):
                return None
        if _DIRECT.fullmatch(gap):
            return action
        is_loose = action.lastgroup in ("closure", "expansion") or action[0].lower().startswith(
            ("construct", "install")
        )
        if (
            is_loose
            and noun.project_type != "network_infrastructure"
            and _INDIRECT.fullmatch(gap)
            and _CLAUSE_WORDS.isdisjoint(gap.split())
        ):
            return action
    return None


def _is_hypothetical(noun: _Noun, sentence: Sentence) -> bool:
    """ "We may build a plant" is; "we may be unable to finish the Austin plant" speaks of a real one."""
    return sentence.is_supposed(noun.action_at) and not sentence.is_definite(noun.lead, noun.start)


def _sighting(noun: _Noun, sentence: Sentence) -> Sighting | None:
    text = sentence.text
    name, town = _name_of(noun, sentence)
    place = noun.place
    head = text[noun.head : noun.end].lower()
    is_plural = head.endswith("s") and not head.endswith(("campus", "headquarters"))
    if place is None and not name and not is_plural:
        place = _only_place(sentence)
    is_sized = noun.action == "build" and sentence.words & {"constructing", "construction", "building"} and not place
    if is_plural and not (name or is_sized or (place and (place.place.town or place.place.region))):
        return None
    if head in ("office", "store", "hub") and not (place and place.place.town):  # "Program Office", "App Store"
        return None
    if head.startswith("operation") and (noun.action != "closure" or not (place or town)):
        return None

    project_type = noun.project_type
    if noun.action == "trade":
        if not (place or town) and not (name and text[noun.lead : noun.start].strip() in ("our", "its", "the")):
            return None
        project_type = "transaction"
    elif noun.action == "closure" and project_type != "environmental":
        project_type = "closure"
    elif project_type == "new_facility" and (noun.action == "expansion" or head.endswith(_PARTS_OF_A_SITE)):
        project_type = "facility_expansion"
    subject_start = max([noun.start, *(p.end + 1 for p in sentence.places if noun.start <= p.start < noun.head)])
    return Sighting(
        start=min(noun.action_at, noun.lead),
        end=max(noun.reach, noun.action_end),
        project_type=project_type,
        name=name,
        subject=text[noun.action_at if noun.action == "trade" else min(subject_start, noun.head) : noun.end].lstrip(
            ", "
        ),
        location=text[place.start : place.end] if place else town,
    )


def _name_of(noun: _Noun, sentence: Sentence) -> tuple[str | None, str | None]:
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
        words = re.sub(r"^[MG]W ", "", trim_name(name[0]))
        is_initial = noun.start + name.start() == 0 and words == name[0] and " " not in words and not is_proper
        is_acronym = words.isupper() and len(words) <= 4 and noun.project_type != "network_infrastructure"
        is_owner = text.startswith(("'s", "’s"), noun.start + name.end()) and not is_proper
        if not (is_initial or is_acronym or is_owner) and sentence.identifies(words):
            town = words if sentence.gazetteer.is_town(words) else None
            return text[noun.start + name.end() - len(words) : end], town
    is_named = trailing and (sentence.identifies(trailing[0]) or sentence.gazetteer.area(trailing[0].strip()))
    return (text[noun.head : end], None) if is_named else (None, None)


def _only_place(sentence: Sentence) -> FoundPlace | None:
    """ "In Austin, Texas, we are building a plant": a place that is not beside the noun counts if it is the only one."""
    if len(sentence.places) == 1 and sentence.places[0].place.town:
        place = sentence.places[0]
        return place if sentence.text[: place.start].lower().endswith(("in ", "at ", "near ")) else None
    return None


def _listed_after(first: FoundPlace, sentence: Sentence) -> Iterator[FoundPlace]:
    end = first.end
    for place in sentence.places:
        if place.start > end and _LIST_GAP.fullmatch(sentence.text, end, place.start):
            end = place.end
            yield place
