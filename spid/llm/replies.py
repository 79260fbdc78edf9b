"""Saves the model's answers in the cache, one entry for each window, as soon as they arrive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypedDict

from spid.llm.prompt import Question, read_reply
from spid.llm.spending import Prices

ANSWERS = "model_answers"


class Cache(Protocol):
    """JSON values by namespace and key. The first value for a key stays."""

    def get(self, namespace: str, keys: Sequence[str]) -> dict[str, Any]: ...
    def put(self, namespace: str, values: Mapping[str, Any]) -> None: ...


class Answer(TypedDict):
    outcome: str  # "answered", or why not
    mentions: list[dict[str, Any]]
    model: str | None
    bought_for: str  # the window that the tokens are charged to
    input_tokens: float
    output_tokens: float
    cost: float


class PendingQuestion(NamedTuple):
    """A question that has no answer yet, with what failed attempts at it have cost."""

    key: str
    question: Question
    bought_for: str
    input_tokens: float = 0
    output_tokens: float = 0
    cost: float = 0
    is_retry: bool = False


Pack = list[PendingQuestion]  # the questions of one request


@dataclass(frozen=True)
class ReplyStore:
    cache: Cache
    prices: Prices

    def missing(self, pack: Pack) -> Pack:
        cached = self.cache.get(ANSWERS, [entry.key for entry in pack])
        return [entry for entry in pack if entry.key not in cached]

    def save(self, pack: Pack, completion: Mapping[str, Any], max_cost: float) -> tuple[float, list[Pack]]:
        """Stores a chat completion. Returns its cost, and the packs to ask again."""
        usage = completion.get("usage") or {}
        sent, received = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        cost = self.prices.cost(sent, received, cached) if usage else max_cost
        size = sum(entry.question.tokens for entry in pack)
        charged = []
        for entry in pack:
            share = entry.question.tokens / size
            tokens = entry.input_tokens + sent * share, entry.output_tokens + received * share
            charged.append(PendingQuestion(*entry[:3], *tokens, entry.cost + cost * share, entry.is_retry))

        choice = (completion.get("choices") or [{}])[0]
        message, model = choice.get("message") or {}, completion.get("model")
        if message.get("refusal") or choice.get("finish_reason") == "content_filter":
            return cost, self.split_or_give_up(charged, "the model refused", model)
        is_cut_off = choice.get("finish_reason") == "length"
        found = None if is_cut_off else read_reply(message.get("content") or "", [entry.question for entry in pack])
        if found is None:
            if len(pack) == 1 and not pack[0].is_retry:  # a model that rambled once may not do so twice
                return cost, [[charged[0]._replace(is_retry=True)]]
            reason = "the reply was cut off" if is_cut_off else "the reply did not follow the schema"
            return cost, self.split_or_give_up(charged, reason, model)
        answers = {o.key: _answer(o, "answered", mentions, model) for o, mentions in zip(charged, found, strict=True)}
        self.cache.put(ANSWERS, answers)
        return cost, []

    def split_or_give_up(self, pack: Pack, reason: str, model: str | None = None) -> list[Pack]:
        """Halves a failed pack to find the window at fault, whose failure is cached and not paid for again."""
        if len(pack) > 1:
            return [pack[: len(pack) // 2], pack[len(pack) // 2 :]]
        self.cache.put(ANSWERS, {pack[0].key: _answer(pack[0], reason, [], model)})
        return []


def _answer(entry: PendingQuestion, outcome: str, mentions: list[dict[str, Any]], model: str | None) -> Answer:
    return Answer(
        outcome=outcome,
        mentions=mentions,
        model=model,
        bought_for=entry.bought_for,
        input_tokens=entry.input_tokens,
        output_tokens=entry.output_tokens,
        cost=entry.cost,
    )
