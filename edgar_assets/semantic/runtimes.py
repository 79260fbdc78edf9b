"""The two ways to run a model: OpenVINO on an ONNX export, and sentence-transformers."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from edgar_assets.errors import ConfigurationError, SourceError

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Vectors = NDArray[np.float32]

ONNX_EXPORTS = {"sentence-transformers/all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2"}
ONNX_FILES = ("onnx/model.onnx", "model.onnx")
SMALL_FILES = ("tokenizer.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json")
DEFAULT_WINDOW = 256
TOKENS_PER_BATCH = 512  # so that a batch's activations stay in a core's cache

OTHER_RUNTIME = "install edgar-assets[gpu] and set EDGAR_ASSETS_EMBEDDING_RUNTIME=sentence-transformers"


class Runtime(Protocol):
    tokenizer: "Tokenizer"
    window: int

    def embed(self, texts: Sequence[str]) -> Vectors: ...


class OpenVino:
    """For any CPU. It computes in bf16 where the CPU has it."""

    def __init__(self, model: str, precision: str | None = None) -> None:
        from tokenizers import Tokenizer

        folder = model_folder(model)
        self._onnx = _onnx_file(folder)
        if not self._onnx or not (folder / "tokenizer.json").exists():
            raise ConfigurationError(f"{model} has no onnx/model.onnx and tokenizer.json. To use it, {OTHER_RUNTIME}.")
        if not _pools_by_mean(folder):
            raise ConfigurationError(f"{model} does not simply average its tokens. To use it, {OTHER_RUNTIME}.")
        self._precision = precision
        self.window: int = _json(folder / "sentence_bert_config.json").get("max_seq_length", DEFAULT_WINDOW)
        self.tokenizer = _plain(Tokenizer.from_file(str(folder / "tokenizer.json")))

    def embed(self, texts: Sequence[str]) -> Vectors:
        tokens = [self._within_window(encoding.ids) for encoding in self.tokenizer.encode_batch_fast(list(texts))]
        queue, names, dimensions = self._queue
        vectors = np.empty((len(texts), dimensions), np.float32)

        def pool(request: Any, rows: list[int]) -> None:
            for row, states in zip(rows, request.get_output_tensor(0).data, strict=True):
                vectors[row] = states[: len(tokens[row])].mean(axis=0)

        queue.set_callback(pool)
        try:
            for rows in _batches([len(ids) for ids in tokens]):
                ids, mask = np.zeros((2, len(rows), len(tokens[rows[0]])), np.int64)
                for at, row in enumerate(rows):
                    ids[at, : len(tokens[row])], mask[at, : len(tokens[row])] = tokens[row], 1
                inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
                queue.start_async({name: inputs[name] for name in names}, rows)
        finally:
            queue.wait_all()  # after Ctrl-C too: a batch that ends while Python is exiting aborts the process
        return vectors

    def _within_window(self, ids: list[int]) -> list[int]:
        return ids if len(ids) <= self.window else [*ids[: self.window - 1], ids[-1]]

    @cached_property
    def _queue(self) -> tuple[Any, list[str], int]:
        openvino = _import_openvino()
        core = openvino.Core()
        has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        config = {
            "PERFORMANCE_HINT": "THROUGHPUT",
            "INFERENCE_PRECISION_HINT": self._precision or ("bf16" if has_bf16 else "f32"),
            "ENABLE_CPU_PINNING": False,  # other stages and processes share these cores
        }
        try:
            compiled = core.compile_model(str(self._onnx), "CPU", config)
        except RuntimeError as error:
            raise ConfigurationError(f"{self._onnx} is not a model that OpenVINO can run. Replace it.") from error
        names = [port.get_any_name() for port in compiled.inputs]
        return openvino.AsyncInferQueue(compiled), names, compiled.output(0).get_partial_shape()[2].get_length()


class SentenceTransformers:
    """For CUDA, Apple GPUs, and models with no ONNX export."""

    def __init__(self, model: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise ConfigurationError("The sentence-transformers runtime needs edgar-assets[gpu]. Install it.") from None
        from tokenizers import Tokenizer

        source = str(Path(model).expanduser()) if model.startswith("~") else model
        try:
            try:
                self._model = SentenceTransformer(source, local_files_only=True)
            except OSError:
                self._model = SentenceTransformer(source)
        except (OSError, ValueError) as error:
            raise _unavailable(model, error) from error
        self._on_gpu = self._model.device.type != "cpu"
        if self._on_gpu:
            self._model.half()
        self.window: int = self._model.max_seq_length
        self.tokenizer = _plain(Tokenizer.from_str(self._model.tokenizer.backend_tokenizer.to_str()))

    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = self._model.encode(list(texts), batch_size=256 if self._on_gpu else 16, show_progress_bar=False)
        return np.asarray(vectors, np.float32)


RUNTIMES: dict[str, Callable[[str], Runtime]] = {"openvino": OpenVino, "sentence-transformers": SentenceTransformers}


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Positions of texts of like length, longest first, so that little is padding."""
    order = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    start = 0
    while start < len(order):
        size = max(1, TOKENS_PER_BATCH // lengths[order[start]])
        yield order[start : start + size]
        start += size


def _import_openvino() -> Any:
    """Importing OpenVINO's model converter reports to Google Analytics, and OpenVINO does without it if it must."""
    converter = "openvino.tools.ovc"
    modules: dict[str, Any] = sys.modules
    modules.setdefault(converter, None)
    try:
        import openvino
    finally:
        if modules[converter] is None:
            del modules[converter]
    return openvino


def model_folder(model: str) -> Path:
    """The hub is asked only for a model that is not on this machine."""
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    if model.startswith((".", "~")) or folder.is_absolute():
        raise ConfigurationError(f"EDGAR_ASSETS_EMBEDDING_MODEL is {model}, but there is no such folder.")
    import huggingface_hub as hub

    repository = ONNX_EXPORTS.get(model, model)
    try:
        cached = hub.try_to_load_from_cache(repository, "tokenizer.json")
        if isinstance(cached, str) and _onnx_file(Path(cached).parent):
            return Path(cached).parent
        return Path(hub.snapshot_download(repository, allow_patterns=[*ONNX_FILES, *SMALL_FILES]))
    except Exception as error:  # the hub's client lets through the errors of whichever HTTP library it is built on
        raise _unavailable(repository, error) from error


def _unavailable(model: str, error: Exception) -> SourceError:
    return SourceError(
        f"Could not get the embedding model {model} from the Hugging Face hub ({type(error).__name__}). Check the name "
        "and the connection, or set EDGAR_ASSETS_EMBEDDING_MODEL to a folder that holds it. "
        "To do without it, build with --skip embeddings and search with --mode keyword."
    )


def _onnx_file(folder: Path) -> Path | None:
    return next((folder / name for name in ONNX_FILES if (folder / name).exists()), None)


def _pools_by_mean(folder: Path) -> bool:
    pooling = _json(folder / "1_Pooling/config.json")
    modes = {value if key == "pooling_mode" else key for key, value in pooling.items() if value and "_mode" in key}
    steps = {module["type"].rpartition(".")[2] for module in _json(folder / "modules.json")}
    return modes <= {"mean", "pooling_mode_mean_tokens"} and steps <= {"Transformer", "Pooling", "Normalize"}


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _plain(tokenizer: "Tokenizer") -> "Tokenizer":
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
