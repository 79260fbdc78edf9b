"""What a stage did, for its asset or command to report."""

from collections import Counter
from dataclasses import dataclass, field

FAILURES_NAMED = 10


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    failures: dict[str, str] = field(default_factory=dict)  # the reason, by the name of the unit
    notices: list[str] = field(default_factory=list)
    batch_ids: list[str] = field(default_factory=list)  # written, and waiting for `store.merge`

    def fail(self, name: str, reason: object) -> None:
        self.counts["failed"] += 1
        self.failures[name] = str(reason)

    @property
    def problems(self) -> list[str]:
        return [f"{name}: {reason}" for name, reason in self.failures.items()]

    @property
    def metadata(self) -> dict[str, float | str]:
        """For an asset. A command adds up `failed` for its exit status, and prints `notice`."""
        lines = [*self.problems[:FAILURES_NAMED], *self.notices]
        return {**self.counts, **({"notice": "\n".join(lines)} if lines else {})}
