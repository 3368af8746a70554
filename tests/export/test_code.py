import io
from dataclasses import replace

import networkx as nx
import pytest

from mlcore import ChainClassifier, ncc_order
from mlcore.analysis.export.labelling import choose_model
from mlcore.analysis.problem import flat_problem
from mlcore.analysis.work import sample_work
from mlcore.export.code import order_code, reproducing_code
from mlcore.export.graphs import chain_graphml, labels_graphml
from mlcore.export.saved import save
from mlcore.runtime.cache import forget
from mlcore.ui.session import Session
from tests.export.examples import LABELS, decided, upload
from tests.pages.harness import open_page


def run(code):
    names = {}
    exec(code, names)
    return names


def named(file):
    graph = nx.read_graphml(file)
    return nx.relabel_nodes(graph, dict(graph.nodes(data="label")))


def test_the_code_on_the_export_page_gives_the_chain_order_pages_numbers(tmp_path, monkeypatch):
    work = decided(upload("someone"))
    work.analysis = work.analysis.changed("export.model", "ncc").replace(tabs={"export": "Python"})
    session = Session()
    session.adopt(work)
    shown = {metric.label: metric.value for metric in open_page("chain_order", session).metric}
    export = open_page("export", session)
    (tmp_path / "days.csv").write_bytes(work.sources[0].content)
    (tmp_path / "days.labelweave").write_bytes(save(work))
    monkeypatch.chdir(tmp_path)
    accuracy = run(export.code[0].value)["scores"]["accuracy"].iloc[0]
    assert f"{accuracy:.3f}" == shown["NCC"]
    assert "day-003" not in export.code[0].value


@pytest.mark.parametrize(("sample", "name"), [("planted_chain", "ildlr"), ("planted_tree", "topdown-all")])
def test_the_code_of_the_other_families_trains_the_same_model(sample, name):
    work = sample_work(sample)
    work.analysis = work.analysis.changed("evaluation.max_rows", 150).changed("evaluation.folds", 2)
    model = choose_model(work.dataset, work.analysis, name)
    expected = model.method.fit(model.problem, model.problem.labelled).label(work.dataset.features[:5])[1]
    forget()
    assert run(reproducing_code(work, model))["label_scores"] == pytest.approx(expected)


def test_the_script_prints_every_score_within_80_columns(capsys):
    work = sample_work("planted_chain")
    scores = run(reproducing_code(work, choose_model(work.dataset, work.analysis, "ncc")))["scores"]
    table = capsys.readouterr().out.splitlines()[: len(scores.columns) + 1]
    assert [line.split() for line in table[1:]] == [[key, f"{value:.3f}"] for key, value in scores.iloc[0].items()]
    assert max(map(len, table)) <= 80


def test_scikit_learn_runs_the_exported_order_as_we_do():
    dataset, order = upload().dataset, (*LABELS[1:], LABELS[0])
    names = run(order_code(order, dataset.labels.names))
    theirs = names["chain"].fit(dataset.X, dataset.Y[names["columns"]]).predict(dataset.X)
    assert (theirs == ChainClassifier("ridge", order, None).fit(dataset.X, dataset.Y).predict(dataset.X)).all()


def test_the_graphs_read_back():
    work = decided(upload())
    problem = flat_problem(work.dataset, work.analysis)
    for title, order in [(None, LABELS[::-1]), ("ncc", ncc_order(work.dataset.Y, 3).names)]:
        chain = named(io.BytesIO(chain_graphml(problem, work.analysis.changed("export.order", title))))
        assert list(nx.topological_sort(chain)) == list(order)
    graph = named(io.BytesIO(labels_graphml(problem, work.analysis)))
    assert dict(graph.nodes(data="rows")) == work.dataset.Y.sum().to_dict()
    first, second, weight = next(iter(graph.edges(data="weight")))
    assert weight == pytest.approx((work.dataset.Y[first] * work.dataset.Y[second]).mean())


def test_a_control_character_in_a_name_leaves_valid_xml():
    work = upload()
    dataset = replace(work.dataset, labels=replace(work.dataset.labels, names=("a\x01", *LABELS[1:])))
    content = chain_graphml(flat_problem(dataset, work.analysis), work.analysis)
    assert "a\\x01" in named(io.BytesIO(content))
