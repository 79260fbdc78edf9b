"""What a stage over outside series or datasets did, for its asset and its command to report."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def fail(self, name: str, error: Exception) -> None:
        self.counts["failed"] += 1
        self.problems.append(f"{name}: {error}")
