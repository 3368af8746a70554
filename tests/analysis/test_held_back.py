from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlcore.analysis import held_back
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.problem import flat_problem
from mlcore.analysis.row_keys import renamed
from mlcore.samples.planted import planted_chain

DATASET = planted_chain(400)
STORED = held_back.with_stored_rows(Analysis(), DATASET)
ROWS = set(flat_problem(DATASET, Analysis()).held_back)


def rows(dataset, analysis):
    return set(flat_problem(dataset, analysis).held_back)


def test_storing_changes_nothing_and_survives_json():
    assert len(ROWS) == 80 and rows(DATASET, Analysis.model_validate_json(STORED.model_dump_json())) == ROWS


def test_rows_stay_held_back_under_other_names():
    other = replace(DATASET, row_names=pd.Index([f"id {name}" for name in DATASET.row_names]))
    assert len(rows(other, Analysis()) & ROWS) < 40
    assert rows(other, renamed(STORED, row=lambda name: f"id {name}")) == ROWS


def test_another_share_keeps_as_many_as_it_can():
    fewer, more = (rows(DATASET, STORED.changed("evaluation.held_back", share)) for share in (0.1, 0.3))
    assert fewer < ROWS < more and (len(fewer), len(more)) == (40, 120)


def test_new_groups_are_never_split_and_keep_the_most_held_back_ones():
    groups = np.arange(400) // 2
    held = sorted(rows(replace(DATASET, groups=groups), STORED))
    assert len(held) == 80 and (np.bincount(groups[held])[groups[held]] == 2).all()
    assert set(groups[held]) <= set(groups[sorted(ROWS)])


def test_added_rows_give_their_share_and_move_no_other_row():
    first = DATASET.select(np.arange(300))
    before = held_back.with_stored_rows(Analysis(), first)
    after = rows(DATASET, held_back.with_stored_rows(before, DATASET, added=np.arange(400) >= 300))
    assert {row for row in after if row < 300} == rows(first, before) and len(after) == 80


def test_each_different_result_counts_once_for_any_visitor():
    analysis, problem = Analysis(), flat_problem(DATASET, Analysis())
    for what in "a", "b", "a":
        analysis = held_back.with_use(analysis, held_back.use_key(analysis, problem, what))
    theirs = flat_problem(replace(DATASET, owner="another visitor"), analysis)
    assert analysis.held_back.uses == 2 and held_back.was_used(analysis, theirs, "b")
    assert not held_back.was_used(analysis, problem, "c")


@pytest.mark.parametrize(("uses", "said"), [(0, "not been used yet"), (1, "used once"), (2, "used 2 times")])
def test_version_1_counts_move_to_the_analysis(uses, said):
    analysis = Analysis(chains={"confirmations": uses, "confirmed": "a digest", "rule": {"n": 3}})
    assert said in held_back.uses_in_words(analysis.replace(label="rain")) and analysis.chains.rule.n == 3
