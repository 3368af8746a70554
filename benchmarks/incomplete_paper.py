"""The paper's comparison on corel5k-sift: `python -m benchmarks.incomplete_paper CELLS.jsonl [METHOD…]`.

It takes about a quarter of an hour. Each cell is added to the file as it finishes; a second run carries on from there.
"""

import json
import sys
from pathlib import Path

import pandas as pd

from benchmarks.common import files, print_table
from mlcore import read_dataset
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.incomplete.methods import FAMILY, METRICS, PAPER
from mlcore.analysis.method import run_trial
from mlcore.evaluation.significance import paired_difference


def read_cells(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def run(path: Path, kinds: list[str]) -> None:
    dataset = read_dataset(files("multilabel/corel5k-sift"), hierarchy=False)
    problem = FAMILY.problem(dataset, Analysis(evaluation=PAPER.evaluation))
    done = {(cell["method"], cell["fold"]) for cell in read_cells(path)}
    for fold, split in enumerate(problem.splits):
        for method in PAPER.methods:
            if (method.title, fold) not in done and (not kinds or method.key.partition(",")[0] in kinds):
                cell = {"method": method.title, "fold": fold} | run_trial(problem, method, split).metrics
                with path.open("a") as file:
                    print(json.dumps(cell), file=file)


def summarise(path: Path) -> None:
    cells = pd.DataFrame(read_cells(path))
    cells[["method", "labels"]] = cells["method"].str.split(", ", expand=True)
    for key in ("micro_f1", "macro_f1", "new_ap", "hidden_ap", "hidden_f1"):
        rows = []
        for labels, part in cells.dropna(subset=key).groupby("labels"):
            folds = part.pivot(index="fold", columns="method", values=key)
            row = {"Labels": labels} | {name: f"{folds[name].mean():.3f} ± {folds[name].std():.3f}" for name in folds}
            if "ILDLR" in folds and folds.shape[1] > 1:
                rival = folds.mean().drop("ILDLR").idxmax()
                verdict = paired_difference(folds["ILDLR"], folds[rival]).verdict
                row["ILDLR against the best other"] = f"{verdict} ({rival})"
            rows.append(row)
        print_table(METRICS[key].title, rows)


if __name__ == "__main__":
    run(Path(sys.argv[1]), sys.argv[2:])
    summarise(Path(sys.argv[1]))
