"""Resolution: decides which of a company's mentions speak of the same project.

Mentions are taken in order of filing time, accession and offset, and each decision rests only on those before it. So
the result does not depend on the order of arrival, and a later filing never changes what was known earlier.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import groupby, islice

from spid.overrides import Overrides
from spid.records import StoredMention
from spid.similarity import Embed, Profile, Similarity
from spid.taxonomy import Taxonomy

RESOLUTION_VERSION = 3  # raise it when resolution or timelines change
MATCH_SCORE = 2
# A finished project that is "planned" again after this long is another one, as is one not mentioned for longer.
MAX_GAP_AFTER_END = timedelta(days=400)
MAX_GAP = timedelta(days=6 * 365)
# Bounds on the work for one mention: the latest projects under each key, and the profiles kept for each project.
MAX_CANDIDATES = 40
MAX_PROFILES = 12


@dataclass(slots=True)
class Step:
    """What one filing changed. All filings with no time make one last step, which `as_of` never sees."""

    number: int
    known_at: datetime | None
    added: dict[str, list[StoredMention]] = field(default_factory=dict)  # by project id
    merged: dict[str, str] = field(default_factory=dict)  # from an id that is gone to the id that remains


@dataclass(slots=True, eq=False)
class _Cluster:
    id: str
    rank: int  # the position of its earliest mention
    profiles: dict[Profile, None] = field(default_factory=dict)
    is_split: bool = False
    last_seen: date | None = None
    ended: date | None = None
    merged_into: "_Cluster | None" = None

    @property
    def current(self) -> "_Cluster":
        project = self
        while project.merged_into:
            project = project.merged_into
        return project


def in_order(mentions: Iterable[StoredMention]) -> list[StoredMention]:
    """By filing time, accession and offset; then those with no filing time, by the end of their period."""

    def position(mention: StoredMention) -> tuple[object, ...]:
        when = (0, mention.filed_at) if mention.filed_at else (1, mention.reported_on or date.max)
        return *when, mention.accession, mention.section_idx, mention.char_start, mention.mention_id

    return sorted(mentions, key=position)


class Resolver:
    def __init__(self, taxonomy: Taxonomy, embed: Embed, overrides: Overrides | None = None) -> None:
        self.similarity = Similarity(taxonomy, embed)
        overrides = overrides or Overrides()
        self.splits = {mention_id: group for group in overrides.split for mention_id in group}
        self.merges: dict[str, list[str]] = defaultdict(list)
        for group in overrides.merge:
            for mention_id in group:
                self.merges[mention_id] += group

    def resolve(self, mentions: Iterable[StoredMention]) -> Iterator[Step]:
        """The steps by which one company's mentions become projects."""
        company = _CompanyProjects(self)
        filings = groupby(in_order(mentions), key=lambda each: (each.filed_at, each.filed_at and each.accession))
        for number, ((filed_at, _), filed) in enumerate(filings):
            first_rank, absorbed = len(company.assigned), list[_Cluster]()
            assigned_now = [(mention, company.assign(mention, absorbed)) for mention in filed]
            step = Step(number, filed_at)
            for mention, project in assigned_now:
                step.added.setdefault(project.current.id, []).append(mention)
            step.merged = {project.id: project.current.id for project in absorbed if project.rank < first_rank}
            yield step


class _CompanyProjects:
    """One company's projects so far."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._compare = resolver.similarity.compare
        self._index: dict[object, dict[_Cluster, None]] = defaultdict(dict)
        self.assigned: dict[str, _Cluster] = {}

    def assign(self, mention: StoredMention, absorbed: list[_Cluster]) -> _Cluster:
        """Assigns the mention to a project. Projects that it causes to be merged away are added to `absorbed`."""
        profile = self._resolver.similarity.profile(mention)
        split = self._resolver.splits.get(mention.mention_id)
        matches = self._projects_of(split) if split else self._matches(mention, profile)
        project = matches[0] if matches else _Cluster("p" + mention.mention_id[1:], len(self.assigned))
        project.is_split |= split is not None
        self.assigned[mention.mention_id] = project
        self._add_profiles(project, [profile])
        project.last_seen = max(filter(None, (project.last_seen, mention.reported_on)), default=None)
        if mention.status in ("completed", "cancelled") and not project.ended:
            project.ended = mention.reported_on

        for other in [*matches[1:], *self._projects_of(self._resolver.merges.get(mention.mention_id, ()))]:
            if other.current is not project.current:
                absorbed.append(self._merge(project.current, other.current))
        return project

    def _projects_of(self, mention_ids: Iterable[str]) -> list[_Cluster]:
        return [self.assigned[mention_id].current for mention_id in mention_ids if mention_id in self.assigned]

    def _matches(self, mention: StoredMention, profile: Profile) -> list[_Cluster]:
        """The best match, and a second project if the mention links the two, as "the Vega plant in Reno" would."""
        keys = [key for key in profile.blocking_keys if key in self._index]
        candidates = {each.current for key in keys for each in islice(reversed(self._index[key]), MAX_CANDIDATES)}
        scores = {project: score for project in candidates if (score := self._score(mention, profile, project))}
        ranked = sorted(
            scores, key=lambda p: (scores[p], not p.is_split, p.last_seen or date.min, p.rank), reverse=True
        )
        strong = [project for project in ranked if scores[project] >= MATCH_SCORE]
        if not strong:
            return ranked if len(ranked) == 1 else []  # a hint is enough when it points to one project only
        best, *others = strong
        return [best, *(other for other in others[:1] if self._can_merge(best, other))]

    def _score(self, mention: StoredMention, profile: Profile, project: _Cluster) -> int:
        score = MATCH_SCORE if profile in project.profiles else 0
        has_conflict = False
        for known in project.profiles:
            evidence = self._compare(profile, known)
            has_conflict |= evidence is None
            score = max(score, evidence or 0)
        if has_conflict and score <= MATCH_SCORE and profile not in project.profiles:
            return 0
        return score if score and not _is_later_project(mention, profile, project, score) else 0

    def _can_merge(self, first: _Cluster, second: _Cluster) -> bool:
        """Whether two projects are separate only because nothing linked them, and not because they conflict."""
        if first.is_split or second.is_split:
            return False
        return all(self._compare(one, other) in (0, 1) for one in first.profiles for other in second.profiles)

    def _merge(self, first: _Cluster, second: _Cluster) -> _Cluster:
        kept, absorbed = sorted((first, second), key=lambda project: project.rank)
        absorbed.merged_into = kept
        kept.last_seen = max(filter(None, (kept.last_seen, absorbed.last_seen)), default=None)
        kept.ended = kept.ended or absorbed.ended
        self._add_profiles(kept, absorbed.profiles)
        return absorbed

    def _add_profiles(self, project: _Cluster, profiles: Iterable[Profile]) -> None:
        for profile in profiles:
            if len(project.profiles) < MAX_PROFILES:
                project.profiles[profile] = None
            for key in profile.blocking_keys:
                latest = self._index[key]
                latest.pop(project, None)
                latest[project] = None


def _is_later_project(mention: StoredMention, profile: Profile, project: _Cluster, score: int) -> bool:
    """Whether the mention is of later work at the same site, such as the expansion of a plant that is finished."""
    if not (mention.reported_on and project.last_seen):
        return False
    is_named = score > MATCH_SCORE and profile.names != ((profile.family,),) and profile.family != "system"
    if not is_named and mention.reported_on - project.last_seen > MAX_GAP:
        return True
    if project.ended is None:
        return False
    if profile.project_type == "facility_expansion":
        if all(known.project_type != "facility_expansion" for known in project.profiles):
            return mention.status != "completed" or not is_named
    elif is_named:
        return False
    return mention.status in ("planned", "in_progress") and mention.reported_on - project.ended > MAX_GAP_AFTER_END
