"""The public files, against the counts of an independent parse."""

import arff
import networkx as nx
import numpy as np
import pytest

from mlcore import DataError, read_dataset
from tests.reading.files import dense

COUNTS = {  # rows (or train, valid, test), features, labels, positives
    "multilabel/emotions": (593, 72, 6, 1108),
    "multilabel/yeast": (2417, 103, 14, 10241),
    "multilabel/enron": (1702, 1001, 53, 5750),
    "multilabel/cal500": (502, 68, 174, 13074),
    "multilabel/corel5k/Corel5k-sparse.arff": (5000, 499, 374, 17610),
    "multilabel/scene": ((1211, 0, 1196), 294, 6, 2585),
    "multilabel/genbase": (662, 1185, 27, 829),
    "multilabel/bibtex": (7395, 1836, 159, 17762),
    "multilabel/slashdot": (3782, 1079, 22, 4466),
    "multilabel/corel5k-sift": ((4500, 0, 499), 1000, 260, 21693 + 2502),
    "hierarchical/dd": ((3020, 0, 605), 473, 31, 7250),
    "hierarchical/clef": ((8368, 0, 939), 80, 87, 23508),
    "hierarchical/f194": (1420, 473, 201, 2840),
    "hierarchical/eisen_go": ((1055, 528, 835), 79, 3573, 91985),
    "hierarchical/derisi_go": ((1605, 842, 1272), 63, 4119, 130155),
    "hierarchical/cellcycle_go": ((1625, 848, 1278), 77, 4125, 130946),
    "hierarchical/gasch1_go": ((1631, 846, 1281), 173, 4125, 131080),
    "hierarchical/eisen_fun": ((1058, 529, 837), 79, 461, 22302),
    "hierarchical/cellcycle_fun": ((1628, 848, 1281), 77, 499, 32903),
    "hierarchical/imclef07a": ((10000, 0, 1006), 80, 96, 33018),
    "multilabel/birds": ((322, 0, 323), 260, 19, 654),
    "text/goemotions": ((43410, 5426, 5427), 1, 28, 63812),
    "text/cooking": ((12404, 3000, 0), 1, 736, 35542),
    "text/netflix": (8807, 10, 42, 19323),
    "formats/meka": (592, 71, 6, 1107),
    "formats/mulan/hierarchical-train.arff": (800, 82, 364, 5704),
    "formats/mulan/sparseDataSet-test.arff formats/mulan/sparseDataSet-train.arff": ((154, 0, 61), 499, 6, 330),
    "formats/mat": (593, 72, 6, 1108),
    "formats/libsvm": ((1500, 0, 917), 103, 14, 10241),
    "formats/xc": (2515, 1836, 159, 6078),
    "formats/arff/iris.arff": (150, 4, 3, 150),
    "formats/arff/test5.arff": (3, 4, 3, 3),
    "formats/arff/quoted_nominal.arff": (6, 1, 1, 2),
    "formats/arff/quoted_nominal_spaces.arff": (6, 1, 1, 2),
    "tables/anuran": (7195, 22, 22, 21585),
}


@pytest.mark.parametrize("paths", COUNTS)
def test_counts(shared, paths):
    ds = read_dataset([shared / path for path in paths.split()])
    rows = ds.n_rows if ds.split is None else tuple((ds.split == part).sum() for part in ("train", "valid", "test"))
    assert (rows, ds.features.shape[1], len(ds.labels.names), ds.labels.positives.sum()) == COUNTS[paths]
    assert not ds.labels.unlabelled.any()
    if ds.hierarchy is not None:
        assert [node for node in ds.hierarchy if node != ds.hierarchy.graph["root"]] == list(ds.labels.names)


@pytest.mark.parametrize("name", ["emotions", "enron"])
def test_every_cell_agrees_with_liac_arff(shared, name):
    path = shared / "multilabel" / name / f"{name}.arff"
    ds = read_dataset(path)
    np.testing.assert_array_equal(np.hstack([dense(ds.X), ds.Y]), np.array(arff.loads(path.read_text())["data"], float))


def test_escapes_agree_with_liac_arff(shared):
    path = shared / "formats/arff/issue69.arff"
    assert read_dataset(path).table.to_numpy().tolist() == [row[:3] for row in arff.loads(path.read_text())["data"]]


def test_corel5k_sift_without_its_hierarchy(shared):
    ds = read_dataset(shared / "multilabel/corel5k-sift", hierarchy=False)
    assert (ds.labels.positives.sum(), ds.labels.names[:2], ds.hierarchy) == (16979, ("city", "mountain"), None)


def test_yeast_genes_have_no_terms_from_another_aspect_and_unknown_ones_without_data(shared):
    ds = read_dataset(shared / "hierarchical/go_yeast", empty_rows="none")
    function, process = (ds.labels.names.index(top) for top in ("GO:0003674", "GO:0008150"))
    assert not nx.descendants(ds.hierarchy, "GO:0003674") & nx.descendants(ds.hierarchy, "GO:0008150")
    # Of these, 804 and 350 go by their current names, and the rest by those of reading frames that were merged.
    assert (4031 - ds.labels.known[[function, process]]).tolist() == [812, 353]


def test_recordings_are_groups_and_proteins_are_row_names(shared):
    assert len(set(read_dataset(shared / "tables/anuran").groups)) == 60
    assert read_dataset(shared / "multilabel/genbase").row_names[0] == "O00060"


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("formats/arff/missing.arff", "no column that looks like labels"),
        ("formats/arff/test7.arff", "no column that looks like labels"),
        *((f"formats/workbooks/base.{kind}", "sheet|one row|no rows") for kind in ("ods", "xls", "xlsb")),
        ("formats/arff/nodata.arff", "no rows"),
        ("formats/arff/test9.arff", "line 3.*RELATIONAL"),
        ("formats/obo/taxrank.obo", "61 classes with 60 links, but no rows"),
        ("formats/obo/brenda-subset.obo", "no rows"),
    ],
)
def test_files_without_a_labelled_table_are_refused(shared, path, reason):
    with pytest.raises(DataError, match=reason):
        read_dataset(shared / path)
