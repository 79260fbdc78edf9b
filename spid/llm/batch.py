"""Sends requests through the Batch API, at half price. A journal lets a later run collect a killed run's batches."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from openai.types import Batch

from spid.errors import ModelServerError
from spid.llm.prompt import Prompt, Question
from spid.llm.replies import Pack, PendingQuestion, ReplyStore
from spid.llm.server import NotFoundError, Server
from spid.llm.spending import Budget, Prices, SharedState

JOURNAL = "model_batches"
MANIFESTS = "model_batch_manifests"
MAX_REQUESTS = 2000  # about 50 MB, well within the API's 50,000 requests and 200 MB
MAX_EMPTY_ROUNDS = 3
_ENDED = ("completed", "failed", "expired", "cancelled")


@dataclass(frozen=True)
class BatchSender:
    server: Server
    prompt: Prompt
    replies: ReplyStore
    budget: Budget
    state: SharedState
    lock: Callable[[], AbstractContextManager[None]]  # lets one process at a time submit or collect

    def send(self, packs: Iterable[Pack]) -> None:
        waiting, empty_rounds = list(packs), 0
        while waiting:
            with self.lock():
                submitted = self._open_keys()
                unsent = (self.replies.missing([o for o in pack if o.key not in submitted]) for pack in waiting)
                is_capped = not self._submit([pack for pack in unsent if pack])
            halves, problem = self.wait_for({entry.key for pack in waiting for entry in pack})
            halved = {entry.key for pack in halves for entry in pack}
            rest = (self.replies.missing([entry for entry in pack if entry.key not in halved]) for pack in waiting)
            before, waiting = sum(map(len, waiting)), halves + [pack for pack in rest if pack]
            empty_rounds = 0 if halves or sum(map(len, waiting)) < before else empty_rounds + 1
            if empty_rounds and is_capped:
                raise self.budget.cap_error()
            if empty_rounds == MAX_EMPTY_ROUNDS:
                raise ModelServerError(f"{empty_rounds} batches in a row brought no reply. {problem}")

    def wait_for(self, keys: set[str]) -> tuple[list[Pack], str]:
        """Collects batches until none holds any of `keys`. Returns the packs to ask again, and the last problem."""
        again: list[Pack] = []
        problem, pause = "", self.server.first_pause
        while self.state.get(JOURNAL):
            with self.lock():
                for token, record in self.state.get(JOURNAL).items():
                    batch = self._find(token, record)
                    if batch is None or batch.status in _ENDED:
                        again += [pack for pack in self._collect(token, batch) if pack[0].key in keys]
                        problem = _problem(batch)
                if keys.isdisjoint(self._open_keys()):
                    break
            time.sleep(pause)
            pause = min(pause * 1.5, 60)
        return again, problem

    def _submit(self, packs: list[Pack]) -> bool:
        """Submits as many packs as the cap allows, up to one batch. Returns False if that is none of them."""
        room, max_cost = self.budget.cap - self.budget.used, 0.0
        chosen = []
        for pack in packs[:MAX_REQUESTS]:
            cost = self.replies.prices.max_cost(self.prompt, [entry.question for entry in pack])
            if cost and max_cost + cost > room:
                break
            chosen.append(pack)
            max_cost += cost
        if not chosen:
            return not packs
        token = uuid4().hex
        manifest = {"packs": chosen, "prices": self.replies.prices, "ceiling": max_cost}
        self.replies.cache.put(MANIFESTS, {token: manifest})
        self._write_journal(token, {"since": time.time()})
        if not self.budget.reserve(token, max_cost):
            return False
        client, content = self.server.client, "".join(self._lines(chosen)).encode()
        file = self.server.call(lambda: client.files.create(file=(f"{token}.jsonl", content), purpose="batch"))
        # Tried once: after an unclear failure the batch may exist, and `_find` will look for it by its token.
        batch = self.server.call(
            lambda: client.batches.create(
                input_file_id=file.id,
                endpoint="/v1/chat/completions",
                completion_window="24h",
                metadata={"spid": token},
            ),
            attempts=1,
        )
        self._write_journal(token, {"id": batch.id})
        return True

    def _lines(self, packs: list[Pack]) -> Iterator[str]:
        for number, pack in enumerate(packs):
            body = self.prompt.body([entry.question for entry in pack])
            yield json.dumps({"custom_id": str(number), "method": "POST", "url": "/v1/chat/completions", "body": body})
            yield "\n"

    def _find(self, token: str, record: dict[str, Any]) -> Batch | None:
        batches = self.server.client.batches
        if "id" in record:
            return self.server.call(lambda: batches.retrieve(record["id"]))

        def search() -> Batch | None:
            for batch in batches.list(limit=100):  # the newest first
                if (batch.metadata or {}).get("spid") == token:
                    return batch
                if batch.created_at < record["since"] - 3600:
                    break
            return None

        if batch := self.server.call(search):
            self._write_journal(token, {"id": batch.id})
        return batch

    def _collect(self, token: str, batch: Batch | None) -> list[Pack]:
        """Saves the replies of a batch that has ended. An expired one has those that were finished in time."""
        again: list[Pack] = []
        spent = 0.0
        if batch and (file_id := batch.output_file_id):
            manifest = self._manifest(token)
            replies = replace(self.replies, prices=Prices(*manifest["prices"]))
            try:
                lines = self.server.call(lambda: self.server.client.files.content(file_id)).content.splitlines()
            except NotFoundError:  # OpenAI deletes it after 30 days; it was billed all the same
                lines, spent = [], manifest["ceiling"]
            for line in lines:
                result = json.loads(line) if line.strip() else {}
                if (response := result.get("response") or {}).get("status_code") == 200:
                    stored = manifest["packs"][int(result["custom_id"])]
                    pack = [PendingQuestion(key, Question(*question), *rest) for key, question, *rest in stored]
                    cost, halves = replies.save(pack, response["body"], manifest["ceiling"] / len(manifest["packs"]))
                    spent += cost
                    again += halves
        self.budget.settle(token, spent)
        with self.state.edit(JOURNAL) as journal:
            journal.pop(token, None)
        return again

    def _open_keys(self) -> set[str]:
        return {
            entry[0] for token in self.state.get(JOURNAL) for pack in self._manifest(token)["packs"] for entry in pack
        }

    def _manifest(self, token: str) -> Any:
        return self.replies.cache.get(MANIFESTS, [token])[token]

    def _write_journal(self, token: str, record: dict[str, Any]) -> None:
        with self.state.edit(JOURNAL) as journal:
            journal[token] = record


def _problem(batch: Batch | None) -> str:
    if batch is None:
        return "The last one was never created."
    messages = [error.message or "" for error in (batch.errors and batch.errors.data) or ()]
    return f"The last one, {batch.id}, is {batch.status}. {' '.join(messages)[:300]}"
