import networkx as nx
import numpy as np
import pytest
import xlsxwriter

from mlcore import DataError
from mlcore.data.hierarchy import close_upward, from_edges, from_paths
from mlcore.data.labels import Labels
from tests.reading.files import GENES, mat, read, tags_of, written

TAGS = "x,tags\n.1,d\n.2,b\n.3,c\n"
DIAMOND = {("r", "b"), ("r", "c"), ("b", "d"), ("c", "d")}


def test_ragged_levels_keep_two_others_apart():
    text = "x,Family,Genus,Species\n.1,A,Other,s\n.2,B,Other,\n.3,A,G,t\n.4,A,,\n.5,a,G,u\n"
    ds = read(text)
    assert tags_of(ds) == [{"A", "A > Other", "s"}, {"B", "B > Other"}, {"A", "G", "t"}, {"A"}, {"A", "G", "u"}]
    assert nx.is_arborescence(ds.hierarchy)
    assert read(text, levels=False).hierarchy is None


def test_a_merged_cell_holds_for_each_of_its_rows():
    def write(buffer):
        with xlsxwriter.Workbook(buffer) as book:
            sheet = book.add_worksheet()
            for i, row in enumerate([["x", "Family", "Genus"], [0.1, "", "g"], [0.2, "", "h"], [0.3, "B", "i"]]):
                sheet.write_row(i, 0, row)
            sheet.merge_range("B2:B3", "A")

    assert tags_of(read({"a.xlsx": written(write)})) == [{"A", "g"}, {"A", "h"}, {"B", "i"}]


@pytest.mark.parametrize("separator", ["/", " > ", "::"])
def test_paths_in_cells_and_in_names(separator):
    a, b, c = (separator.join(path) for path in (["a", "Other"], ["b", "Other"], ["a", "x", "y"]))
    expected = [{"a", a}, {"b", b, "a", a}, {"a", f"a{separator}x", c}]
    for text in (f"x,tags\n.1,{a}\n.2,{b}|{a}\n.3,{c}\n", f"x,{a},{b},{c}\n.1,1,0,0\n.2,1,1,0\n.3,0,0,1\n"):
        ds = read(text)
        assert tags_of(ds) == expected
        assert ds.hierarchy.nodes[a]["name"] == "Other"
        assert set(read(text, path_separator="").labels.names) == {a, b, c}


def test_a_comma_inside_a_path_is_part_of_the_name():
    ds = read('x,sale,new,category\n.1,yes,no,"Home > Pots, Pans"\n.2,no,no,Home > Bath\n')
    assert ds.labels.names == ("Home", "Home > Bath", "Home > Pots, Pans")
    assert tags_of(read('x,tags\n.1,"a/b, a/c"\n.2,a/b\n'))[0] == {"a", "a/b", "a/c"}


def test_tcp_ip_is_one_name():
    assert read("x,tags\n.1,TCP/IP|linux\n.2,dns\n").hierarchy is None
    ds = read("x,tags\n.1,net/TCP/IP\n.2,net/dns\n", whole_names=("TCP/IP",))
    assert ds.labels.names == ("net", "net/dns", "net/TCP/IP")


@pytest.mark.parametrize(
    "edges",
    [
        "parent,child\nr,b\nr,c\nb,d\nc,d\n",
        "id,name,parent_id\nr,All,\nb,Bee,r\nc,Sea,r\nd,Dee,b\nd,Dee,c\n",
        "Parent,Child\nr,b\nR,c\nB ,d\nc.,d\n",
        "r\tb\nr\tc\nb\td\nc\td\n",
    ],
)
def test_a_class_under_two_parents_is_one_class(edges):
    ds = read({"a.csv": TAGS, "h.txt": edges})
    assert (set(ds.hierarchy.edges), ds.hierarchy.graph["root"]) == (DIAMOND, "r")
    assert tags_of(ds) == [{"b", "c", "d"}, {"b"}, {"c"}]


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.arff": "@relation a\n@attribute x real\n@attribute c hierarchical b/d,root/b,root/c,c/d\n"
            "@data\n1,d\n2,b\n3,c"
        },
        {
            "a.arff": "@relation a\n@attribute b {0,1}\n@attribute c {0,1}\n@attribute d {0,1}\n"
            "@data\n0,0,1\n1,0,0\n0,1,0",
            "a.xml": '<labels><label name="b"><label name="d"/></label>'
            '<label name="c"><label name="d"/></label></labels>',
        },
    ],
)
def test_a_diamond_in_arff(files):
    assert tags_of(read(files)) == [{"b", "c", "d"}, {"b"}, {"c"}]


def test_matlab_trees_do_not_wrap_at_255():
    tree = np.array([[255, 1]] * 253 + [[1, 2], [0, 0]], np.uint8)
    ds = read({"a.mat": mat(data_array=[[0.5, 254], [0.6, 2]], tree=tree)})
    assert (tags_of(ds), len(ds.labels.names)) == ([{"1", "254"}, {"2"}], 254)


def test_a_cycle_is_named():
    with pytest.raises(DataError, match=r"h\.csv has a cycle: b → d → c → b"):
        read({"a.csv": TAGS, "h.csv": "parent,child\nr,b\nb,d\nd,c\nc,b\n"})


def test_labels_outside_the_hierarchy_are_listed_and_can_be_dropped():
    files = {"a.csv": TAGS, "h.csv": "parent,child\nr,b\nb,d\n"}
    kept = read(files)
    assert kept.hierarchy.has_edge("r", "c")
    assert [d.option for d in kept.schema.decisions if d.doubt and "“c”" in d.text] == ["outside"]
    assert read(files, outside="drop").labels.names == ("b", "d")


def test_expression_table_with_gaf_and_ontology():
    ds = read(GENES)
    full = {"GO:1", "GO:2", "GO:3", "GO:4"}
    assert dict(zip(ds.row_names, tags_of(ds), strict=True)) == {
        "S1": full,
        "SYM2": {"GO:1", "GO:3"},
        "ORF3": full,
        "S4": None,
        "shared": None,
    }
    assert set(ds.labels.names) == full
    assert set(ds.hierarchy.pred["GO:4"]) == {"GO:2", "GO:3"}
    assert (ds.hierarchy.nodes["GO:4"]["name"], ds.feature_names) == ("cell growth", ["0", "10"])


def test_from_paths_leaves_a_class_called_root_alone():
    graph = from_paths(["root/a", "b"])
    assert set(graph[graph.graph["root"]]) == {"root", "b"}


@pytest.mark.parametrize("seed", range(10))
def test_closing_agrees_with_the_rule_cell_by_cell(seed):
    rng = np.random.default_rng(seed)
    nodes = list("abcdefgh")
    graph = from_edges([(p, c) for i, p in enumerate(nodes) for c in nodes[i + 1 :] if rng.random() < 0.3], nodes)
    given = list(rng.permutation(nodes)[:6])
    Y = rng.choice([0, 1, np.nan], (30, 6), p=[0.4, 0.15, 0.45])
    Y[:, 0] = np.nan_to_num(Y[:, 0])
    closed = close_upward(Labels.of(Y, given), graph).frame()
    for i, row in enumerate(Y):
        cells = dict(zip(given, row, strict=True))
        below = {node: {node} | nx.descendants(graph, node) for node in nodes}
        on = {node for node in nodes if any(cells.get(other) == 1 for other in below[node])}
        off = {other for node in given if cells[node] == 0 and node not in on for other in below[node]}
        maybe = set(given) - on - off
        np.testing.assert_array_equal(
            closed.iloc[i], [1 if n in on else np.nan if below[n] & maybe else 0 for n in nodes]
        )


def ontology(*terms, header=""):
    return f"format-version: 1.2\n{header}\n" + "".join(f"\n[Term]\nid: {term}\n" for term in terms)


PROCESS, FUNCTION = "GO:0008150", "GO:0003674"
GO = ontology(
    PROCESS,
    FUNCTION,
    f"GO:10\nname: a\\, b \\! c\nis_a: {PROCESS}",
    "GO:11\nis_a: GO:10",
    "GO:12\nis_a: GO:11",
    f"GO:20\nis_a: {FUNCTION}\nrelationship: part_of GO:10",
    f'GO:21\nname: idle\nsynonym: "at rest" EXACT []\nis_a: {FUNCTION}',
)
ANNOTATED = {
    "genes.csv": "gene,t\nA,.1\nB,.2\nC,.3\n",
    "annotations.txt": "! checked on Monday\n!gaf-version: 2.0\n"
    + "".join(
        f"DB\t{key}\t{symbol}\t\t{term}\tref\t{evidence}\t\t{aspect}\t\t\tgene\ttaxon:1\t2020\tDB\n"
        for key, symbol, term, evidence, aspect in [
            ("1", "A", "GO:12", "IDA", "P"),
            ("2", "A", "GO:20", "IEA", "F"),
            ("3", "B", "GO:20", "IDA", "F"),
            ("3", "B", PROCESS, "ND", "P"),
            ("4", "C", "GO:20", "IDA", "F"),
        ]
    ),
    "go.obo": GO,
}


def test_aspects_stay_apart_and_are_unknown_without_evidence():
    ds = read(ANNOTATED)
    np.testing.assert_array_equal(ds.Y[["GO:10", "GO:20"]], [[1, 1], [np.nan, 1], [0, 1]])
    np.testing.assert_array_equal(read(ANNOTATED, drop_evidence=("IEA",)).Y["GO:20"], [np.nan, 1, 1])
    assert ds.hierarchy.nodes["GO:10"]["name"] == "a, b ! c"
    assert ds.hierarchy.graph["unused"] == {"GO:21": ("idle", "at rest")}
    assert read(GENES).hierarchy.nodes["GO:3"]["aliases"] == ("GO:30",)


def test_a_slim_is_mapped_up_to_and_needs_the_full_ontology():
    slim = {"few.obo": ontology(PROCESS, f"GO:11\nis_a: {PROCESS}", FUNCTION, header="ontology: go/subsets/few")}
    ds = read(ANNOTATED | slim)
    np.testing.assert_array_equal(ds.Y[[PROCESS, "GO:11", FUNCTION]], [[1, 1, 1], [np.nan, np.nan, 1], [0, 0, 1]])
    assert (len(ds.labels.names), list(ds.hierarchy.pred["GO:11"])) == (3, [PROCESS])
    with pytest.raises(DataError, match="needs the full ontology"):
        read({name: text for name, text in (ANNOTATED | slim).items() if name != "go.obo"})
