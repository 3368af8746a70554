import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from mlcore import gcc_order, ncc_order
from mlcore.ui.shell import PAGES
from tests.browser import driver
from tests.browser.driver import go_to, open_tab, plot, select, settle, upload, visit


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(3)
    X = rng.normal(size=(300, 3))
    Y = pd.DataFrame((X @ rng.normal(size=(3, 7)) + rng.normal(size=(300, 7)) > 0.3) * 1, columns=list("ABCDEFG"))
    pd.DataFrame(X, columns=["height", "width", "depth"]).join(Y).to_csv(tmp_path / "things.csv", index=False)
    return tmp_path / "things.csv", Y


def listed(page):
    return page.locator("ol .name").all_inner_texts()


def accuracy(page):
    return page.get_by_test_id("stMetricValue").first.inner_text()


def test_every_page_opens_from_a_cold_deep_link(browser):
    with driver.serve() as (url, _):
        for name, (title, _) in reversed(PAGES.items()):
            page = driver.new_visitor(browser, url)
            page.goto(f"/{name}")
            expect(page.get_by_role("heading", level=1)).to_have_text(title)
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

    row, column = (plot(page, "cooccurrence")[-1][axis][10] for axis in "yx")
    driver.click_point(page, "cooccurrence", 10)
    expect(page.get_by_text(f"Both are on in {(Y[row] & Y[column]).sum()} rows of 300")).to_be_visible()

    def chains():
        return [trace["hovertext"] for trace in plot(page, "chains") if "customdata" in trace]

    go_to(page, "Chain order")
    assert chains() == [gcc_order(Y).names, ncc_order(Y, 4).names]
    assert 0.4 < float(accuracy(page)) < 1
    for n in (3, 2):
        page.get_by_role("button", name="n − 1").click()
        settle(page)
        assert chains()[1] == ncc_order(Y, n).names
    assert ncc_order(Y, 2).names != ncc_order(Y, 4).names


def test_reordering_by_mouse_keys_and_buttons_moves_the_score(page):
    visit(page, "/compare_orders")
    select(page, "Dataset", "Planted chain")
    (a, b, c, *rest), first = listed(page), accuracy(page)
    rows = page.locator("ol li")

    rows.nth(0).drag_to(rows.nth(2))
    settle(page)
    assert listed(page) == [b, c, a, *rest]
    rows.nth(0).click()
    page.keyboard.press("Shift+ArrowDown")
    page.keyboard.press("Shift+ArrowDown")
    settle(page)
    page.get_by_role("button", name=f"Move {a} up").click()
    settle(page)
    page.get_by_role("button", name="Reverse").click()
    settle(page)
    assert listed(page) == [a, c, b, *rest][::-1]
    assert accuracy(page) != first
    page.get_by_role("button", name="Undo").click()
    settle(page)
    assert listed(page) == [a, c, b, *rest]

    page.get_by_role("button", name="Pin").click()
    page.get_by_role("textbox", name="Name").fill("mine")
    page.get_by_role("button", name="Pin this order").click()
    settle(page)
    page.keyboard.press("Escape")
    open_tab(page, "Confirm")
    page.get_by_role("button", name="Confirm on the held-back rows").click()
    settle(page)
    assert "Pinned: mine" in plot(page, "confirmed-differences")[0]["y"]
    expect(page.get_by_text("Looks at the held-back rows so far: 1.")).to_be_visible()


def test_a_job_survives_a_page_switch_and_can_be_cancelled(page):
    visit(page, "/compare_orders")
    select(page, "Dataset", "Yeast")
    open_tab(page, "Another learner")
    page.get_by_text("With the paper's baselines").click()
    settle(page)
    page.get_by_role("button", name="Score with this learner").click()
    expect(page.get_by_test_id("stProgress")).to_contain_text("Refitting")
    go_to(page, "Co-occurrence")
    page.get_by_role("link", name="Compare orders").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Score with this learner")).to_be_visible()
