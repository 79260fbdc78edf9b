"""Gives a project a title, from the filings' own words for it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from spid.names import deal_kind

_TO_A_TARGET = {"acquisition": "of", "sale": "of", "separation": "of", "transfer": "of", "investment": "in"}
_TO_A_PARTY = {"acquisition": "from", "sale": "to", "transfer": "to"}
_STAKE = re.compile(r"\b(?:interests?|stake|share|investment|percent)$|%$")
_ENVIRONMENTAL = re.compile(r"(?i)environ|remedi|clean|scrubber|control|reduction|capture|treatment|project")
_PART = re.compile(r"(?<!\bthe)(?<!\band) (?:business|operations)$")  # "the overhaul operations" of an airline
_WHOLE = re.compile(r"\b(?:all|100|remaining|outstanding)\b")


def title_of(project: Mapping[str, Any], project_type: str, partners: Sequence[str]) -> str:
    name, subject, location = project.get("name"), project.get("subject") or "", project.get("location")
    what = name or subject or project_type.replace("_", " ")
    if project_type == "transaction":
        what = _deal(name, subject, partners) or what
    elif project_type in ("closure", "facility_expansion") and not re.search("(?i)clos|expan", what):
        work = project_type.removeprefix("facility_")
        what = f"{work} of {what}" if " in " in what else f"{what} {work}"
    elif project_type == "environmental" and not _ENVIRONMENTAL.search(what):
        what = f"environmental work at {what}"
    if what.split()[0].islower():
        what = what[0].upper() + what[1:]
    is_placed = not location or location.split(",")[0].split(" (")[0] in what
    return what if is_placed else f"{what} in {location}"


def _deal(name: str | None, subject: str, partners: Sequence[str]) -> str | None:
    kind = deal_kind(subject) or "deal"
    if not name:
        return f"{kind} {_TO_A_PARTY.get(kind, 'with')} {partners[0]}" if partners else None
    if kind in name.lower():
        return name
    if kind == "joint venture":
        return f"{name} joint venture"
    if kind in _TO_A_PARTY and _STAKE.search(subject) and not _WHOLE.search(subject):
        name = f"a stake in {name}"
    elif _PART.search(subject) and not _WHOLE.search(subject):
        name = f"part of {name}"
    return f"{kind} {_TO_A_TARGET.get(kind, 'with')} {name}"
