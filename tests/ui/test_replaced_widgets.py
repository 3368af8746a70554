import streamlit as st

from mlcore.ui import widgets


def test_a_late_value_from_a_dropped_widget_changes_nothing(monkeypatch):
    monkeypatch.setattr(st, "session_state", {})
    heard = []
    first, *_, last = (widgets.tied("label", value, heard.append) for value in "abcd")
    first["on_change"]()
    last["on_change"]()
    assert heard == ["d"]
