import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from edgar_assets.demo.loopback import Reply, listening
from edgar_assets.errors import ConfigurationError
from edgar_assets.semantic.embedder import Embedder
from tests.conftest import NOWHERE

# Every 48th number of the vectors that sentence-transformers 6.3 gives. The last text is longer than the window.
REFERENCE = {
    "We opened a wafer plant in Arizona.": [0.0521, 0.0618, -0.0362, -0.0716, -0.1154, 0.1075, -0.0366, 0.0739],
    "Café sales rose 5% — à la carte.": [0.0157, 0.0066, -0.0445, -0.0266, -0.0946, 0.138, 0.1131, 0.0707],
    "Rates rose and margins fell. " * 80: [-0.0601, -0.032, -0.0273, -0.0021, 0.0126, -0.0241, 0.1097, 0.0415],
}
EMBED = "from edgar_assets.semantic.embedder import *; load_embedder(Settings()).embed(['a'])"


def run(code, **variables):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | variables, capture_output=True, text=True)


def test_vectors_are_those_of_sentence_transformers(embedder):
    vectors = embedder.embed(list(REFERENCE))
    assert vectors.shape == (3, 384)
    np.testing.assert_allclose(vectors[:, ::48], list(REFERENCE.values()), atol=0.002)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=0.001)


def test_a_vector_depends_on_neither_batch_nor_thread(embedder):
    texts = [f"Plant {n} makes " + "steel and " * n + "glass." for n in range(12)]
    with ThreadPoolExecutor(4) as threads:
        alone = np.vstack(list(threads.map(lambda text: embedder.embed([text]), texts)))
    assert (alone * embedder.embed(texts)).sum(axis=1).min() > 0.999


def test_a_cached_model_loads_with_no_request_and_no_telemetry(embedder, tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    embedder.embed(["downloaded"])
    requests = []
    code = f"{EMBED}; import sys; print('openvino_telemetry' in sys.modules)"
    with listening(lambda request: requests.append(request) or Reply(b"", 404)) as hub:
        result = run(code, HOME=str(tmp_path), HF_HUB_CACHE=HF_HUB_CACHE, HF_ENDPOINT=hub)
    assert (result.stdout, result.stderr, requests, list(tmp_path.iterdir())) == ("False\n", "", [], [])


def test_a_model_that_cannot_be_had_is_named_with_the_ways_out(tmp_path):
    last_line = run(EMBED, HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=NOWHERE).stderr.splitlines()[-1]
    assert "SourceError: Could not get the embedding model Xenova/all-MiniLM-L6-v2" in last_line
    assert "--skip embeddings" in last_line


def test_a_folder_is_known_by_its_contents(model_copy, tmp_path):
    moved = shutil.copytree(model_copy, tmp_path / "elsewhere" / "copy", copy_function=os.link)
    assert Embedder(str(moved), "openvino").model == Embedder(str(model_copy), "openvino").model
    (moved / "onnx/model.onnx").unlink()
    (moved / "onnx/model.onnx").write_bytes(b"other weights")
    changed = Embedder(str(moved), "openvino")
    assert changed.model != Embedder(str(model_copy), "openvino").model
    with pytest.raises(ConfigurationError, match="not a model that OpenVINO can run"):
        changed.embed(["a"])


@pytest.mark.parametrize("pooling", [{"pooling_mode_cls_token": True}, {"pooling_mode": "cls"}])
def test_a_model_that_pools_another_way_is_refused(model_copy, tmp_path, pooling):
    folder = shutil.copytree(model_copy, tmp_path / "cls", copy_function=os.link)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    with pytest.raises(ConfigurationError, match="sentence-transformers"):
        Embedder(str(folder), "openvino").embed(["a"])


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(ConfigurationError, match="no such folder"):
        Embedder(str(tmp_path / "absent"), "openvino").embed(["a"])
