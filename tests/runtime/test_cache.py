import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlcore.runtime import cache
from mlcore.runtime.digest import digest
from mlcore.runtime.memory import budget
from mlcore.runtime.threads import thread_stream
from mlcore.samples.planted import planted_chain


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_array])
def test_one_changed_cell_changes_the_digest(form):
    rng = np.random.default_rng(0)
    values = rng.random((3000, 174))
    seen = {digest(form(values)), digest(form(values.copy()))}
    for _ in range(10):
        values[rng.integers(3000), rng.integers(174)] += 1
        seen.add(digest(form(values)))
    assert len(seen) == 11


def test_values_that_look_alike_differ():
    alike = [("ab", "c"), ("a", "bc"), (("a",), "bc"), (1,), ("1",), (np.zeros((2, 3)),), (np.zeros((3, 2)),)]
    assert len({digest(*parts) for parts in alike}) == len(alike)


def test_a_result_is_computed_once_for_many_threads():
    calls, all_asking = [], threading.Barrier(8)

    @cache.memo
    def work(x):
        calls.append(x)
        return np.linalg.svd(np.ones((200, 200)))

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: (all_asking.wait(), work(1))[1], range(8)))
    assert calls == [1]
    assert all(result is results[0] for result in results)


def test_visitors_never_share_a_result_and_can_be_forgotten():
    @cache.memo
    def work(dataset):
        return object()

    first, second = (replace(planted_chain(), owner=owner) for owner in "ab")
    results = work(first), work(second)
    cache.forget("a")
    assert results[0] is not results[1]
    assert work(first) is not results[0]
    assert work(second) is results[1]


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(budget, "chosen", 80_000_000)

    @cache.memo
    def large(i):
        return {"cells": np.empty(budget.results // 4, np.uint8)}

    results = [large(i) for i in range(5)]
    assert large(4) is results[4]
    assert large(0) is not results[0]
    cache.forget()


def test_a_failure_keeps_everything_made_from_it_out_of_the_cache():
    failing, calls = {1}, []

    @cache.memo
    def cell(i):
        calls.append(i)
        if i in failing:
            cache.do_not_keep()
        return i not in failing

    @cache.memo
    def study():
        return dict(thread_stream(cell, range(2)))

    assert study() == {0: True, 1: False}
    failing.clear()
    assert study() == {0: True, 1: True} and study() is study()
    assert sorted(calls) == [0, 1, 1]


def test_a_result_is_not_charged_for_the_dataset_that_it_refers_to():
    dataset = planted_chain()
    dataset = replace(dataset, features=pd.DataFrame(np.zeros((dataset.n_rows, 2000))))

    @cache.memo
    def referring(dataset):
        return [dataset.features, np.zeros(100_000)]

    referring(dataset)
    assert 800_000 <= cache.lookup(cache.call_key(referring, (dataset,), {})).size < 801_000
