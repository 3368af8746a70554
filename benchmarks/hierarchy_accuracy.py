"""Scores of every hierarchical method on the public sets, with the app's defaults. It takes several minutes."""

from collections.abc import Sequence
from typing import Any

from benchmarks.common import load, print_table
from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.hierarchy.methods import TITLES, HierarchyMethod, Kind, problem_of
from mlcore.analysis.hierarchy.settings import HierarchySettings
from mlcore.analysis.study import run_study

TREES = {"dd": 0.1, "f194": 0.1, "clef": 0.2, "imclef07a": 0.2}
ONTOLOGIES = ("eisen_go", "cellcycle_go", "derisi_go", "gasch1_go")
CONTROLS: tuple[Kind, ...] = ("hierasfc", "fisher", "random", "all")


def scores(name: str, kinds: Sequence[Kind], **settings: Any) -> Any:
    """Methods × metrics, on the published split or else over five folds of all rows."""
    problem = problem_of(load(f"hierarchical/{name}"), Analysis(evaluation=Evaluation(held_back=0)))
    methods = [HierarchyMethod.of(kind, HierarchySettings(**settings)) for kind in kinds]
    return run_study([problem], methods).complete().summary().droplevel("dataset")


def show(title: str, found: dict[str, Any], *metrics: str) -> None:
    def cell(row: Any) -> str:
        return " / ".join(f"{row[metric]:.{2 if metric == 'tie' else 3}f}" for metric in metrics)

    methods = next(iter(found.values())).index
    print_table(title, [{"Method": m} | {name: cell(table.loc[m]) for name, table in found.items()} for m in methods])


def main() -> None:
    every = list(TITLES)
    trees = {f"{name}, {keep:.0%}": scores(name, every, keep=keep) for name, keep in TREES.items()}
    show("Trees, linear SVM: H-F1 / TIE", trees, "h_f1", "tie")
    ridge = {name: scores(name, every, learner="ridge") for name in ONTOLOGIES}
    show("Gene Ontology, 20% of the features, ridge: AU(PRC) / H-F1", ridge, "auprc", "h_f1")
    svm = {name: scores(name, CONTROLS) for name in ONTOLOGIES}
    show("Gene Ontology, 20% of the features, linear SVM: AU(PRC) / H-F1", svm, "auprc", "h_f1")


if __name__ == "__main__":
    main()
