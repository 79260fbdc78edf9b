"""The words for what is done to a site: it is closed, traded, enlarged or built."""

import re

from spid.text import word_set

ACTIONS = re.compile(
    r"\b(?:(?P<closure>(?<!-)clos(?:e|es|ed|ing|ures?)|shut(?:ting)?[ -]?down|shutter(?:ed|ing)?|idl(?:e|ed|ing)"
    r"|curtail(?:ed|ing|ments?)?|mothball(?:ed|ing)?|retir(?:e|ed|ing|ement)|decommission(?:ed|ing)?"
    r"|deactivat(?:e|ed|ing|ion)|exit(?:ed|ing)?"
    r"|(?:ceas(?:e|ed|ing)|cessation of|discontinu(?:e|ed|ing)|end(?:ed|ing)?|suspend(?:ed)?|stop(?:ped)?) "
    r"(?:all )?(?:\w+ )?"
    r"(?:production|operations|manufacturing)|wind(?:ing)?[ -]down)"
    r"|(?P<trade>acquir(?:e|ed|ing)|acquisition|purchased?|transfer(?= of)|transferred|sale|sell|sold|divest(?:ed"
    r"|iture)?)"
    r"|(?P<expansion>expan(?:d|ds|ded|ding|sions?)|renovat(?:e|ed|ing|ions?)|remodel(?:ed|ing)?|retrofit(?:ting)?"
    r"|moderniz(?:e|ed|ing|ation)|upgrad(?:e|es|ed|ing)|restart(?:ed|ing)?|retool(?:ed|ing)?|reopen(?:ed|ing)?"
    r"|conver(?:t|ted|ting|sion)|ramp(?:s|ing)?(?:[ -]up)?|rebuild(?:ing)?|debottlenecking"
    r"|(?:add|adding|increas(?:e|ing)|doubl(?:e|ed|ing)) (?!in )(?:[\w,-]+ ){0,4}(?:capacity|size)|enlarg(?:e|ed|ing)"
    r"|(?<!in )additions?(?= (?:to|at) )"
    r"|(?:add|adding|added)(?= an? (?:second|third|fourth|new) (?!shift|crew)))"
    r"|(?P<build>build(?:ing)?[ -]?out|build|building|built|construct(?:ed|ing|ion)?|(?:re)?develop(?:ing|ment)?"
    r"|(?<=has )developed|(?<=have )developed"
    r"|open(?:s|ed|ing)?|establish(?:ed|ing|ment)?|install(?:ed|ing|ation)?|deploy(?:ing|ment)?|roll(?:ing)?[ -]?out"
    r"|commission(?:ed|ing)|sanction(?:ed)?|phase (?:\d|I{1,3}|one|two)|br(?:oke|eak|oken|eaking) ground"
    r"|groundbreaking|start-?up|relocat(?:e|ed|ing|ion)"
    r"|complet(?:e|ed|ing|ion)|cancel(?:l?ed|lation)?|abandon|(?<!an )(?<!the )(?<!of )abandoned|postpon(?:e|ed)"
    r"|delay(?:ed)?|paused?"
    r"|(?:began|begin|commenced?|started|achieved) (?:commercial |initial )?(?:production|operations?)"
    r"|placed (?:in|into) service))\b",
    re.IGNORECASE,
)
ACTION_AFTER = re.compile(
    r",? (?:(?P<noun>expansions?|closures?|closings?|shutdown|construction|retrofit|renovation|modernization|restart"
    r"|conversion|build-?out|deployment|rollout|project)\b"
    r"|(?:\([^)]{1,40}\),? |\()?(?:which |that )?(?:(?:is|are|was|were|will|has|have|had|be|been|we|being|currently|now"
    r"|permanently|temporarily|expected|scheduled|planned|projected|anticipated|fully"
    r"|remains?|on track|still|to|officially|successfully) ){0,5}"
    r"(?P<verb>under (?:construction|development)|(?:built|constructed)(?! in 19)"
    r"|(?:(?<= be )|(?<=was )|(?<=is )|(?<=been )|(?<=were )|(?<=\())completed?|open(?:ed)?(?= in| on| during|[.,])"
    r"|closed?|(?<=we )sold|shut down|idled|retired|mothballed|expanded|delayed|postponed|pushed back|cancell?ed"
    r"|on hold"
    r"|placed (?:in"
    r"|into) service"
    r"|(?:began|begin|commenced?|start(?:ed)?|achieved|enter(?:ed)?) (?:[a-z]+ )?(?:production|operations?|service)"
    r"|c[ao]me on-?line|became operational)\b)"
)
_FOR_A_WHILE = re.compile(r"temporar|\bfor (?:\w+ ){1,2}(?:days|weeks)\b")
_MISHAP = re.compile(r"(?i)\b(?:storms?|hurricanes?|recall|strike|fire|arson|outage|turnaround)\b")
NEW = word_set("new next future planned proposed greenfield replacement")


def is_interruption(text: str, start: int, end: int) -> bool:
    """Whether the closing at `start` is only for a while."""
    is_forced = _MISHAP.search(text) and "permanent" not in text
    return bool(is_forced or _FOR_A_WHILE.search(text, max(start - 20, 0), end + 50))


def kind_of(words: str) -> str:
    """closure, trade, expansion or build."""
    action = ACTIONS.match(words.replace("closings", "closing"))
    return (action and action.lastgroup) or "build"
