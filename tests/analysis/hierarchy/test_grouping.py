from dataclasses import replace

import numpy as np
import pandas as pd

from mlcore import Dataset
from mlcore.analysis.hierarchy import grouping
from mlcore.analysis.hierarchy.findings import classes
from mlcore.analysis.hierarchy.index import explored_problem, hierarchy_index
from mlcore.analysis.hierarchy.marks import marks
from mlcore.analysis.hierarchy.settings import LabelGroup
from mlcore.data.labels import Labels
from mlcore.export.sections.hierarchy import sections
from tests.analysis.hierarchy.made import QUICK

NAMES = ["rain", "cloud", "wind", "goal", "match", "group 1"]


def flat(n_rows=400):
    """Weather labels go together, as do those of sport, and the last goes with neither."""
    rng = np.random.default_rng(0)
    topics = rng.random((n_rows, 2)) < [0.5, 0.3]
    Y = np.column_stack([topics[:, [0, 0, 0, 1, 1]] & (rng.random((n_rows, 5)) < 0.7), np.zeros(n_rows)])
    features = pd.DataFrame({"wet": topics[:, 0] + rng.normal(0, 0.5, n_rows), "noise": rng.random(n_rows)})
    return Dataset("flat", features, Labels.of(pd.DataFrame(Y, columns=NAMES)), features.index.astype(str))


def members(analysis, ds):
    index = hierarchy_index(explored_problem(ds, analysis).dataset)
    return {index.titles[node]: set(index.graph.succ[node]) for node in index.groups}


def test_labels_that_go_together_form_groups_that_hold_their_rows():
    ds = flat()
    problem = explored_problem(ds, QUICK)
    index = hierarchy_index(problem.dataset)
    assert list(members(QUICK, ds).values()) == [{"rain", "cloud", "wind"}, {"goal", "match"}]
    weather = index.parent("rain")
    assert index.parent("group 1") == index.root and weather != "group 1"
    assert index.rows[weather] == ds.Y[NAMES[:3]].any(axis=1).sum()
    assert "high “wet”" in classes.marked(index, marks(problem, weather))
    assert "Derived tree" in sections(ds, QUICK, False)[0].finding


def test_held_back_rows_have_no_say_in_the_groups():
    ds = flat()
    Y = ds.Y
    Y.loc[explored_problem(ds, QUICK).held_back] = [1, 0, 0, 0, 0, 1]
    other = replace(ds, labels=Labels.of(Y))
    assert list(members(QUICK, other).values()) == list(members(QUICK, ds).values())
    assert "group 1" in grouping.derive_groups(other.labels)[0].labels


def test_labels_that_never_meet_stay_at_the_top():
    ds = replace(flat(), labels=Labels.of(pd.DataFrame(np.eye(6)[np.arange(400) % 6], columns=NAMES)))
    assert "no groups" in classes.derived(hierarchy_index(explored_problem(ds, QUICK).dataset), edited=False)


def test_renaming_and_regrouping():
    ds = flat()
    groups = grouping.renamed(grouping.derive_groups(ds.labels), 1, " Weather ")
    groups = grouping.moved(groups, ["wind", "goal"], grouping.unused_number(groups))
    groups = grouping.moved(groups, ["match"], None)
    found = members(QUICK.changed("hierarchy.groups", groups), ds)
    assert found == {"Weather": {"rain", "cloud"}, "wind + goal": {"wind", "goal"}}


def test_stored_groups_fit_a_dataset_whose_labels_changed():
    stored = [("rain", "gone"), ("rain", "goal"), ("gone too",)]
    groups = tuple(LabelGroup(number=k, name="rain", labels=labels) for k, labels in enumerate(stored, 1))
    assert list(members(QUICK.changed("hierarchy.groups", groups), flat()).values()) == [{"rain"}, {"goal"}]
