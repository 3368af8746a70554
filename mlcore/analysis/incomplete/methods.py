"""ILDLR and its baselines as full pipelines, trained on masked labels."""

import numpy as np

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.incomplete.masking import Masked, masked
from mlcore.analysis.incomplete.settings import Kind, Mask, Priors
from mlcore.analysis.method import Family, Fitted, Method, Protocol, prepared
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import FLAT_METRICS, Metric, flat_scores, pooled_average_precision
from mlcore.incomplete.base import Completer
from mlcore.incomplete.baselines import CPLST, BinaryRelevance, BlankMeansNo, FastTag
from mlcore.incomplete.ildlr import ILDLR
from mlcore.incomplete.mlrgl import MLRGL

TITLES: dict[Kind, str] = {
    "ildlr": "ILDLR",
    "br": "BR",
    "blank_no": "Blank means no",
    "fasttag": "FastTag",
    "cplst": "CPLST",
    "mlrgl": "MLRGL",
}
BASELINES = {"br": BinaryRelevance, "blank_no": BlankMeansNo, "fasttag": FastTag, "cplst": CPLST, "mlrgl": MLRGL}
RANKED = "All cells are ranked together by score; 1 means that those which are on come first. It needs no cut."
METRICS = {
    "micro_f1": Metric("Micro-F1, new rows", FLAT_METRICS["micro_f1"].about),
    "macro_f1": Metric("Macro-F1, new rows", FLAT_METRICS["macro_f1"].about),
    "new_ap": Metric("Average precision, new rows", RANKED),
    "hidden_ap": Metric("Average precision, hidden cells", RANKED),
    "hidden_f1": Metric("Micro-F1, hidden cells", "F1 of the hidden cells, at a cut learned from known ones."),
}
NO_MASK = Mask(kind="none")
PAPER_MASKS = {"complete": NO_MASK} | {f"k = {k}": Mask(kind="paper", k=k) for k in (1, 2, 3)}
PAPER_KINDS: tuple[Kind, ...] = ("ildlr", "br", "fasttag", "cplst", "mlrgl")


class IncompleteMethod(Method):
    """One of TITLES, trained under `mask`. `suffix` tells apart its uses in one study."""

    kind: Kind = "ildlr"
    mask: Mask = NO_MASK
    priors: Priors = Priors()
    suffix: str = ""

    @classmethod
    def of(cls, kind: Kind, mask: Mask, priors: Priors) -> "IncompleteMethod":
        """Without the priors where they do not apply, so that changing them refits no baseline."""
        return cls(kind=kind, mask=mask, priors=priors if kind == "ildlr" else Priors())

    @property
    def title(self) -> str:
        return TITLES[self.kind] + self.suffix

    def estimator(self, seed: int) -> Completer:
        if self.kind == "ildlr":
            return ILDLR(**self.priors.model_dump(exclude_none=True), random_state=seed)
        return BASELINES[self.kind](random_state=seed)

    def fit(self, problem: Problem, rows: np.ndarray) -> Fitted:
        shown = masked(problem, rows, self.mask).shown
        prepare, X = prepared(problem, rows)
        model = self.estimator(problem.seed).fit(X, shown, problem.groups(rows))
        return Fitted(prepare, model, problem.dataset.labels.names)

    def evaluate(self, problem: Problem, train: np.ndarray, test: np.ndarray) -> dict[str, float]:
        labels = masked(problem, train, self.mask)
        prepare, X = prepared(problem, train)
        model = self.estimator(problem.seed).fit(X, labels.shown, problem.groups(train))
        truth, new = problem.Y(test), prepare.transform(problem.dataset.feature_rows(test))
        flat = flat_scores(truth, model.predict(new))
        return {
            "micro_f1": flat["micro_f1"],
            "macro_f1": flat["macro_f1"],
            "new_ap": pooled_average_precision(truth, model.decision_function(new)),
            **recovery_scores(labels, labels.recover(model, X), model),
        }


def recovery_scores(labels: Masked, scores: np.ndarray, model: Completer) -> dict[str, float]:
    """The metrics of the hidden cells; NaN if there are none."""
    return {
        "hidden_ap": pooled_average_precision(labels.answers, scores),
        "hidden_f1": flat_scores(labels.answers, model.turn_on(scores))["micro_f1"],
    }


def _methods(analysis: Analysis) -> dict[str, Method]:
    return {kind: IncompleteMethod.of(kind, analysis.incomplete.mask, analysis.incomplete.priors) for kind in TITLES}


def _models(dataset: Dataset, analysis: Analysis) -> dict[str, Method]:
    return {"ildlr": IncompleteMethod(priors=analysis.incomplete.priors)}


FAMILY = Family(
    key="incomplete",
    title="Incomplete labels",
    metrics=METRICS,
    problem=flat_problem,
    methods=_methods,
    models=_models,
    paper=Protocol(
        about="Zhang, Dai and Kuang (2016): 10 folds over all rows, a quarter of the training rows for tuning, with "
        "complete labels and with half of each row's labels kept, k = 1, 2 or 3 of them on.",
        methods=tuple(
            IncompleteMethod(kind=kind, mask=mask, suffix=f", {name}")
            for name, mask in PAPER_MASKS.items()
            for kind in PAPER_KINDS
        ),
        evaluation=Evaluation(folds=10, held_back=0, keep_split=False),
    ),
)
