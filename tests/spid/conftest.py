import pytest

from spid.checking import Checker
from spid.gate import Gate
from spid.places import load_gazetteer
from spid.records import Passage
from spid.rules import RulesBackend
from spid.taxonomy import load_taxonomy


@pytest.fixture(scope="session")
def taxonomy():
    return load_taxonomy()


@pytest.fixture(scope="session")
def gazetteer():
    return load_gazetteer()


@pytest.fixture(scope="session")
def read(taxonomy, gazetteer):
    """Text through the gate, the rules and the checks."""

    def read(text, taxonomy=taxonomy):
        rules, checker, mentions = RulesBackend(taxonomy, gazetteer), Checker(taxonomy, gazetteer), []
        for window in Gate(taxonomy).windows([Passage("d", 0, text)], "Invented Works Corp"):
            mentions += checker.check(window, rules.extract(window))[0]
        return mentions

    return read
