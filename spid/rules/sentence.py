"""The input of every rule, `Sentence`, and its output, `RuleMatch`."""

import re
from dataclasses import dataclass
from functools import cached_property

from spid.names import distinctive_words, find_names
from spid.phrases import Phrase
from spid.places import FoundPlace, Gazetteer
from spid.taxonomy import Taxonomy
from spid.text import words_of

_HYPOTHETICAL = re.compile(
    r"\b(?:may(?! \d)|might|could|(?<!that we )(?<!that it )(?<!announced we )(?<!announced it )would|if|in the event"
    r"|unless|whether|unable|inability|ability|fail|failure|assurances?|any|potential|possible"
    r"|(?<!being )(?<!trial )(?<!study )evaluat\w+|considering|exploring)\b",
)
_EXAMPLE = re.compile(r"\bFor example, (?:in \w+, )?[A-Z]|\b(?:competitors?|consolidation|industry)\b")
_OTHERS = re.compile(
    r"\b(?:competitors?|competing|rivals?|industry consolidation"
    r"|other (?:\w+ )?(?:makers|producers|manufacturers|carriers))\b"
    r"|(?i:our (?:\w+ )?(?:customer|supplier|tenant)),? [A-Z]"
)
_ACTS = re.compile(r",? (?:\w+ly )?(?:has|have|is|will|plans|with (?:the|its|their)|[a-z]+ed)\b")
_OURS = re.compile(r"\b(?:[Ww]e|[Oo]ur|Company)\b")
_OURSELVES = ("we", "our", "us", "company")
_DEFINITE = re.compile(r"\b(?:the|our|its|this)\b", re.IGNORECASE)


@dataclass
class Sentence:
    text: str
    filer: str
    gazetteer: Gazetteer
    taxonomy: Taxonomy
    context: str = ""  # its whole window

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_of(self.text))

    @cached_property
    def places(self) -> list[FoundPlace]:
        return self.gazetteer.find(self.text)

    @cached_property
    def assets(self) -> list[Phrase]:
        """The taxonomy's nouns that it has."""
        assets = self.taxonomy.assets
        return [] if assets.last_words.isdisjoint(self.words) else assets.find(self.text)

    @property
    def is_ours(self) -> bool:
        return bool(_OURS.search(self.text))

    def place_after(self, position: int, reach: int) -> FoundPlace | None:
        """The first place that starts fewer than `reach` characters after `position`."""
        return next((place for place in self.places if 0 < place.start - position < reach), None)

    def location(self, place: FoundPlace | None) -> str | None:
        """The sentence's own words for a place."""
        return self.text[place.start : place.end] if place else None

    def identifies(self, name: str) -> bool:
        """Whether `name` is more than boilerplate, the filer or a country."""
        return bool(distinctive_words(name, self.filer)) and not self.gazetteer.area(name)

    def is_hypothetical(self, position: int) -> bool:
        """Whether what stands at `position` is something that may happen, as in "we could build a plant"."""
        before = self.text[max(position - 60, 0) : position]
        return bool(_HYPOTHETICAL.search(before[:1].lower() + before[1:]))

    def is_other_companys(self, hit: "RuleMatch") -> bool:
        """Whether a project is only an example from the industry: "For example, Toyota built a plant in Texas"."""
        ourselves = {*_OURSELVES, *words_of(self.filer)[:1]}
        if example := _EXAMPLE.search(self.text, max(hit.start - 60, 0), hit.start):
            return {*ourselves, "its"}.isdisjoint(words_of(self.text[example.start() : hit.end]))
        if self.text.startswith("According to "):
            return ourselves.isdisjoint(self.words)
        if not _OTHERS.search(self.context):
            return False
        # Where the talk is of other companies, a project is that of whoever was last named before it.
        actors = [name for name in find_names(self.text[: hit.start], self.filer) if _ACTS.match(self.text, name.end())]
        return bool(actors) and ourselves.isdisjoint(words_of(self.text[actors[-1].end() : hit.end]))

    def is_definite(self, start: int, end: int) -> bool:
        return bool(_DEFINITE.search(self.text, max(start, 0), end))


@dataclass(slots=True)
class RuleMatch:
    """A project that a rule found in a sentence, with the offsets of the words that show it."""

    start: int
    end: int
    project_type: str
    name: str | None = None
    subject: str | None = None
    location: str | None = None
    partners: tuple[str, ...] = ()
    status: str = "unknown"  # what the rule's own wording implies, unless the sentence says more
