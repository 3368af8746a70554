import pytest
from playwright.sync_api import expect

from mlcore.analysis.hierarchy.settings import PAPER_GRID
from tests.browser.driver import settle, visit
from tests.browser.test_lose_no_work import saved


@pytest.mark.parametrize(("sample", "node"), [("planted_tree", "bird"), ("planted_dag", "water")])
def test_clicking_the_map_chooses_a_class(page, sample, node):
    visit(page, f"/hierarchy?data={sample}")
    box = page.locator(".js-plotly-plot").first.get_by_text(node, exact=True).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    settle(page)
    expect(page.locator(".lw-finding").first).to_contain_text(f"“{node}” (")


def test_a_held_arrow_key_leaves_the_slider_showing_the_value_in_force(page):
    visit(page, "/hierarchy?data=digits")
    page.get_by_role("button", name="α and presets").click()
    popover = page.get_by_test_id("stPopoverBody")
    popover.get_by_role("slider").focus()
    for key in ["ArrowLeft"] * 8 + ["ArrowRight"] * 3:
        page.keyboard.down(key)
        page.wait_for_timeout(35)
    page.keyboard.up("ArrowRight")
    settle(page)
    shown = float(popover.get_by_test_id("stSliderThumbValue").inner_text())
    assert shown == saved(page).hierarchy.weighting.alpha == sorted(PAPER_GRID)[2]
