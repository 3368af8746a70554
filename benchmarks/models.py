"""Stored models and the Predict page: `python -m benchmarks.models [--quick] [loading] [streaming] [typing]`."""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline, make_union

from benchmarks.common import best_time, files, in_fresh_process, print_table
from benchmarks.learner_tasks import TEXTS, task
from mlcore import load_model, read_dataset, train_model
from mlcore.cli import main as labelweave

QUICK = "--quick" in sys.argv
TYPED = ("a murder in a small town", "a comedian takes the stage", "a documentary about whales", "two friends in love")
# From the key that submits the text until the frame after the chart of probabilities has changed.
ANSWER = """() => {
    const chart = () => JSON.stringify(document.querySelector(".st-key-chart-probabilities .js-plotly-plot").data[0].x);
    const before = chart();
    window.answered = new Promise(done => document.addEventListener("keydown", async () => {
        const start = performance.now();
        do await new Promise(requestAnimationFrame); while (chart() === before);
        done(performance.now() - start);
    }, {once: true, capture: true}));
}"""


def cpu_seconds(work: Callable[[], Any]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def text_model(name: str, folder: Path) -> Path:
    if not (path := folder / f"{name}.lwmodel").exists():
        data, table = task(name), folder / f"{name}.parquet"
        train = data.splits[0][0]
        tags = [[f"tag {j}" for j in np.flatnonzero(row)] for row in data.Y[train]]
        data.features.iloc[train].assign(tags=tags).to_parquet(table, index=False)
        train_model(read_dataset(table, labels=["tags"]), "micro_f1").save(path)
    return path


def loading(folder: Path) -> None:
    """How fast a linear pipeline predicts does not depend on its weights, so the peers' are barely fitted."""
    lines = []
    for name in TEXTS[:1] if QUICK else TEXTS:
        data, path = task(name), text_model(name, folder)
        (train, test), model = data.splits[0], load_model(path)
        new, texts = data.features.iloc[test], data.texts(test)
        ours = cpu_seconds(partial(model.predict, new))
        line = {
            "Data": name,
            "File (MB)": path.stat().st_size / 1e6,
            "Loading (s)": best_time(partial(load_model, path), most=3),
            "Texts a CPU-second": len(test) / ours,
        }
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
        characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
        for peer, vectorizer in (("the same features", make_union(words, characters)), ("words alone", words)):
            pipeline = make_pipeline(vectorizer, RidgeClassifier(solver="lsqr", max_iter=1))
            pipeline.fit(data.texts(train), data.Y[train])
            line[f"× scikit-learn, {peer}"] = cpu_seconds(partial(pipeline.predict, texts)) / ours
        lines.append(line)
    print_table("Loading a model, and labelling short texts", lines)


def classes(rows: int, seed: int) -> pd.DataFrame:
    """2,000 classes in three levels, and 40 columns of numbers."""
    centres, rng = np.random.default_rng(0).normal(size=(3, 1890, 40)), np.random.default_rng(seed)
    leaf = rng.permutation(rows) % 1890
    X = centres[0, leaf % 10] + centres[1, leaf % 100] + centres[2, leaf] + rng.normal(size=(rows, 40))
    return pd.DataFrame(X.round(3)).add_prefix("x").assign(category=[f"a{k % 10}/b{k % 100}/c{k}" for k in leaf])


def timed_command(*words: Any) -> tuple[float, float]:
    start = time.perf_counter()
    assert labelweave(list(map(str, words))) == 0
    return time.perf_counter() - start, time.process_time()


def streaming(folder: Path) -> None:
    scale, tree = 10 if QUICK else 1, folder / "classes.lwmodel"
    texts = task("goemotions").features.sample(1_000_000 // scale, replace=True, random_state=0)
    texts.to_csv(folder / "texts.csv", index=False)
    classes(100_000 // scale, 1).drop(columns="category").to_csv(folder / "rows.csv", index=False)
    classes(6000, 2).to_csv(folder / "classes.csv", index=False)
    in_fresh_process(timed_command, "train", folder / "classes.csv", "--labels", "category", "--out", tree)
    lines, out = [], folder / "labels.csv"
    for title, model, new in (
        (f"{len(texts):,} texts, 28 labels", text_model("goemotions", folder), "texts.csv"),
        (f"{100_000 // scale:,} rows, {len(load_model(tree).labels):,} classes", tree, "rows.csv"),
    ):
        (seconds, cpu), peak = in_fresh_process(timed_command, "predict", model, folder / new, "--out", out)
        written = out.stat().st_size / 1e6
        lines.append({"New rows": title, "Peak (MB)": peak, "Seconds": seconds, "CPU": cpu, "Written (MB)": written})
    print_table("labelweave predict with a stored model", lines)


def typing(folder: Path) -> None:
    from tests.browser import driver

    with driver.serve() as (url, _), driver.chromium() as browser:
        page = driver.new_visitor(browser, url)
        driver.visit(page)
        driver.upload(page, *files("text/netflix"))
        driver.go_to(page, "Predict")
        times = []
        for text in 3 * TYPED:
            page.locator("textarea").first.fill(text)
            page.evaluate(ANSWER)
            page.keyboard.press("Control+Enter")
            times.append(page.evaluate("window.answered"))
            driver.settle(page)
    print_table(
        "From a typed row to its labels",
        [{"Data": "netflix", "Median (ms)": np.median(times), "Slowest (ms)": float(max(times))}],
    )


def main() -> None:
    parts = {part.__name__: part for part in (loading, streaming, typing)}
    with tempfile.TemporaryDirectory() as folder:
        for name in [word for word in sys.argv[1:] if word != "--quick"] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
