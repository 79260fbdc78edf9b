"""Rules for transactions: acquisitions, mergers, sales, spin-offs and joint ventures."""

import re
from collections.abc import Iterator

from spid.names import LEGAL_FORMS, NAME, deal_kind, distinctive_words, trim_name
from spid.phrases import Phrase
from spid.rules.sentence import RuleMatch, Sentence
from spid.text import verb_forms, word_set, words_of

_CUES = verb_forms(
    "acquire merge divest separate sell purchase buy dispose transfer exit invest contribute"
) | word_set("""
    acquisition acquisitions merger divestiture divestitures divestment spin spinoff spun separation venture sale sold
    bought disposition disposal combination transaction tender paid
""")
_ASIDE = r"(?: \([^()]{1,80}\))?"
_MODIFIER = r"(?!(?:in|to|for|from|on|by|with|which|that|was|were|is|as|through|under|or)\b)[\w%&.,’'()“”\"/-]+"
_STAKE = (
    rf"(?P<stake>(?:{_MODIFIER} ){{0,10}}?(?:(?:shares?|stock|assets|business|operations|equity|part)(?= of)"
    r"|(?:interests?|stake|ownership|investment|\d*%|percent)(?= of| in| \()|assets(?= in (?:our|its) )|rights(?= to)))"
    rf"{_ASIDE} (?:of|in|to) "
)
_OWNER = r"(?:(?:the [Cc]ompany|the Corporation|[A-Z]\w+)['’]s |(?:the|our|its) )?"
_COMPANY_DESCRIPTION = (  # "privately held", "software maker"
    rf"(?:privately[ -]held |[\w.]+-based |(?:{_MODIFIER} ){{1,3}}?"
    r"(?:company|corporation|maker|provider|firm|manufacturer|developer|producer|retailer) )?"
)
_UNITS = (
    r"(?:business(?:es)?|division|brands?|subsidiary|affiliate|entity|operations?|unit|segment|plant|facility|mine"
    r"|refinery|smelter|mill|portfolio|product line|assets|properties|joint venture)"
    r"\b(?! (?!as\b|was\b|is\b|has\b)[a-z]+s\b)(?![-’'])"
)
_UNIT = rf"(?P<unit>(?:['’]s)?(?: (?!(?:and|in|for|to|from|of|on|the|a|our|its)\b)[a-z-]+){{0,3}}? {_UNITS})?"
_TARGET = rf"(?:{_STAKE})?{_OWNER}{_COMPANY_DESCRIPTION}(?P<name>{NAME}(?: and {NAME}(?= business\b))?){_UNIT}"

# The target has a name. After these words a name is enough...
_TAKEOVER = re.compile(
    rf"(?<![\w-])(?P<cue>[Aa]cquisitions?{_ASIDE} of|acquir(?:e|es|ed|ing)|^Acquired|(?<=to be )acquired by"
    rf"|tender offer for|[Dd]ivest(?:iture|ment)s? of|divest(?:ed|ing)?"
    rf"|(?:[Ss]pin-?off|[Ss]eparation|[Ss]plit-off){_ASIDE} of"
    rf"|sp[iu]n[ -]off|(?:[Mm]erger(?: of equals)?|business combination){_ASIDE} with|merged? with(?: and into)?"
    rf"|merger of) {_TARGET}"
)
# ...but these are used of goods too, so something must show that the name is that of a business.
_TRADE = re.compile(
    rf"\b(?P<cue>(?:[Ss]ale|[Pp]urchase|[Dd]isposition|[Dd]isposal){_ASIDE}(?: by {NAME})? of|sell|sold"
    rf"|purchased?(?! price)|buy"
    rf"|bought|separate"
    r"|disposed? of|(?:paid|invest(?:ed|ing)?|contribut(?:ed?|ing)) [\w ]{0,16}\$[\d.,]+ \w+ (?:for|in|in capital to)"
    rf"){_ASIDE} {_TARGET}"
)
_DATED_OR_PRICED = re.compile(
    rf"{_ASIDE}(?: (?:to|from) {NAME})? (?:(?:in|on) (?:[A-Z]\w+ (?:\d+, )?)?(?:19|20)\d\d|for (?:approximately )?\$)"
)
_AN_EVENT = re.compile(
    rf"\b(?:(?:completed|closed|closed on|announced|agreement (?:with {NAME} )?for) the"
    r"|planned|pending|proposed) $"
)
_NAME_FIRST = re.compile(
    rf"(?<![\w:-])(?P<name>{NAME}){_ASIDE}(?: and (?:the )?(?P<second>{NAME}))?{_UNIT},? "
    r"(?:(?:which|that|was|were|we|will|be|the Company) ){0,3}(?P<cue>"
    r"(?<![,e] )(?:acquisitions?|merger|divestitures?|spin-?off|separation|transaction)\b(?! of\b)"
    r"|(?:acquired|bought|divested|(?<=was )sold)(?= (?:in|on) (?:(?:\w+ ){0,4}\d|[A-Z][a-z]+[.,]))"
    r"|merged?(?= (?:with and )?into (?:the Company|the Corporation|the Bank|us)\b))"
)
_AFTER_A_NAME = verb_forms("merge") | word_set("""
    acquisition acquisitions merger divestiture divestitures spin spinoff separation transaction acquired bought
    divested sold
""")
_DEFINED_DEAL = re.compile(
    r"\bthe (?P<name>(?:[A-Z][\w&-]+ ){1,3})(?P<cue>Acquisition|Merger|Divestiture)\b(?! (?!Agreement)[A-Z])"
)
_AGREEMENT = re.compile(
    rf"(?P<cue>Plan of Merger|[Mm]erger [Aa]greement|(?:closed|completed|consummated) (?:on )?(?:the|our"
    rf"|a) transaction){_ASIDE},? (?:with|by and (?:among|between)"
    rf"(?: the Company,| the Company and)?) (?P<name>{NAME})"
)

# The target is only described: "our heavy truck business", "a bottling operation in Malawi".
_DESCRIBED = re.compile(
    r"\b(?P<cue>acquired?|sell|sold|divest(?:ed)?|purchased|separate|sp[iu]n off|transfer(?:red)?|disposed? of"
    r"|exit(?:ed|ing)?"
    r"|(?:acquisition|sale|divestiture|purchase|spin-?off|separation|disposition) of) "
    rf"(?:{_STAKE})?(?P<whose>our|its|the [Cc]ompany['’]s|the|an?|certain) "
    rf"(?P<target>(?:(?!of\b|the\b|our\b|its\b){_MODIFIER} ){{0,7}}?{_UNITS})"
)
_VAGUE = word_set("""
    several certain other various additional core non acquired complementary associated related strategic own entire
    remaining existing unconsolidated consolidated wholly owned its
""")
_OF_A_SELLER = re.compile(rf" of ({NAME})")
_WHERE = re.compile(rf" in (?:the )?({NAME})")
_LOCATED = re.compile(rf"{_ASIDE},? located in ")
_VENTURE = re.compile(
    r"\b(?:form(?:ed|ing|ation of)?|launch(?:ed)?|establish(?:ed)?|creat(?:e|ed|ion of)|enter(?:ed)? into|announced"
    rf"|new) (?:(?P<venture>{NAME}){_ASIDE}, )?(?:[\w/%-]+ ){{0,4}}?"
    r"(?P<cue>joint venture|(?<=owned )venture)(?: agreement| project| company)?"
    rf"{_ASIDE}(?:,? (?:with|called|named|known as) (?P<name>{NAME}))?"
)
_WE_AND = re.compile(rf"\b(?:[Ww]e|Company|Corporation)[”\")]* and (?P<name>{NAME})")
_COUNTERPARTY = re.compile(rf"{_ASIDE}(?: in {NAME}(?:,| and)?(?: {NAME})?)?,? (?:to|from) (?:the )?(?P<name>{NAME})")
_ONE_MORE = re.compile(rf"{_ASIDE}(?: in (?:\w+ )?\d{{4}})?(?:, and|,| and) (?P<name>{NAME})")
_ENDS_A_LIST = re.compile(r"[.,;]|$| (?:in|into|and|for|from|on|during)\b| \(")
_NOT_A_TARGET = re.compile(
    r"(?:\b(?:Notes?|Bonds|Debentures|Shares|Stock|Units|Securities|Treasury|Warrants|Certificates|Rights|Act|Plan|Sub"
    r"|Date|Agreement|Statements?|Receivables|Contracts|Loans|Agreements|Acquisition,? (?:Inc|Corp|Co|LLC))|^(?:Mr"
    r"|Ms|Dr|Bitcoin|Newco|Common|Class|Series|Level))\b"
)
_GOODS = re.compile(
    rf"{_ASIDE} (?:common |preferred )?(?:stock|shares|cumulative|brand|products?|vehicles|licenses|tax|customers"
    r"|miners)\b"
)
_BEFORE_ANY_DEAL = (" or ", " or a ", " any ", "warrants to ", "options to ", "distribution and ", "manufacture and ")
_NATIONALITY = re.compile(r"\w+(?:ish|ian|ese|ean) [a-z]")  # "a Spanish broadcaster"


def find_deals(sentence: Sentence) -> Iterator[RuleMatch]:
    """A deal called pending is so, whatever else the sentence has completed, and so are those listed with it."""
    if _CUES.isdisjoint(sentence.words):
        return
    is_pending = False
    for deal in (*_described_targets(sentence), *_named_targets(sentence), *_ventures(sentence)):
        before = sentence.text[: deal.start]
        is_listed = is_pending and before.endswith(("and ", ", "))
        is_pending = is_listed or before.endswith(("planned ", "pending ", "proposed "))
        if is_pending:
            deal.status = "planned"
        elif (deal.subject or "").startswith(("investing", "contributing")):
            deal.status = "in_progress"
        located = (each for each in sentence.places if _LOCATED.fullmatch(sentence.text, deal.end, each.start))
        deal.location = sentence.location(next(located, None)) or deal.location
        yield deal


def _named_targets(sentence: Sentence) -> Iterator[RuleMatch]:
    text = sentence.text
    for match in _TAKEOVER.finditer(text):
        yield from _deal(sentence, match)
        if match["cue"].lower().startswith(("acqui", "divest", "separ")):
            yield from _further_targets(sentence, match)
    for match in _TRADE.finditer(text):
        if _is_of_a_business(match, sentence.context):
            yield from _deal(sentence, match)
    name_first = _NAME_FIRST.finditer(text) if sentence.words & _AFTER_A_NAME else ()
    for match in (*name_first, *_DEFINED_DEAL.finditer(text), *_AGREEMENT.finditer(text)):
        is_first_word = not text[: match.start()].strip("-•o ") and " " not in match["name"]
        is_any_transaction = match["cue"] == "transaction" and not text.endswith(("the ", "The "), 0, match.start())
        if not (is_first_word or is_any_transaction):
            yield from _deal(sentence, match)


def _is_of_a_business(trade: re.Match[str], paragraph: str) -> bool:
    before, after = trade.string[: trade.start()], trade.string[trade.end() :]
    if _is_one_of_many(trade):
        return False
    is_company = not LEGAL_FORMS.isdisjoint(words_of(trade["name"])[-1:])
    is_stake = trade["stake"] and not trade["stake"].endswith(("shares", "stock"))
    is_ours = before.endswith(("our ", "its ", "gain on ", "loss on ", "Loss on ")) and _ENDS_A_LIST.match(after)
    is_an_event = _AN_EVENT.search(before) or _DATED_OR_PRICED.match(after) or "divest" in paragraph
    return bool(trade["unit"] or is_company or is_stake or is_ours or is_an_event)


def _is_one_of_many(deal: re.Match[str]) -> bool:
    """ "Any sale of", "manufacture and sale of" and "options to purchase" tell of no one deal."""
    return deal.string.endswith(_BEFORE_ANY_DEAL, 0, deal.start())


def _deal(sentence: Sentence, match: re.Match[str]) -> Iterator[RuleMatch]:
    text, parts = sentence.text, match.groupdict("")
    name, unit = trim_name(match["name"].strip()), parts.get("unit", "")
    if not (_is_party(sentence, name) or (unit and sentence.gazetteer.area(name))):
        return
    is_the_seller = text.startswith(("'s ", "’s "), match.end())
    if not unit and (is_the_seller or _GOODS.match(text, match.end()) or _NATIONALITY.match(text, match.start("name"))):
        return
    subject = _subject(match)
    partners = _counterparty(sentence, match.end())
    if not unit and deal_kind(subject) in ("acquisition", "merger"):
        partners = (name, *partners)
    if parts.get("second"):
        yield RuleMatch(*match.span("name"), "transaction", name, subject, partners=partners)
        yield RuleMatch(match.start("second"), match.end(), "transaction", match["second"] + unit, subject)
    else:
        yield RuleMatch(*match.span(), "transaction", name + unit, subject, partners=partners)


def _subject(match: re.Match[str]) -> str:
    """The words of the deal: "sale", or "sale of a 20% interest"."""
    if match.groupdict().get("stake"):
        return match.string[match.start("cue") : match.end("stake")]
    return match["cue"].split(" (")[0].removesuffix(" of")


def _further_targets(sentence: Sentence, first: re.Match[str]) -> Iterator[RuleMatch]:
    """The rest of "the acquisitions of A, B and C"."""
    end = first.end()
    while (match := _ONE_MORE.match(sentence.text, end)) and _is_party(sentence, match["name"]):
        end = match.end()
        if not (first["cue"].endswith("s of") or ("and" in match[0] and _ENDS_A_LIST.match(sentence.text, end))):
            return
        yield RuleMatch(match.start("name"), end, "transaction", match["name"], _subject(first))


def _described_targets(sentence: Sentence) -> Iterator[RuleMatch]:
    """It is one deal if the target is a particular part of the filer, or has a place or a party."""
    for match in _DESCRIBED.finditer(sentence.text):
        is_a_site = any(asset.end == match.end() for asset in _sites(sentence))
        if is_a_site or sentence.is_hypothetical(match.start()) or _is_one_of_many(match):
            continue
        target, partners = match["target"], _counterparty(sentence, match.end())
        if (seller := _OF_A_SELLER.match(sentence.text, match.end())) and _is_party(sentence, seller[1]):
            partners = (seller[1],)
        where = _WHERE.match(sentence.text, match.end())
        place = where and next((place for place in sentence.places if place.start == where.start(1)), None)
        is_ours = match["whose"] not in ("a", "an", "the", "certain")
        describing = words_of(target)[:-1]
        is_particular = bool(describing) and _VAGUE.isdisjoint(describing)
        if is_particular and (partners or place or (is_ours and distinctive_words(" ".join(describing)))):
            name = target + seller[0] if seller and partners else target
        elif where and (place or sentence.identifies(where[1])):
            name = target + where[0]
        elif partners:
            name = None
        else:
            continue
        kind = "closure" if match["cue"].startswith("exit") else "transaction"
        yield RuleMatch(*match.span(), kind, name, _subject(match), sentence.location(place), partners)


def _sites(sentence: Sentence) -> Iterator[Phrase]:
    """The rules for sites know better what these are called and where they are."""
    return (asset for asset in sentence.assets if not sentence.text.startswith("operation", asset.start))


def _ventures(sentence: Sentence) -> Iterator[RuleMatch]:
    text = sentence.text
    for match in _VENTURE.finditer(text) if "venture" in sentence.words else ():
        place = sentence.place_after(match.end(), 60)
        other = match if match["name"] else _WE_AND.search(text, 0, match.start())
        partners = (other["name"],) if other and _is_party(sentence, other["name"]) else ()
        if (place or partners) and not sentence.is_hypothetical(match.start()):
            location = sentence.location(place)
            yield RuleMatch(*match.span(), "transaction", match["venture"], match["cue"], location, partners)


def _counterparty(sentence: Sentence, position: int) -> tuple[str, ...]:
    other = _COUNTERPARTY.match(sentence.text, position)
    return (other["name"],) if other and _is_party(sentence, other["name"]) else ()


def _is_party(sentence: Sentence, name: str) -> bool:
    return sentence.identifies(name) and not _NOT_A_TARGET.search(name)
