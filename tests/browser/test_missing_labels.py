import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import click_point, open_tab, select, settle, visit


def test_a_click_hides_a_cell_and_another_brings_it_back(page):
    visit(page, "/missing_labels?data=planted_chain")
    select(page, "Hide", "Only cells that I click")
    click_point(page, "labels-three-ways", 3)
    expect(page.get_by_text("of 1 hidden cell")).to_be_visible()
    page.wait_for_timeout(500)  # or it would be a double click
    click_point(page, "labels-three-ways", 3)
    expect(page.get_by_text("Nothing is hidden")).to_be_visible()


def test_an_accepted_entry_is_on_and_marked_in_the_download(page):
    visit(page, "/missing_labels?data=planted_chain")
    open_tab(page, "Review your labels")
    page.get_by_test_id("stDataFrame").click(position={"x": 18, "y": 53})
    page.get_by_role("button", name="Accept as on").click()
    expect(page.get_by_text("1 accepted, 0 rejected")).to_be_visible()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Completed table").first.click()
    accepted = pd.read_csv(download.value.path()).dropna(subset="Accepted as on")
    assert len(accepted) == 1
    assert accepted.iloc[0][accepted.iloc[0]["Accepted as on"]] == 1
