import shutil

import pytest

from edgar_assets.pipeline.semantic.embed import EmbeddingBuilder
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.semantic.runtimes import model_folder
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from tests.semantic.samples import AI, FLOOD, HACKERS, SOUP, add, submission


@pytest.fixture(scope="session")
def embedder():
    return load_embedder(Settings())


@pytest.fixture(scope="session")
def model_copy(tmp_path_factory):
    """The default model as a folder, which counts as another model."""
    return shutil.copytree(model_folder(Settings().embedding_model), tmp_path_factory.mktemp("models") / "copy")


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """An embedded store for tests that only read."""
    release = ["The net sales of dumplings rose to $383,285 after the café opened. Our R&amp;D team's <i>x</i> won."]
    with Store(Settings(home=tmp_path_factory.mktemp("library")), create=True) as store:
        add(store, submission(1, 1, {"1": [AI], "1A": [HACKERS]}, accepted="20230301120000", period="20221231"))
        add(store, submission(1, 2, {"1": ["We sell wafers."], "1A": [FLOOD, HACKERS]}))
        add(store, submission(2, 1, {"1": [SOUP], "1A": ["A net sale of land is unlikely."]}))
        news = {"8.01": ["We issued a press release about dumplings."]}
        add(store, submission(2, 2, news, form="8-K", accepted="20240614213000", exhibits={"EX-99.1": release}))
        add(store, submission(3, 1, {"1": ["We run wind farms."], "2": ["We own nine turbines."]}))
        EmbeddingBuilder.run(store)
        yield store
