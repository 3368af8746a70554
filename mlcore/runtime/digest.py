"""Digests that read every byte, for cache keys. Streamlit's own hash samples large arrays."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy import sparse


def digest(*parts: Any) -> str:
    """A SHA-256 of plain values, arrays, frames, dataclasses and settings.

    An object with a `digest` attribute stands for itself by it, so a dataset is read through only once.
    """
    sha = hashlib.sha256()
    for chunk in _chunks(parts):
        sha.update(b"%d:" % len(chunk))
        sha.update(chunk)
    return sha.hexdigest()


def _chunks(value: Any) -> Iterator[Any]:
    if value is None or isinstance(value, str | int | float | range | np.generic):
        yield repr(value).encode()
        return
    yield type(value).__name__.encode()
    if isinstance(value, bytes):
        yield value
    elif isinstance(value, tuple | list):
        yield b"%d" % len(value)
        for item in value:
            yield from _chunks(item)
    elif isinstance(value, Mapping):
        yield from _chunks(list(value.items()))
    elif isinstance(value, set | frozenset):
        yield from _chunks(sorted(map(digest, value)))
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biufcmM":
        yield f"{value.dtype}{value.shape}".encode()
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8)
    elif isinstance(value, np.ndarray):
        yield repr(value.tolist()).encode()
    elif isinstance(value, pd.Series | pd.Index):
        yield from _chunks((str(value.dtype), value.to_numpy()))
    elif isinstance(value, pd.DataFrame):
        yield from _chunks(list(value.items()))
    elif sparse.issparse(value):
        matrix = value.tocsr()
        yield from _chunks((matrix.shape, matrix.indptr, matrix.indices, matrix.data))
    elif isinstance(own := getattr(value, "digest", None), str):
        yield own.encode()
    elif isinstance(value, BaseModel):
        yield repr(value.model_dump()).encode()
    elif dataclasses.is_dataclass(value):
        yield from _chunks([getattr(value, field.name) for field in dataclasses.fields(value)])
    else:
        raise TypeError(f"A {type(value).__name__} cannot be part of a cache key.")
