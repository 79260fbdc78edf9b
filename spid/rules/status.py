"""Reads how far along a project is from the words around it."""

import re

RANKS = {"unknown": 0, "planned": 1, "in_progress": 2, "completed": 3, "delayed": 4, "cancelled": 5}

_SIGNS = {
    "cancelled": (
        r"cancell?ed|cancellation of|abandon(?:ed|ment of)|scrapped|terminated (?:the|our|its)|(?:was|been) terminated"
        r"|(?:decision|decided|agreed) to (?:terminate|cancel|abandon|discontinue (?:the )?(?:further )?development)"
        r"|(?:discontinued|stopped) (?:the |all )?(?:further )?development|(?:not|no longer) (?:intends?|plans?) to"
        r"|(?:not|no longer) (?:to |expects? to )?(?:proceed|pursue|build|move forward|go forward)"
    ),
    "delayed": (
        r"delayed|postponed|deferred (?:the|construction|until)|paused|on hold|behind schedule|pushed (?:back|out)"
        r"|suspended (?:the )?(?:construction|work|development|completion)|(?:the|a) delay (?:in|of)"
        r"|(?:been|was|were|is|remains?) (?:suspended|deferred)|(?:decided|decision) to (?:delay|postpone|defer|pause)"
        r"|later than (?:\w+ ){0,2}(?:planned|expected|announced|scheduled)"
    ),
    "completed": (
        r"completed|finished|consummated|finalized|concluded|opened|commissioned|inaugurated|went live|came on-?line"
        r"|(?:is|was|are) (?:now |substantially )?complete|placed (?:[\w-]+ ){0,6}?(?:in|into) service"
        r"|(?:began|commenced|started|achieved|entered|reached) (?:full |commercial |initial )?"
        r"(?:production|operations?|service)|became (?:fully )?operational|is now (?:open|operational|operating)"
        r"|(?:following|after|since|due to|with|announced) the (?:successful )?(?:completion|opening|closing) of"
        r"|(?:acquisition|transaction|merger|sale|which) closed"
    ),
    "in_progress": (
        r"under (?:construction|development|way)|underway|in progress|ongoing|in the process of|broke ground|to date"
        r"|(?:began|begun|commenced|started|initiated) (?:the |an? )?(?:\w+ )?"
        r"(?:construction|work|building|expansion|implement\w+|develop\w+|restructuring)"
        r"|(?:construction|work)(?: \S+){0,8}? (?:began|commenced|started|has begun|continues|is progressing)"
        r"|(?:are|is|been|currently|now) (?:currently |also |now )?"
        r"(?:being \w+ed|being built|(?!plan|expect|seek|propos|evaluat|consider|open|target)\w{3,}ing)"
        r"|continu(?:e|es|ed|ing)|on (?:track|schedule)|progress(?:ed)?|\d+% complete|resumed"
    ),
    "planned": (
        r"plans? (?:to|for)|planning|planned|intends? to|intention|intent to|proposed|pending|future|will|approved"
        r"|announced|agreed to|agreements? (?:to|with|for)|expects? to|expected to|anticipate|scheduled|decided to"
        r"|committed to|to be|upon|subject to|are opening"
    ),
}
_PATTERNS = {status: re.compile(rf"\b(?:{signs})\b", re.IGNORECASE) for status, signs in _SIGNS.items()}
_NOT_YET = re.compile(
    r"\b(?:(?i:be|not|never|once|until|if|unless|upon|could|might|would|no|any|whether|before)|may)\b(?: \S+){0,3} $"
)
_ONLY_A_STEP = re.compile(
    r" (?:the |an? |our |its )?(?:\w+ )?(?:phase|stage|study|studies|design|engineering|review|permitting|financing"
    r"|offering|public offering|evaluation|assessment|site (?:work|prep\w+)|foundation|due diligence|enrollment"
    r"|\d+%)\b",
    re.IGNORECASE,
)
_PAST_ACTION = re.compile(
    r"(?<!being )\b(?:acquired|purchased|bought|sold|divested|merged|spun|formed|closed|idled|mothballed|retired|exited"
    r"|ceased|curtailed|built|constructed|expanded|renovated|upgraded|implemented|installed|restarted|converted"
    r"|relocated|(?<!to )shut)\b"
)
_DEAL_PENDING = re.compile(
    r"(?i)\b(?:pending|proposed|planned|anticipated|contemplated|agreements? (?:to|for|under|pursuant)|agreed"
    r"|(?:definitive|merger|purchase) agreement"
    r"|intends?|intention|intent|plans? to"
    r"|plan of|will (?:acquire|sell|merge|be|close)|expect\w* (?:\S+ ){0,12}?(?:close|complete\w*)|upon|subject to"
    r"|(?<!previously )announced (?:the|its|our|that|an?)|tender offer)\b"
)
_LOOKING_BACK = re.compile(
    r"(?i)\b(?:due to|driven by|result(?:ed|ing)? (?:of|from)|as part of|since|following|impact of|gain|loss on|paid"
    r"|attributable to|reflect\w+|offset by|prior[ -]year|integrat\w+|amortization|recent|proceeds from|goodwill"
    r"|(?:with|from|through) (?:the|our|its) acquisitions?|(?:19|20)\d\d (?:acquisition|sale|closure|shutdown)"
    r"|by acquiring|(?:acquisitions?|sale|divestiture|separation|spin-off|closure|shutdown)\b.{0,60} (?:in"
    r"|on) (?:\w+ ){0,4}(?:\d+, )?(?:19|20)\d\d)\b"
)


def read_status(text: str, project_type: str, core: str = "") -> str:
    """The furthest state that the words state as fact. "Will be completed" and "could be delayed" state none.

    `core` is the phrase that shows the project, whose verb tells more than any other in the sentence.
    """
    for status in ("cancelled", "delayed", "completed"):
        if (sign := _stated(_PATTERNS[status], text)) and not (project_type == "closure" and "suspended" in sign[0]):
            return "in_progress" if status == "completed" and _ONLY_A_STEP.match(text, sign.end()) else status
    action = _stated(_PAST_ACTION, text)
    if action and action[0] in core:
        return "completed"
    if project_type == "transaction":
        if _DEAL_PENDING.search(text):
            return "planned"
    elif _stated(_PATTERNS["in_progress"], text):
        return "in_progress"
    elif _PATTERNS["planned"].search(text):
        return "planned"
    return (
        "completed" if project_type in ("transaction", "closure") and core and _LOOKING_BACK.search(text) else "unknown"
    )


def _stated(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    signs = pattern.finditer(text)
    return next((sign for sign in signs if not _NOT_YET.search(text, max(sign.start() - 40, 0), sign.start())), None)
