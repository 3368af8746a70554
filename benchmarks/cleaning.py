"""Finding planted mistakes beside cleanlab: `python -m benchmarks.cleaning`, which needs the `bench` extra.

`--quick` times one case of each set, in under two minutes. `--peer FOLDER` keeps cleanlab's results between runs.
`--rows` compares labelling rows in the queue's order with labelling them at random.
`--tags` checks the chances on short texts with hundreds of tags. `--keys` times the page in Chromium.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import gmean

from benchmarks.cleaning_data import SETS, cleanlab_search, cleanlab_suspicion, matrices, planted
from benchmarks.common import load, print_table
from mlcore.analysis.cleaning.audit import uncertainty
from mlcore.evaluation.calibration import fit_calibration
from mlcore.evaluation.metrics import flat_score, pooled_average_precision
from mlcore.evaluation.thresholds import tune_threshold
from mlcore.features.scaling import Preprocess
from mlcore.incomplete.label_errors import label_errors, quick_learner
from mlcore.learners.catalogue import fit_learner
from tests.browser.driver import chromium, new_visitor, serve, visit

CASES = {
    "5% of the 1s dropped and as many added": ("flips", 0.05),
    "15% of the 1s dropped and as many added": ("flips", 0.15),
    "20% of the 1s dropped and none added": ("drops", 0.2),
    "10% of the 1s swapped for the most similar label": ("swaps", 0.1),
}
LABELLED, ADDED, TESTED, POOL, DRAWS = 1000, 500, 2000, 10_000, 5
PRESS = """key => new Promise(done => {
    const deck = document.querySelector('.lw-deck'), before = deck.dataset.entry, start = performance.now();
    const moved = () => deck.dataset.entry && deck.dataset.entry !== before;
    const check = () => moved() ? done(performance.now() - start) : requestAnimationFrame(check);
    document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
    requestAnimationFrame(check);
})"""


def peer(name: str, kind: str, rate: float, noisy: np.ndarray, folder: Path | None) -> tuple[np.ndarray, float]:
    kept = folder / f"{name}-{kind}-{rate}.npz" if folder else None
    if kept and kept.exists():
        with np.load(kept) as saved:
            return saved["suspicion"], float(saved["seconds"])
    suspicion, seconds = cleanlab_search(matrices(name)[0], noisy)
    if kept:
        np.savez(kept, suspicion=suspicion, seconds=seconds)
    return suspicion, seconds


def mistakes(name: str, kind: str, rate: float, folder: Path | None, quick: bool) -> dict[str, Any]:
    X, Y = matrices(name)
    noisy = planted(Y, kind, rate)
    wrong, start = noisy != Y, time.process_time()
    chances = label_errors(X, noisy)
    seconds = time.process_time() - start
    suspicion, peer_seconds = peer(name, kind, rate, noisy, folder)
    ours, theirs = (pooled_average_precision(wrong, scores) for scores in (chances, suspicion))
    row = {"Data": name, "Ours": ours, "cleanlab": theirs, "Ratio": ours / theirs}
    if not quick:
        prepared = Preprocess().fit_transform(X)
        scores = np.asarray(fit_learner(quick_learner(prepared, noisy), prepared, noisy).held_out)
        with_ours = cleanlab_suspicion(noisy, fit_calibration(noisy, scores).apply(scores))
        row["cleanlab on our probabilities"] = pooled_average_precision(wrong, with_ours)
        row["Expected ÷ planted"] = float(chances.sum() / wrong.sum())
    return row | {"Ours (CPU s)": seconds, "cleanlab (CPU s)": peer_seconds, "Speed-up": peer_seconds / seconds}


def against_cleanlab(folder: Path | None, quick: bool) -> None:
    for title, (kind, rate) in list(CASES.items())[: 1 if quick else None]:
        rows = pd.DataFrame([mistakes(name, kind, rate, folder, quick) for name in SETS])
        means = {"Data": "Geometric mean", **{column: gmean(rows[column]) for column in ("Ratio", "Speed-up")}}
        print_table(f"Average precision with {title}", pd.concat([rows, pd.DataFrame([means])]))


def on_many_tags() -> None:
    dataset = load("text/cooking")
    Y = dataset.labels.dense()
    noisy = planted(Y, "flips", 0.05)
    chances, wrong = label_errors(dataset.X, noisy), noisy != Y
    doubted = (noisy == 1) & (chances > 0.5)
    row = {
        "Average precision": pooled_average_precision(wrong, chances),
        "Expected ÷ planted": float(chances.sum() / wrong.sum()),
        "Mean chance of the 1s above 0.5": float(chances[doubted].mean()),
        "Planted share of them": float(wrong[doubted].mean()),
    }
    print_table("cooking, with 5% of the 1s dropped and as many added", [row])


def after_labelling(name: str, seed: int) -> dict[str, float]:
    """Micro-F1 on test rows, once more rows are labelled in each order."""
    X, Y = matrices(name)
    X, order = sparse.csr_array(X), np.random.default_rng(seed).permutation(len(Y))
    labelled, test, pool = np.split(order[: LABELLED + TESTED + POOL], [LABELLED, LABELLED + TESTED])
    first = fit_learner("linear", X[labelled], Y[labelled])
    chances = fit_calibration(Y[labelled], np.asarray(first.held_out)).apply(first.model.predict(X[pool]))
    scores = {}
    for title, queue in {"Queue's order": pool[np.argsort(-uncertainty(chances))], "Random order": pool}.items():
        rows = np.r_[labelled, queue[:ADDED]]
        fit = fit_learner("linear", X[rows], Y[rows])
        on = tune_threshold(Y[rows], np.asarray(fit.held_out), None, "micro_f1").apply(fit.model.predict(X[test]))
        scores[title] = flat_score(Y[test], on, "micro_f1")
    return scores


def against_random_order() -> None:
    rows = []
    for name in ("netflix", "goemotions"):
        draws = pd.DataFrame([after_labelling(name, seed) for seed in range(DRAWS)])
        ahead = (draws["Queue's order"] > draws["Random order"]).sum()
        rows.append({"Data": name, **draws.mean(), "Draws in which the queue is ahead": f"{ahead} of {DRAWS}"})
    print_table(f"Micro-F1 after labelling {ADDED} rows on top of {LABELLED:,}", rows)


def key_to_next_entry() -> None:
    with serve() as (url, _), chromium() as browser:
        page, times = new_visitor(browser, url), []
        visit(page, "/clean_labels?data=yeast")
        for key in "ynsyu" * 6:
            times.append(page.evaluate(PRESS, key))
            page.wait_for_timeout(400)
    row = {"Median (ms)": float(np.median(times)), "Slowest (ms)": float(max(times))}
    print_table("From a key to the frame with the next entry, on yeast", [row])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--rows", action="store_true")
    parser.add_argument("--tags", action="store_true")
    parser.add_argument("--keys", action="store_true")
    parser.add_argument("--peer", type=Path)
    arguments = parser.parse_args()
    if arguments.keys:
        key_to_next_entry()
    elif arguments.tags:
        on_many_tags()
    elif arguments.rows:
        against_random_order()
    else:
        against_cleanlab(arguments.peer, arguments.quick)
