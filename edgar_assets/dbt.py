"""The dbt-duckdb plugin. With `plugins: [{module: edgar_assets.dbt}]` in a profile, models can read the dataset."""

from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

from edgar_assets.errors import EdgarAssetsError
from edgar_assets.pipeline.numbers.marts.sources import attach_dataset
from edgar_assets.store import Store
from edgar_assets.store.tables import RELATIONS
from edgar_assets.undated import warn_of_undated


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.as_of = plugin_config.get("as_of")

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        try:
            with Store() as store:
                warn_of_undated(store, self.as_of)
                attach_dataset(conn, store, " ".join(RELATIONS), as_of=self.as_of)
        except EdgarAssetsError as error:
            raise DbtRuntimeError(str(error)) from None  # which dbt shows without a traceback
