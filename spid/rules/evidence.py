"""The last resort: a sentence with enough signs of a project is about one, whatever its wording.

The other rules need a known noun beside a known verb. This one needs neither to be in any place. It takes the type from
the words at hand, and so is less sure of type and name than they are.
"""

import re
from collections.abc import Iterator

from spid.names import distinctive_words, find_names, trim_name
from spid.places import FoundPlace
from spid.rules.nouns import Noun, find_nouns, name_of
from spid.rules.programs import hinted_type
from spid.rules.sentence import Sentence, Sighting
from spid.rules.verbs import is_interruption
from spid.signs import ACTS, EXCLUDED, LOOSE_ACTS, PLAIN_ACTS, THINGS, WORKS, Signs, read_signs
from spid.taxonomy import Taxonomy
from spid.text import sentences, word_set, words_of

ENOUGH = 4  # signs, beside the word for an undertaking

_BEFORE, _AFTER = 100, 170  # characters around an act within which signs count
_TO_A_THING = 60  # characters between an act and what it is done to

_AS_AN_EVENT = re.compile(r" (?:(?:of|on) (?:the|our|its|an?|[A-Z])|at|in|is|was|will|has|began|remains)\b|\.")
_TO_AN_OBJECT = re.compile(r" (?:(?:of|at|on|in) )?(?:(?:the|our|its) )?(?:(?:new|former) )?")
_FROM_A_SUBJECT = re.compile(r"(?:, [^,]{5,60},| [a-z]+)? (?:is|are|was|were|will be|has been) (?:\w+ly )?| ")
_BESIDE_THE_POINT = re.compile(r"\b(?:with|from|like|including|such as|(?:grams|tons) of) (?:the |our )?$")
_NO_ACT = re.compile(
    r"building(?! (?:an?|the|our|its|out|new|two|three)\b| [A-Z\d])|(?<=research and )development|idle capacity"
    r"|(?<=[Ii]n )addition"
)
_RELEASES = ("launch", "introduc", "unveil")
_CUT = re.compile(r"reduce (?:our|its) (?:\w+ )?(?:workforce|headcount)|\d[\d,]+ (?:jobs|positions)")
_WORD = re.compile(r"[A-Za-z]+")
_NOT_A_PROJECTS_NAME = word_set("""
    act agency agreement authority board commission committee council department government ministry order
    rule sector segment region psc puc
""")
_BEFORE_A_NAME = re.compile(
    r"(?i)(?:^|, |\b(?:of|on|at|between|by|for|from|in|to|with|under|the|our|its|own|build|[a-z]+(?:ed|ing)|bought"
    r"|sold) )$"
)
_OF_A_DEAL = re.compile(
    r" (?:of |with |into )?(?:(?:all|substantially all|part) of )?(?:the |our |its |an? )?"
    r"(?P<target>(?:(?!(?:for|to|was|were|which|that|by|with|under|through|new|existing)\b)[\w%/-]+ ){0,6}?"
    r"(?:business(?:es)?|subsidiary|affiliate|division|unit|operations|assets|stake"
    r"|companies|company|brand|venture|interest))\b(?! [a-z]+s\b)"
)
_TO_A_PARTY = re.compile(
    r" (?:(?:control|part|all|the assets) )?(?:of |with |into |by |[a-z -]{0,40}, |an? [\w -]{0,50} from )?(?:the )?"
)
_FROM_A_PARTY = re.compile(r"(?:, which we| was| will| has)? ")
_VAGUE = re.compile(
    r"\b(?:several|certain|other|various|additional|core|acquired|complementary|associated|related|strategic|non-core|own)\b"
)
_SEQUEL = re.compile(r"(?i)\b(?:the|this) (?:new )?(?:project|work|facility|plant|program|expansion)\b|^It\b")
_AFTER_A_HEADING = re.compile(r":| ?[—–] ?| --? ")
_SHARES = ("stake", "interest", "company", "companies", "venture")
_CLAUSE_END = re.compile(r"[,;(] ?(?!\d)|$")


def find_by_evidence(sentence: Sentence, taxonomy: Taxonomy) -> Iterator[Sighting]:
    text = sentence.text
    acts = [word for word in _WORD.finditer(text) if word[0].lower() in ACTS and _is_stated(word, sentence)]
    if not acts:
        return
    signs = read_signs(text, sentence.filer, taxonomy.assets.last_words)
    if deal := _deal(acts, signs, sentence):
        yield deal
        return
    nouns = [noun for noun in find_nouns(sentence, taxonomy) if not text.startswith("operation", noun.head)]
    for act in sorted(acts, key=lambda act: (not _is_plain(act), _kind_of(act) in (WORKS, "restructuring"))):
        if _kind_of(act) != "transaction" and (sighting := _undertaking(act, nouns, sentence, taxonomy)):
            yield sighting
            return


def _is_stated(act: re.Match[str], sentence: Sentence) -> bool:
    """What follows the act's own clause does not count against it: a sale "resulting in a pre-tax gain" is a sale."""
    if act.start() > 0 and act[0][0].isupper() and act[0] not in ("Merger", "Acquisition"):
        return False
    if _NO_ACT.match(sentence.text, act.start()):
        return False
    end = _CLAUSE_END.search(sentence.text, act.end())
    return not (sentence.is_supposed(act.start()) or EXCLUDED.search(sentence.text[: end.start() if end else None]))


def _deal(acts: list[re.Match[str]], signs: Signs, sentence: Sentence) -> Sighting | None:
    """A business changes hands, and the sentence says which, or for how much."""
    text, names = sentence.text, _names(sentence)
    for act in acts:
        is_plain = act[0].lower() in PLAIN_ACTS["transaction"]
        if not (is_plain or act[0].lower() in LOOSE_ACTS["transaction"]):
            continue
        target = _OF_A_DEAL.match(text, act.end())
        if target and not (act[0].startswith(("form", "combin")) and target[0].endswith(("division", "unit", "ions"))):
            words = target["target"]
            party = next((name for start, name in names if act.end() < start < target.end() + 30), None)
            is_described = " " in words and not words.endswith(_SHARES) and not _VAGUE.search(words)
            is_ours = text.endswith((" our ", " its "), 0, target.start("target"))
            places = (text[each.start : each.end] for each in sentence.places if 0 < each.start - target.end() < 45)
            location = next(places, None) if is_ours else None
            if party or location or (signs.is_priced and signs.is_ours) or (is_described and is_ours):
                name = party if party and party in words else words if is_described else party
                partners = (party,) if party and party != name else ()
                return Sighting(act.start(), target.end(), "transaction", name, act[0], location, partners)
        is_deal = is_plain or "transaction" in sentence.words or (act[0] in ("purchase", "sale") and signs.is_priced)
        if is_deal and (signs.is_priced or signs.is_scheduled or signs.is_dated):
            for start, name in names:
                is_object = start > act.start() and _TO_A_PARTY.fullmatch(text, act.end(), start)
                is_subject = start < act.start() and _FROM_A_PARTY.fullmatch(text, start + len(name), act.start())
                is_pending = act[0] in ("Merger", "Acquisition") and signs.is_scheduled
                if is_object or is_pending or (is_subject and act[0].startswith(("bought", "join", "merge"))):
                    return Sighting(*act.span(), "transaction", name, act[0])
    return None


def _undertaking(act: re.Match[str], nouns: list[Noun], sentence: Sentence, taxonomy: Taxonomy) -> Sighting | None:
    """Only the words around the act count, since a long sentence gathers signs by chance."""
    text, start, end = sentence.text, max(act.start() - _BEFORE, 0), act.end() + _AFTER
    nouns = [noun for noun in nouns if act.start() - _TO_A_THING < noun.end and noun.lead < act.end() + _TO_A_THING]
    near = frozenset(words_of(text[max(act.start() - _TO_A_THING, 0) : act.end() + _TO_A_THING]))
    signs = _with_sequel(read_signs(text[start:end], sentence.filer, taxonomy.assets.last_words), sentence)
    kind = _type(act, nouns, near)
    if not kind and _kind_of(act) in (WORKS, "facility_expansion") and signs.is_priced and signs.is_scheduled:
        kind = hinted_type("", text) or "new_facility"
    if not kind or (kind == "closure" and is_interruption(text, *act.span())):
        return None
    noun = min(nouns, key=lambda noun: abs(noun.head - act.start()), default=None)
    name, location = name_of(noun, sentence) if noun else (None, None)
    places = [noun.place] if noun and noun.place else []
    places += [place for place in sentence.places if start <= place.start < end and _is_a_site(place, text)]
    location = next((text[place.start : place.end] for place in places if place.place.town), location)
    is_plural = noun is not None and text[noun.end - 1] == "s"
    # At one named thing. A "Store" with no town is as often a website.
    is_aimed = bool(location or (name and not name.endswith("Store"))) and not is_plural
    if not (name or location):
        name, is_aimed = _nearest_name(act, sentence)
    signs = signs._replace(is_plain=_is_plain(act), is_named=bool(name or location))
    if kind == "product_development":
        if not (signs.is_plain or signs.is_priced or signs.is_scheduled):
            return None  # bringing out this year's model is routine
        signs = signs._replace(has_thing=is_aimed)  # a product needs no noun
    if not _is_convincing(signs, is_aimed):
        return None
    if kind == "restructuring" and not name and (cut := _CUT.search(text)):
        name = cut[0]
    elif not (signs.is_named or (signs.is_priced and not is_plural)):
        return None
    return Sighting(*act.span(), kind, name, text[noun.start : noun.end] if noun else None, location)


def _is_a_site(place: FoundPlace, text: str) -> bool:
    """March and August are towns too."""
    return bool(distinctive_words(text[place.start : place.end]))


def _is_convincing(signs: Signs, is_aimed: bool) -> bool:
    """A name beside a loose word is routine business, unless there is a cost, a size or an end in view."""
    is_bounded = signs.is_priced or signs.is_scheduled or (signs.is_sized and signs.has_thing)
    is_direct = is_aimed + signs.is_ours + signs.is_plain >= 2 or (is_aimed and signs.is_dated)
    return (is_bounded or is_direct) and signs.weight + signs.is_plain + is_aimed >= ENOUGH


def _nearest_name(act: re.Match[str], sentence: Sentence) -> tuple[str | None, bool]:
    """And whether it is the act's own object, as in "shutdown of the Korvath sawmill"."""
    text = sentence.text
    names = [
        (start, name)
        for start, name in _names(sentence)
        if abs(start - act.start()) < _BEFORE and not _BESIDE_THE_POINT.search(text, 0, start)
    ]
    if not names:
        return None, False
    start, name = min(names, key=lambda each: abs(each[0] - act.start()))
    is_subject = _FROM_A_SUBJECT.fullmatch(text, start + len(name), act.start())
    return name, bool(is_subject or _TO_AN_OBJECT.fullmatch(text, act.end(), start))


def _is_plain(act: re.Match[str]) -> bool:
    """Some plain words have an everyday sense too: "expansion into new channels", "we project that"."""
    if act[0].lower() in ("expansion", "construction", "project") and not _AS_AN_EVENT.match(act.string, act.end()):
        return False
    return act[0].lower() in PLAIN_ACTS.get(_kind_of(act), ())


def _with_sequel(signs: Signs, sentence: Sentence) -> Signs:
    """A project's cost and schedule often stand in the next sentence."""
    rest = sentence.context.partition(sentence.text)[2]
    sequel = next((rest[start:end] for start, end in sentences(rest)), "")
    if not _SEQUEL.search(sequel) or EXCLUDED.search(sequel):
        return signs
    more = read_signs(sequel, sentence.filer, frozenset())
    return signs._replace(
        is_priced=signs.is_priced or more.is_priced, is_scheduled=signs.is_scheduled or more.is_scheduled
    )


def _kind_of(act: re.Match[str]) -> str:
    return next(kind for acts in (PLAIN_ACTS, LOOSE_ACTS) for kind, words in acts.items() if act[0].lower() in words)


def _type(act: re.Match[str], nouns: list[Noun], near: frozenset[str]) -> str | None:
    """What is done decides if it is plain. Otherwise the thing that it is done to does, and there must be one."""
    done, is_plain = _kind_of(act), _is_plain(act)
    things = [noun.project_type for noun in nouns]
    things += [kind for kind, words in THINGS.items() if kind != "transaction" and not near.isdisjoint(words)]
    if done in ("environmental", "restructuring"):
        return done if is_plain or done in things else None
    if done == "product_development" and (is_plain or not things or act[0].startswith(_RELEASES)):
        return done
    if not things:
        return ("new_facility" if done == WORKS else done) if is_plain else None
    if done == "closure":
        return done
    ordinary = (WORKS, "new_facility", "product_development" if done == "facility_expansion" else WORKS)
    special = next((kind for kind in things if kind not in ordinary), None)
    return special or (done if done == "facility_expansion" else "new_facility")


def _names(sentence: Sentence) -> list[tuple[int, str]]:
    """Each name with its offset, leaving out those of places, regulators and parts of the filer."""
    text, names = sentence.text, []
    for match in find_names(text, sentence.filer):
        name = trim_name(match[0])
        start = match.end() - len(name)
        is_plain_word = name.isalpha() and (start == 0 or name.isupper() or name.endswith(("ish", "ian", "ese", "ean")))
        if (
            _BEFORE_A_NAME.search(text, 0, start)
            and sentence.identifies(name)
            and not (is_plain_word or (start == 0 and _AFTER_A_HEADING.match(text, match.end())))
            and _NOT_A_PROJECTS_NAME.isdisjoint(words_of(text[start : match.end() + 9]))
            and not any(place.start <= start and match.end() <= place.end for place in sentence.places)
        ):
            names.append((start, name))
    return names
