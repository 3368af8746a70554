"""Every part that a stored model can hold, with its tag and fields. docs/models.md describes the same table.

Tags and field names are the format: when a class or attribute is renamed, only `cls` or `attributes` changes here.
A model maps "inputs" to "outputs", and a column's part has "features".
"""

from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.model.labeller import Labeller
from mlcore.analysis.model.thresholds import LabelThresholds
from mlcore.chains.links.residual import ResidualLinks
from mlcore.chains.model import ChainModel, Vote
from mlcore.evaluation.calibration import Calibration
from mlcore.evaluation.thresholds import Threshold
from mlcore.features.columns import CategoryIndicators, Vector, Years
from mlcore.features.encoder import Encoding
from mlcore.features.language_model import Embedding
from mlcore.features.preprocessing import Preparation
from mlcore.features.scaling import Scale
from mlcore.features.text import TagIndicators, TfIdf, WholeWords
from mlcore.hierarchical.global_model import Decider, GlobalModel, Shrinkage
from mlcore.hierarchical.topdown import Router, TopDownModel
from mlcore.incomplete.base import LinearLabeller
from mlcore.incomplete.tuning import Linear
from mlcore.learners.blend import BlendModel
from mlcore.learners.catalogue import LearnedModel
from mlcore.learners.forest import ForestModel
from mlcore.learners.kernel_ridge import KernelModel
from mlcore.learners.reach import Reach
from mlcore.learners.ridge import LinearModel
from mlcore.learners.sharpen import SharpenedModel
from mlcore.stored.fields import Array, Child, Many, Matrix, Maybe, Names, NumberOrArray, Plain, StoredPart

# Several times what training gives. They bound the memory that labelling a batch of rows can take.
MOST_TREES, MOST_LEAF_ROWS, MOST_LANDMARKS, MOST_CHAINS, MOST_COLUMNS = 2000, 4_000_000, 16_000, 1000, 50_000
SAME = {"inputs": "inputs", "outputs": "outputs"}
TEXT, NUMBER, FLAG = Plain(str), Plain(float), Plain(bool)
PER_INPUT, PER_OUTPUT = Array("f", "inputs"), Array("f", "outputs")


def _rising(values: np.ndarray) -> bool:
    return bool((values[1:] > values[:-1]).all())


def _width(part: Any) -> int:
    return part.length if isinstance(part, Vector | Embedding) else part.width


def _leads_to_leaves(forest: ForestModel) -> bool:
    """Each split sends rows to later nodes, so every walk ends."""
    splits = np.flatnonzero(forest.left >= 0)
    children, features = np.stack([forest.left[splits], forest.right[splits]]), forest.feature[splits]
    return bool(
        0 < len(forest.roots) <= MOST_TREES
        and forest.members.nnz <= MOST_LEAF_ROWS
        and ((children > splits) & (children < len(forest.left))).all()
        and ((features >= 0) & (features < len(forest.columns))).all()
        and _rising(forest.columns)
    )


def _router_fits(router: Router) -> bool:
    if router.model is None:
        return True
    inputs, outputs = router.model.weights.shape
    return 0 <= outputs - router.varies.sum() <= router.one_child and (
        router.features is None or len(router.features) == inputs
    )


def _chains_fit(model: Any) -> bool:
    return len(model.orders) <= MOST_CHAINS and all(
        np.array_equal(np.sort(order), model.links.chained) for order in model.orders
    )


# From a table's columns to numbers.

CATEGORY = StoredPart("category", CategoryIndicators, {"column": TEXT, "values": Names(), "two_valued": FLAG})
DATE = StoredPart("date", Years, {"column": TEXT, "first": NUMBER, "last": NUMBER})
VECTOR = StoredPart("vector", Vector, {"column": TEXT, "length": Plain(int)})
TAGS = StoredPart("tags", TagIndicators, {"column": TEXT, "words": Names()})
WORDS = StoredPart("words", WholeWords, {"column": TEXT, "words": Names()})
TF_IDF = StoredPart(
    "tf-idf",
    TfIdf,
    {"column": TEXT, "words": Names(), "pairs": Array("i", ""), "grams": Names(), "idf": Array("f", "features")},
    sizes=lambda text: {"features": len(text.words) + len(text.pairs) + len(text.grams)},
    # Looking anything up fails if a pair or an n-gram is there twice.
    sound=lambda text: text.transform(pd.Series(["a b"], dtype="str")).shape[0],
)
EMBEDDING = StoredPart("embedding", Embedding, {"column": TEXT, "model": TEXT, "length": Plain(int)})
# The kind of column that each of them reads.
COLUMN_KINDS = {
    CategoryIndicators: "category",
    Years: "date",
    Vector: "vector",
    TagIndicators: "tags",
    WholeWords: "text",
    TfIdf: "text",
    Embedding: "text",
}
ENCODING = StoredPart(
    "encoding",
    Encoding,
    {
        "columns": Maybe(Names()),
        "numbers": Names("numbers"),
        "stored_sparse": Plain(int),
        "parts": Many(Child(CATEGORY, DATE, VECTOR, TAGS, WORDS, TF_IDF, EMBEDDING), MOST_COLUMNS),
        "is_sparse": FLAG,
    },
    sizes=lambda encoding: {"features": len(encoding.numbers) + sum(map(_width, encoding.parts))},
    sound=lambda encoding: encoding.stored_sparse <= len(encoding.numbers),
)
PER_FEATURE, PER_NUMBER = Array("f", "features"), Array("f", "numbers")
SCALE = StoredPart(
    "scale",
    Scale,
    {
        "fill": PER_FEATURE,
        "shift": PER_FEATURE,
        "factor": PER_FEATURE,
        "bags": Many(Array("i", "", below="features"), MOST_COLUMNS),
        "bag_length": NUMBER,
    },
)
PREPARATION = StoredPart(
    "preparation",
    Preparation,
    {
        "encoding": Child(ENCODING, features="features", numbers="numbers"),
        "scale": Child(SCALE, features="features"),
        "low": PER_NUMBER,
        "high": PER_NUMBER,
        "spread": PER_NUMBER,
    },
)

# From numbers to scores.

LINEAR = StoredPart("linear", LinearModel, {"weights": Matrix("inputs", "outputs"), "intercept": PER_OUTPUT})
KERNEL = StoredPart(
    "kernel",
    KernelModel,
    {
        "landmarks": Matrix("landmarks", "inputs"),
        "offset": Maybe(PER_INPUT),
        "gamma": NUMBER,
        "alpha": NUMBER,
        "weights": Array("f", "landmarks", "outputs"),
        "intercept": PER_OUTPUT,
    },
    sound=lambda kernel: len(kernel.weights) <= MOST_LANDMARKS,
)
PER_NODE = Array("i", "nodes")
FOREST = StoredPart(
    "forest",
    ForestModel,
    {
        "columns": Array("i", "", below="inputs"),
        "roots": Array("i", "", below="nodes"),
        "feature": PER_NODE,
        "threshold": Array("f", "nodes"),
        "left": PER_NODE,
        "right": PER_NODE,
        "members": Matrix("nodes", "rows", dense=False),
        "labels": Matrix("rows", "outputs"),
    },
    sound=_leads_to_leaves,
)
SHARPENED = StoredPart(
    "sharpened", SharpenedModel, {"model": Child(LINEAR, KERNEL, **SAME), "power": NUMBER, "factor": NUMBER}
)
BLEND = StoredPart(
    "blend",
    BlendModel,
    {
        "learners": Names("models"),
        "models": Many(Child(LINEAR, KERNEL, FOREST, SHARPENED, **SAME), 16, "models"),
        "weights": Many(NUMBER, 16, "models"),
    },
    sound=lambda blend: blend.models,
)
REACH = StoredPart(
    "reach", Reach, {"low": PER_INPUT, "high": PER_INPUT, "radius": NUMBER}, sound=lambda r: r.radius > 0
)
LEARNED = StoredPart(
    "learned",
    LearnedModel,
    {
        "reach": Child(REACH, **SAME),
        "base_rates": PER_OUTPUT,
        "stretch": PER_OUTPUT,
        "model": Child(LINEAR, KERNEL, FOREST, SHARPENED, BLEND, **SAME),
    },
)

# From scores to labels and probabilities.

THRESHOLD = StoredPart("threshold", Threshold, {"value": NumberOrArray("outputs"), "at_least_one": FLAG})
CALIBRATION = StoredPart(
    "calibration",
    Calibration,
    {"knots": Array("f", "knots"), "log_odds": Array("f", "knots"), "stretch": PER_OUTPUT, "shift": PER_OUTPUT},
    sound=lambda curve: len(curve.knots) and _rising(curve.knots),
)
LINKS = StoredPart(
    "links",
    ResidualLinks,
    {
        "model": Child(LEARNED, LINEAR, **SAME),
        "scatter": Array("f", "chained", "chained"),
        "chained": Array("i", "chained", below="outputs"),
    },
    sound=lambda links: _rising(links.chained),
)
VOTE = StoredPart("vote", Vote, {"link_threshold": Child(THRESHOLD, **SAME), "weight": NUMBER})
CHAINS = StoredPart(
    "chains",
    ChainModel,
    {
        "links": Child(LINKS, **SAME),
        "orders": Array("i", "", ""),
        "threshold": Child(THRESHOLD, **SAME),
        "vote": Maybe(Child(VOTE, **SAME)),
        "calibration": Maybe(Child(CALIBRATION, **SAME)),
    },
    sound=_chains_fit,
)
WEIGHTS = StoredPart("weights", Linear, {"weights": Array("f", "inputs", "outputs"), "intercept": PER_OUTPUT})
COMPLETER = StoredPart(
    "completer",
    LinearLabeller,
    {
        "means": PER_INPUT,
        "linear": Child(WEIGHTS, inputs="inputs", outputs="learned"),
        "threshold": Child(THRESHOLD, outputs="learned"),
        "calibration": Child(CALIBRATION, outputs="learned"),
        "learned": Array("b", "outputs"),
        "base_rate": NUMBER,
        "reach": Child(REACH, inputs="inputs"),
    },
    sizes=lambda completer: {"learned": int(completer.learned.sum())},
)
ROUTER = StoredPart(
    "router",
    Router,
    {
        "node": Plain(int, below="classes"),
        "children": Array("i", "children", below="classes"),
        "shares": Array("f", "children"),
        "varies": Array("b", "children"),
        "features": Maybe(Array("i", "", below="inputs")),
        "model": Maybe(Child(LINEAR)),
        "one_child": FLAG,
    },
    sound=_router_fits,
)
TOP_DOWN = StoredPart(
    "top-down",
    TopDownModel,
    {
        "n_classes": Plain(int, "classes"),
        "n_columns": Plain(int, "outputs"),
        "reach": Child(REACH, inputs="inputs"),
        "routers": Many(Child(ROUTER, classes="classes", inputs="inputs"), MOST_COLUMNS),
    },
    sound=lambda model: model.n_columns <= model.n_classes <= model.n_columns + len(model.routers),
)
SHRINKAGE = StoredPart(
    "shrinkage",
    Shrinkage,
    {"mean": PER_OUTPUT, "axes": Array("f", "axes", "outputs"), "slopes": Array("f", "axes"), "rest": NUMBER},
    sound=lambda shrinkage: len(shrinkage.axes) <= len(shrinkage.mean),
)
DECIDER = StoredPart(
    "decider",
    Decider,
    {
        "edges": Array("i", "", "ends", below="outputs"),
        "threshold": Child(THRESHOLD, **SAME),
        "leaves": Maybe(Array("i", "", below="outputs")),
    },
    sizes=lambda decider: {"ends": 2},
    sound=lambda decider: decider.leaves is None or _rising(decider.leaves),
)
ALL_CLASSES = StoredPart(
    "all classes",
    GlobalModel,
    {
        "learned": Child(LEARNED, inputs="viewed", outputs="classes"),
        "unit_rows": FLAG,
        "reach": Child(REACH, inputs="inputs"),
        "shrinkage": Child(SHRINKAGE, outputs="classes"),
        "decider": Child(DECIDER, outputs="classes"),
        "calibration": Child(CALIBRATION, outputs="classes"),
        "n_columns": Plain(int, "outputs"),
    },
    sizes=lambda model: {"viewed": len(model.reach.low) + int(model.unit_rows)},
    sound=lambda model: model.n_columns <= len(model.shrinkage.mean) <= MOST_COLUMNS,
)

OWN_THRESHOLDS = StoredPart(
    "own thresholds",
    LabelThresholds,
    {
        "labels": Array("i", "thresholds", below="outputs"),
        "values": Array("f", "thresholds"),
        "ancestors": Maybe(Matrix("outputs", "outputs", dense=False)),
    },
    sound=lambda thresholds: _rising(thresholds.labels),
)
LABELLER = StoredPart(
    "labeller",
    Labeller,
    {
        "labels": Names("outputs"),
        "preparation": Child(PREPARATION, features="inputs"),
        "predictor": Child(CHAINS, COMPLETER, TOP_DOWN, ALL_CLASSES, **SAME),
        "thresholds": Child(OWN_THRESHOLDS, **SAME),
    },
    sound=lambda labeller: 0 < len(labeller.labels) <= MOST_COLUMNS,
)
