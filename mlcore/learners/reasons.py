"""The words and columns behind a model's scores, for any model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.data.dataset import Dataset, Features
from mlcore.features.encoder import encoder_for
from mlcore.features.preprocessing import Preparation
from mlcore.features.scaling import Scale
from mlcore.features.text import TagIndicators, TfIdf, WholeWords
from mlcore.features.tokens import Tokens
from mlcore.learners.linalg import dense

MOST_WORDS, MOST_COLUMNS = 120, 300
MOST_CORRELATED_CELLS = 40_000_000


@dataclass(frozen=True)
class Reason:
    """One word or tag of a column, or else (`word` is None) the column's whole `value` in this row."""

    column: str
    word: str | None
    value: Any = None


@dataclass(frozen=True)
class RowReasons:
    """effects: reasons × labels, the row's score less its score without that word, or with that column at its mean."""

    reasons: tuple[Reason, ...]
    effects: np.ndarray

    def strongest(self, label: int, count: int = 10) -> list[tuple[Reason, float]]:
        """The reasons that move this label's score most, either way."""
        effects = self.effects[:, label]
        order = np.argsort(-np.abs(effects), kind="stable")[:count]
        return [(self.reasons[i], float(effects[i])) for i in order if abs(effects[i]) > 1e-6]


def row_reasons(preparation: Preparation, predict: Callable[[Any], np.ndarray], row: Features) -> RowReasons:
    """What each word and column of one raw row does to every score of `predict`, which takes prepared rows.

    Of a long text or a wide table, only the first 120 distinct words and the 300 most unusual numbers are tried.
    """
    encoding, scale = preparation.encoding, preparation.scale
    encoded = encoding.transform(row)
    values = dense(encoded)[0].astype(float)
    usual = scale.fill.copy()
    for columns in scale.bags:
        usual[columns] = 0
    reasons: list[Reason] = []
    changes = [sparse.csr_array((1, len(values)))]

    def replace(span: slice, block: Any) -> None:
        """Add the rows in which these features are `block`'s."""
        count, before = (
            block.shape[0],
            sparse.csr_array(np.where(np.isnan(values[span]), usual[span], values[span])[None]),
        )
        change = sparse.csr_array(block) - before[np.zeros(count, int)]
        changes.append(
            sparse.csr_array((change.data, change.indices + span.start, change.indptr), (count, len(values)))
        )

    gaps = np.nan_to_num(usual - values)[: len(encoding.numbers)]
    moved = np.argsort(-np.abs(gaps * scale.factor[: len(gaps)]), kind="stable")[: min(MOST_COLUMNS, (gaps != 0).sum())]
    reasons += [Reason(encoding.numbers[j], None, float(values[j])) for j in moved]
    changes.append(sparse.csr_array((gaps[moved], (np.arange(len(moved)), moved)), (len(moved), len(values))))

    by_column: dict[str, list[Any]] = {}
    for part, span in encoding.spans:
        by_column.setdefault(part.column, []).append((part, span))
    for column, spans in by_column.items():
        cells, span = row[column], slice(spans[0][1].start, spans[-1][1].stop)
        if cells.isna().all():
            continue
        if isinstance(spans[0][0], TfIdf | WholeWords | TagIndicators):
            words, without = _without_each_word(cells, isinstance(spans[0][0], TagIndicators))
            reasons += [Reason(column, word) for word in words]
            if words:
                blocks = [sparse.csr_array(part.transform(without)) for part, _ in spans]
                replace(span, sparse.hstack(blocks, format="csr"))
        else:
            reasons.append(Reason(column, None, cells.iloc[0]))
            replace(span, usual[None, span])

    change = sparse.vstack(changes, format="csr")
    filled = sparse.csr_array(np.where(np.isnan(values), usual, values)[None])
    variants = filled[np.zeros(change.shape[0], int)] + change
    scores = predict(scale.apply(variants if sparse.issparse(encoded) else variants.toarray()))
    return RowReasons(tuple(reasons), scores[0] - scores[1:])


@dataclass(frozen=True)
class LabelReasons:
    """correlations: features × labels, of each readable feature, such as "title: goal", with each label's score."""

    names: tuple[str, ...]
    correlations: np.ndarray

    def strongest(self, label: int, count: int = 10) -> list[tuple[str, float]]:
        """The features that go most with a high score for this label or, if negative, with a low one."""
        values = self.correlations[:, label]
        order = np.argsort(-np.abs(values), kind="stable")[:count]
        return [(self.names[i], float(values[i])) for i in order if abs(values[i]) > 1e-6]


def label_reasons(dataset: Dataset, rows: np.ndarray, scores: np.ndarray) -> LabelReasons:
    """Which whole words and columns go with a model's `scores` (rows × labels) for these row positions."""
    stride = dataset.features.size // MOST_CORRELATED_CELLS + 1
    rows, scores, encoder = rows[::stride], scores[::stride], encoder_for(dataset, words_only=True)
    X = encoder.fit_transform(dataset.feature_rows(rows))
    X = Scale.fit(X, "standard")[0].apply(X)
    centred = scores - scores.mean(axis=0)
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(rows))
    correlations = X.T @ centred / (len(rows) * np.where(spread > 1e-9, spread, np.inf))
    return LabelReasons(tuple(encoder.encoding_.names), correlations.astype(np.float32))


def _without_each_word(cells: pd.Series, are_tags: bool) -> tuple[list[str], pd.Series]:
    """The distinct words or tags of one cell, and the cell without each."""
    tokens = Tokens.of_lists(cells) if are_tags else Tokens.of_texts(cells)
    distinct = tokens.distinct.to_pylist()
    kept = [[distinct[code] for code in tokens.codes if code != left] for left in range(len(distinct))[:MOST_WORDS]]
    without = (
        pd.Series(kept, dtype=cells.dtype) if are_tags else pd.Series([" ".join(each) for each in kept], dtype="str")
    )
    return distinct[:MOST_WORDS], without
