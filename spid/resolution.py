"""Resolution: decides which of a company's mentions speak of the same project.

Mentions are taken in order of filing time, accession and offset, and each decision rests only on those before it. So
the result does not depend on the order of arrival, and a later filing never changes what was known earlier.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import groupby, islice

from spid.likeness import Embed, Likeness, Profile
from spid.overrides import Overrides
from spid.records import Report
from spid.taxonomy import Taxonomy

RESOLUTION_VERSION = 3  # raise it when resolution or timelines change
MATCH = 2
# A finished project that is "planned" again after this long is another one, as is one that is silent for longer.
AFTERLIFE = timedelta(days=400)
SILENCE = timedelta(days=6 * 365)
# Bounds on the work for one mention: the latest projects under each key, and the wordings kept for each project.
MAX_CANDIDATES = 40
MAX_PROFILES = 12


@dataclass(slots=True)
class Step:
    """What one filing changed. All filings with no time make one last step, which `as_of` never sees."""

    number: int
    known_at: datetime | None
    added: dict[str, list[Report]] = field(default_factory=dict)  # by project id
    merged: dict[str, str] = field(default_factory=dict)  # from an id that is gone to the id that remains


@dataclass(slots=True, eq=False)
class _Project:
    id: str
    rank: int  # the position of its earliest mention
    profiles: dict[Profile, None] = field(default_factory=dict)
    is_split: bool = False
    last_seen: date | None = None
    ended: date | None = None
    merged_into: "_Project | None" = None

    @property
    def current(self) -> "_Project":
        project = self
        while project.merged_into:
            project = project.merged_into
        return project


def in_order(reports: Iterable[Report]) -> list[Report]:
    """By filing time, accession and offset; then those with no filing time, by the end of their period."""

    def position(report: Report) -> tuple[object, ...]:
        when = (0, report.filed_at) if report.filed_at else (1, report.reported_on or date.max)
        return *when, report.accession, report.section_idx, report.char_start, report.mention_id

    return sorted(reports, key=position)


class Resolver:
    def __init__(self, taxonomy: Taxonomy, embed: Embed, overrides: Overrides | None = None) -> None:
        self.likeness = Likeness(taxonomy, embed)
        overrides = overrides or Overrides()
        self.splits = {mention: group for group in overrides.split for mention in group}
        self.merges: dict[str, list[str]] = defaultdict(list)
        for group in overrides.merge:
            for mention in group:
                self.merges[mention] += group

    def resolve(self, reports: Iterable[Report]) -> Iterator[Step]:
        """The steps by which one company's mentions become projects."""
        company = _Company(self)
        filings = groupby(in_order(reports), key=lambda report: (report.filed_at, report.filed_at and report.accession))
        for number, ((filed_at, _), filed) in enumerate(filings):
            first_rank, gone = len(company.assigned), list[_Project]()
            placed = [(report, company.place(report, gone)) for report in filed]
            step = Step(number, filed_at)
            for report, project in placed:
                step.added.setdefault(project.current.id, []).append(report)
            step.merged = {project.id: project.current.id for project in gone if project.rank < first_rank}
            yield step


class _Company:
    """One company's projects so far."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._compare = resolver.likeness.compare
        self._index: dict[object, dict[_Project, None]] = defaultdict(dict)
        self.assigned: dict[str, _Project] = {}

    def place(self, report: Report, gone: list[_Project]) -> _Project:
        """Gives the mention to a project, and adds to `gone` any project that it shows to be the same as another."""
        profile = self._resolver.likeness.profile(report)
        split = self._resolver.splits.get(report.mention_id)
        matches = self._projects_of(split) if split else self._matches(report, profile)
        project = matches[0] if matches else _Project("p" + report.mention_id[1:], len(self.assigned))
        project.is_split |= split is not None
        self.assigned[report.mention_id] = project
        self._learn(project, [profile])
        project.last_seen = max(filter(None, (project.last_seen, report.reported_on)), default=None)
        if report.status in ("completed", "cancelled") and not project.ended:
            project.ended = report.reported_on

        for other in [*matches[1:], *self._projects_of(self._resolver.merges.get(report.mention_id, ()))]:
            if other.current is not project.current:
                gone.append(self._merge(project.current, other.current))
        return project

    def _projects_of(self, mentions: Iterable[str]) -> list[_Project]:
        return [self.assigned[mention].current for mention in mentions if mention in self.assigned]

    def _matches(self, report: Report, profile: Profile) -> list[_Project]:
        """The best match, and a second project if the mention ties the two, as "the Vega plant in Reno" would."""
        keys = [key for key in profile.keys if key in self._index]
        candidates = {each.current for key in keys for each in islice(reversed(self._index[key]), MAX_CANDIDATES)}
        weights = {project: weight for project in candidates if (weight := self._weigh(report, profile, project))}
        ranked = sorted(
            weights, key=lambda p: (weights[p], not p.is_split, p.last_seen or date.min, p.rank), reverse=True
        )
        strong = [project for project in ranked if weights[project] >= MATCH]
        if not strong:
            return ranked if len(ranked) == 1 else []  # a hint is enough when it points to one project only
        best, *others = strong
        return [best, *(other for other in others[:1] if self._are_one(best, other))]

    def _weigh(self, report: Report, profile: Profile, project: _Project) -> int:
        weight = MATCH if profile in project.profiles else 0
        is_doubted = False
        for known in project.profiles:
            evidence = self._compare(profile, known)
            is_doubted |= evidence is None
            weight = max(weight, evidence or 0)
        if is_doubted and weight <= MATCH and profile not in project.profiles:
            return 0
        return weight if weight and not _is_a_successor(report, profile, project, weight) else 0

    def _are_one(self, first: _Project, second: _Project) -> bool:
        """Two that were apart because nothing linked them, and not because something told them apart."""
        if first.is_split or second.is_split:
            return False
        return all(self._compare(one, other) in (0, 1) for one in first.profiles for other in second.profiles)

    def _merge(self, first: _Project, second: _Project) -> _Project:
        kept, gone = sorted((first, second), key=lambda project: project.rank)
        gone.merged_into = kept
        kept.last_seen = max(filter(None, (kept.last_seen, gone.last_seen)), default=None)
        kept.ended = kept.ended or gone.ended
        self._learn(kept, gone.profiles)
        return gone

    def _learn(self, project: _Project, profiles: Iterable[Profile]) -> None:
        for profile in profiles:
            if len(project.profiles) < MAX_PROFILES:
                project.profiles[profile] = None
            for key in profile.keys:
                latest = self._index[key]
                latest.pop(project, None)
                latest[project] = None


def _is_a_successor(report: Report, profile: Profile, project: _Project, weight: int) -> bool:
    """Whether the mention is of later work at the same site, such as the expansion of a plant that is finished."""
    if not (report.reported_on and project.last_seen):
        return False
    is_named = weight > MATCH and profile.names != ((profile.family,),) and profile.family != "system"
    if not is_named and report.reported_on - project.last_seen > SILENCE:
        return True
    if project.ended is None:
        return False
    if profile.project_type == "facility_expansion":
        if all(known.project_type != "facility_expansion" for known in project.profiles):
            return report.status != "completed" or not is_named
    elif is_named:
        return False
    return report.status in ("planned", "in_progress") and report.reported_on - project.ended > AFTERLIFE
