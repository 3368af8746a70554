"""A damaged or crafted file gives a DataError that names it, or else is a model that works."""

import copy
import io
import json
import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest

from mlcore import DataError
from mlcore.analysis.export.labelling import choose_model
from mlcore.data import limits
from mlcore.reading.new_rows import read_new_rows
from mlcore.stored.file import read_model
from mlcore.stored.model import stored_model
from tests.stored.examples import OWN_THRESHOLDS, dataset, few_trees, tickets  # noqa: F401


def members_of(name, paths=False):
    chosen = choose_model(dataset(paths, rows=30), OWN_THRESHOLDS, name)
    content = stored_model(chosen, "accuracy", OWN_THRESHOLDS.model.thresholds, {}, measured=False).to_bytes()
    with zipfile.ZipFile(io.BytesIO(content)) as opened:
        return {member: opened.read(member) for member in opened.namelist()}


def zipped(members, method=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as opened:
        for name, content in members.items():
            opened.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return buffer.getvalue()


def load(content):
    return read_model(io.BytesIO(content), "m.lwmodel")


def npy(array, **settings):
    buffer = io.BytesIO()
    np.save(buffer, array, **settings)
    return buffer.getvalue()


def places(value):
    """Every container in a JSON value with each of its keys, but only the first of a list of strings."""
    items = value.items() if isinstance(value, dict) else enumerate(value[:3]) if isinstance(value, list) else ()
    for key, item in items:
        yield value, key
        yield from places(item)


@pytest.fixture(scope="module")
def forest():
    return members_of("forest+ncc")


@pytest.mark.parametrize(
    ("name", "paths"), [("forest+ncc", False), ("kernel_ridge", True), ("topdown", True), ("ildlr", False)]
)
def test_any_changed_field_or_position_is_refused_or_harmless(name, paths):
    members, rng, refused = members_of(name, paths), np.random.default_rng(0), 0
    document = json.loads(members["model.json"])
    features = read_new_rows(tickets(4, seed=1), load(zipped(members))[1]).features
    values = [None, -1, 0, 1, 2**30, 1e300, "forest", [], {}, True, [2**30, 2**30]]
    for turn in range(90):
        changed = members | {"model.json": copy.deepcopy(document)}
        if turn % 3:
            every = list(places(changed["model.json"]["model"]))
            container, key = every[rng.integers(len(every))]
            container[key] = values[rng.integers(len(values))]
        else:
            member = rng.choice([each for each in members if each.startswith("int")])
            flat = np.load(io.BytesIO(members[member]))
            flat[rng.integers(len(flat))] = rng.choice([-7, 0, 2**30])
            changed[member] = npy(flat)
        try:
            with np.errstate(all="ignore"):
                labeller = load(zipped(changed))[2]
                assert labeller.label(features)[0].shape == (4, len(labeller.labels))
        except DataError:
            refused += 1
    assert refused > 45


def test_a_tree_that_loops_is_refused(forest):
    part = json.loads(forest["model.json"])["model"]["predictor"]["links"]["model"]["model"]
    flat = np.load(io.BytesIO(forest["int32.npy"]))
    flat[[part["left"]["start"], part["right"]["start"]]] = 0
    with pytest.raises(DataError, match=r"predictor\.links\.model\.model: the fields of its forest do not fit"):
        load(zipped(forest | {"int32.npy": npy(flat)}))


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_pickle_is_never_opened(forest, tmp_path):
    trap = Touch(tmp_path / "ran")
    for content in (pickle.dumps(trap), zipped(forest | {"float64.npy": npy(np.array([trap]), allow_pickle=True)})):
        with pytest.raises(DataError, match=r"m\.lwmodel is damaged, or is no stored model"):
            load(content)
    assert not trap.path.exists()


def test_cut_flipped_and_foreign_files_are_refused(forest):
    whole = zipped(forest)
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 1
    nested = zipped(forest | {"model.json": b"[" * 100_000})
    for content in (
        b"",
        whole[:-30],
        bytes(flipped),
        zipped({"analysis.json": {}}),
        nested,
        zipped(forest, zipfile.ZIP_LZMA),
    ):
        with pytest.raises(DataError, match="is damaged, or is no stored model"):
            load(content)
    with pytest.raises(DataError, match=r"newer Labelweave \(format 2\)"):
        load(zipped({"model.json": {"format": "labelweave model", "version": 2}}))


def test_a_schema_that_does_not_feed_the_model_is_refused(forest):
    document = json.loads(forest["model.json"])
    document["schema"]["parsing"]["place"]["kind"] = "text"
    with pytest.raises(DataError, match="its schema does not give the columns"):
        load(zipped(forest | {"model.json": document}))


def test_sizes_are_refused_before_the_memory_is_spent(forest, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 1_000_000)
    bomb = zipped(forest | {"float64.npy": npy(np.zeros(5_000_000))}, zipfile.ZIP_DEFLATED)
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**11,)})
    lying = zipped(forest | {"float64.npy": header.getvalue()})
    tracemalloc.start()
    for content, cause in ((bomb, "unpacks to more than"), (lying, "not a flat array")):
        with pytest.raises(DataError, match=cause):
            load(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000
    monkeypatch.setitem(limits.LIMITS, "bytes", 1000)
    with pytest.raises(DataError, match="the limit is 1,000"):
        load(zipped(forest))
