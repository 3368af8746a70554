"""What a benchmark found, so far or in the end."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.benchmark.plan import Plan
from mlcore.analysis.benchmark.settings import BenchmarkSettings
from mlcore.analysis.catalogue import family
from mlcore.analysis.study import Study
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.ranks import Ranking, normalised, rank_methods
from mlcore.runtime.phrases import counted

FEW = 5


@dataclass(frozen=True, eq=False)
class Standings:
    """`mean`, `spread` (standard deviation) and `seconds` are datasets × methods, NaN until every fold has a score.

    ranking: over the datasets on which all methods have one; None if there is no such dataset or no second method.
    control: the method that the others are tested against.
    """

    metric: Metric
    mean: pd.DataFrame
    spread: pd.DataFrame
    seconds: pd.DataFrame
    ranking: Ranking | None
    control: str
    finding: str
    failures: tuple[str, ...]

    def table(self) -> pd.DataFrame:
        """A row per dataset and method."""
        columns = {self.metric.title: self.mean, "Standard deviation": self.spread, "Seconds per fold": self.seconds}
        if self.ranking:
            columns["Rank"] = self.ranking.ranks.reindex_like(self.mean)
        return pd.DataFrame({name: values.stack() for name, values in columns.items()})

    def trade_off(self) -> tuple[pd.DataFrame, str]:
        """Each ranked method's normalised time and score (1 is slowest and best), and what they say."""
        assert self.ranking
        seconds, scores = (values.reindex_like(self.ranking.ranks) for values in (self.seconds, self.mean))
        sign = 1 if self.metric.higher_is_better else -1
        table = pd.DataFrame(
            {"time": normalised(seconds), "score": normalised(sign * scores), "seconds": seconds.mean()}
        )
        best, fastest = table["score"].idxmax(), table["time"].idxmin()
        if best == fastest:
            return table, f"{best} has both the best normalised score and the least time."
        cost = table.at[best, "seconds"] / table.at[fastest, "seconds"]
        times = "about" if abs(cost - 1) < 0.05 else f"{cost:.1f} times"
        return table, f"{best} has the best normalised score, and takes {times} as long as {fastest}."


def metric_key(settings: BenchmarkSettings) -> str:
    metrics = family(settings.family).metrics
    return settings.metric if settings.metric in metrics else next(iter(metrics))


def standings(plan: Plan, study: Study, settings: BenchmarkSettings) -> Standings:
    key = metric_key(settings)
    metric = family(settings.family).metrics[key]
    folds = pd.Series({problem.dataset.name: 1 if problem.published else problem.folds for problem in plan.problems})
    titles = pd.Index([method.title for method in plan.methods], name="method")
    cells = study.cells.reindex(columns=["dataset", "method", key, "seconds"]).groupby(["dataset", "method"])

    def grid(values: pd.Series) -> pd.DataFrame:
        return values.unstack().reindex(index=folds.index.rename("dataset"), columns=titles).astype(float)

    whole = grid(cells[key].count()).eq(folds, axis=0)
    mean, spread, seconds = (
        grid(v).where(whole) for v in (cells[key].mean(), cells[key].std(), cells["seconds"].mean())
    )
    ranked = mean.dropna(axis=1, how="all").dropna()
    ranking = None
    if len(ranked) and ranked.shape[1] > 1:
        ranking = rank_methods(ranked, metric.higher_is_better, settings.level)
    # The control must not depend on the scores: testing against the winner would flatter it.
    usual = (method.title for method in family(settings.family).methods(Analysis()).values())
    control = next(str(name) for name in (settings.control, *usual, *ranked) if name in ranked) if ranking else ""
    finding = "Ranks need scores of two or more methods on the same dataset."
    if ranking and len(ranked) == 1:
        one = Study(study.cells[study.cells["dataset"] == ranked.index[0]], study.planned)
        first, second = ranking.mean.index[:2]
        verdict = one.difference(first, second, key, metric.higher_is_better)
        finding = f"{_leader(ranking)}. " + (verdict.sentence(first, second) if folds[ranked.index[0]] > 1 else "")
    elif ranking:
        finding = f"{_leader(ranking)}{_verdict(ranking, control)}"
    failed = study.failures.drop_duplicates(["dataset", "method"])
    failures = tuple(f"{cell.method} failed on {cell.dataset}. {cell.error}" for cell in failed.itertuples())
    return Standings(metric, mean, spread, seconds, ranking, control, finding.strip(), failures)


def _leader(ranking: Ranking) -> str:
    first = list(ranking.mean.index[np.isclose(ranking.mean, ranking.mean.iloc[0])])
    who = f"{first[0]} ranks first" if len(first) == 1 else f"{_and(first)} share first place"
    datasets = ranking.ranks.index
    return f"{who} on {datasets[0]}" if len(datasets) == 1 else f"{who} over {counted(len(datasets), 'dataset')}"


def _verdict(ranking: Ranking, control: str) -> str:
    test = f"Friedman p = {ranking.p:.2g}"
    if not ranking.p < ranking.level:
        weak = " With so few datasets the test is weak, so look at the scores too." * (len(ranking.ranks) < FEW)
        return f", but the ranks show no clear difference ({test}).{weak}"
    test += f", at the {ranking.level:.0%} level"
    apart = ranking.differing_from(control)
    behind = [name for name in apart if ranking.mean[name] > ranking.mean[control]]
    ahead = [name for name in apart if name not in behind]
    sides = [f"{word} than {_and(names)}" for word, names in [("better", behind), ("worse", ahead)] if names]
    if not sides:
        return f". The methods differ ({test}), but none is clearly apart from {control}."
    return f". The methods differ ({test}): {control} is clearly {' and '.join(sides)}."


def _and(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
