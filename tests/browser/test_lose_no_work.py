"""What the page has confirmed outlasts a killed server, another tab and a broken connection."""

from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from mlcore.data.source import Source
from mlcore.export.saved import open_saved
from tests.browser import driver
from tests.browser.driver import go_to, settle, upload, visit
from tests.browser.relay import relayed
from tests.export.examples import source

OFFLINE = "The connection was lost"


@pytest.fixture
def days(tmp_path):
    (tmp_path / "days.csv").write_bytes(source().content)
    return tmp_path / "days.csv"


def listed(page):
    return page.locator("ol .name").all_inner_texts()


def move_down(page, position):
    page.locator("ol li").nth(position).focus()
    page.keyboard.press("Shift+ArrowDown")


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def pin(page, name):
    page.get_by_role("button", name="Pin").first.click()
    page.get_by_role("textbox", name="Name").fill(name)
    press(page, "Pin this order")
    expect(page.get_by_test_id("stPopoverBody").get_by_text(name, exact=True)).to_be_visible()
    page.keyboard.press("Escape")


def saved(page):
    """The analysis as the server has it, through Save."""
    with page.expect_download() as download:
        page.get_by_test_id("stSidebar").get_by_role("button", name="Save").first.click()
    return open_saved(Source("saved.labelweave", download.value.path().read_bytes())).analysis


def banner(page):
    return page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app, '::after').content")


def test_a_kill_after_each_kind_of_change_loses_nothing(browser, tmp_path, days):
    kept = {"LABELWEAVE_WORKSPACE": str(tmp_path / "kept")}
    with ExitStack() as server:
        url, _ = server.enter_context(driver.serve(env=kept))
        page = driver.new_visitor(browser, url)

        def kill_and_restart():
            with page.expect_event("load"):  # the page comes back by itself
                server.close()  # with SIGKILL
                server.enter_context(driver.serve(env=kept, port=urlsplit(url).port))
            settle(page)

        visit(page)
        upload(page, days)
        kill_and_restart()
        expect(page.get_by_test_id("stSidebar")).to_contain_text("120 rows")

        go_to(page, "Compare orders")
        a, b, *rest = listed(page)
        move_down(page, 0)
        settle(page)
        kill_and_restart()
        assert listed(page) == [b, a, *rest]

        pin(page, "mine")
        kill_and_restart()
        assert [(pin.name, list(pin.order)) for pin in saved(page).chains.pins] == [("mine", [b, a, *rest])]
        press(page, "Undo")
        assert saved(page).chains.pins == ()

        go_to(page, "Clean labels")
        page.locator(".lw-deck button[name=yes]").click()
        expect(page.get_by_text("in 1 decision")).to_be_visible()
        kill_and_restart()
        expect(page.get_by_text("in 1 decision")).to_be_visible()

        go_to(page, "Learn")
        page.get_by_test_id("stRadio").locator("label").last.click()
        settle(page)
        kill_and_restart()
        expect(page.get_by_role("radio").last).to_be_checked()

        press(page, "Close")
        press(page, "Close and delete")
        kill_and_restart()
        assert saved(page).sample and not list((tmp_path / "kept").glob("*/*"))
        page.context.close()


def test_two_tabs_interleaved_changes_all_survive(page):
    first, second = page, page.context.new_page()
    for tab in (first, second):
        visit(tab, "/compare_orders?data=planted_chain")
    a, b, c, d, e = listed(first)
    for tab, name in [(first, "A1"), (second, "B1"), (first, "A2")]:
        pin(tab, name)
    for tab, position in [(first, 0), (second, 3)]:
        move_down(tab, position)
        settle(tab)
    first.reload()
    settle(first)
    assert listed(first) == listed(second) == [b, a, c, e, d]
    go_to(first, "Clean labels")
    first.locator(".lw-deck button[name=no]").click()
    expect(first.get_by_text("in 1 decision")).to_be_visible()
    analysis = saved(second)
    assert [pin.name for pin in analysis.chains.pins] == ["A1", "B1", "A2"] and len(analysis.cleaning.pending) == 1


def test_after_a_cut_the_page_and_the_server_agree(browser, server):
    with relayed(server) as relay:
        page = driver.new_visitor(browser, relay.url)
        visit(page, "/compare_orders?data=planted_chain")
        a, b, c, d, e = listed(page)
        move_down(page, 0)
        settle(page)
        relay.deaf = True  # the browser has yet to notice, so the list moves and the server never hears of it
        move_down(page, 3)
        assert listed(page) == [b, a, c, e, d]
        relay.cut()
        page.wait_for_function("document.body.classList.contains('lw-offline')")
        assert OFFLINE in banner(page)
        move_down(page, 0)
        assert listed(page) == [b, a, c, e, d]
        with page.expect_event("load"):
            relay.restore()
        settle(page)
        assert OFFLINE not in banner(page)
        pin(page, "after")
        assert listed(page) == list(saved(page).chains.pins[0].order)
        assert listed(page) in ([b, a, c, d, e], [b, a, c, e, d])  # the unconfirmed move may have been sent again
        page.context.close()


def test_a_full_quota_refuses_the_new_upload_and_only_an_expiry_drops_the_old(browser, tmp_path, days):
    (tmp_path / "more.csv").write_bytes(days.read_bytes())
    room = 1.5 * days.stat().st_size / 1e9
    command = ("mlcore.cli", "--no-browser", "--workspace", str(tmp_path / "kept"), "--visitor-quota", f"{room:.12f}")
    with driver.serve((*command, "--port")) as (url, _):
        page = driver.new_visitor(browser, url)
        visit(page)
        upload(page, days)
        upload(page, tmp_path / "more.csv")
        expect(page.get_by_text("Your uploads may take")).to_be_visible()
        address = page.url
        page.goto("about:blank")
    for expiry, is_kept in (("1", True), ("0.000001", False)):
        with driver.serve((*command, "--expire-after", expiry, "--port"), port=urlsplit(url).port):
            visit(page, address)
            assert ("120 rows" in page.get_by_test_id("stSidebar").inner_text()) == is_kept
            assert len(list((tmp_path / "kept").glob("*/*"))) == is_kept
            page.goto("about:blank")
    page.context.close()
