from urllib.parse import parse_qsl, urlencode

from hypothesis import given, settings
from hypothesis import strategies as st

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.work import sample_work
from mlcore.export.link import MOST_CHARACTERS, from_query, to_query
from tests.export.examples import decided

START = Analysis(sample="planted_chain")


def through_a_url(analysis):
    return from_query(dict(parse_qsl(urlencode(to_query(analysis, START)[0]))), START)


def test_a_link_names_only_what_changed():
    assert to_query(START.changed("chains.rule.n", 6).replace(label="late"), START) == (
        {"label": "late", "chains.rule.n": "6"},
        [],
    )


def test_a_link_restores_every_decision():
    analysis = decided(sample_work("planted_chain")).analysis.replace(tabs={"learn": "2", "a.b": "c"})
    assert through_a_url(analysis) == (analysis, [])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(["1", "null", "NaN", '"a"', "[]", ""]) | st.text(max_size=8))
def test_any_label_name_survives(name):
    analysis = START.replace(label=name, labels=(name,))
    assert through_a_url(analysis)[0] == analysis


def test_bad_values_are_named_and_the_rest_applies():
    query = {"chains.rule.n": "99", "chains.nothing": "1", "label.x": "1", "chains.step": "2", "utm_source": "mail"}
    analysis, refused = from_query(query | {"sample": "yeast", "reading.labels": '["a"]'}, START)
    assert analysis == START.changed("chains.step", 2)
    assert refused == ["chains.rule.n", "chains.nothing", "label.x"]


def test_what_is_too_long_is_left_out_and_named():
    analysis = START.changed("incomplete.accepted", [(f"day {i}", "late") for i in range(500)]).replace(label="late")
    query, left_out = to_query(analysis, START)
    assert (query, left_out) == ({"label": "late"}, ["incomplete.accepted"])
    assert len(urlencode(query)) <= MOST_CHARACTERS
