"""The themes in the anchors file, and the vector that stands for each."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, StringConstraints

from edgar_assets.errors import ConfigurationError
from edgar_assets.semantic.runtimes import Vectors
from edgar_assets.semantic.vectors import VectorCache
from edgar_assets.user_toml import read_toml

BUILT_IN = Path(__file__).with_name("anchors.toml")

Threshold = Annotated[float, Field(gt=0, lt=1)]


class Anchor(NamedTuple):
    factor: str
    sentences: tuple[str, ...]
    threshold: float


class _Theme(BaseModel, extra="forbid"):
    sentences: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = Field(min_length=1)
    threshold: Threshold | None = None


class _AnchorsFile(BaseModel, extra="allow"):
    threshold: Threshold = 0.45
    __pydantic_extra__: dict[str, _Theme]  # every other name in the file


def load_anchors(path: Path | None = None) -> list[Anchor]:
    file = read_toml(path or BUILT_IN, _AnchorsFile)
    if not (themes := sorted(file.__pydantic_extra__.items())):
        raise ConfigurationError(f"The anchors file {path} has no theme. Give each a [name] and its sentences.")
    return [Anchor(name, tuple(theme.sentences), theme.threshold or file.threshold) for name, theme in themes]


def anchor_vectors(anchors: Sequence[Anchor], cache: VectorCache) -> Vectors:
    means = np.array([cache.embed(anchor.sentences).mean(axis=0) for anchor in anchors])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    return means
