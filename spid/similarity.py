"""Scores how likely two mentions are to be of the same project, from their names, places, partners and amounts."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from spid.names import company_key, deal_kind, distinctive_words
from spid.places import fold_name
from spid.records import StoredMention
from spid.taxonomy import Taxonomy
from spid.text import word_set, words_of

Embed = Callable[[Sequence[str]], NDArray[np.float32]]  # gives vectors of unit length
Words = tuple[str, ...]

SAME_SPELLING = 90  # percent
SAME_NAME = 0.8  # cosine
SAME_PURPOSE = 0.6  # cosine

_KINDS = {
    word: kind
    for kind, words in {
        "plant": "plant factory gigafactory megafactory fab mill smelter refinery manufacturing production line",
        "warehouse": "warehouse distribution fulfillment logistics",
        "store": "store restaurant supermarket showroom branch retail",
        "office": "office headquarters campus",
        "laboratory": "laboratory lab research r",
        "mine": "mine quarry",
    }.items()
    for word in words.split()
}
# A merger may be an acquisition or a sale, and a separation may end in a sale.
_DIRECTIONS = {
    "acquisition": ["in"],
    "sale": ["out"],
    "separation": ["out"],
    "transfer": ["out"],
    "investment": ["in"],
    "joint venture": ["venture"],
}
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "i": "1", "ii": "2", "iii": "3", "iv": "4"}
_COMPASS = word_set("north south east west")
_GENERIC_WORDS = word_set("""
    system solution initiative division brand subsidiary state art site building large major modern square foot feet
    million megawatt mile ton pound owned existing former deployment buildout rollout out build permanent advanced
    additional generation reduction force workforce reduce reduced reducing eliminate eliminated eliminating elimination
    position positions job jobs headcount action actions rebalancing multi
""")


class Profile(NamedTuple):
    """The features of a mention that distinguish one of a company's projects from the others."""

    family: str
    project_type: str
    names: tuple[Words, ...]  # the distinctive words of its name, and of its short name
    descriptors: Words  # "alumina" in "Korvath alumina refinery"
    qualifiers: frozenset[str]  # years, unit numbers and compass points: "Phase 2", "2019 Plan"
    kinds: frozenset[str]  # of site, or the direction of a deal
    purpose: Words  # "battery" in "battery plant"
    town: str | None
    region: str | None
    country: str | None
    partners: frozenset[str]
    amount: float | None

    @property
    def blocking_keys(self) -> list[object]:
        """The keys by which candidates are looked up. Two profiles that share none cannot match."""
        keys: list[object] = [self, self.amount, self.town, *self.partners]
        for name in self.names:
            keys += [name[0][:5], name[-1], " ".join(name), len(name) > 2 and _initials(name)]
        keys += [(self.family, area) for area in (self.region or self.country,) if area]
        return [key for key in keys if key]


class _NameFeatures(NamedTuple):
    """The parts of a profile that come from a mention's name and subject."""

    names: tuple[Words, ...]
    descriptors: Words = ()
    qualifiers: frozenset[str] = frozenset()
    kinds: frozenset[str] = frozenset()
    purpose: Words = ()


class Similarity:
    def __init__(self, taxonomy: Taxonomy, embed: Embed) -> None:
        self._taxonomy = taxonomy
        self._nouns = taxonomy.assets.last_words | _GENERIC_WORDS | _KINDS.keys()
        # One text a call, so that a vector does not depend on what else was in its batch.
        self._vector = lru_cache(maxsize=100_000)(lambda words: embed([" ".join(words)])[0])
        self._name_features = lru_cache(maxsize=10_000)(self._read_name_features)

    def profile(self, mention: StoredMention) -> Profile:
        family = self._taxonomy.family(mention.project_type)
        town = " ".join(words_of(fold_name(mention.town))) if mention.town else None
        names, descriptors, qualifiers, kinds, purpose = self._name_features(
            mention.name or "", mention.short_name or "", mention.subject or "", family, mention.company_name or ""
        )
        day = mention.start_date or mention.reported_on
        if family == "restructuring" and day and not (names or qualifiers):
            qualifiers = frozenset([str(day.year)])
        if family in ("restructuring", "system") and not names:
            names = ((family,),)
        if mention.country:  # "the Millen plant in Millen, Georgia" has no name of its own
            names = tuple(name for name in names if " ".join(name) != town)
        elif any(" ".join(name) == town for name in names):  # "the Vega plant" need not be in the town of Vega
            town = None
        if mention.capacity and not (names or town):  # its size is all that tells one building from the next
            qualifiers |= {f"{mention.capacity:g}"}
        partners = frozenset(company_key(partner).partition(" ")[0] for partner in mention.partners)
        wording, place = (names, descriptors, qualifiers, kinds, purpose), (town, mention.region, mention.country)
        return Profile(family, mention.project_type, *wording, *place, partners, mention.amount)

    def _read_name_features(self, name: str, short_name: str, subject: str, family: str, filer: str) -> _NameFeatures:
        if family == "system" and (known := self._taxonomy.technology_names.label(name.upper())):
            return _NameFeatures(((known.lower(),),))
        name_words, subject_words = words_of(fold_name(name)), words_of(subject)
        qualifiers = {_ORDINALS.get(word, word) for word in name_words if word.isdigit() or word in _ORDINALS}
        qualifiers -= set(re.findall(r"(\d+)(?=,\d|[ -]?(?:MW|mile|megawatt|positions|jobs))", name))
        qualifiers |= _COMPASS.intersection(name_words)
        qualifiers |= {_ORDINALS[word] for word in subject_words if word in _ORDINALS}
        ignored = _GENERIC_WORDS if family == "transaction" else self._nouns
        names: list[Words] = []
        for each in (fold_name(name), fold_name(short_name)):
            words = distinctive_words(each, filer) or distinctive_words(each)  # "GE Vernova" is Vernova
            names += filter(None, [tuple(word for word in words if word not in ignored)])
        if family == "transaction":
            directions = frozenset(_DIRECTIONS.get(deal_kind(subject) or "", ()))
            return _NameFeatures(tuple(names), (), frozenset(qualifiers), directions)
        kinds = {kind for word in name_words + subject_words if (kind := _KINDS.get(word) or _KINDS.get(word[:-1]))}
        purpose = (word for word in distinctive_words(subject) if word.isalpha() and word not in ignored)
        purpose = (word for word in purpose if word not in name_words)
        descriptors: Words = ()
        if names and name[:1].isupper() and (proper := tuple(word for word in names[0] if word not in name.split())):
            names[0], descriptors = proper, tuple(word for word in names[0] if word not in proper)
        elif not names and name.istitle() and len(name_words) == 1:  # a defined term: "the Facility"
            names = [tuple(name_words)]
        return _NameFeatures(tuple(names), descriptors, frozenset(qualifiers), frozenset(kinds), tuple(purpose))

    def compare(self, one: Profile, other: Profile) -> int | None:
        """None if they cannot be one project. Else a score: 1 is a hint, and 2 or more is a match."""
        is_elsewhere = _conflict(one.region, other.region) or _conflict(one.country, other.country)
        if is_elsewhere or _are_disjoint(one.qualifiers, other.qualifiers):
            return None
        if one.family != other.family:  # only an identical name matches across families of types
            is_opposed = {one.family, other.family} & {"closure", "transaction"}
            return 2 if one.names and one.names == other.names and not is_opposed else None
        if _conflict(one.town, other.town) and not f"{one.town} {other.town}".count(" county"):
            return None
        is_same_amount = bool(one.amount and one.amount == other.amount)
        if _are_disjoint(one.kinds, other.kinds) and not is_same_amount:
            return None
        names = self._compare_names(one, other)
        if names is None:
            return None
        if one.family != "transaction":
            sites = self._compare_sites(one, other, is_named=names > 0 or is_same_amount)
            return None if sites is None else names + sites + is_same_amount
        if _are_disjoint(one.partners, other.partners) and not names:
            return None
        is_same_venture = "venture" in one.kinds & other.kinds and one.country and one.country == other.country
        is_same_deal = one.partners & other.partners or is_same_venture or (one.town and one.town == other.town)
        return names + 2 * bool(is_same_deal) + is_same_amount

    def _compare_names(self, one: Profile, other: Profile) -> int | None:
        if not (one.names and other.names):
            towns = [tuple(distinctive_words(town)) for town in (one.town, other.town) if town]
            return 2 if any(name in towns for name in one.names + other.names) else 0
        descriptors_differ = _are_disjoint(frozenset(one.descriptors), frozenset(other.descriptors))
        if descriptors_differ and self._cosine(one.descriptors, other.descriptors) < SAME_PURPOSE:
            return None
        if score := max(_name_score(first, second) for first in one.names for second in other.names):
            return score
        is_same_site = one.family != "transaction" and one.town is not None and one.town == other.town
        return 2 if is_same_site and self._cosine(one.names[0], other.names[0]) >= SAME_NAME else None

    def _compare_sites(self, one: Profile, other: Profile, is_named: bool) -> int | None:
        types = {one.project_type, other.project_type}
        if len(types) > 1 and not is_named:
            if not types & {"new_facility", "facility_expansion"}:
                return None
            if (one.kinds or other.kinds) - {"plant"} and one.kinds != other.kinds:
                return None  # a warehouse is not the data center in the same town
        is_same_town = one.town is not None and one.town == other.town
        area = one.region or one.country
        if not (is_same_town or (area and area in (other.region, other.country))):
            return 0
        is_other_purpose = not is_named and _are_disjoint(frozenset(one.purpose), frozenset(other.purpose))
        if is_other_purpose and (not is_same_town or self._cosine(one.purpose, other.purpose) < SAME_PURPOSE):
            return None
        if is_same_town:
            return 2
        return 1 if len(types) == 1 and one.kinds == other.kinds else 0

    def _cosine(self, first: Words, second: Words) -> float:
        return float(self._vector(first) @ self._vector(second))


def _name_score(first: Words, second: Words) -> int:
    if first == second:
        return 3
    short, long = (first, second) if len(first) <= len(second) else (second, first)
    if long[: len(short)] == short or (len(short) > 1 and set(short) <= set(long)):
        return 2
    if len(long) > 2 and short == (_initials(long),):
        return 2
    one, other = "".join(first), "".join(second)
    return 2 if one.isalpha() and fuzz.ratio(one, other, score_cutoff=SAME_SPELLING) else 0


def _initials(name: Words) -> str:
    return "".join(word[0] for word in name)


def _are_disjoint(first: frozenset[str], second: frozenset[str]) -> bool:
    return bool(first and second and first.isdisjoint(second))


def _conflict(first: str | None, second: str | None) -> bool:
    return bool(first and second and first != second)
