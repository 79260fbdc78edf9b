from datetime import date
from statistics import mean, stdev

import pytest

from edgar_assets.errors import ConfigurationError
from edgar_assets.pipeline.corpus.identity import Hints
from edgar_assets.pipeline.semantic.embed import EmbeddingBuilder
from edgar_assets.pipeline.semantic.factors import ExposureBuilder, ScoreBuilder
from edgar_assets.semantic.anchors import BUILT_IN, load_anchors
from edgar_assets.semantic.embedder import Embedder
from tests.semantic.samples import AI, FLOOD, HACKERS, SOUP, add, html, submission, with_settings

PANEL = "select * from factor_panel where factor = 'ai' order by company_id, period_end"


def build(store):
    EmbeddingBuilder.run(store), ScoreBuilder.run(store), ExposureBuilder.run(store)


@pytest.fixture
def market(store):
    add(store, submission(1, 1, {"1": [AI, FLOOD]}, accepted="20240201120000", exhibits={"EX-10.1": [SOUP]}))
    add(store, submission(2, 1, {"1": [SOUP, FLOOD]}, accepted="20240202120000"))
    add(store, submission(3, 1, {"1": [AI, SOUP, FLOOD, HACKERS]}, accepted="20240203120000"))
    add(store, submission(4, 1, {"1": [AI]}, accepted="20240204120000"))
    build(store)
    return store


def test_exposure_is_standardised_against_the_reports_known_then(market):
    panel = market.query(PANEL)
    exposures = [0.5, 0, 0.25, 1]
    assert panel["exposure"].to_list() == exposures
    assert panel["peers"].to_list() == [1, 2, 3, 4]
    assert panel["z_score"].to_list() == [None, None, 0, pytest.approx((1 - mean(exposures)) / stdev(exposures), 1e-5)]
    assert [[each["text"][-len(AI) :] for each in row] for row in panel["evidence"]] == [[AI], [], [AI], [AI]]
    assert market.query(PANEL, as_of="2024-02-03").equals(panel[:3])


def test_later_amended_and_undated_reports_change_no_earlier_row(market):
    before = market.query(PANEL)
    add(market, submission(1, 2, {"1": [SOUP]}, accepted="20240301120000"))
    add(market, submission(2, 2, {"1": [AI]}, accepted="20240301120000", form="10-K/A", period="20231230"))
    add(market, html(AI).encode(), "lone", Hints(cik=5, form="10-K", period_end=date(2024, 2, 3)))
    build(market)
    after = market.query(PANEL)
    assert after[:4].equals(before)
    assert after[4:].select("accession", "is_undated", "peers").rows() == [("lone", True, 3)]


def test_a_new_anchor_rescores_without_embedding_passages(market, tmp_path, monkeypatch):
    path = tmp_path / "anchors.toml"
    path.write_text(BUILT_IN.read_text() + '[food]\nsentences = ["We make canned soup."]\n')
    embedded, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    with with_settings(market, anchors_file=path) as store:
        build(store)
    assert embedded == ["We make canned soup."]
    assert market.query("select cik from factor_panel where factor = 'food' and exposure > 0 order by 1").rows() == [
        (2,),
        (3,),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no theme"),
        ("[ai", "not valid TOML"),
        ("ai = 'words'", "ai: Input should be a valid dictionary"),
        ("[ai]\nsentences = []", "ai sentences: List should have at least 1"),
        ("[ai]\nsentences = ['a']\ntreshold = 0.3", "treshold"),
        ("threshold = 45\n[ai]\nsentences = ['a']", "threshold: Input should be less than 1"),
    ],
)
def test_a_bad_anchors_file_is_explained(tmp_path, text, message):
    (tmp_path / "anchors.toml").write_text(text)
    with pytest.raises(ConfigurationError, match=message):
        load_anchors(tmp_path / "anchors.toml")


def test_a_chip_maker_has_more_ai_in_2023_than_a_food_maker(store, corpus):
    for cik, name in enumerate(["AMD", "KHC"], 1):
        add(store, corpus / f"documents/{name}_10-K_2023.htm.zst", name, Hints(cik=cik, form="10-K"))
    build(store)
    exposure = {row[:2]: row[2] for row in store.query("select accession, factor, exposure from factor_panel").rows()}
    assert len(exposure) == 2 * 8
    assert exposure["AMD", "ai"] > 0.01 > 5 * exposure["KHC", "ai"]
    assert exposure["AMD", "inflation_rates"] < exposure["KHC", "inflation_rates"]
