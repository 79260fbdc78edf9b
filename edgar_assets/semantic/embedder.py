"""Text in, unit vectors out, with the model and runtime that the settings name. Nothing loads until it is needed."""

import hashlib
import threading
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from edgar_assets.errors import RunError
from edgar_assets.semantic.runtimes import RUNTIMES, Runtime, Vectors
from edgar_assets.settings import Settings

if TYPE_CHECKING:
    from tokenizers import Tokenizer


class Embedder:
    """Safe to share between threads."""

    def __init__(self, model: str, runtime: str) -> None:
        self._source, self._runtime_name = model, runtime
        self._lock = threading.Lock()

    @cached_property
    def model(self) -> str:
        """The name recorded with the vectors. A folder is known by what it holds, wherever it is."""
        folder = Path(self._source).expanduser()
        if not folder.is_dir():
            return self._source
        digest = hashlib.sha256()
        for path in sorted(folder.rglob("*")):
            if path.suffix in (".onnx", ".safetensors", ".bin") or path.name == "tokenizer.json":
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return f"{folder.resolve().name}@{digest.hexdigest()[:12]}"

    @property
    def tokenizer(self) -> "Tokenizer":
        """The model's own, set neither to pad nor to truncate."""
        with self._lock:
            return self._runtime.tokenizer

    @property
    def window(self) -> int:
        """The most tokens that the model reads, its special ones included."""
        with self._lock:
            return self._runtime.window

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text. Whatever is past the window is not read."""
        if not texts:
            return np.empty((0, 0), np.float32)
        try:
            with self._lock:
                vectors = self._runtime.embed(texts)
        except (MemoryError, RuntimeError) as error:  # the machine is at fault, and no filing should be blamed
            raise RunError(f"The embedding model failed: {type(error).__name__}: {error}") from error
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        # Half precision loses less than the runtimes differ by, and lets the cache and the index keep exact copies.
        return vectors.astype(np.float16).astype(np.float32)

    @cached_property
    def _runtime(self) -> Runtime:
        return RUNTIMES[self._runtime_name](self._source)


def load_embedder(settings: Settings) -> Embedder:
    """The process's one embedder for these settings."""
    return _shared(settings.embedding_model, settings.embedding_runtime)


_shared = cache(Embedder)
