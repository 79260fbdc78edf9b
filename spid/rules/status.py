"""Reads how far along a project is from the words around it."""

import re

RANKS = {"unknown": 0, "planned": 1, "in_progress": 2, "completed": 3, "delayed": 4, "cancelled": 5}

_SIGNS = {
    "cancelled": (
        r"cancell?ed|cancellation of|abandon(?:ed|ment of)|scrapped|(?:was|been) terminated|no longer being pursued"
        r"|terminat(?:ed|ion of) (?:the|our|its) (?:\w+ ){0,2}(?:agreement|merger|acquisition|project|development)"
        r"|(?:decision|decided|agreed) to (?:terminate|cancel|abandon)"
        r"|(?:discontinu(?:e|ed|ing)|stop(?:ped)?|ceased?) (?:the |all )?(?:further )?(?:development|construction)"
        r"|discontinu(?:e|ed|ing) (?:the|our|its) (?:\S+ ){0,3}(?:program|trial|study)"
        r"|(?:not|no longer) (?:(?:intends?|plans?|expects?) )?(?:to )?"
        r"(?:proceed|pursue|build|construct|complete the|move forward|go forward)"
    ),
    "delayed": (
        r"delayed(?![ -]draw)|postponed|deferred (?:the|construction|until)|paused|on hold|behind schedule"
        r"|pushed (?:back|out)|(?:suspended|slowed) (?:the )?(?:pace of )?(?:construction|work|development|completion)"
        r"|(?:the|a) delay (?:in|of)|(?:been|was|were|is|remains?) (?:suspended|deferred)"
        r"|(?:decided to|decision to|will) (?:delay|postpone|defer|pause)"
        r"|later than (?:\w+ ){0,2}(?:planned|expected|announced|scheduled)"
    ),
    "completed": (
        r"completed|finished|consummated|finalized|concluded|opened|commissioned|inaugurated|went live|came on-?line"
        r"|(?:is|was|are|were|now) (?:now |substantially |essentially )?complete"
        r"|placed (?:[\w-]+ ){0,6}?(?:in|into) service|became (?:fully )?operational|was achieved"
        r"|(?:began|commenced|started|achieved|entered|reached) (?:full |commercial |initial |substantial )?"
        r"(?:production|operations?|service|completion)|is now (?:open|operational|operating)"
        r"|(?:following|after|since|due to|with|announced) the (?:successful )?(?:completion|opening|closing|close) of"
        r"|achievement of (?:commercial|first)|(?:was|were) accounted for as"
        r"|(?:acquisition|transaction|merger|sale|which) closed"
        r"|closed (?:on )?(?:the|our|its) (?:\w+ ){0,3}(?:acquisition|transaction|merger|sale|purchase)"
    ),
    "in_progress": (
        r"under (?:construction|development|way)|underway|in progress|ongoing|in the (?:process|midst) of|broke ground"
        r"|(?:began|begun|commenced|started|initiated|embarked on) (?:the |an? )?(?:\w+ )?"
        r"(?:construction|work|building|expansion|implement\w+|develop\w+|restructuring|steps)"
        r"|(?:construction|work)(?: \S+){0,8}? (?:began|commenced|started|has begun|continues|is progressing)"
        r"|(?:are|is|been|currently|now) (?:currently |also |now )?"
        r"(?:being \w+ed|being built|(?!plan|expect|seek|propos|evaluat|consider|open|target)\w{3,}ing)"
        r"|continu(?:e|es|ed|ing)|on (?:track|schedule)|progress(?:ed)?|\d+% complete|resumed|to date|(?:nearly"
        r"|almost) completed?"
        r"|remaining (?:\S+ ){1,6}(?:is|are) expected"
    ),
    "planned": (
        r"plan(?:s|ning)? (?:to|for)|planned|intends? to|intention|intent to|proposed|pending|future|will|approved"
        r"|announced|agreed to|agreements? (?:to|with|for)|expects? to|expected (?:to|in|by)|anticipates?"
        r"|authoriz(?:ed|ing)|scheduled|(?:decided|made (?:a|the) decision|determined|committed) to"
        r"|to be|upon|subject to|are opening|application|investment decision"
    ),
}
_PATTERNS = {status: re.compile(rf"\b(?:{signs})\b", re.IGNORECASE) for status, signs in _SIGNS.items()}
_NOT_YET = re.compile(
    r"\b(?:(?:(?i:be|not|never|once|until|upon|could|might|would|no|any|before|nearly|almost|partially)"
    r"|may)\b(?: \S+){0,3}"
    r"|(?i:if|unless|whether)\b[^,;]*|will be [^,;]* and) $"
)
# Risk factors list setbacks that have not happened, so among their words a setback counts only if it is told as fact.
_HEDGE = re.compile(r"\b(?:(?i:if|could|might|risks?|uncertain\w*)|may(?! \d))\b")
_TOLD_AS_FACT = re.compile(r"\b(?:(?:has|have|had)(?: been)?|was|were|[Ww]e|Company)(?: \w+ly| also)? $")
_ONLY_A_STEP = re.compile(
    r" (?:the |an? |our |its )?(?:\w+ )?(?:phase|stage|study|studies|design|engineering|review|permitting|financing"
    r"|offering|public offering|evaluation|assessment|site (?:work|prep\w+)|foundation|due diligence|enrollment"
    r"|\d+%)\b",
    re.IGNORECASE,
)
_PAST_ACTION = re.compile(
    r"(?<!being )\b(?:acquired|purchased|bought|sold|divested|merged|spun|transferred|formed|closed|idled"
    r"|mothballed|retired|exited"
    r"|ceased|curtailed|built|constructed|expanded|renovated|upgraded|implemented|installed|restarted|converted"
    r"|relocated|(?<!to )shut)\b"
)
_DEAL_PENDING = re.compile(
    r"(?i)\b(?:pending|proposed|planned|anticipated(?! benefit| synerg)|contemplated|agreements? (?:to|for|under"
    r"|pursuant)|agreed"
    r"|(?:definitive|merger|purchase|(?:signed|executed) an) agreement"
    r"|intends?|intention|intent|plans? to"
    r"|plan of|will (?:acquire|sell|merge|be|close)|expect\w* (?:\S+ ){0,12}?(?:close|complete\w*)"
    r"|upon (?:the )?(?:clos|compl|consum)\w+"
    r"|subject to (?:\S+ ){0,5}?(?:approvals?|conditions|closing|regulatory)|(?<!previously )announced (?:the|its"
    r"|our|that|an?)|tender offer|announcements?|completion of)\b"
)
# Somewhere in its paragraph, these show that a deal has yet to close.
_UNCLOSED = re.compile(
    r"(?i)\b(?:pending|proposed|planned|announce(?:d|ments?)|regulatory (?:approvals?|clearances?)|closing conditions"
    r"|bridge|(?:is|be|upon|until|to) (?:the )?(?:consummat|clos|complet)\w+|will (?:issue|assume|acquire|pay|be)"
    r"|intends? to finance|anticipat\w+ of)\b"
)
_LOOKING_BACK = re.compile(
    r"(?i)\b(?:due to|driven by|result(?:ed|ing)? (?:of|from)|as part of|since|following|impact of|gain|loss on|recent"
    r"|attributable to|reflect\w+|offset by|prior[ -]year|integrat\w+|amortization|goodwill|charges"
    r"|(?:19|20)\d\d (?:acquisition|sale|divestiture|closure|shutdown)|(?:with|through) the acquisitions?"
    r"|(?:acquisitions?|sale|divestiture|separation|spin-off|closure|shutdown)\b.{0,60} (?:in|on) "
    r"(?:\w+ ){0,4}(?:\d+, )?(?:19|20)\d\d)\b"
)


def read_status(text: str, project_type: str, core: str = "") -> str:
    """The furthest state that the words state as fact. "Will be completed" and "could be delayed" state none.

    `core` is the phrase that shows the project, whose verb tells more than any other in the sentence.
    """
    for status in ("cancelled", "delayed"):
        if (sign := _stated(_PATTERNS[status], text)) and _is_a_setback(sign, project_type):
            return status
    if sign := _stated(_PATTERNS["completed"], text):
        return "in_progress" if _ONLY_A_STEP.match(text, sign.end()) else "completed"
    if (action := _stated(_PAST_ACTION, text)) and action[0] in core:
        return "completed"
    if project_type == "transaction":
        return "planned" if _DEAL_PENDING.search(text) else "unknown"
    if _stated(_PATTERNS["in_progress"], text):
        return "in_progress"
    return "planned" if _PATTERNS["planned"].search(text) else "unknown"


def presumed_status(text: str, project_type: str, paragraph: str) -> str:
    """For words that state none. A deal or a closure that is named in passing is as a rule in the past."""
    if project_type in ("transaction", "closure") and _LOOKING_BACK.search(text):
        return "completed"
    if project_type == "transaction":
        return "unknown" if _UNCLOSED.search(paragraph) else "completed"
    return "unknown"


def _is_a_setback(sign: re.Match[str], project_type: str) -> bool:
    if project_type == "closure" and "suspended" in sign[0]:
        return False  # that is the closure itself
    if sign[0].startswith(("been", "was", "were", "decided")) or _TOLD_AS_FACT.search(sign.string[: sign.start()]):
        return True
    return not _HEDGE.search(sign.string)


def _stated(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    found = pattern.finditer(text)
    return next((sign for sign in found if not _NOT_YET.search(text, max(sign.start() - 120, 0), sign.start())), None)
