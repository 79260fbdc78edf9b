"""Reads how far along a project is from the words around it."""

import re

_DONE = r"(?:completed|finished|consummated|finalized|concluded|opened|commissioned|inaugurated)"
_SIGNS = {
    "cancelled": (
        r"\b(?:cancell?ed|cancellation of|abandon(?:ed|ment of)|scrapped|terminated (?:the|our|its)|was terminated"
        r"|(?:decision|decided|agreed) to (?:terminate|cancel|abandon|discontinue (?:the )?(?:further )?development)"
        r"|discontinued (?:the )?(?:further )?development|(?:not|no longer) (?:to |intends? to |plans? to |expects? to )?"
        r"(?:proceed|pursue|build|move forward|go forward)|(?:not|no longer) (?:intends?|plans?) to)\b"
    ),
    "delayed": (
        r"\b(?:delayed|postponed|deferred (?:the|construction|until)|(?:been|was|were|is) deferred|paused|on hold"
        r"|behind schedule|pushed (?:back|out)|suspended (?:the )?(?:construction|work|development)"
        r"|(?:been|was|were|is|remains?) suspended|(?:decided|decision) to (?:delay|postpone|defer|pause)"
        r"|later than (?:\w+ ){0,2}(?:planned|expected|announced|scheduled)|(?:a|the) delay (?:in|of))\b"
    ),
    "completed": (
        rf"\b(?:{_DONE}|(?:is|was|are) (?:now |substantially )?complete|placed (?:in|into) service|went live"
        r"|(?:began|commenced|started|achieved|entered|reached) (?:full |commercial |initial )?(?:production|operations?"
        r"|service)|came on-?line|became (?:fully )?operational|is now (?:open|operational|operating)"
        r"|(?:following|after|since|due to|with) the (?:successful )?(?:completion|opening|closing) of)\b"
    ),
    "in_progress": (
        r"\b(?:under (?:construction|development|way)|underway|in progress|ongoing|in the process of|broke ground"
        r"|(?:began|begun|commenced|started) (?:the )?(?:\w+ )?(?:construction|work|building|implement\w+|develop\w+)"
        r"|(?:construction|work)(?: \S+){0,8}? (?:began|commenced|started|has begun|continues|is progressing)|to date"
        r"|(?:are|is|been|currently|now) (?:currently |also |now )?(?:being \w+ed|being built|(?!plan|expect|seek"
        r"|propos|evaluat|consider|open|target)\w{3,}ing)|continu(?:e|es|ed|ing)|on (?:track|schedule)|progress(?:ed)?"
        r"|\d+% complete|resumed)\b"
    ),
    "planned": (
        r"\b(?:plans? (?:to|for)|planning|planned|intends? to|intention|intent to|proposed|pending|future|will|approved"
        r"|announced|agreed to|agreement|expects? to|expected to|anticipate|scheduled|decided to|committed to|upon"
        r"|subject to|are opening)\b"
    ),
}
_PATTERNS = {status: re.compile(signs, re.IGNORECASE) for status, signs in _SIGNS.items()}
_NOT_YET = re.compile(
    r"\b(?:be|not|never|once|when|until|if|unless|upon|may|could|might|would|no|any|whether|before)\b(?: \S+){0,3} $",
    re.IGNORECASE,
)
_ONLY_A_STEP = re.compile(
    r"(?i) (?:the |an? |our |its )?(?:\w+ )?(?:phase|stage|study|studies|design|engineering|review|permitting|financing"
    r"|offering|public offering|evaluation|assessment|site|foundation|due diligence|enrollment|approximately|\d+%)\b"
)
_PAST_ACTION = re.compile(
    r"\b(?:acquired|purchased|bought|sold|divested|merged|spun|formed|closed|shut|idled|mothballed|retired|exited|ceased"
    r"|curtailed|built|constructed|expanded|renovated|upgraded|implemented|installed|restarted|converted|paid|relocated)\b"
)
_LOOKING_BACK = re.compile(
    r"(?i)\b(?:due to|driven by|result(?:ed|ing)? (?:of|from)|as part of|since|following|impact of|gain on|loss on"
    r"|attributable to|reflect\w+|offset by|prior[ -]year|contribut\w+ from|integration of)\b"
)
RANKS = {"unknown": 0, "planned": 1, "in_progress": 2, "completed": 3, "delayed": 4, "cancelled": 5}


def read_status(text: str, project_type: str) -> str:
    """The furthest state that the words state as fact. "Will be completed" and "could be delayed" state none."""
    is_event = project_type in ("transaction", "closure")
    for status, pattern in _PATTERNS.items():
        if status == "in_progress" and _has_happened(text):
            return "completed"
        if status == "in_progress" and project_type == "transaction":
            continue
        for sign in pattern.finditer(text):
            if status != "planned" and _NOT_YET.search(text, max(sign.start() - 40, 0), sign.start()):
                continue
            if status == "completed" and _ONLY_A_STEP.match(text, sign.end()):
                return "in_progress"
            if not (project_type == "closure" and "suspended" in sign[0]):
                return status
    return "completed" if is_event and _LOOKING_BACK.search(text) else "unknown"


def _has_happened(text: str) -> bool:
    return any(
        not _NOT_YET.search(text, max(action.start() - 40, 0), action.start())
        and not text.endswith(("being ", "an ", "the ", "-"), 0, action.start())
        for action in _PAST_ACTION.finditer(text)
    )
