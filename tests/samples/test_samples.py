import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.multioutput import ClassifierChain

from mlcore import DataError, load_sample, read_dataset
from mlcore.evaluation.metrics import example_accuracy
from mlcore.runtime.paths import app_folder
from mlcore.samples.catalogue import SAMPLES
from mlcore.samples.planted import TRUE_ORDER, planted_chain

FILES = app_folder() / "sample_data"


@pytest.mark.parametrize("key", SAMPLES)
def test_each_sample_is_as_described(key):
    sample, ds = SAMPLES[key], load_sample(key)
    assert (ds.hierarchy is not None) == sample.hierarchical
    assert ds.row_names.is_unique and ds.labels.positives.min() > 0
    assert ds.hierarchy or f"{ds.n_rows:,}" in sample.about


def test_the_debian_tags_match_a_plain_parse():
    tags = pd.read_csv(FILES / "debian.csv.gz")["tags"]
    ds = load_sample("debian")
    assert ds.Y.sum().to_dict() == tags.str.get_dummies("|").sum().to_dict()
    assert list(ds.labels.unlabelled) == list(tags.isna()) and ds.features.shape[1] == 300


def test_the_descriptions_are_text_and_their_tags_match_a_plain_parse():
    table, ds = pd.read_csv(FILES / "debian_text.csv.gz"), load_sample("debian_text")
    assert ds.Y.sum().to_dict() == table["tags"].str.get_dummies(", ").sum().to_dict() and len(ds.labels.names) == 29
    assert ds.table["description"].tolist() == table["description"].tolist() and ds.kinds["description"].name == "text"
    assert ds.labels.unlabelled.mean() == pytest.approx(1 / 3, abs=0.03)


def test_yeast_matches_the_benchmark_file(shared):
    ours, theirs = load_sample("yeast"), read_dataset(shared / "multilabel" / "yeast")
    assert np.allclose(ours.X, theirs.X) and ours.Y.equals(theirs.Y)


def test_the_planted_file_is_what_the_generator_makes():
    read, made = read_dataset(FILES / "planted_chain.csv"), planted_chain()
    assert np.allclose(read.X, made.X) and read.Y.equals(made.Y)


@pytest.mark.parametrize("seed", range(3))
def test_on_planted_data_scikit_learns_chain_wins_only_in_the_true_order(seed):
    ds = planted_chain(3000, seed=seed)
    X, Y = ds.X, ds.Y[list(TRUE_ORDER)].to_numpy()
    models = [ClassifierChain(RidgeClassifier(), order=order) for order in ([0, 1, 2, 3, 4], [4, 3, 2, 1, 0])]
    true, backwards, apart = (
        example_accuracy(Y[500:], model.fit(X[:500], Y[:500]).predict(X[500:]))
        for model in (*models, RidgeClassifier())
    )
    assert true > apart + 0.03 and apart > backwards


def test_an_unknown_sample_is_refused_with_the_choices():
    with pytest.raises(DataError, match="debian, debian_text, yeast"):
        load_sample("iris")
