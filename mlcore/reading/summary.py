"""A dataset in words: what `labelweave inspect` prints."""

from collections import Counter

import numpy as np
import pandas as pd

from mlcore.data.dataset import Dataset
from mlcore.data.frames import kind_of
from mlcore.data.hierarchy import depth_of
from mlcore.data.profile import RARE, LabelProfile, profile_labels
from mlcore.runtime.phrases import counted, listed

_SHOWN = 20


def describe(ds: Dataset) -> str:
    """The sizes, the commonest labels, the first features, and what the reader decided."""
    profile = profile_labels(ds.labels)
    order = np.argsort(-profile.positives, kind="stable")
    decisions = ds.schema.decisions if ds.schema else ()
    sections = {
        ds.name: [f"{title}: {text}" for title, text in facts(ds, profile).items()] + remarks(profile),
        "Labels, by the rows they are on in": _first(
            [f"{profile.positives[j]:>9,}  {profile.names[j]}" for j in order[:_SHOWN]], len(order)
        ),
        "Features": _first(
            [f"{name}: {kind}, {about}" for name, kind, about in feature_sketch(ds, _SHOWN)], ds.features.shape[1]
        ),
        "How it was read": list(ds.notes),
        "To confirm": [
            f"{d.text} Option {d.option}: "
            + "; ".join(
                f"{meaning} ({value})" if isinstance(value, str | bool | int) else meaning
                for value, meaning in d.answers.items()
            )
            for d in decisions
            if d.doubt
        ],
    }
    text = "\n\n".join("\n  ".join([title, *lines]) for title, lines in sections.items() if lines)
    return "".join(char if char.isprintable() or char == "\n" else repr(char)[1:-1] for char in text)


def facts(ds: Dataset, profile: LabelProfile) -> dict[str, str]:
    """The main figures, by title."""
    unlabelled = ds.n_rows - profile.labelled
    if isinstance(ds.features, pd.DataFrame):
        kinds = ", ".join(
            f"{count:,} {kind}" for kind, count in Counter(map(kind_of, ds.features.dtypes)).most_common()
        )
    else:
        kinds = f"sparse, {ds.features.nnz:,} values"
    found = {
        "Rows": f"{ds.n_rows:,}" + (f" ({unlabelled:,} not labelled)" if unlabelled else ""),
        "Features": f"{ds.features.shape[1]:,}" + (f" ({kinds})" if kinds else ""),
        "Labels": f"{len(profile.names):,}",
        "Positives": f"{profile.positives.sum():,}"
        + (f" ({profile.unknown_cells:,} cells unknown)" if profile.unknown_cells else ""),
        "Labels per row": f"{profile.per_row:.2f}",
        "Density": f"{profile.density:.3g}",
        "Imbalance (MeanIR)": f"{profile.imbalance:.1f}",
        "Distinct label sets": f"{profile.distinct_sets:,}",
    }
    return found | structure(ds)


def structure(ds: Dataset) -> dict[str, str]:
    """The hierarchy, groups and published split, where there are any."""
    found = {}
    if (graph := ds.hierarchy) is not None:
        shape = "DAG" if any(parents > 1 for _, parents in graph.in_degree) else "tree"
        leaves = sum(not children for _, children in graph.out_degree)
        found["Hierarchy"] = (
            f"a {shape} of {counted(depth_of(graph), 'level')} with {counted(leaves, 'leaf', 'leaves')}"
        )
    if ds.groups is not None:
        found["Groups"] = f"{len(pd.unique(ds.groups)):,}"
    if ds.split is not None:
        sizes = {part: np.count_nonzero(ds.split == part) for part in ("train", "valid", "test")}
        found["Published split"] = ", ".join(f"{size:,} {part}" for part, size in sizes.items() if size)
    return found


def remarks(profile: LabelProfile) -> list[str]:
    """Labels from which little or nothing can be learned."""
    kinds = {
        "Never on": profile.never_on,
        "Always on": profile.always_on,
        "Identical in every row": [" = ".join(group) for group in profile.duplicates],
        f"On in fewer than {RARE} rows": profile.rare,
    }
    return [f"{title}: {listed(names)}." for title, names in kinds.items() if names]


def feature_sketch(ds: Dataset, most: int) -> list[tuple[str, str, str]]:
    """The name, the kind and a word on the values of the first feature columns."""
    if isinstance(ds.features, pd.DataFrame):
        columns = list(ds.features.iloc[:, :most].items())
        return [(name, kind_of(column.dtype), _values(column)) for name, column in columns]
    block = ds.features[:, :most]
    filled = np.bincount(block.indices, minlength=block.shape[1])
    return [
        (name, "number", f"not 0 in {counted(count, 'row')}")
        for name, count in zip(ds.sparse_names, filled, strict=False)
    ]


def _values(column: pd.Series) -> str:
    kind = kind_of(column.dtype)
    cells = (values := column.to_numpy(float))[~np.isnan(values)] if kind == "number" else column.dropna()
    if not len(cells):
        return "all missing"
    if kind in ("tags", "vector"):
        about = f"{cells.list.len().mean():.3g} to a row"
    elif kind == "number":
        about = f"{cells.min():.6g} to {cells.max():.6g}, mean {(cells / len(cells)).sum():.6g}"
    elif kind == "date":
        about = " to ".join(np.datetime_as_string(cells.agg(["min", "max"]).to_numpy(), "D"))
    else:
        about = listed(cells.value_counts().index, 3) if kind == "category" else f"such as {listed(cells[:1])}"
    return about + (f"; {len(column) - len(cells):,} missing" if len(cells) < len(column) else "")


def _first(lines: list[str], total: int) -> list[str]:
    return lines + ([f"… and {total - len(lines):,} more"] if total > len(lines) else [])
