"""What the reader decided, each with the means to overrule it."""

from typing import Any

import streamlit as st

from mlcore.analysis.data.corrections import answered
from mlcore.data.decisions import Decision
from mlcore.data.options import ReadOptions
from mlcore.reading.formats.delimited import DELIMITERS
from mlcore.reading.formats.text import ENCODINGS
from mlcore.reading.numbers import MARKS
from mlcore.runtime.phrases import listed
from mlcore.ui import state, text
from mlcore.ui.data import upload


def doubts() -> None:
    """What the user should know before trusting the reading: a saved file's notices, and decisions to confirm."""
    with st.container():
        for notice in state.session().work.notices:
            text.alert(notice, "warning")
        for i, decision in enumerate(_decisions()):
            if not decision.doubt:
                continue
            words, controls = st.columns([3, 2], vertical_alignment="center")
            with words:
                text.alert(decision.text, "warning")
            with controls, st.container(horizontal=True, wrap=False):
                if decision.value is not None:
                    confirmed = {decision.option: decision.value}, "top"
                    st.button("That is right", key=upload.widget_key(f"confirm:{i}"), on_click=_choose, args=confirmed)
                _control(decision, f"doubt:{i}", None, "top")


def every_decision() -> None:
    sources, options = state.session().work.sources, state.analysis().reading
    upload.attend("choices")
    text.caption(f"Read from {listed((source.name for source in sources), 10)}.")
    for i, decision in enumerate(_decisions()):
        words, control = st.columns([3, 2], vertical_alignment="center")
        with words:
            text.plain(decision.text)
        if len(decision.answers) > 1:
            with control:
                _control(decision, f"decision:{i}", decision.value, "choices")
    upload.uploader("Add files to this dataset: more rows, labels, or a hierarchy", adding=True)
    with st.expander("More ways to read the files"):
        _layout(options)
    if options != ReadOptions():
        undone = ReadOptions(), "choices"
        st.button("Undo my choices", on_click=upload.read_again, args=undone, icon=":material/undo:")


def _decisions() -> tuple[Decision, ...]:
    schema = state.dataset_as_read().schema
    return schema.decisions if schema and state.session().work.sources else ()


def _choose(changes: dict[str, Any], place: upload.Place) -> None:
    options = state.analysis().reading
    taken = {each.option: each.value for each in _decisions() if each.option}
    upload.read_again(answered(options, taken, changes), place)


def _control(decision: Decision, name: str, shown: Any, place: upload.Place) -> None:
    key, values, meanings = upload.widget_key(name), list(decision.answers), list(decision.answers.values())

    def overrule() -> None:
        if st.session_state[key] is not None:
            _choose({decision.option: values[st.session_state[key]]}, place)

    st.selectbox(
        decision.option.replace("_", " ").capitalize(),
        range(len(values)),
        values.index(shown) if shown in values else None,
        meanings.__getitem__,
        key=key,
        on_change=overrule,
        placeholder="Or change it",
        label_visibility="collapsed",
    )


def _layout(options: ReadOptions) -> None:
    """The choices that get no note when the reader takes the usual one."""
    with st.form(upload.widget_key("layout"), border=False):
        changes: dict[str, Any] = {}
        *places, last = st.columns(4)
        choices = {
            "encoding": ("Encoding", ENCODINGS),
            "delimiter": ("Columns are separated by", DELIMITERS),
            "decimal": ("Decimal mark", {mark: f"1{mark}5" for mark in MARKS}),
        }
        for place, (field, (label, names)) in zip(places, choices.items(), strict=True):
            values = [None, *dict.fromkeys([*names, *filter(None, [options.at(field)])])]
            shown = {value: "Automatic" if value is None else names.get(value, value) for value in values}
            changes[field] = place.selectbox(label, values, values.index(options.at(field)), shown.__getitem__)
        changes["header_row"] = last.number_input(
            "Row of column names (0 for none)", 0, 100, options.header_row, placeholder="Automatic"
        )
        tags, paths, whole = st.columns([1, 1, 2])
        for place, field, label in (
            (tags, "tag_separator", "Tags are separated by"),
            (paths, "path_separator", "Paths are separated by"),
        ):
            typed = place.text_input(label, options.at(field) or "", 5, placeholder="Automatic")
            changes[field] = typed or ("" if options.at(field) == "" else None)
        changes["whole_names"] = whole.multiselect(
            "Names not to split into paths",
            options.whole_names,
            options.whole_names,
            placeholder="Type a name, such as TCP/IP",
            accept_new_options=True,
        )
        if st.form_submit_button("Read again"):
            _choose(changes, "choices")
            st.rerun()
