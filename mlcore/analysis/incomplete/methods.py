"""The declarations of ILDLR and its baselines, which are trained on masked labels."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.incomplete.masking import Masked, masked
from mlcore.analysis.incomplete.settings import IncompleteSettings, Mask, Priors
from mlcore.analysis.method import Family, Method, Protocol, TrainingRows, Trial, training_rows
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.data.labels import Labels
from mlcore.evaluation.goals import GOALS, Goal
from mlcore.evaluation.metrics import FLAT_METRICS, Metric, flat_scores, pooled_average_precision
from mlcore.incomplete.base import Completer
from mlcore.incomplete.baselines import CPLST, BlankMeansNo, FastTag, RidgePerLabel
from mlcore.incomplete.ildlr import ILDLR
from mlcore.incomplete.mlrgl import MLRGL
from mlcore.runtime.settings import Settings

RANKED = "All cells are ranked together by score; 1 means that those which are on come first. It needs no threshold."
METRICS = {
    **{
        str(key): replace(FLAT_METRICS[key], title=f"{FLAT_METRICS[key].title}, new rows")
        for key in dict.fromkeys(("micro_f1", "macro_f1", *GOALS))
    },
    "new_ap": Metric("Average precision, new rows", RANKED),
    "hidden_ap": Metric("Average precision, hidden cells", RANKED),
    "hidden_f1": Metric("Micro-F1, hidden cells", "F1 of the hidden cells, at a threshold learned from known ones."),
}
NO_MASK = Mask(kind="none")
PAPER_MASKS = {"complete": NO_MASK} | {f"k = {k}": Mask(kind="paper", k=k) for k in (1, 2, 3)}


class Masking(Settings):
    """What a baseline depends on."""

    mask: Mask
    goal: Goal


class IldlrOptions(Masking):
    priors: Priors


def _training(options: Masking, problem: Problem, rows: np.ndarray) -> TrainingRows:
    shown = Labels.of(masked(problem, rows, options.mask).shown, problem.dataset.labels.names)
    return replace(training_rows(problem, rows, words_only=True), labels=shown)


def _score(trial: Trial) -> dict[str, float]:
    """Hidden cells too are those of the test rows. In the training rows, all folds would score the same cells."""
    problem, test, model = trial.problem, trial.split[1], trial.fitted.model
    labels, truth = masked(problem, test, trial.method.settings.mask), problem.Y(test)
    X = trial.fitted.prepare.transform(problem.dataset.feature_rows(test))
    return {
        **flat_scores(truth, trial.on),
        "new_ap": pooled_average_precision(truth, trial.probabilities),
        **recovery_scores(labels, labels.recover(model, X), model),
    }


def recovery_scores(labels: Masked, scores: np.ndarray, model: Completer) -> dict[str, float]:
    """The metrics of the hidden cells; NaN if there are none."""
    return {
        "hidden_ap": pooled_average_precision(labels.answers, scores),
        "hidden_f1": flat_scores(labels.answers, model.turn_on(scores))["micro_f1"],
    }


def _ildlr(options: IldlrOptions, problem: Problem, _: np.ndarray) -> ILDLR:
    return ILDLR(**options.priors.model_dump(exclude_none=True), random_state=problem.seed, goal=options.goal)


def _ildlr_options(analysis: Analysis) -> IldlrOptions:
    return IldlrOptions(mask=analysis.incomplete.mask, goal=analysis.goal, priors=analysis.incomplete.priors)


def _baseline(key: str, title: str, estimator: Callable[..., Completer]) -> Method:
    return Method(
        FAMILY,
        key,
        title,
        build=lambda options, problem, _: estimator(random_state=problem.seed, goal=options.goal),
        settings_of=lambda analysis: Masking(mask=analysis.incomplete.mask, goal=analysis.goal),
        model_name=None,
    )


def method_under(key: str, mask: Mask = NO_MASK, priors: Priors | None = None, goal: Goal = "micro_f1") -> Method:
    """One of METHODS, trained under a mask."""
    return BY_KEY[key].under(Analysis(goal=goal, incomplete=IncompleteSettings(mask=mask, priors=priors or Priors())))


FAMILY = Family("incomplete", "Incomplete labels", METRICS, flat_problem, _training, _score)
METHODS = (
    Method(FAMILY, "ildlr", "ILDLR", _ildlr, _ildlr_options),
    _baseline("br", "BR", RidgePerLabel),
    _baseline("blank_no", "Blank means no", BlankMeansNo),
    _baseline("fasttag", "FastTag", FastTag),
    _baseline("cplst", "CPLST", CPLST),
    _baseline("mlrgl", "MLRGL", MLRGL),
)
BY_KEY = {method.key: method for method in METHODS}
TITLES = {method.key: method.title for method in METHODS}

PAPER = Protocol(
    about="Zhang, Dai and Kuang (2016): 10 folds over all rows, a quarter of the training rows for tuning, with "
    "complete labels and with half of each row's labels kept, k = 1, 2 or 3 of them on.",
    methods=tuple(
        replace(method_under(key, mask), key=f"{key}, {name}", title=f"{TITLES[key]}, {name}")
        for name, mask in PAPER_MASKS.items()
        for key in ("ildlr", "br", "fasttag", "cplst", "mlrgl")
    ),
    evaluation=Evaluation(folds=10, held_back=0, keep_split=False),
)
