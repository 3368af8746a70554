"""Scores of the hierarchical methods on the public sets, with the app's defaults.

`python -m benchmarks.hierarchy_accuracy [trees] [ontologies] [global]`; all three take about ten minutes.
"""

import sys
from collections.abc import Sequence
from typing import Any

from benchmarks.common import load, print_table
from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.hierarchy.methods import TITLES, matched_hierarchy, method_of, problem_of
from mlcore.analysis.hierarchy.settings import HierarchySettings
from mlcore.analysis.problem import Problem
from mlcore.analysis.study import run_study
from mlcore.evaluation.calibration import calibration_error
from mlcore.evaluation.hierarchical import hierarchical_auprc, hierarchical_f1

TREES = {"dd": 0.1, "f194": 0.1, "clef": 0.2, "imclef07a": 0.2}
ONTOLOGIES = ("eisen_go", "cellcycle_go", "derisi_go", "gasch1_go")
CONTROLS = ("hierasfc", "fisher", "random", "all")
GLOBAL = ("ceiling", "global")


def problem(name: str) -> Problem:
    """The published split, or else five folds of all rows."""
    return problem_of(load(f"hierarchical/{name}"), Analysis(evaluation=Evaluation(held_back=0)))


def scores(name: str, keys: Sequence[str], **settings: Any) -> Any:
    """Methods × metrics."""
    methods = [method_of(key, HierarchySettings(**settings)) for key in keys]
    return run_study([problem(name)], methods).complete().summary().droplevel("dataset")


def show(title: str, found: dict[str, Any], *metrics: str) -> None:
    def cell(row: Any) -> str:
        return " / ".join(f"{row[metric]:.{2 if metric == 'tie' else 3}f}" for metric in metrics)

    methods = next(iter(found.values())).index
    print_table(title, [{"Method": m} | {name: cell(table.loc[m]) for name, table in found.items()} for m in methods])


def trees() -> None:
    found = {f"{name}, {keep:.0%}": scores(name, list(TITLES), keep=keep) for name, keep in TREES.items()}
    show("Trees, linear SVM: H-F1 / TIE", found, "h_f1", "tie")


def ontologies() -> None:
    ridge = {name: scores(name, [key for key in TITLES if key not in GLOBAL], learner="ridge") for name in ONTOLOGIES}
    show("Gene Ontology, 20% of the features, ridge: AU(PRC) / H-F1", ridge, "auprc", "h_f1")
    svm = {name: scores(name, CONTROLS) for name in ONTOLOGIES}
    show("Gene Ontology, 20% of the features, linear SVM: AU(PRC) / H-F1", svm, "auprc", "h_f1")


def global_models() -> None:
    rows = {key: {"Method": TITLES[key]} for key in GLOBAL}
    for name in ONTOLOGIES:
        divided = problem(name)
        (train, test), dataset = divided.splits[0], divided.dataset
        truth, classes = dataset.labels.select(test), matched_hierarchy(dataset)
        for key in GLOBAL:
            on, chances = method_of(key, HierarchySettings()).fit(divided, train).label(dataset.feature_rows(test))
            auprc, h_f1 = hierarchical_auprc(truth, chances, classes), hierarchical_f1(truth, on, classes)
            rows[key][name] = f"{auprc:.4f} / {h_f1:.3f} / {calibration_error(truth.dense(), chances):.4f}"
    print_table("Gene Ontology, one model for all classes: AU(PRC) / H-F1 / calibration error", rows.values())


if __name__ == "__main__":
    parts = {"trees": trees, "ontologies": ontologies, "global": global_models}
    for part in sys.argv[1:] or parts:
        parts[part]()
