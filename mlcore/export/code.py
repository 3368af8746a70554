"""Python that gives the app's numbers outside it. Users' text enters it only as literals."""

from pprint import pformat
from typing import Any

from mlcore.analysis.analysis import Analysis, HeldBack
from mlcore.analysis.model.methods import Model
from mlcore.analysis.problem import held_back_mask
from mlcore.analysis.work import Work
from mlcore.chains.orders import order_positions
from mlcore.export.files import file_stem
from mlcore.export.row_settings import row_settings
from mlcore.export.saved import SUFFIX

WIDTH = 76

_FROM_DATA = """\
from mlcore import {loader}
from mlcore.analysis.analysis import Analysis
{imports}
ds = {load}
analysis = {analysis}
"""

_FROM_SAVED = """\
from pathlib import Path

from mlcore.data.source import Source
from mlcore.export.saved import open_saved
{imports}
# Your decisions about single rows change the scores, so this opens the saved analysis.
file = Path({file!r})
work = open_saved(Source(file.name, file.read_bytes()))
ds, analysis = work.mended, work.analysis
"""

_IMPORTS = """\
from mlcore.analysis.export.labelling import choose_model
from mlcore.analysis.study import run_study
from mlcore.export.sections.{family} import sections
"""

_REPRODUCE = """
# The model's cross-validated scores, on the app's folds.
model = choose_model(ds, analysis, {name!r})
scores = run_study([model.problem], [model.method]).complete().summary()
print(scores.droplevel("dataset").T.to_string(float_format="{{:.3f}}".format))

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


def needs_saved_analysis(work: Work) -> bool:
    """Whether the scores depend on decisions about named rows, which a script that gets passed around must not hold."""
    analysis, share = work.analysis, work.analysis.evaluation.held_back
    stored, usual = (held_back_mask(work.dataset, share, rows) for rows in (analysis.held_back.rows, None))
    return work.mended is not work.dataset or bool(analysis.incomplete.mask.cells) or bool((stored != usual).any())


def reproducing_code(work: Work, model: Model) -> str:
    """A script that reads the data files, or else the saved analysis, from its working folder."""
    family = model.method.family.key
    imports, rest = _IMPORTS.format(family=family), _REPRODUCE.format(name=model.name)
    if needs_saved_analysis(work):
        return _FROM_SAVED.format(imports=imports, file=file_stem(work.dataset.name) + SUFFIX) + rest
    analysis = work.analysis.replace(held_back=HeldBack())
    loader, load = "load_sample", f"load_sample({analysis.sample!r})"
    if not analysis.sample:
        files = [source.name for source in analysis.sources]
        loader, load = "read_dataset", _call("read_dataset", analysis.reading.model_dump(exclude_defaults=True), files)
    for path in row_settings(analysis):
        analysis = analysis.changed(path, Analysis().at(path))
    wanted = {"evaluation", "goal", "labels", "top_labels", "label", "model", family}
    settings = _call("Analysis", analysis.model_dump(include=wanted, exclude_defaults=True))
    return _FROM_DATA.format(loader=loader, imports=imports, load=load, analysis=settings) + rest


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
