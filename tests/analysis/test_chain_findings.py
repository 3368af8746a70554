"""Each sentence at its edges: ties, zero, one and all."""

from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from mlcore import gcc_order
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import chance, orders, pairs, scoring
from mlcore.analysis.chains.comparison import GoalResult
from mlcore.analysis.chains.entries import BR
from mlcore.analysis.chains.findings import orders as order_findings
from mlcore.analysis.chains.findings import pairs as pair_findings
from mlcore.analysis.chains.findings import propagation as propagation_findings
from mlcore.analysis.chains.findings import scores as score_findings
from mlcore.analysis.chains.propagation import Propagation
from mlcore.analysis.chains.settings import Rule
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.problem import flat_problem
from mlcore.data.labels import Labels
from mlcore.evaluation.significance import Difference
from mlcore.export.graphs import chain_graphml, labels_graphml
from mlcore.export.sections.chains import sections
from mlcore.samples.planted import planted_chain

NAN = np.nan


def labelled(rows, names="abcdefghijklmn"):
    Y = np.array(rows, float)
    return planted_chain(len(Y)).with_labels(Labels.of(Y, list(names)[: Y.shape[1]]))


@pytest.mark.parametrize(
    ("rows", "measure", "said"),
    [
        ([[1, 1, 0], [1, 0, 0]], "joint", "“a” and “b” go together most often: both are on in 50.0% of the rows."),
        ([[1, 1, 1], [0, 0, 0]], "joint", "It is a tie with 2 other pairs."),
        ([[1, 1], [1, NAN]], "joint", "100.0% of the rows where both are known."),
        ([[1, 0], [0, 1]], "joint", "No two labels go together"),
        ([[1, 0], [0, 1]], "phi", "No two labels go together"),
        ([[1, 1]] + [[0, 0]] * 2999, "joint", "under 0.1%"),
        ([[1, 1]] * 2999 + [[1, 0]], "jaccard", "over 99.9% have both"),
        ([[1, 1], [1, 0]], "conditional", "than “a” with “b”: of the rows that have “b”, 100.0% do."),
    ],
)
def test_the_strongest_pair(rows, measure, said):
    assert said in pair_findings.strongest_pair(pairs.matrix(labelled(rows), measure, "frequency", "none", Rule()))


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([[1, 1], [0, 0], [0, 0]], "Both are on in 1 row of 3. If unrelated, fewer than 1 would be."),
        ([[1, 0], [1, 0]], "Both are on in 0 rows of 2. If unrelated, none would be."),
        ([[1, NAN], [NAN, 1]], "There is no row in which both labels are known."),
    ],
)
def test_one_pair(rows, said):
    assert pair_findings.one_pair(pairs.pair(labelled(rows), "a", "b")) == said


@pytest.mark.parametrize(
    ("rows", "said", "bars"),
    [
        (np.tri(20, 14, -6)[5:].tolist() + np.eye(14)[1:].tolist(), "No two of the 28 rows have the same set", 0),
        ([[1, 0]] * 3, "Every row has the same set of labels: “a”.", 1),
        ([[0, 0], [1, 1]] * 2, "is the empty set, in 50.0% of the rows. It is a tie with 1 other set.", 2),
    ],
)
def test_the_commonest_sets(rows, said, bars):
    sets = pairs.common_sets(labelled(rows))
    assert said in pair_findings.common_sets(sets) and len(sets.rows) == bars


def test_the_network_names_every_hub_and_none_where_all_are_alike():
    def said(rows):
        return pair_findings.network(pairs.network(labelled(rows), "joint", None))

    assert said([[1, 1]] * 2) == "1 link among all 2 labels."
    assert said([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1]]).endswith("“b”, “c” have the most (2).")


@pytest.mark.parametrize(
    ("rows", "position", "said"),
    [
        ([[1, 1], [0, 1]], 0, "There is one pair, so either label could go first. “b” does. It was a tie"),
        ([[1, 0, 0], [0, 1, 0]], 0, "No two labels go together"),
        ([[1, 0, 0], [0, 1, 0]], 1, "No label left goes with “a”"),
        ([[1, 1, 0], [0, 0, 1]], 0, "no other label there has a stronger link to a third. It was a tie"),
        ([[1, 1, 0], [0, 1, 1]], 0, "Several pairs are the strongest"),
        ([[1, 1, 0], [1, 1, 0], [0, 1, 1]], 0, "“b” goes first, for its stronger link to a third label."),
        ([[1, 1, 0], [1, 1, 0], [0, 1, 1]], 2, "“c” is the only label left."),
    ],
)
def test_why_a_label_comes_next(rows, position, said):
    assert said in order_findings.why_next(gcc_order(labelled(rows).labels), position)


def test_settling_claims_only_the_n_that_were_tried():
    def said(count):
        return order_findings.settling(orders.chains(labelled(np.ones((2, count))), "joint"), 3)

    assert said(13) == "NCC's order is the same for every n."
    assert said(14) == "NCC's order is the same for every n (tried up to 12)."


def test_a_typical_random_order_is_the_median_and_not_one_draw():
    problem, setup = flat_problem(planted_chain(), Analysis()), Setup(learner="ridge")
    random = chance.typical_orders(problem, setup)
    said = score_findings.sweep(scoring.n_sweep(problem, setup, "joint"), random)
    assert len(set(random.scores)) > 20 and f"random orders is {np.median(random.scores):.3f}," in said


def test_sentences_about_scores_when_nothing_differs():
    flat = chance.RandomOrders(np.full((50, 2), 0.5), "exact_match")
    assert "makes no difference to exact match" in score_findings.against_chance([0.5, 0.5], flat)
    mixed = chance.RandomOrders(np.array([[0.5, 0.5]] * 40 + [[0.4, 0.4]] * 10), "accuracy")
    assert score_findings.against_chance([0.5, 0.5], mixed).endswith("beats 10 of 50 tried and ties with 40.")
    assert score_findings.against_chance([0.3, 0.9], mixed).endswith("but the gap is not steady across the folds.")
    assert score_findings.label_gains(pd.Series([0.0, 0.0]), BR) == "Every label has the same F1 as with no chain."
    assert score_findings.label_gains(pd.Series([0.1, 0.0]), BR).endswith("1 label gained F1 and none lost.")
    same = pd.DataFrame(0.5, ["plain", "tuned"], ["low", "median", "high"])
    assert "neither" in score_findings.threshold_effect(chance.ThresholdEffect(same, same, "accuracy"))
    f1 = pd.DataFrame({"predicted": [0.5], "true": [0.502]})
    assert propagation_findings.cost(Propagation(f1, 0.5, 0.5001, "accuracy", [])).endswith("would still be 0.500.")


def test_a_lower_hamming_loss_counts_as_a_win():
    up, down = (0.02, 0.01, 0.03), (-0.02, -0.03, -0.01)
    gaps = {"exact_match": Difference(*up), "hamming_loss": Difference(*down, False), "macro_f1": Difference(*down)}
    said = score_findings.goals({goal: GoalResult(0, 0, gap) for goal, gap in gaps.items()})
    assert said.endswith("when the goal is exact match or Hamming loss, and loses when it is macro-F1.")


def test_a_report_says_how_many_of_the_labels_it_covers():
    dataset = planted_chain(60)
    analysis = Analysis(top_labels=2).changed("chains.scoring.learner", "ridge")
    found = sections(dataset, analysis, rows=False)
    assert len(found) > 5 and all(section.finding.endswith("covers 2 of the 5 labels.") for section in found)


@pytest.mark.parametrize("graphml", [chain_graphml, labels_graphml])
def test_graphml_ids_are_name_tokens_and_names_are_kept_as_labels(graphml):
    dataset, names = planted_chain(30), ("two words", "a/b", "<c>", "d\x01", "é & f")
    problem = flat_problem(dataset.with_labels(replace(dataset.labels, names=names)), Analysis())
    root = ElementTree.parse(BytesIO(graphml(problem, Analysis()))).getroot()
    label = root.find("{*}key[@attr.name='label']").get("id")
    nodes = {node.get("id"): node.find(f"{{*}}data[@key='{label}']").text for node in root.iterfind(".//{*}node")}
    assert all(id.isalnum() for id in nodes) and set(nodes.values()) == {*names[:3], r"d\x01", names[4]}
