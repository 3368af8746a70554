import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from mlcore import gcc_order, ncc_order
from mlcore.export.pages import PAGES
from tests.browser import driver
from tests.browser.driver import go_to, open_tab, plot, select, settle, upload, visit
from tests.browser.relay import relayed


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(3)
    X = rng.normal(size=(300, 3))
    Y = pd.DataFrame((X @ rng.normal(size=(3, 7)) + rng.normal(size=(300, 7)) > 0.3) * 1, columns=list("ABCDEFG"))
    pd.DataFrame(X, columns=["height", "width", "depth"]).join(Y).to_csv(tmp_path / "things.csv", index=False)
    return tmp_path / "things.csv", Y


def listed(page):
    return page.locator(".root li").evaluate_all("rows => rows.map(row => row.title)")


def score(page):
    return page.get_by_test_id("stMetricValue").first.inner_text()


def test_every_page_opens_from_a_cold_deep_link(browser):
    with driver.serve() as (url, _):
        for name, declared in reversed(PAGES.items()):
            page = driver.new_visitor(browser, url)
            page.goto(f"/{name}")
            expect(page.get_by_role("heading", level=1)).to_have_text(declared.title)
            expect(page.get_by_test_id("stSidebarNav").get_by_role("link")).to_have_count(len(PAGES))
            expect(page.get_by_test_id("stSidebar")).to_contain_text("Dataset")
            expect(page.get_by_text("Page not found")).to_have_count(0)
            page.context.close()


def test_from_an_upload_to_the_heatmap_and_both_chains(page, table):
    path, Y = table
    visit(page)
    upload(page, path)
    go_to(page, "Co-occurrence")
    heat = plot(page, "cooccurrence")[0]
    assert heat["z"][heat["y"].index("A")][heat["x"].index("B")] == pytest.approx((Y.A & Y.B).mean())

    driver.click_at(page, "cooccurrence", "C", "F")
    expect(page.get_by_text(f"Both are on in {(Y.C & Y.F).sum()} rows of 300")).to_be_visible()
    with page.expect_download() as download:
        page.locator(".st-key-table-rows-with-both button").click()
    assert len(pd.read_csv(download.value.path())) == (Y.C & Y.F).sum()

    def chain(method):
        labels = page.locator(f".chain.{method} .label")
        return labels.evaluate_all("all => all.sort((a, b) => a.step - b.step).map(label => label.title)")

    go_to(page, "Chain order")
    assert [chain("gcc"), chain("ncc")] == [gcc_order(Y).names, ncc_order(Y, 4).names]
    assert 0.4 < float(score(page)) < 1
    for n in (3, 2):
        page.get_by_role("button", name="n − 1").click()
        assert chain("ncc") == ncc_order(Y, n).names  # with no wait for the server
    assert ncc_order(Y, 2).names != ncc_order(Y, 4).names
    page.locator(f".chain.gcc .label[title={gcc_order(Y).names[-1]}]").click()
    expect(page.get_by_text(f"“{gcc_order(Y).names[-1]}” is the only label left.")).to_be_visible()
    page.reload()
    expect(page.get_by_role("slider", name="NCC's n")).to_have_value("2")


def planted(page):
    visit(page, "/compare_orders")
    select(page, "Dataset", "Planted chain")
    return listed(page), page.locator(".root li")


def centre(element):
    box = element.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def answered(page):
    page.wait_for_function("root => !root.outbox.waiting.length", arg=page.locator(".root").element_handle())
    settle(page)


def pin(page, name):
    page.get_by_role("button", name="Pin").click()
    page.get_by_role("textbox", name="Name").fill(name)
    page.get_by_role("button", name="Pin this order").click()
    settle(page)
    page.keyboard.press("Escape")


def test_a_move_is_seen_before_it_is_made_and_escape_cancels_it(page):
    (a, b, c, *rest), rows = planted(page)
    first, third, previews = score(page), centre(rows.nth(2)), page.locator(".landing .score")
    for cancelled in (True, False):
        page.mouse.move(**centre(rows.nth(0)))
        page.mouse.down()
        expect(previews).to_have_count(5)
        page.mouse.move(**third, steps=4)
        assert listed(page) == [b, c, a, *rest]
        promised = previews.all_inner_texts()
        if cancelled:
            page.keyboard.press("Escape")
        page.mouse.up()
        answered(page)
        assert listed(page) == ([a, b, c, *rest] if cancelled else [b, c, a, *rest])
        assert score(page) == promised[0 if cancelled else 2]
    assert score(page) != first

    page.get_by_role("button", name="Best moves").click()
    best = page.locator("ol [name=best]:visible").first
    promised = best.inner_text().split()[-1]
    best.click()
    expect(page.get_by_test_id("stMetricValue").first).to_have_text(promised)


def test_a_finger_drags_a_label_by_its_grip(browser, server):
    page = driver.new_visitor(browser, server, touch=True)
    (a, b, c, *rest), rows = planted(page)
    screen, start, end = page.context.new_cdp_session(page), *(centre(rows.nth(k).locator(".grip")) for k in (2, 0))
    for kind, points in (
        ("touchStart", [start]),
        ("touchMove", [start | {"y": end["y"] + 30}]),
        ("touchMove", [end]),
        ("touchEnd", []),
    ):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator(".landing")).to_have_count(5)
    answered(page)
    page.reload()
    settle(page)
    assert listed(page) == [c, a, b, *rest]
    page.context.close()


def test_each_quick_move_is_one_step_to_undo_and_one_made_while_cut_off_is_kept(browser, server):
    with relayed(server) as relay:
        page = driver.new_visitor(browser, relay.url)
        start, rows = planted(page)
        rows.nth(0).click()
        for _ in range(4):
            page.keyboard.press("Shift+ArrowDown")
        for place in (3, 2, 1, 0):
            page.get_by_role("button", name="Undo").click()
            answered(page)
            assert listed(page).index(start[0]) == place

        promised, relay.deaf = page.locator(".landing .score").nth(4).inner_text(), True
        assert promised != score(page)
        rows.nth(0).press("Shift+End")
        relay.cut()
        with page.expect_event("load"):  # once it is back, the page is drawn afresh from what the server holds
            relay.restore()
        settle(page)
        assert score(page) == promised
        assert listed(page) == [*start[1:], start[0]]
        page.context.close()


def test_pins_from_two_tabs_all_survive_and_a_double_click_removes_one(page):
    planted(page)
    other = page.context.new_page()
    visit(other, page.url)
    for tab, name in ((page, "first"), (other, "second"), (page, "third")):
        tab.bring_to_front()
        pin(tab, name)
    page.get_by_role("button", name="Pin").click()
    place = centre(page.get_by_role("button", name="Remove").first)
    for _ in range(2):  # as slow as a double click can be
        page.mouse.click(**place)
        settle(page)
    page.keyboard.press("Escape")
    open_tab(page, "Confirm")
    page.get_by_role("button", name="Confirm on the held-back rows").click()
    settle(page)
    assert [title for title in plot(page, "confirmed")[0]["y"] if "Pinned" in title] == [
        "Pinned: second",
        "Pinned: third",
    ]
    expect(page.get_by_text("The held-back rows have been used once.")).to_be_visible()


def test_a_job_survives_a_page_switch_and_can_be_cancelled(page):
    visit(page, "/compare_orders")
    select(page, "Dataset", "Yeast")
    open_tab(page, "Confirm")
    page.get_by_text("With the paper's baselines").click()
    settle(page)
    page.get_by_role("button", name="Score with this learner").click()
    expect(page.locator(".lw-caption", has_text="Refitting")).to_be_visible()
    go_to(page, "Co-occurrence")
    page.get_by_role("link", name="Compare orders").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Score with this learner")).to_be_visible()
