"""What the app is for, and where to go from the first screen."""

import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.export.pages import PAGES
from mlcore.ui import text

PURPOSE = (
    "Labelweave is for tables whose rows carry several labels: see which go together, how well they can be predicted "
    "and which are probably wrong, then label new rows."
)
_INVITATIONS = {
    "cooccurrence": "See which labels go together",
    "hierarchy": "See what marks each class",
    "model": "See how well they can be predicted",
    "clean_labels": "Find wrong labels",
    "learn": "Learn the methods",
}


def purpose() -> None:
    text.finding(PURPOSE)


def next_steps(dataset: Dataset) -> None:
    """Links to the pages that suit this dataset."""
    unsuited = {"cooccurrence" if dataset.hierarchy is not None else "hierarchy"}
    if len(dataset.labels.names) < 2:
        unsuited.add("cooccurrence")
    if not dataset.features.shape[1]:
        unsuited |= {"model", "hierarchy"}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Next:**", width="content")
        for address, page in PAGES.items():
            if address in _INVITATIONS and address not in unsuited:
                st.page_link(f"pages/{address}.py", label=_INVITATIONS[address], icon=f":material/{page.icon}:")
