"""Which model is best for the goal. The page, the library and the command line all take their default from here."""

import logging
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains.methods import own_orders
from mlcore.analysis.model.methods import Model, check_learnable, labelled_rows, offered_models, whole_problem
from mlcore.analysis.model.predictions import (
    Predictions,
    commonest,
    learners_for,
    needs_folds,
    out_of_fold,
    scored_part,
)
from mlcore.analysis.problem import Problem
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.evaluation.significance import Difference
from mlcore.evaluation.thresholds import LABEL_GOALS
from mlcore.hierarchical import global_model
from mlcore.runtime.cache import do_not_keep, memo
from mlcore.runtime.digest import digest
from mlcore.runtime.progress import publish, step, track

FLOOR = "Always the commonest"
# Up to this many feature values, and as many label cells, even the slow models take only seconds.
SMALL_CELLS = 1_000_000
# A simpler model ties with the best if it trails by at most this share of the best score.
TIE = 0.003
STAND_IN_ROWS, STAND_IN_CELLS = 2000, 1_000_000
OF_FAMILIES = ("ildlr", "topdown-all", "topdown")


@dataclass(frozen=True)
class Contest:
    """The models that might be compared, simplest first, and the rows to compare them on."""

    problem: Problem
    goal: Goal
    thorough: bool
    models: tuple[Model, ...]

    @property
    def owner(self) -> str:
        return self.problem.owner

    @cached_property
    def digest(self) -> str:
        return digest(self.problem, self.goal, self.thorough, self.models)


@dataclass(frozen=True)
class Contestant:
    """A model's out-of-fold scores, which are empty until it has finished and if it failed.

    competes: False for a model that is only listed, because `labelweave predict` would not spend the time to try it.
    """

    model: Model
    competes: bool = True
    scores: dict[str, float] = field(default_factory=dict)
    error: str = ""


@dataclass(frozen=True)
class Leaderboard:
    """`entries` are simplest first. The `winner` and its lead `over_floor` are None until all have finished."""

    contest: Contest
    floor: dict[str, float]
    entries: tuple[Contestant, ...]
    winner: Contestant | None = None
    over_floor: Difference | None = None

    def ranked(self) -> list[Contestant]:
        """The entries that have a score, best first."""
        scored = [entry for entry in self.entries if entry.scores]
        return sorted(scored, key=lambda entry: -merit(entry.scores, self.contest.goal))


def merit(scores: dict[str, float], goal: Goal) -> float:
    """The goal's metric, negated if it is a loss."""
    return scores[goal] if FLAT_METRICS[goal].higher_is_better else -scores[goal]


def contest_of(dataset: Dataset, analysis: Analysis) -> Contest:
    problem, offered = whole_problem(dataset, analysis), offered_models(dataset, analysis)
    check_learnable(problem)
    own = {method.key for method in own_orders(analysis)}
    models = [model for model in offered.values() if model.learner or model.method.key in own]
    models += [offered[name] for name in OF_FAMILIES if name in offered]
    return Contest(scored_part(problem), analysis.goal, analysis.model.thorough, tuple(models))


@memo
def winner(contest: Contest) -> Model:
    """The leaderboard's winner, found with no model that cannot win. If only one can, nothing is trained."""
    entries = [entry for entry in _entries(contest) if entry.competes]
    if len(entries) == 1:
        return entries[0].model
    return _best(contest, [_scored(contest, entry) for entry in track(entries, "Choosing the model")]).model


@memo
def leaderboard(contest: Contest) -> Leaderboard:
    """Score every model that applies. The board so far is published as they finish."""
    with step(0, 0.1, "Preparing the features"):
        entries, floor = _entries(contest), commonest(contest.problem, contest.goal, contest.problem.live)
    board = Leaderboard(contest, floor.scores, tuple(entries))
    with step(0.1, 1):
        for i, entry in enumerate(track(entries)):
            publish(board)
            with step(0, 1, f"model {i + 1} of {len(entries)}"):
                entries[i] = _scored(contest, entry)
            board = replace(board, entries=tuple(entries))
    best = _best(contest, [entry for entry in entries if entry.competes])
    return replace(board, winner=best, over_floor=predictions_of(contest, best.model).difference(floor, contest.goal))


def stand_in(contest: Contest) -> tuple[Model, Problem]:
    """The simplest model, and few enough rows for it to answer within seconds while the winner is being found."""
    rows = min(STAND_IN_ROWS, STAND_IN_CELLS // contest.problem.dataset.labels.shape[1])
    return contest.models[0], contest.problem.sampled(rows)


def predictions_of(contest: Contest, model: Model) -> Predictions:
    return out_of_fold(contest.problem, model.method)


def _entries(contest: Contest) -> list[Contestant]:
    """The models that apply to the data. Unless the contest is thorough, those that would take long are left out."""
    problem, data = contest.problem, labelled_rows(contest.problem)
    cells = int(np.prod(data.labels.shape))
    if problem.dataset.hierarchy is not None and cells > global_model.MOST_CELLS:
        fitting = ("topdown-all", "topdown") if contest.thorough else ("topdown-all",)
        return [Contestant(model) for model in contest.models if model.name in fitting]
    affordable, suitable = contest.thorough or max(data.X.size, cells) <= SMALL_CELLS, learners_for(problem)
    entries = [
        _learner_entry(contest, model, suitable, affordable)
        if model.learner
        else _other_entry(model, affordable, contest)
        for model in contest.models
    ]
    return [entry for entry in entries if entry]


def _learner_entry(contest: Contest, model: Model, suitable: list[str], affordable: bool) -> Contestant | None:
    blends = len(suitable) > 1
    is_strongest = model.learner == ("auto" if blends else suitable[0])
    if not (is_strongest or model.learner in suitable or (contest.thorough and model.learner != "auto")):
        return None
    if contest.problem.dataset.hierarchy is not None:  # there the blend trains each of its learners again
        return Contestant(model, is_strongest or affordable)
    if model.chain == "ensemble" and not is_strongest:
        return None
    if model.chain == "none" or blends:
        return Contestant(model)
    # A chain picks labels that suit each other, which goals that add up over labels hardly reward. Leaving chains out
    # there leaves a single learner nothing to be compared with, which spares large texts a second training.
    return Contestant(model, affordable or contest.goal not in LABEL_GOALS)


def _other_entry(model: Model, affordable: bool, contest: Contest) -> Contestant | None:
    """Top-down classifiers, ILDLR and the user's own orders."""
    dataset = contest.problem.dataset
    if model.method.family.needs_hierarchy:
        return Contestant(model) if affordable else None
    if model.name == "ildlr":
        wanted = contest.thorough or (affordable and dataset.labels.unknown.nnz)
        return Contestant(model) if wanted and dataset.hierarchy is None else None
    if not affordable and needs_folds(contest.problem, model.method):
        return None
    return Contestant(model, dataset.hierarchy is None)  # a chain may give a class without its parent


def _scored(contest: Contest, entry: Contestant) -> Contestant:
    try:
        return replace(entry, scores=predictions_of(contest, entry.model).scores)
    except DataError as error:
        return replace(entry, error=str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed on %s", entry.model.title, contest.problem.dataset.name)
        do_not_keep()  # the cause, such as a shortage of memory, may pass
        return replace(entry, error=f"{type(error).__name__}: {error}")


def _best(contest: Contest, entries: list[Contestant]) -> Contestant:
    """The simplest entry that ties with the highest score: it trails by little, and not clearly."""
    scored, goal = [entry for entry in entries if entry.scores], contest.goal
    if not scored:
        raise DataError(entries[0].error)
    top = max(scored, key=lambda entry: merit(entry.scores, goal))
    for entry in scored[: scored.index(top)]:
        if abs(top.scores[goal] - entry.scores[goal]) <= TIE * top.scores[goal]:
            gap = predictions_of(contest, entry.model).difference(predictions_of(contest, top.model), goal)
            if gap.verdict != "worse":
                return entry
    return top
