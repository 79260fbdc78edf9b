"""Answers windows from the cache, and asks the model for the answers that it lacks."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass

from spid.llm.batch import JOURNAL, BatchSender
from spid.llm.direct import DirectSender
from spid.llm.prompt import Prompt, Question, packs
from spid.llm.replies import ANSWERS, Answer, Cache, PendingQuestion, ReplyStore
from spid.llm.server import Server
from spid.llm.spending import Budget, Prices, SharedState


@dataclass(frozen=True)
class ModelBackend:
    prompt: Prompt
    prices: Prices
    cache: Cache
    state: SharedState
    lock: Callable[[], AbstractContextManager[None]]
    cap: float
    concurrency: int = 8
    batch: bool = False

    def answers(self, questions: Mapping[str, Question]) -> dict[str, Answer]:
        """The cached answers, under the caller's names for the questions."""
        keys = {name: self.prompt.key(question) for name, question in questions.items()}
        cached = self.cache.get(ANSWERS, list(set(keys.values())))
        return {name: cached[key] for name, key in keys.items() if key in cached}

    def ask(self, questions: Mapping[str, Question]) -> None:
        """Asks the model what is not cached. If the cap or the server stops it, all that arrived is kept."""
        pending: dict[str, PendingQuestion] = {}
        for name, question in questions.items():
            key = self.prompt.key(question)
            pending.setdefault(key, PendingQuestion(key, question, name))
        replies, budget = ReplyStore(self.cache, self.prices), Budget(self.state, self.cap)
        if not (missing := replies.missing(list(pending.values()))):
            return
        server = Server()
        with server.client:
            batches = BatchSender(server, self.prompt, replies, budget, self.state, self.lock)
            if not self.batch and self.state.get(JOURNAL):  # an earlier run may have submitted some of these
                batches.wait_for({entry.key for entry in missing})
                missing = replies.missing(missing)
            sender = batches if self.batch else DirectSender(server, self.prompt, replies, budget, self.concurrency)
            groups = packs({entry.key: entry.question for entry in missing})
            sender.send([pending[key] for key in group] for group in groups)
