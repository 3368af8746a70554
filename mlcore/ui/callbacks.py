"""Lets a widget's callback finish."""

from typing import Any

from streamlit.runtime.state.safe_session_state import SafeSessionState

_run_callbacks = SafeSessionState.on_script_will_rerun


def shield_callbacks() -> None:
    """Streamlit abandons a callback once another click has come in, at its next use of the state or the URL.

    The first click's change is then lost, or made twice, and there is no switch for it.
    """
    SafeSessionState.on_script_will_rerun = _shielded  # type: ignore[method-assign]


def _shielded(self: SafeSessionState, *args: Any, **kwargs: Any) -> None:
    # Every place where a run can give way asks its runner, which says no while it thinks that no script is running.
    runner = vars(self)["_yield_callback"].__self__  # its own attribute syntax reaches the session state
    running, runner._execing = runner._execing, False
    try:
        _run_callbacks(self, *args, **kwargs)
    finally:
        runner._execing = running
