import pytest

from mlcore.analysis import study
from mlcore.analysis.benchmark.settings import BenchmarkSettings
from mlcore.data.errors import DataError
from mlcore.ui.session import Session
from tests.export.examples import upload
from tests.pages.harness import open_page, settle, words


def visit_on(**settings):
    session = Session()
    for seed in range(2):
        session.adopt(upload(session.token, seed=seed))
    chosen = BenchmarkSettings(**{"datasets": list(session.works)} | settings)
    session.work.analysis = session.work.analysis.replace(benchmark=chosen).changed("evaluation.folds", 2)
    return session


def test_one_method_failing_leaves_the_others_ranked(monkeypatch):
    evaluate = study.evaluate

    def refuse_gcc(problem, method, split):
        if method.key == "gcc":
            raise DataError("Too large.")
        return evaluate(problem, method, split)

    monkeypatch.setattr(study, "evaluate", refuse_gcc)
    session = visit_on(methods=["gcc", "ncc", "br"])
    for tab in ("Scores by dataset", "Time against score", "The tests", "Every fold"):
        session.work.analysis = session.work.analysis.replace(tabs={"benchmark": tab})
        app = open_page("benchmark", session)
        assert "over 2 datasets" in words(app) and "GCC failed on days. Too large." in words(app)
    assert app.dataframe[0].value.loc["NCC"].str.contains("±").all()


@pytest.mark.parametrize(("family", "datasets"), [("incomplete", None), ("hierarchy", ["planted_tree", "planted_dag"])])
def test_the_other_families(family, datasets):
    session = visit_on(family=family, **({"datasets": datasets} if datasets else {}))
    session.work.analysis = session.work.analysis.changed("evaluation.max_rows", 150)
    said = words(open_page("benchmark", session))
    assert "over 2 datasets" in said and "failed" not in said


def test_a_preset_waits_to_be_started():
    app = open_page("benchmark", visit_on(paper=True))
    assert not app.dataframe
    assert len(settle(app.button(key="start:Benchmark").click().run()).dataframe[0].value) == 6


def test_only_a_preset_that_was_run_counts_as_a_use_of_the_held_back_rows():
    session = Session(current="planted_chain")
    session.work.analysis = session.work.analysis.changed("benchmark.datasets", ["planted_chain"])
    open_page("benchmark", session)
    session.work.analysis = session.work.analysis.changed("benchmark.paper", True).changed("evaluation.seed", 9)
    app = open_page("benchmark", session)
    assert session.work.analysis.held_back.uses == 0 and "counts as a use" in words(app)
    settle(settle(app.button(key="start:Benchmark").click().run()))
    assert session.work.analysis.held_back.uses == 1


def test_nothing_chosen():
    assert "Choose at least one" in words(open_page("benchmark", visit_on(datasets=[])))
