"""The facts of an instance document, which carried a filing's XBRL before it went inline."""

import re
from html import unescape

from edgar_assets.filings.records import Fact
from edgar_assets.filings.strings import normalize_text
from edgar_assets.filings.xbrl.resources import Resources
from edgar_assets.filings.xbrl.values import UnreadableNumberError, instance_number, precision
from edgar_assets.filings.xml.parsing import Element, local_name, release, xml_events

_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"
_BLOCK_TAG = re.compile(r"</?(?:p|div|br|t[dhr]|li|h\d)\b[^<>]*>", re.I)
_TAG = re.compile(r"<[A-Za-z/!][^<>]*>")


def instance_facts(data: bytes) -> list[Fact]:
    resources = Resources()
    pending: list[tuple[Fact, str, str | None]] = []  # contexts may come after the facts that use them
    depth = 0
    for event, element in xml_events(data):
        depth += 1 if event == "start" else -1
        if event == "start":
            continue
        if context_id := element.get("contextRef"):
            pending.append((_fact(element), context_id, element.get("unitRef")))
        elif depth == 1:
            resources.add(element)
        if depth == 1:
            release(element)
    for fact, context_id, unit_id in pending:
        fact.unit = resources.units.get(unit_id or "")
        if context := resources.contexts.get(context_id):
            fact.period_start, fact.period_end, fact.dimensions = context
        else:
            fact.value, fact.problem = None, f"the context {context_id!r} is missing or has an invalid date"
        if unit_id and fact.unit is None:
            fact.value, fact.problem = None, f"the unit {unit_id!r} is missing"
    return [fact for fact, _, _ in pending]


def _fact(element: Element) -> Fact:
    name = local_name(element.tag)
    fact = Fact(f"{element.prefix}:{name}" if element.prefix else name, None, None, None, None, {})
    text = element.text or ""
    if element.get(_NIL) in ("true", "1"):
        return fact
    if element.get("unitRef") is None:
        # A text block holds escaped HTML; inline facts give the words alone, and so does this.
        fact.text = normalize_text(unescape(_TAG.sub("", _BLOCK_TAG.sub(" ", text))) if "<" in text else text)
        return fact
    fact.decimals = precision(element.get("decimals"))
    try:
        fact.value = instance_number(text.strip())
    except UnreadableNumberError as error:
        fact.problem = str(error)
    return fact
