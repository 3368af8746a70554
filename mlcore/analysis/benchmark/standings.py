"""What a benchmark found, so far or in the end."""

from dataclasses import dataclass

import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.benchmark.plan import Plan
from mlcore.analysis.catalogue import FAMILIES, methods
from mlcore.analysis.study import Study
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.ranks import Ranking, normalised, rank_methods
from mlcore.evaluation.significance import Difference


@dataclass(frozen=True, eq=False)
class Standings:
    """`mean`, `spread` (standard deviation) and `seconds` are datasets × method keys, NaN until every fold is scored.

    ranking: over the datasets on which all methods have a score; None if there is no such dataset or no second method.
    control: the method that the others are tested against.
    rival: where one dataset is ranked, the best other method and the control's paired difference from it.
    failures: the first failed cell of each dataset and method.
    """

    metric: Metric
    titles: dict[str, str]
    mean: pd.DataFrame
    spread: pd.DataFrame
    seconds: pd.DataFrame
    ranking: Ranking | None
    control: str
    rival: tuple[str, Difference] | None
    failures: pd.DataFrame

    def table(self) -> pd.DataFrame:
        """A row per dataset and method, for people."""
        columns = {self.metric.title: self.mean, "Standard deviation": self.spread, "Seconds per fold": self.seconds}
        if self.ranking:
            columns["Rank"] = self.ranking.ranks.reindex_like(self.mean)
        return pd.DataFrame({name: values.rename(columns=self.titles).stack() for name, values in columns.items()})

    def trade_off(self) -> pd.DataFrame:
        """Each ranked method's normalised time and score (1 is slowest and best), and its mean seconds."""
        assert self.ranking
        seconds, scores = (values.reindex_like(self.ranking.ranks) for values in (self.seconds, self.mean))
        better = scores if self.metric.higher_is_better else -scores
        return pd.DataFrame({"time": normalised(seconds), "score": normalised(better), "seconds": seconds.mean()})


def metric_key(analysis: Analysis) -> str:
    """The chosen metric; until there is one, the goal where the family measures it."""
    metrics = FAMILIES[analysis.benchmark.family].metrics
    return next(key for key in (analysis.benchmark.metric, analysis.goal, *metrics) if key and key in metrics)


def standings(plan: Plan, study: Study, analysis: Analysis) -> Standings:
    settings, key = analysis.benchmark, metric_key(analysis)
    metric = FAMILIES[settings.family].metrics[key]
    folds = pd.Series({problem.dataset.name: 1 if problem.published else problem.folds for problem in plan.problems})
    keys = pd.Index(list(study.titles), name="method")
    cells = study.cells.reindex(columns=["dataset", "method", key, "seconds"]).groupby(["dataset", "method"])

    def grid(values: pd.Series) -> pd.DataFrame:
        return values.unstack().reindex(index=folds.index.rename("dataset"), columns=keys).astype(float)

    whole = grid(cells[key].count()).eq(folds, axis=0)
    mean, spread, seconds = (
        grid(values).where(whole) for values in (cells[key].mean(), cells[key].std(), cells["seconds"].mean())
    )
    ranked = mean.dropna(axis=1, how="all").dropna()
    ranking, control, rival = None, "", None
    if len(ranked) and ranked.shape[1] > 1:
        ranking = rank_methods(ranked, metric.higher_is_better, settings.level)
        # The control must not depend on the scores: testing the winner would flatter it.
        control = next(str(k) for k in (settings.control, *methods(settings.family, analysis), *ranked) if k in ranked)
    if ranking and len(ranked) == 1 and folds[ranked.index[0]] > 1:
        one = Study(study.cells[study.cells["dataset"] == ranked.index[0]], study.titles)
        other = ranking.mean.drop(control).index[0]
        rival = other, one.difference(control, other, key, metric.higher_is_better)
    failures = study.failures.drop_duplicates(["dataset", "method"])
    return Standings(metric, study.titles, mean, spread, seconds, ranking, control, rival, failures)
