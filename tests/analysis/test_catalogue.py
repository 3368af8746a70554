import numpy as np
import pandas as pd
import pytest

from mlcore import load_sample
from mlcore.analysis import catalogue
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.benchmark.settings import BenchmarkSettings
from mlcore.analysis.chains.methods import FAMILY
from mlcore.analysis.method import Method
from mlcore.analysis.problem import flat_problem
from mlcore.analysis.study import run_study
from mlcore.cli import main
from mlcore.learners.estimator import MultiLabelClassifier, Prediction
from mlcore.runtime.paths import app_folder
from mlcore.ui.session import Session
from tests.pages.harness import open_page


class FirstLabelOnly(MultiLabelClassifier):
    def _fit(self, X, labels, groups):
        self.scores_ = np.eye(labels.shape[1])[0]

    def _predict(self, X):
        scores = np.tile(self.scores_, (X.shape[0], 1))
        return Prediction(scores > 0.5, scores)


TOY = Method(FAMILY, "toy", "Toy method", lambda *_: FirstLabelOnly())


@pytest.fixture
def toy():
    catalogue.register(TOY)
    yield TOY
    catalogue.METHODS.remove(TOY)


def test_a_registered_method_is_benchmarked(toy):
    session = Session(current="planted_chain")
    chosen = BenchmarkSettings(datasets=["planted_chain"], methods=["br", "toy"], metric="hamming_loss")
    session.work.analysis = session.work.analysis.replace(benchmark=chosen)
    problem = flat_problem(session.work.dataset, session.work.analysis)
    wrong = np.mean([(problem.Y(test) != np.eye(5)[0]).mean() for _, test in problem.splits])
    assert open_page("benchmark", session).dataframe[0].value.loc["Toy method"].iloc[0].startswith(f"{wrong:.3f}")


def test_a_registered_method_labels_rows_on_the_command_line(toy, tmp_path):
    data = str(app_folder() / "sample_data" / "planted_chain.csv")
    assert main(["predict", data, data, "--model", "toy", "--out", str(tmp_path / "labels.csv")]) == 0
    first = load_sample("planted_chain").labels.names[0]
    assert set(pd.read_csv(tmp_path / "labels.csv")["predicted labels"]) == {first}


def test_a_key_is_taken_once(toy):
    with pytest.raises(ValueError, match="already has a method 'toy'"):
        catalogue.register(toy)


def test_a_failed_cell_is_tried_again():
    shortages = [MemoryError()]

    def build(*_):
        if shortages:
            raise shortages.pop()
        return FirstLabelOnly()

    arguments = [flat_problem(load_sample("planted_chain"), Analysis())], [Method(FAMILY, "flaky", "Flaky", build)]
    assert len(run_study(*arguments).failures) == 1
    assert run_study(*arguments).failures.empty
