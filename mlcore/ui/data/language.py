"""The switch that adds a language model to a text column. Nothing is downloaded until the user asks."""

import re
from functools import partial
from urllib.parse import urlsplit

import streamlit as st

from mlcore.analysis.rows import text_columns
from mlcore.data.dataset import Dataset
from mlcore.features.language_model import DEFAULT_MODEL, Embedding, describe, download_language_model, is_here
from mlcore.runtime.phrases import counted, quoted
from mlcore.ui import jobs, state, text, widgets
from mlcore.ui.data import upload

_CHOOSING = "data:choosing-language-model"
_LOOKING, _PREPARING = "Looking up the language model", "Preparing the language model"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_ABOUT = (
    "Adds what each text means, as sentence embeddings, beside its words. That often helps with short texts and few "
    "rows, and makes the first results slower. The model runs on this computer, so your text is not sent anywhere."
)


def switches() -> None:
    dataset, in_force = state.dataset_as_read(), dict(state.analysis().reading.language_models)
    choosing = st.session_state.get(_CHOOSING)
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, gap="medium"):
            for column in text_columns(dataset):
                on = column in in_force or choosing == (dataset.digest, column)
                model = f": {text.literal(in_force[column])}" if column in in_force else ""
                switch = widgets.tied(f"data:language:{column}", on, partial(_switch, column))
                st.toggle(f"Language model on {text.literal(column)}{model}", help=_ABOUT, **switch)
        if choosing and choosing[0] == dataset.digest:
            with st.container(border=True):
                _choose(dataset, choosing[1])


def _switch(column: str, on: bool) -> None:
    st.session_state.pop(_CHOOSING, None)
    jobs.discard(_LOOKING)
    jobs.discard(_PREPARING)
    if on:
        st.session_state[_CHOOSING] = state.dataset_as_read().digest, column
    elif column in dict(state.analysis().reading.language_models):
        _use(column, None)


def _choose(dataset: Dataset, column: str) -> None:
    local = _is_local()
    label = "Its name on the Hugging Face Hub" + (", or a folder that holds it" if local else "")
    about = "It needs tokenizer.json and weights in ONNX form. The default is for English."
    model = st.text_input(label, DEFAULT_MODEL, help=about, width=520).strip() or DEFAULT_MODEL
    if not (local or model == DEFAULT_MODEL or (_HUB_NAME.fullmatch(model) and is_here(model))):
        text.alert("On a shared server, only the default and the models that its owner has downloaded can be used.")
        return
    files = jobs.compute(_LOOKING, describe, model)
    if files is None:
        return
    size = "of unknown size" if files.size is None else f"{max(files.size / 1e6, 1):,.0f} MB"
    if files.here:
        text.plain(f"{quoted(model)} ({size}) is on this computer, so nothing is downloaded.")
    else:
        what = f"{counted(len(files.files), 'file')}, {size}"
        text.plain(f"This downloads {quoted(model)} from the Hugging Face Hub, once: {what}.")
    button = "Use it" if files.here else "Download and use it"
    if jobs.compute(_PREPARING, _prepare, dataset, column, model, button=button):
        del st.session_state[_CHOOSING]
        jobs.discard(_PREPARING)
        _use(column, model)
        st.rerun()


def _prepare(dataset: Dataset, column: str, model: str) -> bool:
    """Embedding the column now shows that the model works, and spares the other pages the wait."""
    download_language_model(model)
    Embedding.fit(dataset.table[column], model)
    return True


def _use(column: str, model: str | None) -> None:
    options = state.analysis().reading
    models = dict(options.language_models) | {column: model}
    upload.read_again(options.replace(language_models=tuple(pair for pair in models.items() if pair[1])), "table")


def _is_local() -> bool:
    """Whether the visitor is at the server's own computer, and so may name its folders and fill its disk."""
    headers = st.context.headers
    host = urlsplit(f"//{headers.get('Host', 'localhost')}").hostname
    proxied = "X-Forwarded-For" in headers or "Forwarded" in headers
    return {st.get_option("server.address"), host} <= {"localhost", "127.0.0.1", "::1"} and not proxied
