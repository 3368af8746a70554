"""A browser tab that asks the server as a browser does, but draws nothing.

Thirty Chromium tabs on the server's own cores would measure Chromium.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

PATIENCE_SECONDS = 600


class Tab:
    """elements: those of the page that was last completed."""

    def __init__(self, url: str, browser: requests.Session, socket: Any) -> None:
        self._url, self._browser, self._socket = url, browser, socket
        self._request, self._session_id = BackMsg(), ""
        self.elements: list[Any] = []
        self.query = ""

    def open(self, page: str, query: str = "") -> None:
        self._request, self.query = BackMsg(), query
        self._request.rerun_script.page_name, self._request.rerun_script.query_string = page, query
        self._complete()

    def upload(self, name: str, content: bytes) -> None:
        """Give a file to the page's first uploader."""
        asking = BackMsg()
        asking.file_urls_request.request_id, asking.file_urls_request.session_id = name, self._session_id
        asking.file_urls_request.file_names.append(name)
        self._socket.send(asking.SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        headers = {"X-Xsrftoken": self._browser.cookies["_streamlit_xsrf"]}
        self._browser.put(
            self._url + urls.upload_url, files={"file": (name, content)}, headers=headers
        ).raise_for_status()
        widget = self._request.rerun_script.widget_states.widgets.add(id=self.drawn("file_uploader")[0].id)
        files = widget.file_uploader_state_value.uploaded_file_info
        files.add(name=name, size=len(content), file_id=urls.file_id, file_urls=urls)
        self._complete()

    def drawn(self, kind: str) -> list[Any]:
        return [getattr(element, kind) for element in self.elements if element.WhichOneof("type") == kind]

    def _complete(self) -> None:
        """Ask for the page, and poll until no job is left on it."""
        rerun, polls = self._request.rerun_script, set[str]()
        self._socket.send(self._request.SerializeToString())
        rerun.ClearField("widget_states")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            message = self._receive()
            match message.WhichOneof("type"):
                case "new_session":
                    if not message.metadata.run.fragment_ids:
                        self.elements, polls = [], set()
                    rerun.page_script_hash = message.new_session.page_script_hash
                    self._session_id = message.new_session.initialize.session_id
                case "page_info_changed":
                    self.query = rerun.query_string = message.page_info_changed.query_string
                case "auto_rerun":
                    polls.add(message.auto_rerun.fragment_id)
                case "delta":
                    self.elements.append(message.delta.new_element)
                case "script_finished" if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    if not polls:
                        rerun.fragment_id, rerun.is_auto_rerun = "", False
                        return self._check()
                    time.sleep(0.5)
                    rerun.fragment_id, rerun.is_auto_rerun = min(polls), True
                    self._socket.send(self._request.SerializeToString())
        raise SystemExit(f"{rerun.page_name} did not finish.")

    def _check(self) -> None:
        text = "\n".join(element.body for element in self.drawn("html"))
        if self.drawn("exception") or 'class="lw-error"' in text:
            raise SystemExit(f"The page shows an error: {re.findall('lw-error.*', text) or 'an exception'}")
        given = json.loads(re.findall(r"const given = (.*);", text)[0])
        self._browser.cookies.set(given["name"], given["token"])

    def _receive(self) -> Any:
        return ForwardMsg.FromString(self._socket.recv(PATIENCE_SECONDS))


def new_browser() -> requests.Session:
    """A visitor's cookies."""
    browser = requests.Session()
    browser.trust_env = False  # loopback needs no proxy
    return browser


@contextmanager
def new_tab(url: str, browser: requests.Session) -> Iterator[Tab]:
    browser.get(f"{url}/_stcore/health").raise_for_status()
    headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items())}
    address = url.replace("http", "ws") + "/_stcore/stream"
    options = {"max_size": None, "open_timeout": 60, "ping_interval": None, "proxy": None}
    with connect(address, additional_headers=headers, **options) as socket:
        yield Tab(url, browser, socket)
