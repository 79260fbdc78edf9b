"""Features of a sentence that suggest a project however it is worded, which the gate adds up to a score.

No list of phrases covers the ways to describe a project. But nearly all of them have an action word, and several of
these: an object that is worked on, a name, a price, a size, a date and a schedule. Other sentences have few.
"""

import re
from typing import NamedTuple

from spid.dates import MONTHS
from spid.text import verb_forms, word_set

# These seldom mean anything but a project...
_STRONG_ACTIONS = verb_forms("""
    remediate dredge excavate reclaim idle curtail mothball shutter decommission divest merge renovate refurbish remodel
    retrofit retool rebuild modernize enlarge debottleneck construct redevelop relocate repower erect sanction
""") | word_set("""
    remediation cleanup reclamation abatement closure shutdown restructure restructuring realignment reorganization
    layoffs severance acquire acquired acquisition divestiture merger bought spun expansion renovation refurbishment
    modernization rebuilt overhaul enrollment registrational pivotal topline dosed prototype construction redevelopment
    relocation groundbreaking greenfield buildout commissioning project epc
""")
# ...and these mean one only beside other features.
_WEAK_ACTIONS = verb_forms("""
    close cease retire exit discontinue consolidate shut wind eliminate reduce streamline cut sell purchase buy combine
    form join transfer dispose separate expand add double upgrade convert extend widen restart replace launch introduce
    unveil develop build open install implement deploy migrate move roll start begin commence complete finish deliver
    order invest spend authorize approve fund work drill lay remove establish cancel postpone energize advance progress
    commit select
""") | word_set("""
    retirement stop stopped end shutting reduction cutting sale sold disposition separation combination spin transferred
    transferring exchanged addition conversion extension replacement development certification built began laying begun
    spent installation implementation deployment migration rollout completion delivery new newest effort initiative
    investment broke underway service online operational placed cancelled expected scheduled slated targeted program
    permitting feasibility startup committed
""")
ACTION_WORDS = _STRONG_ACTIONS | _WEAK_ACTIONS
# What is worked on, beyond the assets of the taxonomy.
_OBJECTS = word_set("""
    sediment sediments contamination contaminated groundwater soil landfill sulfur mw megawatt megawatts solar turbine
    turbines shaft pit ore orebody deposit tieback subsea wells field underground mile miles pipe fiber kv track berth
    towers apartment apartments homes multifamily tower lots residences system systems oracle workday instance trial
    study candidate vaccine aircraft jet model processor processors robot workforce jobs positions headcount savings
    business businesses subsidiary affiliate division stake companies brand venture unit units line machine kiln train
    sawmill rooms beds acres capacity space floor wing dock
""")
_MEASURES = word_set("""
    mw mwh gw gwh megawatt megawatts gigawatt gigawatts square sq acre acres mile miles ton tons tonnes mtpy kmt barrels
    gallon gallons pound mmcf bcf bed beds room rooms homes units stores jobs positions turbines
""")
_DATE_WORDS = {*map(str, range(1980, 2100)), *(month.lower() for month in MONTHS if month != "May"), "quarter"}
_FORECAST_WORDS = verb_forms("expect plan schedule target slate anticipate intend forecast") | word_set("will planned")
_COMPLETION_WORDS = word_set("complete completed finished operational")
_UNDER_WAY = re.compile(
    r"(?:We|we|Company) (?:(?:are|is) (?:currently |now )?[a-z-]+ing|continues? to)\b|under ?way|to date|so far"
    r"|on schedule|in development|% complete|-year (?:\S+ ){0,3}(?:effort|project|program|plan|initiative)"
)
_FILER_ACTS = re.compile(
    r"(?:We|we|Company|Board)(?: (?:are|is|have|has|will|to|also|now|been|plans?|expects?|intends?|continues?"
    r"|decided|agreed|would|\w+ly)\b)* (\w+)"
)
_AMOUNT = re.compile(r"[$€£¥]\s?[\d.,]+(?: to \$?[\d.,]+)? [mb]illion")
_BEFORE_A_PRICE = re.compile(
    r"\b(?:(?:[Cc]ost|capex|investment|price|consideration|budget|capital)\b[^$;]*\b(?:of|at|is|be)|valued at|for|cost"
    r"|spen[dt]|invest(?:ed|ing)?|authorized|approved|capitalized|contributed|committed|paid|[Aa]n?|[Tt]he|[Oo]ur) "
    r"(?:(?:approximately|about|up to|roughly|nearly|over|around|an additional) )?$"
)
_NOT_A_PRICE = (" increase", " decrease", " gain", " loss", " charge", " net")


class SentenceFeatures(NamedTuple):
    has_strong_action: bool
    filer_is_subject: bool
    has_object: bool
    is_named: bool
    is_priced: bool
    is_sized: bool
    is_scheduled: bool
    is_dated: bool

    @property
    def score(self) -> int:
        return sum(self) + self.is_priced  # a price counts twice


def read_features(sentence: str, words: set[str], is_named: bool, assets: frozenset[str]) -> SentenceFeatures:
    """`assets` are the last words of the taxonomy's nouns."""
    is_dated = not words.isdisjoint(_DATE_WORDS)
    is_forecast = not words.isdisjoint(_FORECAST_WORDS) and (is_dated or not words.isdisjoint(_COMPLETION_WORDS))
    return SentenceFeatures(
        has_strong_action=not words.isdisjoint(_STRONG_ACTIONS),
        filer_is_subject=not ACTION_WORDS.isdisjoint(_FILER_ACTS.findall(sentence)),
        has_object=not (words.isdisjoint(_OBJECTS) and words.isdisjoint(assets)),
        is_named=is_named,
        is_priced="illion" in sentence and any(map(_is_a_price, _AMOUNT.finditer(sentence))),
        is_sized=not words.isdisjoint(_MEASURES) and any(map(str.isdigit, words - _DATE_WORDS)),
        is_scheduled=is_forecast or bool(_UNDER_WAY.search(sentence)),
        is_dated=is_dated and not is_forecast,
    )


def _is_a_price(amount: re.Match[str]) -> bool:
    text, (start, end) = amount.string, amount.span()
    return not text.startswith(_NOT_A_PRICE, end) and bool(_BEFORE_A_PRICE.search(text, max(start - 70, 0), start))


# The classes that the definition leaves out: hypotheticals, financing, lawsuits, accounting, results and careers.
_OFF_TOPIC_WORDS = word_set("""
    might could would if unable assurance assurances typically generally routine notes bonds debentures loan loans
    credit mortgage mortgages borrowing borrowings debt offering issuance issued repurchase repurchases repurchased
    dividend dividends warrant warrants options securities financing hedge hedges hedging swap swaps pension
    compensation court lawsuit lawsuits complaint complaints plaintiff plaintiffs sued alleged alleges alleging
    litigation patent patents settlement fasb asu sfas accounting gaap tax taxes amortization depreciation fair compared
    offset margin margins revenue revenues increase increases decrease decreases increased decreased expenditures
    backlog awarded competitor competitors webcast conference exhibit owns leased expired restated mr ms dr he she his
    her
""")
_OFF_TOPIC_PHRASES = (
    " may ", "from time to time", "ash used", "ash provided", "ash flow", "forward-looking", "et sales", "ales of ",
    "growth in", "third-party", "continue to invest", "income was", "expense was", "expenses were",
)  # fmt: skip


def is_off_topic(sentence: str, words: set[str]) -> bool:
    return not words.isdisjoint(_OFF_TOPIC_WORDS) or any(phrase in sentence for phrase in _OFF_TOPIC_PHRASES)
