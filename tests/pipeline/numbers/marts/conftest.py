import pytest

from edgar_assets.pipeline.numbers.marts.build import StatementMartBuilder
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from tests.pipeline.filed import commit


@pytest.fixture(scope="module")
def built(request, tmp_path_factory):
    """The marts of the test module's `FILINGS`."""
    with Store(Settings(home=tmp_path_factory.mktemp("data")), create=True) as store:
        commit(store, *request.module.FILINGS)
        assert not StatementMartBuilder.run(store).failures
        yield store


@pytest.fixture
def ask(built):
    def ask(company, columns, where, table="fundamentals", as_of=None):
        query = f"select {columns} from {table} where company_id = ? and {where} order by all"
        return built.query(query, [company], as_of=as_of).rows()

    return ask
