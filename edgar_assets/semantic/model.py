"""Which model a dataset's vectors come from. It holds one, and never mixes two."""

from edgar_assets.errors import ConfigurationError
from edgar_assets.store import Store

MODEL_STATE = "embedding_model"


def stored_model(store: Store) -> str | None:
    return store.state.get(MODEL_STATE).get("model")


def require_model(stored: str | None, configured: str) -> None:
    if stored not in (None, configured):
        raise ConfigurationError(
            f"The dataset's vectors come from {stored}, but EDGAR_ASSETS_EMBEDDING_MODEL gives {configured}. "
            "Set it back, or embed again with `edgar-assets reprocess`."
        )
