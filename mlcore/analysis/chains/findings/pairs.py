"""Sentences about which labels go together."""

from mlcore.analysis.chains.pairs import CommonSets, LabelNetwork, Pair, PairMatrix
from mlcore.runtime.phrases import counted, listed, quoted

_MEANINGS = {
    "joint": "{a} and {b} go together most often: both are on in {share} of {rows}.",
    "agreement": "{a} and {b} agree most: both are on, or both off, in {share} of {rows}.",
    "jaccard": "{a} and {b} overlap most: of {rows} that have either, {share} have both.",
    "phi": "{a} and {b} are the most positively correlated labels ({value:.2g}).",
    "conditional": "No label comes with another more surely than {b} with {a}: of {rows} that have {a}, {share} do.",
}


def share(value: float) -> str:
    """A percentage that reads as none or as all only if it is."""
    if 0 < value < 0.0005:
        return "under 0.1%"
    return "over 99.9%" if 0.9995 <= value < 1 - 1e-12 else f"{value:.1%}"


def strongest_pair(matrix: PairMatrix) -> str:
    first, second = matrix.strongest
    value = matrix.values.loc[first, second]
    if value <= 0:
        return "No two labels go together by this measure."
    rows = "the rows" if matrix.complete else "the rows where both are known"
    said = _MEANINGS[matrix.measure].format(
        a=quoted(first), b=quoted(second), value=value, share=share(value), rows=rows
    )
    return f"{said} It is a tie with {counted(matrix.ties, 'other pair')}." if matrix.ties else said


def one_pair(pair: Pair) -> str:
    both, total = int(pair.counts[0, 0]), int(pair.counts.sum())
    if not total:
        return "There is no row in which both labels are known."
    expected = int(pair.counts[0].sum()) * int(pair.counts[:, 0].sum()) / total
    unrelated = f"about {expected:,.0f}" if expected >= 1 else "fewer than 1" if expected else "none"
    where = "" if pair.complete else " where both are known"
    return f"Both are on in {counted(both, 'row')} of {total:,}{where}. If unrelated, {unrelated} would be."


def rows_with_both(pair: Pair, first: str, second: str) -> str:
    count = len(pair.rows)
    some = f"{count:,} rows have" if count > 1 else "One row has" if count else "No row has"
    return f"{some} both {quoted(first)} and {quoted(second)}."


def network(found: LabelNetwork) -> str:
    graph = found.graph
    if not len(graph):
        return "No two labels go together by this measure."
    among = f"all {len(graph)}" if len(graph) == found.labels else f"{len(graph)} of the {found.labels}"
    said = f"{counted(graph.number_of_edges(), 'link')} among {among} labels."
    most = max(degree for _, degree in graph.degree)
    hubs = [name for name, degree in graph.degree if degree == most]
    if len(hubs) == len(graph):
        return said
    return f"{said} {listed(hubs, 3)} {'has' if len(hubs) == 1 else 'have'} the most ({most})."


def common_sets(sets: CommonSets) -> str:
    counts, total = sets.counts, int(sets.counts.sum())
    if counts[0] == 1 and total > 1:
        return f"No two of the {total:,} rows have the same set of labels."
    commonest = listed(sets.members.columns[sets.members.iloc[0]]) or "the empty set"
    if len(counts) == 1:
        return f"Every row has the same set of labels: {commonest}."
    said = f"The commonest of {len(counts):,} distinct sets is {commonest}, in {share(counts[0] / total)} of the rows."
    if ties := int((counts[1:] == counts[0]).sum()):
        said += f" It is a tie with {counted(ties, 'other set')}."
    if 1 < len(sets.rows) < len(counts):
        said += f" These {len(sets.rows)} cover {share(sets.rows.sum() / total)}."
    return said
