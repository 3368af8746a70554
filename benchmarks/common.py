"""What the benchmarks share: the public datasets, a stopwatch and Markdown tables."""

import multiprocessing
import os
import time
import tracemalloc
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from mlcore import Dataset, read_dataset

DATA = Path(os.environ.get("LABELWEAVE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def files(folder: str) -> list[Path]:
    """The files of a benchmark set such as "multilabel/yeast", training rows first."""
    if not (DATA / folder).is_dir():
        raise SystemExit(f"{DATA / folder} is missing. Set LABELWEAVE_DATA to the folder of benchmark sets.")
    return sorted((DATA / folder).iterdir(), key=lambda path: ("test" in path.name.lower(), path.name))


def load(folder: str) -> Dataset:
    return read_dataset(files(folder))


def timed(work: Callable[[], Any], budget: float = 1.0, most: int = 50) -> tuple[float, Any]:
    """The shortest of up to `most` runs, in seconds, and the result. No run starts after `budget` seconds."""
    times: list[float] = []
    while len(times) < most and sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def best_time(work: Callable[[], Any], budget: float = 1.0, most: int = 50) -> float:
    return timed(work, budget, most)[0]


def print_table(title: str, rows: Iterable[dict[str, Any]] | pd.DataFrame) -> None:
    """Print rows as a Markdown table, numbers to three significant digits."""
    frame = pd.DataFrame(rows)
    lines = [list(frame.columns), ["---"] * frame.shape[1], *frame.itertuples(index=False)]
    print(f"\n### {title}\n")
    print("\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines), flush=True)


def _cell(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return "" if value != value else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def traced_megabytes(work: Callable[[], Any]) -> float:
    """The peak that `tracemalloc` sees during `work`."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def in_fresh_process(work: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    """The result of `work(*args)` and the peak megabytes of the process that ran it, interpreter and data included."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, *args).result()


def _with_peak(work: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    result = work(*args)
    # Linux only. `getrusage` would report the parent's peak if that were higher.
    return result, int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
