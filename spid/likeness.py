"""How alike two mentions are: what identifies each, what rules out a match, and what speaks for one."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from spid.names import company_key, distinctive_words
from spid.places import fold
from spid.records import Report
from spid.taxonomy import Taxonomy
from spid.text import word_set, words_of

Embed = Callable[[Sequence[str]], NDArray[np.float32]]  # gives vectors of unit length

SAME_SPELLING = 90
SAME_NAME = 0.8  # cosines
SAME_PURPOSE = 0.6

_KINDS = {
    word: kind
    for kind, words in {
        "plant": "plant factory gigafactory megafactory fab mill smelter refinery manufacturing production assembly line",
        "warehouse": "warehouse distribution fulfillment logistics",
        "store": "store restaurant supermarket showroom branch retail",
        "office": "office headquarters campus",
        "laboratory": "laboratory lab research r",
        "mine": "mine quarry",
    }.items()
    for word in words.split()
}
_DEALS = {
    "acqu": "buy", "purc": "buy", "buy": "buy", "boug": "buy", "sale": "sell", "sell": "sell", "sold": "sell",
    "dive": "sell", "disp": "sell", "spin": "sell", "spun": "sell", "sepa": "sell", "spli": "sell", "join": "venture",
}  # fmt: skip
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "i": "1", "ii": "2", "iii": "3", "iv": "4"}
_COMPASS = word_set("north south east west")
_VAGUE = word_set("""
    system platform solution software initiative division brand subsidiary state art site building large major modern
    square foot feet million mw megawatt mile ton pound owned existing former deployment buildout rollout out build
    permanent advanced additional next generation reduction force workforce reduce
""")


class Profile(NamedTuple):
    """What tells one of a company's projects from the others."""

    family: str
    project_type: str
    name: tuple[str, ...]  # its distinctive words
    marks: frozenset[str]  # years, unit numbers and compass points: "Phase 2", "2019 Plan"
    town: str | None
    region: str | None
    country: str | None
    kinds: frozenset[str]  # of site, or the direction of a deal
    purpose: tuple[str, ...]  # "battery" in "battery plant"
    partners: frozenset[str]
    amount: float | None

    @property
    def keys(self) -> list[object]:
        """Two profiles that share none of these cannot match."""
        found = [*self.name, *(word[:5] for word in self.name[:1]), *self.partners, self.amount]
        found += self.town.split() if self.town else []
        found.append((self.family, self.region or self.country) if self.region or self.country else None)
        return [key for key in found if key]


class Likeness:
    def __init__(self, taxonomy: Taxonomy, embed: Embed) -> None:
        self._taxonomy = taxonomy
        self._nouns = taxonomy.assets.last_words | _VAGUE | _KINDS.keys()
        # One text a call, so that a vector does not depend on what else was in its batch.
        self._vector = lru_cache(maxsize=100_000)(lambda words: embed([" ".join(words)])[0])
        self._words = lru_cache(maxsize=100_000)(self._read_words)

    def profile(self, report: Report) -> Profile:
        family = self._taxonomy.family(report.project_type)
        name, marks, kinds, purpose = self._words(report.name or "", report.subject or "", family)
        if family == "restructuring" and not (name or marks) and (day := report.start_date or report.reported_on):
            marks = frozenset([str(day.year)])
        if family in ("restructuring", "system") and not name:
            name = (family,)
        town = " ".join(words_of(fold(report.town))) if report.town else None
        partners = frozenset(map(company_key, report.partners))
        amount = report.amount
        return Profile(
            family, report.project_type, name, marks, town, report.region, report.country, kinds, purpose, partners, amount
        )  # fmt: skip

    def _read_words(
        self, name: str, subject: str, family: str
    ) -> tuple[tuple[str, ...], frozenset[str], frozenset[str], tuple[str, ...]]:
        name = fold(name)
        both = words_of(f"{name} {subject}")
        marks = {_ORDINALS.get(word, word) for word in words_of(name) if word.isdigit() or word in _ORDINALS}
        marks |= _COMPASS.intersection(words_of(name))
        marks |= {_ORDINALS[word] for word in words_of(subject) if word in _ORDINALS}
        marks -= set(re.findall(r"(\d+)[ -]?(?:mw|mile|megawatt)", name))
        words = distinctive_words(name)
        if family == "transaction":
            kinds = {_DEALS[word[:4]] for word in words_of(subject) if word[:4] in _DEALS}
            return tuple(word for word in words if word not in _VAGUE), frozenset(marks), frozenset(kinds), ()
        if family == "system" and (known := self._taxonomy.technology_names.label(name.upper())):
            return (known.lower(),), frozenset(), frozenset(), ()
        words = [word for word in words if word not in self._nouns and word != family]
        kinds = {kind for word in both if (kind := _KINDS.get(word) or _KINDS.get(word[:-1]))}
        purpose = [w for w in distinctive_words(subject) if w.isalpha() and w not in self._nouns and w not in words]
        return tuple(words), frozenset(marks), frozenset(kinds), tuple(purpose)

    def compare(self, one: Profile, other: Profile) -> int | None:
        """None if they cannot be one project. Else the weight of evidence: 1 is a hint, and 2 or more is a match."""
        if _differ(one.marks, other.marks) or _clash(one.country, other.country) or _clash(one.region, other.region):
            return None
        if one.family != other.family:  # a drifting type, which only the very same name can bridge
            is_opposed = {one.family, other.family} & {"closure", "transaction"}
            return 2 if one.name and one.name == other.name and not is_opposed else None
        is_same_amount = bool(one.amount and one.amount == other.amount)
        if _differ(one.kinds, other.kinds) and not is_same_amount:
            return None
        names = self._compare_names(one, other)
        if names is None:
            return None
        if one.family == "transaction":
            is_same_party = bool(one.partners & other.partners) and not (one.name and other.name)
            is_same_venture = "venture" in one.kinds & other.kinds and one.country and one.country == other.country
            if _differ(one.partners, other.partners) and not names:
                return None
            return names + 2 * bool(is_same_party or is_same_venture) + is_same_amount
        places = self._compare_sites(one, other, is_named=names > 0 or is_same_amount)
        return None if places is None else names + places + is_same_amount

    def _compare_names(self, one: Profile, other: Profile) -> int | None:
        first, second = _own_name(one), _own_name(other)
        if not (first and second):
            is_named_for_town = " ".join(one.name) == other.town or " ".join(other.name) == one.town
            return 2 if is_named_for_town and not (one.town and other.town) else 0
        if first == second:
            return 3
        short, long = sorted((first, second), key=len)
        if long[: len(short)] == short or (len(short) > 1 and set(short) <= set(long)):
            return 2
        if short == ("".join(word[0] for word in long),) and len(long) > 2:
            return 2
        if fuzz.ratio("".join(first), "".join(second), score_cutoff=SAME_SPELLING) and "".join(first).isalpha():
            return 2
        is_related = one.family != "transaction" and one.town is not None and one.town == other.town
        return 2 if is_related and self._cosine(first, second) >= SAME_NAME else None

    def _compare_sites(self, one: Profile, other: Profile, is_named: bool) -> int | None:
        if _clash(one.town, other.town):
            return 0 if _own_name(one) and one.name == other.name and len(one.name) > 1 else None
        types = {one.project_type, other.project_type}
        if not is_named and len(types) > 1 and not types & {"new_facility", "facility_expansion"}:
            return None
        if not is_named and len(types) > 1 and (one.kinds or other.kinds) - {"plant"} and one.kinds != other.kinds:
            return None  # a warehouse is not the data center in the same town
        is_same_town = one.town is not None and one.town == other.town
        is_same_area = (one.region or one.country) and (one.region or one.country) in (other.region, other.country)
        if not (is_same_town or is_same_area):
            return 0
        is_other_purpose = not is_named and _differ(frozenset(one.purpose), frozenset(other.purpose))
        if is_other_purpose and (not is_same_town or self._cosine(one.purpose, other.purpose) < SAME_PURPOSE):
            return None
        if is_same_town:
            return 2
        return 1 if len(types) == 1 and one.kinds == other.kinds else 0

    def _cosine(self, first: tuple[str, ...], second: tuple[str, ...]) -> float:
        return float(self._vector(first) @ self._vector(second))


def _own_name(profile: Profile) -> tuple[str, ...]:
    """ "The Millen plant" is named for its town, and so has no name of its own."""
    return () if " ".join(profile.name) == profile.town else profile.name


def _differ(first: frozenset[str], second: frozenset[str]) -> bool:
    return bool(first and second and first.isdisjoint(second))


def _clash(first: str | None, second: str | None) -> bool:
    return bool(first and second and first != second)
