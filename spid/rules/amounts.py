"""Tells a project's total cost and its spending to date from the other sums in a sentence."""

import re

from spid.names import deal_kind
from spid.quantities import MONEY, is_range
from spid.records import Claim

_HEDGE = (
    r"(?:(?:approximately|about|roughly|nearly|over|more than|up to|around|between|an estimated|a total of|an?"
    r"|in the range of) )*$"
)
_COST_BEFORE = re.compile(
    r"(?:\b(?:invest|investing|spend|to cost|will cost|valued at|at a cost (?:of|not to exceed)|investment of)"
    r"|\b(?:(?:total|estimated|expected|projected|project|construction|capital|aggregate|final|its|cumulative"
    r"|estimate the) "
    r"(?:\w+ )?(?:costs?|investment|budget)|cost (?:of|to \w+) (?:the|this|our|its)|cost estimate|purchase price"
    r"|consideration"
    r"|(?:enterprise|transaction|equity) value|expenditures for the [Pp]roject)(?: (?!savings|sales"
    r"|revenue)[\w,’'-]+){0,14}? "
    rf"(?:of|is|was|be|at|to|totaling|totaled|total)) {_HEDGE}",
    re.IGNORECASE,
)
_PAID_BEFORE = re.compile(rf"\b(?:for(?: cash of| (?:net |cash )*proceeds of)?|paid|pay|paying) {_HEDGE}")
_VALUE_BEFORE = re.compile(
    r"(?i)\b(?:valued at|at a cost of|(?:(?:purchase|sales?) price|consideration"
    r"|(?:enterprise|transaction|equity) value)"
    rf"(?: [\w,’'-]+){{0,12}}? (?:of|is|was|be|totaling|totaled)) {_HEDGE}"
)
_DEAL_AFTER = re.compile(r" (?:[\w-]+ ){0,2}(?:acquisition|transaction|deal|merger|purchase)\b(?!-| costs?)")
_OF_CASH_FLOWS = re.compile(r"investing activities|uses of cash|offset by")
_PROCEEDS_BEFORE = re.compile(rf"\bproceeds (?:of|from the \w+ (?:was|were)) {_HEDGE}")
_CHARGES_BEFORE = re.compile(
    rf"(?:expect\w*|estimate\w*|anticipate\w*) [^$]{{0,70}}(?:charges|costs|incur)[^$]{{0,40}} {_HEDGE}"
)
_COST_AFTER = re.compile(
    r" (?:(?!(?:of|in|for|to|on|at|and|from|related)\b)[\w-]+,? ){0,4}?"
    r"(?i:investment|project|plant|facility|factory|expansion|program|center|acquisition|mill|campus|pipeline"
    r"|modernization|renovation|fab|mine|refinery|terminal)\b(?!-)"
)
_SPENT_BEFORE = re.compile(rf"\b(?:spent|invested|incurred|capitalized|expended)(?: [a-z]+){{0,3}}? {_HEDGE}")
_SPENT_AFTER = re.compile(r" (?:(?:has|had|have) been |was )?(?:spent|invested|incurred|capitalized|recorded since)\b")
_SO_FAR = re.compile(
    r"(?i)\b(?:to date|so far|through|as of|since|cumulative|ha(?:ve|s|d) (?:been )?(?:spent|inv|inc))"
)
_NOT_A_COST = re.compile(
    r" (?:per|a share|annual|a year|(?:in|of) (?:[\w-]+ ){0,2}(?:savings|revenues?|sales|debt|notes|goodwill|grants?"
    r"|dividends)"
    r"|(?:[\w-]+ ){0,2}(?:gain|loss|charge|increase|decrease|impairment|loan|credit|grant|bond|notes|dividends?)\b"
    r"|(?:in|during|for) (?:fiscal |the )?(?:\d{4}|first|second|third|fourth|remainder|full year|year|\w+ months))"
)
_OTHER_MONEY = re.compile(
    r"(?i)\b(?:capital (?:expenditures|spending)(?! for the project)|savings|(?:transaction|integration|related"
    r"|legal|interest) costs"
    r"|cost of (?:sales|revenues?|goods)|(?:fair|carrying|book) value|contingent|(?:in|de)creased? (?:by|of)"
    r"|(?:in|during|for) (?:fiscal )?\d{4}, we (?:expect|plan))\b[^$]{0,60}$"
    r"|\b(?:used in|investing activities|integration costs|contingent consideration)\b[^$]{0,110}$"
    r"|\bshares,? valued at (?:approximately )?$|\bfor an? $"
)
# "€2 billion ($2.2 billion)"
_IN_DOLLARS = re.compile(r"(?:,? or | \()(?:approximately |about )?(\$[\d.,]+ [mb]illion)")
_IN_A_YEAR = re.compile(r" (?:in|during) (?:fiscal |the )?(?:\d{4}|\w+ quarter)")
_REVISED = re.compile(rf"\b(?:from|previous\w*|original\w*|prior|earlier|initial\w*)\b(?: [a-z]+){{0,4}}? {_HEDGE}")


def add_amounts(claim: Claim, text: str) -> None:
    for match in MONEY.finditer(text):
        end = match.end() if is_range(match) or not match["high"] else max(match.end("low"), match.end("low_scale"))
        before, amount = text[max(match.start() - 150, 0) : match.start()], text[match.start() : end]
        if is_range(match) and match["both"]:
            amount = f"between {amount}" if before.endswith("between ") else text[match.start("high_sign") : end]
        elif is_range(match) and before.endswith("from "):  # "rose from $400 million to $450 million"
            before = before.removesuffix("from ") + "to "
        is_dated_price = claim.project_type == "transaction" and _IN_A_YEAR.match(text, end)
        if (_NOT_A_COST.match(text, end) and not is_dated_price) or _OTHER_MONEY.search(before):
            continue
        if _SPENT_BEFORE.search(before) or _SPENT_AFTER.match(text, end):
            if _SO_FAR.search(text):
                claim.spent_to_date = claim.spent_to_date or amount
        elif not _REVISED.search(before) and _is_total(claim, before, text[end:]):
            in_dollars = _IN_DOLLARS.match(text, end) if not amount.startswith("$") else None
            claim.total_cost = claim.total_cost or (in_dollars[1] if in_dollars else amount)


def _is_total(claim: Claim, before: str, after: str) -> bool:
    if claim.project_type in ("restructuring", "closure"):
        return bool(_CHARGES_BEFORE.search(before) or _COST_BEFORE.search(before))
    if claim.project_type == "transaction":
        return _is_price(claim.subject or "", before, after)
    return bool(_COST_BEFORE.search(before) or _COST_AFTER.match(after))


def _is_price(deal: str, before: str, after: str) -> bool:
    """A sentence that explains cash flows lists many sums, so there only one that is paid "for" the deal counts."""
    if ("$" in deal and before.endswith(deal.partition("$")[0])) or _PAID_BEFORE.search(before):
        return True
    if _OF_CASH_FLOWS.search(before + after):
        return False
    is_proceeds = deal_kind(deal) == "sale" and _PROCEEDS_BEFORE.search(before)
    return bool(is_proceeds or _VALUE_BEFORE.search(before) or _DEAL_AFTER.match(after))
