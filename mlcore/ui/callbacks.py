"""Lets a widget's callback finish."""

from typing import Any

from streamlit.runtime.state.safe_session_state import SafeSessionState

_run_callbacks = SafeSessionState.on_script_will_rerun


def shield_callbacks() -> None:
    """Streamlit abandons a callback at its next use of `st.session_state` once another click has come in.

    The first click's change is then lost, and there is no switch for it.
    """
    SafeSessionState.on_script_will_rerun = _shielded  # type: ignore[method-assign]


def _shielded(self: SafeSessionState, *args: Any, **kwargs: Any) -> None:
    attributes = vars(self)  # its own attribute syntax reaches the session state
    give_way, attributes["_yield_callback"] = attributes["_yield_callback"], lambda: None
    try:
        _run_callbacks(self, *args, **kwargs)
    finally:
        attributes["_yield_callback"] = give_way
