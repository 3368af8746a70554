"""What of the training data a stored model keeps, to be said before it is handed to anyone."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from mlcore.analysis.model.labeller import Labeller
from mlcore.features.columns import CategoryIndicators
from mlcore.features.language_model import Embedding
from mlcore.features.text import TagIndicators, TfIdf, WholeWords
from mlcore.learners.forest import ForestModel
from mlcore.learners.kernel_ridge import KernelModel
from mlcore.runtime.phrases import counted, listed


def kept_of_the_data(labeller: Labeller) -> str:
    parts, models = labeller.preparation.encoding.parts, list(_within(labeller.predictor))
    said = ["The file holds no training table and no row names. It has the names of the columns and labels."]
    if rows := max((len(model.weights) for model in models if isinstance(model, KernelModel)), default=0):
        said.append(
            f"Kernel ridge keeps {counted(rows, 'training row')} in encoded form, from which their values, words and "
            "labels can be worked out."
        )
    if rows := max((model.labels.shape[0] for model in models if isinstance(model, ForestModel)), default=0):
        said.append(f"The forest keeps the labels of {counted(rows, 'training row')}, and roughly where each one lies.")
    if texts := [part for part in parts if isinstance(part, TfIdf | WholeWords) and part.words]:
        words, columns = counted(sum(len(part.words) for part in texts), "word"), listed(part.column for part in texts)
        said.append(f"It lists {words} from {columns}, with any names or numbers among them.")
    if columns_with_values := [part.column for part in parts if isinstance(part, CategoryIndicators | TagIndicators)]:
        said.append(f"It lists the values of {listed(columns_with_values)}.")
    if labeller.preparation.encoding.numbers:
        said.append("It has the mean, least and greatest value of each column of numbers.")
    if needed := dict.fromkeys(part.model for part in parts if isinstance(part, Embedding)):
        said.append(f"Whoever uses it also needs the language model {listed(needed)}.")
    return " ".join(said)


def _within(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from _within(item)
    elif is_dataclass(value):
        yield value
        for field in fields(value):
            yield from _within(getattr(value, field.name))
