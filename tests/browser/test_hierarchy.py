import pytest
from playwright.sync_api import expect

from tests.browser.driver import settle, visit


@pytest.mark.parametrize(("sample", "node"), [("planted_tree", "bird"), ("planted_dag", "water")])
def test_clicking_the_map_chooses_a_class(page, sample, node):
    visit(page, f"/hierarchy?data={sample}")
    box = page.locator(".js-plotly-plot").first.get_by_text(node, exact=True).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    settle(page)
    expect(page.locator(".lw-finding").first).to_contain_text(f"“{node}” (")
