"""Inline XBRL facts, collected while the HTML is converted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

from lxml import etree

from edgar_assets.errors import LimitError
from edgar_assets.filings.html.tags import read_attributes
from edgar_assets.filings.limits import MAX_FACT_DEPTH
from edgar_assets.filings.records import Fact
from edgar_assets.filings.strings import collapse_spaces
from edgar_assets.filings.xbrl.resources import Context, Resources
from edgar_assets.filings.xbrl.values import UnreadableNumberError, format_name, inline_number, inline_text, precision

_ATTRIBUTES = ("name", "contextref", "unitref", "format", "scale", "sign", "decimals", "nil", "id", "continuedat")
_NO_CONTEXT = Context(None, None, {})

LocatedFact = tuple[Fact, int, str]  # with its position, which is -1 if it is hidden, and its printed text


@dataclass(slots=True)
class _InlineElement:
    """An inline element and the runs of text inside it."""

    kind: str
    attributes: tuple[str, ...]  # in the order of _ATTRIBUTES
    runs: list[str]
    start: int
    is_shown: bool
    end: int = 0
    excluded: list[tuple[int, int]] | None = None

    def text(self) -> str:
        if self.end == self.start + 1 and not self.excluded:
            return collapse_spaces(self.runs[self.start])
        start, kept = self.start, []
        for excluded_start, excluded_end in self.excluded or ():
            kept += self.runs[start:excluded_start]
            start = max(start, excluded_end)
        return collapse_spaces("".join(kept + self.runs[start : self.end]))


class InlineFacts:
    def __init__(self) -> None:
        self.resources = Resources()
        self._open: list[_InlineElement] = []
        self._facts: list[_InlineElement] = []
        self._continuations: dict[str, _InlineElement] = {}

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    @property
    def has_any(self) -> bool:
        return bool(self._facts or self._continuations)

    def read_resources(self, source: str) -> None:
        """Read the contexts and units. Their prefixes are declared elsewhere, so it takes a forgiving parser."""
        parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_blank_text=True)
        root = etree.fromstring(f"<resources>{source}</resources>".encode(errors="replace"), parser)
        for element in () if root is None else root:
            self.resources.add(element)

    def open(self, kind: str, source: str, runs: list[str], is_shown: bool) -> None:
        tagged = _InlineElement(kind, _attributes(source), runs, len(runs), is_shown)
        if kind == "continuation":
            self._continuations[tagged.attributes[-2]] = tagged
        elif kind != "exclude":
            self._facts.append(tagged)
        if source[-1] != "/":
            self._open.append(tagged)
            if len(self._open) > MAX_FACT_DEPTH:
                raise LimitError(f"Inline facts are nested more than {MAX_FACT_DEPTH} deep, which is the limit.")

    def close(self, kind: str) -> None:
        if not self._open or self._open[-1].kind != kind:
            return
        tagged = self._open.pop()
        tagged.end = len(tagged.runs)
        if kind == "exclude":
            for outer in self._open:
                if outer.runs is tagged.runs:
                    outer.excluded = outer.excluded or []
                    outer.excluded.append((tagged.start, tagged.end))

    def facts(self, shared: Resources) -> list[LocatedFact]:
        """A context or unit that the document does not define is taken from those of its filing."""
        contexts, units = self.resources.contexts, self.resources.units
        found = []
        for tagged in self._facts:
            name, context_id, unit_id, format_, scale, sign, decimals, nil, _, continued_at = tagged.attributes
            context = contexts.get(context_id) or shared.contexts.get(context_id, _NO_CONTEXT)
            fact = Fact(name, context.start, context.end, None, None, context.dimensions)
            shown = tagged.text()
            if tagged.kind == "nonfraction":
                fact.unit, fact.decimals = units.get(unit_id, shared.units.get(unit_id)), precision(decimals)
            if context is _NO_CONTEXT:
                fact.problem = f"the context {context_id!r} is missing or has an invalid date"
            elif nil in ("true", "1"):
                pass
            elif tagged.kind == "nonnumeric":
                fact.text = inline_text(self._with_continuations(shown, continued_at), format_name(format_))
            elif fact.unit is None:
                fact.problem = f"the unit {unit_id!r} is missing"
            else:
                try:
                    fact.value = inline_number(shown, format_name(format_), scale, sign)
                except UnreadableNumberError as error:
                    fact.problem = str(error)
            found.append((fact, tagged.start if tagged.is_shown else -1, shown))
        return found

    def _with_continuations(self, text: str, continued_at: str) -> str:
        texts = [text]
        while continued_at and (continuation := self._continuations.pop(continued_at, None)):
            texts.append(continuation.text())
            continued_at = continuation.attributes[-1]
        return " ".join(filter(None, texts))


def inline_facts(documents: Sequence[InlineFacts]) -> list[list[LocatedFact]]:
    """The facts of each document. A report in several files keeps its contexts in one; a fee exhibit has its own."""
    shared = Resources()
    for each in reversed(documents):
        shared.contexts |= each.resources.contexts
        shared.units |= each.resources.units
    return [each.facts(shared) for each in documents]


def _attributes(source: str) -> tuple[str, ...]:
    """The values of _ATTRIBUTES in a tag. A filing orders them in few ways, so each order is parsed once."""
    pieces = source.split('"')
    if pick := _attribute_getter(tuple(pieces[::2])):
        pieces.append("")
        return pick(pieces)
    attributes = {name.rpartition(":")[2]: value for name, value in read_attributes(source.removesuffix("/")).items()}
    return tuple(attributes.get(name, "") for name in _ATTRIBUTES)


@lru_cache(maxsize=1024)
def _attribute_getter(between_values: tuple[str, ...]) -> Callable[[list[str]], tuple[str, ...]] | None:
    *before_values, last = between_values
    if "=" in last or any(text.count("=") != 1 or not text.strip("= \t\r\n") for text in before_values):
        return None
    at = {
        text.replace("=", " ").split()[-1].lower().rpartition(":")[2]: 2 * index + 1
        for index, text in enumerate(before_values)
    }
    return itemgetter(*(at.get(name, -1) for name in _ATTRIBUTES))
