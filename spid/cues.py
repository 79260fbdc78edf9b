"""The wording by which the gate knows that a sentence may be about a project. It errs towards letting one through."""

import re

from spid.signs import ACTS
from spid.text import verb_forms, word_set

# Done to an asset of the taxonomy.
WORKS = verb_forms("""
    abandon acquire add build cancel cease close commence complete consolidate construct convert curtail decommission
    delay deliver deploy develop discontinue double enlarge establish exit expand extend halt idle implement install
    invest lay migrate modernize mothball move open pause postpone progress propose ramp redevelop relocate remodel
    renovate reopen replace restart retire retool retrofit select sell spend start suspend upgrade
""") | word_set("""
    addition additions approved began begin broke buildout built cancelled certificate closure closures commissioned
    commissioning completion construction conversion curtailment deployment development discontinuation expansion
    expansions future greenfield groundbreaking implementation installation migration modernization new planned
    purchased redevelopment relocation renovation replacement retirement rollout sale second shut shutdown sold startup
    stop stopped transfer transition
""")
# Enough beside a name and either a work or an asset.
AHEAD = word_set("will expect expects expected plan plans intend intends scheduled anticipated targeted project")
# Enough beside a name.
WITH_A_NAME = word_set("""
    acquire acquires acquired acquiring acquisition acquisitions merger merge merged divest divested divesting
    divestiture divestitures divestment spin spinoff spun separation takeover venture project construction expansion
    closure shutdown renovation redevelopment deployment deploying buildout rollout sanctioned launch launched launching
    unveiled developing phase trial trials nda bla snda sbla investigational candidate remediation remediate remedial
    cleanup dredging dredged uprate superfund reclamation
""")
# Enough in a statement of fact that has a name, an amount or a size.
MILESTONES = verb_forms("""
    construct redevelop renovate remodel retrofit repower retool rebuild modernize restart relocate decommission
    mothball idle shutter demolish excavate energize drill dose enroll dispose migrate discontinue streamline reorganize
    postpone abandon remediate reclaim sanction
""") | word_set("""
    built groundbreaking greenfield commissioning feasibility permitting startup tender pivotal topline preclinical
    investigational upgrade modernization relocation closures closing layoffs mw megawatt megawatts epc
    restructuring reorganization realignment
""")
# Likewise. Each is sought only in a sentence that has its key.
MILESTONE_PHRASES = {
    "service": r"\b(?:placed|put|enter\w*|be|ready for) (?:\S+ ){0,6}service\b|in-service",
    "subsidiary": r"bec[ao]me (?:an? |our )(?:\S+ ){0,3}subsidiary",
    "begin": "(?:to|will) begin",
    "spend": "(?:to|will) spend",
    "develop": r"(?:with|and) [A-Z]\w+ to develop",
    "commercial": "commercial (?:operation|production)",
    "first": "[Ff]irst (?:oil|gas|ore|gold|power|production|deliver|patient|flight|phase)",
    "decision": "investment decision",
    "live": "(?:go|went|going)[ -]live",
    "online": "(?:c[ao]me|brought|be) online",
    "ground": r"br\w+ ground",
    "completion": "(?:substantial|mechanical|[Uu]pon|for) completion|completion (?:of|is|date|in|by)",
    "development": r"(?:under|in|clinical) development|[Dd]evelopment (?:of|at|is|program)",
    "under": "under way",
    "underway": "underway",
    "schedule": "(?:on|behind|ahead of) schedule",
    "scheduled": "scheduled (?:to|for) (?:open|be complete|complet|start|begin|commence|close)",
    "expected": r"expected to (?:open|close|begin|start|commence|cost|be (?:\w+ )?(?:complete|finished|operational))",
    "treatment": r"(?:advanc|develop|evaluat|stud)\w+ .{0,60}treatment of",
    "maintenance": "care and maintenance",
    "voluntary": r"voluntary (?:\w+ ){1,2}(?:program|plan)",
    "purchase": "purchase (?:of|by) (?:the )?[A-Z]",
    "sale": "sale of (?:the )?[A-Z]",
    "bought": "bought",
    "transaction": "transaction (?:that |which |was |is )?(?:clos|complet|expect|valu)",
    "retire": "retire [A-Z]",
    "retirement": r"retirement of (?:our |its |the )?[A-Z]",
    "implementation": r"implementation of (?:our |the |an? )?(?:new|[A-Z])",
    "conversion": r"conversion (?:to|of) (?:the |our |its |a )?(?:new|[A-Z])",
    "cost": r"(?:at an? (?:\w+ )?|total (?:\w+ )?|estimated )cost (?:of|is|to)\b",
    "fda": "FDA (?:has )?(?:accepted|granted|cleared)|(?:submitted|filed) .{0,60}FDA",
    "review": "under (?:regulatory|priority) review",
    "launched": r"launched (?:a|our) new (?:\S+ ){0,3}(?:system|platform)",
    "testing": "(?:[Ff]light|beta) testing",
    "capacity": r"(?:add|increas|expand|doubl)\w* (?:\S+ ){0,4}capacity|capacity (?:addition|expansion)",
}
WITH_AN_AMOUNT = word_set("project construction acquire acquired divest invest investing")
# One of each pair.
TRADES = word_set("sale sell sells sold selling purchase purchased buy bought separate disposition disposal combine")
TRADED = word_set("""
    agreement interest operations business businesses stake subsidiary division definitive completed brand brands inc
    llc ltd
""")
PROGRAMS = word_set("""
    restructuring restructure realignment reorganization transformation productivity optimization rationalization
    simplification turnaround revitalization workforce headcount layoffs eliminate eliminated savings severance
""")
ADOPTED = word_set("""
    plan plans program initiative actions announced approved initiated committed launched positions jobs reduce reduced
""")

# A paragraph with none of these is passed over unread.
ANY = (
    WORKS
    | ACTS
    | WITH_A_NAME
    | TRADES
    | PROGRAMS
    | AHEAD
    | MILESTONES
    | set(MILESTONE_PHRASES)
    | word_set("plan program initiative transaction announced investment integration")
)

WORK_ON_A_NAME = re.compile(
    r"(?:[Dd]evelopment of|develop|introduc\w+(?: of)?|transaction with|(?:our|its) purchase of|[Tt]he integration of"
    r"|[Ii]nvestment in|applications? for) "
    r"(?:the |our |its )?(?:new )?[A-Z0-9]|[a-z”] (?:[A-Z][\w-]+ )+(?:[Pp]lan|[Pp]rogram|Initiative|development)\b"
    r"|(?:[Ww]e|Company) (?:announced|completed|began)\b"
)
ROUTINE = re.compile(
    r"(?i)incentive|pension|retirement|repurchase|compensation|stock|benefit|dividend|impairment test|appoint|notes"
)
UNDERTAKING = re.compile(
    r"\b(?:[Cc]onstruction (?:of|on|is|was|began|contract)|under construction|constructing|[Bb]uild(?:ing)?[ -]?out"
    r"|to (?:construct|build) (?:an?|the|our)|building (?:a new|our \w+ (?:network|footprint))|(?:are|is) developing"
    r"|(?:[Tt]he|[Tt]his|[Oo]ur|its) (?:\w+ )?(?:[Pp]roject|Merger|Separation|Acquisition|restructuring|closure)\b"
    r"|(?:acquired|sold|divested|closed|opened|formed) (?:an?|our|its|two|three) |joint venture (?:with|to|in)"
    r"|will close|a project to|\bthe spin-off|[Ii]mplementing (?:a|our) new"
    r"|(?:sale|spin-off|divestiture|separation) of (?:our|its) |reduction in force|multi-year (?:\w+ )?(?:impl|plan"
    r"|prog)"
    r"|(?:agreements?|agreed|plans?) to (?:acquire|sell|purchase|close|open|exit)"
    r"|(?:completed|announced) the (?:\w+ )?(?:acquisition|sale|clos|purchase|construction))"
)
NEW_SYSTEM = re.compile(
    r"\b(?:replac(?:e|ing)|installing|implement(?:ing|ation of|ed)?|roll(?:ing )?-?out(?: of)?"
    r"|(?:transition|migrat)\w* to) "
    r"(?:an?|our|the|its) (?:new|legacy) (?P<name>(?:[\w-]+ ){0,4}(?:information|financial|accounting|inventory"
    r"|software|planning|management|enterprise|technology|IT|reporting|ordering|claims|payroll|cloud-based|chain"
    r"|billing|core|administration|records|processing|operating|computer|customer|resources?)"
    r" (?:system|platform)s?)\b"
)
GOES_ON = re.compile(
    r"(?i)\b(?:the|this|that|these|its) (?:[\w-]+ ){0,2}(?:project|facility|plant|site|mine|line|center|transaction"
    r"|acquisition|merger|sale|deal|plan|program|expansion|closure|system|price|consideration|venture|work)\b|^it\b"
    r"|\b(?:construction|completion|completed|to date|commercial operation|in.service|total cost"
    r"|expect(?:s|ed)? (?:it |production )?to)\b"
)
FINANCE = re.compile(r"(?i)(?:credit|loan|revolving) facilit|property, plant|results of operations")
