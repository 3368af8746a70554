import socket
from unittest import mock

from streamlit import net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

import mlcore.ui.shell  # noqa: F401


def test_a_foreign_origin_is_refused_without_a_lookup():
    with (
        mock.patch.object(socket, "socket") as opened,
        mock.patch.object(net_util, "_make_blocking_http_get", return_value=None) as fetched,
    ):
        assert not is_url_from_allowed_origins("http://elsewhere.invalid")
    assert not opened.called and not fetched.called
