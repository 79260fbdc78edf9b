"""Answers windows from the cache, and buys the answers that it lacks."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass

from spid.llm.batch import JOURNAL, BatchBuyer
from spid.llm.direct import DirectBuyer
from spid.llm.money import Budget, Prices, SharedState
from spid.llm.prompt import Prompt, Question, packs
from spid.llm.replies import ANSWERS, Answer, Cache, Order, Replies
from spid.llm.server import Server


@dataclass(frozen=True)
class ModelBackend:
    prompt: Prompt
    prices: Prices
    cache: Cache
    state: SharedState
    turn: Callable[[], AbstractContextManager[None]]
    cap: float
    concurrency: int = 8
    batch: bool = False

    def answers(self, questions: Mapping[str, Question]) -> dict[str, Answer]:
        """The answers that are held, under the caller's names for the questions."""
        keys = {name: self.prompt.key(question) for name, question in questions.items()}
        held = self.cache.get(ANSWERS, list(set(keys.values())))
        return {name: held[key] for name, key in keys.items() if key in held}

    def buy(self, questions: Mapping[str, Question]) -> None:
        """Gets the answers that are not held. If the cap or the server stops it, all that arrived is kept."""
        orders: dict[str, Order] = {}
        for name, question in questions.items():
            key = self.prompt.key(question)
            orders.setdefault(key, Order(key, question, name))
        replies, budget = Replies(self.cache, self.prices), Budget(self.state, self.cap)
        if not (missing := replies.missing(list(orders.values()))):
            return
        server = Server()
        with server.client:
            batches = BatchBuyer(server, self.prompt, replies, budget, self.state, self.turn)
            if not self.batch and self.state.get(JOURNAL):  # an earlier run may have ordered some of these
                batches.wait_for({order.key for order in missing})
                missing = replies.missing(missing)
            buyer = batches if self.batch else DirectBuyer(server, self.prompt, replies, budget, self.concurrency)
            buyer.buy([orders[key] for key in pack] for pack in packs({order.key: order.question for order in missing}))
