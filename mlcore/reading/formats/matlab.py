"""The layouts in which multi-label and hierarchical data is shared as MATLAB files."""

import re
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.frames import distinct
from mlcore.data.source import Source
from mlcore.reading.formats.mat_file import load_variables
from mlcore.reading.spelling import split_named
from mlcore.reading.table import DeclaredHierarchy, Part, Table
from mlcore.runtime.phrases import listed, quoted

_LABELS = re.compile(r"target|label|annot|(?<![a-z])y(?![a-z])|^y(tr|te|val)", re.I)
_Matrix = tuple[str, str, Any]  # file, variable, values


def read_matlab(sources: list[Source], log: Log) -> list[Part]:
    """The files are read together, since features, labels and names may each have their own."""
    parts: list[Part] = []
    names: list[list[str]] = []
    splits: dict[str | None, list[list[_Matrix]]] = {}
    for source in sources:
        found = load_variables(source)
        names += [value for value in found.values() if isinstance(value, list)]
        matrices = {name: value for name, value in found.items() if not isinstance(value, list)}
        if "data_array" in matrices and "tree" in matrices:
            parts.append(_tree_table(_dense(matrices["data_array"]), _dense(matrices["tree"]), source.name))
        elif "edgeMatrix" in matrices and isinstance(found.get("label_name"), list):
            parts.append(_edge_hierarchy(_dense(matrices["edgeMatrix"]), distinct(found["label_name"]), source.name))
        else:
            here: dict[str | None, list[_Matrix]] = {}
            for name, values in matrices.items():
                if min(values.shape) > 1 or (_LABELS.search(name) and max(values.shape) > 1):
                    here.setdefault(split_named(name) or split_named(source.name), []).append(
                        (source.name, name, values)
                    )
            for split, members in here.items():
                splits.setdefault(split, []).append(members)
    for split, files in splits.items():
        whole = all(len(members) > 1 for members in files)
        for members in files if whole else [list(chain(*files))]:
            table = _pair(members, names, log)
            parts.append(replace(table, split=np.full(len(table), split)) if split and len(splits) > 1 else table)
    if not parts:
        raise DataError(f"{sources[0].name} holds no matrix. Save the features as “data” and the labels as “target”.")
    return parts


def _pair(matrices: list[_Matrix], names: list[list[str]], log: Log) -> Table:
    """One table from a feature matrix and a label matrix, either of which may be stored on its side."""
    flags = [matrix for matrix in matrices if _holds_flags(matrix[2])]
    named = [m for m in matrices if _LABELS.search(m[1])] or [m for m in flags if _LABELS.search(m[0])]
    labels = named or flags
    features = [matrix for matrix in matrices if not any(matrix is label for label in labels)]
    if len(labels) > 1 or len(features) > 1:
        raise DataError(
            f"{matrices[0][0]}: it is not clear which of {listed(m[1] for m in matrices)} are the features and the "
            "labels. Save just two matrices, as “data” and “target”."
        )
    X: Any
    file, _, X = features[0] if features else (labels[0][0], "", None)
    Y = labels[0][2] if labels else np.empty((X.shape[0], 0))
    if X is None:
        Y = Y.T if Y.shape[1] > Y.shape[0] else Y
        X = np.empty((Y.shape[0], 0))
    turns = [(x, y) for x in (X, X.T) for y in (Y, Y.T) if x.shape[0] == y.shape[0]]
    if not turns:
        raise DataError(
            f"{file}: the features are {X.shape[0]:,} × {X.shape[1]:,} and the labels in {labels[0][0]} are "
            f"{Y.shape[0]:,} × {Y.shape[1]:,}, so they are not of the same rows. Check that the files belong together."
        )
    if turns[0][1].shape != Y.shape:
        log.note(f"{quoted(labels[0][1])} is stored as labels × rows, and was turned.")
    if features and labels and file != labels[0][0]:
        log.note(f"The labels in {labels[0][0]} are matched to the rows of {file} by position.")
    X, Y = turns[0]
    limits.check("labels", Y.shape[1], file)
    label_names, feature_names = _names(names, Y.shape[1], "y"), _names(names, X.shape[1], "x")
    order = distinct(label_names + feature_names)
    table = _features(X, order[Y.shape[1] :], file)
    label_names = order[: Y.shape[1]]
    if sparse.issparse(Y):
        blocks = [block for block in (table.matrix, Y) if block is not None]
        matrix = sparse.csr_array(sparse.hstack(blocks, dtype=float))
        table = replace(table, matrix=matrix, matrix_names=(*table.matrix_names, *label_names))
    else:
        table = replace(table, frame=table.frame.join(pd.DataFrame(Y.astype(float), columns=label_names)))
    return replace(table, labels=tuple(label_names) or None)


def _features(X: Any, names: list[str], file: str) -> Table:
    if sparse.issparse(X):
        limits.check("sparse features", X.shape[1], file)
        empty = pd.DataFrame(index=pd.RangeIndex(X.shape[0]))
        return Table(file, empty, sparse.csr_array(X, dtype=float), tuple(names), typed=True)
    limits.check_dense(X.shape[0], X.shape[1], file)
    return Table(file, pd.DataFrame(X.astype(float), columns=names, copy=False), typed=True)


def _names(lists: list[list[str]], count: int, prefix: str) -> list[str]:
    return next((names for names in lists if len(names) == count), [f"{prefix}{j + 1}" for j in range(count)])


def _holds_flags(matrix: Any) -> bool:
    values = matrix.data if sparse.issparse(matrix) else matrix
    return bool((np.isin(values, (-1, 0, 1)) | np.isnan(values)).all())


def _dense(matrix: Any) -> np.ndarray:
    if sparse.issparse(matrix):
        limits.check("filled cells", matrix.shape[0] * matrix.shape[1], "The MATLAB file")
        matrix = matrix.toarray()
    return matrix.astype(float)


def _node_numbers(values: np.ndarray, lowest: int, highest: int, place: str) -> np.ndarray:
    if (wrong := ~np.isin(values, np.arange(lowest, highest + 1))).any():
        row = int(np.argwhere(wrong)[0][0])
        raise DataError(f"{place}, row {row + 1:,}: {values[wrong][0]:g} is not a node from {lowest} to {highest:,}.")
    return values.astype(int)


def _tree_table(data: np.ndarray, tree: np.ndarray, file: str) -> Table:
    """The last column of `data` is a node, from 1. Row i of `tree` starts with node i's parent, 0 for the root."""
    if not data.size or not tree.size:
        raise DataError(f"{file}: “data_array” or “tree” is empty. Check that the file is complete.")
    limits.check("labels", len(tree), file)
    parents = _node_numbers(tree[:, 0], 0, len(tree), f"{file}, “tree”")
    nodes = _node_numbers(data[:, -1], 1, len(tree), f"{file}, last column of “data_array”")
    names = np.arange(len(tree) + 1).astype(str).astype(object)
    tops = np.flatnonzero(parents == 0) + 1
    if len(tops) == 1:
        names[tops] = "root"
    edges = [(names[parent], names[child]) for child, parent in enumerate(parents, 1) if parent]
    hierarchy = DeclaredHierarchy(file, list(names[1:]), edges, root="root")
    table = _features(data[:, :-1], _names([], data.shape[1] - 1, "x"), file)
    classes = pd.arrays.ArrowExtensionArray(pa.array([[name] for name in names[nodes]]))
    return replace(table, frame=table.frame.assign(**{"class": classes}), labels=("class",), hierarchy=hierarchy)


def _edge_hierarchy(pairs: np.ndarray, names: list[str], file: str) -> DeclaredHierarchy:
    """`pairs` are (child, parent), numbered from 1."""
    if pairs.shape[1] != 2:
        raise DataError(f"{file}: “edgeMatrix” should have two columns, child and parent.")
    numbered = _node_numbers(pairs, 1, len(names), f"{file}, “edgeMatrix”") - 1
    return DeclaredHierarchy(file, names, [(names[parent], names[child]) for child, parent in numbered])
