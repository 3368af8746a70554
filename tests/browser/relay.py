"""A connection to a test's own server that the test can cut and restore."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


class Relay(socketserver.ThreadingTCPServer):
    """down: every connection is closed at once. deaf: connections stay open, but the browser's data is dropped."""

    daemon_threads = True

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Passing)
        self.target, self.url = ("127.0.0.1", urlsplit(url).port), f"http://127.0.0.1:{self.server_address[1]}"
        self.down = self.deaf = False
        self.browsers = set()

    def cut(self):
        self.down = True
        for browser in list(self.browsers):
            with suppress(OSError):
                browser.shutdown(socket.SHUT_RDWR)

    def restore(self):
        self.down = self.deaf = False


class _Passing(socketserver.BaseRequestHandler):
    def handle(self):
        if self.server.down:
            return
        self.server.browsers.add(self.request)
        with suppress(OSError), socket.create_connection(self.server.target) as upstream:
            threading.Thread(target=_copy, args=(upstream, self.request, lambda: True), daemon=True).start()
            _copy(self.request, upstream, lambda: not self.server.deaf)
        self.server.browsers.discard(self.request)


def _copy(source, target, passes):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            if passes():
                target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


@contextmanager
def relayed(url):
    with Relay(url) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay
        finally:
            relay.cut()
            relay.shutdown()
