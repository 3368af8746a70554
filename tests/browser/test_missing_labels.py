from playwright.sync_api import expect

from tests.browser.driver import chart_element, click_at, place_of, select, settle, visit

MATRIX = "labels-three-ways"


def test_no_quick_click_is_lost_and_the_matrix_stays_in_place(page):
    visit(page, "/missing_labels?data=planted_chain")
    select(page, "Hide", "Only cells that I click")
    expect(page.get_by_text("Nothing is hidden")).to_be_visible(timeout=60_000)
    settle(page)
    places = [place_of(page, MATRIX, row, label) for row in range(5) for label in range(4)]
    tops = set()
    for place in places:
        page.mouse.click(*place, delay=30)
        tops.add(chart_element(page, MATRIX).bounding_box()["y"])
    expect(page.get_by_text("of 20 hidden cells")).to_be_visible(timeout=60_000)
    settle(page)
    assert tops == {chart_element(page, MATRIX).bounding_box()["y"]}
    click_at(page, MATRIX, 0, 0)
    expect(page.get_by_text("of 19 hidden cells")).to_be_visible(timeout=60_000)
