"""Which securities a clause speaks of, and whether each is the filer's own common equity."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from edgar_assets.filings.tickers.symbols import OTHER_SECURITIES, US_MARKET

_SHARES = (
    r"(?:common|ordinary|capital|voting)\s(?:stock|shares?|units|equity)|american\sdepos[ai]t[ao]ry\s\w+|ad[rs]s?"
    r"|(?:trust|partner|partnership)\sunits|(?:shares|units)\sof\sbeneficial\sinterest|stock|shares"
)
_CLASS = r"(?:class|series)\s[A-Z]\b"
_ADJECTIVES = r"(?:(?!and\s|or\s)[\w%.-]+\s){0,3}?"
_SECURITY = re.compile(
    rf"\b(?:(?:(?:{_CLASS}|common\sstock)\s{_ADJECTIVES})?"
    rf"(?P<other>(?:{OTHER_SECURITIES}|units|index|fund|peer)(?:\s(?:stock|shares))?)"
    rf"|(?P<class>{_CLASS})(?:\s{_ADJECTIVES}(?:{_SHARES}))?|{_SHARES})\b",
    re.IGNORECASE,
)
# These have a security's name in them, but name none.
_NOT_SECURITIES = re.compile(
    r"(?i:\bstock\s(?:exchange|market)s?|\b(?:shares|units)\sof\s(?!beneficial)|\bmarket\sinformation)|\([^()]*\)"
)
_OWNER_BEFORE = re.compile(r"(?:\b(whose|their)|\b((?:[A-Z\d][\w&.,-]*\s)*[A-Z\d][\w&.-]*|[a-z]+(?=['’]))(['’]s?)?)\s$")
_OWNER_AFTER = re.compile(r"\sof\s(?:the\s|our\s)?((?:[A-Z\d][\w&.,-]*\s?)+|[a-z]+)")
_OWNER_LENGTH = 80
_THE_FILER = re.compile(r"(?:the |our )?(?:company|corporation|registrant|issuer|partnership|trust)|our|its|the", re.I)
_LEGAL_FORMS = {"inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "limited", "plc", "llc", "lp"}
_COMPANY = re.compile(rf"(?:[A-Z][\w&.'’-]*,?\s)+(?i:{'|'.join(sorted(_LEGAL_FORMS))}|l\.p)\b")
_MARKET_OPERATOR = re.compile(rf"{US_MARKET}|exchange|market|dealers|quotation|regulatory", re.IGNORECASE)
_HELD_BY = re.compile(r"\b(?:held|owned)\s(?:\w+\s){0,3}by\b")


class Security(NamedTuple):
    is_own_shares: bool
    share_class: str = ""


@dataclass(frozen=True)
class Filer:
    name: str
    is_sole_filer: bool  # in a combined filing, "our" can be another registrant's
    may_have_parent: bool  # whose name may be part of its own

    def matches_owner(self, owner: str | None) -> bool:
        """Whether `owner`, which is None if the clause names nobody, is the filer. A heading may have run into it."""
        if owner is None or _THE_FILER.fullmatch(owner):
            return self.is_sole_filer
        words, own = _name_words(owner), _name_words(self.name)
        if own and words[-len(own) :] == own:
            return True
        return self.is_sole_filer and not self.may_have_parent and bool(words) and words == own[: len(words)]


def securities_in(clause: str, filer: Filer) -> list[Security]:
    text = " ".join(_NOT_SECURITIES.sub(" ", clause).split())
    found = []
    for security in _SECURITY.finditer(text):
        before = _OWNER_BEFORE.search(text, max(security.start() - _OWNER_LENGTH, 0), security.start())
        after = _OWNER_AFTER.match(text, security.end())
        owner = after[1].strip(" ,") if after else (before[1] or before[2]) if before else None
        is_own_shares = not security["other"] and filer.matches_owner(owner)
        found.append(Security(is_own_shares, (security["class"] or "")[-1:].upper()))
    return found


def names_another_company(clause: str, filer: Filer) -> bool:
    """Whether a symbol that follows may be that of a parent, buyer or peer, whoever's shares the clause began with."""
    after_shares = _SECURITY.split(_NOT_SECURITIES.sub(" ", clause))[-1]
    names = (found[0] for found in _COMPANY.finditer(after_shares) if not _MARKET_OPERATOR.search(found[0]))
    return bool(_HELD_BY.search(after_shares)) or not all(map(filer.matches_owner, names))


def _name_words(name: str) -> list[str]:
    """A name's words without case, punctuation, plurals, legal form, or the state that EDGAR adds, as in /DE/."""
    words = re.findall(r"[a-z\d]+", re.sub(r"['’.]|/\w{2,3}/?$", "", name.lower()))
    return [word.removesuffix("s") for word in words if word not in _LEGAL_FORMS and word != "the"]
