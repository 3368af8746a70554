"""The sentences of the Predict page and of `labelweave predict`."""

from collections.abc import Sequence

import pandas as pd

from mlcore.analysis.predict.labelling import Totals
from mlcore.features.preprocessing import Unlike
from mlcore.runtime.phrases import counted, listed, quoted

NAMED_COLUMNS = 5


def model_in_use(title: str, rows: int, thresholds: int) -> str:
    own = f", with {counted(thresholds, 'threshold')} of your own" if thresholds else ""
    return f"{title}, trained on {counted(rows, 'labelled row')}{own}. The Model page says how good it is."


def standing_in(title: str, rows: int) -> str:
    return f"First estimate: {title}, trained on {counted(rows, 'row')}, stands in until the model is ready."


def labelled_file(title: str, totals: Totals) -> str:
    said = f"{title} labelled {counted(totals.rows, 'row')}, {_given(totals)}"
    if totals.empty:
        said += (
            f" {counted(totals.empty, 'empty row')} {'stays in its' if totals.empty == 1 else 'stay in their'} place."
        )
    return said


def own_rows(title: str, totals: Totals) -> str:
    return f"{title} labelled this dataset's {counted(totals.rows, 'unlabelled row')}, {_given(totals)}"


def unlike_file(totals: Totals) -> str:
    """Empty if every row is like the training rows."""
    if not totals.unlike_rows:
        return ""
    named = totals.unlike.most_common(NAMED_COLUMNS)
    columns = "; ".join(
        f"{quoted(name)} in {counted(count, 'row')}{_usual(totals.spans[name])}" for name, count in named
    )
    if more := len(totals.unlike) - len(named):
        columns += f"; and {counted(more, 'more column')}"
    return (
        f"{totals.unlike_rows:,} of {counted(totals.rows, 'row')} {'is' if totals.unlike_rows == 1 else 'are'} unlike "
        f"the training rows, which makes labels less reliable. Unusual values or words: {columns}."
    )


def one_row(on: Sequence[str], likeliest: str, chance: float) -> str:
    if on:
        return f"This row gets {listed(on, 8)}."
    return f"This row gets no label. The likeliest is {quoted(likeliest)}, at {chance:.0%}."


def reasons(effects: pd.Series, title: str) -> str:
    """`effects` are the changes in the label's probability by word or cell."""
    if effects.empty:
        return f"No single word or cell changes the probability of {quoted(title)} by much."
    name = effects.abs().idxmax()
    way = "raises" if effects[name] > 0 else "lowers"
    return f"The strongest reason, {quoted(name)}, {way} the probability of {quoted(title)}."


def unlike_row(unlike: Sequence[Unlike]) -> str:
    """Empty if the row is like the training rows."""
    if not unlike:
        return ""
    columns = ", ".join(f"{quoted(each.column)}{_usual(each.span)}" for each in unlike[:NAMED_COLUMNS])
    more = f" and {len(unlike) - NAMED_COLUMNS:,} more" if len(unlike) > NAMED_COLUMNS else ""
    return f"This row is unlike the training rows in {columns}{more}, so its labels are less reliable."


def _given(totals: Totals) -> str:
    bare = f" It finds no label for {totals.without_labels:,}." if totals.without_labels else ""
    return f"with {totals.labels / totals.rows:.1f} labels a row on average.{bare}"


def _usual(span: tuple[float, float] | None) -> str:
    return "" if span is None else f" (trained on {span[0]:,.6g} to {span[1]:,.6g})"
