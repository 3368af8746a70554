import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import pandas as pd
import pytest

from mlcore import load_model, read_dataset, train_model
from mlcore.data.errors import DataError
from mlcore.data.kinds import ColumnKind
from mlcore.features import language_model
from mlcore.features.embedding_store import EmbeddingStore
from mlcore.features.language_model import DEFAULT_MODEL, ModelNotHere, describe, download_language_model, embed
from mlcore.features.preprocessing import Preprocessor
from mlcore.learners.catalogue import fit_learner
from mlcore.runtime.progress import Monitor, watching


@pytest.fixture(scope="module")
def model():
    try:
        download_language_model(DEFAULT_MODEL)
    except DataError as error:
        pytest.skip(str(error))
    return DEFAULT_MODEL


@pytest.fixture
def store(monkeypatch):
    monkeypatch.setattr(language_model, "embeddings", fresh := EmbeddingStore())
    return fresh


def test_it_labels_texts_that_share_no_word_with_the_training_rows(model):
    animals, tools = ["dog", "cat", "horse", "sheep", "rabbit", "cow"], ["hammer", "saw", "drill", "pliers", "chisel"]
    preprocessor = Preprocessor(kinds={"t": ColumnKind(name="text", language_model=model)})
    X = preprocessor.fit_transform(pd.DataFrame({"t": [*animals, *tools, None]}))
    fit = fit_learner("linear", X, np.array([[1.0]] * 6 + [[0.0]] * 6))
    scores = fit.model.predict(preprocessor.transform(pd.DataFrame({"t": ["goat", "pig", "wrench", "spanner"]})))[:, 0]
    assert scores[:2].min() > scores[2:].max()


def test_a_vector_depends_on_its_text_alone_and_is_computed_once(model, store, tmp_path, monkeypatch):
    alone = embed(model, ["a late parcel"])
    store.keep_in(tmp_path)
    with watching(Monitor()) as monitor:
        together = embed(model, ["word " * 2000, "a late parcel"])
    assert monitor.fraction == 1
    np.testing.assert_array_equal(together[1], alone[0])
    store.keep_in(None)
    store.keep_in(tmp_path)
    monkeypatch.delattr(language_model._Network, "embed")
    np.testing.assert_array_equal(embed(model, ["a late parcel"]), alone)


def test_a_folder_gives_the_same_vectors(model, store, tmp_path):
    expected, found = embed(model, ["hello"]), describe(model)
    assert found.here and 20e6 < found.size < 30e6
    for name in found.files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(huggingface_hub.try_to_load_from_cache(model, name), tmp_path / name)
    store.keep_in(None)
    np.testing.assert_array_equal(embed(str(tmp_path), ["hello"]), expected)


def test_fitting_never_downloads(monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *args: pytest.fail("downloaded"))
    with pytest.raises(ModelNotHere, match="not on this computer"):
        Preprocessor(kinds={"t": ColumnKind(name="text", language_model="no/such")}).fit(pd.DataFrame({"t": ["a"]}))


def test_what_is_no_model_is_refused_in_words(tmp_path):
    with pytest.raises(DataError, match="neither a folder nor a name"):
        describe(str(tmp_path / "absent"))
    with pytest.raises(DataError, match=r"needs tokenizer\.json"):
        describe(str(tmp_path))
    for name in ("tokenizer.json", "model.onnx"):
        Path(tmp_path, name).write_text("junk")
    with pytest.raises(DataError, match="does not work as a sentence embedding model"):
        embed(str(tmp_path), ["a"])


def test_a_stored_model_names_its_language_model_and_gives_the_same_after_loading(model, store, tmp_path):
    kinds = {"animal": ["dog", "cat", "horse", "sheep", "rabbit", "cow"], "tool": ["hammer", "saw", "drill", "pliers"]}
    rows = [(f"{lead} {word}", kind) for kind in kinds for word in kinds[kind] for lead in ("a", "my old", "one big")]
    pd.DataFrame(rows, columns=["text", "tags"]).to_csv(tmp_path / "things.csv", index=False)
    trained = train_model(
        read_dataset(tmp_path / "things.csv", "tags", language_models=[("text", model)]), model="linear"
    )
    trained.save(tmp_path / "things.lwmodel")
    loaded, new = load_model(tmp_path / "things.lwmodel"), pd.DataFrame({"text": ["a goat", "a wrench"]})
    assert loaded.predict(new).to_dict("list") == {"animal": [1, 0], "tool": [0, 1]}
    assert loaded.predict_proba(new).equals(trained.predict_proba(new))
