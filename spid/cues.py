"""Cue words and phrases that tell the gate that a sentence may be about a project. They favour recall."""

import re

from spid.features import ACTION_WORDS
from spid.phrases import KeywordPatterns
from spid.text import verb_forms, word_set

# Done to an asset of the taxonomy.
WORK_WORDS = verb_forms("""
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
FUTURE_WORDS = word_set("will expect expects expected plan plans intend intends scheduled anticipated targeted project")
# Enough beside a name.
WITH_A_NAME = word_set("""
    acquire acquires acquired acquiring acquisition acquisitions merger merge merged divest divested divesting
    divestiture divestitures divestment divestments spin spinoff spun separation takeover venture stake project
    construction expansion closure shutdown renovation redevelopment deployment deploying buildout rollout sanctioned
    launch launched launching unveiled developing phase trial trials nda bla snda sbla investigational candidate
    remediation remediate remedial cleanup dredging dredged uprate superfund reclamation
""")
# Enough in a statement of fact that has a name, an amount or a size.
MILESTONES = KeywordPatterns(
    verb_forms("""
        construct redevelop renovate remodel retrofit repower retool rebuild modernize restart relocate decommission
        mothball idle shutter demolish excavate energize drill dose enroll dispose migrate discontinue streamline
        reorganize postpone abandon remediate reclaim sanction
    """)
    | word_set("""
        built groundbreaking greenfield commissioning feasibility permitting startup tender pivotal topline preclinical
        investigational upgrade modernization relocation closures closing layoffs mw megawatt megawatts epc underway
        restructuring reorganization realignment bought
    """),
    {
        "service": r"(?:placed|put|enter\w*|be|ready for) (?:\S+ ){0,6}service|in-service",
        "subsidiary": r"bec[ao]me (?:an? |our )(?:\S+ ){0,3}subsidiary",
        "begin spend": "(?:to|will) (?:begin|spend)",
        "commercial": "commercial (?:operations?|production)",
        "first": r"first (?:oil|gas|ore|gold|power|production|deliver\w+|patient|flight|phase)",
        "decision": "investment decision",
        "live online": "(?:go|went|going)[ -]live|(?:c[ao]me|brought|be) online",
        "ground": r"br\w+ ground",
        "completion": "(?:substantial|mechanical|upon|for) completion|completion (?:of|is|date|in|by)",
        "development": r"(?:under|in|clinical) development|development (?:of|at|is|program)",
        "way schedule": "under way|(?:on|behind|ahead of) schedule",
        "scheduled expected": (
            r"(?:scheduled|expected) (?:to|for) (?:open|close|begin|start|commence|cost|complet\w+"
            r"|be (?:\w+ )?(?:completed?|finished|operational))"
        ),
        "treatment": r"(?:advanc|develop|evaluat|stud)\w+ .{0,60}treatment of",
        "maintenance": "care and maintenance",
        "voluntary": r"voluntary (?:\w+ ){1,2}(?:program|plan)",
        "purchase purchased sale sold": r"(?:purchase (?:of|by)|purchased|sale of|sold) (?:the )?(?-i:[A-Z])\w*",
        "transaction": r"transaction (?:that |which |was |is )?(?:clos|complet|expect|valu)\w+",
        "retire retirement": r"(?:retire|retirement of) (?:our |its |the )?(?-i:[A-Z])\w*",
        "implementation conversion": (
            r"(?:implementation of|conversion (?:to|of)) (?:our |its |the |an? )?(?:new|(?-i:[A-Z])\w*)"
        ),
        "cost": r"(?:at an? (?:\w+ )?|total (?:\w+ )?|estimated )cost (?:of|is|to)",
        "fda": "FDA (?:has )?(?:accepted|granted|cleared)|(?:submitted|filed) .{0,60}FDA",
        "testing pilot": "(?:flight|beta) testing|pilot production",
        "capacity": r"(?:add|increas|expand|doubl)\w* (?:\S+ ){0,4}capacity|capacity (?:addition|expansion)s?",
    },
)
WITH_AN_AMOUNT = word_set("project construction acquire acquired divest invest investing")
# One of each pair.
DEAL_VERBS = word_set("""
    sale sell sells sold selling purchase purchased buy bought separate disposition disposal combine exit exited exiting
""")
DEAL_OBJECTS = word_set("""
    agreement interest interests operations business businesses stake subsidiary division definitive completed brand
    brands inc llc ltd
""")
PROGRAM_WORDS = word_set("""
    restructuring restructure realignment reorganization transformation productivity optimization rationalization
    simplification turnaround streamline revitalization workforce headcount layoffs eliminate eliminated savings
    severance
""")
PROGRAM_ACTIONS = word_set("""
    plan plans program initiative actions announced approved initiated committed launched positions jobs reduce reduced
""")

# A paragraph with none of these is passed over unread.
ANY = WORK_WORDS | ACTION_WORDS | WITH_A_NAME | DEAL_VERBS | PROGRAM_WORDS | FUTURE_WORDS | MILESTONES.keys
ANY |= word_set("plan announced integration")

# Enough beside a name, unless the matter is routine.
WORK_ON_A_NAME = KeywordPatterns(
    (),
    {
        "develop introduce introduced introduction": (
            r"(?:develop|introduc\w+(?: of)?) (?:the |our |its )?(?:new )?(?-i:[A-Z\d])\w*"
        ),
        "transaction integration investment application applications": (
            r"(?:transaction with|the integration of|investment in|applications? for) (?:the |our )?(?-i:[A-Z\d])\w*"
        ),
        "plan program initiative development": (
            r"(?-i:[a-z]+”? (?:[A-Z][\w-]+ )+)(?:plan|program|initiative|development)"
        ),
        "announced completed began": "(?:we|Company) (?:announced|completed|began)",
    },
)
ROUTINE = re.compile(
    r"(?i)incentive|pension|retirement|repurchase|compensation|stock|benefit|dividend|impairment test|appoint|notes"
)
# Enough in any statement of fact.
PROJECT_PHRASES = KeywordPatterns(
    ["constructing", "buildout"],
    {
        "construction": "construction (?:of|on|is|was|began|contract)|under construction",
        "construct build building": (
            r"to (?:construct|build) (?:an?|the|our)|build(?:ing)?[ -]out|building (?:a new|our \w+ (?:network"
            r"|footprint))"
        ),
        "developing implementing": "(?:are|is) developing|implementing (?:a|our) new",
        "project restructuring closure merger separation acquisition": (
            r"(?:the|this|our|its) (?:\w+ )?(?:project|restructuring|closure|(?-i:Merger|Separation|Acquisition))"
            r"|a project to|(?:completed|announced) the (?:\w+ )?(?:acquisition|closure)"
        ),
        "acquired sold divested closed opened formed": (
            r"(?:acquired|sold|divested|closed|opened|formed) (?:an?|our|its|two|three)"
        ),
        "venture": "joint venture (?:with|to|in)",
        "close": "will close",
        "sale spin divestiture": (
            r"the spin-off|(?:sale|spin-off|divestiture) of (?:our|its)|(?:completed|announced) the sale"
        ),
        "force": "reduction in force",
        "multi": r"multi-year (?:\w+ )?(?:impl|plan|program|project|initiative|effort|transform)\w*",
        "exit": r"(?:decision|decided|plans?|steps) to exit",
    },
)
NEW_SYSTEM = re.compile(
    r"\b(?:replac(?:e|ing)|installing|implement(?:ing|ation of|ed)?|roll(?:ing )?-?out(?: of)?"
    r"|(?:transition|migrat)\w* to) "
    r"(?:an?|our|the|its) (?:new|legacy) (?P<name>(?:[\w-]+ ){0,4}(?:information|financial|accounting|inventory"
    r"|software|planning|management|enterprise|technology|IT|reporting|ordering|claims|payroll|cloud-based|chain"
    r"|billing|core|administration|records|processing|operating|computer|customer|resources?)"
    r" (?:system|platform)s?)\b"
)
CONTINUATION = re.compile(
    r"(?i)\b(?:the|this|that|these|its) (?:[\w-]+ ){0,2}(?:project|facility|plant|site|mine|line|center|transaction"
    r"|acquisition|merger|sale|deal|plan|program|expansion|closure|system|price|consideration|venture|work)\b|^it\b"
    r"|\b(?:construction|completion|completed|to date|commercial operation|in.service|total cost"
    r"|expect(?:s|ed)? (?:it |production )?to)\b"
)
NOT_ASSETS = (
    "credit facilit", "Credit Facilit", "loan facilit", "Loan Facilit", "revolving facilit", "roperty, plant",
    "esults of operations", "Results of Operations",
)  # fmt: skip
