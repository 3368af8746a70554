"""Controls agree with the server when the browser, the network or a callback is slow."""

import pytest
from playwright.sync_api import expect

from tests.browser import driver


@pytest.fixture(scope="module")
def server():
    with driver.serve(("streamlit", "run", "tests/browser/controls_app.py", *driver.APP[3:])) as (url, _):
        yield url


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_a_preset_that_the_browser_still_shows_does_not_take_back_a_slider(page):
    ends, held = [], []
    page.route_web_socket("**/stream", lambda browser: ends.extend([browser, browser.connect_to_server()]))
    driver.visit(page)
    browser, server = ends
    server.on_message(lambda message: held.append(message))
    page.get_by_role("slider").press("ArrowRight")
    for _ in range(300):
        if any(b"In force: n = 5" in message for message in held):
            break
        page.wait_for_timeout(100)
    assert any(b"Your own" in message for message in held)
    press(page, "Count")  # with it goes the preset that the browser still shows
    server.on_message(lambda message: browser.send(message))
    for message in held:
        browser.send(message)
    expect(page.get_by_text("In force")).to_contain_text("n = 5, count = 1", timeout=15_000)
    expect(page.get_by_test_id("stSliderThumbValue")).to_have_text("5")
    driver.select(page, "Preset", "Default")
    expect(page.get_by_test_id("stSliderThumbValue")).to_have_text("4")


def test_a_links_value_reaches_a_slider_that_loads_late(page):
    held = []
    page.route("**/Slider.*.js", lambda route: held.append(route))
    page.goto("/?data=planted_chain&chains.rule.n=6")
    press(page, "Count")
    expect(page.get_by_text("In force")).to_contain_text("count = 1")
    held[0].continue_()
    expect(page.get_by_test_id("stSliderThumbValue")).to_have_text("6", timeout=10_000)
    press(page, "Count")
    expect(page.get_by_text("In force")).to_contain_text("n = 6, count = 2")


def test_a_click_is_not_lost_to_the_next(page):
    driver.visit(page)
    press(page, "Count")
    press(page, "Run again")
    expect(page.get_by_text("In force")).to_contain_text("count = 1", timeout=10_000)


def test_the_last_result_stays_in_its_place_and_is_marked_until_the_next_is_there(page):
    driver.visit(page)
    finding, below = page.locator(".lw-finding"), page.get_by_text("In force")
    place = below.bounding_box()
    press(page, "Other seed")
    expect(page.get_by_text("still shows the last result")).to_be_in_viewport()
    expect(page.get_by_test_id("stProgress")).to_be_in_viewport()
    expect(finding).to_have_css("opacity", "0.6")
    assert (finding.inner_text(), below.bounding_box()) == ("The result of seed 0.", place)
    expect(finding).to_have_text("The result of seed 1.")
    expect(finding).to_have_css("opacity", "1")
    assert below.bounding_box() == place
