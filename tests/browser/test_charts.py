import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import driver

PREFIX = "/team/tools"


@pytest.fixture(scope="module")
def address():
    options = ("--server.headless=true", f"--server.baseUrlPath={PREFIX}", "--server.port")
    command = ("streamlit", "run", "tests/browser/chart_app.py", *options)
    with driver.serve(command, env={"PYTHONPATH": str(driver.ROOT)}, prefix=PREFIX) as (url, _):
        yield url


@pytest.fixture
def open_charts(browser, address):
    pages = []

    def opened(**settings):
        pages.append(driver.new_visitor(browser, address, **settings))
        driver.visit(pages[-1], f"{PREFIX}/")
        return pages[-1]

    yield opened
    for page in pages:
        page.context.close()


def test_no_quick_click_is_lost_and_zoom_outlasts_new_data(open_charts):
    page = open_charts()
    cells = [[k, 2 * k] for k in range(18)] + [[7, 7], [7, 7]]
    for place in [driver.place_of(page, "cells", f"&lt;{j}&gt;", f"&lt;{i}&gt;") for i, j in cells]:
        page.mouse.click(*place)
    driver.chart_element(page, "cells").locator(".ytick text").first.click()
    driver.settle(page)
    driver.chart_element(page, "bars").locator(".ytick text").nth(2).click()
    expect(page.get_by_test_id("stText")).to_have_text(repr([*cells, ["y", "<0>"], 2]))

    chart = driver.chart_element(page, "lines")
    page.mouse.move(*driver.place_of(page, "lines", 10, 0.2))
    page.mouse.down()
    page.mouse.move(*driver.place_of(page, "lines", 20, 0.8), steps=3)
    page.mouse.up()
    before, element = driver.plot(page, "lines")[0]["y"], chart.element_handle()
    page.get_by_role("slider").press("ArrowRight")
    driver.settle(page)
    assert driver.plot(page, "lines")[0]["y"] != before
    assert element.evaluate("chart => chart.isConnected && chart.layout.xaxis.range") == pytest.approx(
        [10, 20], abs=0.2
    )
    page.get_by_role("button", name="Reset zoom").click()
    assert chart.evaluate("chart => chart.layout.xaxis.range[1]") >= 49
    with page.expect_download() as download:
        page.get_by_role("button", name="Image").last.click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    for _ in range(2):
        with page.expect_download() as download:
            page.get_by_role("button", name="Table").last.click()
        assert pd.read_csv(download.value.path())["<0>"].tolist() == pytest.approx(driver.plot(page, "lines")[0]["y"])


def test_a_tap_clicks_on_a_dark_phone(open_charts):
    page = open_charts(width=390, height=800, scheme="dark", touch=True)
    page.touchscreen.tap(*driver.place_of(page, "cells", "&lt;3&gt;", "&lt;5&gt;"))
    expect(page.get_by_test_id("stText")).to_have_text("[[5, 3]]")
    expect(page.get_by_role("img", name="Random cells")).to_be_visible()
    name = driver.chart_element(page, "bars").locator(".ytick text").first
    expect(name).to_have_css("fill", page.locator("h1").evaluate("title => getComputedStyle(title).color"))
