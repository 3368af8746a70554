"""Writing and reading a `.lwmodel` file."""

import json
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
from pydantic import Field, ValidationError
from scipy import sparse

from mlcore.analysis.model.labeller import Labeller
from mlcore.data.errors import DataError
from mlcore.data.limits import check
from mlcore.data.schema import Schema
from mlcore.evaluation.goals import Goal
from mlcore.runtime.settings import Settings
from mlcore.stored import archive
from mlcore.stored.archive import Damaged
from mlcore.stored.fields import Child, NotStorable, Scope
from mlcore.stored.parts import COLUMN_KINDS, LABELLER

SUFFIX = ".lwmodel"
FORMAT, VERSION = "labelweave model", 1


class ModelCard(Settings):
    """What a model is and how it did.

    scores: every flat metric, from out-of-fold predictions of `scored_rows` rows.
    renamed: for labels that were renamed, merged or dropped before training, their new name or None.
    """

    name: str
    title: str
    goal: Goal
    training_rows: int = Field(ge=0)
    scored_rows: int = Field(0, ge=0)
    scores: dict[str, float] = Field(default_factory=dict)
    renamed: dict[str, str | None] = Field(default_factory=dict)


class _Document(Settings):
    format: Literal["labelweave model"]
    version: Literal[1]
    card: ModelCard
    reading: Schema = Field(alias="schema")
    model: dict[str, Any]


def is_stored_model(path: Path) -> bool:
    """By its suffix or, under another name, by its contents."""
    if path.suffix.lower() == SUFFIX:
        return True
    with suppress(OSError, zipfile.BadZipFile):
        if path.is_file():
            with zipfile.ZipFile(path) as opened:
                return {archive.DOCUMENT, "float64.npy"} <= set(opened.namelist())
    return False


def check_storable(card: ModelCard, labeller: Labeller) -> None:
    _encoded(card, labeller)


def write_model(card: ModelCard, schema: Schema, labeller: Labeller) -> bytes:
    about = {"card": card.model_dump(mode="json"), "schema": schema.model_dump(mode="json")}
    model, writer = _encoded(card, labeller)
    return archive.write_archive({"format": FORMAT, "version": VERSION, **about, "model": model}, writer)


def read_model(file: IO[bytes], name: str) -> tuple[ModelCard, Schema, Labeller]:
    """Every field is checked before the model is used, and nothing in the file is run."""
    try:
        with archive.open_archive(file, name) as opened:
            document = _checked(archive.read_document(opened), name)
            labeller = Child(LABELLER).read(document.model, Scope(archive.read_arrays(opened)))
        _try_out(labeller, document.reading)
    except DataError:
        raise
    except Exception as fault:  # the zip, JSON, NumPy and SciPy readers raise all manner of exceptions
        raise DataError(f"{name} is damaged, or is no stored model ({_cause(fault)}). Save the model again.") from None
    return document.card, document.reading, labeller


def _encoded(card: ModelCard, labeller: Labeller) -> tuple[dict[str, Any], archive.ArrayWriter]:
    writer = archive.ArrayWriter()
    try:
        model = Child(LABELLER).write(labeller, writer)
    except NotStorable as missing:
        raise DataError(
            f"{card.title} cannot be stored, because the format has no part for {missing}. pwRAkEL, and chains with "
            "logistic or SVM links, can label rows only straight after training. Choose another model or learner."
        ) from None
    check("bytes", sum(array.nbytes for arrays in writer.arrays.values() for array in arrays), "The model")
    return model, writer


def _checked(found: Any, name: str) -> _Document:
    match found:
        case {"format": "labelweave model", "version": int(version)} if version > VERSION:
            raise DataError(f"{name} is from a newer Labelweave (format {version}). Update this one to use it.")
    return _Document.model_validate(found)


def _try_out(labeller: Labeller, schema: Schema) -> None:
    """Check that the Schema gives the columns that the model takes, and that the model can label a row."""
    encoding = labeller.preparation.encoding
    needed = [(name, "number") for name in encoding.numbers]
    needed += [(part.column, COLUMN_KINDS[type(part)]) for part in encoding.parts]
    if encoding.columns is not None and any(name not in schema.roles or schema.kind(name) != k for name, k in needed):
        raise Damaged("its schema does not give the columns that its model takes")
    row = np.zeros((1, len(labeller.preparation.scale.fill)))
    with np.errstate(all="ignore"):
        _, probabilities = labeller.predictor.label(sparse.csr_array(row) if encoding.is_sparse else row)
    if probabilities.shape != (1, len(labeller.labels)) or not np.isfinite(probabilities).all():
        raise Damaged("it gives no probabilities")


def _cause(fault: Exception) -> str:
    match fault:
        case Damaged():
            return str(fault)
        case ValidationError():
            first = fault.errors()[0]
            return f"{'.'.join(map(str, first['loc']))[:80]}: {first['msg']}"
        case zipfile.BadZipFile() | zlib.error() | EOFError():
            return "it is no complete zip file"
        case json.JSONDecodeError():
            return f"its {archive.DOCUMENT} is no JSON"
    return "its contents do not fit each other"
