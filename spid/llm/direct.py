"""Sends ordinary chat completion requests, several at a time."""

import json
from collections import deque
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import count
from uuid import uuid4

from spid.errors import ModelServerError
from spid.llm.prompt import Prompt
from spid.llm.replies import Pack, ReplyStore
from spid.llm.server import Server, TooLongError
from spid.llm.spending import Budget

MAX_LOST_ANSWERS = 3  # for one request; each counts towards the cap


@dataclass(frozen=True)
class DirectSender:
    server: Server
    prompt: Prompt
    replies: ReplyStore
    budget: Budget
    concurrency: int

    def send(self, packs: Iterable[Pack]) -> None:
        """If an error or the cap stops it, the requests that are under way are finished and saved first."""
        queue, running = deque(packs), set[Future[list[Pack]]]()
        with ThreadPoolExecutor(self.concurrency) as threads:
            while queue or running:
                while queue and len(running) < self.concurrency:
                    token, questions = uuid4().hex, [entry.question for entry in queue[0]]
                    max_cost = self.replies.prices.max_cost(self.prompt, questions)
                    if not self.budget.reserve(token, max_cost):
                        break
                    running.add(threads.submit(self._ask, queue.popleft(), token, max_cost))
                if not running:
                    raise self.budget.cap_error()
                done, running = wait(running, return_when=FIRST_COMPLETED)
                for future in done:
                    queue.extendleft(future.result())

    def _ask(self, pack: Pack, token: str, max_cost: float) -> list[Pack]:
        body = self.prompt.body([entry.question for entry in pack])
        create = self.server.client.chat.completions.with_raw_response.create
        losses = count(1)

        def pay_again(problem: str) -> None:
            self.budget.mark_lost(token)
            if next(losses) == MAX_LOST_ANSWERS or not self.budget.reserve(token, max_cost):
                raise ModelServerError(problem)

        try:
            response = self.server.call(lambda: create(**body), if_lost=pay_again)
        except ModelServerError as error:
            self.budget.settle(token, 0)
            if isinstance(error, TooLongError):
                return self.replies.split_or_give_up(pack, "the window does not fit the model's context")
            raise
        try:
            completion = json.loads(response.text)
        except json.JSONDecodeError:
            completion = None
        if not isinstance(completion, dict) or "choices" not in completion:
            self.budget.settle(token, max_cost)
            raise ModelServerError("The model server's reply is not a chat completion. Check OPENAI_BASE_URL.")
        cost, again = self.replies.save(pack, completion, max_cost)
        self.budget.settle(token, cost)
        self.server.note_limits(response.headers, body["max_completion_tokens"])
        return again
