"""Prices, and the cap on spending."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from spid.errors import CapReachedError, DefinitionError
from spid.llm.prompt import Prompt, Question, packs, reply_limit

BATCH_DISCOUNT = 0.5
# Used only to estimate: a reply mostly quotes the half of the windows that hold a project, and adds its fields.
REPLY_TOKENS_PER_TOKEN = 0.8


class SharedState(Protocol):
    """Named JSON objects that all processes see, each edited by one at a time."""

    def get(self, name: str) -> dict[str, Any]: ...
    def edit(self, name: str) -> AbstractContextManager[dict[str, Any]]: ...


class Prices(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    cached_input: float
    output: float

    def cost(self, input_tokens: float, output_tokens: float, cached_tokens: float = 0) -> float:
        fresh = input_tokens - cached_tokens
        return (fresh * self.input + cached_tokens * self.cached_input + output_tokens * self.output) / 1e6

    def max_cost(self, prompt: Prompt, questions: Sequence[Question]) -> float:
        """The most that a request can cost: text full of figures may take twice the estimated tokens."""
        return self.cost(2 * (prompt.fixed_tokens + sum(each.tokens for each in questions)), reply_limit(questions))


_LIST_PRICES = {
    "gpt-6-luna": Prices(0.10, 0.01, 0.50),
    "gpt-5.6-luna": Prices(0.20, 0.02, 1.20),
    "gpt-5.4-mini": Prices(0.75, 0.075, 4.50),
    "gpt-4o-mini": Prices(0.15, 0.075, 0.60),
}


def prices_of(model: str, given: Sequence[float] | None = None, *, batch: bool = False) -> Prices:
    prices = Prices(*given) if given else _LIST_PRICES.get(model)
    if prices is None or min(prices) < 0:
        raise DefinitionError(
            f"The price of {model!r} is not known, so the spending cap could not hold. Set EDGAR_ASSETS_OPENAI_PRICES "
            "to the dollars for a million tokens of input, cached input and output: 0,0,0 for a server of your own."
        )
    return Prices(*(price * BATCH_DISCOUNT for price in prices)) if batch else prices


class Estimate(NamedTuple):
    input_tokens: int = 0
    output_tokens: int = 0


def estimate(prompt: Prompt, questions: Mapping[str, Question]) -> Estimate:
    requests = sum(1 for _ in packs(questions))
    tokens = sum(question.tokens for question in questions.values())
    return Estimate(tokens + requests * prompt.fixed_tokens, round(tokens * REPLY_TOKENS_PER_TOKEN))


@dataclass(frozen=True)
class Budget:
    """A dataset's spending on the model, over every run and shard, and the cap on it.

    A request reserves its maximum cost before it is sent, and is charged its true cost afterwards. One whose answer is
    lost, in a kill, a broken connection or a gateway, keeps its reservation, since the server may have billed it.
    """

    state: SharedState
    cap: float

    @property
    def used(self) -> float:
        return _used(self.state.get("model_spending"))

    def reserve(self, token: str, max_cost: float) -> bool:
        with self.state.edit("model_spending") as spending:
            if max_cost and _used(spending) + max_cost > self.cap:
                return False
            spending.setdefault("reserved", {})[token] = max_cost
            return True

    def settle(self, token: str, cost: float) -> None:
        """Replaces a reservation with the true cost. Does nothing the second time."""
        with self.state.edit("model_spending") as spending:
            if spending.get("reserved", {}).pop(token, None) is not None:
                spending["spent"] = spending.get("spent", 0) + cost

    def mark_lost(self, token: str) -> None:
        """Keeps a reservation for good, apart from what is known to be spent."""
        with self.state.edit("model_spending") as spending:
            spending["lost"] = spending.get("lost", 0) + spending["reserved"].pop(token)

    def cap_error(self) -> CapReachedError:
        return CapReachedError(self.cap, _unconfirmed(self.state.get("model_spending")))


def _used(spending: Mapping[str, Any]) -> float:
    return float(spending.get("spent", 0)) + _unconfirmed(spending)


def _unconfirmed(spending: Mapping[str, Any]) -> float:
    return float(spending.get("lost", 0) + sum(spending.get("reserved", {}).values()))
