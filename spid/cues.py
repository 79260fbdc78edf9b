"""The wording by which the gate knows that a sentence may be about a project. It errs towards letting one through."""

import re

from spid.text import word_set

# Done to an asset of the taxonomy.
WORKS = word_set("""
    build builds building built buildout construct constructs constructed constructing construction develop developing
    development redevelop redevelopment expand expands expanded expanding expansion expansions open opens opened opening
    reopen new future second planned proposed greenfield renovate renovated renovating renovation remodel retrofit
    modernize modernization upgrade upgraded upgrading upgrades restart restarted install installed installing
    installation deploy deploying deployment ramp ramps ramping commissioned commissioning groundbreaking broke relocate
    relocated relocating relocation convert converting conversion retool retooling establish established establishing
    add adding invest investing close closes closed closing closure closures shut shutdown idle idled idling curtail
    curtailed curtailment mothball mothballed mothballing retire retired retirement decommission decommissioning exit
    exited cease ceased discontinue discontinuation consolidate complete completed completion commence commenced began
    begin start startup started sell sold sale acquire acquired purchased cancel canceled cancelled abandon abandoned
    delay delayed delays postponed suspend suspended paused implement implemented implementing implementation rollout
    migrate migrating migration replace replacing replacement transition transfer enlarge
""")
# Enough beside a name.
WITH_A_NAME = word_set("""
    acquire acquires acquired acquiring acquisition acquisitions merger merge merged divest divested divesting
    divestiture divestitures divestment spin spinoff spun separation takeover venture project construction expansion
    closure shutdown renovation redevelopment deployment deploying buildout rollout sanctioned launch launched launching
    unveiled developing phase trial trials nda bla snda sbla investigational candidate remediation remediate remedial
    cleanup dredging dredged uprate superfund reclamation
""")
WITH_AN_AMOUNT = word_set("project construction acquire acquired divest invest investing")
# One of each pair.
TRADES = word_set("sale sell sells sold selling purchase purchased buy bought separate disposition disposal combine")
TRADED = word_set("""
    agreement interest operations business businesses stake subsidiary division definitive completed brand brands inc
    llc ltd
""")
PROGRAMS = word_set("""
    restructuring restructure realignment reorganization transformation productivity optimization rationalization
    simplification turnaround revitalization workforce headcount layoffs eliminate savings severance
""")
ADOPTED = word_set("plan plans program initiative actions announced approved initiated committed launched")

# A paragraph with none of these is passed over unread.
ANY = (
    WORKS
    | WITH_A_NAME
    | TRADES
    | PROGRAMS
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
    r"|will close|a project to"
    r"|(?:sale|spin-off|divestiture|separation) of (?:our|its) |reduction in force|multi-year (?:\w+ )?(?:impl|plan"
    r"|prog)"
    r"|(?:agreements?|agreed|plans?) to (?:acquire|sell|purchase|close|open|exit)"
    r"|(?:completed|announced) the (?:\w+ )?(?:acquisition|sale|clos|purchase|construction))"
)
NEW_SYSTEM = re.compile(
    r"\b(?:replac(?:e|ing)|implement(?:ing|ation of|ed)?|roll(?:ing )?-?out(?: of)?|(?:transition|migrat)\w* to) "
    r"(?:an?|our|the|its) (?:new|legacy) (?P<name>(?:[\w-]+ ){0,3}(?:information|financial|accounting|inventory"
    r"|software|planning"
    r"|management|enterprise|technology|IT|reporting|ordering|claims|payroll|cloud-based) (?:system|platform))\b"
)
GOES_ON = re.compile(
    r"(?i)\b(?:the|this|that|these|its) (?:[\w-]+ ){0,2}(?:project|facility|plant|site|mine|line|center|transaction"
    r"|acquisition|merger|sale|deal|plan|program|expansion|closure|system|price|consideration|venture|work)\b|^it\b"
    r"|\b(?:construction|completion|completed|to date|commercial operation|in.service|total cost"
    r"|expect(?:s|ed)? (?:it |production )?to)\b"
)
FINANCE = re.compile(r"(?i)(?:credit|loan|revolving) facilit|property, plant|results of operations")
