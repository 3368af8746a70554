"""Counts, search and what marks a class."""

import gzip
from collections import defaultdict

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlcore import read_dataset
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.hierarchy.findings import classes
from mlcore.analysis.hierarchy.index import explored_problem, hierarchy_index
from mlcore.analysis.hierarchy.marks import marks
from mlcore.data.hierarchy import from_edges, from_paths
from mlcore.figures.hierarchy.features import marks_chart
from mlcore.figures.hierarchy.map import hierarchy_map
from tests.analysis.hierarchy import made

TREE = nx.DiGraph({"root": ["a", "b", "empty"], "a": ["a1", "a2"], "b": ["only"]})
ROWS = [["a1"], ["a2"], ["only"]] * 100


def said(problem, node):
    index, found = hierarchy_index(problem.dataset), marks(problem, node)
    return classes.marked(index, found), classes.marked_within(index, found)


def test_a_mark_follows_the_mean_where_the_weight_has_the_other_sign():
    rng = np.random.default_rng(0)
    own, shared = np.arange(300) % 3 == 0, rng.normal(size=300)
    features = pd.DataFrame({"strong": shared - 4 * own, "weak": shared - own + rng.normal(0, 0.1, 300)})
    assert np.linalg.lstsq(features - features.mean(), own, rcond=None)[0][1] > 0
    assert said(made.problem(TREE, ROWS, features), "a1") == (
        "“a1” (100 rows) is marked by low “strong” and “weak”, compared with all other rows.",
        "Compared with the 100 other rows of “a”, it has low “strong” and “weak”.",
    )


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_means_are_over_all_rows_and_known_values(form):
    rng = np.random.default_rng(0)
    kind = np.arange(300) % 3
    X = np.column_stack([rng.normal(size=300) + 2 * (kind == 2), rng.random(300) < np.where(kind == 2, 0.1, 0.7)])
    X[rng.random(X.shape) < 0.1] = np.nan
    ds = made.dataset(TREE, ROWS, X)
    if form is not np.asarray:
        ds = type(ds)(ds.name, form(X), ds.labels, ds.row_names, ("x0", "x1"), ds.hierarchy)
    problem = explored_problem(ds, made.QUICK)
    [contrast] = marks(problem, "only").contrasts
    expected = (np.nanmean(X[kind == 2], axis=0) - np.nanmean(X[kind < 2], axis=0)) / np.nanstd(X, axis=0)
    assert len(problem.held_back) and contrast.rows == 100
    np.testing.assert_allclose(contrast.table.loc[["x0", "x1"], "difference"], expected)
    assert "“only” (100 rows) is marked by high “x0”, and less frequent “x1”" in said(problem, "only")[0]
    assert len(marks_chart(marks(problem, "a1"), hierarchy_index(ds), "").figure.data) == 2


def test_classes_with_no_row_one_row_or_every_row():
    problem = made.problem(TREE, [["a1"], *[["a2"]] * 29], np.ones((30, 2)))
    assert said(problem, "empty") == ("“empty” is in the hierarchy, but no row has it.", "")
    assert said(problem, "a") == ("“a” (30 rows) holds every labelled row, so nothing can mark it.", "")
    assert said(problem, "a1") == ("“a1” (1 row) has no mark beyond chance.", "")


def test_few_groups_are_named_as_the_reason_for_no_mark():
    problem = made.problem(TREE, ROWS, groups=np.arange(300) % 6)
    assert "no mark beyond chance, with only 2 groups of rows to go on. Its largest" in said(problem, "a1")[0]


def test_classes_of_one_name_stay_apart_and_ids_are_searchable():
    tree = hierarchy_index(made.dataset(from_paths(["a/Other", "b/Other", "b/x"]), [["a/Other"], ["b/x"]]))
    assert [tree.titles[node] for node in ("a/Other", "b/Other", "b/x")] == ["a/Other", "b/Other", "x"]
    terms = from_edges([("GO:1", "GO:2")], titles={"GO:1": "transport", "GO:2": "ion transport"})
    index = hierarchy_index(made.dataset(terms, [["GO:2"]]))
    assert index.searchable["GO:2"] == "ion transport (GO:2)"
    assert list(index.search("TRANS").classes) == ["GO:1", "GO:2"]
    assert {*index.search("transport ion").classes, *index.search("go:2").classes, *index.search("go2").classes} == {
        "GO:2"
    }


@pytest.mark.parametrize(
    ("query", "found", "words"),
    [
        ("carriage", ["GO:1"], "1 class matches the search. “carriage” is another name for “transport”."),
        ("GO:77", ["GO:2"], "1 class matches the search. “GO:77” is another name for “ion transport”."),
        ("ion", ["GO:2"], "ion (GO:3) is in the ontology, but no row has it. 1 class matches the search."),
        ("light use", [], "photosynthesis (GO:4) is in the ontology, but no row has it."),
        ("photo", [], "1 term of the ontology matches, but no row has it: “photosynthesis (GO:4)”."),
        ("zeppelin", [], "No class matches the search."),
    ],
)
def test_search_takes_synonyms_and_knows_terms_without_rows(query, found, words):
    terms = from_edges([("GO:1", "GO:2")], titles={"GO:1": "transport", "GO:2": "ion transport"})
    nx.set_node_attributes(terms, {"GO:1": ("carriage",), "GO:2": ("GO:77",)}, "aliases")
    terms.graph["unused"] = {"GO:3": ("ion",), "GO:4": ("photosynthesis", "light use")}
    index = hierarchy_index(made.dataset(terms, [["GO:2"], ["GO:1"]]))
    assert list(index.search(query).classes) == found
    assert classes.search(index, index.search(query)) == words


@pytest.mark.parametrize("n_parents", [1, 3])
def test_a_large_hierarchy_is_drawn_only_around_the_chosen_class(n_parents):
    rng = np.random.default_rng(0)
    graph = nx.DiGraph(
        [("root", "n0")] + [(f"n{p}", f"n{i}") for i in range(1, 1500) for p in rng.integers(i, size=n_parents)]
    )
    index = hierarchy_index(made.dataset(graph, [[f"n{i}"] for i in range(0, 1500, 50)]))
    for node in ["root", "n0", "n7", "n400", "n1499"]:
        shown = set(hierarchy_map(index, node).table.index)
        assert {index.searchable[near] for near in [node, *graph.pred[node]]} <= shown
        assert len(shown) < 200


def genes_by_term(folder):
    """The genes with expression values under each term, straight from the three files."""
    links, aspect, current = [], {}, {}
    for stanza in gzip.decompress((folder / "go.obo.gz").read_bytes()).decode().split("\n[Term]\n")[1:]:
        fields = defaultdict(list)
        for line in stanza.split("\n\n")[0].splitlines():
            key, _, value = line.replace("relationship: part_of", "is_a:").partition(": ")
            fields[key].append(value.split(" ")[0])
        [term] = fields["id"]
        current |= dict.fromkeys([term, *fields["alt_id"]], fields["replaced_by"] if fields["is_obsolete"] else [term])
        aspect[term] = fields["namespace"]
        links += [(term, parent) for parent in [term, *fields["is_a"]]]
    graph = nx.DiGraph(link for link in links if aspect[link[0]] == aspect[link[1]])
    measured, terms = set(pd.read_csv(folder / "spellman_genes.csv.gz").iloc[:, 0]), defaultdict(set)
    lines = gzip.decompress((folder / "gene_association.sgd.gz").read_bytes()).decode().splitlines()
    for cells in (line.split("\t") for line in lines if line[0] != "!"):
        if "NOT" not in cells[3] and cells[6] != "ND":
            for term in current.get(cells[4], ()):
                terms[term] |= measured & {cells[2], *cells[10].split("|")}
    genes = defaultdict(set)
    for term, own in terms.items():
        for above in {term, *nx.descendants(graph, term)}:
            genes[above] |= own
    return {term: own for term, own in genes.items() if own}


def test_counts_are_those_of_the_annotation_file(shared):
    folder = shared / "hierarchical" / "go_yeast"
    problem = explored_problem(read_dataset(folder), Analysis())
    index, genes = hierarchy_index(problem.dataset), genes_by_term(folder)
    assert len(problem.held_back) and min(index.rows.values()) > 0
    assert {term: index.rows[term] for term in genes} == {term: len(own) for term, own in genes.items()}
    replication = next(iter(index.search("DNA replication").classes))
    assert said(problem, replication)[0].startswith(f"“DNA replication” ({len(genes['GO:0006260'])} rows) is marked by")
