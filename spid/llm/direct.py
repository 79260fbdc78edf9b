"""Buys replies by ordinary requests, several at a time."""

import json
from collections import deque
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import count
from uuid import uuid4

from spid.errors import ModelServerError
from spid.llm.money import Budget
from spid.llm.prompt import Prompt
from spid.llm.replies import Pack, Replies
from spid.llm.server import Server, TooLongError

MAX_LOST_ANSWERS = 3  # for one request; each counts towards the cap


@dataclass(frozen=True)
class DirectBuyer:
    server: Server
    prompt: Prompt
    replies: Replies
    budget: Budget
    concurrency: int

    def buy(self, packs: Iterable[Pack]) -> None:
        """Whatever stops it, the requests that are under way are finished and kept first."""
        queue, running = deque(packs), set[Future[list[Pack]]]()
        with ThreadPoolExecutor(self.concurrency) as threads:
            while queue or running:
                while queue and len(running) < self.concurrency:
                    token, questions = uuid4().hex, [order.question for order in queue[0]]
                    ceiling = self.replies.prices.ceiling(self.prompt, questions)
                    if not self.budget.reserve(token, ceiling):
                        break
                    running.add(threads.submit(self._ask, queue.popleft(), token, ceiling))
                if not running:
                    raise self.budget.reached()
                done, running = wait(running, return_when=FIRST_COMPLETED)
                for future in done:
                    queue.extendleft(future.result())

    def _ask(self, pack: Pack, token: str, ceiling: float) -> list[Pack]:
        body = self.prompt.body([order.question for order in pack])
        create = self.server.client.chat.completions.with_raw_response.create
        losses = count(1)

        def pay_again(problem: str) -> None:
            self.budget.lose(token)
            if next(losses) == MAX_LOST_ANSWERS or not self.budget.reserve(token, ceiling):
                raise ModelServerError(problem)

        try:
            response = self.server.call(lambda: create(**body), if_lost=pay_again)
        except ModelServerError as error:
            self.budget.settle(token, 0)
            if isinstance(error, TooLongError):
                return self.replies.give_up_or_halve(pack, "the window does not fit the model's context")
            raise
        try:
            completion = json.loads(response.text)
        except json.JSONDecodeError:
            completion = None
        if not isinstance(completion, dict) or "choices" not in completion:
            self.budget.settle(token, ceiling)
            raise ModelServerError("The model server's reply is not a chat completion. Check OPENAI_BASE_URL.")
        cost, again = self.replies.keep(pack, completion, ceiling)
        self.budget.settle(token, cost)
        self.server.note_limits(response.headers, body["max_completion_tokens"])
        return again
