"""Users' text shown as text.

Select boxes, `st.dataframe` and `st.text` are literal. Nearly everything else renders Markdown and fetches its images.
"""

import html
import re

import streamlit as st

_TONES = {"info": "59,130,214", "good": "47,163,124", "warning": "232,134,46", "error": "217,83,79"}


def literal(text: object) -> str:
    """`text` as a code span, the one thing that Markdown leaves alone: for widget labels, captions and alerts."""
    line = " ".join(str(text).splitlines())
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}"


def finding(sentence: str) -> None:
    """The sentence that stands above a chart."""
    _paragraph(sentence, "lw-finding", "font-size:1.1rem;font-weight:500;line-height:1.45")


def plain(sentence: str) -> None:
    _paragraph(sentence, "lw-plain", "")


def caption(sentence: str) -> None:
    _paragraph(sentence, "lw-caption", "font-size:.875rem;opacity:.72")


def alert(sentence: str, tone: str = "info") -> None:
    """A boxed message; `tone` is "info", "good", "warning" or "error"."""
    colour = _TONES[tone]
    box = f"padding:.7rem 1rem;border-radius:.5rem;background:rgba({colour},.13);border-left:4px solid rgb({colour})"
    _paragraph(sentence, f"lw-{tone}", box, role="alert" if tone == "error" else "status")


def _paragraph(text: str, kind: str, style: str, role: str = "paragraph") -> None:
    style = f"margin:0;white-space:pre-wrap;overflow-wrap:anywhere;{style}"
    st.html(f'<p class="{kind}" role="{role}" style="{style}">{html.escape(text)}</p>')
