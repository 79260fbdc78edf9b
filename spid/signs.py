"""The signs of a project that hold however a sentence is worded, for the gate and the rules to weigh.

No list of phrasings covers the ways to describe a project. But nearly all of them have a word for an undertaking, and
several of these: a thing that is worked on, a name, a price, a size, a date and a schedule. Other sentences have few.
"""

import re
from typing import NamedTuple

from spid.dates import MONTHS
from spid.names import DRUG, has_name
from spid.quantities import CAPACITY
from spid.text import verb_forms, word_set, words_of

WORKS = "works"  # of whatever type their site is

# By type, the words that seldom mean anything but an undertaking.
PLAIN_ACTS = {
    "environmental": verb_forms("remediate dredge excavate reclaim")
    | word_set("remediation cleanup reclamation abatement"),
    "closure": verb_forms("idle curtail mothball shutter decommission") | word_set("closure shutdown"),
    "restructuring": word_set("restructure restructuring realignment reorganization layoffs severance"),
    "transaction": verb_forms("divest merge") | word_set("acquire acquired acquisition divestiture merger bought spun"),
    "facility_expansion": verb_forms(
        "renovate refurbish remodel retrofit retool rebuild modernize enlarge debottleneck"
    )
    | word_set("expansion renovation refurbishment modernization rebuilt overhaul"),
    "product_development": word_set("enrollment registrational pivotal topline dosed prototype"),
    WORKS: verb_forms("construct redevelop relocate repower erect sanction")
    | word_set("construction redevelopment relocation groundbreaking greenfield buildout commissioning project epc"),
}
# And those that mean one only in the right company.
LOOSE_ACTS = {
    "closure": verb_forms("close cease retire exit discontinue consolidate shut wind")
    | word_set("retirement stop stopped end shutting"),
    "restructuring": verb_forms("eliminate reduce streamline cut") | word_set("reduction cutting"),
    "transaction": verb_forms("sell purchase buy combine form join transfer exit dispose separate")
    | word_set("sale sold disposition separation combination spin transferred transferring exchanged"),
    "facility_expansion": verb_forms("expand add double upgrade convert extend widen restart replace")
    | word_set("addition conversion extension replacement"),
    "product_development": verb_forms("launch introduce unveil develop") | word_set("development certification"),
    WORKS: verb_forms("build open install implement deploy migrate move roll start begin commence complete finish")
    | verb_forms("deliver order invest spend authorize approve fund work drill lay remove establish cancel postpone")
    | word_set(
        "built began laying begun spent installation implementation deployment migration rollout completion delivery"
    )
    | verb_forms("energize advance progress install commit select")
    | word_set("new newest effort initiative investment broke underway service online operational placed cancelled")
    | word_set("expected scheduled slated targeted program permitting feasibility startup committed"),
}
ACTS = frozenset().union(*PLAIN_ACTS.values(), *LOOSE_ACTS.values())
# What is worked on, beyond the assets of the taxonomy. A word counts only for a project of its own type.
THINGS = {
    "environmental": word_set("sediment sediments contamination contaminated groundwater soil landfill sulfur"),
    "power_generation": word_set("mw megawatt megawatts solar turbine turbines"),
    "resource_development": word_set("shaft pit ore orebody deposit tieback subsea wells field underground"),
    "network_infrastructure": word_set("mile miles pipe fiber kv track berth towers"),
    "real_estate_development": word_set("apartment apartments homes multifamily tower lots residences"),
    "technology_system": word_set("system systems oracle workday instance"),
    "product_development": word_set("trial study candidate vaccine aircraft jet model processor processors robot"),
    "restructuring": word_set("workforce jobs positions headcount savings"),
    "transaction": word_set("business businesses subsidiary affiliate division stake companies brand venture"),
    WORKS: word_set("unit units line machine kiln train sawmill rooms beds acres capacity space floor wing dock"),
}

_SUM = r"[$€£¥]\s?[\d.,]+(?: to \$?[\d.,]+)?(?: [mb]illion)?"
_ABOUT = r"(?:(?:approximately|about|up to|roughly|nearly|over|around|an additional) )?"
PRICE = re.compile(
    rf"\b(?:[Aa]n?|[Tt]he|[Oo]ur|year,) {_ABOUT}(?P<before>{_SUM}) (?!increase|decrease|gain|loss|of\b|in\b|charge|net)"
    r"|\b(?:(?:[Cc]ost|capex|investment|price|consideration|budget|capital)\b[^$;]{0,60}?\b(?:of|at|is|be)|valued at"
    r"|for(?: cash of)?|cost|spen[dt]|invest(?:ed|ing)?|authorized|approved|capitalized|contributed|committed)"
    rf" {_ABOUT}(?P<after>{_SUM})|(?P<purpose>{_SUM}) (?:to|toward) (?!\$|\d|the\b|our\b)"
)
_SIZE = re.compile(r"\b\d[\d,.]*[ -](?:\w+ )?(?:acre|mile|bed|room|home|unit|store|job|position|turbine|meter)s?\b")
_SCHEDULE = re.compile(
    r"\b(?:expect|plan|schedul|target|slat|anticipat|intend|will|forecast|due)\w*\b[^;]{0,90}?"
    r"\b(?:(?:in|by|for|through|until|during) (?:[\w-]+[ -]){0,6}20\d\d|(?:next|this) year|year[ -]end|end of the year"
    r"|be (?:\w+ )?(?:completed?|finished|operational))\b"
    r"|\b(?:multi|two|three|four|five)-year (?:\S+ ){0,3}(?:effort|project|program|plan|initiative)|\bunder ?way\b"
    r"|\b(?:to date|so far|on schedule)\b|^Work continues|\bin development\b|\d% complete"
    r"|\b(?:[Ww]e|Company) (?:(?:are|is) (?:currently |now )?[a-z-]+ing|continues? to)\b"
)
_DATED = re.compile(
    rf"\b(?:[Ii]n|[Oo]n|[Dd]uring) (?:the |fiscal |early |late )?(?:(?:19|20)\d\d|{'|'.join(m.title() for m in MONTHS)}"
    r"|(?:first |second |third |fourth )?quarter)\b|previously announced"
)
FILER_ACTS = re.compile(
    r"\b(?:[Ww]e|Company|Board)(?: (?:are|is|have|has|will|to|also|now|been|plans?|expects?|intends?|continues?"
    rf"|decided|agreed|would|\w+ly))* (?:{'|'.join(sorted(ACTS))})\b"
)
_DRUG = re.compile(DRUG)


class Signs(NamedTuple):
    is_plain: bool
    is_ours: bool  # the filer is the subject
    has_thing: bool
    is_named: bool
    is_priced: bool
    is_sized: bool
    is_scheduled: bool
    is_dated: bool

    @property
    def weight(self) -> int:
        return sum(self) + self.is_priced  # a price tells the most


_PLAIN = frozenset().union(*PLAIN_ACTS.values())
_THINGS = frozenset().union(*THINGS.values())


def read_signs(sentence: str, filer: str, assets: frozenset[str]) -> Signs:
    """`assets` are the last words of the taxonomy's nouns."""
    words = set(words_of(sentence))
    return Signs(
        is_plain=not words.isdisjoint(_PLAIN),
        is_ours=bool(FILER_ACTS.search(sentence)),
        has_thing=not (words.isdisjoint(_THINGS) and words.isdisjoint(assets)),
        is_named=has_name(sentence, filer) or bool(_DRUG.search(sentence)),
        is_priced=not words.isdisjoint(("million", "billion")) and bool(PRICE.search(sentence)),
        is_sized=bool(_SIZE.search(sentence) or CAPACITY.search(sentence)),
        is_scheduled=bool(_SCHEDULE.search(sentence)),
        is_dated=bool(_DATED.search(sentence)),
    )


# The classes that the definition leaves out: supposition, financing, lawsuits, accounting, results and total spending.
EXCLUDED = re.compile(
    r"\b(?:may(?! \d)|might|could|(?<!that we )(?<!that it )would|[Ii]f|unable|assurances?"
    r"|from time to time|typically|generally|routine"
    r"|Notes|(?:senior|convertible|promissory) notes|bonds|debentures|[Ll]oans?|[Cc]redit|mortgages?|borrowings?|debt"
    r"|offering|issuance|issued|repurchas\w+|dividends?|warrants?|options|securities|[Ff]inancing|hedg\w+|swaps?"
    r"|pension|compensation|[Cc]ourt|lawsuits?|complaints?|plaintiffs?|sued|alleg\w+|litigation|patents?|settlement"
    r"|FASB|ASU|SFAS|[Aa]ccounting|GAAP|(?<!pre-)tax|taxes|[Aa]mortization|(?<!accelerated )[Dd]epreciation|fair value"
    r"|(?:in|de)creased?(?= (?:by |to |of |was |in )?(?:approximately )?[$\d]| primarily| due)|compared (?:to|with)"
    r"|offset|margins?|(?:[Rr]evenues?|[Ss]ales|income|earnings|expenses?) (?:was|were|grew|rose|fell|declined)"
    r"|[Cc]ash (?:used|provided|flows?)|[Cc]apital (?:expenditures|projects)"
    r"|(?<!care and )maintenance(?! hangar| facilit)|turnaround|supply agreement"
    r"|base rates|backlog|awarded|competitors?|forward-looking|webcast|conference|Exhibit|capital goods|[Rr]evenues?"
    r"|[Nn]et sales|(?:in|de)creases? (?:in|of)|[Ss]ales (?:of|from)|growth in"
    r"|built in 19\d\d|[Ww]e (?:have )?sold (?:approximately )?[\d,.]{3,}(?= )"
    r"|third-party|[Cc]osts decreased"
    r"|construction (?:and \w+ )?(?:equipment|industry)"
    r""
    r"|owns|[Ll]eased|expired|restated|continue to invest|Mr|Ms|Dr|Prior to that|[Hh]e|[Ss]he|[Hh]is|[Hh]er)\b"
)
