"""A benchmark's standings in sentences."""

import numpy as np
import pandas as pd

from mlcore.analysis.benchmark.standings import Standings
from mlcore.evaluation.ranks import Ranking
from mlcore.runtime.phrases import counted, joined

FEW_DATASETS = 5
SAME_TIME = 0.05


def ranks(found: Standings) -> str:
    """Who leads, and whether that is more than chance."""
    ranking = found.ranking
    if ranking is None:
        return "Ranks need scores of two or more methods on the same dataset."
    leaders, datasets = _best(-ranking.mean), ranking.ranks.index
    who = f"{_named(found, leaders)} {'ranks first' if len(leaders) == 1 else 'share first place'}"
    if len(datasets) > 1:
        return f"{who} over {counted(len(datasets), 'dataset')}{_test(found, ranking)}"
    if found.rival is None:
        return f"{who} on {datasets[0]}. One split cannot show whether that is more than chance."
    other, gap = found.rival
    return f"{who} on {datasets[0]}. {gap.sentence(found.titles[found.control], found.titles[other])}"


def trade_off(found: Standings) -> str:
    table = found.trade_off()
    leaders = _best(table["score"])
    best, fastest = table.loc[leaders, "seconds"].idxmin(), table["seconds"].idxmin()
    title = found.titles[best]
    lead = f"{title} {'has' if len(leaders) == 1 else 'shares'} the best normalised score"
    if best == fastest:
        return f"{lead}, and takes the least time."
    cost = table.at[best, "seconds"] / table.at[fastest, "seconds"]
    times = "about" if cost < 1 + SAME_TIME else f"{cost:.1f} times"
    return f"{lead}, and takes {times} as long as the fastest, {found.titles[fastest]}."


def failures(found: Standings) -> list[str]:
    return [
        f"{found.titles[cell.method]} failed on {cell.dataset}. {cell.error}" for cell in found.failures.itertuples()
    ]


def _test(found: Standings, ranking: Ranking) -> str:
    test, control = f"Friedman p = {ranking.p:.2g}", found.control
    if not ranking.p < ranking.level:
        unclear = f", but the ranks show no clear difference ({test})."
        if len(ranking.ranks) < FEW_DATASETS:
            return f"{unclear} With so few datasets the test is weak, so look at the scores too."
        return unclear
    differ = f". The methods differ ({test}, at the {ranking.level:.0%} level)"
    apart = ranking.differing_from(control)
    behind = [key for key in apart if ranking.mean[key] > ranking.mean[control]]
    ahead = [key for key in apart if key not in behind]
    sides = [f"{word} than {_named(found, keys)}" for word, keys in [("better", behind), ("worse", ahead)] if keys]
    if not sides:
        return f"{differ}, but none is clearly apart from {found.titles[control]}."
    return f"{differ}: {found.titles[control]} is clearly {' and '.join(sides)}."


def _best(values: pd.Series) -> list[str]:
    return list(values.index[np.isclose(values, values.max())])


def _named(found: Standings, keys: list[str]) -> str:
    return joined(found.titles[key] for key in keys)
