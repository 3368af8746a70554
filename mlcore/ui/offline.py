"""Keeps the server from calling out."""

from streamlit import net_util


def stop_address_lookups() -> None:
    """Streamlit asks outside hosts for this machine's addresses when it meets a foreign origin, and has no switch."""
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
