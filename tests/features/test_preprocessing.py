import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from mlcore.data.errors import DataError
from mlcore.data.kinds import ColumnKind
from mlcore.features import text
from mlcore.features.encoder import FeatureEncoder
from mlcore.features.preprocessing import Preprocessor
from mlcore.features.tokens import Tokens
from mlcore.learners.catalogue import fit_learner
from mlcore.learners.reasons import Reason, row_reasons

WORDS = ["refund", "refunded", "crash", "crashes", "please", "the", "late", "parcel", "password"]


def lists(cells, kind):
    return pd.Series(cells, dtype=pd.ArrowDtype(pa.list_(kind)))


def table(rows=120):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "amount": rng.normal(100, 10, rows),
            "shop": pd.Categorical(rng.choice(["north", "south", "west"], rows)),
            "opened": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 360, rows), "D"),
            "message": [" ".join(rng.choice(WORDS, 4)) for _ in range(rows)],
            "topics": lists([list(rng.choice(list("abcd"), 2, replace=False)) for _ in range(rows)], pa.large_string()),
            "vector": lists(rng.normal(size=(rows, 3)).tolist(), pa.float64()),
        }
    )


def test_words_are_split_alike_in_any_script():
    tokens = Tokens.of_texts(pd.Series([" Don’t STOP, 'now'!", None, "", "हिंदी 中文 ﬁn😀"]))
    found = list(zip(tokens.rows, tokens.distinct.take(tokens.codes).to_pylist(), strict=True))
    assert found == [(0, w) for w in ("don't", "stop", ",", "now", "!")] + [
        (3, w) for w in ("हिंदी", "中", "文", "fin", "😀")
    ]


@pytest.mark.parametrize(
    ("block", "settings", "form"),
    [
        (0, {}, "{}"),
        (1, {"ngram_range": (2, 2), "min_df": 2}, "{}"),
        (2, {"analyzer": "char_wb", "ngram_range": (3, 4), "min_df": 2}, "[{}]"),
    ],
)
def test_tf_idf_is_scikit_learns(block, settings, form):
    old, new = table()[["message"]], pd.DataFrame({"message": ["the crashed parcel parcel", "unheard", "the late"]})
    encoder, peer = FeatureEncoder(), TfidfVectorizer(sublinear_tf=True, **settings).fit(old.message)
    for rows, X in ((old, encoder.fit_transform(old)), (new, encoder.transform(new))):
        ours = pd.DataFrame(X.toarray(), columns=encoder.get_feature_names_out())
        ours = ours[[f"message: {form.format(term)}" for term in peer.get_feature_names_out()]]
        np.testing.assert_allclose(ours, peer.transform(rows.message).toarray() * text.LENGTHS[block], atol=1e-6)


def test_words_only_gives_indicators_of_whole_words():
    encoder = FeatureEncoder(words_only=True)
    X = encoder.fit_transform(pd.DataFrame({"t": ["Red red fox!", "a red hen!", "a fox"]}))
    assert list(encoder.get_feature_names_out()) == ["t: fox", "t: red"]
    assert X.toarray().tolist() == [[1, 1], [0, 1], [1, 0]]


def test_each_kind_is_scaled_as_declared():
    preprocessor = Preprocessor()
    X = preprocessor.fit_transform(table()).toarray()
    shop, opened, message, topics, vector = (X[:, span] for _, span in preprocessor.preparation_.encoding.spans)
    assert (X[:, 0].std(), opened.std(), set(shop.ravel())) == (pytest.approx(1), pytest.approx(1), {0, 2})
    # Each weighs as much as the five other features together.
    np.testing.assert_allclose((topics**2).sum(axis=1), 5)
    assert (vector.var(axis=0).sum(), (message**2).sum(axis=1).max()) == pytest.approx((5, 5))


def test_many_categories_are_not_taken_for_words():
    X = Preprocessor().fit_transform(pd.DataFrame({"c": pd.Categorical([f"v{i % 80}" for i in range(160)])}))
    np.testing.assert_allclose(np.ptp(X, axis=0), 2)


@pytest.mark.parametrize("words_only", [False, True])
def test_blank_cells_of_every_kind_are_filled(words_only):
    blank = table().reindex([-1, -2])
    for training in (table(), blank):
        assert np.isfinite(Preprocessor(words_only=words_only).fit(training).transform(blank).toarray()).all()


def test_a_vector_of_another_length_is_refused():
    with pytest.raises(DataError, match="needs 3 numbers a cell, not 2"):
        Preprocessor().fit(table()).transform(table(1).assign(vector=lists([[1, 2]], pa.float64())))


def test_new_rows_are_reported_in_the_columns_where_they_are_unlike_the_training_rows():
    preparation, new = Preprocessor().fit(table()).preparation_, table().head(5).astype({"shop": "str"})
    assert preparation.unlike(new) == []
    new.loc[0, "amount"], new.loc[1, "shop"], new.loc[3, "message"] = 900, "east", "wo ist mein Paket"
    new.loc[2, "opened"] = pd.Timestamp("2030-01-01")
    found = {each.column: each.rows.tolist() for each in preparation.unlike(new)}
    assert found == {"amount": [0], "shop": [1], "opened": [2], "message": [3]}


@pytest.mark.parametrize("learner", ["linear", "kernel_ridge"])
def test_a_rows_reasons_are_the_planted_ones_and_equal_a_real_edit(learner):
    rows, preprocessor = table(), Preprocessor()
    Y = np.c_[rows.message.str.contains("parcel"), rows.shop == "west", rows.amount > 100]
    model, row = fit_learner(learner, preprocessor.fit_transform(rows), Y).model, rows.head(1).astype({"shop": "str"})
    row = row.assign(message="the late parcel", shop="north", amount=115.0)
    found = row_reasons(preprocessor.preparation_, model.predict, row)
    (word, up), (shop, down), (amount, _) = (found.strongest(label)[0] for label in range(3))
    assert (word, shop, amount.column) == (Reason("message", "parcel"), Reason("shop", None, "north"), "amount")
    scores = model.predict(preprocessor.transform(pd.concat([row, row.assign(message="the late")])))
    assert down < 0 < up == pytest.approx(scores[0, 0] - scores[1, 0], abs=1e-5)


def test_a_short_text_weighs_less_than_a_long_one_but_more_for_each_word():
    letters = [chr(0x3B1 + j) + chr(0x3B1 + k) for j in range(17) for k in range(17)]
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {name: [" ".join(rng.permutation(letters)[:n]) for _ in range(300)] for name, n in (("title", 2), ("body", 32))}
    )
    prepare = Preprocessor(kinds=dict.fromkeys(table, ColumnKind(name="text")))
    X = prepare.fit_transform(table)
    title, body = (X[:, span].power(2).sum() / 300 for _, span in prepare.preparation_.encoding.spans)
    assert body == pytest.approx(1, abs=0.02)
    assert 1 / 16 < title < 1 / 2
