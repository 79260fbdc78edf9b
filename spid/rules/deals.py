"""Rules for transactions: acquisitions, mergers, sales, spin-offs and joint ventures with a named target or party."""

import re
from collections.abc import Iterator

from spid.names import LEGAL_FORMS, NAME, trim_name
from spid.rules.sentence import Sentence, Sighting
from spid.text import word_set, words_of

CUES = word_set("""
    acquire acquires acquired acquiring acquisition acquisitions merger merge merged divest divested divesting
    divestiture divestitures divestment spin spinoff spun separation separate venture sale sell sold
    purchase purchased buy bought disposition disposal combination transaction integration dispose disposed tender
""")
_ASIDE = r"(?: \([^()]{1,80}\))?"
_STAKE = (
    r"(?:(?:Company['’]s|all|substantially|of|the|an?|our|its|their|certain|remaining|outstanding|issued|and"
    r"|additional|majority"
    r"|minority|controlling|entire|approximately|common|capital|equity|ownership|membership|voting|net|operating"
    r"|half|fifty|portion|percent|[\d.]+%?|[\d.]+-percent) ){0,9}(?P<stake>shares|stock|assets|interests?|stake|equity"
    r"|business|operations|ownership|share|investment"
    r"|%|percent|\d+%) (?:of|in) "
)
_OWNER = r"(?:(?:the [Cc]ompany|the Corporation|[A-Z]\w+)['’]s |(?:the|our|its) )?(?:privately[ -]held |[\w.]+-based )?"
_UNIT = (
    r"(?P<unit>(?: (?!(?:and|in|for|to|from|of|on|the|a|our|its)\b)[a-z-]+){0,3}? (?:business(?:es)?|division|brands?"
    r"|subsidiary|operations|unit|segment|plant|facility|mine|refinery|smelter|mill|portfolio|product line"
    r"|assets)\b(?! (?!as\b|was\b|is\b|has\b)[a-z]+s\b))?"
)
_TARGET = rf"(?:{_STAKE})?{_OWNER}(?P<name>{NAME}){_UNIT}"
_TAKEOVER = re.compile(
    rf"\b(?P<cue>[Aa]cquisitions?{_ASIDE} of|acquir(?:e|es|ed|ing)|^Acquired|[Dd]ivest(?:iture|ment)s? of|divest(?:ed"
    rf"|ing)?"
    rf"|(?:[Ss]pin-?off|[Ss]eparation|[Ss]plit-off){_ASIDE} of|sp[iu]n[ -]off|(?:[Mm]erger"
    rf"|business combination){_ASIDE}"
    rf" with|merged? with(?: and into)?|tender offer for|(?<=to be )acquired by) {_TARGET}"
)
_TRADE = re.compile(
    rf"\b(?P<cue>(?:[Ss]ale|[Pp]urchase|[Dd]isposition|[Dd]isposal){_ASIDE} of|sell|sold|purchased?|buy|bought"
    rf"|separate|disposed? of) {_TARGET}"
)
_NAMED_DEAL = re.compile(
    rf"(?<![\w:-])(?P<name>{NAME}){_ASIDE}(?: and (?:the )?(?P<second>{NAME}))? "
    r"(?P<cue>acquisitions?|merger|divestitures?|spin-?off|separation|transaction)\b(?! of\b)"
)
_PASSIVE = re.compile(
    rf"(?<![\w:-])(?P<name>{NAME}){_ASIDE}{_UNIT},? (?:which |that )?(?:was |were |we |the Company )?"
    r"(?P<cue>acquired|bought|divested|(?<=was )sold)(?= (?:in|on) (?:(?:\w+ ){0,4}\d|[A-Z][a-z]+[.,])| to [A-Z])"
)
_MERGED_INTO_US = re.compile(
    rf"(?<![\w:-])(?P<name>{NAME}){_ASIDE},? (?:was |will be |will )?(?P<cue>merged?) (?:with and )?into "
    r"(?:the Company|the Corporation|the Bank|us)\b"
)
_DATED = re.compile(rf"{_ASIDE} (?:(?:in|on) (?:[A-Z]\w+ (?:\d+, )?)?(?:19|20)\d\d|for (?:approximately )?\$)")
_CAPITALIZED_DEAL = re.compile(
    r"\bthe (?P<name>(?:[A-Z][\w&-]+ ){1,3})(?P<cue>Acquisition|Merger|Divestiture)\b(?! Sub| Corp)"
)
_UNNAMED_TARGET = re.compile(
    r"\b(?P<cue>acquired?|acquisition of|sale of|sell|sold|divested?|divestiture of|purchased?|purchase of) "
    r"(?:our|its|the|an?|certain) (?:[\w%,&-]+ ){0,8}?(?:business(?:es)?|buildings|properties|division"
    r"|subsidiary|operations|assets"
    r"|brands?|plant"
    rf"|facility|mine|refinery|stake|interest)(?: in {NAME}(?:, {NAME})?,?)? (?:to|from) (?P<name>{NAME})"
)
_OWN_UNIT = re.compile(
    r"\b(?P<cue>sale|divestiture|spin-?off|separation|sell|sold|divest(?:ed)?|separate|sp[iu]n off"
    r"|disposed?)(?: of)? "
    r"(?:our|its|the [Cc]ompany['’]s) (?P<name>"
    r"(?:business|operations) in [A-Z]\w+(?: [A-Z]\w+)?"
    r"|(?:(?!(?:in|of|to|and|through|products|other|entire|remaining|core|existing)\b)[\w-]+ ){1,4}"
    r"(?:business(?:es)?|division|subsidiary|segment|operations))\b(?! (?:to|into) (?!an? |[A-Z]))"
)
_INTEGRATION = re.compile(rf"\b[Tt]he integration of (?P<name>{NAME})(?=[,.]| (?:is|was|and|into|has|will)\b)")
_AGREEMENT = re.compile(
    rf"(?:Plan of (?P<cue>Merger)|(?P<lower>[Mm]erger) [Aa]greement){_ASIDE},? (?:with|by and (?:among|between)"
    rf"(?: the Company,| the Company and)?) (?P<name>{NAME})"
)
_VENTURE = re.compile(
    r"\b(?:form(?:ed|ing|ation of)?|launch(?:ed)?|establish(?:ed)?|creat(?:e|ed|ion of)|enter(?:ed)? into|announced"
    rf"|new) (?:(?P<venture>{NAME}){_ASIDE}, )?(?:[\w/%-]+ ){{0,4}}?"
    r"(?P<cue>joint venture|(?<=owned )venture)(?: agreement| project| company)?"
    rf"{_ASIDE}(?:,? (?:with|called|named|known as) (?P<name>{NAME}))?"
)
_WE_AND = re.compile(rf"\b(?:[Ww]e|Company|Corporation)[”\")]* and (?P<name>{NAME})")
_COUNTERPARTY = re.compile(rf"{_ASIDE},? (?:to|from) (?P<name>{NAME})")
_NOT_A_TARGET = re.compile(
    r"(?:\b(?:Notes?|Bonds|Debentures|Shares|Stock|Units|Securities|Treasury|Warrants|Certificates|Rights|Act|Plan|Sub"
    r"|Date|Agreement|Statements?|Receivables|Contracts|Loans)|^(?:Mr|Ms|Dr|Bitcoin|Newco|Common|Class|Series|Level))\b"
)
_ROUTINE = re.compile(
    rf"{_ASIDE} (?:common |preferred )?(?:stock|shares|cumulative|brand|products?|vehicles|licenses|tax|customers"
    rf"|miners)\b"
)


def find_deals(sentence: Sentence) -> Iterator[Sighting]:
    """A deal called pending is so, whatever else the sentence has completed, and so are those listed with it."""
    is_pending = False
    for deal in _deals(sentence):
        before = sentence.text[max(deal.start - 12, 0) : deal.start]
        is_pending = before.endswith(("planned ", "pending ", "proposed ")) or (
            is_pending and before.endswith(("and ", ", "))
        )
        deal.status = "planned" if is_pending else deal.status
        yield deal


def _deals(sentence: Sentence) -> Iterator[Sighting]:
    if CUES.isdisjoint(sentence.words):
        return
    text = sentence.text
    for match in _TAKEOVER.finditer(text):
        yield from _deal(sentence, match)
        if match["cue"].lower().startswith(("acqui", "divest", "separ")):
            yield from _further_targets(sentence, match)
    for match in _TRADE.finditer(text):
        is_company = words_of(match["name"])[-1:] and words_of(match["name"])[-1] in LEGAL_FORMS
        is_stake = match["stake"] and match["stake"] not in ("shares", "stock")
        is_ours = match["cue"].startswith("purchase") and text.endswith(("our ", "its "), 0, match.start())
        is_ours = is_ours and re.match(r"[,.]| (?:in|for|on)\b", text[match.end() :]) is not None
        is_deal = match["unit"] or is_company or is_stake or is_ours or _DATED.match(text, match.end())
        if is_deal and not re.search(
            r"\b(?:or|any|distribution and|manufacture and) (?:an? )?$", text[: match.start()]
        ):
            yield from _deal(sentence, match)
    for pattern in (_NAMED_DEAL, _CAPITALIZED_DEAL, _AGREEMENT, _PASSIVE, _MERGED_INTO_US):
        for match in pattern.finditer(text):
            is_first_word = not text[: match.start()].strip("-•o ") and " " not in match["name"]
            if not is_first_word and (
                match["cue"] != "transaction" or sentence.is_definite(match.start() - 4, match.start())
            ):
                yield from _deal(sentence, match)
    for match in _INTEGRATION.finditer(text) if re.search(r"(?i)acqui|merger", sentence.context) else ():
        if _is_party(sentence, match["name"]):
            yield Sighting(*match.span(), "transaction", match["name"])
    for match in _OWN_UNIT.finditer(text):
        if not sentence.is_supposed(match.start()):
            yield from _deal(sentence, match)
    for match in _UNNAMED_TARGET.finditer(text):
        if _is_party(sentence, match["name"]) and not sentence.is_supposed(match.start()):
            yield Sighting(*match.span(), "transaction", subject=match["cue"], partners=(match["name"],))
    for match in _VENTURE.finditer(text) if "venture" in sentence.words else ():
        place = next((place for place in sentence.places if 0 < place.start - match.end() < 60), None)
        other = match if match["name"] else _WE_AND.search(text, 0, match.start())
        partners = (other["name"],) if other and _is_party(sentence, other["name"]) else ()
        if (place or partners) and not sentence.is_supposed(match.start()):
            location = text[place.start : place.end] if place else None
            yield Sighting(*match.span(), "transaction", match["venture"], match["cue"], location, partners)


def _is_party(sentence: Sentence, name: str) -> bool:
    return sentence.identifies(name) and not _NOT_A_TARGET.search(name)


def _deal(sentence: Sentence, match: re.Match[str]) -> Iterator[Sighting]:
    groups = match.groupdict()
    name = trim_name(match["name"].strip())
    is_regional_unit = groups.get("unit") and sentence.gazetteer.area(name)
    if not (_is_party(sentence, name) or is_regional_unit):
        return
    if not groups.get("unit") and "unit" in groups and _ROUTINE.match(sentence.text, match.end()):
        return
    if not groups.get("unit") and re.match(r"\w+(?:ish|ian|ese|ean) [a-z]", sentence.text[match.start("name") :]):
        return  # "a Spanish broadcaster"
    other = _COUNTERPARTY.match(sentence.text, match.end())
    partners = [other["name"]] if other and _is_party(sentence, other["name"]) else []
    cue = (match["cue"] or groups["lower"]).split(" (")[0].removesuffix(" of")
    if not groups.get("unit") and cue.lower().startswith(("acqui", "merg", "business")):
        partners.insert(0, name)
    name += groups.get("unit") or ""
    if second := groups.get("second"):
        yield Sighting(*match.span("name"), "transaction", name=name, subject=cue, partners=tuple(partners))
        yield Sighting(match.start("second"), match.end(), "transaction", name=second, subject=cue)
    else:
        yield Sighting(*match.span(), "transaction", name=name, subject=cue, partners=tuple(partners))


def _further_targets(sentence: Sentence, first: re.Match[str]) -> Iterator[Sighting]:
    """The rest of "the acquisitions of A, B and C"."""
    following = re.compile(rf"{_ASIDE}(?: in (?:\w+ )?\d{{4}})?(?:, and|,| and) (?P<name>{NAME})")
    end = first.end()
    while (match := following.match(sentence.text, end)) and _is_party(sentence, match["name"]):
        name, end = match["name"], match.end()
        is_one_more = (
            re.match(r"[.,;]|$| (?:in|into|and|for|from|on|during)\b| \(", sentence.text[end:]) and "and" in match[0]
        )
        if not (is_one_more or first["cue"].endswith("s of")):
            return
        yield Sighting(match.start("name"), end, "transaction", name, first["cue"].removesuffix(" of"))
