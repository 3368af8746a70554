"""Download buttons whose files are made only when they are pressed."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mlcore.export.files import file_stem
from mlcore.ui import state


def download(label: str, make: Callable[[], bytes | str], name: str, **look: Any) -> None:
    """The file is called `name`, after the dataset's own name."""
    st.download_button(
        label,
        make,
        f"{file_stem(state.dataset().name)}-{name}",
        "application/octet-stream",
        key=f"download:{name}",
        on_click="ignore",
        icon=":material/download:",
        **look,
    )
