"""The errors of the project layer. Each message names the cause and, where there is one, the cure."""


class SpidError(Exception):
    """Something expected went wrong."""


class DefinitionError(SpidError):
    """A taxonomy, a file of merges and splits, or a model setting cannot be used."""


class ModelServerError(SpidError):
    """The model server will not answer this run's requests."""


class CapReachedError(SpidError):
    """The next request could take spending past the cap."""

    def __init__(self, cap: float, unconfirmed: float) -> None:
        cure = "Raise EDGAR_ASSETS_SPENDING_CAP_USD."
        if unconfirmed >= 0.01:
            cure = (
                f"Of that, ${unconfirmed:,.2f} is the most that requests with no answer can have cost, as after an "
                "outage or a kill. Check your provider's bill, and raise EDGAR_ASSETS_SPENDING_CAP_USD by what it "
                "did not charge."
            )
        super().__init__(f"Extraction stopped at the spending cap of ${cap:g}. {cure}")
