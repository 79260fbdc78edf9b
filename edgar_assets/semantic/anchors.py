"""The themes in the anchors file, and how close each passage is to each of them."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from edgar_assets.errors import ConfigurationError
from edgar_assets.semantic.runtimes import Vectors
from edgar_assets.semantic.vectors import VectorCache

BUILT_IN = Path(__file__).with_name("anchors.toml")
DEFAULT_THRESHOLD = 0.45


class Anchor(NamedTuple):
    factor: str
    sentences: tuple[str, ...]
    threshold: float


class _Theme(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sentences: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = Field(min_length=1)
    threshold: float = Field(gt=0, lt=1)


def load_anchors(path: Path | None = None) -> list[Anchor]:
    path = path or BUILT_IN
    try:
        themes = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise ConfigurationError(f"Cannot read the anchors file {path}: {error.strerror}.") from None
    except ValueError as error:
        raise ConfigurationError(f"The anchors file {path} is not valid TOML in UTF-8: {error}.") from None
    threshold = themes.pop("threshold", DEFAULT_THRESHOLD)
    if not themes:
        raise ConfigurationError(f"The anchors file {path} has no theme. Give each a [name] and its sentences.")
    return [_anchor(path, name, fields, threshold) for name, fields in sorted(themes.items())]


def anchor_vectors(anchors: Sequence[Anchor], cache: VectorCache) -> Vectors:
    means = np.array([cache.embed(anchor.sentences).mean(axis=0) for anchor in anchors])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    return means


def _anchor(path: Path, name: str, fields: Any, threshold: Any) -> Anchor:
    if not isinstance(fields, dict):
        raise ConfigurationError(f"In the anchors file {path}, {name} must stand under the [name] of a theme.")
    try:
        theme = _Theme.model_validate({"threshold": threshold} | fields)
    except ValidationError as error:
        problems = "; ".join(f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
        raise ConfigurationError(f"In the anchors file {path}, [{name}] is invalid. {problems}.") from None
    return Anchor(name, tuple(theme.sentences), theme.threshold)
