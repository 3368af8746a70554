"""The recipe of docs/serving.md, with only its port, paths and upstream changed."""

import http.client
import re
import shutil
import socket
import subprocess
import time
import zipfile
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser import driver
from tests.conftest import needs
from tests.export.examples import source, table

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
# Chromium resolves every name under "localhost" to loopback by itself.
NAME = "labels.localhost"


@pytest.fixture(scope="module")
def upstream():
    with driver.serve(("mlcore.cli", "--allow-host", NAME, "--no-browser", "--port")) as (url, _):
        yield url


@contextmanager
def nginx(folder, upstream):
    needs(NGINX and shutil.which("openssl"), "needs nginx and openssl")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    recipe = re.search(r"```nginx\n(.*?)```", (driver.ROOT / "docs/serving.md").read_text("utf-8"), re.S)[1]
    places = {"listen 443": f"listen 127.0.0.1:{port}", "labels.example.org": NAME, "http://127.0.0.1:8501": upstream}
    for old, new in (places | {"/etc/ssl": str(folder), "/etc/nginx": str(folder)}).items():
        assert old in recipe
        recipe = recipe.replace(old, new)
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "labels.key"]
    certificate = ["openssl", "req", "-x509", *key, "-out", "labels.pem", "-subj", f"/CN={NAME}"]
    subprocess.run(certificate, cwd=folder, check=True, capture_output=True)
    (folder / "labelweave.htpasswd").write_text("visitor:{PLAIN}for-this-test\n")
    temporary = "".join(
        f"{use}_temp_path {folder}/{use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{access_log off; {temporary} {recipe}}}"
    )
    process = subprocess.Popen([NGINX, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"])
    try:
        for _ in range(200):
            assert process.poll() is None, "nginx stopped"
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield f"https://{NAME}:{port}"
    finally:
        process.kill()
        process.wait()


def test_behind_nginx_a_visitor_logs_in_uploads_returns_and_saves(browser, upstream, tmp_path):
    days = source(table(24_000))
    assert len(days.content) > 2**20  # nginx's own limit
    (tmp_path / "days.csv").write_bytes(days.content)
    with nginx(tmp_path, upstream) as url:
        wrong, right = ({"username": "visitor", "password": password} for password in ("wrong", "for-this-test"))
        with browser.new_context(base_url=url, ignore_https_errors=True, http_credentials=wrong) as context:
            assert context.new_page().goto("/").status == 401
        with browser.new_context(base_url=url, ignore_https_errors=True, http_credentials=right) as context:
            context.set_default_timeout(driver.TIMEOUT_MS)
            page = context.new_page()
            driver.visit(page)
            driver.upload(page, tmp_path / "days.csv")
            expect(page.get_by_test_id("stSidebar")).to_contain_text("24,000 rows")
            driver.visit(page)
            with page.expect_download() as download:
                page.get_by_test_id("stSidebar").get_by_role("button", name="Save").first.click()
            assert zipfile.ZipFile(download.value.path()).read(f"data/{days.digest}") == days.content
            assert [cookie["secure"] for cookie in context.cookies() if "labelweave" in cookie["name"]] == [True]


def test_another_host_name_gets_the_empty_page_but_no_session(upstream):
    server = ("127.0.0.1", urlsplit(upstream).port)

    def session_under(name):
        with socket.create_connection(server) as own, connect(f"ws://{name}/_stcore/stream", sock=own) as opened:
            return opened.response.status_code

    assert session_under(NAME) == 101
    with pytest.raises(InvalidStatus, match="403"):
        session_under("other.localhost")
    connection = http.client.HTTPConnection(*server)
    connection.request("GET", "/", headers={"Host": "other.localhost"})
    assert connection.getresponse().status == 200
    connection.close()
