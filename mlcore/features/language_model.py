"""Sentence embeddings from a model in ONNX form, which is a folder or a name on the Hugging Face Hub.

Only `describe` and `download_language_model` use the network. Everything else reads what is already on this computer.
"""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlcore.data.errors import DataError
from mlcore.features.embedding_store import embeddings
from mlcore.features.part import FittedParts, Part
from mlcore.runtime.phrases import quoted
from mlcore.runtime.progress import track
from mlcore.runtime.threads import thread_map

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# In order of preference: 8-bit weights are a quarter of the size and about twice as fast.
NETWORKS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER, POOLING = "tokenizer.json", "1_Pooling/config.json"
MOST_TOKENS = 256


class ModelNotHere(DataError):
    """The language model has to be downloaded first."""


@dataclass(frozen=True)
class ModelFiles:
    """What a model needs, its size in bytes where that is known, and whether it is on this computer."""

    model: str
    files: tuple[str, ...]
    size: int | None
    here: bool


def is_here(model: str) -> bool:
    """Whether the model can be used without a download."""
    return _local_files(model) is not None


def describe(model: str) -> ModelFiles:
    """What a download would fetch. Unless the model is here, this asks the Hub for the sizes and fetches no file."""
    if found := _local_files(model):
        return ModelFiles(model, tuple(found), sum(path.stat().st_size for path in found.values()), True)
    if Path(model).expanduser().is_dir():
        raise _incomplete(model)
    hub, sizes = _hub(), {}
    try:
        hub.utils.validate_repo_id(model)
        for choices in ((TOKENIZER,), NETWORKS, (POOLING,)):
            for name in choices:
                try:
                    sizes[name] = hub.get_hf_file_metadata(hub.hf_hub_url(model, name)).size
                    break
                except hub.errors.HfHubHTTPError as error:
                    if error.response.status_code not in (401, 403, 404):
                        raise
    except hub.errors.HFValidationError:
        raise DataError(f"{quoted(model)} is neither a folder nor a name such as {DEFAULT_MODEL}.") from None
    except Exception as error:  # the client raises those of whichever HTTP library it uses
        raise _unreachable(model, error) from error
    if not _is_complete(sizes):
        raise _incomplete(model)
    return ModelFiles(model, tuple(sizes), None if None in sizes.values() else sum(sizes.values()), False)


def download_language_model(model: str) -> None:
    """Fetch the model into the Hub client's cache, unless it is here."""
    wanted = describe(model)
    if wanted.here:
        return
    # The network comes last, so that a model is never taken to be here without its smaller files.
    for name in track(sorted(wanted.files, key=NETWORKS.__contains__), f"Downloading {model}"):
        try:
            _hub().hf_hub_download(model, name)
        except Exception as error:
            raise _unreachable(model, error) from error


def embed(model: str, texts: list[str]) -> np.ndarray:
    """A vector of length 1 for each text. Each is computed once, and kept for the next call."""
    network = _load(model)
    keys = [hashlib.blake2b(text.encode(), digest_size=16, key=network.identity).digest() for text in texts]
    vectors = embeddings.find(set(keys))
    missing = list({key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}.items())

    def compute(batch: list[tuple[bytes, str]]) -> None:
        found = {key: network.embed(text) for key, text in batch}
        embeddings.add(found)
        vectors.update(found)

    thread_map(compute, [missing[at : at + 64] for at in range(0, len(missing), 64)], "Embedding the texts")
    return np.array([vectors[key] for key in keys] or np.empty((0, len(network.embed("")))), np.float32)


@dataclass(frozen=True)
class Embedding(Part):
    """What a language model makes of each text. Nothing in it is learned from the training rows."""

    scaling = "joint"
    model: str
    length: int

    @classmethod
    def fit(cls, cells: pd.Series, model: str) -> FittedParts:
        part = cls(str(cells.name), model, embed(model, []).shape[1])
        return [(part, part.transform(cells))]

    @property
    def names(self) -> list[str]:
        return [f"{self.column} (embedding {j})" for j in range(self.length)]

    def transform(self, cells: pd.Series) -> np.ndarray:
        texts = cells.astype("str").fillna("").str.strip()
        vectors = embed(self.model, texts.tolist())
        if vectors.shape[1] != self.length:
            raise DataError(f"The language model {quoted(self.model)} is not the one that was used for training.")
        vectors[(texts == "").to_numpy()] = np.nan
        return vectors


@dataclass(frozen=True)
class _Network:
    session: Any
    tokenizer: Any
    inputs: tuple[str, ...]
    pools_first_token: bool
    identity: bytes

    def embed(self, text: str) -> np.ndarray:
        """One text at a time: an 8-bit network scales by the whole batch, so a text would depend on its neighbours."""
        ids = np.array([self.tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self.session.run(None, {name: given[name] for name in self.inputs})[0][0]
        if vector.ndim == 2:
            vector = vector[0] if self.pools_first_token else vector.mean(axis=0)
        return (vector / max(np.linalg.norm(vector), 1e-12)).astype(np.float16)


@lru_cache(maxsize=2)
def _load(model: str) -> _Network:
    files = _local_files(model)
    if files is None:
        raise ModelNotHere(
            f"The language model {quoted(model)} is not on this computer. Download it on the Data page, or with "
            f"mlcore.download_language_model({model!r})."
        )
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library loads
    import onnxruntime  # slow to import, and seldom needed
    import tokenizers

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the texts are spread over the cores instead
    try:
        path = next(files[name] for name in NETWORKS if name in files)
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_file(str(files[TOKENIZER]))
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MOST_TOKENS)
        pooling = json.loads(files[POOLING].read_text()) if POOLING in files else {}
        inputs = tuple(each.name for each in session.get_inputs())
        with path.open("rb") as file:
            identity = hashlib.file_digest(file, "sha256").digest()
        network = _Network(session, tokenizer.compile(), inputs, bool(pooling.get("pooling_mode_cls_token")), identity)
        network.embed("a test")
    except Exception as error:  # neither library has a class for its errors
        raise DataError(f"{quoted(model)} does not work as a sentence embedding model: {error}") from error
    return network


def _local_files(model: str) -> dict[str, Path] | None:
    folder = Path(model).expanduser()

    def find(name: str) -> Path | None:
        if folder.is_dir():
            return folder / name if (folder / name).is_file() else None
        try:
            cached = _hub().try_to_load_from_cache(model, name)
        except ValueError:  # not a name on the Hub
            return None
        return Path(cached) if isinstance(cached, str) else None

    network = next((name for name in NETWORKS if find(name)), NETWORKS[0])
    found = {name: path for name in (TOKENIZER, network, POOLING) if (path := find(name))}
    return found if _is_complete(found) else None


def _is_complete(files: dict[str, Any]) -> bool:
    return TOKENIZER in files and any(name in files for name in NETWORKS)


def _hub() -> Any:
    import huggingface_hub.constants  # slow to import, and seldom needed
    import huggingface_hub.errors
    import huggingface_hub.utils

    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    return huggingface_hub


def _incomplete(model: str) -> DataError:
    return DataError(
        f"No usable model was found at {quoted(model)}. It needs {TOKENIZER} and onnx/model.onnx or model.onnx, "
        f"as {DEFAULT_MODEL} has."
    )


def _unreachable(model: str, error: Exception) -> DataError:
    return DataError(
        f"{quoted(model)} could not be fetched from the Hugging Face Hub ({type(error).__name__}). "
        "Check the connection, or give a folder that holds the model."
    )
