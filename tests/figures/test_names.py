import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcore.figures.heatmap import heatmap
from mlcore.figures.names import abbreviations


def test_long_names_show_the_part_that_differs():
    survey = "Q7 Which of these did you visit in the last twelve months - "
    parts = ["Museum", "Swimming pool", "refund", "repair"]
    names = [survey + part for part in parts[:2]]
    names += [f"Letter from a customer about {part} handling in the northern office" for part in parts[2:]]
    shown = abbreviations([*names, "short"])
    assert all(part in name for part, name in zip(parts, shown, strict=False))
    assert [name[:2] for name in shown] == ["Q7", "Q7", "Le", "Le", "sh"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.sampled_from(["alpha ", "beta_", "数据" * 9, "x" * 30, "/", " "]), max_size=9).map("".join))
)
def test_abbreviations_fit_and_different_names_stay_different(names):
    shown = abbreviations(names, 20)
    assert all(len(short) <= 20 and (short == name or len(name) > 20) for short, name in zip(shown, names, strict=True))
    assert len(set(shown)) == len(set(names))


def test_a_typical_cell_is_visible_beside_one_strong_cell():
    table = pd.DataFrame(np.full((20, 20), 0.05))
    table.iloc[0, 1] = 1
    places, colours = zip(*heatmap(table, "Share", "").figure.data[0].colorscale, strict=True)
    opacities = [float(colour.rstrip(")").split(",")[-1]) for colour in colours]
    assert np.interp(0.05, places, opacities) > 0.28
    assert np.all(np.diff(opacities) > 0)
