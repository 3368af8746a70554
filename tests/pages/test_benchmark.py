import pytest

from mlcore.analysis.benchmark.settings import BenchmarkSettings
from mlcore.analysis.chains.methods import ChainMethod
from mlcore.data.errors import DataError
from mlcore.ui.visit import Visit
from tests.export.examples import upload
from tests.pages.harness import open_page, settle, words


def visit_on(**settings):
    visit = Visit()
    for seed in range(2):
        visit.adopt(upload(visit.token, seed=seed))
    chosen = BenchmarkSettings(**{"datasets": list(visit.works)} | settings)
    visit.work.analysis = visit.work.analysis.but(benchmark=chosen).changed("evaluation.folds", 2)
    return visit


def test_one_method_failing_leaves_the_others_ranked(monkeypatch):
    evaluate = ChainMethod.evaluate

    def refuse_gcc(method, *rows):
        if method.kind == "gcc":
            raise DataError("Too large.")
        return evaluate(method, *rows)

    monkeypatch.setattr(ChainMethod, "evaluate", refuse_gcc)
    visit = visit_on(methods=["gcc", "ncc", "br"])
    for tab in ("Scores by dataset", "Time against score", "The tests", "Every fold"):
        visit.work.analysis = visit.work.analysis.but(tabs={"benchmark": tab})
        app = open_page("benchmark", visit)
        assert "over 2 datasets" in words(app) and "GCC failed on days. Too large." in words(app)
    assert app.dataframe[0].value.loc["NCC"].str.contains("±").all()


@pytest.mark.parametrize(("family", "datasets"), [("incomplete", None), ("hierarchy", ["planted_tree", "planted_dag"])])
def test_the_other_families(family, datasets):
    visit = visit_on(family=family, **({"datasets": datasets} if datasets else {}))
    visit.work.analysis = visit.work.analysis.changed("evaluation.max_rows", 150)
    said = words(open_page("benchmark", visit))
    assert "over 2 datasets" in said and "failed" not in said


def test_a_preset_waits_to_be_started():
    app = open_page("benchmark", visit_on(paper=True))
    assert not app.dataframe
    assert len(settle(app.button(key="start:Benchmark").click().run()).dataframe[0].value) == 6


def test_nothing_chosen():
    assert "Choose at least one" in words(open_page("benchmark", visit_on(datasets=[])))
