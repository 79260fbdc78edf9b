import shutil
from unittest.mock import Mock

import numpy as np
import pytest

from edgar_assets.errors import ConfigurationError, RunError
from edgar_assets.pipeline.semantic.embed import EmbeddingBuilder
from edgar_assets.pipeline.semantic.factors import ExposureBuilder, ScoreBuilder
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.semantic.search import search
from edgar_assets.store import Shards
from edgar_assets.store.ledger import shard_of
from edgar_assets.store.tables.semantic import EMBEDDED
from tests.semantic.samples import AI, FLOOD, HACKERS, SOUP, add, submission, with_settings


def models(store):
    tables = ("embeddings", "chunk_scores", "factor_panel")
    return set(store.query(" union ".join(f"select model from {name}" for name in tables))["model"])


def test_each_row_holds_the_vector_of_its_text(library, embedder):
    rows = library.query("from embeddings")
    assert set(rows["model"]) == {"sentence-transformers/all-MiniLM-L6-v2"}
    assert (embedder.embed(rows["text"].to_list()) * np.array(rows["vector"].to_list())).sum(axis=1).min() > 0.999


def test_a_second_run_does_nothing_and_needs_no_model(library, monkeypatch):
    monkeypatch.setattr("edgar_assets.semantic.embedder.Embedder._runtime", property(lambda _: pytest.fail("loaded")))
    assert EmbeddingBuilder.run(library).counts == {}


def test_a_correction_embeds_only_its_new_words(store):
    add(store, submission(1, 1, {"1": [AI, SOUP]}))
    EmbeddingBuilder.run(store)
    add(store, submission(1, 1, {"1": [AI, SOUP, FLOOD]}))
    assert store.query("from embeddings").is_empty()
    assert EmbeddingBuilder.run(store).counts == {"filings": 1, "embedded": 1, "from_cache": 2}


def test_with_no_cache_file_the_companys_other_filings_serve(store):
    add(store, submission(1, 1, {"1": [AI, SOUP]}))
    EmbeddingBuilder.run(store)
    shutil.rmtree(store.home / "cache")
    add(store, submission(1, 2, {"1": [AI, SOUP, FLOOD]}))
    assert EmbeddingBuilder.run(store).counts["embedded"] == 1


def test_a_filing_with_no_prose_is_done_with_no_rows(store):
    add(store, submission(1, 1, {}))
    assert EmbeddingBuilder.run(store).counts == {"filings": 1}
    assert ScoreBuilder.run(store).counts == ExposureBuilder.run(store).counts == {"filings": 1}
    assert store.ledger.states(EMBEDDED) == {"done": 1}
    assert search("anything", store=store) == []


def test_two_models_never_meet_and_the_old_one_stays_until_the_new_one_is_whole(store, model_copy):
    add(store, submission(1, 1, {"1": [AI]}))
    add(store, submission(2, 1, {"1": [HACKERS]}))
    EmbeddingBuilder.run(store), ScoreBuilder.run(store), ExposureBuilder.run(store)
    assert len(search("computers", mode="vector", store=store)) == 2
    with with_settings(store, embedding_model=str(model_copy)) as other:
        with pytest.raises(ConfigurationError, match="vectors come from sentence-transformers"):
            search("computers", store=other)
        assert EmbeddingBuilder.run(other, Shards(frozenset([shard_of("1", 1000)]), 1000)).counts["embedded"] == 1
        other.merge()
        assert (models(other), len(other.query("from embeddings"))) == ({store.settings.embedding_model}, 2)
        assert len(search("computers", mode="vector", store=store)) == 2
        assert EmbeddingBuilder.run(other).counts["embedded"] == 1
        ScoreBuilder.run(other), ExposureBuilder.run(other)
        (model,) = models(other)
        assert model.startswith("copy@")
        assert len(search("computers", mode="vector", store=other)) == 2
    assert EmbeddingBuilder.run(store).counts == {"filings": 2, "from_cache": 2}


def test_a_mistyped_model_costs_no_vectors(store, tmp_path):
    add(store, submission(1, 1, {"1": [AI]}))
    EmbeddingBuilder.run(store)
    with with_settings(store, embedding_model=str(tmp_path / "typo")) as other, pytest.raises(ConfigurationError):
        EmbeddingBuilder.run(other)
    assert len(store.query("from embeddings")) == 1


@pytest.mark.parametrize("broken", ["runtime", "splitter"])
def test_a_new_model_that_fails_costs_no_vectors(store, model_copy, monkeypatch, broken):
    add(store, submission(1, 1, {"1": [AI]}))
    EmbeddingBuilder.run(store)
    failing = Mock(side_effect=RuntimeError("out of memory"))
    with with_settings(store, embedding_model=str(model_copy)) as other:
        if broken == "runtime":
            monkeypatch.setattr(load_embedder(other.settings)._runtime, "embed", failing)
        else:
            monkeypatch.setattr("edgar_assets.pipeline.semantic.embed._cut", failing)
        with pytest.raises(RunError, match="out of memory"):
            EmbeddingBuilder.run(other)
    assert (models(store), store.ledger.failures(EMBEDDED)) == ({store.settings.embedding_model}, [])
