"""Follows each project through a company's filings: its state after each one, and the changes in its timeline."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from typing import Any

from spid.industries import industry_of
from spid.names import deal_kind
from spid.records import Period, StoredMention
from spid.resolution import Step, in_order
from spid.titles import title_of

Row = dict[str, Any]
# The event, the old and the new value, and the mention that says so.
_Change = tuple[str, str | None, str, StoredMention]

# Filings retell a project's past ("in 2021 we announced plans"), so a status never falls to a lower stage.
_STAGES = {"unknown": 0, "planned": 1, "in_progress": 2, "delayed": 2, "completed": 3, "cancelled": 3}
_PRECEDENCE = ("unknown", "planned", "in_progress", "delayed", "completed", "cancelled")  # within one filing
_PLACE = ("location", "town", "region", "country", "latitude", "longitude")
_QUANTITIES = {
    "cost": ("amount", "currency"),
    "spent": ("spent", "spent_currency"),
    "capacity": ("capacity", "capacity_unit"),
}
_GENERAL_TYPES = ("new_facility", "facility_expansion")
_ROUNDING = 0.005


@dataclass
class History:
    """Rows for one company, each with the step and the time at which it became known."""

    assignments: list[Row] = field(default_factory=list)
    versions: list[Row] = field(default_factory=list)
    events: list[Row] = field(default_factory=list)


def build_history(steps: Iterable[Step], history: History | None = None) -> History:
    history = history or History()
    projects: dict[str, _ProjectState] = {}
    for step in steps:
        stamp = {"step": step.number, "known_at": step.known_at}
        absorbed: dict[str, list[_ProjectState]] = {}
        for old, new in step.merged.items():
            absorbed.setdefault(new, []).append(projects.pop(old))
        for project_id in step.added | absorbed:
            others = absorbed.get(project_id, [])
            arrivals = [mention for other in others for mention in other.mentions] + step.added.get(project_id, [])
            project, unread = projects.get(project_id), arrivals
            if project is None or others or step.known_at is None:
                # Mentions that are not the latest change the whole timeline, so it is written anew.
                earlier = project.mentions if project else []
                aliases = project.aliases if project else []
                project = projects[project_id] = _ProjectState(project_id, step.number, aliases=aliases)
                unread = sorted(in_order(earlier + arrivals), key=lambda mention: mention.reported_on or date.max)
            inputs = sorted({mention.accession for mention in (*project.mentions, *unread)})
            ids = {"project_id": project_id, "company_id": unread[0].company_id, "input_accessions": inputs} | stamp
            for _, filing in groupby(unread, key=lambda mention: mention.accession):
                history.events += [event | ids for event in project.read(list(filing))]
            # A mention stays with its project whatever becomes of the other filings; a merge rests on them all.
            history.assignments += [ids | {"mention_id": m.mention_id} for other in others for m in other.mentions]
            history.assignments += [
                ids | {"mention_id": each.mention_id, "input_accessions": [each.accession]}
                for each in step.added.get(project_id, [])
            ]
            history.versions.append(project.version() | ids)
            if others:
                project.aliases += [alias for other in others for alias in (other.id, *other.aliases)]
                history.versions += [ids | {"project_id": old, "merged_into": project_id} for old in project.aliases]
    return history


@dataclass(slots=True)
class _ProjectState:
    id: str
    history: int  # the step at which its timeline was last written anew
    aliases: list[str]
    mentions: list[StoredMention] = field(default_factory=list)
    state: Row = field(default_factory=lambda: {"status": "unknown", "was_delayed": False, "filings": 0})
    types: Counter[str] = field(default_factory=Counter)
    partners: dict[str, None] = field(default_factory=dict)
    technologies: dict[str, None] = field(default_factory=dict)
    events: int = 0
    completion: Period | None = None
    is_forecast: bool = False  # whether `completion` was given before the end

    def read(self, filing: Sequence[StoredMention]) -> list[Row]:
        """Applies one filing's mentions, and returns the timeline events that they cause."""
        is_first, was_pending = not self.mentions, self.state["status"] in ("planned", "delayed")
        changes = self._read_status(filing, is_first) + self._read_quantities(filing)
        changes += self._read_start(filing, was_pending) + self._read_completion(filing)
        for mention in filing:
            self._read_identity(mention)
        self.mentions += filing
        self.state["filings"] += 1
        after = {key: self.state.get(key) for key in ("status", "amount_usd", "completion_by")}
        events = [
            after
            | {"history": self.history, "event_idx": self.events + number, "event": event}
            | {"old_value": old, "new_value": new}
            | {"mention_id": mention.mention_id, "accession": mention.accession, "filed_at": mention.filed_at}
            | {"reported_on": mention.reported_on, "is_dated": mention.filed_at is not None}
            for number, (event, old, new, mention) in enumerate(changes)
        ]
        self.events += len(events)
        return events

    def version(self) -> Row:
        first, last = self.mentions[0], self.mentions[-1]
        # The commonest type, the earliest in a tie; the two general ones count only if no other was ever given.
        project_type = max(self.types, key=lambda name: 0 if name in _GENERAL_TYPES else self.types[name])
        return self.state | {
            "cik": last.cik,
            "company_name": last.company_name,
            "industry": industry_of(self.state.get("sic")),
            "project_type": project_type,
            "title": title_of(self.state, project_type, list(self.partners)),
            "partners": list(self.partners),
            "technologies": list(self.technologies),
            "mentions": len(self.mentions),
            "first_reported_on": first.reported_on,
            "last_reported_on": last.reported_on,
            "first_mention_id": first.mention_id,
            "history": self.history,
        }

    def _read_identity(self, mention: StoredMention) -> None:
        state = self.state
        self.types[mention.project_type] += 1
        for partner in mention.partners:  # "Korvath" adds nothing to "Korvath Cells LLC"
            if not any(known.startswith((f"{partner} ", f"{partner},")) for known in self.partners):
                self.partners[partner] = None
        self.technologies.update(dict.fromkeys(mention.technologies))
        state["sic"] = mention.sic or state.get("sic")
        state["name"] = state.get("name") or mention.name
        state["subject"] = state.get("subject") or mention.subject
        if mention.project_type == "transaction" and deal_kind(mention.subject or "") == "separation":
            # A spin-off is also called a divestiture, but no sale is called a spin-off.
            state["subject"] = mention.subject
        if mention.location and _known_place_fields(mention._asdict()) > _known_place_fields(state):
            state.update({key: getattr(mention, key) for key in _PLACE})

    def _read_status(self, filing: Sequence[StoredMention], is_first: bool) -> list[_Change]:
        mention = max(_without_doubtful_completions(filing), key=lambda mention: _PRECEDENCE.index(mention.status))
        old = self.state["status"]
        if _STAGES[mention.status] >= _STAGES[old]:
            self.state["status"] = mention.status
        self.state["was_delayed"] |= any(each.status == "delayed" for each in filing)
        if is_first:
            return [("first_reported", None, mention.status, mention)]
        return [("status", old, mention.status, mention)] if self.state["status"] != old else []

    def _read_quantities(self, filing: Sequence[StoredMention]) -> list[_Change]:
        changes: list[_Change] = []
        for event, (value_key, unit_key) in _QUANTITIES.items():
            if not (stated := [mention for mention in filing if getattr(mention, value_key)]):
                continue
            old, old_unit = self.state.get(value_key, 0), self.state.get(unit_key)
            # A filing that gives a revised figure often repeats the one that it replaces.
            mention = next((mention for mention in stated if getattr(mention, value_key) != old), stated[0])
            new, unit = getattr(mention, value_key), getattr(mention, unit_key)
            if event == "capacity" and old_unit not in (None, unit):
                continue  # the acres of a site are not a change in its megawatts
            is_comparable = unit == old_unit and old > 0
            if is_comparable and (abs(new - old) <= _ROUNDING * old or self._repeats(stated, value_key, new, old)):
                continue
            self.state[value_key], self.state[unit_key] = new, unit
            if event == "cost":
                self.state["amount_usd"] = new if unit == "USD" else None
                self.state["first_amount"] = self.state["first_amount"] if is_comparable else new
            changes.append((event, _quantity(old, old_unit) if old else None, _quantity(new, unit), mention))
        return changes

    def _repeats(self, stated: Sequence[StoredMention], key: str, new: float, old: float) -> bool:
        """Whether a filing gives the present figure, and beside it only one that earlier filings gave."""
        has_present = any(getattr(mention, key) == old for mention in stated)
        return has_present and any(getattr(mention, key) == new for mention in self.mentions)

    def _read_start(self, filing: Sequence[StoredMention], was_pending: bool) -> list[_Change]:
        """Once work has begun, another start date is that of some later step."""
        mention, old = next((mention for mention in filing if mention.start_date), None), self.state.get("start_date")
        if mention is None or mention.start_date == old or (old and not was_pending):
            return []
        self.state["start_date"] = mention.start_date
        return [("start", old and str(old), str(mention.start_date), mention)]

    def _read_completion(self, filing: Sequence[StoredMention]) -> list[_Change]:
        dated = [
            (mention.status == "completed", Period(mention.completion_from, mention.completion_by), mention)
            for mention in filing
            if mention.completion_from and mention.completion_by
        ]
        if not dated:
            return []
        is_done, new, mention = max(dated, key=lambda each: each[:2])
        old = self.completion
        has_moved = old is None or new.first > old.last or new.last < old.first
        if old and not has_moved and (new.first < old.first or new.last > old.last):
            return []  # "in 2025" adds nothing to "in March 2025"
        self.state["was_delayed"] |= bool(old and new.first > old.last and self.is_forecast)
        self.state.update(completion_from=new.first, completion_by=new.last)
        self.state.setdefault("first_completion_by", new.last)
        self.completion, self.is_forecast = new, not is_done
        return [("completion", str(old.last) if old else None, str(new.last), mention)] if has_moved else []


def _without_doubtful_completions(filing: Sequence[StoredMention]) -> Sequence[StoredMention]:
    """Drops undated "completed" mentions if the filing's other mentions show that the work is not finished."""
    if len(filing) == 1:
        return filing
    statuses = Counter(mention.status for mention in filing)
    is_pending = any(
        mention.status != "completed" and (mention.completion_by or date.min) > (mention.reported_on or date.max)
        for mention in filing
    )
    if is_pending or statuses["delayed"] or statuses["planned"] > statuses["completed"]:
        return [mention for mention in filing if mention.status != "completed" or mention.completion_by]
    return filing


def _known_place_fields(place: Row) -> int:
    return sum(place.get(key) is not None for key in _PLACE)


def _quantity(value: float, unit: str | None) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".") + f" {unit}"
