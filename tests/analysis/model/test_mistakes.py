"""The numbers and sentences about labels, mix-ups and slices, on predictions that are written by hand or drawn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from mlcore import Dataset
from mlcore.analysis.model import findings, labels
from mlcore.analysis.model.mix_ups import mix_ups, mixed_up_rows
from mlcore.analysis.model.predictions import Predictions
from mlcore.analysis.model.review import Review
from mlcore.analysis.model.slices import candidate_slices, chances_of_being_worse, holm, weak_slices
from mlcore.analysis.model.thresholds import with_thresholds
from mlcore.analysis.problem import Problem
from mlcore.data.labels import Labels
from mlcore.runtime.digest import digest


def predicted(truth, chances, features=None, groups=None):
    truth, chances = np.array(truth, float), np.array(chances, np.float32)
    rows = np.arange(len(truth))
    features = pd.DataFrame({"x": rows}) if features is None else features
    data = Dataset(
        "d", features, Labels.of(truth, "abcdef"[: truth.shape[1]]), pd.Index(rows.astype(str)), groups=groups
    )
    return Predictions(Problem(data, rows, rows[:0]), rows, chances > 0.5, chances, digest(truth, chances))


def reviewed(found):
    table = labels.label_table(found, labels.average_precisions(found.problem.dataset, found))
    return Review(None, "accuracy", (), found, found, table)


def drawn(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    chances = rng.random((rows, 3))
    truth = (rng.random((rows, 3)) < chances).astype(float)
    truth[::9, 1] = np.nan
    return predicted(truth, chances)


def test_each_labels_scores_are_scikit_learns_on_its_known_cells():
    found = drawn()
    table = reviewed(found).labels
    for j, name in enumerate("abc"):
        known = ~np.isnan(found.truth[:, j])
        truth, on = found.truth[known, j], found.on[known, j]
        expected = [truth.sum(), metrics.f1_score(truth, on), metrics.precision_score(truth, on)]
        expected += [
            metrics.recall_score(truth, on),
            metrics.average_precision_score(truth, found.probabilities[known, j]),
        ]
        assert list(table.loc[name].iloc[:5]) == pytest.approx(expected)


@pytest.mark.parametrize("percent", [1, 60, 80, 90])
def test_asking_for_a_precision_reaches_it_with_the_most_rows_found(percent):
    found = drawn(1)
    curve = labels.threshold_curve(found, 1)
    value = labels.threshold_for_precision(curve, percent)
    after = with_thresholds(found, (("b", value),))
    counts = labels.counts(after, 1)
    assert counts.precision >= percent / 100 and counts.found == curve.loc[value, "Found"]
    truth, chances = found.truth[:, 1], found.probabilities[:, 1]
    tried = [((chances >= t) & (truth == 1), (chances >= t) & (truth == 0)) for t in np.arange(1001) / 1000]
    assert counts.found == max(hit.sum() for hit, bad in tried if 100 * hit.sum() >= percent * (hit | bad).sum())
    assert (after.on[:, [0, 2]] == found.on[:, [0, 2]]).all()


def test_a_precision_that_rests_on_a_few_rows_is_not_offered():
    found = predicted([[1]] * 4 + [[0]] * 20, np.linspace(0.99, 0.1, 24)[:, None])
    assert labels.threshold_for_precision(labels.threshold_curve(found, 0), 90) is None
    assert labels.threshold_for_precision(labels.threshold_curve(found, 0), 80) is not None


def test_the_worst_rows_are_the_surest_mistakes_and_never_unknown_cells():
    found = predicted(
        [[0, 1], [0, 1], [np.nan, 1], [1, 1], [1, 1], [1, 1]], np.c_[[0.6, 0.9, 0.99, 0.4, 0.1, 0.8], [1] * 6]
    )
    assert list(labels.worst_rows(found, 0, True)[0]) == [1, 0] and list(labels.worst_rows(found, 0, False)[0]) == [
        4,
        3,
    ]
    assert (
        findings.one_label("a", labels.counts(found, 0))
        == "The model finds 1 of the 3 rows with “a”, with 2 false alarms."
    )


@pytest.mark.parametrize(
    ("truth", "chances", "sentence"),
    [
        ([[1, 0, 1], [1, 1, 1]], [[0, 0, 1], [0, 0, 1]], "2 of 3 labels are never found: “a”, “b”."),
        ([[1, 0], [0, 1]], [[1, 0], [0, 0]], "1 of 2 labels is never found: “b”."),
        ([[1, 0], [1, 0]], [[1, 1], [1, 0]], "Every label that occurs has an F1 of 1.00."),
        ([[1, 1], [1, 1]], [[1, 1], [1, 0]], "F1 runs from 0.67 for “b” to 1.00 for “a”."),
        ([[0], [0]], [[1], [0]], "No label is on in any scored row."),
    ],
)
def test_the_sentence_about_all_labels(truth, chances, sentence):
    assert findings.every_label(reviewed(predicted(truth, chances))) == sentence


def test_a_mix_up_is_a_miss_and_a_false_alarm_in_one_row():
    truth = [[1, 0, 0], [1, 0, 0], [1, 1, 0], [0, 0, 1], [1, np.nan, 0]]
    found = predicted(truth, [[0.4, 0.6, 0], [0, 1, 0], [0, 1, 0], [1, 0, 0], [0, 1, 0]])
    assert mix_ups(found).counts.to_dict("index") == {"a": {"b": 2, "a": 0}, "c": {"b": 0, "a": 1}}
    assert findings.mix_ups(mix_ups(found)) == "The commonest mix-up is “b” given where “a” is missed, in 2 rows."
    assert list(mixed_up_rows(found, 0, 1)) == [1, 0]
    assert findings.mix_ups(mix_ups(predicted([[1, 0]], [[0, 1]]))).startswith("No two labels")
    assert findings.mix_ups(mix_ups(predicted([[1, 0]], [[0, 0]]))).startswith("No row has")


@pytest.mark.parametrize("share_right", [0.08, 0.5, 0.95])
@pytest.mark.parametrize("grouped", [False, True])
def test_slices_of_pure_chance_are_called_worse_one_time_in_twenty_at_most(share_right, grouped):
    rng, alarms, naive = np.random.default_rng(0), 0, 0
    for _ in range(120):
        codes = np.repeat(np.arange(100), rng.geometric(0.2, 100)) if grouped else np.arange(400)
        right = (rng.random(codes.max() + 1) < share_right)[codes].astype(float)
        slices = [(rng.random(codes.max() + 1) < size)[codes] for size in rng.uniform(0.08, 0.5, 25)]
        alarms += holm(chances_of_being_worse(right, slices, codes if grouped else None)).any()
        naive += grouped and holm(chances_of_being_worse(right, slices, None)).any()
    assert alarms <= 9
    assert naive > 40 or not grouped


@pytest.mark.parametrize("goal", ["exact_match", "hamming_loss", "macro_f1"])
def test_a_planted_slice_is_found_and_its_sentence_holds(goal):
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(600, 20))).add_prefix("n")
    features["region"] = pd.Categorical(rng.choice(["north", "south", "east", "west"], 600))
    right = rng.random(600) < np.where(features["region"] == "east", 0.5, 0.85)
    found = weak_slices(predicted(np.ones((600, 1)), right[:, None], features), goal)
    east = (features["region"] == "east").to_numpy()
    inside, outside = (abs((goal == "hamming_loss") - right[side].mean()) for side in (east, ~east))
    said = findings.slices(found, False)
    assert said.startswith("Of 84 slices tried, 1 is clearly worse. The clearest is where region is east: ")
    assert said.endswith(f"is {inside:.3f} on those {east.sum()} rows, and {outside:.3f} on the others.")
    assert set(found.rows[0]) == set(np.flatnonzero(east)) and not right[found.rows[0][0]]


def test_each_slice_holds_the_rows_that_its_name_says():
    features = pd.DataFrame(
        {
            "age": [1, 2, 3, 4, 5, 6, 7, 8, np.nan],
            "flag": [0] * 8 + [1],
            "note": pd.Series(["a" * n for n in (1, 1, 1, 5, 5, 9, 9, 9, 9)], dtype="str"),
            "day": pd.date_range("2024-01-01", periods=9),
        }
    )
    data = predicted(np.ones((9, 1)), np.ones((9, 1)), features).problem.dataset
    found = {name: list(np.flatnonzero(inside)) for name, inside in candidate_slices(data, np.arange(9))}
    assert (found["age is 3 to 4"], found["age is blank"], found["flag is 1"]) == ([2, 3], [8], [8])
    assert found["note has 5 characters"] == [3, 4] and found["day is 2024-01-08 to 2024-01-09"] == [7, 8]
    few = weak_slices(predicted(np.ones((9, 1)), np.ones((9, 1)), features), "accuracy")
    assert findings.slices(few, False).endswith("none could be tested.")
