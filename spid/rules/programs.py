"""Rules for IT systems, restructurings and named projects."""

import re
from collections.abc import Iterator

from spid.cues import NEW_SYSTEM
from spid.names import NAME, trim_name
from spid.rules.sentence import RuleMatch, Sentence
from spid.text import word_set, words_of

_SYSTEM_WORK = re.compile(
    r"(?i)\b(?:implement(?:ed|ing|ation)?|upgrad(?:e|ed|ing)|roll(?:ed|ing)?[ -]?out|migrat(?:e|ed|ing|ion)|new"
    r"|replac(?:e|ed|ing|ement)|transition(?:ing)?|conver(?:t|ted|ting|sion)|deploy(?:ing|ment)|install(?:ing|ation)?"
    r"|moving|placed in service|(?:go|went)[ -]live|cut ?over|moderniz(?:e|ing|ation)"
    r"|(?<=ERP )project|(?<=system )project)\b"
)
_SYSTEM_NOUN = re.compile(r"(?: \([^)]{1,12}\))? (?:software )?(?:system|platform|solution)s?", re.IGNORECASE)
_SAP_SOFTWARE = re.compile(
    r"(?:rollout|implementation) of SAP|(?:implementing|to|single) SAP|SAP (?:sys|soft|plat|impl|roll)"
)
_VENDORS = (
    "Oracle|Workday|PeopleSoft|NetSuite|Salesforce|Epic|Cerner|Fiserv|Jack Henry|Guidewire|Amadeus|Sabre|Google Cloud"
    "|Amazon Web Services|AWS|Azure"
)
_SYSTEM_CUES = frozenset(words_of(f"system systems platform platforms {_VENDORS}"))
_NAMED_SYSTEM = re.compile(
    r"\b(?:implement(?:ation of|ing|ed)|roll(?:ing|ed)? ?-?out(?: of)?|(?:go|went|going) live (?:on|with)"
    r"|(?:migrat|conver[st]|transition|upgrad|cut over)\w* (?:[\w-]+ ){0,4}?to) (?:the |our |an? )?(?:new )?"
    rf"(?P<name>(?:{_VENDORS})(?: {NAME})?)"
)
_OWN_SYSTEMS = re.compile(
    r"\b(?:(?:are|is) (?:currently |in the process of )?(?:migrating|replacing|converting)|(?:to|will) migrate) "
    r"(?:\w+ of )?(?:our|its) (?P<name>(?:[\w,-]+ ){0,5}?systems?)\b"
)
_SOLD_TO_OTHERS = re.compile(
    r"\b(?:customers?|clients?)(?:['’]s?)? (?:\w+ ){0,3}$|\b(?:customer|client)s? uses?\b|\b(?:such as|e\.g\.,?) $"
)

_PROGRAM_WORDS = (
    r"restructuring|realignment|reorganization|transformation|productivity|optimization|rationalization|simplification"
    r"|turnaround|revitalization|cost[ -](?:reduction|savings?)|workforce reduction|efficiency"
)
_PROGRAM = rf"(?:{_PROGRAM_WORDS}) (?:plan|program|initiative|actions?)\b"
_ADOPTED = r"(?:announced|approved|initiated|committed to|launched|began|adopted|implemented|commenced|undertook"
_ADOPTED += r"|developed|finalized|embarked on|authorized|offered)"
_PROGRAM_CUES = word_set("""
    restructuring realignment reorganization transformation productivity optimization rationalization simplification
    turnaround reduction savings saving efficiency workforce headcount severance positions jobs employees plan plans
    program initiative
""")
_TITLED_PROGRAM = re.compile(
    r"(?<![\w-])(?P<name>(?:(?:Fiscal |FY ?)?(?:19|20)\d\d |[A-Z][\w&-]* (?:(?:and|for|to) (?=[A-Z]))?){1,6}"
    r"(?:[Pp]lan|[Pp]rogram|[Ii]nitiative)\b)"
)
_DATED_PROGRAM = re.compile(
    rf"(?i)\b(?P<name>(?:19|20)\d\d (?:[a-z-]+ )?(?:{_PROGRAM_WORDS}) (?:plan|program|initiative)s?)\b"
)
_ADOPTED_PROGRAM = re.compile(
    rf"\b{_ADOPTED}(?: (?!of |in |to )[\w,$.-]+){{0,6}}? (?P<name>{_PROGRAM}"
    r"|(?:restructuring|reorganization|realignment)(?= of|[.,])"
    r"|reduction (?:in|of) (?:\w+ ){0,2}?(?:work)?force|workforce (?:reduction|rebalancing)s?"
    r"|plans? to (?:reduce|eliminate) (?:[\w,%]+ ){1,5}?(?:workforce|operations|positions|jobs|roles)"
    r"|plans? to (?:streamline|reorganize|realign|restructure|reduce (?:\w+ ){0,3}costs)"
    r"|(?i:voluntary (?:\w+ ){1,2}(?:program|plan)))"
    rf"|(?P<passive>{_PROGRAM})(?: of (?:our|its) [A-Z]"
    rf"|,? (?:(?:that|which|we|was|were|previously) ){{0,3}}{_ADOPTED})"
)
_JOB_CUTS = re.compile(
    r"\b(?P<name>reduc(?:e|ed|ing) (?:our|its) (?:[a-z]+ ){0,2}(?:workforce|headcount))(?= by [^.]{0,20}\d)"
    r"|\b(?P<passive>(?:eliminat(?:e|ed|ing|ion of)|cut|lay off|laid off) (?:approximately |about |up to )?\d[\d,]* "
    r"(?:[a-z]+ )?(?:positions|jobs|roles|employees))"
)
_BRANDED_PROGRAM = re.compile(
    rf"\b(?:[Oo]ur|its|[Tt]he) [“\"]?(?P<name>{NAME}(?:(?: to| a| for| and)+ {NAME})?[”\"]? "
    rf"(?:{_PROGRAM}|restructuring\b))"
)
_PAY_PLAN = re.compile(
    r"(?i)incentive|stock|benefit|401|welfare|severance plan|disclosure|health|bankruptcy|pension|retirement"
    r"|savings plan|bond|debt|equity|repurchase|compensation|energy eff"
)
_CUTS = re.compile(
    r"restructuring|severance|(?:cost|expense) savings|(?:reduc|eliminat)\w+ (?:\S+ ){0,6}(?:workforce|personnel"
    r"|positions|headcount|cost structure|overhead)"
)
_IS_PROGRAM = re.compile(rf"(?i){_PROGRAM_WORDS}")

_LEAVING = re.compile(r"\b(?:exit(?:ed|ing)?(?: from)?|withdr[ae]w from) (?:the|our|its)(?: Company['’]s)? $")
_PROJECT_CUES = word_set("project expansion deployment buildout out development program uprate y2k")
_DETERMINER = re.compile(r"(?i)(?:\b(?:the|our|its)|['’]s) $")
_NAMED_PROJECT = re.compile(
    rf"(?<![\w-])(?P<name>Project [A-Z][a-z]+\b|Y2K (?:compliance )?(?:program|project|plan|efforts)\b"
    rf"|{NAME}(?: (?!and|the|of|to|for|in|on|is|a\b)[a-z-]+){{0,2}} "
    r"(?:project|expansion(?! of| in| into)|deployment|build-?out|uprate|development(?= offshore| in [A-Z]| project"
    r"| started| began))\b"
    r"|(?:[A-Z][\w-]+ ){1,5}(?:Project|Expansion|(?:Replacement|Modernization) Program)\b(?! [A-Z])(?: \d\b)?)"
)
_TYPE_HINTS = (
    (
        re.compile(r"(?i)\b(?:solar|wind|hydro\w*|power|(?<!next.)generati\w+|MW|megawatts?|nuclear|combined.cycle)\b"),
        "power_generation",
    ),
    (
        re.compile(
            r"(?i)\b(?:pipeline|transmission|LNG|network|[45]G|band|fiber|rail|satellites?|kV|\d+-mile|MMcf|Dth"
            r"|dekatherms|FERC)\b"
        ),
        "network_infrastructure",
    ),
    (
        re.compile(
            r"(?i)\b(?:mines?|gold|copper|ore|oil|gas|offshore|(?:first|started) production|barrels|drilling"
            r"|deposit|discovery|wells|deepwater|shaft|underground)\b"
        ),
        "resource_development",
    ),
    (
        re.compile(r"(?i)\b(?:apartment|residential|mixed-use|redevelop\w+|hotel|leased|occupancy)\b"),
        "real_estate_development",
    ),
    (re.compile(r"(?i)\b(?:remediation|emissions?|environmental|carbon)\b"), "environmental"),
    (re.compile(r"(?i)\b(?:restructuring|savings|severance|cost reductions?)\b"), "restructuring"),
    (re.compile(r"(?i)\b(?:Y2K|(?:business|information|IT) systems)\b"), "technology_system"),
    (re.compile(r"(?i)\b(?:expansion|uprate)\b"), "facility_expansion"),
    (re.compile(r"(?i)\b(?:construction|plant|facility|estimated cost)\b"), "new_facility"),
)


def find_systems(sentence: Sentence) -> Iterator[RuleMatch]:
    text = sentence.text
    for start, end, label in sentence.assets:
        if label != "technology_system" or _SOLD_TO_OTHERS.search(text, 0, start):
            continue
        work = _SYSTEM_WORK.search(text, max(start - 70, 0), end + 40)
        if work is None:
            continue
        is_plural = text[end - 1] == "s" and not text[start].isupper()
        is_passing = not 0 < start - work.end() < 25 if work[0] == "new" else is_plural and work.start() > start
        if text[start:end] == "SAP" and not _SAP_SOFTWARE.search(text):
            continue  # the company, not its software
        if not is_passing and (not sentence.is_hypothetical(work.start()) or sentence.is_definite(start - 24, start)):
            noun = _SYSTEM_NOUN.match(text, end)
            name = text[start : noun.end() if noun else end]
            yield RuleMatch(min(work.start(), start), max(work.end(), end), label, name=name)
            return
    if _SYSTEM_CUES.isdisjoint(sentence.words):
        return
    system = NEW_SYSTEM.search(text) or _NAMED_SYSTEM.search(text) or _OWN_SYSTEMS.search(text)
    if system and not sentence.is_hypothetical(system.start()) and not _SOLD_TO_OTHERS.search(text, 0, system.start()):
        yield RuleMatch(*system.span(), "technology_system", name=system["name"])


def find_restructurings(sentence: Sentence) -> Iterator[RuleMatch]:
    if _PROGRAM_CUES.isdisjoint(sentence.words):
        return
    text = sentence.text
    for match in (each for form in (_BRANDED_PROGRAM, _TITLED_PROGRAM, _DATED_PROGRAM) for each in form.finditer(text)):
        name = trim_name(match["name"])
        is_first_word = match.start() == 0 and name == match["name"]
        is_specific = (sentence.identifies(name) and not is_first_word) or re.search(r"\d{4}|Restructuring", name)
        nearby = text[max(match.start() - 60, 0) : match.end() + 60].lower()
        wider = sentence.context if name.lower().endswith("plan") else text[match.end() :][:110]
        is_about_cuts = "restructuring" in nearby or "severance" in nearby or _CUTS.search(wider)
        is_program = _IS_PROGRAM.search(name) or is_about_cuts or "improvement plan" in text
        if is_specific and is_program and not _PAY_PLAN.search(name):
            yield RuleMatch(*match.span(), "restructuring", name=name)
            return
    if not re.search(r"\d", text):  # a date, a sum or a head count
        return
    adopted = _ADOPTED_PROGRAM.search(text) or _JOB_CUTS.search(text)
    if adopted and not sentence.is_hypothetical(adopted.start()):
        yield RuleMatch(*adopted.span(), "restructuring", name=adopted["name"] or adopted["passive"])


def find_bare_expansions(sentence: Sentence) -> Iterator[RuleMatch]:
    """A site with no noun to say what it is: "our Kaysville, Utah expansion"."""
    for place in sentence.places if "expansion" in sentence.words else ():
        if place.place.town and sentence.text.startswith((" expansion", ", expansion"), place.end):
            yield RuleMatch(place.start, place.end, "facility_expansion", location=sentence.location(place))


def find_withdrawals(sentence: Sentence) -> Iterator[RuleMatch]:
    """A closure with no site: "exit the Texas market"."""
    for place in sentence.places if "market" in sentence.words else ():
        leaving = _LEAVING.search(sentence.text, 0, place.start)
        if leaving and sentence.text.startswith(" market", place.end) and not sentence.is_hypothetical(leaving.start()):
            yield RuleMatch(leaving.start(), place.end, "closure", location=sentence.location(place))


def hinted_type(name: str, text: str) -> str | None:
    """By the name, or else by the sentence. That a pipeline is called an expansion does not make it a factory's."""
    scopes = name.replace("Expansion", ""), text
    return next((kind for scope in scopes for hint, kind in _TYPE_HINTS if hint.search(scope)), None)


def find_named_projects(sentence: Sentence) -> Iterator[RuleMatch]:
    """ "The Willow project": the filer calls it a project, and the words around it say of what kind."""
    if _PROJECT_CUES.isdisjoint(sentence.words):
        return
    text = sentence.text
    for match in _NAMED_PROJECT.finditer(text):
        name = trim_name(match["name"])
        start = match.end() - len(name)
        is_introduced = name.startswith(("Project ", "Y2K")) or _DETERMINER.search(text[:start])
        proper = " ".join(word for word in name.split() if not word.islower())
        if not (is_introduced and sentence.identifies(proper)):
            continue
        if project_type := hinted_type(name, text):
            place = sentence.place_after(match.end(), 20)
            location = sentence.location(place)
            yield RuleMatch(start, place.end if place else match.end(), project_type, name=name, location=location)
