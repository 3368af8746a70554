"""Python that gives the app's numbers outside it. Users' text enters it only as literals."""

from pprint import pformat
from typing import Any

from mlcore.analysis.export.labelling import Model
from mlcore.analysis.work import Work
from mlcore.chains.orders import order_positions

WIDTH = 76

_REPRODUCE = """\
from mlcore import {loader}
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.export.labelling import choose_model
from mlcore.analysis.study import run_study
from mlcore.export.sections.{family} import sections

ds = {load}
analysis = {analysis}

# The model's cross-validated scores, on the app's folds.
model = choose_model(ds, analysis, {name!r})
scores = run_study([model.problem], [model.method]).complete().summary()
print(scores)

# The findings of its pages. Each section also has .chart.figure and .chart.table.
for section in sections(ds, analysis, rows=False):
    print(section.title, section.finding, sep=": ")

# The model, trained on every labelled row. Give .label new rows with the columns of ds.features.
fitted = model.method.fit(model.problem, model.problem.labelled)
labels, label_scores = fitted.label(ds.features[:5])
"""

_ORDER = """\
from sklearn.linear_model import RidgeClassifier
from sklearn.multioutput import ClassifierChain

# The order counts these columns of Y: fit with chain.fit(X, Y[columns]).
columns = {columns}
order = {order}
chain = ClassifierChain(RidgeClassifier(), order=order)
"""


def reproducing_code(work: Work, model: Model) -> str:
    """A script that reads the data files from its working folder."""
    analysis = work.analysis
    loader, load = "load_sample", f"load_sample({analysis.sample!r})"
    if not analysis.sample:
        files = [source.name for source in analysis.sources]
        loader, load = "read_dataset", _call("read_dataset", analysis.reading.model_dump(exclude_defaults=True), files)
    wanted = {"evaluation", "labels", "top_labels", "label", model.method.family.key}
    # Review decisions change no score, and would put row names into a script that gets passed around.
    reviews = {"incomplete": {"accepted", "rejected", "row"}, "chains": {"traced_row"}}
    settings = analysis.model_dump(include=wanted, exclude=reviews, exclude_defaults=True)
    return _REPRODUCE.format(
        loader=loader, load=load, analysis=_call("Analysis", settings), family=model.method.family.key, name=model.name
    )


def order_code(order: tuple[str, ...], columns: tuple[str, ...]) -> str:
    """The order as scikit-learn's ClassifierChain takes it."""
    positions = order_positions(order, columns)
    return _ORDER.format(columns=_literal(list(columns), "columns = "), order=_literal(positions, "order = "))


def _call(function: str, keywords: dict[str, Any], *first: Any) -> str:
    lines = [_literal(value, "    ") for value in first]
    lines += [f"{name}={_literal(value, f'    {name}=')}" for name, value in keywords.items()]
    return function + ("(\n" + "".join(f"    {line},\n" for line in lines) + ")" if lines else "()")


def _literal(value: Any, before: str) -> str:
    """`value` as source text that lines up after `before`."""
    return pformat(value, width=WIDTH - len(before), compact=True).replace("\n", "\n" + " " * len(before))
