"""Rules for products and drugs in development."""

import re
from collections.abc import Iterator

from spid.names import DRUG, NAME, trim_name
from spid.phrases import KeywordPatterns
from spid.rules.sentence import RuleMatch, Sentence

_NAME = rf"(?P<name>(?-i:{NAME})|{DRUG})"
_PRODUCT = rf"(?:the |our |its |an? )?(?:all-new |new |next-generation )?{_NAME}"
_DESCRIBED = r"(?: ?\([^)]{1,30}\))?,? (?:an?|our|its) [^,.]{0,50}?"  # "Vega, a small jet"
_CODE = r"(?-i:[A-Z]{2,4}-\d{3,})"  # of a drug that has no name yet
_TRIAL = r"(?:Phase (?:[123]|I{1,3})[ab]?(?:/\w+)?|pivotal|registrational|clinical)"

_UNDER_WAY = KeywordPatterns(
    (),
    {
        "phase pivotal registrational clinical": (
            rf"{_TRIAL} (?:\S+ ){{0,5}}?(?:trials?|stud(?:y|ies)|program),? (?:of|for|evaluating|with) "
            rf"(?:(?:subcutaneous|oral) )?{_PRODUCT}"
        ),
        "efficacy": rf"efficacy of (?P<name>{_CODE}|{DRUG})",
        "evaluated studied": rf"{_NAME},? (?:is|are) (?:currently )?being (?:evaluated|studied) in",
        "candidate": rf"(?:product|drug) candidate,? {_PRODUCT}",
        "investigational": rf"{_NAME}(?: ?\([^)]{{1,30}}\))?,? (?:is |our )?(?:an |lead )?(?-i:investigational)",
        "nda snda bla sbla application": (
            rf"(?:s?NDA|s?BLA|(?:New Drug|Biologics License|marketing) Application)(?: \([^)]+\))? for {_PRODUCT}"
        ),
        "developing advancing": rf"(?:are|is|currently|continue|began|begun) (?:developing|advancing) {_PRODUCT}",
        "development": (
            rf"{_NAME}(?:{_DESCRIBED}|,? (?:which )?(?:is|are) )(?:currently )?(?:in|under) (?:\w+ )?development"
        ),
        "program": rf"(?<=the ){_NAME} development program",
        "discontinue discontinued": rf"discontinued? (?:the |our |its )?(?P<name>{_CODE}|{DRUG})",
        "testing": rf"(?:flight|road|beta) testing of {_PRODUCT}",
    },
)
_INTENDED = KeywordPatterns(
    (),
    {
        "development": rf"(?<!and )(?<!continued )development of {_PRODUCT}",
        "launch launching introduce develop introduction": (
            r"(?:(?:(?:plans?|planning|expects?|intends?|preparing|scheduled|on track) to|will) (?:begin )?"
            rf"(?:launch(?:ing)?|introduce|develop)|(?:planned|upcoming|anticipated|expected) \w+ of) {_PRODUCT}"
        ),
        "launched released introduced": (
            rf"{_NAME}(?:{_DESCRIBED}[^,.]*,)? is (?:expected|scheduled) to be (?:launched|released|introduced)"
        ),
    },
)
_AS_MODIFIER = re.compile(
    r"['’]s|[ -](?!(?:in|for|and|to|is|was|with|as|by|at|on|which|that|during|later|has|will|plus|versus)\b)[a-z]+s\b"
    r"| \w+ plans\b"
)
_OWNER = re.compile(r"(\w+)['’]s (?:decision|plans?)\b")  # "Korvath's decision to stop development of"
_STAGE_IN_A_ROW = re.compile(
    rf"\| (?P<name>{NAME}) \| (?i:(?:in|under) development|pilot production|{_TRIAL}) \|$",
)


def find_products(sentence: Sentence) -> Iterator[RuleMatch]:
    owner = _OWNER.match(sentence.text)
    if owner and sentence.identifies(owner[1]):
        return
    for status, wordings in (("in_progress", _UNDER_WAY), ("unknown", _INTENDED)):
        for match in wordings.find(sentence.text, sentence.words):
            name = trim_name(match["name"])
            is_acronym = name.isupper() and name.isalpha() and len(name) <= 4  # a kind of product, not one product
            is_first_word = match.start("name") == 0 and name.isalpha() and name.endswith("s")
            is_modifier = _AS_MODIFIER.match(sentence.text, match.end("name"))
            if sentence.identifies(name) and not (is_acronym or is_first_word or is_modifier):
                yield RuleMatch(*match.span(), "product_development", name, status=status)


def find_product_in_row(row: Sentence) -> Iterator[RuleMatch]:
    """A table's row that ends in a name and its stage of development."""
    if (match := _STAGE_IN_A_ROW.search(row.text)) and row.identifies(match["name"]):
        yield RuleMatch(*match.span(), "product_development", match["name"], status="in_progress")
